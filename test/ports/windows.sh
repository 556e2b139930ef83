# shellcheck shell=bash
# What only the Windows build does.

prepare() {
	[ -n "${WINDOWS_PROGRAM:-}" ] || skip 'it applies only to Windows'
	mkdir -p runs/one runs/two
	functions 3 | tee runs/one/{a.txt,'b[1].TXT'} runs/two/c.txt >input
	proftool merge input input input -o wanted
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
	proftool merge - <profile >copy
	cmp copy profile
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

test_sources_are_found_and_chosen_in_any_spelling() {
	prepare
	cp -r "$DATA/mapping/src" .
	local folder calc=("$DATA/mapping/objects/calc22" -instr-profile "$DATA/mapping/profiles/calc22.profdata")
	folder=$(here)
	proftool cov show "${calc[@]}" -path-equivalence="/proj,${folder,}" 'src\shapes\..\calc\ops.c' >shown
	contains shown '#include'
	lacks shown main.c
	printf '%s\n' "SF:${folder,}\\src\\calc\\ops.c" DA:1,0 end_of_record \
		"SF:${folder//\\//}/src/calc/ops.c" DA:1,0 DA:2,1 end_of_record >trace
	proftool cov report trace --uncovered --include-source='src\calc\*' >gaps
	equal "$(cat gaps)" 'src/calc/ops.c:1: never run'
}

test_another_program_can_be_run() {
	prepare
	# Windows' find prints the lines that hold a text, and so loses some.
	warns 'one line' proftool cov show "$DATA/mapping/objects/shapes22" -Xdemangler=find -Xdemangler=_Z \
		-instr-profile "$DATA/mapping/profiles/shapes22.profdata" -path-equivalence=/proj,"$DATA/mapping" >shown
}
