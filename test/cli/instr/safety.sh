# shellcheck shell=bash
# Whole files that are easy to misread, the default version, and what a merge may delete.

I=$DATA/instr
F=$I/field

version_of() {
	proftool show --profile-version "$1" | sed -n 's/^Profile version: //p'
}

# keeps INPUT FLAGS...: a merge with those flags cannot hold all of INPUT, and so leaves it.
keeps() {
	rm -rf runs out
	mkdir runs
	cp "$1" runs/run
	proftool merge --remove-inputs "${@:2}" runs -o out 2>stderr
	cmp runs/run* "$1"
}

deletes() {
	rm -rf runs out
	mkdir runs
	cp "$1" runs/run
	proftool merge --remove-inputs "${@:2}" runs -o out 2>stderr
	rmdir runs
}

# spares_total TEXT ARGUMENTS...: an --append to ./total is refused, and leaves it as it was.
spares_total() {
	cp total before
	refuses "$1" proftool merge --append "${@:2}" -o total
	cmp total before
}

test_a_raw_profile_without_value_data_keeps_its_counters_and_sites() {
	for name in buffer continuous; do
		warns "$name.profraw: it has counters but no value data" proftool merge --text "$F/$name.profraw" -o out
		diff out "$F/$name.proftext"
	done
	proftool merge --text "$F"/{buffer,ordinary}.profraw | diff - "$F/buffer-and-ordinary.proftext"
	cat "$F"/{buffer,ordinary}.profraw >both
	proftool merge --text both | diff - "$F/buffer-and-ordinary.proftext"
	proftool merge --raw "$F"/{buffer,ordinary}.profraw -o sum
	proftool merge --text sum | diff - "$F/buffer-and-ordinary.proftext"
	proftool merge --text "$F"/buffer.profraw{,,,} | diff - <(proftool merge --text --weighted-input=4,"$F/buffer.profraw")
	head -c -8 "$F/ordinary.profraw" >short
	refuses truncated proftool merge short -o out
}

test_raw_version_7_may_have_relative_pointers() {
	quietly proftool merge --text "$F/relative7.profraw" -o out
	diff out "$F/relative7.proftext"
}

test_each_input_alone_tells_whether_it_is_from_clang_22() {
	for pair in many.clang22:13 many.clang19:12 narrow.clang19:12 one.clang22:12; do
		quietly proftool merge "$F/${pair%:*}.profraw" -o out
		equal "$(version_of out)" "${pair#*:}"
	done
	proftool merge "$F"/many.clang{19,22}.profraw -o out
	equal "$(version_of out)" 13
	proftool merge --text "$F/many.clang22.profraw" -o text
	proftool merge text -o out
	equal "$(version_of out)" 13
	printf '%s\n' _RNvC4demo4main 1 1 1 >rust
	proftool merge "$F/many.clang22.profraw" rust -o out
	equal "$(version_of out)" 12
}

test_aliases_are_written_but_never_counted() {
	proftool merge "$F/one.clang22.profraw" -o out
	cmp out "$F/aliases.profdata"
	proftool merge out -o - | cmp - out
	proftool merge --text out | diff - <(proftool merge --text "$F/one.clang22.profraw")
	proftool merge --llvm=21 out -o plain
	[ "$(wc -c <plain)" -lt "$(wc -c <out)" ]
	head -c -8 out >short
	refuses 'truncated inside the aliases' proftool show short
}

test_aliases_in_a_large_file_are_passed_over() {
	functions 9000 | sed '/^f/{n;s/.*/63/}' >in
	proftool merge in -o out
	[ "$(wc -c <out)" -gt $((9000 * 16 * 32)) ]
	proftool merge --text out | diff - <(proftool merge --text in)
	proftool overlap out out >report
	contains report 'functions overlap: 9000'
}

test_runs_that_three_clangs_may_have_made_get_a_warning() {
	# Version 5 is version 4 with two more words in the header, both 0 here.
	local old=$F/fe.clang9.profraw
	{
		head -c 8 "$old"
		printf '\5'
		head -c 24 "$old" | tail -c 15
		head -c 8 /dev/zero
		head -c 32 "$old" | tail -c 8
		head -c 8 /dev/zero
		tail -c +33 "$old"
	} >run
	warns --llvm proftool merge run -o out
	quietly proftool merge --llvm=11 run -o out
	quietly proftool merge "$old" -o out
}

