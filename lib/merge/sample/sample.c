#include "merge/sample/sample.h"

#include <stdatomic.h>

#define LOOKUPS_AT_A_TIME 1024
#define ROOTS_AT_A_TIME SAMPLE_PREFETCH_TREES

// What merge_list needs to know of counts, or of callees.
struct list_type {
	size_t width;
	int (*order)(const void *a, const void *b);
	void (*start)(void *sum, const void *from); // Gives sum from's key, and no counts.
	void (*add)(struct sample_adder *adder, void *sum, const void *from, uint64_t weight);
};

// Adds one ordered list to another, and returns where the sum now lies. Runs of one program mostly
// sample the same places, so a first pass adds what both lists have. Only if something is missing
// does a second pass, from the end, insert it.
__attribute__((always_inline)) static inline void *merge_list(struct list_type type,
                                                              struct sample_adder *adder, char *sum,
                                                              uint32_t *count, const char *from,
                                                              size_t from_count, uint64_t weight)
{
	size_t width = type.width, old = *count, missing = 0;
	for (size_t i = 0, at = 0; i < from_count; i++) {
		int order = 1;
		while (at < old && (order = type.order(sum + at * width, from + i * width)) < 0)
			at++;
		if (order)
			missing++;
		else
			type.add(adder, sum + at++ * width, from + i * width, weight);
	}
	if (!missing)
		return sum;
	if (old + missing > sample_room(old)) {
		char *grown = arena_alloc(adder->arena, sample_room(old + missing), width);
		sum = old ? memcpy(grown, sum, old * width) : grown;
	}
	*count += (uint32_t)missing;
	for (size_t to = *count; to > old; to--) {
		const char *last = from + (from_count - 1) * width;
		char *slot = sum + (to - 1) * width;
		int order = old ? type.order(sum + (old - 1) * width, last) : -1;
		from_count -= order <= 0;
		if (order >= 0) {
			memcpy(slot, sum + --old * width, width);
			continue;
		}
		type.start(slot, last);
		type.add(adder, slot, last, weight);
	}
	return sum;
}

static inline void start_count(void *sum, const void *from)
{
	const struct sample_count *count = from;
	*(struct sample_count *)sum = (struct sample_count){count->place, 0, count->name};
}

static inline void add_number(struct sample_adder *adder, uint64_t *sum, uint64_t amount,
                              uint64_t weight)
{
	*sum = saturating_add(*sum, amount, weight, UINT64_MAX, &adder->overflowed);
}

static inline void add_count(struct sample_adder *adder, void *sum, const void *from,
                             uint64_t weight)
{
	add_number(adder, &((struct sample_count *)sum)->value,
	           ((const struct sample_count *)from)->value, weight);
}

static void start_function(void *sum, const void *from)
{
	const struct sample_function *function = from;
	*(struct sample_function *)sum =
		(struct sample_function){.name = function->name,
	                                 .location = function->location,
	                                 .attributes = function->attributes};
}

// Follows SAMPLE_OTHER_RUNS. What the sum lacks is copied to the adder's arena.
static void add_function(struct sample_adder *adder, void *to, const void *addend, uint64_t weight)
{
	static const struct list_type counts = {sizeof(struct sample_count), sample_count_order,
	                                        start_count, add_count};
	static const struct list_type callees = {sizeof(struct sample_function),
	                                         sample_callee_order, start_function, add_function};
	struct sample_function *sum = to;
	const struct sample_function *from = addend;
	if (!sample_accept_checksum(sum, from)) {
		adder->mismatched = true;
		return;
	}
	add_number(adder, &sum->total, from->total, weight);
	add_number(adder, &sum->head, from->head, weight);
	sum->callees = merge_list(callees, adder, (char *)sum->callees, &sum->num_callees,
	                          (const char *)from->callees, from->num_callees, weight);
	sum->counts = merge_list(counts, adder, (char *)sum->counts, &sum->num_counts,
	                         (const char *)from->counts, from->num_counts, weight);
}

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
	if (position == roots->count) {
		struct sample_root *added = vector_push(roots);
		*added = (struct sample_root){
			.callers = arena_copy(&sum->profile.arena, root->callers, root->num_callers,
		                              sizeof *root->callers),
			.num_callers = root->num_callers};
		start_function(&added->function, &root->function);
	}
	return position;
}

static void prefetch_both_sides(const struct addition *addition, size_t begin, size_t end)
{
	const struct sample_function *trees[2 * ROOTS_AT_A_TIME];
	size_t count = 0;
	for (size_t i = begin; i < end; i++) {
		trees[count++] =
			&addition->sum->profile.roots.items[addition->matches[i].position].function;
		trees[count++] = &addition->from->items[i].function;
	}
	sample_prefetch_trees(trees, count);
}

static void find_known_roots(void *shared, size_t begin, size_t end)
{
	const struct addition *addition = shared;
	const struct sample_sum *sum = addition->sum;
	for (size_t i = begin; i < end; i++)
		addition->matches[i].position = sample_index_find(
			&sum->roots, sum->profile.roots.items, &addition->from->items[i]);
}

static void add_share(void *shared, size_t thread)
{
	struct addition *addition = shared;
	struct sample_root *sums = addition->sum->profile.roots.items;
	struct arena arena = addition->sum->arenas.items[thread];
	size_t count = addition->from->count;
	for (size_t begin; (begin = atomic_fetch_add(&addition->taken, ROOTS_AT_A_TIME)) < count;) {
		size_t end = MIN(begin + ROOTS_AT_A_TIME, count);
		prefetch_both_sides(addition, begin, end);
		for (size_t i = begin; i < end; i++) {
			struct match *match = &addition->matches[i];
			struct sample_adder adder = {&arena, SAMPLE_OTHER_RUNS};
			add_function(&adder, &sums[match->position].function,
			             &addition->from->items[i].function, addition->weight);
			sample_join_roots(&sums[match->position], &addition->from->items[i]);
			match->overflowed = adder.overflowed;
			match->mismatched = adder.mismatched;
		}
	}
	addition->sum->arenas.items[thread] = arena;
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
	while (sum->arenas.count < pool_threads(context->pool))
		*vector_push(&sum->arenas) = sample_tree_arena(sum->profile.names);
	if (sum->roots.count != sum->profile.roots.count)
		sample_index_build(&sum->roots, &sum->profile.roots);
	CLEANUP(memory_release) struct match *matches = memory_alloc(roots->count, sizeof *matches);
	struct addition addition = {sum, roots, weight, matches};
	pool_for_ranges(context->pool, roots->count, LOOKUPS_AT_A_TIME, find_known_roots,
	                &addition);
	for (size_t i = 0; i < roots->count; i++)
		if (matches[i].position == TABLE_ABSENT)
			matches[i].position = position_of(sum, &roots->items[i]);
	pool_for(context->pool, MIN(sum->arenas.count, divide_up(roots->count, ROOTS_AT_A_TIME)),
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

void sample_sum_finish(struct sample_sum *sum)
{
	table_free(&sum->roots);
	table_free(&sum->symbols);
	for (size_t i = 0; i < sum->arenas.count; i++)
		arena_adopt(&sum->profile.arena, &sum->arenas.items[i]);
	vector_free(&sum->arenas);
}
