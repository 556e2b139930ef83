# shellcheck shell=bash
# Merging and showing instrumentation profiles. Each F.profdata is what that LLVM made of F.?.profraw.

I=$DATA/instr

version_of() {
	proftool show --profile-version "$1" | sed -n 's/^Profile version: //p'
}

test_the_first_two_commands_work_as_typed() {
	cp "$I/clang22/ir.1.profraw" a.raw
	cp "$I/clang22/ir.2.profraw" b.raw
	quietly proftool merge a.raw b.raw -o out.idx
	quietly proftool show --top-n out.idx >report
	contains report 'Top 10 functions'
	equal "$(grep -c 'max count' report)" 10
}

test_each_release_gets_its_own_bytes() {
	for wanted in "$I"/clang{17,18,19,22}/*.profdata; do
		[[ -e ${wanted%profdata}1.profraw && $wanted != *vtable* ]] || continue
		folder=${wanted%/*}
		quietly proftool merge --llvm="${folder##*clang}" "${wanted%profdata}"{1,2,3}.profraw -o got
		cmp got "$wanted"
	done
}

test_older_releases_get_the_same_content() {
	for name in clang9/ir clang13/dso clang14/m32-ir clang22/vtable; do
		proftool merge --keep-vtable-symbols "$I/$name".{1,2,3}.profraw -o got
		proftool merge --keep-vtable-symbols --text "$I/$name.profdata" >wanted
		proftool merge --keep-vtable-symbols --text got | cmp - wanted
	done
}

test_reports_and_text_equal_llvm_profdata() {
	local here=$PWD
	cd "$I" || return
	while read -r -a words; do
		proftool "${words[@]:1}" 2>"$here/stderr" | diff - "expected/${words[0]}.txt"
	done < <(grep -v '^#' expected/commands)
	proftool merge --llvm=19 --text --temporal-profile-trace-reservoir-size=2 \
		text/traces-{a,b,sampled,b,sampled}.proftext | diff - expected/reservoir-19.txt
}

test_big_endian_files_equal_their_twins() {
	for file in "$I"/big-endian/*; do
		name=${file##*/}
		proftool merge --text "$I/${name/-//}" >wanted
		proftool merge --text "$file" | cmp - wanted
	done
}

test_the_default_version_suits_the_compiler() {
	for pair in clang9/ir:5 clang13/dso:7 clang14/m32-ir:7 clang17/temporal:10 clang18/mcdc:11 \
		clang19/fe:12 clang22/ir:12 clang22/fe:12 clang23/ir:13; do
		quietly proftool merge "$I/${pair%:*}.3.profraw" -o out
		equal "$(version_of out)" "${pair#*:}"
	done
	proftool merge "$I/text/plain-a.proftext" -o out
	equal "$(version_of out)" 7
	proftool merge "$I/clang9/ir.3.profraw" "$I/text/values-a.proftext" -o out
	equal "$(version_of out)" 12
}

test_a_link_or_the_environment_chooses_the_release() {
	ln -s "$PROFTOOL" llvm-profdata-16
	./llvm-profdata-16 merge "$I/clang22/ir.1.profraw" -o out
	equal "$(version_of out)" 9
	PROFTOOL_MERGE_FLAGS=--llvm=17 ./llvm-profdata-16 merge "$I/clang22/ir.1.profraw" -o out
	equal "$(version_of out)" 10
	PROFTOOL_MERGE_FLAGS=--llvm=17 proftool merge --llvm=23 -j2 "$I/clang22/ir.1.profraw" -o out
	equal "$(version_of out)" 14
}

test_every_version_that_we_write_reads_back() {
	proftool merge --text "$I/clang22/ir.3.profraw" >wanted
	for version in {4..14}; do
		equal "$(version_of "$I/written/v$version.profdata")" "$version"
		proftool merge --text "$I/written/v$version.profdata" | cmp - wanted
		proftool merge "$I/written/v$version.profdata" -o again
		cmp again "$I/written/v$version.profdata"
	done
}

test_bitmaps_survive_version_14() {
	proftool merge --llvm=23 "$I"/clang22/mcdc.{1,2,3}.profraw -o packed
	proftool merge --llvm=22 packed -o - | cmp - "$I/clang22/mcdc.profdata"
}

test_what_a_version_cannot_hold_is_named() {
	warns 'MC/DC bitmaps are lost' proftool merge --llvm=17 "$I/clang22/mcdc.1.profraw" -o out
	warns 'temporal traces are lost' proftool merge --llvm=16 "$I/clang22/temporal.1.profraw" -o out
	warns 'vtable sites are lost' proftool merge --llvm=18 "$I/clang22/vtable.1.profraw" -o out
	warns 'changed their meaning' proftool merge --llvm=22 "$I/clang18/mcdc.1.profraw" -o out
}

