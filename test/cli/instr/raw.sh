# shellcheck shell=bash
# merge --raw.

I=$DATA/instr

as_text() {
	proftool merge --text --keep-vtable-symbols "$@"
}

test_the_raw_sum_holds_what_its_inputs_do() {
	for set in clang22/{fe,ir,cs,mcdc,dso,cont,vtable} clang9/ir clang13/dso clang14/m32-ir \
		clang18/mcdc; do
		local inputs=("$I/$set".{1,2,3,1}.profraw --weighted-input="7,$I/$set.2.profraw")
		quietly proftool merge --raw "${inputs[@]}" -o sum
		cmp -n 16 sum "$I/$set.1.profraw"
		as_text sum | diff - <(as_text "${inputs[@]}")
	done
}

test_one_input_keeps_its_size_and_content() {
	for file in "$I"/big-endian/*{ir,vtable}.3.profraw "$I/clang23/ir.3.profraw"; do
		quietly proftool merge --raw "$file" -o sum
		equal "$(wc -c <sum)" "$(wc -c <"$file")"
		as_text sum | diff - <(as_text "$file")
		quietly proftool merge --raw sum "$file" -o sum
		as_text sum | diff - <(as_text "$file" "$file")
	done
}

test_vtable_values_keep_their_addresses() {
	words() { od -A n -v -t x8 -w8 "$1" | sort -u; }
	proftool merge --raw "$I/clang22/vtable.3.profraw" -o sum
	# Only four addresses go, which lie in no vtable and so become 0.
	equal "$(words sum | comm -3 - <(words "$I/clang22/vtable.3.profraw") | tr -d ' \t' | paste -s)" \
		"$(printf '000055fdf94cc1%s\n' 60 68 70 78 | paste -s)"
}

test_coverage_bytes_say_only_whether_a_block_ran() {
	proftool merge --raw "$I"/clang22/blockcov.{1,2,3}.profraw -o sum
	as_text sum | diff - <(as_text "$I"/clang22/blockcov.{1,2,3}.profraw |
		awk '/^# Counter Values/ { on = 1; print; next } /^(#|$)/ { on = 0 } on { $0 = ($0 > 0) } 1')
}

test_counters_without_records_are_summed_too() {
	needs_elf
	local binary=--debug-info=$DATA/correlate/dwarf.debug
	quietly proftool merge --raw "$DATA"/correlate/dwarf{,-b}.profraw \
		--weighted-input="3,$DATA/correlate/dwarf.profraw" -o sum
	proftool merge --text "$binary" sum | diff - "$DATA/correlate/dwarf.proftext"
}

test_what_a_raw_file_cannot_hold_is_refused() {
	local run=$I/clang22/ir.1.profraw
	refuses 'only one temporal trace' proftool merge --raw "$I/clang22/temporal.1.profraw" -o out
	refuses 'this one is indexed' proftool merge --raw "$run" "$I/clang22/ir.profdata" -o out
	for flag in --text --sparse --llvm=22 --function=main --debug-info=app; do
		refuses 'does not go with --raw' proftool merge --raw "$flag" "$run" -o out
	done
	[ ! -e out ]
}

test_a_skipped_input_adds_nothing() {
	local run=$I/clang22/ir.1.profraw
	mkdir runs
	cp "$run" runs/good
	cat "$run" "$I/bad/cut-in-values.profraw" >runs/bad
	: >runs/empty
	warns truncated proftool merge --raw --failure-mode=all runs -o sum
	as_text sum | diff - <(as_text "$run")
}

test_a_result_that_llvm_cannot_use_gets_a_warning() {
	local run=$I/clang22/fe.1.profraw
	warns 'above 2^56' proftool merge --raw --weighted-input="$((1 << 56)),$run" -o out
	warns 'counter overflow' proftool merge --raw --weighted-input="18446744073709551615,$run" -o out
	warns 'differ in version' proftool merge --raw "$run" "$I/clang9/ir.1.profraw" -o out
	: >empty
	warns 'every input is empty' proftool merge --raw empty -o out
	[ ! -s out ]
}
