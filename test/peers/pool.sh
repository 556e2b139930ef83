# shellcheck shell=bash
# A running program takes the output of merge --raw as its %m pool, and goes on adding to it.

write_program() {
	cat >shapes.cpp <<-'END'
		#include <stdlib.h>
		#include <string.h>
		struct Shape { virtual int sides() const = 0; };
		struct Triangle : Shape { int sides() const override { return 3; } };
		struct Square : Shape { int sides() const override { return 4; } };
		Triangle triangle;
		Square square;
		Shape *volatile shapes[] = {&triangle, &square};
		char from[64], to[64];
		int main(int, char **argv)
		{
			int count = atoi(argv[1]), sum = 0;
			for (int i = 0; i < count; i++) {
				sum += shapes[i % 5 == 0]->sides();
				if (i > 20 && i % 7 < 2)
					memcpy(to, from, i % 7 ? 8 : 2);
			}
			return sum == 0;
		}
	END
}

# continues_pool N FLAGS...: two runs go through merge --raw, and the program adds a third.
continues_pool() {
	local release=$1 pool
	shift
	needs "clang++-$release" "llvm-profdata-$release"
	rm -rf ./*.profraw pool
	"clang++-$release" -O1 -nostdlib++ -fno-rtti -fno-exceptions "$@" shapes.cpp -o shapes
	for count in 10 200 3000; do
		LLVM_PROFILE_FILE=$count.profraw ./shapes "$count"
	done
	LLVM_PROFILE_FILE=pool/%m.profraw ./shapes 1 # Only to learn the pool's name.
	pool=$(echo pool/*)
	quietly proftool merge --raw 10.profraw 200.profraw -o "$pool"
	LLVM_PROFILE_FILE=pool/%m.profraw quietly ./shapes 3000
	"llvm-profdata-$release" merge --text "$pool" -o got
	"llvm-profdata-$release" merge --text -j 1 {10,200,3000}.profraw -o wanted
	diff got wanted
}

test_a_program_continues_counters() {
	write_program
	for release in 16 19 22; do
		continues_pool "$release" -fprofile-instr-generate -fcoverage-mapping
	done
}

test_a_program_continues_bitmaps() {
	write_program
	continues_pool 22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc
	contains got 'Bitmap Byte Values'
}

# The runtime itself loses earlier call targets if the program is position-independent.
test_a_program_continues_call_targets_sizes_and_vtables() {
	write_program
	continues_pool 22 -no-pie -fprofile-generate -mllvm -enable-vtable-value-profiling
	contains got '_ZNK6Square5sidesEv:642'
	contains got IPVK_MemOPSize
	contains got IPVK_VTableTarget
}
