# shellcheck shell=bash
# merge --append, --remove-inputs and --include.

RAW=$DATA/instr/clang22

# one NAME COUNT: prints a profile of one function.
one() {
	printf '%s\n1\n1\n%s\n\n' "$1" "$2"
}

# counts FILE: prints "NAME COUNT" for each function of one counter.
counts() {
	proftool merge --text "$1" | grep -v '^[#:]' | awk -v RS= '{print $1, $4}'
}

append_and_remove() {
	proftool merge --append --remove-inputs "$@"
}

test_appending_one_by_one_equals_the_flat_merge() {
	for run in 1 2 3; do
		quietly proftool merge --append "$RAW/ir.$run.profraw" -o total
	done
	cmp <(proftool merge --text total) <(proftool merge --text "$RAW"/ir.?.profraw)
	equal "$(ls -A)" $'stderr\ntotal'
}

test_sample_profiles_can_be_appended() {
	for count in 1 20; do
		printf 'main:%d:0\n 1: %d\n' $count $count >run
		quietly append_and_remove run -o total
	done
	equal "$(proftool merge --text total | xargs)" 'main:21:0 1: 21'
	refuses 'its kind is instrumentation' proftool merge --append "$RAW/ir.1.profraw" -o total
}

test_a_folder_of_gcda_files_can_be_the_total() {
	mkdir work
	cp -r "$DATA"/gcda/runs/{a,b,c} work
	for run in a b c; do
		quietly append_and_remove "work/$run" -o total/
	done
	diff -r total "$DATA/gcda/runs/abc"
	equal "$(find work -type f)" ""
	mv total work/total
	append_and_remove work -o work/total
	diff -r work/total "$DATA/gcda/runs/abc"
}

test_a_gcda_folder_that_is_input_and_output_is_not_emptied() {
	cp -r "$DATA"/gcda/runs/{a,b,c} .
	quietly proftool merge --remove-inputs a b c -o a
	diff -r a "$DATA/gcda/runs/abc"
	equal "$(find b c -type f)" ""
}

test_include_picks_files_in_folders_only() {
	mkdir -p runs/deep
	one a 1 >runs/a.prof
	one b 1 >runs/deep/b.prof
	one c 1 >runs/deep/c.other
	one d 1 >named
	echo junk >runs/README
	quietly proftool merge --include='*.prof' runs named -o out
	equal "$(counts out | xargs)" "a 1 b 1 d 1"
	quietly proftool merge --include='deep/*' --include='a.*' runs -o out
	equal "$(counts out | xargs)" "a 1 b 1 c 1"
	refuses 'match --include' proftool merge --include='*.none' runs -o out
	warns 'no effect without a folder' proftool merge --include='*.none' named -o out
}

test_a_total_in_the_input_folder_counts_once_and_stays() {
	mkdir runs
	for _ in 1 2 3; do
		one f 1 >runs/run
		quietly append_and_remove runs -o runs/total
	done
	quietly append_and_remove runs ./runs/../runs/total -o runs/total
	equal "$(counts runs/total)" "f 3"
	equal "$(ls -A runs)" total
	refuses 'cannot have a weight' append_and_remove --weighted-input=2,runs/total -o runs/total
}

test_an_output_that_is_an_input_is_not_removed() {
	one f 1 >total
	one f 2 >run
	quietly proftool merge --remove-inputs total run -o total
	equal "$(counts total)" "f 3"
	[ ! -e run ]
}

test_a_damaged_total_is_never_skipped() {
	head -c 1000 "$RAW/ir.profdata" | tee total >before
	cp "$RAW/ir.1.profraw" run
	for tolerance in --failure-mode=warn --failure-mode=all --max-skipped=9; do
		refuses 'the total so far cannot be read' append_and_remove $tolerance run -o total
	done
	cmp total before
	[ -e run ]
}

test_a_total_that_would_lose_a_function_is_left_alone() {
	cp "$DATA/instr/bad/wild-count.profraw" total
	refuses 'nothing was added' proftool merge --append --failure-mode=all "$RAW/ir.1.profraw" -o total
	cmp total "$DATA/instr/bad/wild-count.profraw"
}

test_a_skipped_input_stays_and_a_failed_merge_removes_nothing() {
	one f 1 >good
	head -c 1000 "$RAW/ir.1.profraw" >bad
	refuses truncated append_and_remove good bad -o total
	equal "$(shopt -s dotglob && echo *)" "bad good stderr"
	warns 'merged 1 of 2 inputs' append_and_remove --failure-mode=all good bad -o total
	equal "$(shopt -s dotglob && echo *)" "bad stderr total"
	refuses '1 of 1 inputs' append_and_remove --failure-mode=all bad -o total
}

