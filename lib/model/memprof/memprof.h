// memprof.h: a heap profile, free of versions and addresses. A zeroed profile is empty.
// Each distinct frame and call stack is stored once, and is referred to by its index. A profile
// owns all that it points to.
#pragma once
#include "algo/span_set.h"

// The statistics of an allocation context, by their ids in files. Times are milliseconds, and
// densities are times 100.
enum memprof_field {
	MEMPROF_ALLOC_COUNT = 1,
	MEMPROF_TOTAL_ACCESS_COUNT,
	MEMPROF_MIN_ACCESS_COUNT,
	MEMPROF_MAX_ACCESS_COUNT,
	MEMPROF_TOTAL_SIZE,
	MEMPROF_MIN_SIZE,
	MEMPROF_MAX_SIZE,
	MEMPROF_ALLOC_TIMESTAMP,
	MEMPROF_DEALLOC_TIMESTAMP,
	MEMPROF_TOTAL_LIFETIME,
	MEMPROF_MIN_LIFETIME,
	MEMPROF_MAX_LIFETIME,
	MEMPROF_ALLOC_CPU,
	MEMPROF_DEALLOC_CPU,
	MEMPROF_MIGRATIONS,
	MEMPROF_LIFETIME_OVERLAPS,
	MEMPROF_SAME_ALLOC_CPU,
	MEMPROF_SAME_DEALLOC_CPU,
	MEMPROF_DATA_TYPE,
	MEMPROF_TOTAL_DENSITY,
	MEMPROF_MIN_DENSITY,
	MEMPROF_MAX_DENSITY,
	MEMPROF_TOTAL_LIFETIME_DENSITY,
	MEMPROF_MIN_LIFETIME_DENSITY,
	MEMPROF_MAX_LIFETIME_DENSITY,
	MEMPROF_HISTOGRAM_SIZE,
	MEMPROF_HISTOGRAM_POINTER,
	MEMPROF_FIELDS_END
};

struct memprof_stats {
	uint64_t fields[MEMPROF_FIELDS_END]; // By id. One that the input lacked is 0.
	uint64_t *histogram; // MEMPROF_HISTOGRAM_SIZE values; only raw files have it.
};

struct memprof_frame {
	uint64_t function;    // A GUID.
	uint32_t line_offset; // From the function's first line, modulo 2^32.
	uint32_t column;
	bool is_inline;
};

struct memprof_stack {
	uint32_t *frames; // Innermost first.
	size_t length;
};

// A context is listed in the record of each function that its allocation was inlined into, and
// once for each run. memprof_contexts undoes both.
struct memprof_alloc_site {
	uint32_t stack;
	const struct memprof_stats *stats;
};

struct memprof_call_site {
	uint32_t stack;
	VECTOR(uint64_t) callees;
};

struct memprof_record {
	uint64_t guid;
	VECTOR(struct memprof_alloc_site) alloc_sites;
	VECTOR(struct memprof_call_site) call_sites;
};

struct memprof_location {
	struct span file;
	uint32_t line;
};

// A global variable, or a string literal known by its hash.
struct memprof_datum {
	bool is_literal;
	struct span symbol;
	uint64_t hash, access_count;
	VECTOR(struct memprof_location) locations;
};

// No list holds anything twice.
struct memprof_data_access {
	VECTOR(struct memprof_datum) sampled;
	struct span_set cold_symbols;
	VECTOR(uint64_t) cold_hashes;
	struct table sampled_index, cold_hash_index;
};

struct memprof_name {
	uint64_t guid;
	struct span name;
	struct memprof_location start; // Where its source begins, if the binary has said so.
	bool is_ambiguous;             // Static functions in several places have this name.
};

struct memprof_profile {
	VECTOR(struct memprof_frame) frames;
	VECTOR(struct memprof_stack) stacks;
	VECTOR(struct memprof_record) records; // In the order of their first mention.
	struct memprof_data_access data_access;
	VECTOR(struct memprof_name) names;
	struct table frame_index, stack_index, record_index, name_index;
	struct arena arena;
};

// A function's name without the suffixes that the optimizer adds. Its md5_name is the GUID.
struct span memprof_canonical_name(struct span name);

