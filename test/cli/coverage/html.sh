# shellcheck shell=bash
# The folder of coverage pages. test/peers/html.sh tries them in a browser.

# section FILE RECORD...: one source of a tracefile.
section() {
	printf '%s\n' "SF:$PWD/$1" "${@:2}" end_of_record
}

pages() {
	proftool cov show -format=html -output-dir=out/pages "$@"
}

# script_of TEXT: the path of the script that holds the text.
script_of() {
	grep -rlF -- "$1" out/pages/proftool-data
}

write_project() {
	printf 'first();\nsecond();\n' >a.c
	printf 'third();\n' >b.c
	{ section a.c FN:1,_Z1fv FNDA:2,_Z1fv DA:1,2 DA:2,0 && section b.c DA:1,1; } >all.info
}

test_the_pages_hold_totals_sources_and_functions() {
	write_project
	quietly pages all.info
	contains out/pages/index.html '"totals":[1,2,1,1,1,1,0,0,0,0,0,0]'
	contains "$(script_of 'second();')" '"lines":[1,2,2,0]'
	contains "$(script_of byFile)" '[[1,"f()",2,1,2]]'
	equal "$(grep -cE 'https?:|url\(|@import' out/pages/index.html)" 0
}

test_the_flags_reach_the_page() {
	write_project
	quietly pages all.info -project-title='</script>' -tab-size=3 -coverage-watermark=60,20
	contains out/pages/index.html '"title":"\u003c/script>","tabSize":3,"low":20,"high":60'
	quietly proftool cov report all.info --html=again -project-title=Shop -tab-size=2 >table
	contains again/index.html '"title":"Shop","tabSize":2,"low":75,"high":90'
	warns '--tab-size has no effect without HTML' proftool cov report all.info -tab-size=2 >table
}

test_a_report_writes_the_same_pages_on_any_thread_count() {
	write_project
	pages all.info -j 4
	proftool cov report all.info -j 1 --html=again >table
	diff -r out/pages again
}

test_a_second_run_removes_its_stale_scripts_and_nothing_else() {
	write_project
	pages all.info
	local stale edited data=out/pages/proftool-data
	stale=$(script_of 'third();')
	edited=$(script_of byFile)
	echo '// mine' >>"$edited"
	local others=("$edited" out/pages/notes.html "$data"/{notes.js,0123456789abcdef.js})
	touch "${others[@]}"
	section a.c DA:1,1 >all.info
	quietly pages all.info
	[ ! -e "$stale" ]
	rm "${others[@]}"
	proftool cov report all.info --html=fresh >table
	diff -r out/pages fresh
}

test_line_ends_do_not_matter() {
	write_project
	pages all.info
	mv out/pages wanted
	for text in 'first();\r\nsecond();\r\n' 'first();\rsecond();' '\xef\xbb\xbffirst();\nsecond();'; do
		printf %b "$text" >a.c
		quietly pages all.info
		diff -r wanted out/pages
	done
}

test_a_source_that_cannot_be_read_is_named() {
	write_project
	rm a.c b.c
	mkfifo b.c
	warns 'a.c: this source cannot be read, so its page has only counts (and 1 more)' pages all.info
	contains stderr -path-equivalence
	contains "$(script_of '"lines":[1,1]')" 'no regular file'
}

test_a_source_that_has_changed_is_named() {
	echo 'first();' >a.c
	section a.c DA:1,1,2TBOdXKpipqJ40unbKsk/w >all.info
	quietly pages all.info
	echo 'other();' >a.c
	warns 'a.c: this source has changed since the build' pages all.info
	section a.c DA:2,1 >all.info
	warns 'has changed' pages all.info
	contains out/pages/index.html '"fault":"changed"'
}

test_a_folder_that_cannot_be_made_is_an_error() {
	write_project
	touch out
	refuses out/pages pages all.info
}
