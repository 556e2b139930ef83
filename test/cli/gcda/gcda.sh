# shellcheck shell=bash
# merge, show and overlap on .gcda files. In $RUNS, a, b and c are single runs of many compilers'
# programs; abc and aaabc are what each compiler's runtime accumulated.

RUNS=$DATA/gcda/runs
NOTES=$DATA/gcda/notes

test_folders_merge_to_what_the_runtime_leaves() {
	for threads in 1 4; do
		quietly proftool merge -j "$threads" "$RUNS"/{a,b,c} -o "new/$threads"
		diff -r "new/$threads" "$RUNS/abc"
	done
}

test_a_weight_counts_as_that_many_runs() {
	printf '%s\n' "3,$RUNS/a" "$RUNS/b" "$RUNS/c" >list
	quietly proftool merge -f list -o sum
	for file in "$RUNS"/aaabc/*; do
		cmp "$file" "sum/${file##*/}"
	done
}

test_single_files_merge_into_one() {
	gzip <"$RUNS/b/gcc12-pgo.gcda" >b.gz
	: >killed.gcda
	warns 'it is empty' proftool merge "$RUNS/a/gcc12-pgo.gcda" killed.gcda - "$RUNS/c/gcc12-pgo.gcda" <b.gz >sum
	cmp sum "$RUNS/abc/gcc12-pgo.gcda"
}

test_each_written_version_reads_back() {
	quietly proftool merge "$DATA/gcda/written" -o copy
	diff -r copy "$DATA/gcda/written"
}

test_runs_of_clang_9_and_of_version_402_sum_as_their_runtime_does() {
	for compiler in clang9 clang19; do
		quietly proftool merge "$DATA/gcda/402/$compiler".[123].gcda -o sum.gcda
		cmp sum.gcda "$DATA/gcda/402/$compiler.sum.gcda"
		quietly proftool show sum.gcda >report
		contains report "Runs: 3"
	done
	quietly proftool show --top-n=1 "$DATA/gcda/402/clang9.sum.gcda" >report
	contains report "meter (clang9.sum.gcda), max count = 21"
}

test_the_layout_of_gcc_11_under_a_later_version_is_read_and_kept() {
	old=$DATA/gcda/written/gcc12-old-layout.gcda
	quietly proftool merge "$old" "$old" -o sum.gcda
	quietly proftool show sum.gcda >report
	contains report "Total functions: 4"
	contains report "Maximum arc count: 12"
	cmp -n 20 "$old" sum.gcda
}

test_a_small_number_is_no_tag() {
	{ head -c 16 "$RUNS/a/gcc12-pgo.gcda" && printf '\2\0\0\0\0\0\0\0\0\0\0\0'; } >odd.gcda
	refuses "offset 16: 0x00000002 is no record's tag" proftool show odd.gcda
}

test_the_output_may_be_an_input_and_keeps_its_other_files() {
	cp -r "$RUNS/a" sum
	echo notes >sum/x.gcno
	mkdir killed
	: >killed/only-here.gcda
	warns 'it is empty' proftool merge sum killed "$RUNS"/{b,c} -o sum
	rm sum/x.gcno
	diff -r sum "$RUNS/abc"
}

test_shards_of_folders_add_up() {
	for shard in 1 2; do
		quietly proftool merge --shard="$shard/2" "$RUNS"/{a,b,c} -o "part$shard"
	done
	quietly proftool merge part1 part2 -o sum
	cmp sum/gcc16-paths.gcda "$RUNS/abc/gcc16-paths.gcda"
}

test_bad_files_are_refused_by_name_and_cause() {
	mkdir bad
	while read -r name cause; do
		cp "$DATA/gcda/bad/$name.gcda" bad/gcc12-pgo.gcda
		refuses "$cause" proftool merge "$RUNS/a" bad -o sum
		contains stderr bad/gcc12-pgo.gcda
		[ ! -e sum ]
	done <<-'END'
		cfg-checksum control-flow checksum
		checksum another build: the checksum
		counters-first belong to no function
		fewer-functions 13 functions
		ident function's ident
		kind-missing other kinds of counters
		kind-unknown unknown counter kind
		length-odd does not fit
		line-checksum line checksum
		more-arcs 2 sites of kind arcs
		topn-overrun past the end of its record
		version-minor GCC 12.3
		version-old the oldest that can be read
	END
}

test_a_skipped_file_leaves_no_trace() {
	mkdir cut other
	head -c 100 "$RUNS/b/gcc12-pgo.gcda" >cut/gcc12-pgo.gcda
	cp "$DATA/gcda/bad/more-arcs.gcda" other/gcc12-pgo.gcda
	warns truncated proftool merge --failure-mode=all cut "$RUNS/a" other "$RUNS"/{b,c} -o sum
	diff -r sum "$RUNS/abc"
}

test_a_failed_write_replaces_no_file() {
	cp -r "$RUNS/a" sum
	rm sum/s390x-pgo.gcda
	mkdir sum/s390x-pgo.gcda
	cp -r sum before
	refuses sum/s390x-pgo.gcda proftool merge "$RUNS"/{a,b} -o sum
	diff -r sum before
}

