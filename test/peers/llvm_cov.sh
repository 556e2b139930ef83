# shellcheck shell=bash
# From fresh builds and their raw runs, `cov` prints what llvm-cov 22 prints after a merge.

SOURCES=$DATA/mapping/src
COVERAGE=(-fprofile-instr-generate -fcoverage-mapping)

# agrees PROGRAM ARGUMENTS...: with the runs in runs/.
agrees() {
	local program=$1
	shift
	llvm-cov-22 "$@" "$program" -instr-profile=merged.profdata >theirs
	quietly proftool cov "$@" "$program" -instr-profile=runs >ours
	test -s ours
	cmp ours theirs
}

# all_reports_agree N PROGRAM: runs the program, which clang-N built, and compares.
all_reports_agree() {
	rm -rf runs
	for argument in 1 3 7; do
		LLVM_PROFILE_FILE=runs/$argument.profraw "$2" "$argument" >/dev/null || true
	done
	"llvm-profdata-$1" merge runs -o merged.profdata
	agrees "$2" report -show-mcdc-summary -show-instantiation-summary
	agrees "$2" export
	agrees "$2" export -format=lcov
	agrees "$2" show -show-expansions -show-branches=count -show-mcdc -show-line-counts-or-regions
}

test_templates_under_three_releases() {
	for release in 16 19 22; do
		needs "clang++-$release" "llvm-profdata-$release" llvm-cov-22
		"clang++-$release" "${COVERAGE[@]}" "$SOURCES"/shapes/*.cpp -o shapes
		all_reports_agree "$release" ./shapes
	done
}

test_mcdc_in_our_own_code() {
	needs clang-22 llvm-profdata-22 llvm-cov-22
	cat >main.c <<-'END'
		#include "model/coverage/source_path.h"
		int main(int argc, char **argv)
		{
			struct buffer out = {0};
			source_path_put_joined(&out, span_of("/a/./b//.."), span_of(argv[argc - 1]));
			source_path_put_clean(&out, span_of("../c/../../d/"));
			return !source_path_is_absolute(buffer_span(&out));
		}
	END
	clang-22 "${COVERAGE[@]}" -fcoverage-mcdc -I"$ROOT/lib" -D_GNU_SOURCE -ffunction-sections \
		-Wl,--unresolved-symbols=ignore-all -no-pie -static main.c \
		"$ROOT"/lib/base/{buffer,memory,span}.c "$ROOT/lib/model/coverage/source_path.c" \
		"$ROOT"/lib/os/posix/*.c -o paths
	all_reports_agree 22 ./paths
	contains ours 'Pair: covered'
}

# grcov asks rustc for the sysroot, and runs the two tools that it finds there.
test_grcov_reports_the_same_through_both_links() {
	needs grcov clang-22 llvm-profdata-22 llvm-cov-22
	clang-22 "${COVERAGE[@]}" "$SOURCES"/calc/*.c -o calc
	LLVM_PROFILE_FILE=runs/1.profraw ./calc 3 >/dev/null || true
	cat >rustc <<-END
		#!/bin/sh
		[ "\$1" = --print ] && echo "$PWD/sysroot" && exit
		printf 'rustc 1.80.0\nbinary: rustc\ncommit-hash: unknown\ncommit-date: unknown\n'
		printf 'host: here\nrelease: 1.80.0\n'
	END
	chmod +x rustc
	local tools=sysroot/lib/rustlib/here/bin
	mkdir -p $tools
	for tool in llvm-profdata llvm-cov; do ln -s "$(command -v $tool-22)" $tools/$tool; done
	RUSTC=$PWD/rustc grcov runs --binary-path calc --branch -t lcov -o theirs
	for tool in llvm-profdata llvm-cov; do ln -sf "$PROFTOOL" $tools/$tool; done
	RUSTC=$PWD/rustc grcov runs --binary-path calc --branch -t lcov -o ours
	contains ours BRDA:
	diff <(sort ours) <(sort theirs)
}