test_an_input_that_lost_a_function_is_set_aside() {
	mkdir runs
	one f 1 >total
	{ printf 'f\n1\n2\n5\n5\n\n' && one g 7; } >runs/other
	warns 'merged only in part' append_and_remove runs -o total
	quietly append_and_remove runs -o total
	equal "$(counts total | xargs)" "f 1 g 7"
	contains runs/other.*.proftool-kept g
}

test_an_input_that_another_call_took_counts_once() {
	one f 1 >run
	append_and_remove run -o total
	warns 'run: no such file' append_and_remove run -o total
	equal "$(counts total)" "f 1"
	refuses 'run: cannot open' proftool merge --append run -o total
}

test_an_input_that_changes_after_it_was_read_stays() {
	one f 1 >run
	mkfifo gate
	append_and_remove -j 1 run gate -o total 2>stderr &
	{ one f 22 >run && one g 1; } >gate
	wait $!
	contains stderr 'run: not deleted, as it has changed'
	equal "$(counts run)" "f 22"
	equal "$(counts total | xargs)" "f 1 g 1"
}

test_a_file_that_is_still_being_written_waits_for_a_later_call() {
	needs_native
	one f 1 >finished
	exec 5>running
	one g 1 >&5
	warns 'running: a program is still writing it' append_and_remove finished running -o total
	one h 1 >&5
	exec 5>&-
	quietly append_and_remove running -o total
	equal "$(counts total | xargs)" "f 1 g 1 h 1"
}

test_empty_inputs_do_not_settle_the_version_of_the_total() {
	mkdir runs
	touch runs/started.profraw
	warns 'no input holds a profile yet' append_and_remove runs -o total
	cp "$DATA/instr/clang9/ir.1.profraw" runs
	warns 'started.profraw: it is empty' append_and_remove runs -o total
	proftool check total >report
	contains report 'version 5'
}

test_the_output_must_be_a_file() {
	one f 1 >run
	refuses '--append needs -o' proftool merge --append --text run
	refuses '--remove-inputs needs -o' proftool merge --remove-inputs run -o /dev/null
	refuses '--remove-inputs needs -o' proftool merge --remove-inputs run -o /dev/stdout >out
	refuses '--shard' append_and_remove --shard=1/2 run -o total
	[ -e run ]
}

test_appended_shards_keep_the_total() {
	for name in a b c; do one $name 1 >$name.run; done
	for part in 1 2; do proftool merge --append --shard=$part/2 ./*.run -o total; done
	equal "$(counts total | xargs)" "a 1 b 1 c 1"
}

test_a_total_that_was_replaced_after_a_kill_costs_no_input() {
	needs strace
	one f 1 >run
	injected /^unlink signal=KILL merge --append --remove-inputs run -o total || true
	one f 10 | proftool merge - -o total
	warns 'an earlier call was killed' append_and_remove run -o total
	equal "$(counts total)" "f 11"
}

test_an_input_that_cannot_be_deleted_is_an_error_and_counts_once() {
	needs strace
	one f 1 >run
	refuses 'run: cannot delete' injected /^unlink error=EACCES:when=1 \
		merge --append --remove-inputs run -o total
	warns 'no such file' append_and_remove run -o total
	equal "$(counts total)" "f 1"
}

test_sixteen_calls_at_once_lose_and_double_nothing_when_some_are_killed() {
	RANDOM=1
	mkdir runs
	functions 2000 | proftool merge - -o runs/total
	for round in 1 2 3; do
		calls=()
		for call in {1..16}; do
			one "r$round-$call" 1 >new
			mv new "runs/$round-$call.run"
			# Half of them take the whole folder, and so each other's inputs.
			((call % 2)) && input=runs || input=runs/$round-$call.run
			"$PROFTOOL" merge --append --remove-inputs "$input" -o runs/total 2>>log &
			calls+=($!)
		done
		for _ in {1..6}; do
			kill -KILL "${calls[RANDOM % 16]}" 2>/dev/null || true
			sleep "0.00$((RANDOM % 10))"
		done
		wait
		counts runs/total >have
		for call in {1..16}; do
			[ -e "runs/$round-$call.run" ] || contains have "r$round-$call 1"
		done
	done
	lacks log error
	append_and_remove runs -o runs/total
	equal "$(counts runs/total | grep -c ' 1$')" $((2000 + 48))
	equal "$(ls runs)" total
}
