# shellcheck shell=bash
# MemProf: raw dumps, YAML and indexed sections.

M=$DATA/memprof
POOL=--profiled-binary=$M/pool

# shows_as NAME ARGS...: the report is llvm-profdata's.
shows_as() {
	quietly proftool show --memory "${@:2}" >shown
	zcat "$M/shown/$1.txt.gz" | diff - shown
}

# The two words of an indexed file that give its version and its section's.
versions_of() {
	local at section
	at=$(od -An -tu8 -j40 -N8 "$1")
	section=$(od -An -tu8 -j$((at)) -N8 "$1")
	echo "$(($(od -An -tu1 -j8 -N1 "$1"))) $((section >= 24 ? 0 : section))"
}

# patched FILE OFFSET BYTES: makes ./bad.
patched() {
	cp "$1" bad
	printf '%b' "$3" | dd of=bad bs=1 seek="$2" conv=notrunc status=none
}

counts() {
	printf '%s\nmain\n1234\n2\n10\n3\n\npool.c;build\n99\n1\n7\n' "${1:-:ir}"
}

# call_site FUNCTION LINE CALLEES
call_site() {
	echo "--- {HeapProfileRecords: [{GUID: $1, CallSites: [{CalleeGuids: [$3], Frames: [{
		Function: $1, LineOffset: $2, Column: 1, IsInlineFrame: no}]}]}]}"
}

test_raw_dumps_are_symbolized_as_by_llvm() {
	needs_elf
	shows_as pool-varied "$M/variants/pool-varied.memprofraw" "$POOL"
	shows_as pool-pie "$M/variants/pool-pie.memprofraw" --profiled-binary="$M/variants/pool-pie.debug"
	for name in pool-histogram wrapped; do
		shows_as $name "$M/variants/$name.memprofraw" --profiled-binary="$M/variants/$name"
	done
}

test_sections_are_shown_as_by_llvm() {
	for name in pool-v3 data-access styles-v4; do
		shows_as $name "$M/$name.memprofdata"
	done
	shows_as pool-v3 "$M/pool-v2.memprofdata"
}

test_merge_writes_the_bytes_of_llvm() {
	needs_elf
	for version in 3 4; do
		quietly proftool merge --llvm=22 --memprof-version=$version "$POOL" "$M/pool-a.memprofraw" -o out
		cmp out "$M/pool-v$version.memprofdata"
	done
	proftool merge --llvm=22 --memprof-version=4 "$M/data-access.yaml" | cmp - "$M/data-access.memprofdata"
	proftool merge --llvm=22 --memprof-version=4 "$M/styles.yaml" | cmp - "$M/styles-v4.memprofdata"
	proftool merge --llvm=22 --memprof-version=2 "$M/styles.yaml" | cmp - "$M/styles-v2.memprofdata"
	proftool merge --llvm=22 --memprof-random-hotness{,-seed=7} "$POOL" "$M/pool-a.memprofraw" |
		cmp - "$M/pool-random.memprofdata"
}

test_each_written_version_stays_the_same_and_reads_back() {
	proftool show --top-n "$M/basic.yaml" | grep -E 'bytes|contexts' >wanted
	contains wanted '1. '
	for version in 0 1 2 3 4; do
		proftool merge --memprof-version=$version "$M/basic.yaml" | cmp - "$M/written/v$version.memprofdata"
		proftool show --memory --top-n "$M/written/v$version.memprofdata" | grep -E 'bytes|contexts' | diff - wanted
	done
}

test_old_sections_convert_to_new_ones() {
	for version in 0 1 2 4; do
		proftool merge --memprof-version=3 "$M/pool-v$version.memprofdata" -o out
		proftool show --memory out | grep -E 'Function|TotalSize' | sort >got
		zcat "$M/shown/pool-v3.txt.gz" | grep -E 'Function|TotalSize' | sort | diff - got
	done
}

