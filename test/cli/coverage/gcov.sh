# shellcheck shell=bash
# `gcov`, and `cov` on .gcno and .gcda files. testdata/gcov/record made the expected listings.

# Rebuilds the folder in which a set was compiled, with the set as obj.
lay_out() {
	rm -rf obj ./*.gcov
	cp -R "$DATA/gcov/src/." .
	cp -R "$DATA/gcov/$1" obj
	touch -t 200101010000 c/* cpp/*
}

capture() {
	proftool cov export -format=lcov -compilation-dir="$PWD" --no-markers "$@"
}

# The count of line 12 of logic.c, which is 4 for one run.
loop_count() {
	capture --include-source=logic.c "$@" 2>stderr | sed -n 's/^DA:12,//p'
}

test_each_release_gets_the_listing_of_its_own_gcov() {
	for set in gcc7 gcc8 gcc12 gcc15 clang22; do
		lay_out $set
		proftool gcov -bcfm obj/logic.gcda obj/main.gcda >got 2>stderr
		cat ./*.gcov >>got
		gzip -dc "$DATA/gcov/$set.txt.gz" | diff - got
	done
}

test_json_has_the_keys_of_its_release() {
	lay_out gcc12
	quietly proftool gcov -jb -o obj c/logic.c >printed
	contains printed "Creating 'logic.gcov.json.gz'"
	gzip -dc logic.gcov.json.gz >json
	contains json '{"line_number":12,"function_name":"search","count":4,"unexecuted_block":false,"branches":[{"count":3,'
	lacks json block_ids
	lay_out gcc15
	proftool gcov --json --stdout --cond obj/logic.gcda >json
	contains json '"format_version":"2"'
	contains json '{"count":6,"covered":3,"not_covered_true":[],"not_covered_false":[0,1,2]}'
}

test_old_files_get_the_intermediate_text() {
	lay_out gcc8
	proftool gcov -ib obj/logic.gcda >/dev/null
	contains logic.gcda.gcov function:4,7,2,leap
	contains logic.gcda.gcov branch:6,nottaken
}

test_listings_are_named_as_asked() {
	lay_out gcc12
	proftool gcov -lp -o obj c/logic.c >/dev/null
	proftool gcov -x obj/logic.o >/dev/null
	test -s 'c#logic.c.gcov'
	test -s 'c#logic.c##c#util.h.gcov'
	test -s 'util.h##b157cd61480c789bb7400f33a7564cac.gcov'
}

test_links_act_as_gcov_and_claim_their_release() {
	lay_out gcc12
	proftool gcov -t obj/logic.gcda >wanted
	for name in gcov gcov-14 arm-none-eabi-gcov llvm-cov-19; do link_as $name; done
	./gcov -t obj/logic.gcda | cmp - wanted
	./arm-none-eabi-gcov -t obj/logic.gcda | cmp - wanted
	./llvm-cov-19 gcov -t obj/logic.gcda | cmp - wanted
	contains <(./gcov-14 -v) ') 14.'
	contains <(./llvm-cov-19 gcov --version) ') 16.'
}

test_a_bad_object_is_named_and_the_others_are_reported() {
	lay_out gcc12
	head -c 100 "$DATA/gcov/gcc12/main.gcda" >obj/main.gcda
	refuses 'obj/main.gcda: offset' proftool gcov obj/main.gcda obj/logic.gcda >printed
	contains stderr 'delete it and run again'
	equal "$(echo ./*.gcov)" './logic.c.gcov ./util.h.gcov'
	cp obj/logic.gcda obj/main.gcda
	refuses 'compiled again' proftool gcov -j obj/main.gcda
	rm obj/main.gcno
	refuses 'obj/main.gcno: cannot open notes file' proftool gcov -j obj/main.gcda
	test ! -e main.gcov.json.gz
}

test_what_is_missing_earns_a_warning() {
	lay_out gcc12
	rm obj/logic.gcda c/util.h
	warns 'cannot open data file' proftool gcov obj/logic.gcno >printed
	contains stderr 'Cannot open source file c/util.h'
	contains logic.c.gcov '#####:   12:'
}

test_raced_counts_are_named() {
	lay_out gcc12
	cp "$DATA/gcov/raced.gcda" obj/logic.gcda
	warns -fprofile-update=atomic proftool gcov -bct obj/logic.gcda >printed
	lacks printed 'taken -'
	warns -fprofile-update=atomic capture obj >printed
}

test_every_compiler_gives_cov_the_same_count() {
	for set in gcc7 gcc8 gcc12 gcc15 clang22; do
		lay_out $set
		equal "$(loop_count obj)" 4
	done
}

test_shards_are_paired_wherever_they_lie_and_their_merge_is_not() {
	lay_out gcc12
	mkdir -p shards/1/src/app/obj shards/2
	cp obj/*.gcda shards/1/src/app/obj
	mv obj/logic.gcda shards/2
	rm obj/main.gcda
	equal "$(loop_count obj shards)" 8
	contains stderr '2 shards'
	refuses --min-inputs capture obj shards --min-inputs=3
	mkdir -p shards/all
	proftool merge shards/1/src/app/obj shards/2 -o shards/all
	equal "$(loop_count obj shards)" 8
	contains stderr 'passed over'
	equal "$(loop_count obj shards/{1/src/app/obj,2,all}/*.gcda)" 16
}

test_an_object_that_never_ran_counts_as_zero() {
	lay_out gcc12
	rm obj/logic.gcda
	equal "$(loop_count obj)" 0
	contains stderr obj/logic.gcno
}

test_a_stale_or_lone_gcda_file_fails_the_report_unless_allowed() {
	lay_out gcc12
	cp obj/logic.gcda obj/main.gcda
	refuses 'obj/main.gcda: its stamp' capture obj
	capture obj --max-skipped=1 >got 2>stderr
	lacks got main.cpp
	mv obj/main.gcda obj/lone.gcda
	refuses 'obj/lone.gcda: no .gcno file' capture obj
}

test_many_instances_come_in_the_order_of_gcov_12() {
	proftool gcov -jt "$DATA/gcov/many.gcda" | grep -o '"function_name":"[^"]*Li[0-9]*E' >names
	equal "$(uniq names | sed 's/.*Li//; s/E//' | xargs)" '11 20 19 18 17 16 15 14 13 12 1 10 9 8 7 6 5 4 3 2 0'
}

# words NUMBER...: prints them as a little-endian file has them.
words() {
	for word; do printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24)); done
}

# One block of GCC 12 has 4,000 arcs, and ends on 2,000 lines.
test_notes_whose_report_would_be_their_square_are_refused() {
	local name runs arcs
	name=$(words 4 0x636261)
	runs=$(words 0)$name$(words 1)
	arcs=$(words 1 0)
	{
		printf %b "$(words 0x67636e6f 0x4232322a 1 0 0 1 0x01000000 48 1 1 1)$name$(words 0)$name"
		printf %b "$(words 1 1 1 1 0x01410000 4 4 0x01430000 32004 2)"
		for _ in {1..4000}; do printf %b "$arcs"; done
		printf %b "$(words 0x01450000 32012 2)"
		for _ in {1..2000}; do printf %b "$runs"; done
		printf %b "$(words 0 0)"
	} >square.gcno
	refuses 'the limit of 5000000' proftool gcov -jb square.gcno
}

test_gcc_12_lists_no_group_that_ends_after_the_last_code() {
	cp "$DATA"/gcov/{tail.gcno,src/tail.c} .
	proftool gcov -t tail.gcno >got 2>stderr
	contains got '#####:    2:'
	lacks got ------
}
