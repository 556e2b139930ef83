# shellcheck shell=bash
# shellcheck source=test/install_helpers.sh
source "$ROOT/test/install_helpers.sh"

test_a_staged_install_names_only_the_prefix_and_uninstall_leaves_nothing() {
	project_make install DESTDIR="$PWD/the stage" PREFIX=/opt/p
	cd 'the stage/opt/p' || return
	ls bin/proftool include/proftool.h lib/libproftool.{a,so,so.0} share/man/man1/proftool{,-merge}.1 \
		share/{bash-completion/completions/proftool,zsh/site-functions/_proftool} \
		share/fish/vendor_completions.d/proftool.fish
	equal "$(readlink libexec/proftool/llvm-profdata)" ../../bin/proftool
	libexec/proftool/llvm-profdata --version
	contains lib/pkgconfig/proftool.pc libdir=/opt/p/lib
	cd ../../.. || return
	project_make uninstall DESTDIR="$PWD/the stage" PREFIX=/opt/p
	equal "$(find . ! -type d)" ''
}

test_the_links_stand_in_for_both_tools() {
	install_here
	copy_runs
	PATH=$PWD/prefix/libexec/proftool:$PATH
	merges_and_shows llvm-profdata
	gcov-tool rewrite -s 2 "$DATA/gcda/runs/a" -o doubled
	test -s doubled/gcc12-pgo.gcda
}

test_both_libraries_export_the_header_and_nothing_else() {
	install_here
	grep -oE '\bproftool_[a-z_]+\(' prefix/include/proftool.h | tr -d '(' | grep -v _handler | sort >declared
	nm -gj --defined-only prefix/lib/libproftool.a | grep -v -e : -e '^$' | sort | diff declared -
	nm -Dj --defined-only prefix/lib/libproftool.so | sort | diff declared -
	readelf -d prefix/lib/libproftool.so >dynamic
	contains dynamic 'soname: [libproftool.so.0]'
}

test_the_library_example_writes_what_the_program_does() {
	needs pkg-config
	install_here
	run_example 'The library' >printed
	grep -q '^main 0x[0-9a-f]*: [0-9]' printed
	proftool merge "$DATA"/instr/clang22/ir.*.profraw | cmp - examples/library/build/total.profdata
}

test_the_example_links_statically_from_cxx() {
	needs c++ pkg-config
	install_here
	rm prefix/lib/libproftool.so*
	# shellcheck disable=SC2046 # One word for each flag.
	c++ -Wall -Wextra -Wpedantic -Werror -x c++ "$ROOT/examples/library/sum.c" \
		$(pkg-config --static --cflags --libs proftool) -o sum
	./sum total "$DATA"/instr/bad/cut-in-header.profraw "$DATA"/instr/clang22/ir.1.profraw 2>stderr
	contains stderr truncated
	proftool merge "$DATA"/instr/clang22/ir.1.profraw | cmp - total
}

test_the_header_is_plain_c89() {
	cc -std=c89 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c "$ROOT/lib/proftool.h"
}

survives_exhaustion() {
	mkdir run
	(cd run && ../exhaustion "$@") >printed 2>&1 || fail "$*: $(cat printed)"
	equal "$(cat printed)$(ls -A run)" sum
	proftool merge ${BINARY:+"--profiled-binary=$BINARY"} "${@/#/--weighted-input=2,}" | cmp - run/sum
	rm -r run
}

test_the_host_survives_the_failure_of_any_allocation() {
	needs pkg-config
	install_here
	rm prefix/lib/libproftool.so*
	local leaks=-fsanitize=leak
	cc $leaks -x c - -o probe <<<'int main(void) { return 0; }' 2>/dev/null && ./probe || leaks=
	# shellcheck disable=SC2046 # One word for each flag.
	cc $leaks "$ROOT/test/library/exhaustion.c" $(pkg-config --static --cflags --libs proftool) \
		-Wl,--wrap={malloc,calloc,realloc,posix_memalign} -o exhaustion
	gzip <"$DATA/instr/text/ir.proftext" >text.gz
	survives_exhaustion "$DATA"/instr/clang22/{ir.[12].profraw,vtable.profdata} "$PWD/text.gz"
	survives_exhaustion "$DATA"/gcda/runs/{a,abc}/gcc10-pgo.gcda
	printf 'main:35:1\n 1: 10 f:10\n 2: g:25\n  1: 25\n' >samples.txt
	proftool merge --compress-all-sections samples.txt -o samples.bin
	survives_exhaustion "$PWD"/samples.{txt,bin}
	survives_exhaustion "$DATA"/memprof/{basic.yaml,pool-v4.memprofdata}
	survives_exhaustion "$DATA"/gcda/notes/gcc-12.gcda
	needs_elf
	BINARY=$DATA/memprof/pool survives_exhaustion "$DATA"/memprof/pool-[ab].memprofraw
}

# completes WORD...: what bash offers for the last word.
completes() {
	COMP_WORDS=(proftool "$@") COMP_CWORD=$#
	_proftool
	echo "${COMPREPLY[*]}"
}

test_bash_completes_commands_flags_and_choices() {
	install_here
	# shellcheck source=/dev/null
	source prefix/share/bash-completion/completions/proftool
	equal "$(completes me)" merge
	equal "$(completes merge a.profraw --failure)" --failure-mode
	equal "$(completes merge --failure-mode =)" 'any all warn'
	equal "$(completes merge --failure-mode = w)" warn
	equal "$(completes merge --failure-mode w)" warn
	equal "$(completes merge -o '')" ''
	equal "$(completes cov ex)" export
	equal "$(completes cov export --skip-f)" --skip-functions
	equal "$(completes gcov-tool re)" rewrite
	equal "$(completes gcov-tool rewrite --s)" --scale
	equal "$(completes gcov-tool merge --s)" ''
}
