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
