# shellcheck shell=bash
# Faults of the machine. Each leaves the old output whole, and no temporary file.

prepare() {
	mkdir out
	echo old >out/result
	functions "$1" >input
}

nothing_changed() {
	equal "$(ls -A out)" result
	equal "$(cat out/result)" old
}

# fail_each CALLS ERROR FLAGS...: makes the first of those calls fail, then the second, and so on.
# It leaves the number of failed runs in $failures.
fail_each() {
	local calls=$1 error=$2 n count
	shift 2
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -o trace -e "trace=$calls" \
		"$PROFTOOL" merge -j 1 "$@" input -o wanted
	count=$(grep -c '^[a-z]' trace)
	failures=0
	for ((n = 1; n <= count; n++)); do
		if injected "$calls" "error=$error:when=$n" merge -j 1 "$@" input -o out/result 2>stderr; then
			cmp out/result wanted # That call was not about the output.
			echo old >out/result
		elif grep -q 'error: out/result: cannot' stderr; then
			failures=$((failures + 1))
		fi
		nothing_changed
	done
}

test_any_failed_write_leaves_the_old_output() {
	needs strace
	prepare 20000
	for format in --text --binary; do
		fail_each write ENOSPC $format
		[ "$failures" -ge 2 ]
	done
}

test_a_failed_close_or_rename_leaves_the_old_output() {
	needs strace
	prepare 10
	fail_each close EIO
	equal "$failures" 1
	fail_each /^rename EXDEV
	equal "$failures" 1
}

test_a_failed_write_replaces_no_file_of_a_folder() {
	needs strace
	needs_native
	cp -r "$DATA/gcda/runs/a" out
	for n in {1..8}; do
		refuses 'No space left' injected write "error=ENOSPC:when=$n" \
			merge -j 1 out "$DATA/gcda/runs/b" -o out
		diff -r out "$DATA/gcda/runs/a"
	done
}

test_a_signal_while_threads_write_a_folder_leaves_no_temporary_file() {
	needs strace
	needs_native
	mkdir run
	tee run/{1..200}.gcda <"$DATA/gcda/runs/a/gcc12-pgo.gcda" >/dev/null
	for n in 1 10 40; do
		injected write "signal=TERM:when=$n" merge -j 4 run -o out 2>stderr || true
		contains stderr SIGTERM
		equal "$(ls -A out)" ""
	done
}

test_a_full_device_and_a_size_limit_are_errors() {
	needs_posix
	prepare 1000
	refuses '/dev/full: cannot write: No space left' proftool merge input -o /dev/full
	(
		ulimit -f 4
		refuses 'out/result: cannot write: File too large' proftool merge input -o out/result
	)
	nothing_changed
}

has_temporary() {
	compgen -G 'out/.proftool-*.tmp' >/dev/null
}

test_a_signal_leaves_no_temporary_file_and_no_lock() {
	mkdir out
	functions 10 | tee input >out/result
	mkfifo gate
	set -m # Otherwise a job in the background ignores SIGINT.
	ulimit -c 0
	for signal in INT TERM HUP QUIT ALRM USR1 USR2 XCPU VTALRM ABRT; do
		env --default-signal "$PROFTOOL" merge --append input gate -o out/result 2>stderr &
		eventually has_temporary
		kill -$signal $!
		status=0
		wait $! || status=$?
		equal "$(kill -l $status)" $signal
		contains stderr "SIG$signal"
		equal "$(ls -A out)" result
		cmp out/result input
	done
}

test_a_kill_at_any_moment_leaves_a_whole_output() {
	RANDOM=1
	prepare 50000
	start=${EPOCHREALTIME/./}
	proftool merge input input -o wanted
	span=$((${EPOCHREALTIME/./} - start))
	for _ in {1..12}; do
		"$PROFTOOL" merge input input -o out/result &
		delay=$((span * RANDOM / 32768))
		sleep "$((delay / 1000000)).$(printf %06d $((delay % 1000000)))"
		kill -KILL $! 2>/dev/null || true
		wait $! || true
		cmp -s out/result wanted || equal "$(cat out/result)" old
		echo old >out/result
	done
}

test_a_closed_pipe_ends_a_report_quietly() {
	functions 50000 >input
	for flag in --all-functions --json; do
		status=0
		proftool show $flag input 2>stderr | true || status=$?
		equal "$status $(cat stderr)" '141 '
	done
}

test_an_output_that_is_a_mount_point_is_written_in_place() {
	needs strace
	prepare 10
	functions 1000 >out/result
	injected /^rename error=EBUSY merge input -o out/result
	proftool merge input | cmp - out/result
	equal "$(ls -A out)" result
}

test_a_replaced_output_keeps_its_owner_and_permissions() {
	needs_posix
	prepare 10
	chmod 640 out/result
	chown 1:1 out/result 2>/dev/null || chgrp "$(id -G | awk '{ print $NF }')" out/result
	before=$(stat -c %u:%g:%a out/result)
	proftool merge input -o out/result
	equal "$(stat -c %u:%g:%a out/result)" "$before"
}

test_a_closed_pipe_is_an_error_for_a_profile() {
	functions 50000 >input
	{ refuses 'standard output: cannot write: Broken pipe' proftool merge --text input; } | true
}

test_warnings_do_not_reach_the_output_when_standard_error_is_closed() {
	needs_native
	functions 1 1 >one
	functions 1 2 >two
	proftool merge --text one two -o out 2>&-
	lacks out warning
	refuses 'standard output: cannot write' proftool merge --text one >&-
}

test_few_descriptors_are_enough_and_too_few_are_an_error() {
	needs_native
	prepare 10
	mkdir many
	tee many/{1..200} <input >/dev/null
	(ulimit -n 16 && proftool merge -j 2 many -o enough)
	needs strace
	refuses '' injected /^open "error=EMFILE:when=100+" \
		merge -j 1 --failure-mode=warn many -o out/result
	grep -E 'Too many open files|No file descriptors available' stderr # glibc, musl
	nothing_changed
}

test_refused_threads_are_done_without() {
	needs strace
	needs_native
	prepare 20000
	quietly injected /^clone error=EAGAIN merge -j 4 input input -o got
	proftool merge input input -o - | cmp - got
}

test_running_out_of_memory_is_not_taken_for_a_bad_input() {
	needs_native
	prepare 1
	# A sanitizer cannot start under a limit on addresses, so it has a limit of its own.
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:allocator_may_return_null=1:max_allocation_size_mb=32
	grep -q __asan_init "$PROFTOOL" || ulimit -v 100000
	refuses 'out of memory' proftool merge -j 1 --failure-mode=warn input <(yes :ir) -o out/result
	nothing_changed
}

# The input is mapped to learn its kind, and parsed after the remapping file, which is a gate.
test_an_input_that_shrinks_while_it_is_mapped_is_an_error() {
	needs_native
	prepare 1
	mkfifo gate
	# Cut inside the last page, the rest reads as zeros; cut before that, the pages are gone.
	for cut in 8 200000; do
		{ cat "$DATA/instr/clang22/ir.1.profraw" && head -c 300000 /dev/zero; } >input
		"$PROFTOOL" merge --failure-mode=warn --remapping-file=gate input -o out/result 2>stderr &
		eventually grep -q "$PWD/input" /proc/$!/maps
		truncate -s "-$cut" input
		: >gate
		status=0
		wait $! || status=$?
		equal $status 1
		contains stderr 'input: truncated while it was being read'
		nothing_changed
	done
}
