#include "format/instr/instr.h"

#define VERSION(n, by)                         \
	{                                      \
		.number = (n),                 \
		.producers = (by),             \
		.has_record_lists = (n) >= 2,  \
		.has_values = (n) >= 3,        \
		.has_summary = (n) >= 4,       \
		.has_memprof = (n) >= 8,       \
		.has_binary_ids = (n) >= 9,    \
		.has_traces = (n) >= 10,       \
		.has_bitmaps = (n) >= 11,      \
		.has_vtable_names = (n) >= 12, \
		.packs_bitmaps = (n) >= 14,    \
	}

static const struct indexed_version versions[INDEXED_NEWEST] = {
	VERSION(1, "LLVM before 9"), VERSION(2, "LLVM before 9"), VERSION(3, "LLVM before 9"),
	VERSION(4, "LLVM before 9"), VERSION(5, "LLVM 9 and 10"), VERSION(6, "LLVM 11"),
	VERSION(7, "LLVM 12 to 14"), VERSION(8, "LLVM 15"),       VERSION(9, "LLVM 16"),
	VERSION(10, "LLVM 17"),      VERSION(11, "LLVM 18"),      VERSION(12, "LLVM 19 to 21"),
	VERSION(13, "LLVM 22"),      VERSION(14, "LLVM 23"),
};

const struct indexed_version *indexed_version(uint64_t number)
{
	return number >= 1 && number <= INDEXED_NEWEST ? &versions[number - 1] : NULL;
}

size_t indexed_header_size(const struct indexed_version *version)
{
	return 8 * (size_t)(5 + version->has_memprof + version->has_binary_ids +
	                    version->has_traces + version->has_vtable_names);
}
