# shellcheck shell=bash
# What a merge says about the inputs and the functions that it leaves out.

# Three good inputs of 90 bytes, and two bad ones of 15.
five_inputs() {
	mkdir runs
	functions 9 | tee runs/{a,b} >runs/c
	printf 'f\n1\n9\n1\n1\n1\n11\n' | tee runs/bad1 >runs/bad2
}

test_a_merge_that_skips_ends_by_saying_how_much() {
	five_inputs
	warns bad1 proftool merge --failure-mode=all runs -o out
	contains stderr bad2
	equal "$(tail -n 1 stderr)" 'merged 3 of 5 inputs; skipped 2 (10% of the bytes)'
	functions 9999 >large
	warns 'skipped 2 (under 1% of the bytes)' proftool merge --failure-mode=all runs large -o out
}

test_max_skipped_is_a_number_or_a_share() {
	five_inputs
	for limit in 1 39.9% 0 0%; do
		refuses '--max-skipped allows' proftool merge --max-skipped=$limit runs -o out
		refuses '--max-skipped allows' proftool merge --max-skipped=$limit --failure-mode=warn runs -o out
	done
	[ ! -e out ]
	for limit in 2 40% 100%; do
		warns 'merged 3 of 5' proftool merge --max-skipped=$limit runs -o out
	done
	refuses '1 of 1 inputs' proftool merge --max-skipped=5 runs/bad1 -o out
	for limit in -1 101% % some nan%; do
		refuses '--max-skipped takes' proftool merge --max-skipped=$limit runs -o out
	done
}

test_a_flood_of_mismatches_is_summed_up() {
	functions 100 1 >first
	functions 30 2 >few
	functions 100 2 >many
	warns mismatch proftool merge first few many -o out
	equal "$(grep -c 'count change detected' stderr)" 20
	contains stderr '110 more functions with a counter mismatch, from many (100), few (10); --verbose'
	warns mismatch proftool merge --verbose first few many -o out
	equal "$(grep -c 'count change detected' stderr)" 130
	lacks stderr 'more functions'
	tee other{1..7} <few >/dev/null
	warns 'other6 (30) and 2 more files' proftool merge first other* -o out
}

test_every_bad_input_is_named() {
	mkdir runs
	functions 1 >runs/good
	echo junk | tee runs/bad{1..30}.profraw >/dev/null
	warns 'skipped 30' proftool merge --failure-mode=all runs -o out
	equal "$(grep -c runs/bad stderr)" 30
}

on_terminal() {
	TERM=xterm script --quiet --return --command "$*" /dev/null
}

test_colour_is_for_terminals_only() {
	needs script
	unset NO_COLOR
	on_terminal "$PROFTOOL merge missing" >screen || true
	contains screen $'\033[1;31merror:'
	NO_COLOR=1 on_terminal "$PROFTOOL merge missing" >screen || true
	contains screen 'error: missing'
	lacks screen $'\033'
}

test_slow_work_shows_its_progress_on_a_terminal_and_clears_it() {
	needs script
	functions 1 >input
	mkfifo slow
	{ sleep 0.6 && cat input; } >slow &
	on_terminal "$PROFTOOL merge input slow input -o out" >screen
	contains screen 'read 2 of 3 inputs (66%)'
	equal "$(tail -c 4 screen)" $'\r\033[K'
	{ sleep 0.6 && cat input; } >slow &
	quietly proftool merge input slow input -o out
}
