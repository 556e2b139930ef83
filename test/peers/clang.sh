# shellcheck shell=bash
# Real compilers use what we merge with no flags.

# run_thrice N FLAGS...: builds the demo program with clang-N, and merges its runs with both tools.
run_thrice() {
	local release=$1
	shift
	needs "clang-$release" "llvm-profdata-$release" "llvm-cov-$release"
	rm -f ./*.profraw
	"clang-$release" -O2 "$@" "$DATA/demo/primes.c" -o primes
	for limit in 100 2000 30000; do
		LLVM_PROFILE_FILE=$limit.profraw ./primes "$limit" >/dev/null
	done
	quietly proftool merge ./*.profraw -o ours.profdata
	"llvm-profdata-$release" merge ./*.profraw -o theirs.profdata
}

# compiles_alike N FLAG: no warning, and the code that the compiler's own tool leads to.
compiles_alike() {
	for side in ours theirs; do
		cp "$side.profdata" used.profdata
		quietly "clang-$1" -O2 -Werror -Wprofile-instr-{unprofiled,out-of-date,missing} \
			"$2=used.profdata" -S -emit-llvm "$DATA/demo/primes.c" -o "$side.ll"
	done
	contains ours.ll branch_weights
	cmp ours.ll theirs.ll
}

test_clang_uses_an_ir_profile() {
	for release in 16 19 22; do
		run_thrice "$release" -fprofile-generate
		compiles_alike "$release" -fprofile-use
	done
}

test_clang_and_llvm_cov_use_a_front_end_profile() {
	for release in 16 19 22; do
		run_thrice "$release" -fprofile-instr-generate -fcoverage-mapping
		compiles_alike "$release" -fprofile-instr-use
		for side in ours theirs; do
			quietly "llvm-cov-$release" report primes -instr-profile="$side.profdata" >"$side.txt"
		done
		contains ours.txt TOTAL
		cmp ours.txt theirs.txt
	done
}
