# shellcheck shell=bash
# The recipes of docs/pgo.md, run as they are written there.

run_recipe() {
	needs clang-22
	mkdir bin
	ln -s "$PROFTOOL" bin/proftool
	ln -s "$(command -v clang-22)" bin/clang
	recipe pgo.md "$1" >commands
	PATH=$PWD/bin:$PATH bash -e commands
}

test_meson_builds_with_the_merged_profile() {
	needs meson
	printf '%s\n' 'int unused(void) { return 3; }' 'int main(void) { return 0; }' >main.c
	printf '%s\n' "project('app', 'c')" "test('run', executable('app', 'main.c'))" >meson.build
	run_recipe 'The cycle under Meson' >printed
	readelf -SW build/app.p/main.c.o >sections
	contains sections .text.unlikely
}

test_a_killed_test_keeps_its_counts() {
	printf '%s\n' '#include <unistd.h>' 'static void hang(void) { pause(); }' \
		'static void after(void) {}' 'int main(void) { hang(); after(); }' >slow.c
	run_recipe 'The counts of a killed test' >printed
	contains printed slow.c
	proftool show --never-run runs >report
	contains report 'ran: 2'
	contains report slow.c:after
}
