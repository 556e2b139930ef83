# shellcheck shell=bash
# The recipes of docs/scaling.md, run as they are written there.

prepare_runs() {
	mkdir profiles bin
	ln -s "$PROFTOOL" bin/proftool
	PATH=$PWD/bin:$PATH
	for copy in 1 2 3 4 5; do
		for run in "$DATA"/instr/clang22/{ir,dso}.{1,2,3}.profraw; do
			cp "$run" "profiles/$copy-${run##*/}"
		done
	done
	proftool merge --text profiles >flat.txt
}

test_the_recipe_for_gnu_parallel() {
	needs parallel
	prepare_runs
	recipe scaling.md 'GNU parallel' | HOME=$PWD bash -e
	proftool merge --text total.profdata | cmp - flat.txt
}

test_the_recipe_for_make() {
	prepare_runs
	recipe scaling.md make >Makefile
	make -s -j4
	proftool merge --text total.profdata | cmp - flat.txt
}
