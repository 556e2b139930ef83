# shellcheck shell=bash
# Raw profiles whose function records are in the binary. llvm-profdata-22 wrote the expected files.

C=$DATA/correlate
DWARF_PATH=.build-id/ca/b787c313f17dc391298c4652cb2215dc9d133b.debug

store() {
	mkdir -p "store/${DWARF_PATH%/*}"
	cp "$1" "store/$DWARF_PATH"
}

test_debug_info_gives_the_records() {
	needs_elf
	for threads in 1 3; do
		quietly proftool merge -j "$threads" --text --debug-info="$C/dwarf.debug" \
			"$C"/dwarf{,-b,,,}.profraw -o out
		diff out "$C/dwarf.proftext"
	done
}

test_a_function_that_the_linker_removed_gets_a_warning() {
	needs_elf
	warns 'never_called: left out' proftool merge --text --debug-info="$C/dwarf-opt.debug" \
		"$C/dwarf-opt.profraw" -o out
	diff out "$C/dwarf-opt.proftext"
}

test_sections_give_the_records() {
	for name in sections sections32; do
		quietly proftool merge --text --binary-file="$C/$name.debug" "$C/$name.profraw" -o out
		diff out "$C/$name.proftext"
	done
}

test_sections_give_the_bitmaps_too() {
	local flags=(--text --binary-file="$C/mcdc.debug" "$C"/mcdc-{1,2}.profraw -o out)
	quietly proftool merge "${flags[@]}"
	diff out "$C/mcdc.proftext"
	warns 'MC/DC bitmaps that no record' proftool merge --llvm=22 "${flags[@]}"
	lacks out Bitmap
}

test_each_input_takes_its_own_of_several_binaries() {
	local binaries=(--binary-file="$C"/{sections,mcdc}.debug)
	quietly proftool merge --text "${binaries[@]}" "$C"/{mcdc-1,sections,mcdc-2}.profraw -o out
	proftool merge --text "$C"/{mcdc,sections}.proftext | diff - out
	refuses 'none of the 2 binaries has its build id (cab787c3' \
		proftool merge "${binaries[@]}" "$C/dwarf.profraw" -o out
}

test_counts_that_the_binary_does_not_describe_keep_their_input() {
	needs_elf
	cp "$C/dwarf.profraw" run.profraw
	sed 's/__profc_main/__other_main/' "$C/dwarf.debug" >partial.debug
	warns 'counts that no record' proftool merge --remove-inputs --debug-info=partial.debug run.profraw -o out
	cmp run.profraw* "$C/dwarf.profraw"
}

test_indexed_inputs_merge_beside_them() {
	needs_elf
	proftool merge --debug-info="$C/dwarf.debug" "$C"/dwarf{,-b}.profraw -o total
	proftool merge --text --debug-info="$C/dwarf.debug" total \
		--weighted-input="3,$C/dwarf.profraw" | diff - "$C/dwarf.proftext"
}

test_each_input_finds_its_binary_by_build_id() {
	needs_elf
	local flags=(--text --correlate=debug-info --debug-file-directory={absent,store})
	store "$C/dwarf.debug"
	refuses 'its binary is missing' proftool merge "${flags[@]}" "$C/sections.profraw"
	warns 'sections.profraw' proftool merge "${flags[@]}" --failure-mode=all \
		"$C"/{dwarf,dwarf-b,sections,dwarf,dwarf,dwarf}.profraw -o out
	diff out "$C/dwarf.proftext"
	echo junk >"store/$DWARF_PATH"
	refuses 'cannot use the binary' proftool merge "${flags[@]}" "$C/dwarf.profraw"
}

test_the_wrong_binary_is_an_error() {
	needs_elf
	refuses 'it has the build id cab787c3' proftool merge --debug-info="$C/dwarf.debug" \
		"$C/dwarf-opt.profraw" -o out
	# The same profile without its 32 bytes of build id.
	{
		head -c 16 "$C/dwarf-opt.profraw"
		head -c 8 /dev/zero
		head -c 128 "$C/dwarf-opt.profraw" | tail -c +25
		tail -c +161 "$C/dwarf-opt.profraw"
	} >anonymous
	refuses 'it has 144 bytes of counters' proftool merge --debug-info="$C/dwarf.debug" anonymous -o out
	refuses 'pointer size' proftool merge --binary-file="$C/sections32.debug" anonymous -o out
	refuses 'needs one build id' proftool merge --correlate=binary --debug-file-directory=. anonymous -o out
	[ ! -e out ]
}

test_a_binary_of_the_wrong_sort_is_an_error() {
	needs_elf
	local run=$C/dwarf.profraw
	refuses 'no section __llvm_covdata' proftool merge --binary-file="$C/dwarf.debug" "$run" -o out
	refuses 'sections.debug' proftool merge --debug-info="$C/sections.debug" "$run" -o out
	refuses 'not instrumented' proftool merge --debug-info="$BASH" "$run" -o out
	refuses "$run" proftool merge --binary-file="$run" "$run" -o out
	head -c 9000 "$C/dwarf.debug" >short
	refuses truncated proftool merge --debug-info=short "$run" -o out
}

test_a_forgotten_or_needless_binary_is_noticed() {
	needs_elf
	refuses --debug-info proftool merge "$C/dwarf.profraw" -o out
	warns --debug-info proftool merge --llvm=22 "$C/dwarf.profraw" -o out
	refuses 'correlation is not necessary' proftool merge --debug-info="$C/dwarf.debug" \
		"$DATA/instr/clang22/ir.1.profraw" -o out
}

test_flags_that_contradict_are_refused() {
	local run=$C/dwarf.profraw
	refuses 'only one of' proftool merge --debug-info=a --binary-file=b "$run" -o out
	refuses 'need each other' proftool merge --correlate=binary "$run" -o out
	refuses 'need each other' proftool merge --debug-file-directory=. "$run" -o out
	refuses 'never uses the network' proftool merge --debuginfod --correlate=binary "$run" -o out
}

test_show_describes_a_binary() {
	needs_elf
	local binary=--debug-info=$C/dwarf.debug
	proftool show --show-format=yaml "$binary" | diff - "$C/dwarf.yaml"
	equal "$(proftool show "$binary")" 'Found 8 functions'
	proftool show --show-prof-sym-list --detailed-summary "$binary" | tail -n 4 | diff - <(
		printf '%s\n' never_called 'src/words.cpp;_ZL8is_spacec' \
			'Counters section size: 0x90 bytes' 'Found 8 functions'
	)
	refuses 'text or YAML' proftool show --json "$binary"
	refuses 'not both' proftool show "$binary" "$C/dwarf.profraw"
}

# All are clang 22's builds of tiny.c with MC/DC. The Windows program ran under wine, and was
# then cut down. The macOS programs did not run, so they get the counters of the Linux build.
test_mach_o_and_coff_sections_give_the_records_and_bitmaps() {
	cd "$C/other-formats" || return
	for pair in windows.exe:windows macos-chained:linux macos-plain:linux; do
		proftool merge --text --binary-file="${pair%:*}" "${pair#*:}.profraw" 2>&1 |
			diff - tiny.proftext
	done
}
