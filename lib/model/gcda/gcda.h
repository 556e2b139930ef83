// gcda.h: GCC's counters. A profile is a tree of files, one for each object that was compiled.
#pragma once
#include "base/arena.h"

#define GCDA_MAX_KINDS 11

// How counters merge. Each comment gives one site; the fields marked * are counts.
enum gcda_rule {
	GCDA_ADD,         // count*
	GCDA_IOR,         // mask
	GCDA_TIME,        // rank of the first call, or 0
	GCDA_SINGLE,      // value, votes*, total*
	GCDA_DELTA,       // last, value, votes*, total*
	GCDA_DIRECT_CALL, // callee, count*
	GCDA_CALL_TOPN,   // evictions, 4 x (callee, count*)
	GCDA_FIXED_TOPN,  // total*, 4 x (value, count*)
	GCDA_LISTED_TOPN, // total*, n, n x (value, count*)
	GCDA_RULES
};

struct gcda_kind {
	uint32_t number; // In the file's version. Arcs are always 0.
	const char *name;
	enum gcda_rule rule;
};

// One function's counters of one kind: a row of sites.
struct gcda_counters {
	// NULL stands for `count` zeros, which a file claims in a few bytes: never expand them.
	// Only the rules whose site is one value have this form.
	int64_t *values;
	size_t count, sites;
};

struct gcda_function {
	struct gcda_counters *counters; // One for each of the file's kinds; NULL if not linked in.
	uint32_t ident, line_checksum, cfg_checksum;
	struct span name;   // From a .gcno file, or from a .gcda file of clang 10 or older.
	struct span source; // These two are empty unless a .gcno file gave them.
	uint32_t line;
};

struct gcda_bucket {
	uint32_t index, counters;
	int64_t min, sum;
};

#define GCDA_BUCKETS 252

// Up to GCC 8, a file has one of these for each program that linked its object.
struct gcda_program {
	enum { GCDA_NO_FIELDS, GCDA_RUNS_ONLY, GCDA_WITH_SUMS, GCDA_WITH_HISTOGRAM } extent;
	bool of_object; // GCC 4.6 and clang 9 also write one for the object, in the same form.
	uint32_t checksum, counters, runs;
	int64_t sum_all, run_max, sum_max;
	struct gcda_bucket *buckets; // By rising index.
	size_t num_buckets;
};

// A record of a type that is passed on unread.
struct gcda_unknown_record {
	uint32_t tag;
	size_t functions_before;
	struct span body;
};

// A zeroed file holds no data, as a file of 0 bytes does.
struct gcda_file {
	uint32_t version, stamp, checksum;
	bool big_endian;
	bool from_clang;        // Its summary comes last, and its zeros are always stored.
	bool has_gcc_11_layout; // Despite a later version, as from a writer other than GCC's.
	bool has_object_summary;
	uint32_t runs, sum_max; // The object summary, from GCC 9.
	const struct gcda_kind *kinds[GCDA_MAX_KINDS];
	struct gcda_program *programs;
	struct gcda_function *functions;
	struct gcda_unknown_record *unknown;
	size_t num_kinds, num_programs, num_functions, num_unknown;
	struct arena arena; // Owns all of the above.
};

// One more run of a file that has only arc counters, as --coverage writes. It borrows its bytes.
struct gcda_run {
	uint32_t stamp, runs, sum_max;
	const uint8_t *
		*arcs; // Each function's counters, little-endian and unaligned; NULL for zeros.
};

struct gcda_object {
	const char *path;        // Below the profile's folder. Borrowed.
	const char *first_input; // The first that had data for it. Borrowed.
	struct gcda_file file;
};

// By the byte order of the paths. A zeroed tree is empty.
struct gcda_tree {
	struct gcda_object *objects;
	size_t count;
};

// Of some arc counters. A zeroed one stands for none.
struct gcda_totals {
	int64_t sum, max;
};

// Counters wrap, as they do in the profiled program.
static inline int64_t gcda_add(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t gcda_subtract(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

// The values in each site of a rule; 0 for GCDA_LISTED_TOPN, whose sites vary.
static inline size_t gcda_site_width(enum gcda_rule rule)
{
	static const uint8_t widths[GCDA_RULES] = {
		[GCDA_ADD] = 1,       [GCDA_IOR] = 1,        [GCDA_TIME] = 1,
		[GCDA_SINGLE] = 3,    [GCDA_DELTA] = 4,      [GCDA_DIRECT_CALL] = 2,
		[GCDA_CALL_TOPN] = 9, [GCDA_FIXED_TOPN] = 9,
	};
	return widths[rule];
}

// The values in that site of GCDA_LISTED_TOPN.
static inline size_t gcda_listed_width(const int64_t *site)
{
	return 2 + 2 * (size_t)site[1];
}

// Empty for a function that was not linked in.
struct gcda_counters gcda_arcs(const struct gcda_file *file, const struct gcda_function *function);

struct gcda_totals gcda_function_totals(const struct gcda_file *file,
                                        const struct gcda_function *function);
struct gcda_totals gcda_file_totals(const struct gcda_file *file);
struct gcda_totals gcda_tree_totals(const struct gcda_tree *tree);

// Of all the programs that linked the object.
uint64_t gcda_runs(const struct gcda_file *file);

void gcda_file_free(struct gcda_file *file);
void gcda_tree_free(struct gcda_tree *tree);
