#include "merge/gcda/internal.h"

#include "algo/sort.h"

#define SLOTS ((size_t)4)
#define LISTED_PAIRS ((size_t)32)

// The values of a site, seen two at a time.
struct __attribute__((may_alias)) pair {
	int64_t value, count;
};

static void add_counts(int64_t *restrict target, const int64_t *restrict source, size_t count)
{
	for (size_t i = 0; i < count; i++)
		target[i] = gcda_add(target[i], source[i]);
}

static void ior_site(int64_t *target, const int64_t *source)
{
	*target |= *source;
}

static void time_site(int64_t *target, const int64_t *source)
{
	if (*source && (!*target || *source < *target))
		*target = *source;
}

// A majority vote.
static void single_site(int64_t *target, const int64_t *source)
{
	struct pair *leader = (struct pair *)target;
	const struct pair *rival = (const struct pair *)source;
	if (leader->value == rival->value)
		leader->count = gcda_add(leader->count, rival->count);
	else if (rival->count > leader->count)
		*leader = (struct pair){rival->value, gcda_subtract(rival->count, leader->count)};
	else
		leader->count = gcda_subtract(leader->count, rival->count);
	target[2] = gcda_add(target[2], source[2]);
}

static void delta_site(int64_t *target, const int64_t *source)
{
	single_site(target + 1, source + 1);
}

// An id is a module and a function, each counted from 1.
static bool is_callee(int64_t id)
{
	return (uint64_t)id >> 32 && (uint32_t)id;
}

static size_t count_callee_conflicts(const int64_t *target, const int64_t *source, size_t count)
{
	size_t conflicts = 0;
	for (size_t at = 0; at < count; at += 2)
		conflicts +=
			is_callee(target[at]) && is_callee(source[at]) && target[at] != source[at];
	return conflicts;
}

static void direct_call_site(int64_t *target, const int64_t *source)
{
	struct pair sum = {is_callee(target[0]) ? target[0] : source[0],
	                   gcda_add(target[1], source[1])};
	*(struct pair *)target = is_callee(sum.value) && sum.count ? sum : (struct pair){0};
}

// Adds to the first pair that has the value. False if none has.
static bool add_to_known(struct pair *pairs, size_t count, struct pair more)
{
	for (size_t i = 0; i < count; i++) {
		if (pairs[i].value == more.value) {
			pairs[i].count = gcda_add(pairs[i].count, more.count);
			return true;
		}
	}
	return false;
}

static struct pair *first_rarest(struct pair *pairs, size_t count)
{
	struct pair *rarest = pairs;
	for (size_t i = 1; i < count; i++)
		if (pairs[i].count < rarest->count)
			rarest = &pairs[i];
	return rarest;
}

static int by_falling_count(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;
	return (a->count < b->count) - (a->count > b->count);
}

static void call_topn_site(int64_t *target, const int64_t *source)
{
	struct pair all[2 * SLOTS];
	size_t count = SLOTS;
	memcpy(all, target + 1, SLOTS * sizeof *all);
	const struct pair *more = (const struct pair *)(source + 1);
	for (size_t i = 0; i < SLOTS; i++)
		if (!add_to_known(all, count, more[i]))
			all[count++] = more[i];
	STABLE_SORT(all, count, by_falling_count);
	memcpy(target + 1, all, SLOTS * sizeof *all);
}

// The total of a top-N site is stored negated once the site has dropped a value.
static int64_t negated_if(bool condition, int64_t number)
{
	return condition ? gcda_subtract(0, number) : number;
}

static int64_t sum_of_totals(int64_t a, int64_t b, bool dropped)
{
	int64_t sum = gcda_add(negated_if(a < 0, a), negated_if(b < 0, b));
	return negated_if(dropped || a < 0 || b < 0, sum);
}

static void fixed_topn_site(int64_t *target, const int64_t *source)
{
	struct pair *slots = (struct pair *)(target + 1);
	const struct pair *more = (const struct pair *)(source + 1);
	bool dropped = false;
	for (size_t i = 0; i < SLOTS; i++) {
		if (!more[i].count || add_to_known(slots, SLOTS, more[i]))
			continue;
		struct pair *rarest = first_rarest(slots, SLOTS);
		dropped |= rarest->count != 0;
		if (!rarest->count || more[i].count > rarest->count)
			*rarest = more[i];
		else
			rarest->count = gcda_subtract(rarest->count, more[i].count);
	}
	target[0] = sum_of_totals(target[0], source[0], dropped);
}

