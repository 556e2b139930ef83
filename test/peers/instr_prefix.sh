# shellcheck shell=bash
# clang uses a profile for a source file that moved, once --prefix-map has rewritten it.

write_program() {
	mkdir -p "${1%/*}"
	cat >"$1" <<-'END'
		__attribute__((noinline)) static int twice(int n) { return 2 * n; }
		__attribute__((noinline)) static int thrice(int n) { return 3 * n; }
		int (*volatile steps[])(int) = {twice, thrice};
		int main(void)
		{
			int sum = 0;
			for (int i = 0; i < 5000; i++)
				sum += steps[i % 50 == 0](i);
			return sum == 0;
		}
	END
}

# optimize SOURCE PROFILE: leaves ./ir and ./remarks.
optimize() {
	clang-22 -O2 -fprofile-use="$2" -Rpass=pgo-icall-prom -S -emit-llvm "$1" -o ir 2>remarks
}

test_clang_finds_the_static_functions_and_call_targets_of_a_moved_file() {
	needs clang-22
	write_program "$PWD/old/steps.c"
	clang-22 -O2 -fprofile-generate "$PWD/old/steps.c" -o steps
	LLVM_PROFILE_FILE=run.profraw ./steps
	mv old new

	proftool merge run.profraw -o stale.profdata
	optimize "$PWD/new/steps.c" stale.profdata
	lacks ir '"function_entry_count", i64 4900'
	lacks remarks 'Promote indirect call'

	quietly proftool merge run.profraw --prefix-map="$PWD/old=$PWD/new" -o moved.profdata
	optimize "$PWD/new/steps.c" moved.profdata
	contains ir '"function_entry_count", i64 4900'
	contains ir '"function_entry_count", i64 100'
	contains remarks 'Promote indirect call to twice with count 4900'
}

test_a_workload_without_one_of_its_runs_is_the_other_run() {
	needs clang-22
	write_program ./steps.c
	clang-22 -O2 -fprofile-generate steps.c -o steps
	LLVM_PROFILE_FILE=one.profraw ./steps
	LLVM_PROFILE_FILE=two.profraw ./steps
	quietly proftool merge --text one.profraw two.profraw --subtract=two.profraw -o got
	proftool merge --text one.profraw | diff - got
}
