# shellcheck shell=bash
# Recordings of perf. The totals of functions are those that `perf report -n` gives.

P=$DATA/perf
SPIN=--binary=$P/spin
SPIN_ID=e75e499be86a04a1256561b6ef763c148941ae2e
FILE_TOTALS='walk:75 often:14 main:1 seldom:1'

# totals ARGUMENTS...: those of the merge's functions, on one line. Its messages are left in ./stderr.
totals() {
	proftool merge --text "$@" 2>stderr | sed -n 's/^\([a-z]*:[0-9]*\):.*/\1/p' | xargs
}

# piece BEGIN END: those bytes of file.data. Its mappings lie from 552 to 1168, and its samples
# from there to 6192.
piece() {
	head -c "$2" "$P/file.data" | tail -c +$(($1 + 1))
}

# patched NAME OFFSET BYTES: leaves a changed copy of that recording in ./in.
patched() {
	cat "$P/$1" >in
	printf '%b' "$3" | dd of=in bs=1 seek="$2" conv=notrunc status=none
}

test_addresses_give_lines_inlined_callees_and_heads() {
	needs_elf
	proftool merge --text "$P/file.data" "$SPIN" 2>stderr | head -n 8 >out
	diff - out <<-END
		walk:75:4
		 2.1: 4
		 3.2: 14
		 65503: 1
		 3.2: step:56
		  3: 56
		often:14:14
		 2: 14
	END
	contains stderr 'counted the addresses of 124 cpu-clock:u samples; 26.6% fell outside'
	lacks stderr warning
}

test_branch_records_give_what_llvm_profgen_gives() {
	needs_elf
	proftool merge --text "$P/branches.data" "$SPIN" 2>stderr | diff "$P/branches.txt" -
	contains stderr 'counted the branch records of 14 samples'
}

test_a_long_recording_gives_the_same_on_any_number_of_threads() {
	needs_elf
	tail -c 11200 "$P/branches.data" >samples
	for _ in {1..10}; do
		cat samples samples >twice && mv twice samples
	done
	# Its records now have 104 + 1024 * 11200 bytes.
	patched branches.data 48 '\x68\x00\xaf'
	head -c 352 in | cat - samples >long
	proftool merge --text --weighted-input="1024,$P/branches.txt" -o wanted
	for threads in 1 2 5; do
		proftool merge --text -j "$threads" long "$SPIN" | diff wanted -
	done
}

test_pipe_mode_and_compressed_records_go_by_the_name() {
	needs_elf
	equal "$(totals - "$SPIN" <"$P/pipe.data")" 'walk:72 often:14 seldom:1'
	contains stderr 'known by its name'
	equal "$(totals "$P/compressed.data" "$SPIN")" 'walk:72 often:14 seldom:3'
	cp "$P/spin" renamed
	refuses 'under its own name, such as /tmp/spin/spin' proftool merge "$P/pipe.data" --binary=renamed -o out
	equal "$(totals "$P/file.data" --binary=renamed)" "$FILE_TOTALS"
}

test_each_binary_gets_the_samples_of_all_its_processes_and_of_one_event() {
	needs_elf
	equal "$(totals "$P/processes.data" "$SPIN")" 'walk:64 often:19 seldom:3'
	contains stderr 'its other events are left out'
	equal "$(totals "$P/processes.data" --binary="$P/libmix.so")" mix:45
	equal "$(totals "$P/processes.data" --binary="$P/spin-gcc")" 'walk:18 often:2 seldom:1'
	contains stderr '4.5% of the rest lay in no function'
}

test_samples_may_precede_their_mappings_in_the_file() {
	needs_elf
	{ piece 0 552 && piece 1168 6192 && piece 552 1168 && piece 6192 99999; } >late
	equal "$(totals late "$SPIN")" "$FILE_TOTALS"
}

test_recordings_add_up_with_weights_and_with_profiles() {
	needs_elf
	proftool merge "$P/pipe.data" "$SPIN" -o pipe.prof
	equal "$(totals pipe.prof "$P/compressed.data" --weighted-input="10,$P/file.data" "$SPIN")" \
		'walk:894 often:168 seldom:14 main:10'
}

test_every_sample_format_can_be_written() {
	needs_elf
	for format in --binary --extbinary --gcc; do
		proftool merge "$format" "$P/gcc.data" --binary="$P/spin-gcc" -o out 2>stderr
		lacks stderr warning
		equal "$(totals out)" 'walk:70 often:11 seldom:3'
	done
	warns 'give --gcc' proftool merge "$P/gcc.data" --binary="$P/spin-gcc" -o out
}

test_reports_take_a_recording_as_its_profile() {
	needs_elf
	proftool merge "$P/file.data" "$SPIN" -o file.prof
	for flag in --all-functions --json --folded; do
		proftool show "$flag" "$P/file.data" "$SPIN" | diff - <(proftool show "$flag" file.prof)
	done
	proftool diff --min-overlap=100 file.prof "$P/file.data" "$SPIN"
	proftool overlap file.prof "$P/file.data" "$SPIN" >out
	contains out 'similarity: 100.000%'
	equal "$(proftool check "$P/file.data" "$SPIN")" "ok  $P/file.data: sample, perf, 4 functions"
}

