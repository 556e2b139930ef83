// internal.h: what the files of this folder share.
#pragma once
#include "base/error.h"
#include "base/pool.h"
#include "format/instr/instr.h"
#include "hash/fingerprint.h"
#include "model/instr/file.h"
#include "reader/instr/instr.h"

// raw_records.c: decodes what a raw profile's records and names say about its binary.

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
	uint32_t optional_parts;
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

// raw_known.c: the binaries whose runs were met before, by fingerprint. Threads share it.
// A binary is kept from its second run on, so that one-off test programs cost no memory.

struct known_binaries {
	pthread_mutex_t lock;
	struct table by_print;
	VECTOR(struct sighting) sightings;
	uint32_t num_kept;
	size_t bytes;
};

void known_binaries_init(struct known_binaries *known);
void known_binaries_free(struct known_binaries *known);

// The module's binary, which lasts as long as known. NULL if it is not kept, and also if the
// module is damaged: that sets its error.
const struct raw_binary *known_binaries_find(struct known_binaries *known,
                                             const struct raw_module *module,
                                             struct name_cache *names, struct pool *pool);

// raw.c: reads a raw file, which is one or more profiles as programs write them.

struct instr_reader {
	struct instr_read_options options;
	struct name_cache names;
	struct known_binaries binaries;
};

bool instr_raw_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                    struct instr_file *file, struct error *err);

// raw_fingerprint.c: tells, in one pass, whether a raw profile's binary is known.

// Covers all that the records and names say, but not where the program was loaded: function
// addresses count only by their distance from the first one.
struct fingerprint raw_fingerprint(const struct raw_module *module, struct pool *pool);

// Covers only the version, the flags and the sizes.
struct fingerprint raw_header_fingerprint(const struct raw_module *module);

// raw_header.c: finds the sections of one profile in a raw file.

// Checks that every section lies inside the file, and leaves c at the value blocks, in the
// profile's byte order.
bool raw_header_read(struct cursor *c, struct raw_module *module);

// Whether another profile starts at c, after any padding.
bool raw_header_follows(struct cursor c);

// raw_values.c: the value blocks of a raw profile, with addresses turned into name hashes.

// Reads the blocks at c, one for each of the binary's sited records, into run's observations.
bool raw_values_read(struct cursor *c, const struct raw_module *module,
                     const struct raw_binary *binary, struct pool *pool, struct arena *arena,
                     struct instr_run *run);

// text.c: reads the text format.

bool instr_text_read(struct span text, struct arena *arena, struct instr_file *file,
                     struct error *err);
