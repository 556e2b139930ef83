# shellcheck shell=bash
# The flags with which show and diff ask about functions, a build in place of a profile, and
# merge --equal-shares.

write_training() {
	{
		record parse 1 10 40
		record 'lex.c;next' 2 25 5
		record _ZN3app4saveEv 3 20
		record unused 4 0 0 0
		record idle 5 0
	} >training
}

# rows FILE: the rows of show's table, with single spaces.
rows() {
	tail -n +4 "$1" | tr -s ' ' | sed 's/^ //' | paste -sd '|'
}

# weight_of FILE [FLAG...]: of the chosen functions.
weight_of() {
	proftool show --table --json "$@" | sed -n 's/^ *"weight": \([0-9]*\),\?$/\1/p' | tail -n 1
}

test_the_table_has_shares_and_a_row_for_the_rest() {
	write_training
	quietly proftool show --table --top-n=2 training >report
	contains report 'Profile: instr (functions: 5, ran: 3, counts: 100)'
	equal "$(rows report)" \
		'50 50.000% 50.000% parse|30 30.000% 80.000% lex.c;next|20 20.000% 100.000% (1 more)'
	functions 30 >many
	equal "$(proftool show --table many | wc -l)" 14
	equal "$(proftool show --table --top-n=0 many | wc -l)" 33
	equal "$(proftool show --table --json many | grep -c running_share)" 30
}

test_every_kind_has_the_same_table() {
	for profile in instr/releases/train.profdata sample/line.1.txt gcda/notes/gcc-12.gcda \
		memprof/pool-v3.memprofdata; do
		quietly proftool show --table --top-n=1 "$DATA/$profile" >report
		equal "$(wc -l <report)" 5
		contains report '100.000%  ('
		quietly proftool show --table --json --top-n=1 "$DATA/$profile" >report
		equal "$(grep -c running_share report)" 1
		quietly proftool diff --table --top-n=1 --max-untrained=0 "$DATA/$profile"{,} >report
		contains report '      base      test      move   running  function'
	done
}

test_the_measure_decides_the_rank() {
	write_training
	proftool show --measure=entries --demangle training >report
	equal "$(rows report)" \
		'25 45.455% 45.455% lex.c;next|20 36.364% 81.818% app::save()|10 18.182% 100.000% parse'
	proftool show --measure=max-count --top-n=1 training >report
	equal "$(rows report)" '40 47.059% 47.059% parse|45 52.941% 100.000% (2 more)'
	proftool diff --table --measure=entries --top-n=1 training training >report
	contains report '45.455%   45.455%    +0.000   45.455%  lex.c;next'
	proftool show --measure=allocations "$DATA/memprof/pool-v3.memprofdata" >report
	contains report allocations
	refuses 'does not count allocations' proftool show --measure=allocations training
	(echo :ir && cat training) >ir
	refuses pgo-instrument-entry proftool diff --measure=entries ir ir
}

test_a_pattern_matches_any_spelling_of_a_name() {
	write_training
	for pattern in next 'lex.c;*' 'n?x[st]'; do
		equal "$(weight_of training --include-function="$pattern")" 30
	done
	for pattern in '_ZN3app*' 'app::*'; do
		equal "$(weight_of training --include-function="$pattern")" 20
		equal "$(weight_of training --exclude-function="$pattern")" 80
	done
	proftool show --include-function='*e*' --exclude-function=parse --function=next training >report
	contains report 'chosen (functions: 1, ran: 1, counts: 30)'
	equal "$(rows report)" '30 30.000% 30.000% lex.c;next'
	warns 'no function is chosen' proftool show --include-function=pars training
}

test_the_functions_that_never_ran_come_largest_first() {
	write_training
	quietly proftool show --never-run training >report
	equal "$(rows report)" '3 unused|1 idle'
	proftool show --never-run --json training >report
	contains report '{"name":"unused","symbol":"unused","counters":3}'
	proftool show --never-run "$DATA/sample/line.1.txt" 2>stderr >report
	contains stderr 'got no samples'
}

