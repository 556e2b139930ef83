# shellcheck shell=bash
# After merge --append or --remove-inputs, all that the inputs and the old total held is in the
# output, or in a file that is still there. SEED and ROUNDS in the environment try other cases.
#
# Each piece of data in a generated profile has a mark of its own, 77RRPP for run RR and piece PP,
# as its count or in its name. So what a file holds can be told without asking the merge.

sometimes() {
	((RANDOM % 3 == 0))
}

# Sets $picked to one of the arguments. A subshell would not advance $RANDOM.
pick() {
	shift $((RANDOM % $#))
	picked=$1
}

# shared_counters RUN SIZE: the counters of a function to which each run adds in another place.
shared_counters() {
	for ((i = 0; i < $2; i++)); do
		echo $((i == $1 - 10 ? 77${1}00 : 0))
	done
}

make_instr() {
	local mark=77$1 size=$((RANDOM % 6 ? 4 : 5))
	echo :ir
	if sometimes; then
		printf ':temporal_prof_traces\n1\n1\n%s\nf%s\n\n' "${mark}01" "${mark}02"
	fi
	printf 'f%s\n1\n1\n%s\n\n' "${mark}02" "${mark}03"
	printf 'shared\n1\n%s\n%s\n\n' $size "$(shared_counters "$1" $size)"
	printf 'folder%s/a.c;static\n1\n%s\n%s\n\n' $((size % 2)) $size "$(shared_counters "$1" $size | sed 's/00$/04/')"
	if sometimes; then
		printf 'bits%s\n1\n1\n1\n$%s\n0x%s\n\n' "$1" 1 "$1"
	fi
	if sometimes; then
		printf 'calls%s\n1\n1\n1\n2\n0\n1\n1\nshared:%s\n2\n1\n1\n_ZTV%s:%s\n\n' "$1" "$mark"{05,06,07}
	fi
}

make_memprof() {
	local mark=77$1 frame="{ Function: f$1, LineOffset: 1, Column: 1, IsInlineFrame: false }"
	printf -- '---\nHeapProfileRecords:\n  - GUID: f%s\n    AllocSites:\n' "$1"
	printf '      - Callstack: [%s]\n        MemInfoBlock:\n          TotalSize: %s\n' "$frame" "${mark}01"
	if sometimes; then
		printf '          MaxSize: %s\n' "${mark}02"
	fi
	if sometimes; then
		printf '    CallSites:\n      - Frames: [%s]\n        CalleeGuids: [0x%s]\n' "$frame" "${mark}03"
	fi
	if sometimes; then
		printf 'DataAccessProfiles:\n  SampledRecords: [{Symbol: s%s, AccessCount: %s}]\n' "$1" "${mark}04"
	fi
}

make_sample() {
	local mark=77$1
	printf 'f%s:9:%s\n 1: %s shared:%s\n' "$mark"{01,02,03,04}
	if sometimes; then
		printf ' 2: vtables _ZTV%s:%s\n' "$1" "${mark}05"
	fi
	if sometimes; then
		printf ' 3: inlined:9\n  1: %s\n' "${mark}06"
	fi
	printf 'shared:9:0\n %s: %s\n' "$1" "${mark}07"
}

# Prints numbers as little-endian words.
words() {
	for word; do
		printf -v bytes '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24))
		printf '%b' "$bytes"
	done
}

make_gcda() {
	words 0x67636461 0x4232322a 1 0 0xa1000000 8 1 1
	words 0x01000000 12 1 1 $((RANDOM % 5 ? 1 : 2)) 0x01a10000 32
	for count in $(shared_counters "$1" 4); do
		words "$count" 0
	done
	words 0
}

# Prints the marks in a profile, by way of reports that leave nothing out.
marks() {
	case $kind in
	gcda) proftool show --all-functions --counts "$1" ;;
	sample)
		proftool merge --text "$1"
		proftool show --show-prof-sym-list "$1" || true
		;;
	instr) proftool merge --text --keep-vtable-symbols "$1" ;;
	memprof)
		proftool merge --text --keep-vtable-symbols "$1"
		proftool show --memory "$1" || true
		;;
	esac 2>/dev/null | { grep -oE '77[0-9]{4}|^0x1[0-9]$' || true; } | sort -u
}