test_folders_need_a_folder_to_go_to() {
	refuses "-o FOLDER" proftool merge "$RUNS/a"
	touch file
	refuses "file: cannot create the folder" proftool merge "$RUNS/a" -o file
	refuses "single file" proftool merge "$RUNS/a" "$RUNS/b/gcc12-pgo.gcda" -o sum
	refuses "notes file" proftool merge --gcda "$NOTES/gcc-12.gcno" -o sum
	mkdir empty
	warns "no input has" proftool merge --gcda empty -o sum
}

test_show_names_functions_from_the_notes_of_each_compiler() {
	for compiler in gcc-11 gcc-12 clang-19 clang-22; do
		quietly proftool show --top-n=2 --function=twice --counts "$NOTES/$compiler.gcda" >report
		contains report "twice ($compiler.gcda), max count = 75"
		contains report "Source: loop.c:1"
		contains report "arcs: [75]"
		contains report "Functions shown: 1"
		contains report "Functions that ran: 2"
		lacks report unused
	done
}

test_show_does_without_notes() {
	cp "$NOTES/gcc-12.gcda" loop.gcda
	quietly proftool show --top-n=1 loop.gcda >report
	contains report "#108032747 (loop.gcda), max count = 100"
	head -c 70 "$NOTES/gcc-12.gcno" >loop.gcno
	warns "loop.gcno: offset" proftool show --top-n=1 loop.gcda >again
	cmp report again
}

test_show_describes_a_folder() {
	quietly proftool show --all-functions --counts "$RUNS/abc" >report
	contains report "Files: 8"
	contains report "Version: clang, as GCC 4.8 (1 of the files)"
	contains report "Runs: 3"
	contains report "  direct_call: "
	contains report "  paths: "
}

test_overlap_pairs_two_files_of_any_name() {
	quietly proftool overlap "$NOTES/gcc-11.gcda" "$NOTES/gcc-12.gcda" >report
	contains report "result is 100.00%"
	quietly proftool overlap "$NOTES" "$RUNS/a" >report
	contains report "result is 0.00%"
}

test_the_staleness_gate_fails_what_gcc_refuses() {
	stale=$DATA/gcda/stale
	for change in shifted moved; do
		status=0
		proftool diff --max-stale=50 "$stale/old.gcda" "$stale/$change.gcda" >report 2>&1 || status=$?
		equal "$change $status" "$change 2"
	done
	quietly proftool diff --max-stale=0 "$stale"/{old,rebuilt}.gcda >report
}

test_an_input_whose_unknown_records_are_dropped_is_not_deleted() {
	cp "$RUNS/b/gcc12-pgo.gcda" plain.gcda
	{ head -c -4 plain.gcda && printf '\0\0\0\257\4\0\0\0note\0\0\0\0'; } >noted.gcda
	quietly proftool merge plain.gcda noted.gcda noted.gcda -o sum.gcda
	contains sum.gcda note
	warns "unknown type" proftool merge --remove-inputs noted.gcda plain.gcda -o other.gcda
	cat noted.gcda* >kept
	contains kept note
}

test_only_merge_takes_a_negative_arc() {
	negative=$DATA/gcda/odd/negative-arc.gcda
	refuses negative-arc.gcda proftool check "$negative" >report
	contains report "is -23, below zero"
	quietly proftool merge "$negative" "$negative" -o sum.gcda
	refuses "is -46, below zero" proftool show sum.gcda
	refuses "below zero" proftool diff "$negative" "$negative"
	refuses "below zero" proftool overlap "$negative" "$negative"
}

test_the_parent_of_shards_is_told_how_to_sum_them() {
	mkdir -p jobs/all
	cp -r "$RUNS"/{a,b} jobs/all
	warns "give each as an input: jobs/all/*" proftool merge jobs -o copy
	quietly proftool merge jobs/all/* "$RUNS/c" -o sum
	warns "give each as an input: jobs/all/*" proftool show jobs >shown
}

test_one_source_in_two_targets_is_no_sign_of_shards() {
	mkdir -p build/two
	cp -r "$RUNS/a" build/one
	cp "$RUNS/a/clang22-cov.gcda" build/two
	quietly proftool merge build -o copy
}

test_old_files_that_stay_in_the_output_are_named() {
	mkdir -p sum/deep
	cp "$RUNS/c/gcc12-pgo.gcda" sum/deep/old.gcda
	cp "$RUNS/c/gcc12-pgo.gcda" sum
	warns sum/deep/old.gcda proftool merge "$RUNS"/{a,b} -o sum
	lacks stderr gcc12-pgo
	cmp sum/deep/old.gcda "$RUNS/c/gcc12-pgo.gcda"
}

test_reports_name_an_empty_run() {
	mkdir run
	cp "$RUNS/a/gcc12-pgo.gcda" run
	: >run/killed.gcda
	warns 'run/killed.gcda: it is empty' proftool show run
	warns 'run/killed.gcda: it is empty' proftool gcov-tool merge run run
}