test_the_versions_follow_the_inputs() {
	needs_elf
	while read -r file section words; do
		# shellcheck disable=SC2086 # words is a list.
		(cd "$M" && proftool merge "$POOL" $words) >out
		equal "$(versions_of out)" "$file $section"
	done <<-END
		8 0 variants/pool-v1.memprofraw
		10 0 variants/pool-v3.memprofraw
		12 3 pool-a.memprofraw
		12 3 variants/pool-v3.memprofraw cold.yaml
		13 2 pool-v2.memprofdata
		13 4 pool-a.memprofraw pool-v4.memprofdata
		10 0 pool-a.memprofraw --memprof-version=0
		12 4 variants/pool-v3.memprofraw --memprof-version=4
		11 0 pool-a.memprofraw --llvm=18
		13 3 variants/pool-v3.memprofraw --llvm=22
	END
	counts | proftool merge --llvm=22 - -o new.profdata
	proftool merge "$POOL" "$M/variants/pool-v3.memprofraw" new.profdata -o out
	equal "$(versions_of out)" "13 3"
	refuses 'takes 0 to 4' proftool merge --memprof-version=5 "$M/cold.yaml" -o out
	refuses 'LLVM 20 cannot read' proftool merge --llvm=20 --memprof-version=4 "$M/cold.yaml" -o out
	refuses 'LLVM 14 has no MemProf' proftool merge --llvm=14 "$M/cold.yaml" -o out
}

# total FIELD FILE
total() {
	proftool show --memory "$POOL" "$2" | awk -v key="$1:" '$1 == key { sum += $2 } END { print sum }'
}

test_two_dumps_merge_to_their_sum_on_any_thread_count() {
	needs_elf
	for threads in 1 3; do
		quietly proftool merge -j $threads --memprof-full-schema "$POOL" "$M"/pool-{a,b}.memprofraw -o $threads
	done
	cmp 1 3
	for field in AllocCount TotalSize TotalAccessCount; do
		equal "$(total $field 1)" $(($(total $field "$M/pool-a.memprofraw") + $(total $field "$M/pool-b.memprofraw")))
	done
}

test_call_sites_join_by_stack_and_keep_every_callee() {
	call_site f 1 '0x1, 0x2' >a
	call_site f 1 '0x2, 0x3' >b
	call_site f 2 0x4 >c
	quietly proftool merge --memprof-version=4 a b c b -o out
	proftool show --memory out >shown
	equal "$(grep -o '\[.*' shown | xargs)" '[ 0x1, 0x2, 0x3 ] [ 0x4 ]'
	quietly proftool merge a -o out
	equal "$(versions_of out)" '12 4'
	warns 'no room for callee GUIDs' proftool merge --memprof-version=3 a -o out
}

test_data_accesses_add_up_but_not_under_llvm() {
	echo '--- {DataAccessProfiles: {KnownColdSymbols: [late], SampledRecords: [
		{Symbol: lookup_table, AccessCount: 11, Locations: [{FileName: new.h, Line: 1}]}]}}' >late
	quietly proftool merge "$M/data-access.yaml" late late -o out
	proftool show --memory out >shown
	contains shown 'AccessCount:     122'
	equal "$(grep -cE -e '- late|new.h|lib/table.h|usage_text' shown)" 5
	warns replaces proftool merge --llvm=22 --memprof-version=4 "$M/data-access.yaml" late -o out
	proftool show --memory out >shown
	lacks shown usage_text
	warns 'no room for the data-access' proftool merge --memprof-version=3 late -o out
	equal "$(proftool show --memory out | tail -n 2 | xargs)" '{} ...'
}

test_counts_and_heap_profiles_mix_in_any_order() {
	needs_elf
	counts >c
	quietly proftool merge c "$POOL" "$M/pool-a.memprofraw" -o first
	quietly proftool merge "$POOL" "$M/pool-a.memprofraw" c -o second
	cmp first second
	shows_as pool-v3 first
	quietly proftool merge first c -o again
	shows_as pool-v3 again
	proftool show --counts --function=main again >shown
	contains shown '[20, 6]'
	warns 'left out' proftool merge --text first -o text
	warns 'not subtracted' proftool merge again --subtract first -o out
	counts :fe >front
	refuses ':fe' proftool merge front "$M/cold.yaml" -o out
	refuses ':fe' proftool merge "$M/cold.yaml" front -o out
	refuses 'no input has MemProf' proftool merge --memory c -o out
	proftool merge c -o plain
	refuses 'no MemProf section' proftool show --memory plain
	refuses 'no MemProf profile' proftool show --memory c
}

test_a_skipped_input_leaves_no_trace() {
	needs_elf
	head -c 1500 "$M/pool-b.memprofraw" >short
	refuses 'short: offset 0: truncated' proftool merge "$POOL" short "$M/pool-a.memprofraw" -o out
	warns 'wrapped.memprofraw' proftool merge --llvm=22 --failure-mode=all "$POOL" short "$M"/{variants/wrapped,pool-a}.memprofraw -o out
	cmp out "$M/pool-v3.memprofdata"
}

