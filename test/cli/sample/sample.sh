# shellcheck shell=bash
# Merging, showing and comparing sample profiles.

S=$DATA/sample

as_text() {
	proftool merge --text "$@"
}

# refuses_text TEXT PRINTF_FORMAT
refuses_text() {
	printf '%b' "$2" >in
	refuses "$1" proftool merge --sample in -o out
	[ ! -e out ]
}

# nested DEPTH: a function with that many levels of inlined callees.
nested() {
	awk -v n="$1" 'BEGIN { print "f:1:1"; for (i = 0; i < n; i++) { s = s " "; print s "1: g:1" } }'
}

test_results_are_those_of_llvm() {
	local name words
	while read -r name words; do
		read -ra words <<<"$words"
		(cd "$S" && proftool "${words[@]}" 2>/dev/null) >got
		diff "$S/wanted/$name" got || fail "$name differs"
	done < <(grep -v '^#' "$S/wanted/commands")
}

test_each_encoding_keeps_its_bytes_and_reads_back() {
	local pair
	for pair in bin:--binary ext:--extbinary split.ext:--split-layout md5.ext:--use-md5; do
		quietly proftool merge "${pair#*:}" "$S/line.1.txt" -o out
		cmp out "$S/written/line.1.${pair%:*}"
	done
	for pair in bin ext split.ext zlib.ext; do
		cmp <(as_text "$S/written/line.1.$pair" 2>/dev/null) <(as_text "$S/line.1.txt")
	done
	for pair in 1 2 3 407; do
		quietly proftool merge --gcc --afdo-version=$pair "$S/sums.txt" -o out
		cmp out "$S/written/sums.v$pair.afdo"
		cmp <(as_text out) <(as_text "$S/sums.txt")
	done
}

test_old_releases_are_read_and_written() {
	proftool merge --llvm=11 --extbinary "$S/line.1.txt" -o out
	cmp out "$S/old/line.1.llvm11.ext"
	proftool merge --llvm=11 --extbinary --use-md5 "$S/line.1.txt" -o out
	cmp out "$S/old/line.1.llvm11.md5.ext"
	proftool merge --llvm=13 --extbinary "$S/line.1.txt" -o out
	cmp out "$S/old/line.1.llvm13.ext"
	proftool merge --llvm=16 "$S/line.1.txt" -o out
	cmp out "$S/written/line.1.bin"
	cmp <(as_text "$S/old/line.1.llvm16.compact") <(as_text "$S/written/line.1.md5.ext")
	cmp <(as_text "$S/old/csprobe.1.llvm13.ext") <(as_text "$S/csprobe.1.txt")
	proftool merge --llvm=13 --extbinary "$S/csprobe.1.txt" -o out
	cmp <(as_text out) <(as_text "$S/csprobe.1.txt")
	refuses 'LLVM 12 have no contexts' proftool merge --llvm=12 --extbinary "$S/cs.2.txt" -o out
}

test_a_text_error_names_its_line() {
	refuses_text 'in:3: expected the header' 'f:1:1\n 1: 1\ng:2\n'
	refuses_text 'in:1: an indented line' ' 1: 1\n'
	refuses_text 'in:2: expected a count' 'f:1:1\n 1: 18446744073709551616\n'
	refuses_text "in:2: expected 'LINE" 'f:1:1\n 65536: 1\n'
	refuses_text 'in:2: expected NAME:COUNT' 'f:1:1\n 1: 1 g\n'
	refuses_text 'in:2: expected !CFG' 'f:1:1\n !Colour: 3\n'
	refuses_text 'in:3: a function' 'f:1:1\n !CFGChecksum: 3\n 1: 1\n'
	refuses_text 'in:2: the line names a vtable twice' 'f:1:1\n 1: vtables v:1 v:2\n'
	refuses_text 'in:2: repeated entries' 'f:18446744073709551615:1\nf:1:1\n'
	refuses_text 'in:2: functions with and without' '[f]:1:1\ng:1:1\n'
	refuses_text 'in:3: the line holds a NUL' 'f:1:1\n 1: 1\ng\0h:1:1\n'
	refuses_text "in:1: a context lacks" '[f:1:1\n'
}

