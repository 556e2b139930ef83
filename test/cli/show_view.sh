# shellcheck shell=bash
# What show adds to LLVM's reports: JSON, folded stacks, readable names and sums.

TEXT=$DATA/instr/text

# record NAME COUNT...
record() {
	printf '%s\n' "$1" 1 $(($# - 1)) "${@:2}" ''
}

names() {
	sed -n 's/^    {"name":"\([^"]*\)".*/\1/p' | xargs
}

test_json_has_counts_and_every_sort_of_site() {
	quietly proftool show --json "$TEXT/values-a.proftext" >report
	contains report '"kind": "instr",'
	contains report '"weight": 334,'
	contains report '{"name":"caller","hash":"0x0000000000000009","weight":189,"ran":true,"counts":[125,64],"call_targets":[[{"name":"alpha","count":60},{"name":"beta","count":30},{"name":"gamma","count":30},{"name":null,"id":"0x0000000000000000","count":5}],[],[{"name":"delta","count":5}]],"memory_sizes":[[{"size":8,"count":40},{"size":1,"count":12},{"size":513,"count":12}]],"vtables":[]}'
	contains report '"vtables":[[{"name":"_ZTV1A","count":15},{"name":"_ZTV1B","count":5}]]'
	proftool merge --keep-vtable-symbols "$TEXT/values-a.proftext" -o indexed
	proftool show --show-format=json indexed | cmp - report
}

test_json_follows_function_and_top_n() {
	{ record wide 6 6 6 && record tall 9 && record idle 0; } >in
	equal "$(proftool show --json in | names)" 'idle tall wide'
	equal "$(proftool show --json --top-n=2 in | names)" 'tall wide'
	equal "$(proftool show --json --function=id --top-n=1 in | names)" wide
	proftool show --json --function=none in >report
	contains report '"functions": []'
	contains report '"functions_run": 2,'
}

test_json_lists_both_sets_of_records_unless_asked() {
	equal "$(proftool show --json "$TEXT/csir.proftext" | names)" 'inlined main parse parse'
	equal "$(proftool show --json --showcs "$TEXT/csir.proftext" | names)" 'inlined parse'
	equal "$(proftool show --folded "$TEXT/csir.proftext" | xargs)" 'main 1 parse 666'
}

test_a_mark_of_hotness_is_no_weight() {
	proftool show --json --function=hot "$TEXT/pseudo-a.proftext" >report
	contains report '"weight":0,"ran":true,"counts":[18446744073709551615,0,0]'
}

test_json_of_gcda_has_names_and_call_targets() {
	proftool show --json "$DATA/gcda/notes/gcc-12.gcda" >report
	equal "$(names <report)" 'main twice unused'
	contains report '"weight":75,"ran":true,"counts":[75]'
	for file in gcc8-icall gcc10-pgo gcc12-pgo; do
		proftool show --json "$DATA/gcda/runs/a/$file.gcda" >report
		contains report '"call_targets":[[{"name":'
	done
}

test_flags_of_the_text_report_are_not_passed_over() {
	record f 1 >in
	warns '--covered has no effect beside --json' proftool show --json --covered in >report
	warns '--top-n has no effect beside --folded' proftool show --folded --top-n in >report
	quietly proftool show --json --counts --all-functions --ic-targets in >report
	refuses 'try --json' proftool show --show-format=yaml in
}

test_folded_stacks_follow_inlining_and_contexts() {
	printf '%s\n' 'main:99:1' ' 1: 4 a:3 b:1' ' 2: f:10' '  1: 3' '  2: g:7' '   1: 7' ' 3: f:2' '  1: 2' \
		'z:1:0' ' 1: 1' >inlined
	equal "$(proftool show --folded inlined | xargs)" 'main 4 main;f 5 main;f;g 7 z 1'
	equal "$(proftool show --folded --function=f inlined inlined | xargs)" 'main;f 10 main;f;g 14'
	printf '%s\n' '[main:1 @ f:2 @ g]:9:0' ' 1: 9' '[main]:1:0' ' 1: 1' >contexts
	equal "$(proftool show --folded contexts | xargs)" 'main 1 main;f;g 9'
}

test_a_folded_name_holds_no_separator() {
	{ record 'a.c;f' 1 2 && record idle 0; } >in
	equal "$(proftool show --folded in)" 'a.c:f 3'
}

test_function_matches_the_readable_name() {
	{
		record _ZN2io4readEi 5
		record 'a.cc;_ZN2ioL4fillEv' 4
		record _ZN4core3fmt5write17h0123456789abcdefE 3
	} >in
	proftool merge in -o indexed
	proftool show --demangle --function=io:: indexed >report
	contains report '  io::read(int):'
	contains report '  a.cc;io::fill():'
	contains report 'Functions shown: 2'
	proftool show --demangle --json --function=fmt::write in >report
	contains report '{"name":"core::fmt::write","symbol":"_ZN4core3fmt5write17h0123456789abcdefE",'
	printf '%s\n' '_ZN2io4readEi:5:1' ' 1: 5' 'other:1:1' ' 1: 1' >sample
	proftool show --demangle --function=io::read sample >report
	contains report 'io::read(int)'
	lacks report other
}

test_targets_and_vtables_are_demangled_too() {
	for format in text json; do
		proftool show --demangle --show-format=$format --all-functions --ic-targets --show-vtables \
			"$DATA/instr/clang22/vtable.1.profraw" | sed 's/"symbol":"[^"]*"//' >report
		contains report 'vtable for '
		lacks report _Z
	done
}

test_several_files_show_as_their_merge() {
	mkdir runs
	cp "$DATA"/instr/clang22/ir.?.profraw runs
	proftool merge runs -o sum
	proftool show --detailed-summary --top-n=1 sum >wanted
	quietly proftool show --detailed-summary --top-n=1 runs | cmp - wanted
	proftool show --json sum >wanted
	proftool show --json runs/* | cmp - wanted
	proftool show "$DATA"/gcda/runs/abc/gcc12-pgo.gcda >wanted
	proftool show "$DATA"/gcda/runs/{a,b,c}/gcc12-pgo.gcda | cmp - wanted
	echo 'no profile' >runs/cut.profraw
	refuses runs/cut.profraw proftool show runs
	contains stderr 'no report was made: 1 of 4'
	refuses 'takes FILE' proftool show
}

test_a_file_with_only_memprof_data_is_shown_as_that() {
	local file=$DATA/memprof/pool-v4.memprofdata
	for format in text json folded html; do
		proftool show --memory --show-format=$format "$file" >wanted
		[ -s wanted ]
		quietly proftool show --show-format=$format "$file" | cmp - wanted
	done
}

test_a_report_on_the_empty_set_of_records_says_so() {
	printf '%s\n' :csir f $((1 << 60 | 1)) 1 100 >in
	for format in --folded --html; do
		warns 'add --showcs' proftool show $format in >report
		quietly proftool show $format --showcs in >report
	done
}
