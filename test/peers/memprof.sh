# shellcheck shell=bash
# Heap profiles of real runs, and the compilers that use them.

M=$DATA/memprof

# profile_pool N FLAGS...: builds pool.c with clang-N, and leaves the dumps of two runs.
profile_pool() {
	needs "clang-$1" "llvm-profdata-$1"
	rm -f run.*
	"clang-$1" -O2 -fmemory-profile -fdebug-info-for-profiling -fno-omit-frame-pointer \
		-fno-optimize-sibling-calls -Wl,--build-id "${@:2}" "$M/pool.c" -o pool
	MEMPROF_OPTIONS=log_path=run ./pool 3
	MEMPROF_OPTIONS=log_path=run ./pool 5
	dumps=(run.*)
}

sum_of_sizes() {
	awk '$1 == "TotalSize:" { sum += $2 } END { print sum }'
}

test_every_form_of_debug_info_gives_the_bytes_of_llvm() {
	for flags in -gmlt '-g -no-pie' '-gdwarf-4 -gz=zlib' '-g -gsplit-dwarf'; do
		# shellcheck disable=SC2086 # flags is a list.
		profile_pool 22 $flags
		quietly proftool merge --llvm=22 --profiled-binary=pool "${dumps[0]}" -o ours
		llvm-profdata-22 merge --profiled-binary=pool "${dumps[0]}" -o theirs
		cmp ours theirs
	done
	rm ./*.dwo
	refuses '.dwo' proftool merge --profiled-binary=pool "${dumps[0]}" -o ours
}

test_two_runs_merge_to_the_sum_of_both() {
	profile_pool 22 -gmlt
	quietly proftool merge -j 1 --profiled-binary=pool "${dumps[@]}" -o ours
	equal "$(llvm-profdata-22 show --memory ours | sum_of_sizes)" "$(for dump in "${dumps[@]}"; do
		llvm-profdata-22 show --memory --profiled-binary=pool "$dump"
	done | sum_of_sizes)"
}

test_an_old_dump_gives_a_file_that_its_release_reads() {
	profile_pool 16 -g -no-pie
	quietly proftool merge --profiled-binary=pool "${dumps[@]}" -o ours
	llvm-profdata-16 show ours >shown
	contains shown 'Total functions: 0'
}

test_clang_marks_the_cold_allocation() {
	needs clang++-19 clang++-22
	for pair in 19:{0,1,2,3} 22:{2,3,4}; do
		quietly proftool merge --memprof-version="${pair#*:}" "$M/cold.yaml" -o heap
		"clang++-${pair%:*}" -O1 -gmlt -fdebug-info-for-profiling -fmemory-profile-use=heap \
			-S -emit-llvm "$M/cold.cpp" -o cold.ll
		contains cold.ll '"memprof"="cold"'
		contains cold.ll '"memprof"="notcold"'
	done
}
