# shellcheck shell=bash
# overlap for instrumentation profiles. The reports of llvm-profdata are checked in instr.sh.

# generate COUNT SEED: a text profile, in which every seventh name has a second hash.
generate() {
	awk -v count="$1" -v seed="$2" 'BEGIN {
		for (i = 0; i < count; i++)
			for (hash = 1; hash <= 1 + (i % 7 == 0); hash++)
				printf "f%d\n%d\n2\n%d\n%d\n\n", i, hash, (i * seed) % 1009, (i + seed) % 13
	}'
}

test_the_encoding_and_the_thread_count_change_nothing() {
	generate 30000 3 >base.text
	generate 12000 5 >test.text
	for side in base test; do
		proftool merge "$side.text" -o "$side.indexed"
	done
	for pair in 'base test' 'test base'; do
		read -r first second <<<"$pair"
		proftool overlap -j 1 "$first.text" "$second.text" | tail -n +2 >wanted
		for files in "$first".{text,indexed}\ "$second".{text,indexed}; do
			# shellcheck disable=SC2086 # Two paths.
			proftool overlap -j 3 $files | tail -n +2 | diff - wanted
		done
	done
	contains wanted 'functions overlap: 13715'
	contains wanted 'functions only in test_profile: 20571'
}

test_repeats_are_merged_in_the_base_and_counted_in_the_test() {
	local run=$DATA/instr/clang22/ir.3.profraw
	cat "$run" "$run" "$run" >thrice
	proftool overlap thrice "$run" >report
	equal "$(grep -c 'profile overlap: 100.000%' report)" 3
	printf '%s\n' f 1 1 4 '' >once
	cat once once >twice
	proftool overlap once twice >report
	contains report 'functions overlap: 2'
	contains report 'Edge profile overlap: 100.000%'
}

test_a_profile_with_both_sorts_of_record_matches_itself_exactly() {
	for flag in --cs --cs=false; do
		proftool overlap "$flag" "$DATA"/instr/text/csir.proftext{,} >report
		contains report 'Edge profile overlap: 100.000%'
	done
}

test_a_profile_without_counts_is_named() {
	printf '%s\n' f 1 1 0 >zero
	printf '%s\n' f 1 1 5 >five
	equal "$(proftool overlap zero five)" 'Sum of edge counts for profile zero is 0.'
	equal "$(proftool overlap five zero)" 'Sum of edge counts for profile zero is 0.'
	warns --debug-info proftool overlap five "$DATA/correlate/dwarf.profraw"
}

test_a_bad_input_is_named_and_leaves_no_report() {
	local good=$DATA/instr/clang22/ir.profdata
	head -c 900 "$good" >short
	refuses 'short: offset' proftool overlap "$good" short -o report
	refuses 'short: offset' proftool overlap short "$good" -o report
	: >empty
	refuses empty proftool overlap "$good" empty -o report
	[ ! -e report ]
}