test_errors_say_which_binary_is_wanted() {
	needs_elf
	printf '\xcf\xfa\xed\xfe....' >mach
	printf 'MZ......' >windows
	head -c 4000 "$M/pool" >short
	while read -r binary cause; do
		refuses "$cause" proftool merge "$M/pool-a.memprofraw" --profiled-binary="$binary" -o out
		contains stderr 'build id 6040d8000cfcbe4c'
	done <<-END
		$M/variants/wrapped its build id is
		$M/variants/pool-stripped no debug info
		absent No such file
		mach Mach-O
		windows COFF
		short truncated
		. a folder
		$M/pool.c not an ELF
	END
	refuses 'needs --profiled-binary' proftool merge --failure-mode=warn "$M/pool-a.memprofraw" -o out
	contains stderr 'build id 6040d8000cfcbe4c'
	refuses no-pie proftool show "$M/variants/pool-v1.memprofraw" --profiled-binary="$M/variants/pool-pie.debug"
	[ ! -e out ]
}

test_check_judges_a_dump_without_its_binary() {
	quietly proftool check "$M/pool-a.memprofraw" "$M/pool-v4.memprofdata" "$M/basic.yaml" >shown
	contains shown 6040d8000cfcbe4c
	head -c 900 "$M/pool-a.memprofraw" >short
	refuses short proftool check short >shown
	contains shown truncated
}

test_damaged_dumps_are_refused() {
	while read -r offset bytes cause; do
		patched "$M/pool-a.memprofraw" "$offset" "$bytes"
		refuses "$cause" proftool merge "$POOL" bad -o out
	done <<-'END'
		8 \x63 version 99 is unknown
		16 \x08\x00 claims a size of 8
		32 \x00\x00 misplaces the blocks
		80 \x21 a build id claims 33
	END
	cat "$M"/pool-{a,b}.memprofraw >bad
	refuses 'another run' proftool merge "$POOL" bad -o out
	cat "$M"/{pool-a,variants/pool-v3}.memprofraw >bad
	refuses 'another version' proftool merge "$POOL" bad -o out
}

