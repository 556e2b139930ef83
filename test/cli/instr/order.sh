# shellcheck shell=bash
# The order command.

# profile TRACE...: a text profile with those traces, and a record for each of their names.
profile() {
	printf '%s\n' :ir :temporal_prof_traces $# $#
	printf '1\n%s\n' "$@"
	tr , '\n' <<<"$(IFS=,; echo "$*")" | sort -u | sed 's/$/\n1\n1\n1\n/'
}

names() {
	grep -v '^#' | paste -s -d ' '
}

test_one_trace_keeps_its_order_and_local_names_lose_their_file() {
	profile 'main,a.c;helper,b.c:other,main' >in
	quietly proftool order in -o out
	equal "$(head -n 1 out)" '# Ordered 3 functions'
	equal "$(tail -n 4 out | paste -s -d ' ')" 'main # a.c helper b.c:other'
}

# llvm-profdata-22 reaches 2204.
test_the_order_is_within_five_percent_of_llvm_on_unseen_traces() {
	proftool order --num-test-traces=4 "$DATA/order/features.proftext" >out
	awk '/Total area/ { area = $NF } END { exit !(area > 0 && area <= 2314) }' out
}

test_the_area_counts_the_pages_touched_so_far() {
	profile "$(seq -s , -f f%g 64)" f1,f2,untrained,f64,f3 >in
	proftool order --num-test-traces=1 in >out
	contains out '# Ordered 64 functions'
	contains out '# Total area under the page fault curve: 6.000000e+00'
	refuses 'leaves none of its 2 traces' proftool order --num-test-traces=2 in
}

test_the_order_is_the_same_for_any_encoding_and_thread_count() {
	proftool order -j 1 "$DATA/order/features.proftext" >wanted
	proftool merge "$DATA/order/features.proftext" -o indexed
	proftool order -j 4 indexed | cmp - wanted
	equal "$(grep -v '^#' wanted | sort | uniq -d)" ''
}

test_a_raw_profile_gives_its_one_trace() {
	equal "$(proftool order "$DATA/order/words.profraw" | names | cut -d ' ' -f 1)" main
}

test_missing_traces_and_records_get_a_warning() {
	warns 'no temporal traces' proftool order "$DATA/instr/clang22/ir.profdata" -o out
	contains out '# Ordered 0 functions'
	printf '%s\n' :ir :temporal_prof_traces 1 1 1 f,g f 1 1 1 >in
	warns '1 of the traced functions' proftool order in -o out
	equal "$(names <out)" 'f '
}

test_bad_requests_are_refused() {
	refuses 'takes FILE' proftool order
	refuses absent proftool order absent
	refuses truncated proftool order "$DATA/instr/bad/cut-in-counters.profraw"
}
