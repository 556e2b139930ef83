#include "merge/instr/instr.h"

#include "merge/instr/internal.h"

#define SEARCH_GRAIN 16384

struct instr_rules instr_rules_for(const struct llvm_release *release)
{
	bool has_pseudo_counts = llvm_release_or_default(release)->has_pseudo_counts;
	return (struct instr_rules){
		.counter_limit = has_pseudo_counts ? INSTR_LARGEST_COUNT : UINT64_MAX,
		.has_pseudo_counts = has_pseudo_counts,
		.forgets_weight = release != NULL,
	};
}

static void note(enum warning_sort *first, bool happened, enum warning_sort sort)
{
	if (happened && *first == INSTR_NO_WARNING)
		*first = sort;
}

static void scale(unaligned_u64 *counters, size_t count, uint64_t weight, uint64_t limit,
                  bool *overflowed)
{
	for (size_t i = 0; weight > 1 && i < count; i++)
		counters[i] = saturating_add(0, counters[i], weight, limit, overflowed);
}

enum warning_sort instr_record_adopt_in(struct instr_record *record, uint64_t *counters,
                                        uint64_t weight, const struct instr_rules *rules,
                                        struct arena *arena)
{
	bool overflowed = false;
	record->counters =
		memcpy(counters, record->counters, record->num_counters * sizeof *counters);
	scale(counters, record->num_counters, weight, rules->counter_limit, &overflowed);
	if (record->extras) {
		struct instr_extras *extras = record->extras =
			arena_copy(arena, record->extras, 1, sizeof *extras);
		instr_extras_own(extras, record->num_counters, arena);
		if (extras->uniformity && extras->uniformity->counters)
			scale(extras->uniformity->counters, record->num_counters, weight,
			      UINT64_MAX, &(bool){false});
		for (size_t i = 0; i < instr_stored_sites(extras); i++)
			instr_site_adopt(&extras->sites[i], weight, &overflowed);
	}
	return overflowed ? WARNING_OVERFLOW : INSTR_NO_WARNING;
}

enum warning_sort instr_record_adopt(struct instr_record *record, uint64_t weight,
                                     const struct instr_rules *rules, struct arena *arena)
{
	return instr_record_adopt_in(record, ARENA_ARRAY(arena, uint64_t, record->num_counters),
	                             weight, rules, arena);
}

// from is NULL if those sites are all empty. True on overflow.
static bool add_kind(struct instr_extras *extras, enum instr_value_kind kind,
                     struct instr_site *from, uint64_t weight, const struct instr_rules *rules,
                     struct arena *arena)
{
	if (!from && !extras->sites)
		return false;
	if (!extras->sites)
		extras->sites = ARENA_ZEROED(arena, struct instr_site,
		                             instr_sites_before(extras, VALUE_KINDS));
	bool overflowed = false;
	struct instr_site *sites = extras->sites + instr_sites_before(extras, kind);
	for (size_t i = 0; i < extras->num_sites[kind]; i++)
		instr_site_add(&sites[i], from ? from[i] : (struct instr_site){0}, weight,
		               rules->forgets_weight ? 1 : weight, arena, &overflowed);
	return overflowed;
}

static void add_uniformity(struct instr_record *sum, const struct instr_uniformity *from,
                           uint64_t weight, struct arena *arena)
{
	if (!sum->extras)
		sum->extras = ARENA_ZEROED(arena, struct instr_extras, 1);
	if (!sum->extras->uniformity)
		sum->extras->uniformity = ARENA_ZEROED(arena, struct instr_uniformity, 1);
	struct instr_uniformity *own = sum->extras->uniformity;
	if (from->counters && !own->counters)
		own->counters = ARENA_ZEROED(arena, uint64_t, sum->num_counters);
	for (size_t i = 0; from->counters && i < sum->num_counters; i++)
		own->counters[i] = saturating_add(own->counters[i], from->counters[i], weight,
		                                  UINT64_MAX, &(bool){false});
	if (!own->size) {
		own->bits = arena_copy(arena, from->bits, from->size, 1);
		own->size = from->size;
	}
	for (size_t i = 0; i < MIN(own->size, from->size); i++)
		own->bits[i] &= from->bits[i];
}

