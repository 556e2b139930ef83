// Runs of one program mostly sample the same places. So a first pass adds what both lists have,
// and only if something is missing does a second pass, from the end, make room for it.
#include "merge/sample/internal.h"

static void *with_room(struct arena *arena, void *items, size_t count, size_t wanted, size_t width)
{
	if (wanted <= sample_room(count))
		return items;
	void *grown = arena_alloc(arena, sample_room(wanted), width);
	return count ? memcpy(grown, items, count * width) : grown;
}

static void insert_counts(struct sample_folder *folder, struct sample_function *sum,
                          const struct sample_function *from, uint64_t weight, uint32_t missing)
{
	size_t old = sum->num_counts, to = old + missing;
	struct sample_count *counts =
		with_room(folder->arena, sum->counts, old, to, sizeof *counts);
	sum->counts = counts;
	sum->num_counts += missing;
	for (size_t next = from->num_counts; to > old;) {
		const struct sample_count *count = &from->counts[next - 1];
		int order = old ? sample_count_order(&counts[old - 1], count) : -1;
		counts[--to] = order < 0 ? *count : counts[--old];
		next -= order <= 0;
		if (order < 0)
			counts[to].value = saturating_add(0, count->value, weight, UINT64_MAX,
			                                  &folder->overflowed);
	}
}

static inline void add_counts(struct sample_folder *folder, struct sample_function *sum,
                              const struct sample_function *from, uint64_t weight)
{
	struct sample_count *counts = sum->counts;
	uint32_t missing = 0;
	for (size_t i = 0, at = 0, end = sum->num_counts; i < from->num_counts; i++) {
		const struct sample_count *count = &from->counts[i];
		int order = 1;
		while (at < end && (order = sample_count_order(&counts[at], count)) < 0)
			at++;
		if (order) {
			missing++;
			continue;
		}
		counts[at].value = saturating_add(counts[at].value, count->value, weight,
		                                  UINT64_MAX, &folder->overflowed);
		at++;
	}
	if (missing)
		insert_counts(folder, sum, from, weight, missing);
}

static void insert_callees(struct sample_folder *folder, struct sample_function *sum,
                           const struct sample_function *from, uint64_t weight, uint32_t missing)
{
	size_t old = sum->num_callees, to = old + missing;
	struct sample_function *callees =
		with_room(folder->arena, sum->callees, old, to, sizeof *callees);
	sum->callees = callees;
	sum->num_callees += missing;
	for (size_t next = from->num_callees; to > old;) {
		const struct sample_function *callee = &from->callees[next - 1];
		int order = old ? sample_callee_order(&callees[old - 1], callee) : -1;
		callees[--to] = order < 0 ? sample_blank(callee) : callees[--old];
		next -= order <= 0;
		if (order < 0)
			sample_add(folder, &callees[to], callee, weight);
	}
}

static inline void add_callees(struct sample_folder *folder, struct sample_function *sum,
                               const struct sample_function *from, uint64_t weight)
{
	uint32_t missing = 0;
	for (size_t i = 0, at = 0; i < from->num_callees; i++) {
		int order = 1;
		while (at < sum->num_callees &&
		       (order = sample_callee_order(&sum->callees[at], &from->callees[i])) < 0)
			at++;
		if (order)
			missing++;
		else
			sample_add(folder, &sum->callees[at++], &from->callees[i], weight);
	}
	if (missing)
		insert_callees(folder, sum, from, weight, missing);
}

void sample_add(struct sample_folder *folder, struct sample_function *sum,
                const struct sample_function *from, uint64_t weight)
{
	if (!sample_accept_checksum(sum, from)) {
		folder->mismatched = true;
		return;
	}
	sum->total =
		saturating_add(sum->total, from->total, weight, UINT64_MAX, &folder->overflowed);
	sum->head = saturating_add(sum->head, from->head, weight, UINT64_MAX, &folder->overflowed);
	add_callees(folder, sum, from, weight);
	add_counts(folder, sum, from, weight);
}
