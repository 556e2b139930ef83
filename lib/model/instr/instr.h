// instr.h: an LLVM instrumentation profile, free of versions, byte order and pointer width.
// A profile borrows all that it points to. One that was read points into its file, so only the
// merge, which owns its records, may write through these pointers.
#pragma once
#include "base/span.h"

// The flag bits of a file's version word.
#define INSTR_LOOP_ENTRIES (UINT64_C(1) << 55)
#define INSTR_IR (UINT64_C(1) << 56)
#define INSTR_CONTEXT_SENSITIVE (UINT64_C(1) << 57)
#define INSTR_ENTRY_FIRST (UINT64_C(1) << 58)
#define INSTR_CORRELATED (UINT64_C(1) << 59)
#define INSTR_BYTE_COVERAGE (UINT64_C(1) << 60)
#define INSTR_ENTRY_ONLY (UINT64_C(1) << 61)
#define INSTR_MEMPROF (UINT64_C(1) << 62)
#define INSTR_TEMPORAL (UINT64_C(1) << 63)
#define INSTR_ALL_FLAGS (UINT64_MAX << 55)

// A first counter from here up is no count: it marks the function as warm or hot.
#define INSTR_PSEUDO_WARM (UINT64_MAX - 1)
#define INSTR_PSEUDO_HOT UINT64_MAX
#define INSTR_LARGEST_COUNT (INSTR_PSEUDO_WARM - 1)

// Binary files hold at most this many values at a site.
#define INSTR_SITE_LIMIT 255

enum instr_value_kind { VALUE_CALL_TARGET, VALUE_MEMOP_SIZE, VALUE_VTABLE, VALUE_KINDS };

struct instr_value {
	uint64_t value; // A size, or the md5_name of a function or vtable (0 if unknown).
	uint64_t count;
};

struct instr_site {
	struct instr_value *values;
	uint32_t count, capacity;
};

// Only GPU code has this. Either member may be absent.
struct instr_uniformity {
	unaligned_u64 *counters; // One for each counter of the record.
	uint8_t *bits;
	uint32_t size; // Of bits.
};

// What most records lack.
struct instr_extras {
	struct instr_site *sites; // Kind after kind. NULL when no site has a value.
	uint8_t *bitmap;
	struct instr_uniformity *uniformity;
	uint32_t num_sites[VALUE_KINDS];
	uint32_t bitmap_size;
};

// Name and hash identify a record. One name may have several hashes.
struct instr_record {
	uint64_t name_ref; // md5_name of the name.
	uint64_t hash;
	const char *name;
	unaligned_u64 *counters;
	struct instr_extras *extras; // May be NULL.
	uint32_t name_size;
	uint32_t num_counters; // At least 1.
};

// The functions of one run, in the order of their first calls.
struct instr_trace {
	uint64_t weight;
	const uint64_t *name_refs;
	size_t length;
};

struct instr_profile {
	uint64_t flags;
	struct instr_record *records;
	size_t num_records;
	struct span *binary_ids;
	size_t num_binary_ids;
	struct span *vtable_names;
	size_t num_vtable_names;
	struct instr_trace *traces;
	size_t num_traces;
	uint64_t traces_seen; // The traces are a sample of this many.
};

static inline struct span instr_name(const struct instr_record *record)
{
	return (struct span){record->name, record->name_size};
}

static inline bool instr_is_context_sensitive(const struct instr_record *record)
{
	return record->hash >> 60 & 1;
}

// An IR profile may hold a second, context-sensitive set of records. Others have only one set.
static inline bool instr_is_in_set(const struct instr_record *record, uint64_t flags,
                                   bool context_sensitive)
{
	return !(flags & INSTR_IR) || instr_is_context_sensitive(record) == context_sensitive;
}

static inline bool instr_has_pseudo_count(const struct instr_record *record)
{
	return record->counters[0] >= INSTR_PSEUDO_WARM;
}

static inline uint32_t instr_bitmap_size(const struct instr_record *record)
{
	return record->extras ? record->extras->bitmap_size : 0;
}

static inline uint32_t instr_num_sites(const struct instr_record *record,
                                       enum instr_value_kind kind)
{
	return record->extras ? record->extras->num_sites[kind] : 0;
}

// How many sites belong to the kinds below this one. VALUE_KINDS gives the number of all sites.
static inline size_t instr_sites_before(const struct instr_extras *extras,
                                        enum instr_value_kind kind)
{
	size_t count = 0;
	for (size_t below = 0; below < (size_t)kind; below++)
		count += extras->num_sites[below];
	return count;
}

// The length of extras->sites.
static inline size_t instr_stored_sites(const struct instr_extras *extras)
{
	return extras->sites ? instr_sites_before(extras, VALUE_KINDS) : 0;
}

// index is below instr_num_sites.
static inline struct instr_site instr_site_at(const struct instr_record *record,
                                              enum instr_value_kind kind, size_t index)
{
	const struct instr_extras *extras = record->extras;
	return extras->sites ? extras->sites[instr_sites_before(extras, kind) + index]
	                     : (struct instr_site){0};
}
