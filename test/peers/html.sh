# shellcheck shell=bash
# The page of show --html in a real browser. One start of Chromium serves all of html_page.py.

test_the_page_works_in_chromium() {
	needs chromium python3
	python3 -B "$ROOT/test/peers/html_page.py"
}
