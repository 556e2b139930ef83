# shellcheck shell=bash
# The command line as such: help, version and mistakes.

test_version_works_with_and_without_a_command() {
	quietly proftool --version >plain
	quietly proftool merge --version >with-command
	contains plain proftool
	cmp plain with-command
}

test_help_fits_a_screen_and_has_examples() {
	for command in "" merge show overlap; do
		quietly proftool $command --help >help
		contains help Examples:
		[ "$(wc -l <help)" -le 30 ]
		[ "$(wc -L <help)" -le 80 ]
	done
}

test_a_mistyped_flag_gets_a_suggestion() {
	refuses "did you mean '--output'" proftool merge -outptu=x a
	refuses "did you mean '--failure-mode'" proftool merge --failure=all a
	[ ! -e utptu=x ]
}

test_a_mistyped_command_gets_a_suggestion() {
	refuses "did you mean 'merge'" proftool marge
}

test_bad_values_name_the_flag() {
	refuses '--failure-mode takes one of any, all, warn' proftool merge --failure-mode=never a
	refuses '--top-n takes a whole number' proftool show --topn=many a
	refuses '-o needs a value' proftool merge a -o
	refuses '--llvm takes a release from 9 to 23' proftool merge --llvm=8 a
}

test_a_response_file_that_names_itself_is_refused() {
	echo @again >again
	refuses 'again: response files nest' proftool merge @again
}

test_a_flag_that_cannot_have_an_effect_gets_a_warning() {
	warns '--use-md5 has no effect' proftool merge --use-md5 "$DATA/instr/clang22/ir.1.profraw" -o out
	warns '--counts has no effect without' proftool show --counts out
	warns 'no effect on text' proftool merge --text --write-prev-version out
	printf 'main:10:1\n 1: 10\n' >samples
	warns 'no effect outside overlap' proftool merge --profile-summary-hot-count=5 samples -o out
	warns 'no effect outside merge' proftool show --profile-summary-cold-count=5 samples
}

test_a_flag_that_needs_another_says_so() {
	functions 1 >in
	warns '--zero-counter-threshold has no effect without --supplement-instr-with-sample' \
		proftool merge --zero-counter-threshold=0.5 in -o out
	warns '--detailed-summary-cutoffs has no effect without --detailed-summary' \
		proftool show --detailed-summary-cutoffs=990000 in >report
	quietly proftool show --detailed-summary-cutoffs=990000 --hot-func-list in >report
}

test_a_word_that_only_starts_with_help_is_an_unknown_command() {
	proftool help >shown
	contains shown merge
	refuses "unknown command 'helpless'" proftool helpless
}

test_the_name_of_a_link_chooses_the_tool_and_the_nearest_known_release() {
	local run=$DATA/instr/clang22/ir.1.profraw link
	for link in llvm-profdata{-17,17,-17.exe,-17.0.6,-mp-17}:17 LLVM-PROFDATA-15.EXE:15 \
		x86_64-linux-gnu-llvm-profdata-16:16 llvm-profdata-{99,99999999999999999999}:23 \
		llvm-profdata-8:9; do
		link_as "${link%:*}"
		"./${link%:*}" merge "$run" -o got
		proftool merge --llvm="${link#*:}" "$run" | cmp - got
	done
	link_as x86_64-w64-mingw32-gcov-tool-12.exe
	./x86_64-w64-mingw32-gcov-tool-12.exe rewrite -s 2 "$DATA/gcda/runs/a" -o doubled
	test -s doubled/gcc12-pgo.gcda
}

test_flags_may_follow_a_lone_dash_but_not_two() {
	functions 1 | tee ./-o | proftool merge - -o total
	proftool merge -- -o | cmp - total
}
