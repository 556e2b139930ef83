# shellcheck shell=bash
# Gates, patches, baselines and exclusions.

# trace PATH COUNT...: a section with a count for each line from 1. A dot is a line without code.
trace() {
	local line=0 count
	echo "SF:$1"
	for count in "${@:2}"; do
		line=$((line + 1))
		[ "$count" = . ] || echo "DA:$line,$count"
	done
	echo end_of_record
}

# misses TEXT ARGUMENTS...: the report exits 2.
misses() {
	local status=0
	proftool cov report "${@:2}" >table 2>stderr || status=$?
	equal $status 2
	contains stderr "$1"
}

passes() {
	proftool cov report "${@:2}" >table 2>stderr
	contains stderr "$1"
}

lines_counted() {
	proftool cov export -format=lcov "$@" 2>stderr | sed -n 's/^DA:\([0-9]*\),.*/\1/p' | xargs
}

test_a_gate_is_exact_and_says_by_how_much() {
	trace a.c 1 1 0 >a
	passes meets a --fail-under-lines=66.6666
	passes 'gate of 66.66666%' a --fail-under-lines=66.66666
	misses 'cover 1 more' a --fail-under-lines=66.6667
	misses '66.67% (2 of 3) is 13.33 points under the gate of 80%' a --fail-under-lines=80% --lcov-file=out
	contains out DA:3,0
	contains table TOTAL
	refuses 'takes a percentage' proftool cov report a --fail-under-lines=80,5
	refuses 'takes a percentage' proftool cov report a --fail-under-lines=101
}

test_a_gate_without_data_never_passes() {
	trace a.c 1 >a
	for measure in functions regions branches mcdc; do
		misses "no data on $measure" a --fail-under-$measure=0
	done
	misses 'no source matches' a --fail-under-lines=0,lib/
	trace a.c . >empty
	refuses 'no coverage data' proftool cov report empty --fail-under-lines=0
}

test_a_gate_on_regions_does_not_pass_over_sources_without_any() {
	printf '%s\n' SF:gcc.c FN:1,f DA:1,0 end_of_record >a
	misses 'gcc.c: it has no data on regions' "$DATA/build/sha1" a --fail-under-regions=1
	passes meets "$DATA/build/sha1" a --fail-under-regions=1,/src/
}

test_gates_for_a_folder_and_for_each_file_stand_in_a_file() {
	{ trace "$(here)/lib/a.c" 1 1 1 && trace "$(here)/lib/b.c" 1 0 && trace "$(here)/cmd/c.c" 0; } >a
	printf '%s\r\n' "# The library's own gate." '--fail-under-lines=80,lib/ # 4 of 5' >gates
	passes 'lib/: lines: 80.00%' a @gates
	misses 'lib/b.c: lines: 50.00%' a @gates --fail-under-lines='60,each:*.c'
	contains stderr cmd/c.c
	lacks stderr lib/a.c
}

test_a_comment_ends_at_any_sort_of_line_end() {
	trace a.c 1 0 >a
	for end in '\n' '\r\n' '\r'; do
		printf '%b' "# The gate.$end--fail-under-lines=80$end" >gates
		misses 'under the gate of 80%' a @gates
	done
}

test_functions_that_start_on_one_line_are_one() {
	printf '%s\n' SF:a.h FN:1,f_int FN:1,f_long FN:5,g FNDA:1,f_long DA:1,1 end_of_record >a
	passes '50.00% (1 of 2)' a --fail-under-functions=50 --lcov-file=out -show-instantiation-summary
	contains <(tr -s ' ' <table) 'TOTAL 2 1 50.00% 3 2 33.33%'
	contains out FNF:3
}

# Between old and new, src/a.c is renamed, gains lines 2 and 3, and loses its fourth line.
make_change() {
	mkdir src
	printf '%s\n' one new1 new2 two three five >'src/é b.c'
	printf '%s\n' 'diff --git a/src/a.c "b/src/\303\251 b.c"' 'similarity index 60%' 'rename from src/a.c' \
		'rename to "src/\303\251 b.c"' '--- a/src/a.c' $'+++ "b/src/\\303\\251 b.c"\t' \
		'@@ -1,0 +2,2 @@ one' +new1 +new2 '@@ -3,3 +5,2 @@' ' three' -four ' five' >change
	{ trace /ci/src/a.c 1 1 0 1 1 && trace /ci/src/z.c 1 1; } >old
	{ trace '/ci/src/é b.c' 1 1 0 1 0 0 && trace /ci/src/z.c 0 1; } >new
}

