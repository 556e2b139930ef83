# shellcheck shell=bash
# proftool check.

mixed_folder() {
	mkdir runs
	cp "$DATA/instr/clang13/dso.1.profraw" runs/1-raw
	gzip <"$DATA/instr/written/v7.profdata" >runs/2-indexed
	head -c 200 runs/1-raw >runs/3-cut
	touch runs/4-empty.profraw
	functions 1 >runs/5-text
	cp "$DATA/gcda/runs/a/gcc12-pgo.gcda" runs/6-gcc
}

test_each_file_gets_a_line() {
	mixed_folder
	refuses '1 of 6 files is bad: runs/3-cut' proftool check runs >report
	equal "$(wc -l <report)" 6
	grep -qE '^ok  runs/1-raw: instr, raw, version 7 \(LLVM 13\), 8 functions, binary id [0-9a-f]+$' report
	contains report 'ok  runs/2-indexed: instr, indexed, version 7'
	grep -qE '^bad runs/3-cut: offset [0-9]+: truncated' report
	contains report 'ok  runs/4-empty.profraw: empty'
	contains report 'ok  runs/5-text: instr, text, 1 function'
	contains report 'ok  runs/6-gcc: gcda, gcda, version 12'
	rm runs/3-cut
	warns "1 of 5 files is empty, as when a run is killed: runs/4-empty" proftool check runs >report
}

test_json_has_the_promised_keys() {
	functions 2 >text
	touch empty
	refuses '1 of 3' proftool check --json text empty $'no"\nfile' >report
	tr -d ' ' <report >got
	cat >wanted <<-'END'
		{"files":[
		{"path":"text","ok":true,"kind":"instr","format":"text","version":null,"functions":2,"binary_ids":[],"error":null},
		{"path":"empty","ok":true,"kind":null,"format":"empty","version":null,"functions":0,"binary_ids":[],"error":null},
		{"path":"no\"\nfile","ok":false,"kind":null,"format":null,"version":null,"functions":null,"binary_ids":[],"error":"cannotopen:Nosuchfileordirectory"}
		]}
	END
	diff got wanted
}

test_list_bad_prints_only_paths() {
	mixed_folder
	status=0
	proftool check --list-bad runs missing >report 2>&1 || status=$?
	equal "$status $(xargs <report)" '1 runs/3-cut missing'
	quietly proftool check --list-bad --include='*-raw' runs >report
	[ ! -s report ]
}

test_check_agrees_with_merge_on_every_bad_file() {
	for file in "$DATA"/*/bad/*; do
		[[ $file != */memprof/*raw ]] || continue # A merge of these also needs their binary.
		merged=0 checked=0
		proftool merge "$file" -o out 2>/dev/null || merged=$?
		proftool check "$file" >/dev/null 2>&1 || checked=$?
		equal "$file $checked" "$file $merged"
	done
}

test_the_report_is_the_same_on_any_number_of_threads() {
	proftool check -j 1 "$DATA/instr" >one 2>&1 || true
	proftool check -j 5 "$DATA/instr" >five 2>&1 || true
	[ "$(wc -l <one)" -gt 100 ]
	cmp one five
}

test_a_build_folder_is_checked_for_its_profiles_only() {
	cp -r "$DATA/gcda/notes" build
	head -c 100 "$DATA/instr/clang22/ir.1.profraw" >build/cut
	echo junk >build/junk.gcda
	refuses '2 of 6 files' proftool check build >report
	lacks report .gcno
}

test_a_kind_can_be_insisted_on() {
	refuses 'is bad' proftool check --gcda "$DATA/instr/clang22/ir.1.profraw" >report
	contains report 'its kind is instrumentation'
}

# every_cut FILE STEP: prints the lengths at which a cut copy passes.
every_cut() {
	local size length
	size=$(wc -c <"$1")
	rm -rf cuts
	mkdir cuts
	for ((length = size - 1; length > 0; length -= $2)); do
		head -c $length "$1" >cuts/$length
	done
	{ proftool check cuts 2>/dev/null || true; } | sed -n 's|^ok  cuts/\([0-9]*\):.*|\1|p'
}

test_a_cut_binary_profile_never_passes() {
	for file in "$DATA"/{instr/clang22/vtable.{1.profraw,profdata},gcda/written/gcc12-pgo.gcda} \
		"$DATA"/sample/written/{line.1.{bin,ext},sums.v3.afdo} "$DATA"/sample/*/*.compact \
		"$DATA"/memprof/{pool-a.memprofraw,data-access.memprofdata}; do
		proftool check "$file" >/dev/null
		equal "$file: $(every_cut "$file" 29)" "$file: "
	done
	refuses truncated proftool merge <(head -c 12 "$DATA/sample/written/sums.v3.afdo") -o out
}