test_a_mismatch_names_the_file_and_the_function() {
	warns 'counters-mismatch.proftext: parse: function basic block count change detected (counter mismatch)' \
		proftool merge "$I/text/plain-a.proftext" "$I/text/counters-mismatch.proftext" -o out
}

test_a_weight_is_a_repetition() {
	proftool merge --text "$I"/text/values-{a,b,b,b}.proftext >wanted
	proftool merge --text "$I/text/values-a.proftext" --weighted-input=3,"$I/text/values-b.proftext" | cmp - wanted
}

test_renamed_functions_are_merged() {
	printf '%s\n' f 1 1 3 g 1 1 4 >in
	echo 'f g' >names
	equal "$(proftool merge --text -r names in | grep -v '^#' | xargs)" 'g 1 1 7'
}

test_doubtful_merges_go_on_with_a_warning() {
	warns 'front-end and IR profiles are mixed' proftool merge "$I"/clang22/{fe,ir}.1.profraw -o out
	: >empty
	warns 'every input is empty' proftool merge empty -o out
	refuses 'marked :fe' proftool merge "$I"/text/{fe,ir}.proftext -o out
}

test_every_bad_file_is_refused_by_name_and_the_old_output_stays() {
	echo old >out
	for file in "$I"/bad/*; do
		refuses "$file" proftool merge "$I"/clang22/fe.{1,2,3}.profraw "$file" -o out
		equal "$(cat out)" old
	done
}

test_errors_give_the_place_and_the_cause() {
	refuses 'truncated inside the counters' proftool show "$I/bad/cut-in-counters.profraw"
	refuses 'truncated inside a value block' proftool show "$I/bad/cut-in-values.profraw"
	refuses 'raw version 99 is unknown' proftool show "$I/bad/future-version.profraw"
	refuses 'the names are damaged' proftool show "$I/bad/zero-tail.profraw"
	printf '%s\n' f 1 2 3 x >in
	refuses "in:5: expected a counter from 0 to 2^64-1, but found 'x'" proftool show in
}

test_a_changed_name_in_an_indexed_file_is_noticed() {
	sed 's/op_add/op_adb/' "$I/clang22/fe.profdata" >changed
	refuses "op_adb' does not match its hash" proftool merge "$I/clang22/fe.profdata" changed -o out
}

test_a_wild_counter_costs_only_its_function_if_bad_inputs_are_tolerated() {
	refuses 'too large to be true' proftool merge "$I/bad/wild-count.profraw" -o out
	warns 'left out' proftool merge --failure-mode=all "$I"/bad/wild-count.profraw{,,} -o out
	proftool show out >report
	lacks report 'Total functions: 0'
}

test_a_skipped_file_leaves_no_trace() {
	cat "$I/clang22/ir.1.profraw" "$I/bad/cut-in-values.profraw" >half-good
	warns half-good proftool merge --llvm=22 --failure-mode=all half-good "$I"/clang22/ir.{1,2,3}.profraw half-good -o out
	cmp out "$I/clang22/ir.profdata"
}

test_inputs_come_from_lists_pipes_and_gzip() {
	gzip -c "$I/clang22/ir.2.profraw" >second
	printf '\357\273\277# runs\r\n second \r\n' >list
	proftool merge --llvm=22 - <(cat "$I/clang22/ir.3.profraw") -f list -o - <"$I/clang22/ir.1.profraw" |
		cmp - "$I/clang22/ir.profdata"
}

test_many_hashes_of_one_name_are_no_trouble() {
	seq 100000 | sed 's/.*/f\n&\n1\n7/' >in
	proftool merge in in -o out
	proftool show out >report
	contains report 'Total count: 1400000'
}

test_a_merge_of_shards_equals_the_flat_merge() {
	runs=("$I"/clang22/{ir,dso,cs}.{1,2,3}.profraw)
	proftool merge --text "${runs[@]}" >wanted
	for parts in 1 4 12; do
		for i in $(seq "$parts"); do
			quietly proftool merge --shard="$i/$parts" "${runs[@]}" -o "part-$parts-$i"
		done
		proftool merge --text "part-$parts-"* | cmp - wanted
		proftool merge "part-$parts-"* -o total
		equal "$(version_of total)" 12
	done
	refuses '--shard takes I/N' proftool merge --shard=5/4 "${runs[@]}" -o out
}

test_a_name_cannot_steer_a_terminal() {
	needs script
	needs_native
	printf 'long_name\033[2J\n1\n1\n5\n' >counts
	printf 'long_name\033[2J:5:1\n 1: 5\n' >samples
	for words in 'show --all-functions --top-n counts' 'merge --text counts' \
		'show --hot-func-list samples' 'overlap --function=long samples samples'; do
		script -qec "'$PROFTOOL' $words" /dev/null </dev/null >screen
		contains screen 'long_name\x1b[2J'
		lacks screen $'\033[2J'
	done
	proftool show --all-functions counts >report
	contains report $'long_name\033[2J'
}
