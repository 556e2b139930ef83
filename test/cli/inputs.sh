# shellcheck shell=bash
# Which files are inputs, of which kind, and what an empty or absent run does.

RAW=$DATA/instr/clang22

test_an_empty_run_is_named_and_counted() {
	touch killed.profraw
	warns 'killed.profraw: it is empty' proftool merge "$RAW/ir.1.profraw" killed.profraw -o out
	equal "$(tail -n 1 stderr)" 'merged 1 of 2 inputs; 1 empty'
	warns '1 of 2 files is empty' proftool check "$RAW/ir.1.profraw" killed.profraw >report
	touch killed{1..29}.profraw
	warns '10 more files with no content' proftool merge "$RAW/ir.1.profraw" killed* -o out
}

test_an_empty_run_counts_against_max_skipped() {
	touch killed.profraw
	for command in 'merge -o out' 'merge --append -o out' check; do
		# shellcheck disable=SC2086 # It holds several words.
		refuses '--max-skipped allows 0' proftool $command --max-skipped=0 "$RAW/ir.1.profraw" killed.profraw >report
		contains stderr killed.profraw
	done
	refuses '--max-skipped allows 0' proftool merge --append --max-skipped=0 killed.profraw -o out
	warns 'not written' proftool merge --append --max-skipped=1 killed.profraw -o out
	[ ! -e out ]
	warns killed.profraw proftool merge --max-skipped=1 "$RAW/ir.1.profraw" killed.profraw -o out
}

test_min_inputs_counts_the_runs_with_data() {
	touch killed.profraw
	refuses 'only 2 inputs have data, and --min-inputs asks for 3' \
		proftool merge --min-inputs=3 "$RAW"/ir.[12].profraw killed.profraw -o out
	[ ! -e out ]
	refuses 'asks for 3' proftool check --min-inputs=3 "$RAW"/ir.[12].profraw killed.profraw >report
	quietly proftool merge --min-inputs=2 "$RAW"/ir.[12].profraw -o out
	refuses 'asks for 2' proftool merge --append --min-inputs=2 "$RAW/ir.1.profraw" -o out
	mkdir none
	refuses 'asks for 1' proftool merge --append --min-inputs=1 none -o out
}

test_min_inputs_counts_folders_of_gcda_files() {
	mkdir killed
	refuses 'only 2 folders have data' proftool merge --min-inputs=3 "$DATA"/gcda/runs/{a,b} killed -o out
	quietly proftool merge --min-inputs=2 "$DATA"/gcda/runs/{a,b} killed -o out
}

build_folder() {
	mkdir build
	cp "$RAW/ir.1.profraw" build
	cp "$RAW/ir.2.profraw" build/run-without-suffix
	cp "$PROFTOOL" build/app
	printf 'rule cc\n  command = cc\n' >build/build.ninja
	printf -- '---\nevents:\n  - kind: message\n' >build/configure.yaml
	printf ':: a batch file\n' >build/make.bat
	echo '# Runs land here' >build/README.md
	touch build/{.gitkeep,stamp}
}

test_a_build_folder_is_merged_as_it_is() {
	build_folder
	proftool merge build -o out 2>stderr
	equal "$(cat stderr)" 'passed over 6 files that are no profiles, such as build/README.md'
	proftool merge "$RAW"/ir.[12].profraw | cmp - out
	equal "$(proftool check build 2>/dev/null | wc -l)" 2
	cmp <(proftool show build 2>/dev/null) <(proftool show "$RAW"/ir.[12].profraw)
}

test_a_damaged_run_in_a_build_folder_is_not_passed_over() {
	build_folder
	echo junk >build/3.profraw
	head -c 100 "$RAW/ir.1.profraw" >build/cut
	head -c 64 /dev/zero >build/run.profraw.4711
	refuses '3 of 5 inputs' proftool merge build -o out
	contains stderr build/run.profraw.4711
	contains stderr build/3.profraw
	contains stderr build/cut
}

test_only_profiles_are_deleted() {
	build_folder
	touch build/killed.profraw
	proftool merge --remove-inputs build build/{README.md,stamp} -o out 2>stderr
	equal "$(shopt -s dotglob && cd build && echo *)" '.gitkeep README.md app build.ninja configure.yaml make.bat stamp'
}

