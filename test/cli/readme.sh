# shellcheck shell=bash
# What `make demo` runs. test/peers/readme.sh runs the README's jobs.

test_the_demo_merges_and_ends_with_a_coverage_report() {
	needs_posix
	ln -s "$DATA" testdata
	"$ROOT/scripts/demo" "$PROFTOOL" demo >demo.txt
	contains demo.txt 'Top 10 functions'
	tail -n 1 demo.txt | grep -qE '^TOTAL +4 +0 +100.00%'
	[ -s demo/pages/index.html ]
}
