# shellcheck shell=bash
# The recipes of docs/scaling.md, run as they are written there.

recipe() {
	sed -n "/^## $1/,/^## [^$]/p" "$ROOT/docs/scaling.md" | awk '/^```/ { blocks++; next } blocks == 1'
}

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
	recipe 'GNU parallel' | HOME=$PWD bash -e
	proftool merge --text total.profdata | cmp - flat.txt
}

test_the_recipe_for_make() {
	prepare_runs
	recipe make >Makefile
	make -s -j4
	proftool merge --text total.profdata | cmp - flat.txt
}
