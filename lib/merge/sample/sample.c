#include "merge/sample/sample.h"

#include "merge/sample/internal.h"
#include <stdatomic.h>
#include <stdlib.h>

#define ROOTS_AT_A_TIME 64

// Where one of an input's roots goes, and how that went.
struct match {
	uint32_t position;
	bool overflowed, mismatched;
};

// An input has each key once, so threads can share out its roots without a lock.
struct addition {
	struct sample_sum *sum;
	const sample_root_list *from;
	uint64_t weight;
	struct match *matches;
	atomic_size_t taken;
};

static uint32_t position_of(struct sample_sum *sum, const struct sample_root *root)
{
	sample_root_list *roots = &sum->profile.roots;
	uint32_t position = sample_index_intern(&sum->roots, roots->items, root, roots->count);
	if (position == roots->count)
		*vector_push(roots) =
			(struct sample_root){sample_blank(&root->function),
		                             arena_copy(&sum->profile.arena, root->callers,
		                                        root->num_callers, sizeof *root->callers),
		                             root->num_callers};
	sample_join_roots(&roots->items[position], root);
	return position;
}

static void add_share(void *shared, size_t thread)
{
	struct addition *addition = shared;
	struct sample_root *sums = addition->sum->profile.roots.items;
	struct arena arena = addition->sum->arenas[thread];
	size_t count = addition->from->count;
	for (size_t begin; (begin = atomic_fetch_add(&addition->taken, ROOTS_AT_A_TIME)) < count;) {
		for (size_t i = begin; i < MIN(begin + ROOTS_AT_A_TIME, count); i++) {
			struct match *match = &addition->matches[i];
			struct sample_folder folder = {&arena, SAMPLE_RECORDS};
			sample_add(&folder, &sums[match->position].function,
			           &addition->from->items[i].function, addition->weight);
			match->overflowed = folder.overflowed;
			match->mismatched = folder.mismatched;
		}
	}
	addition->sum->arenas[thread] = arena;
}

static void warn_of(struct match match, const struct sample_root *root,
                    const struct context *context, const char *path)
{
	CLEANUP(buffer_free) struct buffer key = {0};
	sample_put_key(&key, root);
	if (match.mismatched)
		context_lose(context, WARNING_HASH_MISMATCH, path,
		             "%s: its checksum or an inlined callee's differs from an earlier "
		             "input's, which is kept",
		             buffer_string(&key));
	if (match.overflowed)
		context_warn(context, WARNING_OVERFLOW, path, "%s: counter overflow",
		             buffer_string(&key));
}

static void add_roots(struct sample_sum *sum, const sample_root_list *roots, uint64_t weight,
                      const struct context *context, const char *path)
{
	if (!sum->arenas) {
		sum->num_arenas = pool_threads(context->pool);
		sum->arenas = memory_zeroed(sum->num_arenas, sizeof *sum->arenas);
	}
	if (sum->roots.count != sum->profile.roots.count)
		sample_index_build(&sum->roots, &sum->profile.roots);
	CLEANUP(memory_release) struct match *matches = memory_alloc(roots->count, sizeof *matches);
	for (size_t i = 0; i < roots->count; i++)
		matches[i].position = position_of(sum, &roots->items[i]);
	struct addition addition = {sum, roots, weight, matches};
	pool_for(context->pool, MIN(sum->num_arenas, divide_up(roots->count, ROOTS_AT_A_TIME)),
	         add_share, &addition);
	for (size_t i = 0; i < roots->count; i++)
		if (matches[i].overflowed || matches[i].mismatched)
			warn_of(matches[i], &roots->items[i], context, path);
}

static void add_symbols(struct sample_sum *sum, const sample_name_list *symbols)
{
	for (size_t i = 0; i < symbols->count; i++) {
		uint32_t next = (uint32_t)sum->symbols.count;
		if (table_intern(&sum->symbols, symbols->items[i]->index, next) == next)
			*vector_push(&sum->profile.symbols) = symbols->items[i];
	}
}

bool sample_traits_agree(struct sample_traits earlier, struct sample_traits later,
                         struct error *err)
{
	bool contexts_differ = earlier.contexts != later.contexts;
	if (!contexts_differ && earlier.probes == later.probes)
		return true;
	// Neither file is at fault, so no failure mode may pick one to skip.
	return error_set(err, ERROR_USAGE, "this profile is %s%s, unlike the one before it",
	                 (contexts_differ ? later.contexts : later.probes) ? "" : "not ",
	                 contexts_differ ? "context-sensitive" : "probe-based");
}

// A profile without functions, such as an empty shard, fits any other.
static bool unite_traits(struct sample_sum *sum, struct sample_profile *from,
                         const struct context *context, struct error *err)
{
	struct sample_traits *traits = &sum->profile.traits;
	if (!sum->profile.roots.count) {
		traits->contexts = from->traits.contexts;
		traits->probes = from->traits.probes;
		traits->hashed = from->traits.hashed;
	} else if (from->roots.count && !sample_traits_agree(*traits, from->traits, err)) {
		return false;
	} else if (from->roots.count && from->traits.hashed != traits->hashed) {
		context_lose_quietly(context, PART_FUNCTION_NAMES);
		if (!traits->hashed)
			table_free(&sum->roots);
		sample_record_outcome(sample_hash_names(traits->hashed ? from : &sum->profile),
		                      context, NULL);
	}
	sum->has_complete_input |= from->roots.count && !(from->traits.parts & PART_PARTIAL_MARK);
	traits->parts |= from->traits.parts;
	traits->preinlined |= from->traits.preinlined;
	traits->flow_sensitive |= from->traits.flow_sensitive;
	return true;
}

bool sample_sum_add(struct sample_sum *sum, struct sample_profile *profile, uint64_t weight,
                    const struct context *context, const char *path, struct error *err)
{
	if (!unite_traits(sum, profile, context, err))
		return false;
	add_symbols(sum, &profile->symbols);
	if (sum->profile.roots.count || weight != 1) {
		add_roots(sum, &profile->roots, weight, context, path);
		return true;
	}
	// The first input is the sum so far, and needs no copy.
	sample_root_list none = sum->profile.roots;
	sum->profile.roots = profile->roots;
	profile->roots = none;
	arena_adopt(&sum->profile.arena, &profile->arena);
	return true;
}

void sample_sum_free(struct sample_sum *sum)
{
	sample_profile_free(&sum->profile);
	table_free(&sum->roots);
	table_free(&sum->symbols);
	for (size_t i = 0; i < sum->num_arenas; i++)
		arena_free(&sum->arenas[i]);
	free(sum->arenas);
}
