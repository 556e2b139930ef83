# shellcheck shell=bash
# Real compilers find the counts in the sample profiles that we write.

S=$DATA/sample

test_clang_takes_each_encoding() {
	needs clang-22
	local flag
	for flag in --text --binary --extbinary --use-md5 --compress-all-sections --split-layout; do
		proftool merge "$flag" "$S/line.1.txt" "$S/pick.txt" -o profile
		clang-22 -O2 -g -Werror -fprofile-sample-use=profile -S -emit-llvm "$S/pick.c" -o ir
		contains ir 'i32 6990'
	done
}

test_gcc_takes_its_version() {
	needs gcc-12
	proftool merge --gcc "$S/sums.txt" "$S/pick.txt" -o profile
	gcc-12 -O2 -g -Werror -fauto-profile=profile -fdump-ipa-afdo-details-blocks=dump -S "$S/pick.c" -o code
	contains dump 'count 6990'
}
