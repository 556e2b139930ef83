// sample.h: a sample profile (AutoFDO, CSSPGO), free of its encoding.
// A profile is a list of top-level functions, here called roots. Each has its counts and, as a
// tree, the callees that were inlined into it. Walk a tree by recursion: SAMPLE_DEPTH_LIMIT bounds
// it.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/context.h"
#include "model/facts.h"
#include "model/sample/names.h"
#include "model/summary.h"

// Stated limit: the levels of inlining below a root, and the callers in a context.
#define SAMPLE_DEPTH_LIMIT 1024
#define SAMPLE_LINE_LIMIT 65535

// Bits of a function's attributes.
#define SAMPLE_SHOULD_BE_INLINED 2U
#define SAMPLE_DUPLICATED_INTO_BASE 4U

// A location is one number, in the order of (line, discriminator). The line counts from the start
// of its function, or is the number of a probe.
static inline uint64_t sample_location(uint64_t line, uint32_t discriminator)
{
	return line << 32 | discriminator;
}

static inline uint32_t sample_line_of(uint64_t location)
{
	return (uint32_t)(location >> 32);
}

static inline uint32_t sample_discriminator_of(uint64_t location)
{
	return (uint32_t)location;
}

enum sample_role { SAMPLE_LINE, SAMPLE_TARGET, SAMPLE_VTABLE };

// The samples of a line, or how often a call there met one target or vtable.
struct sample_count {
	uint64_t place; // Its location and role, as sample_place joins them.
	uint64_t value;
	const struct sample_name *name; // NULL for a line.
};

static inline uint64_t sample_place(uint64_t location, enum sample_role role)
{
	return location << 2 | role;
}

static inline uint64_t sample_location_of(const struct sample_count *count)
{
	return count->place >> 2;
}

static inline enum sample_role sample_role_of(const struct sample_count *count)
{
	return (enum sample_role)(count->place & 3);
}

// Both lists are in ascending order and hold nothing twice. A location with targets has a line.
struct sample_function {
	const struct sample_name *name;
	uint64_t location;               // Of the call in the parent; 0 in a root.
	uint64_t total;                  // As stored: often not the sum of anything.
	uint64_t head;                   // How often it was entered. Files hold it for roots only.
	uint64_t checksum;               // 0 if none.
	struct sample_count *counts;     // In sample_count_order.
	struct sample_function *callees; // By location, then name.
	uint32_t num_counts, num_callees;
	uint32_t attributes;
};

struct sample_frame {
	const struct sample_name *name;
	uint64_t location; // Of its call to the next frame.
};

// A top-level function. Its key is its callers and its name.
struct sample_root {
	struct sample_function function;
	struct sample_frame *callers; // Outermost first. Only a profile with contexts has any.
	size_t num_callers;
	uint64_t source_line; // Where a text file had it.
	uint64_t timestamp;   // When it first ran, if a GCC profile says so; otherwise 0.
	bool is_in_total;     // The total of --append has it.
};

// Adds to a root what another of its key has beside its function.
static inline void sample_join_roots(struct sample_root *sum, const struct sample_root *other)
{
	if (other->timestamp && (!sum->timestamp || other->timestamp < sum->timestamp))
		sum->timestamp = other->timestamp;
	sum->is_in_total |= other->is_in_total;
}

// Records that an option drops the root, or some of its data.
static inline void sample_lose_root(const struct context *context, const struct sample_root *root)
{
	context_lose_quietly(context, root->is_in_total ? 0 : PART_NEW_DATA);
}

struct sample_summary {
	uint64_t total, max_count, max_head, num_counts, num_functions;
	struct summary_row *rows;
	size_t num_rows;
};

struct sample_traits {
	bool contexts, probes, preinlined, flow_sensitive;
	bool hashed;    // Every name is a hash. Otherwise none is. Symbols are always text.
	uint32_t parts; // The PART_ bits of the optional data that it holds.
};