enum warning_sort instr_record_add_extras(struct instr_record *sum, const struct instr_extras *from,
                                          uint64_t weight, const struct instr_rules *rules,
                                          struct arena *arena)
{
	if (from->uniformity)
		add_uniformity(sum, from->uniformity, weight, arena);
	if (instr_bitmap_size(sum) != from->bitmap_size)
		return WARNING_BITMAP_MISMATCH;
	for (size_t i = 0; sum->extras && i < from->bitmap_size; i++)
		sum->extras->bitmap[i] |= from->bitmap[i];
	enum warning_sort warning = INSTR_NO_WARNING;
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++) {
		uint32_t count = instr_num_sites(sum, kind);
		note(&warning, count != from->num_sites[kind], WARNING_SITE_MISMATCH);
		if (!count || count != from->num_sites[kind])
			continue;
		struct instr_site *sites =
			from->sites ? from->sites + instr_sites_before(from, kind) : NULL;
		note(&warning, add_kind(sum->extras, kind, sites, weight, rules, arena),
		     WARNING_OVERFLOW);
	}
	return warning;
}

enum warning_sort instr_record_add(struct instr_record *sum, const struct instr_record *record,
                                   uint64_t weight, const struct instr_rules *rules,
                                   struct arena *arena)
{
	if (sum->num_counters != record->num_counters)
		return WARNING_COUNTER_MISMATCH;
	if (rules->has_pseudo_counts &&
	    (instr_has_pseudo_count(sum) || instr_has_pseudo_count(record))) {
		if (instr_has_pseudo_count(sum) != instr_has_pseudo_count(record))
			return WARNING_COUNTER_MISMATCH;
		sum->counters[0] = MAX(sum->counters[0], record->counters[0]);
		return INSTR_NO_WARNING;
	}
	bool overflowed = false;
	unaligned_u64 *counters = sum->counters;
	const unaligned_u64 *added = record->counters;
	for (size_t i = 0, count = sum->num_counters; i < count; i++)
		counters[i] = saturating_add(counters[i], added[i], weight, rules->counter_limit,
		                             &overflowed);
	enum warning_sort warning = INSTR_NO_WARNING;
	if (sum->extras || record->extras)
		warning = instr_record_add_extras(
			sum, record->extras ? record->extras : &(struct instr_extras){0}, weight,
			rules, arena);
	return overflowed ? WARNING_OVERFLOW : warning;
}

bool instr_record_has_sorted_sites(const struct instr_record *record)
{
	for (size_t i = 0; record->extras && i < instr_stored_sites(record->extras); i++)
		if (!instr_site_is_sorted(record->extras->sites[i]))
			return false;
	return true;
}

bool instr_record_fits(const struct instr_record *a, const struct instr_record *b)
{
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++)
		if (instr_num_sites(a, kind) != instr_num_sites(b, kind))
			return false;
	return a->num_counters == b->num_counters && instr_bitmap_size(a) == instr_bitmap_size(b);
}

const char *instr_warning_text(enum warning_sort sort)
{
	switch (sort) {
	case WARNING_COUNTER_MISMATCH:
		return "function basic block count change detected (counter mismatch)";
	case WARNING_SITE_MISMATCH:
		return "function value site count change detected (counter mismatch)";
	case WARNING_BITMAP_MISMATCH:
		return "function bitmap size change detected (bitmap size mismatch)";
	default:
		return "counter overflow";
	}
}

static bool repeats_size(const struct instr_record *record)
{
	for (size_t i = 0; i < instr_num_sites(record, VALUE_MEMOP_SIZE); i++)
		if (instr_site_repeats_value(instr_site_at(record, VALUE_MEMOP_SIZE, i)))
			return true;
	return false;
}

struct search {
	const struct instr_record *records;
	atomic_bool has_found;
};

static void search_repeats(void *shared, size_t begin, size_t end)
{
	struct search *search = shared;
	for (size_t i = begin; i < end; i++)
		if (repeats_size(&search->records[i]))
			search->has_found = true;
}

void instr_warn_of_repeated_sizes(const struct instr_profile *profile,
                                  const struct context *context)
{
	struct search search = {profile->records};
	pool_for_ranges(context->pool, profile->num_records, SEARCH_GRAIN, search_repeats, &search);
	for (size_t i = 0; search.has_found && i < profile->num_records; i++)
		if (repeats_size(&profile->records[i]))
			context_warn(context, WARNING_INVALID_PROFILE, NULL,
			             "%.*s: invalid profile created: a memory-size site lists one "
			             "size twice",
			             SPAN_ARG(instr_name(&profile->records[i])));
}