test_debug_info_is_found_by_its_link_and_by_build_id() {
	needs_elf
	equal "$(totals "$P/file.data" --binary="$P/spin-stripped")" "$FILE_TOTALS"
	cp "$P/spin-stripped" spin
	refuses 'its debug file spin.debug is missing' proftool merge "$P/file.data" --binary=spin -o out
	cp "$P/spin-gcc" spin.debug
	refuses 'spin.debug is of another build' proftool merge "$P/file.data" --binary=spin -o out
	mkdir -p "store/.build-id/${SPIN_ID:0:2}"
	cp "$P/spin.debug" "store/.build-id/${SPIN_ID:0:2}/${SPIN_ID:2}.debug"
	equal "$(totals "$P/file.data" --binary=spin --debug-file-directory=store)" "$FILE_TOTALS"
	lacks stderr warning
}

test_a_binary_that_does_not_serve_is_refused_with_a_remedy() {
	refuses 'needs --binary=FILE' proftool merge "$P/file.data" -o out
	needs_elf
	cp "$P/spin-gcc" spin
	refuses "another build of spin, with build id $SPIN_ID" proftool merge "$P/file.data" --binary=spin -o out
	refuses 'give the program or library itself' proftool merge "$P/file.data" --binary="$P/spin.debug" -o out
	refuses 'not an ELF binary' proftool merge --failure-mode=warn "$P/file.data" --binary="$P/spin.c" -o out
	refuses 'takes one --binary' proftool merge "$P/file.data" "$SPIN" --binary="$P/libmix.so" -o out
	{ head -c 48 "$P/file.data" && head -c 8 /dev/zero && piece 56 1208; } >brief
	refuses 'none of its 1 samples fell in' proftool merge brief --binary="$P/libmix.so" -o out
	test ! -e out
}

test_a_build_without_elfutils_says_so_and_still_checks() {
	equal "$(proftool check "$P/compressed.data")" "ok  $P/compressed.data: sample, perf"
	proftool merge "$P/file.data" "$SPIN" -o out 2>stderr || contains stderr 'built without elfutils'
}

test_a_recording_that_was_cut_is_refused() {
	for cut in file:40 file:200 file:3001 file:6200 file:10000 pipe:9001 compressed:900; do
		head -c "${cut#*:}" "$P/${cut%:*}.data" >cut.data
		refuses truncated proftool merge cut.data "$SPIN" -o out
		contains stderr 'cut.data: '
		contains stderr 'copy the whole file, or record again'
	done
	test ! -e out
}

test_a_recording_that_was_never_closed_is_read_with_a_warning() {
	patched file.data 48 '\0\0'
	head -c 6188 in >killed
	warns 'perf never closed it' proftool check killed
	needs_elf
	equal "$(totals killed "$SPIN")" "$FILE_TOTALS"
	contains stderr 'let perf end'
	head -c 1168 in >killed
	refuses 'it holds no samples; perf never closed it' proftool merge killed "$SPIN" -o out
}

test_damage_and_unsupported_recordings_are_named() {
	patched file.data 270 '\4' && refuses 'offset 264: a record cannot have 4 bytes' proftool merge in -o out
	patched file.data 0 2ELIFREP && refuses big-endian proftool merge in -o out
	patched compressed.data 560 x && refuses 'compressed data is damaged' proftool merge in -o out
	patched branches.data 383 '\x10' && refuses "a sample's branches" proftool merge in -o out
	patched file.data 1216 '\2' && warns 'perf lost records' proftool check in
}

test_branch_records_of_calls_alone_are_not_taken_for_ranges() {
	needs_elf
	patched branches.data 176 '\x11'
	warns 'record with -b or -j any,u' proftool merge in "$SPIN" -o out
	contains stderr 'counted the addresses'
}

test_contexts_are_refused() {
	needs_elf
	refuses 'context-sensitive profiles cannot be made' \
		proftool merge "$P/branches.data" "$SPIN" --convert-sample-profile-layout=nest -o out
}

test_a_recording_is_never_removed_or_appended_to() {
	needs_elf
	cp "$P/file.data" .
	proftool merge --remove-inputs file.data "$SPIN" -o out
	mv file.data.*.proftool-kept file.data
	refuses 'nothing can be appended' proftool merge --append out "$SPIN" -o file.data
	cmp file.data "$P/file.data"
}

test_a_folder_of_other_profiles_may_hold_a_recording() {
	mkdir runs
	cp "$P/file.data" runs/perf.data
	refuses 'needs --binary=FILE' proftool merge runs -o out
	cp "$DATA/instr/clang22/ir.1.profraw" runs/z.profraw
	proftool merge runs -o out 2>stderr
	contains stderr 'passed over 1 file'
	proftool merge runs/z.profraw | cmp - out
}

test_a_binary_without_a_recording_warns() {
	local text=$P/branches.txt
	warns 'no input is a recording' proftool merge "$text" "$SPIN" -o out
	warns 'no input is a recording' proftool diff "$text" "$text" "$SPIN" >report
	needs_elf
	proftool diff "$text" "$P/file.data" "$SPIN" >report 2>stderr
	lacks stderr warning
}

test_a_recording_is_no_supplement() {
	refuses 'into a sample profile first' proftool merge "$DATA/sample/supplement.proftext" "$SPIN" \
		--supplement-instr-with-sample="$P/file.data" -o out
}
