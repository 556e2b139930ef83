// view.h: a profile of any kind as functions with weights. diff, JSON, folded stacks and the HTML
// page are written once, against this. Names and counts are borrowed from the kind's own model.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/pool.h"
#include "model/facts.h"
#include "symbol/remapping.h"

// Where a count lies, in a profile that leaves out the counts that it did not see. Both are hashes.
struct view_place {
	uint64_t context; // The callers of the function.
	uint64_t spot;    // Within the function.
};

struct view_function {
	struct span name;            // For people: readable after view_demangle.
	struct span symbol;          // As the profile has it. It may occur with several hashes.
	uint64_t key;                // A hash of the symbol, alike in all views of one kind.
	uint64_t hash;               // Of its shape; 0 if the profile records none.
	uint64_t weight;             // In the view's unit; the sum of its counts.
	const unaligned_u64 *counts; // NULL stands for num_counts zeros.
	// Ascending, one for each count. NULL if counts pair by position.
	const struct view_place *places;
	const void *origin; // The provider's own.
	uint32_t num_counts;
	uint32_t layout; // What else must be equal for two functions to have one shape.
	bool ran;
	bool lacks_name; // It goes by a number.
};

struct view_frame {
	struct span name;
	uint32_t line_offset, column;
	bool is_inlined;
	struct span file; // Empty if it is unknown, and then so is the line.
	uint32_t line;
};

// One call stack that allocates, with the totals of all runs.
struct view_allocation {
	const uint32_t *frames; // Indexes of the view's frames, innermost first.
	size_t depth;
	uint64_t bytes, count, lifetime_ms;
	bool is_cold;
};

// One line of a summary. Its key is a promise to the readers of JSON.
struct view_figure {
	const char *key, *title;
	uint64_t value;
};

#define VIEW_MAX_FIGURES 8

struct view_sites;
struct view_tree;

struct view_provider {
	enum profile_kind kind;
	const char *unit; // What weights count, in the plural: "counts", "samples", "bytes".
	// Either may be NULL: then there are no sites, and each function is a stack by itself.
	void (*list_sites)(const void *source, const struct view_function *function,
	                   struct view_sites *sites);
	void (*grow_tree)(const void *source, struct view_tree *tree);
	// If not NULL, it stands in for the functions' keys when a view lacks names.
	uint64_t (*number_key)(const struct view_function *function);
	// How often the function was entered. If this is NULL or false, the profile does not tell.
	bool (*entry_count)(const void *source, const struct view_function *function,
	                    uint64_t *count);
	// How often it called the allocator. NULL but for a heap profile.
	uint64_t (*allocation_count)(const struct view_function *function);
	// Adds the keys of the functions that ran inlined in others. May be NULL.
	void (*list_inlined)(const void *source, struct table *keys);
	void (*free_source)(void *source);
};

// A zeroed view is safe to free.
struct view {
	const struct view_provider *provider;
	void *source;                    // The provider's; it owns all that the view borrows.
	struct view_function *functions; // In no particular order.
	size_t num_functions, num_ran;
	uint64_t weight;                              // Of all functions. It saturates.
	struct view_figure figures[VIEW_MAX_FIGURES]; // What the kind adds to those three.
	size_t num_figures;
	struct view_frame *frames; // These four for a heap profile.
	struct view_allocation *allocations;
	size_t num_frames, num_allocations;
	bool demangled;
	bool is_ir;         // The counters come from IR instrumentation, not from a front end.
	bool has_other_set; // Records were left out for being context-sensitive, or for not being
	                    // so.
	bool lacks_names;   // Its functions go by numbers.
	bool has_contexts;  // Its places tell callers apart.
	bool is_program;    // It is of a build, and has no counts.
	struct arena arena;
};

void view_free(struct view *view);

// Makes the names of the functions readable, and those of the sites and trees taken from now on.
void view_demangle(struct view *view, struct pool *pool);

// Indexes of the functions whose name holds part, which may be NULL. Free the list.
typedef VECTOR(uint32_t) view_list;
view_list view_select(const struct view *view, const char *part);

// By symbol, then hash.
void view_sort_by_name(const struct view *view, view_list *list, struct pool *pool);

// Heaviest first; equal ones as view_sort_by_name has them.
void view_sort_by_weight(const struct view *view, view_list *list, struct pool *pool);

uint64_t view_largest_count(const struct view_function *function);

// Likewise by the largest count, which is how show ranks.
void view_sort_by_largest_count(const struct view *view, view_list *list, struct pool *pool);

// The values that were seen at one place in a function.

enum view_site_kind { SITE_CALL_TARGETS, SITE_MEMORY_SIZES, SITE_VTABLES, SITE_KINDS };

struct view_value {
	struct span name; // Of a target or vtable. Empty for a size, and if it is unknown.
	uint64_t value;   // The size, or the number that stands for the name.
	uint64_t count;
};

struct view_site {
	enum view_site_kind kind;
	size_t first, count; // In values.
};

// A zeroed one is empty. Reuse it from function to function; each thread needs its own.
struct view_sites {
	VECTOR(struct view_site) sites; // In the function's order. Some are empty.
	VECTOR(struct view_value) values;
	struct arena arena; // Names last until view_sites_free.
};

// Replaces the content of sites. Each site has its most frequent value first.
void view_list_sites(const struct view *view, const struct view_function *function,
                     struct view_sites *sites);
void view_sites_free(struct view_sites *sites);

// The weighted stacks, as a tree in which no node has two children of one symbol.

#define VIEW_NO_PARENT UINT32_MAX

struct view_node {
	struct span name;
	uint64_t self;   // The weight of the stack that ends here.
	uint32_t parent; // It precedes the node.
};

// A zeroed tree is empty.
struct view_tree {
	VECTOR(struct view_node) nodes;
	struct table index;
	struct arena arena;
};

// Fills an empty tree. Functions of no weight may be left out.
void view_grow_tree(const struct view *view, struct view_tree *tree, struct pool *pool);
void view_tree_free(struct view_tree *tree);

// The rest is for providers.

// Whether the functions need places, as they do for a diff.
struct view_pairing {
	bool wanted;
	// Names that it joins give one place. May be NULL.
	const struct symbol_remapping *remapping;
};

struct view_count {
	struct view_place place;
	uint64_t value;
};

typedef VECTOR(struct view_count) view_count_list;

// Sets a function's counts and weight, and marks it as run if it has any weight. With places, it
// sorts the list and sums the counts of one place.
void view_take_counts(struct view_function *function, view_count_list *list, bool with_places,
                      struct arena *arena);

// Sets num_ran and weight from the functions.
void view_sum_up(struct view *view);
void view_add_figure(struct view *view, const char *key, const char *title, uint64_t value);

void view_begin_site(struct view_sites *sites, enum view_site_kind kind);
void view_add_value(struct view_sites *sites, struct view_value value);

// Adds weight to the parent's child of that name, which it makes if need be, and gives its index.
uint32_t view_tree_add(struct view_tree *tree, uint32_t parent, struct span name, uint64_t weight);