test_a_large_text_reads_alike_on_any_number_of_threads() {
	awk 'BEGIN { for (i = 0; i < 90000; i++) printf "function%d:9:1\n %d: 9 callee%d:1\n", i % 7000, i % 999, i % 13 }' >in
	proftool merge -j 1 in in -o one
	proftool merge -j 4 in in -o four
	cmp one four
	echo ' oops' >>in
	refuses in:180001 proftool merge -j 4 in -o out
}

test_inlining_has_a_limit() {
	nested 1024 >in
	proftool merge in -o out
	cmp <(as_text out) in
	nested 1025 >in
	refuses 'in:1026: inlining passes the limit of 1024' proftool merge in -o out
}

test_a_cut_file_is_truncated_and_leaves_no_trace() {
	local file
	for file in line.1.bin line.1.ext line.1.zlib.ext sums.v3.afdo; do
		head -c 600 "$S/written/$file" >in
		warns truncated proftool merge --text --failure-mode=all in "$S/line.2.txt" -o out
		cmp out <(as_text "$S/line.2.txt")
	done
}

test_counts_saturate_and_the_first_checksum_stays() {
	warns overflow proftool merge --text "$S/huge.txt" "$S/huge.txt" -o out
	contains out 18446744073709551615
	printf 'f:1:1\n 1: 1\n !CFGChecksum: 5\n' >a
	printf 'f:7:7\n 1: 7\n !CFGChecksum: 6\n' >b
	warns 'b: f: its checksum' proftool merge --text a b -o out
	cmp out a
}

test_names_are_hashed_when_any_input_is() {
	proftool merge --use-md5 "$S/line.2.txt" -o hashed
	as_text hashed "$S/written/line.1.md5.ext" >wanted
	cmp wanted <(as_text hashed "$S/line.1.txt")
	cmp wanted <(as_text "$S/line.1.txt" hashed)
	proftool overlap hashed "$S/line.2.txt" >report
	contains report 'similarity: 100.000%'
}

test_what_a_format_cannot_hold_is_refused_or_announced() {
	refuses contexts proftool merge --binary "$S/cs.2.txt" -o out
	refuses contexts proftool merge --split-layout "$S/cs.2.txt" -o out
	refuses 'hashed names' proftool merge --gcc "$S/written/line.1.md5.ext" -o out
	printf 'f:1:1\n 1.65536: 1\n' >wide
	refuses '16 bits' proftool merge --gcc wide -o out
	printf 'f\0g\n' >odd
	refuses NUL proftool merge --prof-sym-list=odd "$S/line.1.txt" -o out
	refuses 'size limit' proftool merge --output-size-limit=300 "$S/line.1.txt" -o out
	refuses 'not context-sensitive' proftool merge --failure-mode=warn "$S/cs.2.txt" "$S/line.1.txt" -o out
	[ ! -e out ]
	warns 'symbol list' proftool merge --text "$S/profgen.ext" -o out
	warns use-md5 proftool merge --binary --use-md5 "$S/line.1.txt" -o out
}

test_symbol_lists_are_united_or_dropped() {
	printf ' zeta \n\nalpha\nzeta\n' >list
	proftool merge --prof-sym-list=list --drop-profile-symbol-list "$S/profgen.ext" -o out
	equal "$(proftool show --show-prof-sym-list out | sed '1,/symbol list/d' | xargs)" 'alpha zeta'
}

test_show_sums_several_files_and_demangles() {
	proftool merge "$S/line.1.txt" "$S/line.2.txt" -o sum
	cmp <(proftool show --detailed-summary sum) <(proftool show --detailed-summary "$S"/line.[12].txt)
	proftool show --demangle --function=_Z4rarej sum >report
	contains report 'Function: rare(unsigned int): '
	warns 'beside --all-functions' proftool show --all-functions --function=_Z4rarej sum >report
	contains report 'Function: main: '
}

test_append_adds_to_the_output() {
	proftool merge --append "$S/line.1.txt" -o total
	proftool merge --append "$S/line.2.txt" -o total
	cmp <(as_text total) <(as_text "$S"/line.[12].txt)
}

test_a_supplement_takes_one_instrumentation_profile() {
	local flag=--supplement-instr-with-sample=$S/supplement.txt
	refuses 'takes one' proftool merge "$flag" "$S/supplement.proftext" "$S/supplement.proftext" -o out
	refuses 'takes one' proftool merge "$flag" "$S/line.1.txt" -o out
}

