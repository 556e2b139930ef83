// raw_records.h: decodes what a raw profile's records and names say about its binary.
#pragma once
#include "format/instr/raw.h"
#include "model/instr/file.h"
#include "reader/instr/names.h"

// A record that declares value sites, and so has a value block.
struct raw_sited {
	uint32_t record;
	uint16_t num_sites[VALUE_KINDS];
};

struct raw_binary {
	struct instr_layout layout;
	struct raw_sited *sited;
	size_t num_sited;
	size_t first_addressed;          // The first record with a function address.
	struct table record_by_distance; // From that record's address. Empty without call sites.
	struct instr_hash_survey survey;
};

// Where the records' pointers shall lead. The cells are host-order u64s.
struct raw_storage {
	unaligned_u64 *cells, *uniform;
	uint8_t *bitmap;
};

// Checks and decodes the records into arena. Release the binary with raw_binary_free.
bool raw_binary_read(struct raw_binary *binary, const struct raw_module *module,
                     struct raw_storage storage, struct name_cache *names, struct pool *pool,
                     struct arena *arena);
void raw_binary_free(struct raw_binary *binary);

// A timestamp takes this many cells before a record's counters.
static inline uint32_t raw_timestamp_cells(const struct raw_module *module)
{
	if (!(module->flags & INSTR_TEMPORAL))
		return 0;
	return module->flags & INSTR_BYTE_COVERAGE ? 8 : 1;
}

// Points record at count cells, which start that many bytes into the counters. False if they do
// not lie inside the section.
static inline bool raw_place_counters(const struct raw_module *module, unaligned_u64 *cells,
                                      uint64_t offset, uint32_t count, struct instr_record *record)
{
	uint64_t first = module->flags & INSTR_BYTE_COVERAGE ? offset : offset >> 3 | offset << 61;
	uint32_t skipped = raw_timestamp_cells(module);
	if (count <= skipped || first > module->num_cells || count > module->num_cells - first)
		return false;
	record->counters = cells + first + skipped;
	record->num_counters = count - skipped;
	return true;
}