typedef VECTOR(struct sample_root) sample_root_list;
typedef VECTOR(struct sample_count) sample_count_list;
typedef VECTOR(const struct sample_name *) sample_name_list;

// A profile that is zeroed but for names is empty.
struct sample_profile {
	struct sample_names *names; // Borrowed.
	struct sample_traits traits;
	sample_root_list roots;
	sample_name_list symbols;      // The functions of the profiled binary, sampled or not.
	struct sample_summary summary; // A file's own; otherwise zeroed until it is computed.
	struct arena arena;            // Holds the trees.
};

void sample_profile_free(struct sample_profile *profile);

// Also drops the repeats.
void sample_sort_names(sample_name_list *list);

// Puts the roots in order of descending total, then of key, and the symbols in order, each once.
void sample_profile_sort(struct sample_profile *profile);

// Every list of counts or callees is allocated with this much room, so that a merge can often
// grow it in place without a field for its capacity.
static inline size_t sample_room(size_t count)
{
	if (count <= 8)
		return count;
	if (count > UINT32_MAX / 2)
		memory_exhausted();
	size_t step = (size_t)1 << (29 - __builtin_clz((uint32_t)count));
	return (count + step - 1) & -step;
}

// Call targets go by the address of their name, which is quick but differs from run to run. Any
// output must take them from sample_rank_targets.
static inline int sample_count_order(const void *first, const void *second)
{
	const struct sample_count *a = first, *b = second;
	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	if (sample_role_of(a) == SAMPLE_VTABLE)
		return sample_name_compare(a->name, b->name);
	return compare_u64((uintptr_t)a->name, (uintptr_t)b->name);
}

static inline int sample_callee_order(const void *first, const void *second)
{
	const struct sample_function *a = first, *b = second;
	if (a->location != b->location)
		return a->location < b->location ? -1 : 1;
	return sample_name_compare(a->name, b->name);
}

// The counts of one location.
struct sample_site {
	uint64_t location;
	const struct sample_count *line; // NULL if there are only vtables.
	const struct sample_count *targets, *vtables;
	size_t num_targets, num_vtables;
};

// for (size_t at = 0; sample_next_site(function, &at, &site);)
static inline bool sample_next_site(const struct sample_function *function, size_t *at,
                                    struct sample_site *site)
{
	if (*at >= function->num_counts)
		return false;
	const struct sample_count *next = function->counts + *at;
	const struct sample_count *end = function->counts + function->num_counts;
	site->location = sample_location_of(next);
	site->line = sample_role_of(next) == SAMPLE_LINE ? next++ : NULL;
	for (site->targets = next; next < end && sample_role_of(next) == SAMPLE_TARGET;)
		next++;
	site->vtables = next;
	while (next < end && next->place == sample_place(site->location, SAMPLE_VTABLE))
		next++;
	site->num_targets = (size_t)(site->vtables - site->targets);
	site->num_vtables = (size_t)(next - site->vtables);
	*at = (size_t)(next - function->counts);
	return true;
}

static inline size_t sample_num_lines(const struct sample_function *function)
{
	size_t lines = 0;
	for (size_t i = 0; i < function->num_counts; i++)
		lines += sample_role_of(&function->counts[i]) == SAMPLE_LINE;
	return lines;
}

// Whether that callee is the last one at its location.
static inline bool sample_ends_site(const struct sample_function *function, size_t callee)
{
	return callee + 1 == function->num_callees ||
	       function->callees[callee + 1].location != function->callees[callee].location;
}

// A tree's lists are scattered in memory, and a walk waits for each in turn. Prefetching this many
// trees together, just before their walks, is much quicker.
#define SAMPLE_PREFETCH_TREES 16

void sample_prefetch_trees(const struct sample_function *const *trees, size_t count);

// Call it for each root of a loop that starts at a multiple of SAMPLE_PREFETCH_TREES.
void sample_prefetch_roots(const sample_root_list *roots, size_t at);

// False if the location has no counts.
bool sample_find_site(const struct sample_function *function, uint64_t location,
                      struct sample_site *site);