test_a_patch_narrows_the_reports_but_not_the_files_beside_them() {
	make_change
	misses 'changed lines: 50.00% (1 of 2)' new --patch=change --fail-under-lines=60 --lcov-file=all
	lacks table z.c
	equal "$(grep -c ^DA all)" 8
	equal "$(sed 's/$/\r/' change | lines_counted new --patch=-)" '2 3'
	equal "$(proftool cov report new --patch=change --uncovered)" '/ci/src/é b.c:3: never run'
	proftool cov show new --patch=change -path-equivalence=/ci,. >listing
	equal "$(sed -n '2,3p' listing | xargs)" '2| 1|new1 3| 0|new2'
}

test_a_patch_without_code_passes_and_one_without_data_is_named() {
	make_change
	touch src/unbuilt.c
	printf '%s\n' '--- /dev/null' '+++ b/README' '@@ -0,0 +1 @@' +x >docs
	passes 'the patch changes no code' new --patch=docs --fail-under-lines=100
	passes 'the patch changes no code' new --patch=/dev/null --fail-under-lines=100
	sed s/README/src\\/unbuilt.c/ docs >unbuilt
	passes 'src/unbuilt.c: the patch changes it, but it has no coverage data' new --patch=unbuilt
	passes unbuilt.c new --patch=unbuilt --json-file=json --markdown-file=md
	contains json '"unmeasured":["src/unbuilt.c"]'
	contains md 'Changed, but without coverage data'
	misses 'no data on branches' new --patch=docs --fail-under-branches=0
}

test_a_patch_is_not_taken_for_a_namesake() {
	mkdir sub
	echo x | tee a.c >sub/a.c
	printf '%s\n' '--- a/a.c' '+++ b/a.c' '@@ -1 +1 @@' -y +x >change
	{ trace "$PWD/a.c" 1 && trace "$PWD/sub/a.c" 0; } >both
	passes '100.00% (1 of 1)' both --patch=change --fail-under-lines=100
	trace /ci/sub/a.c 0 >other
	passes 'a.c: the patch changes it, but it has no coverage data' other --patch=change
}

test_a_dependency_that_is_not_on_this_machine_is_not_the_patched_file() {
	mkdir src
	echo x >src/lib.rs
	printf '%s\n' '--- a/src/lib.rs' '+++ b/src/lib.rs' '@@ -1 +1 @@' -y +x >change
	{ trace /ci/src/lib.rs 0 && trace /ci/vendor/dep/src/lib.rs 1; } >a
	refuses 'could be' proftool cov report a --patch=change
	misses '(0 of 1)' a --patch=change -path-equivalence=/ci,. --fail-under-lines=50
}

test_patches_of_mails_and_of_plain_diff() {
	mkdir old new
	echo y >old/a.c
	echo x >new/a.c
	trace "$(here)/new/a.c" 0 >a
	printf '%s\n' 'From 0123 Mon Sep 17 00:00:00 2001' '' 'Only in tests:' '@@ was here' --- \
		'diff --git a/old/a.c b/new/a.c' '--- a/old/a.c' '+++ b/new/a.c' '@@ -1 +1 @@' -y +x '-- ' 2.39 >mail
	equal "$(lines_counted a --patch=mail)" 1
	equal "$(lines_counted a --patch=<(diff -ru old new))" 1
	passes 'changes no code' a --patch=<(echo 'Binary files old/b and new/b differ')
	touch new/b.c
	refuses 'diff -N' proftool cov report a --patch=<(diff -ru old new)
}

test_a_patch_that_is_newer_than_the_build_earns_a_warning() {
	cp "$DATA"/build/{half.c,sha1/first,sha1/first.profraw} .
	touch -t 200001010000 first
	warns 'newer than their build: half.c' proftool cov report . -path-equivalence=/src,. \
		--patch=<(diff -u /dev/null half.c) >/dev/null
}

test_a_patch_that_is_broken_or_does_not_fit_is_an_error() {
	make_change
	refuses 'no unified diff' proftool cov report new --patch=<(echo '404: Not Found')
	refuses 'truncated inside a hunk' proftool cov report new --patch=<(head -n -1 change)
	refuses 'only once' proftool cov report - --patch=- <new
	refuses twice proftool cov report new --patch=<(cat change change)
	refuses 'neither in the coverage nor below' proftool cov report new --patch=<(sed s/b.c/q.c/ change)
	sed -i 1d 'src/é b.c'
	refuses 'change: it does not fit /ci/src/é b.c:2' proftool cov report new --patch=change
}

