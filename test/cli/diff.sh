# shellcheck shell=bash
# proftool diff.

# Each sums to 100.
write_releases() {
	{
		record same 1 20 20
		record reshaped 2 25
		record gone 3 15
		record sleeps 4 20
		record wakes 5 0
	} >base
	{
		record wakes 5 30
		record same 1 30 10
		record reshaped 9 20
		record sleeps 4 0
		record fresh 6 10
	} >new
}

# section FILE TITLE: the names in one list of a text report.
section() {
	sed -n "/^$2:/,/^\$/p" "$1" | tail -n +3 | cut -c33- | xargs
}

test_functions_fall_into_their_lists() {
	write_releases
	quietly proftool diff base new >report
	contains report 'Overlap: 30.000%'
	contains report 'Stale:   40.000%'
	equal "$(section report 'Changed in shape')" reshaped
	equal "$(section report Removed)" gone
	equal "$(section report Added)" fresh
	equal "$(section report 'No longer run')" sleeps
	equal "$(section report 'Newly run')" wakes
	equal "$(section report 'Moved in share')" 'wakes sleeps reshaped'
	contains report '   25.000%   20.000%    -5.000  reshaped'
	lacks report $'\033'
}

test_another_number_of_counters_is_another_shape() {
	record f 1 5 >base
	record f 1 5 5 >new
	proftool diff base new >report
	equal "$(section report 'Changed in shape')" f
	contains report 'Overlap: 0.000%'
}

test_the_next_release_changes_dispatch() {
	misses '30.644% of the base' proftool diff --max-stale=0 \
		"$DATA/instr/releases/train.profdata" "$DATA/instr/releases/next-release.profraw"
	equal "$(section report 'Changed in shape')" dispatch
}

test_the_limits_gate_and_say_why() {
	write_releases
	quietly proftool diff --min-overlap=30 --max-stale=40 base new >report
	misses 'the overlap is 30.000%, below --min-overlap=30.5' \
		proftool diff --min-overlap=30.5 base new
	misses 'above --max-stale=39 (functions changed: 1, removed: 1)' \
		proftool diff --max-stale=39 --json base new -o written
	contains written '"passed": false'
	refuses 'from 0 to 100' proftool diff --max-stale=101 base new
	refuses max-stale proftool diff --max-stale=nan base new
}

test_a_gate_with_nothing_to_compare_never_passes() {
	record f 1 5 >busy
	record f 1 0 >idle
	{ echo :csir && record f $((1 << 60 | 1)) 100; } >cs
	for gate in --min-overlap={0,99} --max-stale={0,100}; do
		misses 'nothing to compare: the base has no counts' proftool diff "$gate" idle idle
		misses 'the base has no counts' proftool diff "$gate" idle busy
		misses 'the base has no counts' proftool diff "$gate" --json cs cs
		contains report '"passed": false'
		contains stderr 'add --cs'
		quietly proftool diff "$gate" --cs cs cs >report
	done
	misses 'the test has no counts' proftool diff --min-overlap=0 --markdown busy idle
	contains report '**Failed:** --min-overlap has nothing to compare'
	warns 'nothing ran' proftool diff --max-stale=0 busy idle >report
	warns 'nothing ran' proftool diff idle idle >report
}

test_files_with_only_memprof_data_are_compared_as_that() {
	proftool merge "$DATA/memprof/basic.yaml" -o basic
	misses 'the overlap is 0.000%' \
		proftool diff --min-overlap=99 --json basic "$DATA/memprof/pool-v4.memprofdata"
	contains report '"kind": "memprof"'
	quietly proftool diff --min-overlap=100 basic basic >report
}

test_a_tiny_miss_is_not_rounded_away() {
	{ record f 1 9999999 && record g 1 1; } >base
	record f 1 1 >new
	misses '0.00001' proftool diff --max-stale=0 base new
}

test_a_profile_overlaps_itself_wholly() {
	for file in "$DATA"/instr/clang22/*.{1.profraw,profdata} "$DATA"/gcda/runs/a \
		"$DATA"/instr/text/{overflow-a,pseudo-a,several-hashes,csir}.proftext; do
		proftool diff "$file" "$file" >report
		contains report 'Overlap: 100.000%'
		contains report 'Stale:   0.000%'
		equal "$(wc -l <report)" 4
	done
}

test_a_longer_run_is_no_difference() {
	local run=$DATA/instr/clang22/ir.1.profraw
	proftool merge --weighted-input="7,$run" -o longer
	quietly proftool diff --min-overlap=100 "$run" longer >report
	equal "$(wc -l <report)" 4
}

# figure PATTERN COMMAND...: the percentage on the line that matches.
figure() {
	"${@:2}" | sed -n "/$1/s/.*: *\([0-9.]*\)%.*/\1/p"
}

