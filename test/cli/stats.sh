# shellcheck shell=bash
# merge --stats.

# bytes_of PHASE: from the table in ./stats.
bytes_of() {
	awk -v phase="$1" '$1 == phase { print $5 }' stats
}

test_stats_count_the_bytes_of_each_phase_and_change_no_output() {
	printf 'f\n1\n1\n5\n' >counts
	printf 'f:5:1\n 1: 5\n' >samples
	printf 'f\nno hash\n' >damaged
	for input in counts samples; do
		quietly proftool merge "$input" "$input" -o plain
		proftool merge --stats "$input" "$input" -o measured 2>stats
		cmp plain measured
		equal "$(bytes_of read)" $((2 * $(wc -c <"$input")))
		equal "$(bytes_of write)" $(($(wc -c <measured)))
		contains stats 'one-thread share: '
	done
	proftool merge --stats --failure-mode=all counts damaged -o out 2>stats
	equal "$(bytes_of read)" 18
	equal "$(bytes_of add)" 8
}

test_the_one_thread_share_is_whole_only_where_nothing_can_be_shared() {
	needs_posix
	printf 'f\n1\n1\n5\n' >small
	proftool merge --stats small -o out 2>stats
	contains stats 'one-thread share: 100.0%'
	awk 'BEGIN { for (i = 0; i < 20000; i++) print "f" i "\n1\n1\n5" }' >large
	proftool merge --stats -j 1 large large large -o out 2>stats
	lacks stats 'one-thread share: 100.0%'
}