// These three give the index of the equal item, which they add if there is none.
uint32_t memprof_intern_frame(struct memprof_profile *profile, const struct memprof_frame *frame);
uint32_t memprof_intern_stack(struct memprof_profile *profile, uint32_t *frames, size_t length);
uint32_t memprof_intern_record(struct memprof_profile *profile, uint64_t guid);

// memprof_intern_stack in two steps, for frames that lie in the profile's arena already. Any thread
// may do the first.
uint64_t memprof_stack_key(struct memprof_stack stack);
uint32_t memprof_adopt_stack(struct memprof_profile *profile, struct memprof_stack stack,
                             uint64_t key);

// Takes over the datum and its locations. If the symbol or hash is there already, the counts add,
// the locations are joined, and the result is false.
bool memprof_add_datum(struct memprof_data_access *data, struct memprof_datum *datum);
void memprof_add_cold_hash(struct memprof_data_access *data, uint64_t hash);

// Indexed files hold no names. An unknown name is empty.
void memprof_set_name(struct memprof_profile *profile, struct memprof_name name);
struct span memprof_name_of(const struct memprof_profile *profile, uint64_t guid);

// The file is empty if it is unknown.
struct memprof_location memprof_location_of(const struct memprof_profile *profile,
                                            const struct memprof_frame *frame);

static inline const struct memprof_frame *memprof_frame_at(const struct memprof_profile *profile,
                                                           uint32_t stack, size_t depth)
{
	return &profile->frames.items[profile->stacks.items[stack].frames[depth]];
}

static inline bool memprof_has_data_access(const struct memprof_profile *profile)
{
	const struct memprof_data_access *data = &profile->data_access;
	return data->sampled.count || data->cold_symbols.list.count || data->cold_hashes.count;
}

bool memprof_has_callees(const struct memprof_profile *profile);

void memprof_record_free(struct memprof_record *record);
void memprof_data_access_free(struct memprof_data_access *data);
void memprof_free(struct memprof_profile *profile);

// summary.c: the allocation contexts of a profile, and which of them are cold.

// In the order of a version 4 section.
enum memprof_summary_field {
	MEMPROF_ALL_CONTEXTS,
	MEMPROF_COLD_CONTEXTS,
	MEMPROF_HOT_CONTEXTS,
	MEMPROF_LARGEST_COLD,
	MEMPROF_LARGEST_WARM,
	MEMPROF_LARGEST_HOT,
	MEMPROF_SUMMARY_FIELDS
};

struct memprof_summary {
	uint64_t fields[MEMPROF_SUMMARY_FIELDS];
};

// LLVM's summary: each call stack counts once, with the statistics of its first site.
// With ignores_inlining, stacks that differ only in their inline marks are one.
struct memprof_summary memprof_summarize(const struct memprof_profile *profile,
                                         bool ignores_inlining);

// One call stack that allocates, with the totals of all runs.
struct memprof_context {
	uint32_t stack;
	uint64_t alloc_count, total_size, total_lifetime, total_lifetime_density;
};

typedef VECTOR(struct memprof_context) memprof_context_list;

// Appends each context once, in the order of first appearance. The sums saturate.
void memprof_contexts(const struct memprof_profile *profile, memprof_context_list *contexts);

// By clang's default thresholds: long-lived and seldom touched.
bool memprof_is_cold(const struct memprof_context *context);

// One input as it was read. A zeroed one is empty.

enum memprof_encoding { MEMPROF_NONE, MEMPROF_RAW, MEMPROF_YAML, MEMPROF_INDEXED };

// Executable memory of the profiled process.
struct memprof_segment {
	uint64_t start, end, bias;
	struct span build_id;
};

struct memprof_file {
	struct memprof_profile profile;
	enum memprof_encoding encoding;
	uint32_t version;                      // Of the dump or the section.
	uint32_t schema;                       // Bit N says that it has field N.
	struct memprof_summary stored_summary; // From section version 4 on.
	// The profile lacks some of it: a context that the binary cannot name, or a repeated
	// record.
	bool is_partly_read;

	// Of a raw file.
	struct memprof_segment *segments;
	size_t num_segments, num_stacks;
	bool has_histograms; // No other encoding holds them.
};

static inline void memprof_file_free(struct memprof_file *file)
{
	memprof_free(&file->profile);
}
