# shellcheck shell=bash
# GCC's coverage of examples/calc, beside gcov, lcov, gcovr and genhtml.

prepare() {
	needs gcc-12 gcov-12 "$@"
	cp "$ROOT/examples/calc/calc.c" .
	gcc-12 --coverage calc.c -o calc
	./calc <"$ROOT/examples/calc/cases/sums.txt" >/dev/null
	mkdir bin
	link_as bin/gcov
}

records() {
	grep -E '^(DA|FN|FNDA|BRDA):' "$1" | sort
}

test_the_listing_is_that_of_gcov() {
	prepare
	gcov-12 -abcuft calc.gcda | cmp - <(bin/gcov -abcuft calc.gcda)
}

test_lcov_captures_the_same_through_the_link_as_cov_does() {
	prepare lcov genhtml
	lcov -q --rc lcov_branch_coverage=1 --gcov-tool gcov-12 -c -d . -o theirs.info
	lcov -q --rc lcov_branch_coverage=1 --gcov-tool "$PWD/bin/gcov" -c -d . -o linked.info
	proftool cov export -format=lcov . >ours.info 2>stderr
	contains theirs.info BRDA:
	diff <(records theirs.info) <(records linked.info)
	diff <(records theirs.info) <(records ours.info)
	genhtml --branch-coverage ours.info -o pages >printed
	contains printed "($(sed -n 's/^BRH://p' ours.info) of $(sed -n 's/^BRF://p' ours.info) branches)"
}

test_gcovr_reports_the_same_through_the_link() {
	prepare gcovr
	gcovr --gcov-executable gcov-12 --json theirs.json
	gcovr --gcov-executable "$PWD/bin/gcov" --json ours.json
	contains theirs.json calc.c
	cmp theirs.json ours.json
}

test_tangled_loops_on_one_line_count_as_in_gcov() {
	needs gcc-12 gcov-12
	RANDOM=1
	{
		echo 'unsigned x = 1; int pick(void) { return (x = x * 69069 + 1) >> 24; }'
		for f in {1..40}; do
			printf 'void f%d(void) { int fuel = 300;' "$f"
			for label in {0..7}; do
				printf ' l%d: if (!fuel--) return; if (pick() < 99) goto l%d;' "$label" $((RANDOM % 8))
			done
			echo ' goto l0; }'
		done
		echo "int main(void) { $(printf 'f%d(); ' {1..40}) }"
	} >tangle.c
	gcc-12 --coverage tangle.c -o tangle
	./tangle
	gcov-12 -t tangle.gcda | cmp - <(proftool gcov -t tangle.gcda)
}

# Macros put such code on one line. A search that starts afresh for each loop passes its limit.
test_a_row_of_loops_and_a_huge_switch_on_one_line_are_counted() {
	needs clang-22
	{
		echo "void row(int i) { $(printf 'do i ^= 1; while (i);%.0s' {1..20000}) }"
		echo "void fan(int i) { while (i--) switch (i) { $(printf 'case %d: break;' {0..32999}) } }"
		echo 'int main(void) { row(0), fan(33000); }'
	} >long.c
	clang-22 --coverage long.c -o long
	./long
	proftool cov export -format=lcov . >got 2>stderr
	contains got DA:1,20001
	contains got DA:2,33001
}

test_two_spellings_of_a_header_are_one_source_as_in_llvm_cov() {
	needs clang-22 llvm-cov-22
	mkdir sub
	echo 'static int NAME(void) { return 0; }' >body.h
	printf '%s\n' '#define NAME a' '#include "body.h"' '#define NAME b' '#include "sub/../body.h"' \
		'int main(void) { return a() + b(); }' >main.c
	clang-22 -w --coverage ./main.c -o main
	./main
	llvm-cov-22 gcov -lp ./*.gcda >wanted
	cat ./*.gcov >>wanted
	rm ./*.gcov
	proftool gcov -lp ./*.gcda >got
	cat ./*.gcov >>got
	diff wanted got
}
