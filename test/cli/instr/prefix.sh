# shellcheck shell=bash
# merge --prefix-map.

# record NAME COUNT [LINE...]: a function with one counter, in the text format.
record() {
	printf '%s\n' "$1" 1 1 "$2" "${@:3}" ''
}

# maps_to WANTED FLAG...: with those flags, ./in gives the same profile as WANTED.
maps_to() {
	quietly proftool merge --text "${@:2}" in -o got
	proftool merge --text --keep-vtable-symbols "$1" | diff - got
}

test_only_the_path_of_a_name_is_rewritten() {
	local name
	for name in '/old/a.c;f' '/old/a.c:g' '/other/old/a.c;f' 'C:\old\a.c:h' old 'old.c:old'; do
		record "$name" 1
	done >in
	for name in '/new/a.c;f' '/new/a.c:g' '/other/old/a.c;f' 'D:\a.c:h' old 'new.c:old'; do
		record "$name" 1
	done >wanted
	maps_to wanted --prefix-map=/old/=/new/ --prefix-map='C:\old=D:' --prefix-map=old=new \
		--prefix-map='old.c:old=no'
}

test_an_empty_prefix_fits_every_path_and_no_other_name() {
	{ record 'a.c;f' 1; record main 1; record '-[Shape moveTo:]' 1; } >in
	{ record '/src/a.c;f' 1; record main 1; record '-[Shape moveTo:]' 1; } >wanted
	maps_to wanted --prefix-map==/src/
}

test_the_last_rule_that_fits_wins_and_rules_do_not_chain() {
	{ record 'a/x.c;f' 1; record 'b/x.c;f' 2; record 'a/sub/x.c;f' 3; } >in
	{ record 'b/x.c;f' 1; record 'a/x.c;f' 2; record 'c/x.c;f' 3; } >wanted
	maps_to wanted --prefix-map=a/=b/ --prefix-map=b/=a/ --prefix-map=a/sub/=c/
}

test_functions_and_targets_that_become_one_are_added() {
	{
		record 'a/x.c;f' 3
		record 'b/x.c;f' 4
		record g 5
		record main 1 1 0 1 3 g:5 'b/x.c;f:4' 'a/x.c;f:3'
	} >in
	{ record 'b/x.c;f' 7; record g 5; record main 1 1 0 1 2 'b/x.c;f:7' g:5; } >wanted
	maps_to wanted --prefix-map=a/=b/
}

test_functions_that_become_one_but_do_not_fit_are_reported() {
	{ record 'a/x.c;f' 3; printf '%s\n' 'b/x.c;f' 1 2 8 9; } >in
	warns 'b/x.c;f: function basic block count change' \
		proftool merge --text --prefix-map=a/=b/ in -o got
	record 'b/x.c;f' 3 | proftool merge --text - | diff - got
}

test_unknown_targets_stay_apart() {
	local unknown=('** External Symbol **:4' '** External Symbol **:3')
	{ record 'a/x.c;f' 5; record main 1 1 0 1 3 'a/x.c;f:5' "${unknown[@]}"; } >in
	{ record 'b/x.c;f' 5; record main 1 1 0 1 3 'b/x.c;f:5' "${unknown[@]}"; } >wanted
	maps_to wanted --prefix-map=a/=b/
}

test_traces_follow_and_keep_the_first_call() {
	{
		printf '%s\n' :ir :temporal_prof_traces 1 1 1 'a/x.c;f,main,b/x.c;f'
		record 'a/x.c;f' 1
		record 'b/x.c;f' 1
		record main 1
	} >in
	{
		printf '%s\n' :ir :temporal_prof_traces 1 1 1 'b/x.c;f,main'
		record 'b/x.c;f' 2
		record main 1
	} >wanted
	maps_to wanted --prefix-map=a/=b/
}

test_vtables_and_targets_without_a_record_follow() {
	record main 1 2 0 1 1 'a/x.c;f:3' 2 1 2 'a/x.c;_ZTV1A:2' 'b/x.c;_ZTV1A:1' >in
	record main 1 2 0 1 1 'b/x.c;f:3' 2 1 1 'b/x.c;_ZTV1A:3' >wanted
	local keep
	for keep in true false; do
		quietly proftool merge --keep-vtable-symbols=$keep --prefix-map=a/=b/ in -o got
		proftool merge --keep-vtable-symbols=$keep wanted -o - | cmp - got
	done
}

test_a_map_that_fits_nothing_warns() {
	record 'a/x.c;f' 1 >in
	warns 'changed nothing' proftool merge --prefix-map=b/=c/ in -o got
}

test_a_rule_needs_an_equals_sign() {
	record f 1 >in
	refuses "OLD=NEW, not 'old'" proftool merge --prefix-map=old in -o got
	[ ! -e got ]
}