// NULL if there is none.
struct sample_function *sample_find_callee(const struct sample_function *function,
                                           uint64_t location, const struct sample_name *name);

// The site's targets by descending count and then by name, as files and reports list them.
const struct sample_count *sample_rank_targets(const struct sample_site *site,
                                               sample_count_list *scratch);

// An estimate of how often the function was entered.
uint64_t sample_entries(const struct sample_function *function, bool has_contexts);

// The sum, modulo 2^64, and the largest of the counts of lines, and how many reach a threshold.
struct sample_tally {
	uint64_t sum, max, num_hot;
};

// Of the function's own lines, and of those with all its callees'.
struct sample_tally sample_tally_lines(const struct sample_function *function, uint64_t hot);
struct sample_tally sample_tally_tree(const struct sample_function *function, uint64_t hot);

// Of two roots, frame by frame. Fits qsort.
int sample_key_order(const void *first, const void *second);

// An index finds roots by key, among profiles that share their names. Gives the position of the
// root that has key's key, or TABLE_ABSENT.
uint32_t sample_index_find(const struct table *index, const struct sample_root *roots,
                           const struct sample_root *key);

// Likewise, but a key that is absent is recorded to lie at position, which is then the result.
uint32_t sample_index_intern(struct table *index, const struct sample_root *roots,
                             const struct sample_root *key, size_t position);
void sample_index_build(struct table *index, const sample_root_list *roots);

// "3" or "3.1".
void sample_put_location(struct buffer *out, uint64_t location);

// "leaf" or "main:3 @ f:1.2 @ leaf".
void sample_put_key(struct buffer *out, const struct sample_root *root);

// " NAME:COUNT" for each.
void sample_put_named_counts(struct buffer *out, const struct sample_count *counts, size_t count);

// combine.c: restores the order of the lists, and adds up what shares a key. It sorts rather than
// inserts, so any number of repeats takes n log n steps.

enum sample_rule {
	// Repeated entries of one profile. The last checksum and attributes that are given hold.
	SAMPLE_SAME_RUN,
	// Functions from different runs. The first one's attributes hold, and one whose checksum
	// differs from an earlier one's is dropped.
	SAMPLE_OTHER_RUNS,
};

// How functions are added up, and what went wrong in that.
struct sample_adder {
	struct arena *arena;
	enum sample_rule rule;
	bool overflowed, mismatched; // Set when it happens, and never cleared.
	bool cut_discriminators;
	uint64_t overflow_line; // sample_combine_roots: that of the first root to overflow.
};

// Applies SAMPLE_OTHER_RUNS to the checksum. False if from is to be dropped.
static inline bool sample_accept_checksum(struct sample_function *sum,
                                          const struct sample_function *from)
{
	if (!sum->checksum)
		sum->checksum = from->checksum;
	return sum->checksum == from->checksum;
}

// Stable, and nothing is added up.
void sample_sort_counts(struct sample_count *counts, size_t count);

// Sorts the function's own two lists in place, and adds up their repeats. The callees' lists must
// be in order already.
void sample_normalize(struct sample_adder *adder, struct sample_function *function);

// Leaves one root for each key, where the first stood. It changes no tree, but may share parts.
void sample_combine_roots(struct sample_adder *adder, sample_root_list *roots);

// Leaves one root, without a context, for each leaf name.
void sample_drop_contexts(struct sample_adder *adder, sample_root_list *roots);

// summary.c: the summary, and the hot and cold thresholds that it gives.

// A threshold is a count that was given outright, or else the least count within a cutoff.
struct sample_threshold {
	uint64_t cutoff, count;
	bool has_count;
};

// Replaces profile->summary. Contexts count as one function for each leaf, unless per_context.
void sample_summarize(struct sample_profile *profile, bool per_context, struct pool *pool);

uint64_t sample_threshold_of(const struct sample_summary *summary,
                             struct sample_threshold threshold);
