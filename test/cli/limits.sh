# shellcheck shell=bash
# The stated limits that hold for every kind of profile.

test_gzip_data_without_a_profile_is_refused_at_its_start() {
	head -c 3000000 /dev/zero | gzip >zeros
	head -c 3000000 <(yes words) | gzip >text
	for file in zeros text; do
		# Had it been inflated whole, the missing end would be the error.
		head -c -8 $file >short
		refuses 'short: not a profile: the gzip data' proftool merge short -o out
	done
}

test_an_endless_stream_without_a_profile_is_refused() {
	needs_posix
	refuses '/dev/zero: not a profile' proftool merge /dev/zero -o out
	refuses 'not a profile' proftool merge <(yes) -o out
}

test_long_streams_and_gzip_files_with_a_profile_are_read() {
	{ echo '# A comment.' && functions 90000; } >plain
	proftool merge plain -o wanted
	gzip -1 <plain | proftool merge - -o - | cmp - wanted
	proftool merge <(iconv -t UTF-16 plain) -o - | cmp - wanted
	proftool merge <(gzip -1 <wanted) -o - | cmp - wanted
}

test_a_utf16_stream_is_read_if_its_head_ends_inside_a_character() {
	{
		functions 1
		head -c $((2 ** 19 - 2 - 10)) /dev/zero | tr "\0" "#"
		printf "\360\237\230\200\n"
	} | iconv -f UTF-8 -t UTF-16 >wide
	proftool merge wide -o wanted
	proftool merge - -o - <wide | cmp - wanted
}

test_links_that_loop_are_refused() {
	mkdir -p runs/deep
	ln -s .. runs/deep/up
	refuses 'runs/deep/up: this link loops' proftool merge runs -o out
}

test_links_that_double_the_paths_at_each_level_are_refused() {
	mkdir {0..30}
	for level in {0..29}; do
		ln -s ../$((level + 1)) "$level/left"
		ln -s ../$((level + 1)) "$level/right"
	done
	refuses 'more paths than the limit of 100' proftool merge 0 -o out
}

test_response_files_that_double_at_each_level_are_refused() {
	for level in {0..29}; do
		echo "@$((level + 1)) @$((level + 1))" >"$level"
	done
	touch 30
	refuses 'than the limit of 10000' proftool merge @0
}

test_a_line_past_the_limit_is_refused() {
	needs_native
	echo old new >input
	truncate -s 257M input
	refuses 'input:2: the line passes the limit of 256 MiB' proftool merge -r input /dev/null -o out
}

# A quadratic step would take minutes on these.
test_a_hundred_thousand_targets_or_a_long_common_prefix_are_no_trouble() {
	needs_native
	{ printf 'f:1:1\n 1: 1' && seq -f ' t%.0f:1' 100000 -1 1 | tr -d '\n'; } >targets
	proftool merge --text targets targets -o out
	equal "$(tr ' ' '\n' <out | grep -c '^t.*:2$')" 100000
	functions 100000 | sed "s/^f/f$(printf '%0200d' 0)/" >prefixed
	proftool merge prefixed -o out
	proftool check out >report
	contains report '100000 functions'
}

test_gzip_members_are_joined_and_damage_in_them_is_named() {
	functions 100 >plain
	{ gzip <plain && gzip <plain && head -c 512 /dev/zero; } >twice
	proftool merge --text twice | cmp - <(proftool merge --text plain plain)
	gzip <plain >packed
	head -c -9 packed >short
	refuses 'truncated inside the gzip data' proftool merge short -o out
	{ head -c -8 packed && printf 12345678; } >changed
	refuses 'damaged gzip data' proftool merge changed -o out
}

test_zstd_frames_are_joined_and_damage_in_them_is_named() {
	needs zstd
	functions 100000 >plain
	mkdir runs
	{ printf '\x50\x2a\x4d\x18\1\0\0\0x' && zstd <plain && zstd --long=29 <plain; } >runs/a.proftext.zst
	proftool merge plain plain -o wanted
	proftool merge runs | cmp - wanted
	proftool merge - < <(cat runs/*) | cmp - wanted
	zstd <plain >packed
	head -c -9 packed >runs/b.proftext.zst
	refuses 'truncated inside the zstd data' proftool merge runs -o out
	{ head -c -4 packed && printf 1234; } >changed
	refuses 'damaged zstd data' proftool merge changed -o out
	head -c 3000000 /dev/zero | zstd >zeros
	refuses 'not a profile: the zstd data' proftool merge zeros -o out
}

test_a_remapping_file_or_a_pattern_that_makes_no_sense_is_refused() {
	functions 1 >input
	printf 'f0 g\nlonely\n' >names
	refuses 'names:2:' proftool merge -r names input -o out
	refuses 'is no regular expression' proftool merge --function='(' input -o out
}

# words NUMBER...: prints each as 8 bytes, little-endian.
words() {
	local number shift byte
	for number in "$@"; do
		for shift in 0 8 16 24 32 40 48 56; do
			printf -v byte '\\x%02x' $((number >> shift & 255))
			printf '%b' "$byte"
		done
	done
}

# sharing RECORDS COUNTERS: a raw profile of version 5 in which each record of "f" has all counters.
sharing() {
	local hash
	words 0xff6c70726f667281 5 "$1" 0 "$2" 0 3 0 0 1
	for ((hash = 0; hash < $1; hash++)); do
		words 0xcc914f75dd4ca18f "$hash" 0 0 0 "$2"
	done
	head -c $((8 * $2)) /dev/zero
	printf '\1\0f\0\0\0\0\0'
}

test_records_that_all_claim_the_same_counters_are_refused() {
	sharing 3 5000 >few
	proftool show few >report
	contains report 'Total number of blocks: 15000'
	sharing 300 5000 >many
	refuses 'many: its records share their counters past the limit' proftool merge many -o out
}
