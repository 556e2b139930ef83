# shellcheck shell=bash
# The pages in a real browser. One start of Chromium serves all the tests of a file.

test_the_profile_page_works_in_chromium() {
	needs chromium python3
	python3 -B "$ROOT/test/peers/profile_page.py"
}

test_the_coverage_pages_work_in_chromium() {
	needs chromium python3 clang++-22 gcc
	python3 -B "$ROOT/test/peers/coverage_pages.py"
}