# flags_of FILE SECTION: the words of that section's flags.
flags_of() {
	proftool show --show-sec-info-only "$1" | sed -n "s/^$2.*{\(.*\)}/\1/p"
}

# patched FILE OFFSET BYTES: makes ./in.
patched() {
	cat "$1" >in
	printf '%b' "$3" | dd of=in bs=1 seek="$2" conv=notrunc status=none
}

test_version_104_is_read_and_what_is_newer_is_refused() {
	cmp <(as_text "$S/written/line.1.v104.ext") <(as_text "$S/line.1.txt")
	patched "$S/written/line.1.ext" 9 i
	refuses 'version 105' proftool merge in -o out
	patched "$S/written/line.1.ext" 62 '\010'
	refuses 'unknown flag bit 35' proftool merge in -o out
}

test_gcc_output_has_the_version_of_its_inputs() {
	local version
	for version in 1 2 3; do
		quietly proftool merge --gcc "$S/written/sums.v$version.afdo" -o out
		cmp out "$S/written/sums.v$version.afdo"
	done
	warns --gcc proftool merge "$S/written/sums.v1.afdo" -o out
	for version in 2 3; do
		patched "$S/written/sums.v1.afdo" 4 "\\0$version"
		quietly proftool merge --gcc in -o out
		cmp out "$S/written/sums.v$version.afdo"
	done
}

test_gcc_version_3_keeps_source_files_and_the_earliest_timestamp() {
	quietly proftool merge --gcc "$S"/gcc/{left,right,left-again}.afdo -o out
	cmp out "$S/written/statics.v3.afdo"
	quietly proftool merge --gcc out -o again
	cmp out again
	warns 'source files' as_text out -o text
	contains text 'step:21315:7105'
	proftool show --function=step out >shown
	contains shown '21315, 7105'
}

test_marks_stay() {
	printf 'f.__uniq.1:1:1\n 1: 1\n' >unique
	proftool merge --use-md5 unique -o hashed
	proftool merge hashed -o out
	equal "$(flags_of out NameTable)" fixlenmd5,uniq
	proftool merge unique "$S/written/line.1.md5.ext" -o out
	equal "$(flags_of out NameTable)" fixlenmd5,uniq
	warns uniq proftool merge --llvm=22 hashed -o out
	equal "$(flags_of out NameTable)" fixlenmd5
	proftool merge --gen-partial-profile unique -o partial
	quietly proftool merge partial partial -o out
	equal "$(flags_of out ProfileSummary)" partial
	quietly proftool merge partial unique -o out
	equal "$(flags_of out ProfileSummary)" ''
}

test_vtables_are_written_once_wherever_they_stand() {
	printf 'f:9:1\n 1: 1\n 1: vtables a:1 \n 3: vtables c:3 \n 1: g:1\n 2: g:1\n 2: vtables b:2 \n' >in
	quietly proftool merge in -o out
	cmp in <(as_text out)
}

test_an_input_that_loses_data_is_not_removed() {
	local kept file words
	printf 'f:1:1\n 1: 1\n !Attributes: 1\n' >attributes
	printf 'f:1:1\n 1.256: 1\n' >wide
	cp "$S"/{*.txt,*.ext,gcc/left.afdo} .
	proftool merge --gen-partial-profile sums.txt -o partial
	patched "$S/profgen.ext" 178 '\011' && mv in unknown-section
	while read -r kept file words; do
		rm -rf in out && mkdir in && cp "$file" in
		# shellcheck disable=SC2086 # words is a list.
		proftool merge --remove-inputs $words in -o out 2>stderr
		equal "$file $words: $(find in -type f | wc -l)" "$file $words: $kept"
	done <<-END
		0 profgen.ext
		1 profgen.ext --text
		1 profgen.ext --drop-profile-symbol-list
		1 unknown-section
		0 vtables.1.txt
		1 vtables.1.txt --binary
		1 vtables.1.txt --llvm=21
		1 fs.ext --text
		1 partial --binary
		1 attributes
		0 attributes --text
		1 probe.2.txt --llvm=13 --extbinary
		0 sums.txt --gcc
		1 line.1.txt --gcc
		0 left.afdo --gcc
		1 left.afdo --gcc --afdo-version=2
		1 sums.txt --use-md5
		0 sums.txt --no-function=absent
		1 sums.txt --function=absent
		1 line.1.txt --output-size-limit=1000
		1 cs.2.txt --sample-trim-cold-context --profile-summary-cold-count=9999
		1 cs.2.txt --sample-merge-cold-context --profile-summary-cold-count=9999
		1 cs.2.txt --convert-sample-profile-layout=nest
		1 line.1.txt --convert-sample-profile-layout=flat
		0 wide --profile-isfs --fs-discriminator-pass=Pass1
		1 wide --profile-isfs --fs-discriminator-pass=Base
	END
}