test_bad_yaml_is_refused_with_its_line() {
	while IFS='|' read -r text cause; do
		printf '%s\n%b\n' --- "$text" >bad
		refuses "$cause" proftool merge bad -o out
	done <<-'END'
		|has no data
		{}|has no data
		Heap: 1|bad:2: a MemProf document has the unknown key 'Heap'
		HeapProfileRecords: 3|must be a sequence
		HeapProfileRecords: [x]|must be a mapping
		HeapProfileRecords:\n- GUID: 12|bad:3: GUID must be
		HeapProfileRecords:\n- GUID: 0xg|bad hex number
		HeapProfileRecords:\n- GUID: [a]|must be a single value
		HeapProfileRecords:\n- {GUID: a, GUID: b}|GUID twice
		HeapProfileRecords:\n- CallSites: []|lacks the key GUID
		HeapProfileRecords: [{GUID: &x a}, {GUID: *x}]|aliases
		HeapProfileRecords: [{GUID: a}|truncated
		HeapProfileRecords: [{GUID: \xff}]|bad YAML
		HeapProfileRecords: [{GUID: a}]\n---\n{}|second YAML document
		HeapProfileRecords: [{GUID: a, CallSites: [{Frames: [{IsInlineFrame: 1}]}]}]|true or false
		HeapProfileRecords: [{GUID: a, CallSites: [{Frames: [{Column: 4294967296}]}]}]|0 to 4294967295
		DataAccessProfiles: {KnownColdSymbols: ['']}|must not be empty
		DataAccessProfiles: {SampledRecords: [{Symbol: a, AccessCount: 1}, {Symbol: a.1, AccessCount: 2}]}|same Symbol
	END
}

test_what_show_prints_merges_back() {
	proftool show --memory "$M/styles-v4.memprofdata" >shown.yaml
	quietly proftool merge --memprof-version=4 shown.yaml -o out
	shows_as styles-v4 out
}

test_top_n_lists_each_context_once_with_all_its_runs() {
	needs_elf
	proftool merge "$POOL" "$M"/pool-{a,a}.memprofraw -o twice
	quietly proftool show --memory --top-n=1 "$POOL" twice >shown
	diff - shown <<-END
		Allocation contexts: 9 (0 cold)
		Bytes allocated: 9028 (0 cold)

		1. 5120 bytes (56.7%) in 2 allocations, not cold
		    table +6:10 at src/pool.c:53
		    round_trip +1:10 (inlined) at src/pool.c:57
		    main +7:3 at src/pool.c:68
	END
	proftool show --memory --html "$POOL" twice >page
	grep -qE '"table", ?6, ?10, ?0, ?"pool.c", ?53' page
	counts | proftool merge - twice -o named
	proftool show --memory --top-n --function=build named >shown
	contains shown '    build +'
	contains shown '    0x891f0ff7801fb928 +1:17 (inlined)'
	lacks shown 5120
	proftool show --top-n=1 --demangle "$M/cold.yaml" >shown
	contains shown '1. 4096 bytes (98.5%) in 1 allocation, cold'
	contains shown 'archive() +1:10'
	warns 'without --top-n' proftool show --function=x "$M/cold.yaml" >shown
	warns '--counts has no effect' proftool show --counts "$M/cold.yaml" >shown
}

test_a_weight_that_is_not_applied_draws_a_warning() {
	proftool merge "$DATA/memprof/basic.yaml" -o once
	warns 'its MemProf data counts once' \
		proftool merge --weighted-input="3,$DATA/memprof/basic.yaml" -o out
	cmp once out
}

test_an_input_that_loses_data_is_not_removed() {
	needs_elf
	local kept file words
	call_site f 1 0x1 >callees.yaml
	echo '--- {HeapProfileRecords: [{GUID: f}, {GUID: f, CallSites: [{Frames: []}]}]}' >twice.yaml
	cp "$M"/{pool-a.memprofraw,variants/pool-histogram.memprofraw,pool-v3.memprofdata,data-access.yaml} .
	proftool merge --memprof-full-schema "$POOL" pool-a.memprofraw -o full
	while read -r kept file words; do
		rm -rf in out && mkdir in && cp "$file" in
		# shellcheck disable=SC2086 # words is a list.
		proftool merge --remove-inputs "$POOL" $words in -o out 2>stderr
		equal "$file $words: $(find in -type f | wc -l)" "$file $words: $kept"
	done <<-END
		0 pool-v3.memprofdata
		1 pool-v3.memprofdata --text
		1 pool-v3.memprofdata --memprof-random-hotness
		1 full
		0 full --memprof-full-schema
		1 pool-a.memprofraw --memprof-full-schema
		1 pool-histogram.memprofraw --memprof-full-schema --profiled-binary=$M/variants/pool-histogram
		0 callees.yaml
		1 callees.yaml --memprof-version=3
		0 data-access.yaml --memprof-full-schema
		1 data-access.yaml --memprof-full-schema --llvm=22
		1 twice.yaml
	END
}

test_append_keeps_the_version_and_the_fields_of_the_total() {
	needs_elf
	proftool merge --memprof-version=2 --memprof-full-schema "$POOL" "$M/pool-a.memprofraw" -o total
	warns 'keeps the total' proftool merge --append --memprof-version=3 "$POOL" "$M/pool-b.memprofraw" -o total
	proftool merge --memprof-version=2 --memprof-full-schema "$POOL" "$M"/pool-{a,b}.memprofraw -o wanted
	equal "$(versions_of total)" '12 2'
	equal "$(total MinLifetime total) $(total TotalAccessCount total)" "$(total MinLifetime wanted) $(total TotalAccessCount wanted)"
	cp total before
	refuses total proftool merge --append --memprof-random-hotness "$M/cold.yaml" -o total
	cmp total before
	cp "$M/cold.yaml" total
	refuses 'only to indexed' proftool merge --append "$M/basic.yaml" -o total
}

test_a_report_on_several_runs_passes_over_an_empty_one() {
	: >killed.memprofraw
	proftool show --top-n "$M/basic.yaml" >wanted
	warns 'killed.memprofraw: it is empty' proftool show --top-n "$M/basic.yaml" killed.memprofraw >got
	cmp got wanted
}

test_its_flags_draw_a_warning_unless_an_input_has_its_data() {
	functions 1 >counts
	warns '--memprof-version has no effect' proftool merge --memprof-version=2 counts -o out
	warns '--profiled-binary has no effect' proftool merge "$POOL" counts -o out
	quietly proftool merge --memprof-version=2 counts "$M/cold.yaml" -o out
}
