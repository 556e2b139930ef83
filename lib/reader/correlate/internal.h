// internal.h: one binary's probes, as the records and names of a raw profile.
#pragma once
#include "base/buffer.h"
#include "reader/correlate/correlate.h"

// A zeroed one is safe to free. It serves one thread at a time.
struct correlated_binary {
	struct span build_id;
	size_t pointer_size;
	bool big_endian;
	struct probe_list list;
	struct span section_records; // Not yet in the list, as their layout is unknown.
	struct buffer names;         // A name list.
	VECTOR(struct record_table) tables;
};

// The file is closed again, and nothing points into it.
bool correlated_binary_read(struct correlated_binary *binary, const char *path,
                            enum correlate_source source, struct error *err);

// Gives the module its records and names, or says in err why the binary is not the module's.
bool correlated_binary_lend(struct correlated_binary *binary, struct raw_module *module,
                            struct error *err);

void correlated_binary_free(struct correlated_binary *binary);