test_append_keeps_the_form_of_the_total() {
	local words
	while read -ra words; do
		proftool merge "${words[@]}" "$S/sums.txt" -o total
		proftool merge "${words[@]}" total "$S/sums.txt" -o wanted
		quietly proftool merge --append "$S/sums.txt" -o total
		cmp wanted total
	done <<-END
		--text
		--binary
		--gcc --afdo-version=1
		--gcc --afdo-version=407
		--llvm=11 --extbinary
		--llvm=13 --extbinary
		--use-md5
		--compress-all-sections --split-layout --gen-partial-profile
		--extbinary-write-vtable-type-prof --prof-sym-list=$S/rename.map
	END
	cat "$S/written/line.1.v104.ext" >total
	proftool merge --append --function=. "$S/line.2.txt" -o total
	cmp -n 10 total "$S/written/line.1.v104.ext"
}

test_append_refuses_what_would_make_the_total_poorer() {
	local flag
	proftool merge "$S/line.1.txt" -o before
	for flag in --text --use-md5 --function=main --output-size-limit=1000 \
		--convert-sample-profile-layout=flat "$S/written/line.1.md5.ext"; do
		cp before total
		refuses total proftool merge --append "$flag" "$S/line.2.txt" -o total
		cmp before total
	done
	rm total
	proftool merge --append --no-function=main "$S/line.1.txt" -o total
	proftool merge --append --no-function=main "$S/line.2.txt" -o total
	cmp <(as_text total) <(as_text --no-function=main "$S"/line.[12].txt)
}

test_a_large_binary_reads_alike_whatever_its_offset_table_says() {
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "f%d:%d:1\n 1.%d: %d\n 200: 9 g%d:1 h:1\n 3: g:%d\n", i, i, i, i * i, i % 13, i }' >text
	as_text text >wanted
	proftool merge text -o binary
	as_text -j 4 binary | cmp - wanted
	local at
	at=$(proftool show --show-sec-info-only binary | sed -n 's/^FuncOffset.*Offset: \([0-9]*\),.*/\1/p')
	# The table's last 28,000 entries or so, now with offsets that lie inside functions.
	{
		head -c $((at + 9000)) binary
		tail -c +$((at + 9001)) binary | tr '\201-\376' '\202-\377'
	} >in
	as_text -j 4 in | cmp - wanted
}

test_numbers_of_every_length_survive() {
	local number=''
	echo 'f:1:1' >text
	for line in {1..19}; do
		number+=$((line % 10))
		echo " $line.${number:0:9}: $number" >>text
	done
	proftool merge text -o binary
	as_text binary | cmp - text
	sed 's/$/ \r/' text | as_text - | cmp - text
}

test_under_append_flags_are_judged_by_the_format_of_the_total() {
	proftool merge --gcc "$S/line.1.txt" -o total.afdo
	quietly proftool merge --append --afdo-version=2 "$S/line.1.txt" -o total.afdo
	proftool merge --llvm=12 --extbinary "$S/line.1.txt" -o total.ext
	quietly proftool merge --append --llvm=12 --compress-all-sections "$S/line.1.txt" -o total.ext
	as_text "$S/line.1.txt" -o total.txt
	warns 'has no effect' proftool merge --append --compress-all-sections "$S/line.1.txt" -o total.txt
}

test_an_empty_input_only_warns() {
	: >empty
	proftool merge --text "$S/line.1.txt" -o wanted
	warns 'empty: it is empty' proftool merge --text empty "$S/line.1.txt" | diff wanted -
	warns 'empty: it is empty' proftool show "$S/line.1.txt" empty >report
	proftool show "$S/line.1.txt" | diff - report
	refuses --max-skipped proftool merge --max-skipped=0 "$S/line.1.txt" empty -o out
	proftool merge --gen-partial-profile "$S/line.1.txt" -o partial
	proftool merge partial -o wanted
	proftool merge partial empty 2>/dev/null | cmp wanted -
}