test_flags_that_do_not_fit_the_table_are_not_ignored() {
	write_training
	warns 'no effect on the table' proftool show --table --counts training
	refuses 'only text or JSON' proftool show --include-function=parse --folded training
	refuses 'table of its own' proftool show --never-run --table training
	warns 'no effect on instrumentation' proftool show --table --gcno-dir=. training
}

test_a_gate_on_what_training_never_ran() {
	write_training
	{
		record parse 1 30 40
		record unused 4 5 5 10
		record fresh 6 10
	} >production
	quietly proftool diff --max-untrained=30 training production >report
	contains report "Untrained: 30.000% of the test's weight"
	misses 'above --max-untrained=29.9' proftool diff --max-untrained=29.9 --never-run training production
	contains report '    0.000%   20.000%   +20.000   20.000%  unused'
	contains report '         -   10.000%   +10.000   30.000%  fresh'
	lacks report Removed
	proftool diff --max-untrained=13 --exclude-function=unused --json training production >report
	contains report '"untrained": 12.5,'
	record parse 1 0 0 >asleep
	misses 'the test has no counts' proftool diff --max-untrained=100 training asleep
	misses 'the base has no counts' proftool diff --max-untrained=100 asleep training
	misses 'no function is chosen' proftool diff --max-stale=100 --include-function=x training training
	refuses percentage proftool diff --max-untrained=101 training training
}

test_a_function_that_one_build_inlined_is_neither_stale_nor_untrained() {
	printf '%s\n' main:100:1 ' 1: 40' ' 2: leaf:60' '  1: 60' ' 3: cold:0' '  1: 0' >inlined
	printf '%s\n' main:40:1 ' 1: 40' leaf:50:1 ' 1: 50' cold:10:1 ' 1: 10' >apart
	proftool diff --max-untrained=10 inlined apart >report
	contains report 'Untrained: 10.000%'
	contains report 'Inlined on one side: 1 function'
	proftool merge --use-md5 inlined -o hashed
	proftool diff apart hashed >report
	contains report 'Stale:   10.000%'
}

test_a_sparse_test_is_no_proof_of_staleness() {
	functions 30 >base
	functions 29 >sparse
	warns 'seems to be --sparse' proftool diff base sparse >report
	(functions 29 && record idle 1 0) >whole
	quietly proftool diff base whole >report
}

test_a_filter_narrows_the_overlap_and_parts_no_pair() {
	(record same 1 10 && record _ZN3old1fEv 2 10) >base
	(record same 1 10 && record _ZN5fresh1fEv 2 90) >new
	proftool diff --min-overlap=100 --max-stale=0 --include-function=same base new >report
	echo 'name 3old 5fresh' >rules
	proftool diff --max-stale=0 --symbol-remapping=rules --exclude-function='fresh::*' base new >report
	lacks report _ZN
}

test_a_program_tells_what_is_stale_without_a_run() {
	local folder=$DATA/correlate/other-formats
	for program in macos-chained windows.exe; do
		quietly proftool diff --max-stale=0 "$folder/tiny.proftext" "$folder/$program" >report
		contains report '(functions: 3)'
	done
	quietly proftool diff --max-stale=0 "$DATA"/correlate/sections32.{proftext,debug} >report
	sed 's/^1567$/7/' "$folder/tiny.proftext" >old
	misses '21.875%' proftool diff --max-stale=20 old "$folder/windows.exe" "$DATA/correlate/sections.debug"
	contains report '   21.875%  tiny.c:is_even'
	lacks report Overlap
	lacks report 'No longer run'
	for gate in min-overlap=0 max-untrained=100; do
		misses 'nothing to compare' proftool diff "--$gate" old "$folder/windows.exe"
	done
	write_training
	warns 'none of the counts fit' proftool diff training "$folder/windows.exe" >report
	refuses 'not instrumented' proftool diff training "$DATA/memprof/pool"
	refuses 'not with sample ones' proftool diff "$DATA/sample/line.1.txt" "$folder/windows.exe"
}