# Prints the marks in all files of the job. Each content is read once, which halves the test's time.
all_marks() {
	for file in runs/* total; do
		[ -e "$file" ] || continue
		known=marks-$(cksum <"$file")
		[ -e "$known" ] || marks "$file" >"$known"
		cat "$known"
	done | sort -u
}

# make_input RUN FILE: a profile of $kind, in any of its encodings.
make_input() {
	local source=$kind
	if [ "$kind" = memprof ] && sometimes; then
		source=instr
	fi
	"make_$source" "$1" >"$2"
	case $source in
	instr) pick '' '--llvm=22 --keep-vtable-symbols' --llvm=17 ;;
	memprof) pick '' '--memprof-version=4 --memprof-full-schema' --memprof-version=3 ;;
	sample)
		echo "symbol77${1}08" >symbols
		pick '' --binary --gcc --use-md5 '--prof-sym-list=symbols --extbinary-write-vtable-type-prof'
		;;
	gcda) picked='' ;;
	esac
	# shellcheck disable=SC2086 # It holds several words.
	[ -z "$picked" ] || proftool merge $picked "$2" -o "$2" 2>/dev/null
}

pick_flags() {
	pick --remove-inputs '--append --remove-inputs' '--append --remove-inputs' --append
	flags=$picked
	pick '' --failure-mode=all
	flags+=" $picked"
	[ "$kind" != gcda ] || return 0
	pick '' '' '' --function=shared --no-function=f7711 --function=.
	flags+=" $picked"
	case $kind in
	instr) pick '' --text --llvm={9,15,17,18,19,22} --write-prev-version --sparse \
		'--prefix-map=folder0=new --prefix-map=folder1=new' ;;
	memprof) pick '' --text --llvm={18,20,22} --memprof-version={2,3,4} --memprof-full-schema ;;
	sample) pick '' --text --binary --gcc --use-md5 --llvm={12,22} --drop-profile-symbol-list \
		--output-size-limit=330 ;;
	esac
	flags+=" $picked"
}

one_round() {
	local flags status=0
	rm -rf runs total
	mkdir runs
	pick_flags
	if [[ $flags == *append* ]] || sometimes; then
		make_input 10 total
	fi
	for run in 11 12 13; do
		make_input $run "runs/$run"
	done
	all_marks >held
	[ -s held ]
	# shellcheck disable=SC2086 # It holds several words.
	proftool merge $flags runs/* -o total 2>stderr || status=$?
	((status <= 1))
	all_marks >kept
	local lost
	lost=$(comm -23 held kept | xargs)
	[ -z "$lost" ] || fail "round $round of $kind lost $lost with $flags"$'\n'"$(cat stderr)"
	[ -e runs/11 ] || compgen -G 'runs/11.*' >/dev/null || deleted=$((deleted + 1))
}

nothing_is_lost() {
	local kind=$1 deleted=0 round
	RANDOM=${SEED:-1}
	for ((round = 0; round < ${ROUNDS:-16}; round++)); do
		one_round
	done
	((deleted > 0)) || fail "no input was ever deleted, so the test shows nothing"
}

test_no_instrumentation_data_is_lost() {
	nothing_is_lost instr
}

test_no_memprof_data_is_lost() {
	nothing_is_lost memprof
}

test_no_sample_data_is_lost() {
	nothing_is_lost sample
}

test_no_gcda_data_is_lost() {
	nothing_is_lost gcda
}

# Two runs, and a total unless $1 is "first".
start_job() {
	rm -rf job
	mkdir -p job/runs
	[ "$1" = first ] || printf 'f\n1\n1\n100\n' >job/total
	printf 'f\n1\n1\n1\n\ng\n1\n1\n1\n' >job/runs/a
	# Its g does not fit, so this one is renamed instead of deleted.
	printf 'f\n1\n1\n10\n\ng\n1\n2\n7\n7\n' >job/runs/b
}

# Stops or fails the first such call, then the second and so on, and repeats the command each time.
interrupt_each() {
	local call=$1 fault=$2 start=$3 wanted=$4 n
	local command=(merge -j1 --text --append --remove-inputs job/runs -o job/total)
	for ((n = 1; ; n++)); do
		start_job "$start"
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -f -o trace -e "trace=$call" \
			-e "inject=$call:$fault:when=$n" "$PROFTOOL" "${command[@]}" 2>/dev/null || true
		proftool "${command[@]}" 2>stderr
		equal "$call $fault $n: $(grep -v '^[#:]' job/total | xargs)" \
			"$call $fault $n: f 1 1 $wanted g 1 1 1"
		equal "$(echo job/runs/*)" "$(echo job/runs/b.*.proftool-kept)"
		contains job/runs/b.*.proftool-kept 7
		grep -qE 'INJECTED|SIGTERM|SIGKILL' trace || break
	done
	((n > 1)) || fail "the command never calls $call"
}

interrupt_every_change() {
	needs strace
	for call in write pwrite64 ftruncate fsync /^rename /^unlink; do
		interrupt_each $call "$1" later 111
	done
	for call in /^rename /^unlink; do
		interrupt_each $call "$1" first 11
	done
}

test_each_run_counts_once_whichever_change_fails() {
	interrupt_every_change error=ENOSPC
}

test_each_run_counts_once_wherever_the_call_is_cancelled() {
	interrupt_every_change signal=TERM
}

test_each_run_counts_once_wherever_the_call_is_killed() {
	interrupt_every_change signal=KILL
}