test_a_stray_gcda_file_does_not_hide_the_other_profiles() {
	mkdir runs
	cp "$RAW"/ir.[12].profraw "$DATA/gcda/runs/a/gcc12-pgo.gcda" runs
	refuses 'two kinds of profile, runs/gcc12-pgo.gcda and runs/ir.1.profraw' proftool merge runs -o out
	[ ! -e out ]
	refuses 'two kinds' proftool show runs
	refuses 'two kinds' proftool diff --min-overlap=99 runs runs
	quietly proftool merge --instr runs -o out
	proftool merge "$RAW"/ir.[12].profraw | cmp - out
	quietly proftool merge --gcda runs -o folder
	equal "$(ls folder)" gcc12-pgo.gcda
}

test_a_gcda_file_under_another_name_is_left_out_with_a_warning() {
	cp -r "$DATA/gcda/runs/a" run
	gzip run/gcc12-pgo.gcda
	warns 'gcc12-pgo.gcda.gz: left out' proftool merge run -o out
}

test_an_indexed_file_with_only_memprof_data_is_a_memprof_profile() {
	local file=$DATA/memprof/pool-v3.memprofdata
	for format in text json folded; do
		cmp <(proftool show --show-format=$format "$file") <(proftool show --memory --show-format=$format "$file")
	done
	proftool check "$file" >report
	contains report ': memprof, indexed'
	status=0
	proftool diff --min-overlap=99 "$file" "$DATA/memprof/styles-v4.memprofdata" >report 2>&1 || status=$?
	equal $status 2
}

test_a_text_profile_may_start_like_a_notes_file() {
	printf 'oncgi_request\n1\n1\n42\n' >profile
	proftool merge --text profile >out
	contains out 42
	refuses 'notes file' proftool merge "$(find "$DATA/gcda/notes" -name '*.gcno' -print -quit)" -o out
}

test_an_output_in_an_input_folder_is_no_input() {
	mkdir runs
	cp "$RAW/ir.1.profraw" runs
	cp -r "$DATA/gcda/runs/a" build
	quietly proftool merge runs -o runs/total.profdata
	quietly proftool merge build -o ./build/sum
	warns 'runs/total.profdata: this old output' proftool merge runs -o runs/total.profdata
	warns 'build/sum: this old output' proftool merge build -o ./build/sum
	proftool merge "$RAW/ir.1.profraw" | cmp - runs/total.profdata
	proftool merge "$DATA/gcda/runs/a" -o wanted
	diff -r build/sum wanted
}

test_remove_inputs_does_not_replace_the_only_copy_of_earlier_runs() {
	functions 2 | tee total before >run
	refuses 'give --append' proftool merge --remove-inputs run -o total
	refuses 'would lose data of its own' proftool merge --remove-inputs --function=f0 total run -o total
	cmp total before
	cmp run before
}

test_a_filter_may_append_to_a_total_that_it_takes_nothing_from() {
	functions 2 >run
	for _ in 1 2; do
		proftool merge --append --text --function=f0 run -o total 2>stderr
	done
	equal "$(grep -v '^[#:]' total | xargs)" 'f0 1 1 2'
	refuses 'would lose data of its own' proftool merge --append --function=f1 run -o total
}

test_a_mounted_total_counts_each_run_once() {
	needs strace
	functions 1 | tee total >run
	# The first rename is refused as for a mount point, and the input then cannot be deleted.
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 refuses 'run: cannot delete' strace -f -o /dev/null \
		-e inject=/^rename:error=EBUSY -e inject=/^unlink:error=EACCES:when=2 \
		"$PROFTOOL" merge --append --remove-inputs run -o total
	warns 'no such file' proftool merge --append --remove-inputs run -o total
	equal "$(proftool merge --text total | grep -v '^[#:]' | xargs)" 'f0 1 1 2'
}

test_a_word_that_only_starts_with_help_is_an_unknown_command() {
	proftool help >usage
	refuses "unknown command 'helpless'" proftool helpless
	refuses 'unknown command' proftool --help-me
}

test_an_empty_file_with_the_suffix_of_the_runs_is_a_killed_run() {
	mkdir runs
	cp "$RAW/ir.1.profraw" runs/code-1.profclangr
	touch runs/code-2.profclangr runs/build.stamp
	refuses runs/code-2.profclangr proftool merge --max-skipped=0 runs -o out
	contains stderr 'passed over 1 file that is no profile: runs/build.stamp'
}