test_notes_tell_what_is_stale_without_a_run() {
	local stale=$DATA/gcda/stale
	mkdir run build
	cp "$stale/old.gcda" run/a.gcda
	for build in old rebuilt moved shifted; do
		cp "$stale/$build.gcno" build/a.gcno
		proftool diff "$stale"/{old,"$build"}.gcda | grep Stale >wanted
		proftool diff "$stale"/{old.gcda,"$build.gcno"} | grep Stale | diff wanted -
	done
	proftool diff run build >report
	contains report 'Changed in shape'
	contains report 'a.gcda;f'
}

test_gcda_functions_get_names_from_a_folder_or_the_other_side() {
	mkdir -p run/src flat build/src build/other
	cp "$DATA/gcda/notes/gcc-12.gcda" run/src/a.gcda
	cp run/src/a.gcda 'flat/#home#src#a.gcda'
	cp "$DATA/gcda/notes/gcc-12.gcno" build/src/a.gcno
	cp "$DATA/gcda/stale/old.gcno" build/other/a.gcno
	proftool show --table run >report
	lacks report twice
	for command in 'show --table run' 'show --top-n flat' 'diff --table run run'; do
		# shellcheck disable=SC2086
		quietly proftool $command --gcno-dir=build >report
		contains report twice
	done
	refuses 'no .gcno file' proftool show --table --gcno-dir=run run
	cp run/src/a.gcda build/src
	for sides in 'build run' 'run build'; do
		# shellcheck disable=SC2086
		proftool diff --table --include-function=twice $sides >report
		contains report 'src/a.gcda;twice'
	done
}

test_hashed_samples_get_names_from_the_other_side() {
	proftool merge --use-md5 "$DATA/sample/line.1.txt" -o hashed
	proftool diff --table --top-n=0 --demangle "$DATA/sample/line.1.txt" hashed >report
	contains report 'depth(unsigned int)'
}

test_equal_shares_even_out_long_and_short_workloads() {
	mkdir long
	record a 1 600000 >long/1.proftext
	record a 1 400000 >long/2.proftext
	record b 1 4 6 >short
	record c 1 666667 >near
	quietly proftool merge --equal-shares long short -o even
	equal "$(weight_of even --include-function=a) $(weight_of even)" '1000000 2000000'
	proftool merge --equal-shares long - -o piped < <(cat short)
	cmp even piped
	proftool merge --equal-shares long near --dump-input-file-list >list
	equal "$(xargs <list)" '2,long/1.proftext 2,long/2.proftext 3,near'
	proftool merge --equal-shares long --weighted-input=3,short -o uneven
	equal "$(weight_of uneven --include-function=b)" 3000000
	echo broken >long/3.proftext
	record d 1 0 >asleep
	refuses 3.proftext proftool merge --equal-shares long short -o even
	warns 'asleep: it gets no share' proftool merge --equal-shares --failure-mode=all long short asleep -o rest
	equal "$(weight_of rest)" 2000000
}

test_equal_shares_of_samples_and_gcda_files() {
	printf 'a:1000:0\n 1: 1000\n' >long
	printf 'b:10:0\n 1: 10\n' >short
	proftool merge --equal-shares long short -o even
	equal "$(weight_of even --include-function=b) $(weight_of even)" '1000 2000'
	mkdir once
	cp "$DATA/gcda/notes/gcc-12.gcda" once
	proftool merge --weighted-input=50,once -o often
	proftool merge --equal-shares once often -o sum
	equal "$(weight_of sum)" 27600
}

test_equal_shares_are_refused_where_they_cannot_hold() {
	record a 1 $((1 << 62)) >huge
	record a 1 1 >tiny
	refuses 'too large' proftool merge --equal-shares huge tiny -o out
	refuses --append proftool merge --equal-shares --append tiny -o out
	refuses MemProf proftool merge --equal-shares "$DATA"/memprof/pool-v[23].memprofdata -o out
	warns 'no effect on one input' proftool merge --equal-shares tiny -o out
}
