# shellcheck shell=bash
# What every command-line test may use.

proftool() {
	"$PROFTOOL" "$@"
}

# link_as NAME: makes ./NAME run proftool under that name.
link_as() {
	ln -s "$PROFTOOL" "$1"
}

fail() {
	echo "$*" >&2
	return 1
}

skip() {
	echo "$*"
	exit 77
}

# Skips the test unless the programs are installed. In CI their absence is a failure.
needs() {
	local program
	for program in "$@"; do
		[[ $program != @(strace|script) ]] || needs_linux
		command -v "$program" >/dev/null && continue
		echo "$program is not installed"
		[ -z "${CI:-}" ] || exit 1
		exit 77
	done
}

# contains FILE TEXT
contains() {
	grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -n 20 "$1")"
}

# lacks FILE TEXT
lacks() {
	[ -e "$1" ] || fail "there is no $1" || return
	! grep -qF -- "$2" "$1" || fail "$1 holds '$2':"$'\n'"$(head -n 20 "$1")"
}

# equal GOT WANTED
equal() {
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# refuses TEXT COMMAND...: it exits 1 with an error that holds TEXT, which is left in ./stderr.
refuses() {
	local text=$1 status=0
	shift
	"$@" 2>stderr || status=$?
	[ "$status" = 1 ] || fail "exit status $status, not 1: $*"$'\n'"$(cat stderr)"
	contains stderr error
	contains stderr "$text"
}

# warns TEXT COMMAND...: it succeeds with a warning that holds TEXT, which is left in ./stderr.
warns() {
	local text=$1
	shift
	"$@" 2>stderr || fail "it failed: $*"$'\n'"$(cat stderr)"
	contains stderr warning
	contains stderr "$text"
}

# misses TEXT COMMAND...: it exits 2, and says why.
misses() {
	local text=$1 status=0
	shift
	"$@" >report 2>stderr || status=$?
	equal "$status" 2
	contains stderr "$text"
}

# quietly COMMAND...: it succeeds with nothing on standard error.
quietly() {
	"$@" 2>stderr || fail "it failed: $*"$'\n'"$(cat stderr)"
	[ ! -s stderr ] || fail "it was not quiet: $*"$'\n'"$(cat stderr)"
}

# Skips a test that looks at the process itself, which an emulator would disturb.
needs_native() {
	[ -z "${EMULATED:-}" ] || skip 'it does not apply under an emulator'
}

# Skips a test that needs what Windows lacks, such as signals, named pipes and permission bits.
needs_posix() {
	[ -z "${WINDOWS_PROGRAM:-}" ] || skip 'it does not apply to Windows'
}

# record NAME HASH COUNT...: prints one function of a text profile.
record() {
	printf '%s\n' "$1" "$2" $(($# - 2)) "${@:3}" ''
}

needs_linux() {
	needs_posix
	[[ $OSTYPE == linux* ]] || skip 'it applies only to Linux'
}

mkfifo() {
	needs_posix
	command mkfifo "$@"
}

# The current folder as the program's system spells it.
here() {
	if [ -z "${WINDOWS_PROGRAM:-}" ]; then
		pwd -P
	elif command -v cygpath >/dev/null; then
		cygpath -w "$PWD"
	else
		echo "Z:${PWD//\//\\}"
	fi
}

# functions COUNT [COUNTERS]: prints a text profile of f0, f1 and so on, with each counter 1.
functions() {
	awk -v count="$1" -v counters="${2:-1}" 'BEGIN {
		for (i = 0; i < count; i++) {
			printf "f%d\n1\n%d\n", i, counters
			for (k = 0; k < counters; k++) print 1
			print ""
		}
	}'
}

# injected SYSCALLS FAULT ARGUMENTS...: runs proftool with strace's fault in those system calls.
injected() {
	local calls=$1 fault=$2
	shift 2
	# LeakSanitizer does not work under a tracer.
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -f -o /dev/null -e "trace=$calls" \
		-e "inject=$calls:$fault" "$PROFTOOL" "$@"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
	for _ in {1..3000}; do
		"$@" && return
		sleep 0.01
	done
	fail "it never came true: $*"
}

# Skips a test that reads debug info if proftool was built with WITH_ELF=0.
needs_elf() {
	proftool show --debug-info="$DATA/correlate/dwarf.debug" >/dev/null 2>.elf || true
	if grep -q WITH_ELF=0 .elf; then
		skip 'this build cannot read debug info'
	fi
	rm .elf
}

# recipe PAGE HEADING: prints the first block of code under that heading of a page in docs/.
recipe() {
	sed -n "/^## $2/,/^## [^$]/p" "$ROOT/docs/$1" | awk '/^```/ { blocks++; next } blocks == 1'
}

# Skips a test unless perf can record here, and the other programs are installed.
needs_recording() {
	needs perf "$@"
	perf record -N -e cpu-clock:u -o trial.data true >trial.log 2>&1 ||
		skip "perf cannot record here: $(grep -v '^Error:$' trial.log | head -n 1)"
}