test_the_overlap_is_that_of_the_overlap_command() {
	for pair in 'fe.1.profraw fe.profdata' 'ir.profdata ir.2.profraw' 'cs.1.profraw cs.3.profraw --cs'; do
		read -ra words <<<"$pair"
		cd "$DATA/instr/clang22" || return
		equal "$(figure ^Overlap proftool diff "${words[@]}")" \
			"$(figure 'Edge profile overlap' proftool overlap "${words[@]}")"
	done
}

test_top_n_cuts_each_list_and_ties_go_by_name() {
	record keep 1 1 >base
	for i in $(seq 300 -1 100); do record "f$i" 1 $((i == 250 ? 2 : 1)); done >new
	proftool diff --top-n=3 base new >report
	contains report 'Added: 201 functions (top 3 shown)'
	equal "$(section report Added)" 'f250 f100 f101'
	equal "$(proftool diff base new | grep -c ' f[0-9]')" 10
	equal "$(proftool diff --top-n=0 base new | grep -c ' f[0-9]')" 201
	equal "$(proftool diff --json base new | grep -c '"f[0-9]')" 201
}

test_json_has_the_promised_keys() {
	write_releases
	proftool diff --json base new >report
	contains report '"overlap": 30,'
	contains report '"stale": 40,'
	contains report '"no_longer_run": 1,'
	contains report '"remapped": [],'
	contains report '{"name":"gone","base":{"symbol":"gone","hash":"0x0000000000000003","weight":15,"share":15},"test":null}'
}

# shellcheck disable=SC2016 # The backticks are Markdown.
test_names_stay_text_in_markdown_and_on_a_terminal() {
	record keep 1 1 >base
	{ record 'a|b' 1 3 && record '`<i>`' 1 2 && record $'x\033[2J' 1 1; } >new
	misses stale proftool diff --markdown --max-stale=1 base new
	contains report '### Profile diff: 0.000% overlap, 100.000% stale'
	contains report '**Failed:** 100.000%'
	contains report '| - | 50.000% | +50.000 | `a\|b` |'
	contains report '| `` `<i>` `` |'
	proftool diff base new >>report
	lacks report $'\033'
}

test_colour_needs_a_terminal_and_obeys_no_color() {
	needs script
	write_releases
	env -u NO_COLOR TERM=xterm script -qec "'$PROFTOOL' diff base new" /dev/null >report
	contains report $'\033[1;31mRemoved'
	NO_COLOR=1 TERM=xterm script -qec "'$PROFTOOL' diff base new" /dev/null >report
	contains report Removed
	lacks report $'\033'
}

test_a_remapping_pairs_renamed_functions() {
	{
		record _ZN3old4workEi 1 50
		record 'a.cc;_ZN3oldL4helpEv' 2 30
		record _ZN3old4growEv 3 15
		record 'a.cc;_ZN3oldL5movedEv' 4 5
	} >base
	{
		record _ZN5fresh4workEl 1 50
		record 'a.cc;_ZN5freshL4helpEv' 2 30
		record _ZN5fresh4growEv 9 15
		record 'b.cc;_ZN5freshL5movedEv' 4 5
	} >new
	printf '# Comment.\n\nname 3old 5fresh\r\n  type\ti  l\n' >rules
	proftool diff --demangle --symbol-remapping=rules base new >report
	contains report 'Overlap: 80.000%'
	contains report 'old::work(int) -> fresh::work(long)'
	equal "$(section report 'Changed in shape')" 'fresh::grow()'
	equal "$(section report Removed)" 'a.cc;old::moved()'
}

test_a_bad_remapping_names_its_line() {
	record f 1 1 >in
	while IFS='|' read -r rules cause; do
		printf '%b\n' "$rules" >rules
		refuses "$cause" proftool diff --symbol-remapping=rules in in
	done <<-'END'
		\nname 1a|rules:2: expected a kind and two
		name 1a 1b 1c|expected a kind and two
		word 1a 1b|not 'word'
		name 9a 1b|'9a' is not a mangled name
		type i 1a1b|'1a1b' is not a mangled type
		type P1a P1b\nname 1a 1b|rules:2: earlier rules use both
	END
	refuses absent proftool diff --symbol-remapping=absent in in
}

