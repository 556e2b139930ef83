# shellcheck shell=bash
# merge --append and --remove-inputs into a folder of .gcda files, stopped at every step.

RUNS=$DATA/gcda/runs

# Makes ./start/total and ./start/run, and their sum ./want. The total lacks one of the files.
make_folders() {
	mkdir -p start/total start/run/deep
	cp "$RUNS"/a/gcc{10,12}-pgo.gcda start/total
	cp "$RUNS"/b/gcc{10,12}-pgo.gcda start/run
	cp "$RUNS/b/clang22-cov.gcda" start/run/deep
	proftool merge start/{total,run} -o want
}

restart() {
	rm -rf total run .proftool-*
	cp -r start/* .
}

# same_files FOLDER WANTED: SIGKILL and failed deletions may leave hidden files, which hold no run.
same_files() {
	diff -r -x '.proftool-*' "$1" "$2"
}

# at_each_step FAULTS CHECK ARGUMENTS...: injects each fault into each write, sync, rename and
# deletion of a merge in turn. If it fails, the same command is repeated. Then CHECK is run.
at_each_step() {
	local faults=$1 check=$2 calls fault count step
	shift 2
	needs strace
	make_folders
	restart
	ASAN_OPTIONS=detect_leaks=0 strace -o trace "$PROFTOOL" merge -j 1 "$@"
	for calls in write pwrite64 fsync syncfs rename unlink; do
		count=$(grep -c "^$calls" trace)
		for fault in $faults; do
			for ((step = 1; step <= count; step++)); do
				echo "$fault in $calls $step"
				restart
				injected "/^$calls" "$fault:when=$step" merge -j 1 "$@" || proftool merge "$@"
				"$check"
			done
		done
	done
}

is_moved_once() {
	same_files total want
	equal "$(find run -type f)" ""
}

test_each_run_counts_once_wherever_a_call_fails() {
	at_each_step error=ENOSPC is_moved_once --append --remove-inputs run -o total
}

test_each_run_counts_once_wherever_a_call_is_stopped() {
	at_each_step "signal=TERM signal=KILL" is_moved_once --append --remove-inputs run -o total
}

test_each_run_counts_once_if_the_output_is_an_input() {
	at_each_step signal=KILL is_moved_once --remove-inputs total run -o total
}

is_added_once() {
	same_files run start/run
	# The very last step deletes the lock file. A call stopped there has done all its work.
	[ "$calls $step" = "unlink $count" ] || same_files total want
}

test_each_run_counts_once_if_the_inputs_stay() {
	at_each_step "error=EIO signal=KILL" is_added_once --append run -o total
}

test_a_call_that_is_stopped_while_it_undoes_another_does_no_harm() {
	needs strace
	make_folders
	for step in 1 2 3; do
		restart
		injected /^rename signal=KILL:when=6 merge -j 1 --append --remove-inputs run -o total || true
		injected /^rename "signal=KILL:when=$step" merge -j 1 --append --remove-inputs run -o total || true
		proftool merge --append --remove-inputs run -o total
		is_moved_once
	done
}

test_a_failed_rename_leaves_the_total_as_it_was() {
	needs strace
	make_folders
	restart
	refuses "cannot replace" injected /^rename error=EIO:when=6 merge -j 1 --append run -o total
	rmdir total/deep
	diff -r total start/total
	[ ! -e .proftool-total.lock ]
}

test_inputs_are_not_deleted_for_a_total_that_is_gone() {
	needs strace
	make_folders
	restart
	injected /^unlink signal=KILL:when=1 merge -j 1 --append --remove-inputs run -o total || true
	find total -type f -delete
	proftool merge --append --remove-inputs run -o total
	diff -r total start/run
}

test_new_files_are_on_disk_before_any_old_one_goes() {
	needs strace
	make_folders
	restart
	ASAN_OPTIONS=detect_leaks=0 strace -o trace -e 'trace=/^(syncfs|rename|unlink)' \
		"$PROFTOOL" merge -j 1 --append --remove-inputs run -o total
	equal "$(grep -oE '^(syncfs|rename|unlink)' trace | uniq | xargs)" "syncfs rename syncfs unlink"
}

test_files_that_are_no_inputs_are_not_replaced() {
	make_folders
	restart
	refuses "only copy" proftool merge --remove-inputs run -o total
	truncate -s 100 total/gcc12-pgo.gcda
	refuses "would lose data" proftool merge --remove-inputs --failure-mode=warn total run -o total
	cmp total/gcc10-pgo.gcda start/total/gcc10-pgo.gcda
	diff -r run start/run
}

test_an_input_inside_the_total_is_not_dropped_in_silence() {
	make_folders
	restart
	quietly proftool merge --append total -o total
	mv run total
	warns "total/run/gcc12-pgo.gcda: not added" proftool merge --append total/run -o total
}
