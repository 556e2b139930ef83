# shellcheck shell=bash
# llvm-cov's form of `cov`. The files in expected/ are what llvm-cov 22 prints.

MAPPING=$DATA/mapping
CALC=$MAPPING/objects/calc22
COUNTS=-instr-profile=$MAPPING/profiles/calc22.profdata
HERE=-path-equivalence=/proj,$MAPPING

lcov_of() {
	proftool cov export -format=lcov "$@"
}

test_each_report_has_the_bytes_of_llvm_cov_on_any_thread_count() {
	local name words
	while read -r name words; do
		read -ra words <<<"$words"
		for threads in 1 3; do
			(cd "$MAPPING" && proftool cov "${words[@]}" -path-equivalence=/proj,. -j $threads) >got
			cmp got "$MAPPING/expected/$name"
		done
	done <"$MAPPING/commands"
}

test_raw_runs_need_no_merge() {
	quietly lcov_of "$CALC" -instr-profile="$MAPPING/profiles/calc22" >got
	cmp got "$MAPPING/expected/calc.info"
	equal "$(echo ./*)" './got ./stderr'
}

test_raw_runs_of_clang_18_keep_their_layout_of_test_vectors() {
	proftool cov report "$MAPPING/objects/logic18" -instr-profile="$MAPPING/profiles/logic18" \
		-show-mcdc-summary | cmp - "$MAPPING/expected/logic18.report"
}

test_a_link_named_llvm_cov_acts_as_it() {
	for name in llvm-cov llvm-cov-19; do
		link_as $name
		./$name export "$CALC" "$COUNTS" --format lcov | cmp - "$MAPPING/expected/calc.info"
		./$name --version >/dev/null
	done
	./llvm-cov show --help >help
	contains help -show-mcdc # cargo-llvm-cov looks for it.
	refuses 'no subcommand' ./llvm-cov summarise
}

test_every_object_format_gives_the_same_counts() {
	local formats=$MAPPING/formats
	# ops.c alone, as some of the files hold only that unit.
	lcov_of "$CALC" "$COUNTS" -ignore-filename-regex='\.h$|main' >wanted
	contains wanted DA:
	for file in coff-x86_64.exe coff-ops.obj coff.lib calc.wasm wasm-ops.o macho-i386-ops.o \
		elf-powerpc; do
		lcov_of "$formats/$file" "$COUNTS" -ignore-filename-regex='\.h$|main' | cmp - wanted
	done
	lcov_of "$formats/universal.a" -arch=arm64 "$COUNTS" -ignore-filename-regex='\.h$|main' |
		cmp - wanted
}

test_an_archive_is_its_members() {
	local formats=$MAPPING/formats counts=-instr-profile=$MAPPING/profiles/suite.profdata
	lcov_of "$formats/words.o" -object "$formats/checksum.o" "$counts" >wanted
	contains wanted checksum.cpp
	lcov_of "$formats/libwords-bsd.a" "$counts" | cmp - wanted
	lcov_of "$formats/libwords-thin.a" "$counts" | cmp - wanted
	cp "$formats/libwords-thin.a" .
	refuses 'member words.o' lcov_of libwords-thin.a "$counts"
}

test_arch_must_fit() {
	refuses 'x86_64, arm64' lcov_of "$MAPPING/formats/universal.a" "$COUNTS"
	refuses 'built for x86_64' lcov_of "$CALC" "$COUNTS" -arch=arm64
	quietly lcov_of "$CALC" "$COUNTS" -arch=amd64 >/dev/null
}

test_a_binary_is_found_by_its_build_id() {
	local counts=-instr-profile=$MAPPING/profiles/suite.profdata id
	local programs=("$MAPPING/objects/vowels" -object "$MAPPING/objects/count")
	refuses 'build id' lcov_of "${programs[@]}" "$counts" -check-binary-ids
	id=$(grep -oE '[0-9a-f]{40}' stderr)
	mkdir -p "store/.build-id/${id:0:2}"
	cp "$MAPPING/objects/libwords.so" "store/.build-id/${id:0:2}/${id:2}.debug"
	quietly lcov_of "${programs[@]}" "$counts" -check-binary-ids -debug-file-directory=store >got
	cmp got "$MAPPING/expected/suite.info"
}

test_operands_after_sources_are_no_objects() {
	lcov_of "$COUNTS" "$HERE" -object "$CALC" -sources "$MAPPING/src/calc/util.h" \
		"$MAPPING/src/calc/main.c" >got
	equal "$(grep ^SF got | xargs)" 'SF:/proj/src/calc/util.h SF:/proj/src/calc/main.c'
	warns -path-equivalence lcov_of "$CALC" "$COUNTS" "$MAPPING/src/calc/main.c" >/dev/null
}

test_prefix_maps_and_patterns_apply() {
	lcov_of "$CALC" "$COUNTS" --prefix-map=/proj/src/= --exclude-source='*.h' \
		--exclude-source='*.def' >got
	equal "$(grep ^SF got | xargs)" 'SF:calc/main.c SF:calc/ops.c'
}

