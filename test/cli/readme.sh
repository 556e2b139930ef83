# shellcheck shell=bash
# The README's commands, run as they are written there.

test_the_commands_under_use_work_after_the_demo() {
	mkdir build
	ln -s "$PROFTOOL" build/proftool
	ln -s "$DATA" testdata
	"$ROOT/scripts/demo" build/proftool build/demo >demo.txt
	contains demo.txt 'Top 10 functions'
	awk '/^```/ { blocks++; next } blocks == 3' "$ROOT/README.md" >commands
	quietly bash -e commands >said
	contains said 'Top 10 functions'
	[ -s build/demo/report.html ]
}