test_sample_lines_pair_by_place() {
	printf '%s\n' '_ZN1a1fEv:100:1' ' 1: 40' ' 2: _ZN1a1gEv:60' '  1: 60' 'h:50:0' ' 1: 50' >base
	printf '%s\n' '_ZN1a1fEv:100:1' ' 1: 10' ' 3: 20' ' 2: _ZN1a1gEv:70' '  1: 70' 'h:9:0' ' 1: 9' >new
	printf '%s\n' '[m:1 @ f]:9:0' ' 1: 9' '[m:2 @ f]:5:0' ' 1: 2' ' 2: 3' '[m]:1:0' ' 1: 1' >cs.base
	printf '%s\n' '[m:3 @ f]:4:0' ' 1: 4' '[m:2 @ f]:8:0' ' 1: 7' ' 2: 1' '[m]:1:0' ' 1: 1' >cs.new
	for prefix in '' cs.; do
		equal "$(figure ^Overlap proftool diff "$prefix"{base,new})" \
			"$(figure similarity proftool overlap "$prefix"{base,new})"
	done
	refuses 'cs.new: only this profile has contexts' proftool diff base cs.new
	sed 's/1a/1b/' base >renamed
	echo 'name 1a 1b' >rules
	proftool diff --min-overlap=100 --symbol-remapping=rules base renamed >report
	proftool merge --extbinary --use-md5 base -o hashed
	proftool diff --min-overlap=100 base hashed >report
	refuses 'hashed: --symbol-remapping needs the names' \
		proftool diff --symbol-remapping=rules base hashed
}

test_gcda_functions_pair_with_or_without_names() {
	mkdir named bare
	cp "$DATA"/gcda/notes/gcc-12.gc{da,no} named
	cp named/gcc-12.gcda bare
	proftool diff --min-overlap=100 --max-stale=0 named bare >report
	cp bare/gcc-12.gcda other.gcda
	proftool diff --min-overlap=100 named/gcc-12.gcda other.gcda >report
	cd "$DATA/gcda/runs" || return
	equal "$(printf %.2f "$(figure ^Overlap proftool diff {a,b}/gcc12-pgo.gcda)")" \
		"$(proftool overlap {a,b}/gcc12-pgo.gcda | sed -n 's/.*SUM:.*= *\([0-9.]*\)%.*/\1/p')"
}

# allocation FUNCTION CALLER BYTES
allocation() {
	cat <<-END
		  - GUID: $1
		    AllocSites:
		      - Callstack:
		          - { Function: $1, LineOffset: 1, Column: 1, IsInlineFrame: false }
		          - { Function: $2, LineOffset: 2, Column: 1, IsInlineFrame: false }
		        MemInfoBlock: { AllocCount: 1, TotalSize: $3 }
	END
}

test_heap_profiles_pair_by_call_stack() {
	{ printf -- '---\nHeapProfileRecords:\n' && allocation f main 75 && allocation g main 25; } >base
	{ printf -- '---\nHeapProfileRecords:\n' && allocation f main 50 && allocation g h 50; } >new
	proftool diff base new >report
	contains report 'Overlap: 50.000%'
	contains report 'bytes: 100'
	equal "$(proftool show --folded base new | xargs)" 'h;g 50 main;f 125 main;g 25'
	proftool show --json base new >report
	contains report '"allocations": 4,'
	contains report '"weight":75,"ran":true,"counts":[25,50]'
	proftool show base new >report
	contains report 'Total contexts: 3'
}

test_a_folder_counts_as_its_sum() {
	mkdir runs empty
	cp "$DATA"/instr/clang22/ir.?.profraw runs
	proftool merge runs -o sum
	quietly proftool diff --min-overlap=100 sum runs >report
	refuses 'empty: this folder holds no profiles' proftool diff empty sum
}

test_wrong_inputs_are_refused() {
	record f 1 1 >in
	record f 1 0 >idle
	printf 'f:1:1\n 1: 1\n' >sample
	head -c 200 "$DATA/instr/clang22/ir.profdata" >short
	refuses 'takes BASE TEST' proftool diff in
	refuses sample proftool diff in sample
	refuses 'short: ' proftool diff in short -o report
	[ ! -e report ]
	warns 'idle: nothing ran' proftool diff in idle >report
	contains report 'Overlap: 0.000%'
}

test_the_thread_count_leaves_no_trace() {
	seq 20000 | sed 's/.*/f&\n1\n2\n&\n7/' >base
	seq 5000 26000 | sed 's/.*/f&\n1\n2\n3\n&/' >new
	proftool merge base -o base.profdata
	proftool diff --json -j 1 base.profdata new >one
	proftool diff --json -j 4 base.profdata new | cmp - one
	contains one '"removed": 4999,'
}

test_a_limit_may_have_a_percent_sign() {
	write_releases
	quietly proftool diff --min-overlap=30% --max-stale=40% base new >report
	refuses 'takes a number' proftool diff --max-stale=% base new
}

test_profiles_of_two_instrumentations_warn() {
	{ echo :fe && record same 1 20; } >front
	{ echo :ir && record same 2 20; } >ir
	warns 'ir: only this profile is of IR' proftool diff front ir >report
	warns 'ir: only this profile is of IR' proftool diff ir front >report
}

test_a_gcda_folder_is_not_compared_with_a_file() {
	local stale=$DATA/gcda/stale
	mkdir run
	cp "$stale/old.gcda" run
	refuses 'two files or two folders' proftool diff run "$stale/old.gcno"
	refuses 'two files or two folders' proftool diff "$stale/old.gcda" run
}
