# shellcheck shell=bash
# Tracefiles as a kind of profile.

T=$DATA/tracefile

# section PATH RECORD...
section() {
	echo "SF:$1"
	shift
	printf '%s\n' "$@" end_of_record
}

# The records of a tracefile on one line, without the totals.
records() {
	grep -vE '^(TN:$|(L|FN|BR|MC)[FH]:|end_of_record)' "$@" | xargs -d '\n'
}

test_counts_add_by_key_and_weight() {
	section a.c DA:2,1 DA:1,5 FN:7,f FNDA:2,f BRDA:1,0,0,- BRDA:1,0,1,- >a
	section a.c DA:1,1 DA:9,0 FNDA:1,f FN:3,f BRDA:1,0,1,4 >b
	quietly proftool merge --weighted-input=3,a b -o sum
	equal "$(records sum)" 'SF:a.c FN:3,f FNDA:7,f BRDA:1,0,0,- BRDA:1,0,1,4 DA:1,16 DA:2,3 DA:9,0'
	equal "$(grep -E '^(L|BR)[FH]' sum | xargs)" 'BRF:2 BRH:1 LF:3 LH:2'
}

test_large_counts_stop_at_the_largest() {
	section a.c DA:1,2.5e+06 DA:2,3.68934881474191e+19 DA:3,9007199254740993 >a
	equal "$(proftool merge a a | records)" \
		'SF:a.c DA:1,5000000 DA:2,18446744073709551615 DA:3,18014398509481986'
}