test_a_baseline_gives_the_change_and_the_lost_lines() {
	make_change
	proftool cov report new --baseline=old --patch=change --json-file=json --markdown-file=md >table
	contains <(tr -s ' ' <table) '4/5 80.00% 3/6 50.00% -30.00 /ci/src/é b.c'
	equal "$(grep 'no longer run' table | xargs -d '\n')" \
		'/ci/src/z.c:1: no longer run /ci/src/é b.c:6: no longer run'
	contains json '"lost":[[6,6]]'
	contains md '| -30.00 | 6 |'
	trace /ci/src/z.c . 0 0 >moved
	warns 'lost lines cannot be told' proftool cov report moved --baseline=old >table
	lacks table 'no longer'
	refuses --prefix-map proftool cov report <(trace other.c 1) --baseline=old
}

test_a_baseline_is_filtered_too_and_names_the_sources_that_are_gone() {
	trace a.c 1 0 >new
	{ cat new && trace b.c 1 && trace vendor.c 1 1; } >old
	proftool cov report new --baseline=old -ignore-filename-regex=vendor --json-file=json \
		--markdown-file=md | tr -s ' ' >table
	contains table 'gone b.c'
	contains table '2/3 66.67% 1/2 50.00% -16.67 (all files)'
	contains json '"gone":["b.c"]'
	contains md 'Only in the baseline'
}

test_relative_sources_are_read_below_the_root() {
	mkdir checkout
	printf '%s\n' a 'b // LCOV_EXCL_LINE' >checkout/a.c
	trace a.c 1 0 >a
	equal "$(lines_counted a --markers --source-root=checkout)" 1
}

test_gaps_are_runs_of_lines() {
	trace "$(here)/a.c" 0 . 0 1 0 >a
	equal "$(proftool cov report a --uncovered | xargs -d '\n')" 'a.c:1: never run, to line 3 a.c:5: never run'
}

test_names_stay_text_in_markdown() {
	trace 'a|`<b>.c' 0 >a
	# shellcheck disable=SC2016 # These are Markdown's backticks.
	contains <(proftool cov report -format=markdown a) '| `` a\|`<b>.c `` |'
}

test_lines_are_left_out_by_marker_and_by_pattern() {
	printf '%s\n' a 'b // LCOV_EXCL_LINE' '// GCOVR_EXCL_START' d '// GCOVR_EXCL_STOP' ' assert(f);' \
		'g // LCOV_EXCL_BR_LINE' '// LCOV_EXCL_START' i >a.c
	trace a.c 1 0 0 0 1 0 1 0 0 | sed '$i BRDA:7,0,0,0' >a
	equal "$(lines_counted a)" '1 2 3 4 5 6 7 8 9'
	equal "$(lines_counted a --markers --exclude-lines='^ *assert\(' --lcov-file=out)" '1 5 7'
	contains stderr 'a.c:8: this exclusion is never stopped'
	lacks out BRDA
	rm a.c
	warns -path-equivalence proftool cov report a --markers >/dev/null
	refuses --exclude-lines proftool cov report a --exclude-lines='('
}

test_a_message_names_twenty_files_or_all() {
	for n in {10..30}; do trace "$n.c" 1; done >a
	warns '29.c and 1 more; --verbose' proftool cov report a --markers >/dev/null
	warns '29.c, 30.c' proftool cov report a --markers --verbose >/dev/null
}

test_rusts_test_items_are_left_out() {
	mkdir -p src/checks
	cat >src/lib.rs <<-'EOF'
		fn kept<'a>(s: &'a str) { "#[cfg(test)]"; }
		#[cfg(all(unix, test))]
		fn helper<A, B>() { let _ = ('}', r#"}"}"#); /* } /* } */ } */
		}
		#[cfg(not(test))] fn kept_too() {}
		#[cfg(test)] mod checks;
		#[cfg(test)]
		mod tests { #[test] fn t() {
		} }
		#[cfg(any(test, feature = "x"))] fn last() {}
		#[cfg(test)] trait T<A, B> {
		fn t() {} }
	EOF
	echo 'mod deep;' >src/checks.rs
	echo 'fn f() {}' | tee src/checks/deep.rs >src/other.rs
	{ trace src/lib.rs 1 1 1 1 1 1 1 1 1 1 1 1 && trace src/checks/deep.rs 1 && trace src/other.rs 1; } >a
	equal "$(lines_counted a --exclude-rust-tests)" '1 5 10 1'
}

test_formats_and_the_verdict_are_spelled_as_in_diff() {
	trace a.c 1 0 >a
	proftool cov report a --markdown | diff - <(proftool cov report a --format=markdown)
	passes 50.00% a --json-file=json --fail-under-lines=50
	contains json '"passed":true,"gates"'
	misses 50.00% a --json-file=json --fail-under-lines=50 --fail-under-lines=51,a.c
	contains json '"passed":false,"gates"'
	refuses --baseline proftool overlap a a
}
