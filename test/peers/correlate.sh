# shellcheck shell=bash
# Fresh binaries of clang 22 correlate to what llvm-profdata makes of them.

# correlates_alike MERGE_FLAG COMPILER_FLAGS...
correlates_alike() {
	local flag=$1
	shift
	needs clang-22 llvm-profdata-22
	clang-22 "$@" "$DATA/demo/primes.c" -o primes
	for limit in 100 2000 30000; do
		LLVM_PROFILE_FILE=$limit.profraw ./primes "$limit" >/dev/null
	done
	proftool merge --llvm=22 "$flag=primes" ./*.profraw -o ours
	llvm-profdata-22 merge -j 1 "$flag=primes" ./*.profraw -o theirs 2>/dev/null
	cmp ours theirs
}

test_debug_info_in_each_form() {
	for debug in -gdwarf-4 -gdwarf-5 -gz=zlib -gdwarf64; do
		correlates_alike --debug-info -O2 -g "$debug" -fprofile-instr-generate \
			-mllvm -profile-correlate=debug-info
		proftool show --show-format=yaml --debug-info=primes |
			diff - <(llvm-profdata-22 show --show-format=yaml --debug-info=primes 2>/dev/null)
	done
}

test_split_debug_info() {
	needs clang-22
	for debug in -gsplit-dwarf -g; do
		clang-22 -O2 -g "$debug" -fprofile-instr-generate -mllvm -profile-correlate=debug-info \
			"$DATA/demo/primes.c" -o primes
		LLVM_PROFILE_FILE=run.profraw ./primes 100 >/dev/null
		proftool merge --text --debug-info=primes run.profraw -o "with$debug"
	done
	cmp with-gsplit-dwarf with-g
}

test_sections() {
	correlates_alike --binary-file -O2 -fprofile-instr-generate -fcoverage-mapping \
		-mllvm -profile-correlate=binary
}
