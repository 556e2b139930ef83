#include "merge/instr/instr.h"

#include "merge/instr/internal.h"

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

static void adopt_uniformity(struct instr_record *record, uint64_t weight, struct arena *arena)
{
	struct instr_uniformity *own =
		arena_copy(arena, record->extras->uniformity, 1, sizeof *own);
	record->extras->uniformity = own;
	own->bits = arena_copy(arena, own->bits, own->size, 1);
	if (own->counters) {
		own->counters =
			arena_copy(arena, own->counters, record->num_counters, sizeof(uint64_t));
		scale(own->counters, record->num_counters, weight, UINT64_MAX, &(bool){false});
	}
}

static void adopt_extras(struct instr_record *record, uint64_t weight, struct arena *arena,
                         bool *overflowed)
{
	struct instr_extras *extras = record->extras =
		arena_copy(arena, record->extras, 1, sizeof *extras);
	extras->bitmap = arena_copy(arena, extras->bitmap, extras->bitmap_size, 1);
	if (extras->uniformity)
		adopt_uniformity(record, weight, arena);
	if (!extras->sites)
		return;
	size_t count = instr_sites_before(extras, VALUE_KINDS);
	extras->sites = arena_copy(arena, extras->sites, count, sizeof *extras->sites);
	for (size_t i = 0; i < count; i++)
		instr_site_adopt(&extras->sites[i], weight, arena, overflowed);
}

enum warning_sort instr_record_adopt(struct instr_record *record, uint64_t weight,
                                     const struct instr_rules *rules, struct arena *arena)
{
	bool overflowed = false;
	record->counters =
		arena_copy(arena, record->counters, record->num_counters, sizeof(uint64_t));
	scale(record->counters, record->num_counters, weight, rules->counter_limit, &overflowed);
	if (record->extras)
		adopt_extras(record, weight, arena, &overflowed);
	return overflowed ? WARNING_OVERFLOW : INSTR_NO_WARNING;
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

enum warning_sort instr_record_add_sites(struct instr_record *sum, struct instr_site *sites,
                                         uint64_t weight, const struct instr_rules *rules,
                                         struct arena *arena)
{
	bool overflowed = false;
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS;
	     sites += sum->extras->num_sites[kind++])
		overflowed |= add_kind(sum->extras, kind, sites, weight, rules, arena);
	return overflowed ? WARNING_OVERFLOW : INSTR_NO_WARNING;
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

static void add_extras(struct instr_record *sum, const struct instr_record *record, uint64_t weight,
                       const struct instr_rules *rules, struct arena *arena,
                       enum warning_sort *warning)
{
	const struct instr_extras *from = record->extras;
	if (from && from->uniformity)
		add_uniformity(sum, from->uniformity, weight, arena);
	if (instr_bitmap_size(sum) != instr_bitmap_size(record)) {
		note(warning, true, WARNING_BITMAP_MISMATCH);
		return;
	}
	for (size_t i = 0; from && sum->extras && i < from->bitmap_size; i++)
		sum->extras->bitmap[i] |= from->bitmap[i];
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++) {
		uint32_t count = instr_num_sites(sum, kind);
		note(warning, count != instr_num_sites(record, kind), WARNING_SITE_MISMATCH);
		if (!from || !count || count != from->num_sites[kind])
			continue;
		struct instr_site *sites =
			from->sites ? from->sites + instr_sites_before(from, kind) : NULL;
		note(warning, add_kind(sum->extras, kind, sites, weight, rules, arena),
		     WARNING_OVERFLOW);
	}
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
	enum warning_sort warning = overflowed ? WARNING_OVERFLOW : INSTR_NO_WARNING;
	if (sum->extras || record->extras)
		add_extras(sum, record, weight, rules, arena, &warning);
	return warning;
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

bool instr_record_repeats_size(const struct instr_record *record)
{
	for (size_t i = 0; i < instr_num_sites(record, VALUE_MEMOP_SIZE); i++)
		if (instr_site_repeats_value(instr_site_at(record, VALUE_MEMOP_SIZE, i)))
			return true;
	return false;
}
