# shellcheck shell=bash
# The recipes of examples/README.md, run as they are written there, with an installed proftool.
# shellcheck source=test/install_helpers.sh
source "$ROOT/test/install_helpers.sh"

prepare() {
	needs clang-22 "$@"
	install_here
	ln -s "$(command -v clang-22)" prefix/bin/clang
}

# Clang marks the code that a profile calls hot or cold, and nothing if the profile misses it.
used_a_profile() {
	readelf -SW "$1" >sections
	grep -qE '\.text\.(hot|unlikely)' sections
}

test_pgo_with_make() {
	prepare
	run_example 'PGO with make' >printed
	equal "$(echo '2 10 ^' | examples/pgo-make/build/calc)" 1024
	cd examples/pgo-make || return
	clang -O2 -fprofile-use=build/calc.profdata -c ../calc/calc.c
	used_a_profile calc.o
}

test_pgo_with_cmake() {
	prepare cmake
	run_example 'PGO with CMake' >printed
	equal "$(tail -n 1 printed)" 42
	used_a_profile "$(find examples/pgo-cmake/build/optimized -name calc.c.o)"
	echo '2 9 ^' >examples/calc/cases/new.txt
	cmake --build examples/pgo-cmake/build >rebuilt
	contains rebuilt 'Linking C executable calc'
}

# coverage_job HEADING FOLDER
coverage_job() {
	run_example "$1" >printed
	contains printed '- Passed: lines: '
	cd "examples/$2" || return
	test -s build/pages/index.html
	contains build/all.info FNDA:2,power
	rm ../calc/cases/powers.txt
	! make 2>stderr || fail 'the gate let it pass'
	contains stderr 'Error 2'
	contains build/all.info FNDA:0,power
	! make SHARDS=1 2>stderr || fail 'a shard was not missed'
	contains stderr --min-inputs
}

test_the_coverage_job_for_clang_passes_until_a_test_is_lost() {
	prepare
	coverage_job 'Coverage in shards, with clang' coverage-clang
}

test_the_coverage_job_for_gcc_passes_until_a_test_is_lost() {
	prepare gcc
	coverage_job 'Coverage in shards, with GCC' coverage-gcc
}
