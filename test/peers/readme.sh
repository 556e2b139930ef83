# shellcheck shell=bash
# The README's jobs, run as they are written there, with an installed proftool.
# shellcheck source=test/install_helpers.sh
source "$ROOT/test/install_helpers.sh"

# run_job HEADING
run_job() {
	needs clang-22
	install_here
	ln -s "$(command -v clang-22)" prefix/bin/clang
	cp "$DATA/demo/primes.c" app.c
	commands_under "### $1" "$ROOT/README.md"
	HOME=$PWD bash -e commands >printed
}

test_the_pgo_job() {
	run_job PGO
	contains printed is_prime
	contains printed 'Stale:   0.000%'
	test -x app-fast
}

test_the_coverage_job_for_clang() {
	run_job 'Coverage with clang or Rust'
	contains all.info FNDA:1000,is_prime
	test -s pages/index.html
}

test_the_coverage_job_for_gcc() {
	run_job 'Coverage with GCC'
	contains coverage.xml is_prime
	test -s pages/index.html
}

test_the_perf_job() {
	needs_recording
	run_job 'A perf recording'
	proftool show --table app.prof >shown
	contains shown has_long_collatz_path
}

test_the_links_come_first_in_the_path() {
	run_job 'Under a build tool'
	contains printed proftool
}
