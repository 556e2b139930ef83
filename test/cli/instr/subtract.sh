# shellcheck shell=bash
# merge --subtract. In the text format a function is: name, hash, number of counters, counters.

lines() {
	printf '%s\n' "$@"
}

# is_profile FILE LINE...
is_profile() {
	lines "${@:2}" | proftool merge --text - | diff - "$1"
}

test_counts_stop_at_zero_and_only_the_inputs_functions_remain() {
	lines f 1 3 10 5 0 '' mine 1 1 4 >in
	lines f 1 3 3 9 1 '' theirs 1 1 4 >other
	quietly proftool merge --text in --subtract=other -o got
	is_profile got f 1 3 7 0 0 '' mine 1 1 4
}

test_each_file_is_taken_once_off_the_weighted_sum() {
	lines f 1 1 10 >in
	lines f 1 1 3 >other
	proftool merge other -o other.profdata
	quietly proftool merge --text --weighted-input=2,in in --subtract=other \
		--subtract=other.profdata -o got
	is_profile got f 1 1 24
}

test_sparse_leaves_what_only_the_inputs_ran() {
	lines both 1 1 2 '' mine 1 1 4 >in
	lines both 1 1 5 '' mine 1 1 0 >other
	quietly proftool merge --text --sparse in --subtract=other -o got
	is_profile got mine 1 1 4
}

test_values_are_subtracted_and_ranked_anew() {
	lines f 1 1 9 1 1 2 3 8:50 16:30 32:5 1 4:1 >in
	lines f 1 1 2 1 1 2 3 8:40 32:6 64:1 0 >other
	quietly proftool merge --text in --subtract=other -o got
	is_profile got f 1 1 7 1 1 2 2 16:30 8:10 1 4:1
}

test_bitmaps_keep_the_bits_that_the_other_lacks() {
	lines f 1 1 9 "\$1" 0x0f >in
	lines f 1 1 2 "\$1" 0x35 >other
	quietly proftool merge --text in --subtract=other -o got
	is_profile got f 1 1 7 "\$1" 0x0a
}

test_hot_marks_are_no_counts() {
	lines f 1 1 18446744073709551615 '' g 1 1 5 >in
	lines f 1 1 5 '' g 1 1 18446744073709551615 >other
	quietly proftool merge --text in --subtract=other -o got
	proftool merge --text in | diff - got
}

test_a_function_of_another_shape_stays_with_a_warning() {
	lines f 1 1 9 '' g 1 1 9 >in
	lines f 2 1 5 '' g 1 2 5 5 >other
	warns 'other: f: not subtracted' proftool merge --text in --subtract=other -o got
	contains stderr 'other: g: not subtracted'
	is_profile got f 1 1 9 '' g 1 1 9
}

test_the_other_file_is_renamed_like_the_inputs() {
	lines 'new/a.c;f' 1 1 9 >in
	lines 'old/a.c;f' 1 1 5 >other
	quietly proftool merge --text in --subtract=other --prefix-map=old/=new/ -o got
	is_profile got 'new/a.c;f' 1 1 4
}

test_an_empty_file_takes_nothing() {
	lines :ir f 1 1 9 >in
	: >other
	warns 'other: it is empty' proftool merge --text in --subtract=other -o got
	is_profile got :ir f 1 1 9
}

test_counters_of_another_meaning_are_refused() {
	lines :ir f 1 1 9 >in
	lines f 1 1 5 >other
	refuses 'other: cannot be subtracted: only the inputs have IR' \
		proftool merge in --subtract=other -o got
	[ ! -e got ]
}

test_a_bad_file_fails_in_every_failure_mode() {
	lines f 1 1 9 >in
	lines f 1 2 5 >short
	refuses short proftool merge --failure-mode=warn in --subtract=short -o got
	refuses missing proftool merge --failure-mode=warn in --subtract=missing -o got
	[ ! -e got ]
}
