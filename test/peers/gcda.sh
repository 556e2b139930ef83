# shellcheck shell=bash
# Merged folders against what the real runtimes accumulate, and what GCC's tools make of them.

write_program() {
	mkdir -p lib
	cat >lib/steps.c <<-'END'
		#include <string.h>
		static int halve(int x) { return x / 2; }
		static int triple(int x) { return 3 * x + 1; }
		int never(int x) { return x ? halve(x) : 7; }
		int (*pick(int x))(int) { return x % 2 ? triple : halve; }
		unsigned rest(unsigned x, unsigned by) { return x % by; }
		void copy(char *to, const char *from, unsigned size) { memcpy(to, from, size); }
	END
	cat >main.c <<-'END'
		#include <stdlib.h>
		int (*pick(int x))(int);
		unsigned rest(unsigned x, unsigned by);
		void copy(char *to, const char *from, unsigned size);
		int main(int argc, char **argv)
		{
			static char from[256], to[256];
			for (int x = atoi(argv[argc - 1]); x > 1; x = pick(x)(x))
				copy(to, from, rest(x, 1 + x % 97));
			return 0;
		}
	END
}

# build_and_run COMPILER FLAGS...: leaves single runs in 27, 97 and 871, and their sum in "runtime".
build_and_run() {
	write_program
	"$@" -c main.c -o main.o
	"$@" -c lib/steps.c -o lib/steps.o
	"$@" -no-pie main.o lib/steps.o -o program
	local depth start
	depth=$(pwd -P | tr -cd / | wc -c)
	for start in 27 97 871; do
		GCOV_PREFIX=$PWD/$start GCOV_PREFIX_STRIP=$depth ./program "$start"
		GCOV_PREFIX=$PWD/runtime GCOV_PREFIX_STRIP=$depth ./program "$start"
	done
	quietly proftool merge 27 97 871 -o merged
	[ -s merged/lib/steps.gcda ]
}

check_coverage() {
	needs "gcc-$1" "gcov-$1" "gcov-tool-$1"
	build_and_run "gcc-$1" --coverage
	diff -r merged runtime
	for folder in merged runtime; do
		cp -r "$folder"/. .
		"gcov-$1" --stdout --branch-counts --branch-probabilities main.c lib/steps.c >"$folder.txt"
	done
	contains merged.txt "function main called 3"
	cmp merged.txt runtime.txt
	quietly proftool show --top-n lib >report
	contains report "triple (steps.gcda)"

	"gcov-tool-$1" merge 27 97 -o theirs
	quietly proftool gcov-tool merge 27 97 -o ours
	diff <(proftool show --counts theirs) <(proftool show --counts ours)
}

check_feedback() {
	needs "gcc-$1"
	build_and_run "gcc-$1" -O2 -fprofile-generate
	diff -r merged runtime
	quietly proftool merge --weighted-input=5,27 97 871 -o weighted
	for folder in merged weighted; do
		cp -r "$folder"/. .
		for unit in main lib/steps; do
			quietly "gcc-$1" -O2 -fprofile-use -Wall -Werror -c "$unit.c" -o "$unit.o"
		done
	done
}

test_gcc_11_coverage() {
	check_coverage 11
}

test_gcc_12_coverage() {
	check_coverage 12
}

test_gcc_11_feedback() {
	check_feedback 11
}

test_gcc_12_feedback() {
	check_feedback 12
}

test_clang_goes_on_from_a_merged_folder() {
	needs clang-22
	build_and_run clang-22 --coverage
	cp -r merged/. .
	quietly ./program 27
	quietly proftool merge 27 97 871 27 -o four
	cmp main.gcda four/main.gcda
}