test_the_bytes_depend_on_neither_order_nor_threads() {
	local files=("$T"/*.*)
	proftool merge -j 1 "${files[@]}" -o forward
	printf '%s\n' "${files[@]}" | tac >list
	proftool merge -j 7 -f list | cmp - forward
}

test_the_files_of_both_written_dialects_are_read_whole() {
	proftool merge "$T/lcov1-a.info" | cmp - "$T/written/lcov1.info"
	proftool merge "$T/lcov25-a.info" | cmp - "$T/written/lcov2.info"
	for file in "$T"/written/*; do
		proftool merge "$file" | cmp - "$file"
	done
}

test_each_producer_is_understood() {
	contains <(proftool merge "$T/bazel.dat" | records) 'BRDA:5,0,0,1 BRDA:5,0,1,0 BRDA:8,0,0,-'
	proftool merge "$T/gcovr.info" "$T/named-a.info" >sum
	equal "$(grep -c '^DA:6,.,rLzbFAk65KxL6kZXxpYYwg$' sum)" 2
	contains sum TN:GCOVR_report
	section a.py 'BRDA:1,0,jump to a, b,2' FNL:4,1,9 'FNA:4,3,f<a, b>' >a
	equal "$(proftool merge a | records)" 'SF:a.py FN:1,9,f<a, b> FNDA:3,f<a, b> BRDA:1,0,jump to a, b,2'
}

test_a_file_reads_alike_however_it_was_saved() {
	local plain=$T/lcov1-a.info
	sed 's/$/\r/' "$plain" >crlf
	tr '\n' '\r' <"$plain" >cr
	{ printf '\357\273\277# run 7\n\n' && sed 's/^/  /; s/$/ /; G' "$plain"; } >spaced
	sed 's/^[A-Z]*:/\L&/' "$plain" >lower
	head -c -1 "$plain" | gzip >packed
	iconv -f UTF-8 -t UTF-16 crlf >wide
	for file in crlf cr spaced lower packed wide; do
		proftool merge $file | cmp - "$T/written/lcov1.info"
	done
}

test_lcov_1_gets_nothing_that_it_would_misread() {
	section a.c FN:1,9,f BRDA:1,e0,0,1 BRDA:1,U0,1,1 BRDA:1,0,x,2 MCDC:1,2,t,1,0,a >a
	warns MC/DC proftool merge --lcov=1 --remove-inputs a -o old
	equal "$(records old)" 'SF:a.c FN:1,f FNDA:0,f BRDA:1,0,0,1 BRDA:1,0,2,2'
	compgen -G 'a*' >/dev/null
}

test_paths_are_mapped_and_then_filtered() {
	{ section 'C:\w\src\a.c' DA:1,1 && section /ci/src/a.c DA:1,2 && section /ci/test/t.c DA:1,1; } >a
	proftool merge a --prefix-map=C:/w/= --prefix-map=/ci/= --exclude-source=test/ >sum
	equal "$(records sum)" 'SF:src/a.c DA:1,3'
	refuses 'leave no source' proftool merge a --include-source='*.h' -o none
	test ! -e none
}

test_a_bad_file_is_named_with_its_line_and_none_of_it_counts() {
	section a.c DA:1,1,AAAA >good
	{ section b.c DA:1,1 && echo SF:c.c; } >truncated
	section b.c DA:1,1 DA:x,1 >malformed
	{ section b.c DA:1,1 && section a.c DA:1,1,BBBB; } >other
	{ cat truncated && cat good; } >torn
	refuses 'truncated:4: truncated' proftool merge good truncated
	refuses "malformed:3: 'DA:x,1'" proftool merge good malformed
	refuses 'other: its checksum of a.c:1' proftool merge good other
	refuses 'torn:5: a section starts inside' proftool merge torn
	refuses 'two checksums for a.c:1' proftool merge <(cat good other)
	warns truncated proftool merge --max-skipped=4 good truncated malformed other torn -o sum
	equal "$(records sum)" 'SF:a.c DA:1,1,AAAA'
}

test_oddities_earn_a_warning() {
	section a.c DA:1,-3 >raced
	warns -fprofile-update=atomic proftool merge raced -o sum
	equal "$(records sum)" 'SF:a.c DA:1,0'
	refuses bad proftool check raced >/dev/null
	section a.c DA:1,1 XYZ:1 >newer
	warns 'newer:3: records of the unknown sort XYZ' proftool merge --remove-inputs newer -o total
	compgen -G 'newer*' >/dev/null
}

test_a_tracefile_beside_runs_is_no_input() {
	mkdir runs
	cp "$DATA/build/sha1/first.profraw" "$T/c8.info" runs
	proftool merge runs -o total 2>stderr
	contains stderr 'c8.info: passed over'
	contains <(proftool show total) 'Total functions: 2'
}

test_show_adds_up_the_tests() {
	{ echo TN:a && section a.c DA:1,0 DA:2,0 && echo TN:b && section a.c DA:1,1; } >a
	proftool show a >shown
	contains shown 'Source files: 1'
	contains shown 'Lines: 1 of 2 (50.00%)'
	equal "$(proftool merge a | grep -c ^SF)" 2
}

test_cobertura_holds_names_as_text() {
	section $'/r/a&<"\x01\xff.c' FN:1,_Z1fv FNDA:1,_Z1fv DA:1,9000000000 DA:2,0 BRDA:1,0,0,1 \
		BRDA:1,0,1,0 BRDA:1,U0,2,0 >a
	proftool cov export -format=cobertura --source-root=/r a >xml
	contains xml $'filename="a&amp;&lt;&quot;\xef\xbf\xbd\xef\xbf\xbd.c"'
	contains xml '<source>/r</source>'
	contains xml '<method name="f()"'
	contains xml '<line number="1" hits="2147483647" branch="true" condition-coverage="50% (1/2)"/>'
	contains xml 'lines-covered="1" lines-valid="2" branches-covered="1" branches-valid="2"'
}

test_the_spellings_of_a_windows_path_are_one_source_below_the_root() {
	{ section 'C:\w\src\a.c' DA:1,0 DA:2,0 && section 'c:/w/build\..\src/a.c' DA:1,1; } >a
	section '\\server\w\b.c' DA:1,0 >b
	equal "$(proftool cov report a --source-root='C:\W' --uncovered)" 'src\a.c:2: never run'
	equal "$(proftool cov report b --source-root='\\server\w' --uncovered)" 'b.c:1: never run'
}

test_an_empty_file_is_known_by_its_name() {
	for name in none.info none.gcda; do
		: >$name
		warns empty proftool merge $name -o sum
		cmp sum $name
	done
}

test_blanks_at_the_end_of_a_record_are_no_part_of_a_name() {
	section a.c 'FN:1,f ' FNDA:2,f >a
	equal "$(proftool merge a | records)" 'SF:a.c FN:1,f FNDA:2,f'
}

test_two_reports_cannot_share_a_file() {
	section a.c DA:1,1 >a.info
	mkdir sub
	refuses 'two reports' proftool cov report a.info --lcov-file=out --json-file=sub/../out
	test ! -e out
	proftool cov report a.info --lcov-file=out --json-file=sub/out >printed
}
