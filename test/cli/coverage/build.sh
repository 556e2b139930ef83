# shellcheck shell=bash
# `cov` on folders: what it finds, and that each run counts once, for its own program.

lay_out() {
	mkdir -p build runs/1 runs/2
	cp "$DATA/build/${1:-sha1}"/{first,second,third} build
	cp "$DATA/build/${1:-sha1}/first.profraw" runs/1
	cp "$DATA/build/${1:-sha1}/second.profraw" runs/2
}

# The count of line 2 in first.c, half.c, second.c and third.c.
counts() {
	proftool cov export -format=lcov "$@" 2>stderr | sed -n 's/^DA:[23],//p' | sed -n '1p;2p;4p;5p' | xargs
}

test_a_program_that_never_ran_gets_no_counts_from_its_namesakes() {
	lay_out
	equal "$(counts build runs)" '1 2 1 0'
	contains stderr 'build/third: it never ran'
	contains stderr 'found 3 programs and libraries, 1 of which never ran, 2 profiles'
}

test_without_build_ids_a_run_must_fit_one_program() {
	lay_out none
	refuses 'first.profraw: it fits both build/first and build/second' proftool cov report build runs
	rm -r build/second build/third runs/2
	cp build/first build/copy
	contains <(proftool cov export -format=lcov build runs) FNDA:1,main
}

