# shellcheck shell=bash
# Fresh recordings of perf, and the compilers' use of their profiles.
# shellcheck source=test/install_helpers.sh
source "$ROOT/test/install_helpers.sh"

# is_hot FUNCTION BUILD_FOLDER COMPILER FLAGS...: both compilers give hot code its own section.
is_hot() {
	"${@:3}" -O2 -g -ffunction-sections -S -o "$2/app.s"
	contains "$2/app.s" ".text.hot.$1"
}

test_the_example_gives_clang_and_gcc_profiles_that_they_use() {
	needs_recording clang-22 gcc-12
	install_here
	ln -s "$(command -v clang-22)" prefix/bin/clang
	ln -s "$(command -v gcc-12)" prefix/bin/gcc
	run_example 'Sample-based PGO with perf' >printed
	cd examples/autofdo/build || return
	for compiler in clang gcc; do
		equal "$(echo '2 10 ^' | "$compiler/app")" 1024
	done
	grep -qE 'calc.c:(1[7-9]|2[01]):.*Applied [1-9][0-9]* samples' clang/app.remarks # common_divisor
	grep -qE '<bb [0-9]+> \[count: [1-9]' gcc/*.afdo
}

# zlib's enough.c counts Huffman codes, and spends its time in examine.
test_both_compilers_find_the_hot_function_of_a_real_program() {
	local source=/usr/share/doc/zlib1g-dev/examples/enough.c
	needs_recording clang-22 gcc-12
	[ -e "$source" ] || skip "zlib's examples are not installed"
	for compiler in clang-22 gcc-12; do
		env -u MAKEFLAGS -u MAKELEVEL make -f "$ROOT/examples/autofdo/Makefile" PROFTOOL="$PROFTOOL" \
			CC="$compiler" BUILD="$compiler" SOURCES="$source" TRAIN='$< 286 9 15'
	done
	is_hot examine clang-22 clang-22 -fdebug-info-for-profiling -fprofile-sample-use=clang-22/app.prof "$source"
	is_hot examine gcc-12 gcc-12 -fauto-profile=gcc-12/app.prof "$source"
}

test_each_form_of_debug_info_serves_or_says_why_not() {
	needs_recording clang-22 gcc-12
	local build=(-O2 "$DATA"/perf/{spin,mix}.c -o spin) convert=(proftool merge --text perf.data --binary=spin -o out)
	while read -r wanted flags; do
		# shellcheck disable=SC2086 # flags is a list.
		$flags "${build[@]}"
		perf record -N -q -e cpu-clock:u -o perf.data ./spin 50000
		if [ "$wanted" = ok ]; then
			"${convert[@]}"
			grep -qE '^ [0-9.]+: step:' out
		else
			refuses "$wanted" "${convert[@]}"
		fi
	done <<-END
		ok clang-22 -g -gsplit-dwarf
		ok clang-22 -gline-tables-only -fdebug-info-for-profiling
		ok clang-22 -gdwarf-4 -gz=zlib -static
		ok gcc-12 -g -gsplit-dwarf
		ok gcc-12 -g -flto
		unstripped clang-22
		-fdebug-info-for-profiling clang-22 -gline-tables-only
		pseudo-probe clang-22 -g -fpseudo-probe-for-profiling
	END
}

test_lines_that_a_removed_function_overlaps_earn_a_warning() {
	needs_recording gcc-12
	{
		cat "$DATA/perf/spin.c"
		echo 'void unused(volatile int *cell) {'
		seq -f '*cell = %g;' 2000
		echo '}'
	} >spin.c
	local build=(gcc-12 -O2 -g -I"$DATA/perf" -ffunction-sections '-Wl,--gc-sections' spin.c "$DATA/perf/mix.c" -o spin)
	"${build[@]}" -fPIE -pie
	perf record -N -q -e cpu-clock:u -o perf.data ./spin 50000
	warns 'the linker removed' proftool merge perf.data --binary=spin -o out
	"${build[@]}" -no-pie
	perf record -N -q -e cpu-clock:u -o perf.data ./spin 50000
	proftool merge perf.data --binary=spin -o out 2>stderr
	lacks stderr 'the linker removed'
}