// target must have room for the source's pairs behind its own.
static void listed_topn_site(int64_t *target, const int64_t *source)
{
	struct pair *pairs = (struct pair *)(target + 2);
	const struct pair *more = (const struct pair *)(source + 2);
	size_t count = (size_t)target[1];
	bool dropped = false;
	for (size_t i = 0; i < (size_t)source[1]; i++) {
		if (add_to_known(pairs, count, more[i]))
			continue;
		if (count < LISTED_PAIRS) {
			pairs[count++] = more[i];
			continue;
		}
		dropped = true;
		struct pair *rarest = first_rarest(pairs, count);
		rarest->count = gcda_subtract(rarest->count, 1);
		if (rarest->count < more[i].count)
			*rarest = more[i];
	}
	target[0] = sum_of_totals(target[0], source[0], dropped);
	target[1] = (int64_t)count;
}

static void merge_listed_topn(struct gcda_counters *target, const struct gcda_counters *more,
                              struct arena *arena)
{
	const int64_t *old = target->values, *source = more->values;
	target->values = ARENA_ARRAY(arena, int64_t, target->count + more->count);
	target->count = 0;
	for (size_t i = 0; i < target->sites; i++) {
		int64_t *site = target->values + target->count;
		memcpy(site, old, gcda_listed_width(old) * sizeof *site);
		listed_topn_site(site, source);
		target->count += gcda_listed_width(site);
		old += gcda_listed_width(old);
		source += gcda_listed_width(source);
	}
}

static const struct rule {
	void (*merge_site)(int64_t *target, const int64_t *source); // NULL: a whole row at a time.
	uint8_t first_count, count_step; // Where a site's counts lie. A step of 0: it has none.
	bool starts_with_total;
} rules[GCDA_RULES] = {
	[GCDA_ADD] = {NULL, 0, 1},
	[GCDA_IOR] = {ior_site},
	[GCDA_TIME] = {time_site},
	[GCDA_SINGLE] = {single_site, 1, 1},
	[GCDA_DELTA] = {delta_site, 2, 1},
	[GCDA_DIRECT_CALL] = {direct_call_site, 1, 2},
	[GCDA_CALL_TOPN] = {call_topn_site, 2, 2},
	[GCDA_FIXED_TOPN] = {fixed_topn_site, 2, 2, .starts_with_total = true},
	[GCDA_LISTED_TOPN] = {NULL, 3, 2, .starts_with_total = true},
};

size_t gcda_counters_merge(enum gcda_rule rule, struct gcda_counters *target,
                           const struct gcda_counters *source, struct arena *arena)
{
	// Zeros change nothing under the rules that may leave them out.
	if (!source->values)
		return 0;
	if (!target->values) {
		*target = *source;
		target->values = arena_copy(arena, source->values, source->count, sizeof(int64_t));
		return 0;
	}
	size_t conflicts =
		rule == GCDA_DIRECT_CALL
			? count_callee_conflicts(target->values, source->values, target->count)
			: 0;
	if (rule == GCDA_ADD)
		add_counts(target->values, source->values, target->count);
	else if (rule == GCDA_LISTED_TOPN)
		merge_listed_topn(target, source, arena);
	else
		for (size_t at = 0, width = gcda_site_width(rule); at < target->count; at += width)
			rules[rule].merge_site(target->values + at, source->values + at);
	return conflicts;
}

int64_t gcda_scale_count(const struct gcda_scale *scale, int64_t count)
{
	if (scale->method == GCDA_BY_FACTOR) {
		float product = (float)count * scale->factor;
		if (product >= 0x1p63F)
			return INT64_MAX;
		return product < -0x1p63F ? INT64_MIN : (int64_t)product;
	}
	if (scale->method == GCDA_BY_FRACTION)
		count = gcda_add(count, scale->denominator / 2) / scale->denominator;
	return (int64_t)((uint64_t)count * scale->numerator);
}

void gcda_counters_scale(enum gcda_rule rule, struct gcda_counters *counters,
                         const struct gcda_scale *scale)
{
	const struct rule *row = &rules[rule];
	int64_t *site = counters->values;
	size_t fixed_width = gcda_site_width(rule);
	for (size_t i = 0; site && row->count_step && i < counters->sites; i++) {
		size_t width = fixed_width ? fixed_width : gcda_listed_width(site);
		if (row->starts_with_total) {
			bool dropped = site[0] < 0;
			site[0] = negated_if(dropped,
			                     gcda_scale_count(scale, negated_if(dropped, site[0])));
		}
		for (size_t at = row->first_count; at < width; at += row->count_step)
			site[at] = gcda_scale_count(scale, site[at]);
		site += width;
	}
}