test_a_profile_of_other_code_is_no_quiet_zero() {
	local profiles=$MAPPING/profiles
	warns 'mismatched data' lcov_of "$CALC" -instr-profile="$profiles/calc-alt.profdata" >got
	contains stderr collatz
	lacks got collatz
	warns 'mismatched data' lcov_of "$CALC" -instr-profile="$profiles/calc22-short.profdata" >got
	functions 3 >other.proftext
	warns 'another program' lcov_of "$CALC" -instr-profile=other.proftext >got
	mkdir runs
	refuses 'holds no profile' lcov_of "$CALC" -instr-profile=runs
}

test_branch_counts_keep_64_bits() {
	lcov_of "$CALC" -instr-profile="$MAPPING/profiles/calc22-large.profdata" >got
	contains got BRDA:3,0,0,1924145348608
}

test_a_count_that_wrapped_below_zero_gives_no_share_above_all() {
	printf '%s\n' collatz 1051236960735462233 10 3 237 83 83 83 0 0 240 0 0 >raced.proftext
	proftool cov show "$CALC" -instr-profile=raced.proftext "$HERE" -show-branches=percent >got
	contains got 'Branch (82:9): [True: 0.00%, False: 100.00%]'
	contains got 'Branch (82:26): [True: 0.00%, False: 100.00%]'
}

test_errors_name_the_remedy() {
	refuses -fcoverage-mapping lcov_of "$MAPPING/objects/uninstrumented" -empty-profile
	warns 'passed over' lcov_of "$MAPPING/objects/uninstrumented" -object "$CALC" "$COUNTS" >got
	warns -path-equivalence proftool cov show "$CALC" "$COUNTS" -path-equivalence=/proj,none >got
	test ! -s got
	warns 'no regular expression' lcov_of "$CALC" "$COUNTS" -ignore-filename-regex='ops|' >got
	cmp got "$MAPPING/expected/calc.info"
}

test_a_damaged_object_is_named_by_cov_and_by_check() {
	for file in "$MAPPING"/bad/*.o; do
		refuses "${file##*/}: " lcov_of "$CALC" -object "$file" "$COUNTS" >got
		test ! -s got
		refuses "${file##*/}" proftool check "$file" >got
		contains got "bad $file: "
	done
	proftool check "$CALC" "$MAPPING/formats/universal.a" >got
	contains got 'calc22: coverage, mapping, '
}

test_a_demangler_renames_functions() {
	needs_posix
	local shapes=("$MAPPING/objects/shapes22" -instr-profile="$MAPPING/profiles/shapes22.profdata")
	quietly proftool cov show "${shapes[@]}" "$HERE" -Xdemangler=sed -Xdemangler=s/^_Z/plain/ >got
	contains got 'Unexecuted instantiation: plain7largest'
	warns 'one line' proftool cov show "${shapes[@]}" "$HERE" -Xdemangler=sed -Xdemangler=1d >got
	cmp got "$MAPPING/expected/shapes.txt"
}

test_an_allowlist_may_be_saved_on_windows() {
	printf '\xef\xbb\xbf# Ours.\r\n\r\nallowlist_fun:par?e \r\n[other]\r\nallowlist_fun:*\r\n' >list
	proftool cov show "$CALC" "$COUNTS" "$HERE" -name-allowlist=list >got
	equal "$(grep -v '|' got | xargs)" parse:
}

test_an_output_folder_has_each_source_and_an_index() {
	proftool cov show "$CALC" "$COUNTS" "$HERE" -o out -show-directory-coverage
	contains out/coverage/proj/src/calc/ops.c.txt 'Created: '
	contains out/index.txt /proj/src/calc/
	cmp out/index.txt out/coverage/proj/src/calc/index.txt
}

test_pages_warn_only_of_flags_that_they_cannot_heed() {
	local pages=(proftool cov show "$CALC" "$COUNTS" "$HERE" -o pages -format=html)
	"${pages[@]}" -show-branches=count -show-mcdc -show-line-counts-or-regions 2>stderr
	lacks stderr 'no effect'
	for flag in -show-branches=percent -binary-counters -show-created-time; do
		warns 'no effect on HTML' "${pages[@]}" $flag
	done
}

test_an_included_file_does_not_seem_to_have_changed() {
	proftool cov show "$CALC" "$COUNTS" "$HERE" -o pages -format=html 2>stderr
	contains pages/index.html ops.def
	lacks pages/index.html '"fault":"changed"'
}

test_no_source_path_leads_out_of_the_output_folder() {
	mkdir -p a/b/c
	cp -r "$MAPPING/src" .
	(cd a/b/c && proftool cov show "$CALC" "$COUNTS" --prefix-map=/proj=../../.. -o out)
	test -s a/b/c/out/coverage/src/calc/ops.c.txt
	equal "$(find . -name '*.txt' -not -path './a/b/c/out/*')" ''
}
