# shellcheck shell=bash
# show --html: the page's structure and data. test/peers/html.sh tries it in a browser.

# record NAME COUNTER...: a function in the text format.
record() {
	printf '%s\n' "$1" 1 $(($# - 1)) "${@:2}" ''
}

# page ARGUMENT...: writes ./page.html, and its data to ./data.
page() {
	quietly proftool show --html -o page.html "$@"
	sed -n '/^<script id="data"/{n;p}' page.html >data
}

write_sample() {
	{
		record _ZN2io4readEv 60 10
		record _ZN2io5writeEv 20 0
		record 'src/a.c;helper' 9
		record main 1
		record unused 0
	} >in
}

test_the_page_is_whole_and_refers_to_nothing_else() {
	write_sample
	page in
	equal "$(head -n 1 page.html)" '<!doctype html>'
	equal "$(tail -n 1 page.html)" '</html>'
	contains page.html "default-src 'none'"
	contains page.html 'function drawListing'
	lacks page.html '<!--'
	equal "$(grep -cE 'https?:|src=|href=|url\(|@import' page.html)" 0
}

test_the_summary_and_curve_are_exact() {
	write_sample
	page in
	contains data '"kind":"instr","unit":"counts",'
	contains data '"functions":5,"ran":4,"weight":100,'
	contains data '"curve":[[1,70],[2,90],[3,99],[4,100]]'
	contains data '"milestones":[[50,1],[90,2],[99,3]]'
	contains data '"rows":[["io::read()",70,60,2,2,1,"_ZN2io4readEv"],["io::write()",20,20,1,2,1,'
	contains data '["unused",0,0,0,1,0]],"folded":0'
}

test_functions_are_grouped_by_namespace_or_file() {
	write_sample
	page in
	contains data '"nodes":[[0,"io",0,90],[1,"read()",70,70],[1,"write()",20,20],[0,"src/",0,9],[4,"a.c",0,9],[5,"helper",9,9],[0,"main",1,1]]'
	contains data '"stacks":null'
}

test_demangling_can_be_turned_off() {
	write_sample
	page in --demangle=false
	lacks data 'io::read'
	contains data _ZN2io4readEv
}

test_function_and_top_n_narrow_all_but_the_summary() {
	write_sample
	page in --function=io:: --top-n=1
	contains data '"functions":5,"ran":4,"weight":100,'
	contains data '"folded":1,"foldedWeight":20'
	lacks data helper
}

test_top_n_picks_what_the_text_report_picks() {
	{ record broad 6 6 6 && record peak 10; } >in
	proftool show --top-n=1 in >report
	contains report peak
	page in --top-n=1
	contains data '"byLargest":true,"rows":[["peak",10,10,1,1,1]]'
}

test_the_title_names_the_inputs_without_their_folders() {
	write_sample
	mkdir -p secret/runs
	cp in secret/runs
	page secret/runs/ in
	contains data '"title":"runs and 1 more"'
	contains data '"weight":200'
	lacks data secret
}

test_names_stay_text() {
	local file='<b>'
	[ -z "${WINDOWS_PROGRAM:-}" ] || file='&lt;' # No name there may have angle brackets.
	{
		record '</script><script>alert(1)</script>' 5
		record '<!--<script>' 4
		record "\"quoted\" \\ 'name'" 3
		record $'bad\xff\xc3 \x1b[2J' 2
	} >"$file"
	page "$file" --function=''
	lacks data '<'
	contains data '\u003c/script>\u003cscript>alert(1)'
	contains data "\\\"quoted\\\" \\\\ 'name'"
	contains data 'bad�� \\x1b[2J'
	equal "$(grep -c '</script' page.html)" 2
	iconv -f UTF-8 -t UTF-8 page.html >/dev/null
}

test_a_long_name_is_cut_between_characters() {
	record "x$(printf 'é%.0s' {1..600})" 1 >in
	page in
	contains data "\"x$(printf 'é%.0s' {1..511})…\""
}

test_counts_that_a_script_would_round_are_strings() {
	{ record a 9007199254740993; record b 18446744073709551613; record c 7; } >in
	page in
	contains data '"weight":"18446744073709551615"'
	contains data '["a","9007199254740993",'
}

test_a_graph_folds_its_cold_tail_and_the_table_does_not() {
	seq 20005 | awk '{ printf "f%d\n1\n1\n%d\n\n", $1, $1 }' >in
	page in
	contains data '"folded":0,"foldedWeight":0'
	contains data '"scopes":{"size":20005,'
	contains data '[0,"f6",6,6]]'
	contains data '["f1",1,1,1,1,1]]'
	proftool show --html in -j 1 -o again.html
	cmp page.html again.html
}

test_indirect_calls_are_ranked() {
	{
		printf '%s\n' main 1 1 1 2 0 3 1 f:2 0 2 f:3 _Z1gv:9 1 1 1 8:100 ''
		record f 5
		record _Z1gv 9
	} >in
	page in
	contains data '"calls":{"size":2,"sites":[{"caller":"main","total":12,"size":2,"targets":[["g()",9],["f",3]]},'
}

test_a_sample_profile_has_its_inline_tree() {
	printf '%s\n' main:30:1 ' 1: 10' ' 2: read:15' '  1: 15' ' 3: _Z5writev:5' '  1: 5' >in
	page in
	contains data '"stacks":{"size":3,"total":30,"nodes":[[0,"main",10,30],[1,"read",15,15],[1,"write()",5,5]]}'
	page in --function=write
	contains data '"stacks":{"size":2,"total":5,"nodes":[[0,"main",0,5],[1,"write()",5,5]]}'
}

test_a_profile_without_counts_has_a_page() {
	record idle 0 >in
	page in
	contains data '"curve":[],"milestones":[]'
}

test_a_bad_profile_leaves_no_page() {
	printf 'f\n1\n2\n5\n' >in
	refuses in proftool show --html in -o page.html
	[ ! -e page.html ]
}