test_copies_links_and_earlier_reports_do_not_count_again() {
	lay_out
	cp build/first build/copy
	ln -s .. build/source
	ln -s 1 runs/latest
	proftool cov export -format=lcov build runs --lcov-file=build/all.info >/dev/null 2>&1
	proftool merge runs/1 -o runs/1/shard.profdata
	proftool merge --sparse runs/1/*.profraw runs/2 -o build/total.profdata
	equal "$(counts build runs runs/2)" '1 2 1 0'
	contains stderr 'shard.profdata: passed over'
	contains stderr 'total.profdata: passed over'
	contains stderr 'passed over build/all.info'
	lacks stderr copy
}

test_what_may_count_twice_is_refused_until_it_is_named() {
	lay_out
	proftool merge --weighted-input=3,runs/1/first.profraw -o runs/old.profdata
	refuses 'runs/old.profdata: it cannot be told whether this merged profile already holds runs/1/first' \
		proftool cov report build runs
	equal "$(counts build runs runs/old.profdata)" '4 5 1 0'
	rm runs/old.profdata
	mkdir reports
	proftool cov report build runs --lcov-file=reports/all.info >/dev/null 2>&1
	refuses 'reports/all.info: it covers /src/first.c' proftool cov report build runs reports
	equal "$(counts build runs reports --lcov-file=reports/all.info)" '1 2 1 0'
	equal "$(counts build runs reports/all.info)" '2 4 2 0'
	lacks stderr 'cannot be matched'
}

test_merged_shards_are_summed_but_not_with_their_total() {
	lay_out
	mkdir merged
	proftool merge runs/1 -o merged/1.profdata
	proftool merge runs/2 -o merged/2.profdata
	proftool merge runs -o merged/total.profdata
	equal "$(counts build merged)" '1 2 1 0'
	contains stderr 'total.profdata: passed over'
}

test_the_merge_of_other_tracefiles_is_passed_over() {
	mkdir jobs
	printf 'SF:a.c\nDA:1,%d\nend_of_record\n' 1 >jobs/1.info
	printf 'SF:a.c\nDA:1,%d\nend_of_record\n' 2 >jobs/2.dat
	proftool merge jobs -o jobs/all.info
	contains <(proftool cov export -format=lcov jobs) DA:1,3
}

test_runs_that_are_empty_stale_damaged_or_absent_are_named() {
	lay_out
	: >runs/killed.profraw
	cp "$DATA/instr/clang22/ir.1.profraw" runs/stale.profraw
	equal "$(counts build runs)" '1 2 1 0'
	contains stderr 'killed.profraw: it is empty'
	contains stderr 'stale.profraw: it fits no program'
	refuses '--max-skipped allows 1' proftool cov report build runs --max-skipped=1
	refuses 'number 2, and --min-inputs asks for 3' proftool cov report build runs --min-inputs=3
	head -c 150 runs/1/first.profraw >runs/cut.profraw
	refuses cut.profraw proftool cov report build runs
	equal "$(counts build runs --max-skipped=3 --min-inputs=2)" '1 2 1 0'
}

test_lines_that_only_some_programs_compile_all_count() {
	proftool cov export -format=lcov "$DATA/build/variants" 2>/dev/null >all.info
	equal "$(grep -E '^DA:([358]|1[146]),' all.info | xargs)" \
		'DA:3,2 DA:5,0 DA:8,1 DA:11,1 DA:14,0 DA:16,2'
}

test_a_file_that_has_several_paths_is_one_source() {
	needs_posix
	mkdir src
	echo x >src/a.h
	ln -s src include
	printf 'SF:%s\nDA:1,%d\nend_of_record\n' "$(pwd -P)/include/a.h" 1 "$(pwd -P)/src/a.h" 0 src/a.h 2 \
		./gone.c 1 gone.c 0 >a
	proftool cov export -format=lcov a >all.info 2>stderr
	equal "$(grep -E '^(SF|DA)' all.info | xargs)" "SF:./gone.c DA:1,1 SF:$(pwd -P)/src/a.h DA:1,3"
	contains stderr 'include/a.h: it is the same file as'
}

test_only_the_probes_of_build_tools_are_left_out() {
	lay_out
	mkdir -p build/CMakeFiles/01_test.dir build/build/tests
	mv build/first build/CMakeFiles/01_test.dir
	mv build/second build/build/tests/build_script_test
	equal "$(counts build runs)" '1 2 1 0'
}

test_a_folder_that_is_empty_absent_or_forgotten_is_named() {
	lay_out
	mkdir lost
	warns 'lost: this folder holds no coverage data' proftool cov report build runs lost >/dev/null
	refuses 'biuld: cannot open' proftool cov report biuld runs
	refuses "give the build's folder too" proftool cov report runs
}

test_a_run_that_fits_only_in_part_counts_as_skipped() {
	lay_out
	cat runs/2/second.profraw >>runs/1/first.profraw
	rm -r runs/2 build/second
	refuses '--max-skipped allows 0' proftool cov report build runs --max-skipped=0
}

test_a_flag_that_does_nothing_here_earns_a_warning() {
	printf 'SF:a.c\nDA:1,1\nend_of_record\n' >a
	touch a.c
	while read -r flag command; do
		# shellcheck disable=SC2086 # The command is several words.
		warns "${flag%=*}" proftool cov $command a "$flag" >/dev/null
	done <<-END
		--skip-functions export
		--skip-branches export -format=cobertura
		--summary-only export -format=cobertura
		--baseline=a export -format=lcov
		--show-mcdc-summary report -format=markdown
		--use-color show
		--show-branches=percent show
		--lcov=2 report
		--include=a report
		--compilation-dir=/ report
	END
	quietly proftool cov report a --summary-only --json-file=file >/dev/null
	cmp file <(proftool cov report a --summary-only --json)
}

test_a_build_scripts_run_is_no_stray() {
	lay_out
	mkdir -p build/debug/build/crate-1
	mv build/second build/debug/build/crate-1/build-script-build
	proftool cov report build runs --max-skipped=0 >table 2>stderr
	lacks table second.c
	lacks stderr second.profraw
}

test_a_folder_without_data_names_the_compiler_flags() {
	mkdir -p build/CMakeFiles/3.25.1/CompilerIdC
	cp "$DATA/build/sha1/first" build/CMakeFiles/3.25.1/CompilerIdC/a.out
	refuses -fcoverage-mapping proftool cov report build
}

test_the_branches_of_two_compilers_stay_apart() {
	lay_out
	printf 'SF:/src/half.c\nDA:3,1\nBRDA:3,0,0,1\nBRDA:3,0,1,0\nBRDA:3,0,2,0\nend_of_record\n' >gcc.info
	warns 'cannot be matched' proftool cov export -format=lcov build runs gcc.info >all.info
	contains all.info BRF:5
	contains all.info DA:3,3
}

test_every_output_gives_the_same_totals() {
	lay_out
	proftool cov report build runs --lcov-file=all.info --cobertura-file=xml --json-file=json \
		--markdown-file=md --html=pages 2>/dev/null | tr -s ' ' >table
	contains table 'TOTAL 7 1 85.71% 4 1 75.00% 14 3 78.57% 2 0 100.00%'
	equal "$(grep -c ^DA: all.info) $(grep -c '^DA:.*,0$' all.info)" '14 3'
	contains xml 'lines-covered="11" lines-valid="14"'
	contains json '"totals":{"lines":{"count":14,"covered":11,'
	contains md '78.57% (11 of 14)'
	test -s pages/index.html
	contains <(proftool cov report all.info | tr -s ' ') 'TOTAL 4 1 75.00% 14 3 78.57% 2 0 100.00%'
}

test_our_flags_work_on_llvm_covs_command_line_too() {
	lay_out
	proftool cov report build/first -instr-profile=runs/1 --fail-under-lines=87.5 >/dev/null 2>stderr
	contains stderr '87.50% (7 of 8) meets'
	refuses --min-inputs proftool cov report build/first -instr-profile=runs/1 --min-inputs=2
	warns '--arch has no effect' proftool cov report build runs -arch=x86_64 >/dev/null
}

test_on_llvm_covs_command_line_cobertura_holds_its_tracefile() {
	local inputs=("$DATA/mapping/objects/calc22" -instr-profile="$DATA/mapping/profiles/calc22.profdata")
	proftool cov export -format=lcov "${inputs[@]}" >all.info
	cmp <(proftool cov export -format=cobertura "${inputs[@]}") <(proftool cov export -format=cobertura all.info)
}

test_the_sources_of_mappings_are_mapped_and_then_filtered() {
	lay_out
	proftool cov export -format=lcov build runs --prefix-map=/src=lib --include-source='lib/h*' >all.info 2>/dev/null
	equal "$(grep ^SF: all.info)" SF:lib/half.c
	refuses 'leave no source' proftool cov report build runs --exclude-source='*.c'
}