test_every_command_refuses_a_changed_name() {
	local good=$I/clang22/fe.profdata
	sed 's/op_add/op_adb/' "$good" >changed
	for command in show 'show --json' 'show --ic-targets --all-functions' order "overlap $good" "diff $good"; do
		# shellcheck disable=SC2086
		refuses "op_adb' does not match its hash" proftool $command changed
	done
}

test_every_command_refuses_a_damaged_memprof_section() {
	proftool merge "$I/clang22/ir.profdata" "$DATA/memprof/basic.yaml" -o good
	cp good damaged
	# The header's sixth word locates the section, which starts with its version.
	printf '\77' | dd of=damaged bs=1 seek="$(head -c 42 good | tail -c 2 | od -An -tu1 | awk '{print $1 + 256 * $2}')" conv=notrunc status=none
	for command in show 'show --json' 'overlap good' 'diff good'; do
		# shellcheck disable=SC2086
		refuses damaged proftool $command damaged
	done
}

test_an_input_stays_if_the_output_lacks_a_part_of_it() {
	keeps "$I/clang22/mcdc.1.profraw" --llvm=17
	keeps "$I/clang22/temporal.1.profraw" --llvm=16
	keeps "$I/clang22/temporal.1.profraw" --temporal-profile-max-trace-length=2
	keeps "$I/clang22/vtable.1.profraw"
	keeps "$I/clang22/vtable.1.profraw" --keep-vtable-symbols --llvm=18 --text
	keeps "$I/clang22/ir.1.profraw" --no-function=main
	keeps "$I/clang22/ir.1.profraw" --subtract="$I/clang22/ir.2.profraw"
	keeps "$DATA/correlate/dwarf.profraw" --llvm=22
	printf '%s\n' :ir f 1 1 5 1 0 1 1 elsewhere:5 >calls
	keeps calls --text
	printf '%s\n' :ir 'a/x.c;f' 1 1 5 'b/x.c;f' 1 2 7 7 >statics
	keeps statics --prefix-map={a,b}/=c/
}

test_an_input_goes_if_the_output_has_all_its_counts() {
	deletes "$I/clang22/mcdc.1.profraw" --text
	deletes "$I/clang22/vtable.1.profraw" --keep-vtable-symbols
	deletes "$I/clang22/fe.1.profraw" --sparse --llvm=14
	deletes "$I/clang22/ir.1.profraw" --no-function=absent
	deletes "$F/buffer.profraw"
}

test_only_the_inputs_that_lose_something_stay() {
	mkdir runs
	cp "$I"/clang22/{mcdc,fe}.1.profraw runs
	proftool merge --remove-inputs --llvm=17 runs -o out 2>stderr
	cmp runs/* "$I/clang22/mcdc.1.profraw"
	rm runs/* out
	cp "$I/text/plain-a.proftext" runs/1
	cp "$I/text/counters-mismatch.proftext" runs/2
	proftool merge --remove-inputs runs -o out 2>stderr
	cmp runs/* "$I/text/counters-mismatch.proftext"
}

test_append_keeps_the_format_of_the_total() {
	local runs=("$I"/clang22/ir.{1,2}.profraw)
	for format in --text --raw --binary; do
		rm -f total
		proftool merge --append $format "${runs[0]}" -o total
		proftool merge --append "${runs[1]}" -o total
		proftool merge $format "${runs[@]}" -o - | cmp - total
	done
	spares_total 'keeps its format' --text "${runs[0]}"
	spares_total 'never lowers its version' --llvm=17 "${runs[0]}"
	spares_total 'never lowers its version' --write-prev-version "${runs[0]}"
	spares_total total --no-function=main "${runs[0]}"
}

test_append_keeps_the_optional_parts_of_the_total() {
	proftool merge --append --keep-vtable-symbols "$I/clang22/vtable.1.profraw" -o total
	proftool merge --append "$I/clang22/vtable.2.profraw" -o total
	proftool merge --keep-vtable-symbols "$I"/clang22/vtable.{1,2}.profraw -o - | cmp - total
	tee run{1..120} <"$I/clang22/temporal.1.profraw" >/dev/null
	proftool merge --temporal-profile-trace-reservoir-size=999 run* -o traces
	proftool merge --append "$I/clang22/temporal.2.profraw" -o traces 2>stderr
	contains stderr 'a sample of 120 of 121 traces'
}
