// memprof.h: the fields and versions of MemProf's raw dumps and indexed sections.
#pragma once
#include "model/memprof/memprof.h"

#define MEMPROF_FRAME_SIZE ((size_t)17)
#define MEMPROF_NEWEST_RAW 5
#define MEMPROF_NEWEST_SECTION 4
#define MEMPROF_DEFAULT_SECTION 3
#define MEMPROF_SECTION_WITH_CALLEES 4 // And with data accesses.
#define MEMPROF_OLDEST_LLVM 15

// Stated limit: the frames of one call stack.
#define MEMPROF_DEPTH_LIMIT 65536

// How a raw file's second block for one stack joins the first.
enum memprof_join { JOIN_SUM, JOIN_MIN, JOIN_MAX, JOIN_KEEP, JOIN_REPLACE };

struct memprof_field_info {
	const char *name;
	uint8_t width;
	enum memprof_join join;
};

extern const struct memprof_field_info memprof_fields[MEMPROF_FIELDS_END];

static inline uint64_t memprof_cut_to_width(size_t field, uint64_t value)
{
	return memprof_fields[field].width == 4 ? (uint32_t)value : value;
}

// The fields that each alloc site of a file stores, in their order there.
struct memprof_schema {
	uint8_t ids[MEMPROF_FIELDS_END];
	size_t count, size; // size is in bytes.
	uint32_t bits;      // Bit N says that it has field N.
};

void memprof_schema_add(struct memprof_schema *schema, enum memprof_field field);
struct memprof_schema memprof_schema_of_bits(uint32_t bits);
struct memprof_schema memprof_schema_up_to(enum memprof_field last);

// The four fields that tell cold from warm.
struct memprof_schema memprof_schema_default(void);

// bytes holds schema->size bytes.
void memprof_stats_load(const struct memprof_schema *schema, const uint8_t *bytes,
                        struct memprof_stats *stats);
void memprof_stats_store(const struct memprof_schema *schema, const struct memprof_stats *stats,
                         char *bytes);

struct memprof_frame memprof_frame_load(const uint8_t bytes[MEMPROF_FRAME_SIZE]);
void memprof_frame_store(const struct memprof_frame *frame, char bytes[MEMPROF_FRAME_SIZE]);
uint64_t memprof_frame_id(const struct memprof_frame *frame);

struct memprof_raw_version {
	uint32_t number;
	const char *producers;
	enum memprof_field last_field;
	uint32_t section, indexed_version; // What the compiler of that runtime reads.
	bool has_build_ids;
	size_t histogram_width;
};

// Where a site's call stack is kept.
enum memprof_stack_form { STACKS_IN_PLACE, STACKS_IN_TABLE, STACKS_IN_ARRAY };

struct memprof_section_version {
	uint32_t number;
	const char *producers;
	uint32_t first_llvm, last_llvm; // The releases that read it.
	uint32_t least_indexed_version;
	enum memprof_stack_form stacks;
	bool has_number, has_chosen_schema;
	bool has_summary, has_callees, has_data_access;
};

// NULL for a version that we do not know.
const struct memprof_raw_version *memprof_raw_version(uint64_t number);
const struct memprof_section_version *memprof_section_version(uint64_t number);

// What that release writes by default.
uint32_t memprof_section_of_llvm(uint32_t release);

// The last field that every reader of that version of indexed file knows.
enum memprof_field memprof_last_field(uint32_t indexed_version);
