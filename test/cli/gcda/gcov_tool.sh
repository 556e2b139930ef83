# shellcheck shell=bash
# The gcov-tool command. $RUNS is described in gcda.sh.

RUNS=$DATA/gcda/runs
STREAM=$DATA/gcda/tool/run.gcfn

# Makes the folder "loop", whose main has the arcs 1, 75, 25 and 100.
make_loop() {
	mkdir loop
	cp "$DATA/gcda/notes/gcc-12.gcda" loop/loop.gcda
}

# has_arcs FOLDER LIST
has_arcs() {
	proftool show --counts "$1" >report
	contains report "arcs: [$2]"
}

test_an_output_below_an_input_is_not_read_again() {
	make_loop
	for _ in 1 2; do
		quietly proftool gcov-tool merge loop loop -o loop/sum
	done
	equal "$(find loop/sum -type f)" loop/sum/loop.gcda
	has_arcs loop/sum '2, 150, 50, 200'
}

test_merge_folds_the_second_folder_into_the_first() {
	quietly proftool gcov-tool merge "$RUNS/b" "$RUNS/a"
	quietly proftool gcov-tool merge "$RUNS/c" merged_profile --output=merged_profile
	diff -r merged_profile "$RUNS/abc"
}

test_merge_takes_weights_of_zero_or_more() {
	make_loop
	quietly proftool gcov-tool merge loop loop -w 2,3 -osum
	has_arcs sum "5, 375, 125, 500"
	quietly proftool gcov-tool merge -w 0,1 -o sum -- loop loop
	diff -r sum loop
}

test_merge_tolerates_another_build() {
	mkdir old new
	cp "$RUNS/a/gcc12-pgo.gcda" old/x.gcda
	cp "$DATA/gcda/bad/line-checksum.gcda" new/x.gcda
	quietly proftool gcov-tool merge old new
	cp "$DATA/gcda/bad/cfg-checksum.gcda" new/x.gcda
	warns "left out 1 of its functions" proftool gcov-tool merge old new
	cp "$DATA/gcda/bad/fewer-functions.gcda" new/x.gcda
	warns "number of functions" proftool gcov-tool merge old new
	diff -r merged_profile old
	cp "$DATA/gcda/bad/more-arcs.gcda" new/x.gcda
	refuses new/x.gcda proftool gcov-tool merge old new
	diff -r merged_profile old
}

test_only_stale_gcda_files_of_the_output_are_deleted() {
	make_loop
	mkdir -p out/deep elsewhere
	touch out/deep/old.gcda out/loop.gcno elsewhere/kept.gcda
	ln -s ../elsewhere out/link
	proftool gcov-tool rewrite -v loop -o out 2>stderr
	contains stderr "loop.gcda: 3 functions"
	equal "$(find out elsewhere -type f | sort | xargs)" "elsewhere/kept.gcda out/loop.gcda out/loop.gcno"
}

test_rewrite_scales_and_normalizes() {
	make_loop
	quietly proftool gcov-tool rewrite -s 0.5 loop
	has_arcs rewrite_profile "0, 37, 12, 50"
	quietly proftool gcov-tool rewrite -s 3/2 loop
	has_arcs rewrite_profile "3, 114, 39, 150"
	quietly proftool gcov-tool rewrite -n 1000 loop
	has_arcs rewrite_profile "10, 750, 250, 1000"
	contains report "Runs: 1"
	warns "no effect with --scale" proftool gcov-tool rewrite -n 1000 -s 2 loop
	has_arcs rewrite_profile "2, 150, 50, 200"
	quietly proftool gcov-tool rewrite -s 1/1 "$RUNS/abc"
	diff -r rewrite_profile "$RUNS/abc"
}

test_streams_add_to_the_files_that_they_name() {
	mkdir thrice weighted
	(cd thrice && cat "$STREAM" "$STREAM" "$STREAM" | proftool gcov-tool merge-stream)
	(cd weighted && proftool gcov-tool merge-stream "$STREAM" &&
		proftool gcov-tool merge-stream -w 2,1 "$STREAM")
	[ -s thrice/lib/text.gcda ]
	diff -r thrice weighted
}

test_two_spellings_in_a_stream_are_one_file() {
	mkdir twice respelled
	sed 's|\x0e\x00\x00\x00lib/text|\x11\x00\x00\x00./lib//text|' "$STREAM" >other
	contains other ./lib//text.gcda
	(cd twice && proftool gcov-tool merge-stream -w 1,2 "$STREAM")
	(cd respelled && cat "$STREAM" ../other | proftool gcov-tool merge-stream)
	diff -r twice respelled
}

test_a_bad_stream_writes_nothing() {
	head -c -9 "$STREAM" >cut.gcfn
	refuses truncated proftool gcov-tool merge-stream cut.gcfn
	sed 's/ops\.gcda/ops.conf/' "$STREAM" >odd.gcfn
	refuses "does not name a .gcda file" proftool gcov-tool merge-stream odd.gcfn
	refuses magic proftool gcov-tool merge-stream "$RUNS/a/gcc12-pgo.gcda"
	cp "$RUNS/a/gcc12-pgo.gcda" ops.gcda
	refuses "the entry for ops.gcda" proftool gcov-tool merge-stream "$STREAM"
	[ ! -e main.gcda ]
}

test_overlap_lists_functions_and_files() {
	make_loop
	cp -r loop wider
	cp loop/loop.gcda wider/second.gcda
	quietly proftool gcov-tool overlap -foF loop wider >report
	contains report "./loop.gcda  overlap =  50.00% (100.00% 50.00%)"
	contains report "./second.gcda  overlap =   0.00% ( 0.00% 50.00%)"
	contains report "func_id=1904078480"
	contains report "result is 50.00%"
	quietly proftool gcov-tool overlap -f -h -t 0.3 loop wider >report
	contains report "func_id= 108032747"
	lacks report "func_id=1904078480"
}

test_a_link_named_gcov_tool_runs_the_command() {
	for name in gcov-tool gcov-tool-12 x86_64-linux-gnu-gcov-tool-12; do
		ln -s "$PROFTOOL" "$name"
		quietly "./$name" rewrite "$RUNS/a" -o "$name.out"
		diff -r "$name.out" "$RUNS/a"
	done
	./gcov-tool --version >text
	contains text proftool
}

test_the_manual_has_every_flag() {
	proftool gcov-tool merge --help >text
	contains text --hot_threshold
	sed -n '/^Help:/q; s/^  -\(.\), --\([a-z_]*\).*/Fl \1 , Fl -\2/p' text | while read -r entry; do
		contains "$ROOT/man/proftool-gcov-tool.1" "$entry"
	done
}

test_wrong_command_lines_are_refused() {
	make_loop
	refuses "whole numbers" proftool gcov-tool merge -w 0.5,0.5 loop loop
	refuses "takes DIR1 DIR2" proftool gcov-tool merge loop loop loop
	refuses "no folder" proftool gcov-tool merge loop loop/loop.gcda
	refuses "unknown flag '-s'" proftool gcov-tool merge -s 2 loop loop
	refuses "no value follows '-o'" proftool gcov-tool rewrite loop -o
	refuses "not 'polish'" proftool gcov-tool polish loop
	for scale in -2 1/0 nan 1e99 2x ''; do
		refuses "--scale takes" proftool gcov-tool rewrite -s "$scale" loop
	done
	equal "$(echo ./*)" "./loop ./stderr"
}
