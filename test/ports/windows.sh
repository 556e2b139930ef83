# shellcheck shell=bash
# What only the Windows build does.

prepare() {
	[ -n "${WINDOWS_PROGRAM:-}" ] || skip 'it applies only to Windows'
	mkdir -p runs/one runs/two
	functions 3 | tee runs/one/{a.txt,'b[1].TXT'} runs/two/c.txt >input
	proftool merge input input input -o wanted
}

# The current folder as Windows spells it.
here() {
	if command -v cygpath >/dev/null; then cygpath -w "$PWD"; else echo "Z:${PWD//\//\\}"; fi
}

test_wildcards_are_expanded_in_operands_only() {
	prepare
	proftool merge 'runs\*\*.txt' | cmp - wanted
	proftool merge 'runs/one/b[1].*' 'runs/o?e/a*' 'RUNS/t*' | cmp - wanted
	refuses 'runs/*.none: cannot open' proftool merge 'runs/*.none' -o out
	proftool merge --function 'input|f.*' input input input | cmp - wanted
}

test_drive_letters_and_backslashes_work_in_weights_lists_and_response_files() {
	prepare
	proftool merge --weighted-input="3,$(here)\\input" | cmp - wanted
	printf '%s\r\n' "2,$(here)\\input" 'runs\two' >list
	proftool merge -f list | cmp - wanted
	cp input "it's"
	printf '%s\r\n' "\"$(here)\\runs\\two\\\\\" runs\\one\\a.txt it's" >words
	proftool merge @words | cmp - wanted
}

test_paths_may_be_long_and_in_any_script() {
	prepare
	local folder
	folder=профили/計測/$(printf '%0100d/' 1 2 3)
	mkdir -p "$folder"
	cp -r runs "$folder"
	proftool merge "${folder}runs" -o "${folder}ünï.profdata"
	cmp "${folder}ünï.profdata" wanted
	refuses профили proftool show "${folder}absent"
}

test_standard_streams_are_binary() {
	prepare
	printf 'f\n2573\n1\n26\n' | proftool merge - -o profile # These are CR, LF and Ctrl-Z.
	proftool merge - <profile | cmp - profile
	proftool merge --text profile >text
	lacks text $'\r'
}

test_a_mapped_input_can_be_replaced_and_deleted() {
	prepare
	mkdir work
	functions 30000 | tee work/total work/run >big
	proftool merge --append --remove-inputs work/run -o work/total
	proftool merge --text work/total work/total -o work/total
	proftool merge --text --weighted-input=4,big | cmp - work/total
	equal "$(ls -A work)" total
}
