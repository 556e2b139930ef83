# shellcheck shell=bash
# For tests of an installed copy. They use the optimized build, whatever $PROFTOOL is.

project_make() {
	# Tests run side by side, and share the build folder.
	flock "$SCRATCH/make.lock" env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" "$@"
}

# Installs into ./prefix, and sets the environment as docs/install.md says.
install_here() {
	project_make install PREFIX="$PWD/prefix"
	export PATH=$PWD/prefix/bin:$PATH PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
	export LD_LIBRARY_PATH=$PWD/prefix/lib
}

# commands_under HEADING FILE: puts the code of that section in ./commands.
commands_under() {
	awk -v heading="$1" '/^##+ / { here = $0 == heading } /^```/ { code = !code; next } here && code' \
		"$2" >commands
	test -s commands
}

# run_example HEADING: runs the commands under that heading of examples/README.md, in a copy.
run_example() {
	cp -r "$ROOT/examples" .
	rm -rf examples/*/build
	ln -s "$DATA" testdata
	commands_under "## $1" "$ROOT/examples/README.md"
	(cd examples && env -u MAKEFLAGS -u MAKELEVEL bash -e ../commands)
}

# merges_and_shows PROFTOOL...: that command merges the runs in ./runs, and finds the hottest function.
merges_and_shows() {
	"$@" merge runs -o total.profdata
	"$@" show --top-n total.profdata >shown
	contains shown main
}

copy_runs() {
	mkdir runs
	cp "$DATA"/instr/clang22/ir.[123].profraw runs
}
