# shellcheck shell=bash
# ThreadSanitizer watches a merge that is large enough for every phase to use the threads.

test_the_binary_is_clean_under_thread_sanitizer() {
	needs clang-22
	make -s -C "$ROOT" -j2 BUILD=build/tsan CC=clang-22 CFLAGS='-O1 -g -fsanitize=thread' build/tsan/proftool
	for i in $(seq 12000); do
		echo "int f$i(int (*f)(int), int x) { return x > $((i % 9)) ? f(x) : 0; }"
	done >many.c
	cat >>many.c <<-'END'
		static int twice(int x) { return 2 * x; }
		int main(int argc, char **argv) { return f1(twice, argc + 1) + f9000(twice, argc) < 0; }
	END
	clang-22 -fprofile-generate many.c -o many
	for run in $(seq 12); do
		LLVM_PROFILE_FILE=$run.profraw ./many
	done
	# ThreadSanitizer cannot start under the widest address randomization.
	# shellcheck disable=SC2317 # quietly calls it.
	watched() { TSAN_OPTIONS=halt_on_error=1 setarch -R "$ROOT/build/tsan/proftool" "$@" -j 4; }
	quietly watched merge ./*.profraw "$DATA"/instr/clang22/ir.?.profraw -o sum
	quietly watched merge sum sum 1.profraw sum -o larger
	quietly watched merge --text larger -o text
	quietly watched show --all-functions --ic-targets --top-n text -o report
	quietly watched show --detailed-summary larger -o report
	quietly watched overlap sum larger -o report
	proftool merge -j 1 ./*.profraw "$DATA"/instr/clang22/ir.?.profraw -o - | cmp - sum
}
