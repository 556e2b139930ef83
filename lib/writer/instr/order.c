#include "writer/instr/internal.h"

#include "algo/span_set.h"
#include "format/hash_table.h"

#define PIECE_BUCKETS ((size_t)2048)
#define GRAIN ((size_t)16384)
#define MOST_TASKS 64
#define SAMPLE_FROM 4096 // Fewer names are all sorted.
#define SAMPLE_STEP 64
#define FIRST_BUCKETS 64
#define PREFETCH_AHEAD 16
// Hashes can be chosen to collide, which makes the replay quadratic. Past this many probes for
// each record, the records of that name stay in the order in which they were met.
#define PROBE_ALLOWANCE 256

struct bucketing {
	struct instr_order *order;
	size_t grain;
	uint32_t *places; // For each task and piece: first how many records, then where the next
	                  // goes.
	atomic_size_t num_names, num_used_buckets;
	atomic_bool has_overfull_bucket;
};

static inline size_t piece_of(const struct instr_order *order, size_t record)
{
	return (size_t)(order->records[record].name_ref & (order->num_buckets - 1)) / PIECE_BUCKETS;
}

static void count_pieces(void *shared, size_t begin, size_t end)
{
	const struct bucketing *bucketing = shared;
	uint32_t *counts =
		bucketing->places + begin / bucketing->grain * bucketing->order->num_pieces;
	for (size_t i = begin; i < end; i++)
		counts[piece_of(bucketing->order, i)]++;
}

static void fill_pieces(void *shared, size_t begin, size_t end)
{
	const struct bucketing *bucketing = shared;
	const struct instr_order order = *bucketing->order;
	uint32_t *places = bucketing->places + begin / bucketing->grain * order.num_pieces;
	int bits = __builtin_ctzll(order.num_buckets);
	for (size_t i = begin; i < end; i++) {
		uint64_t ref = order.records[i].name_ref;
		order.items[places[piece_of(&order, i)]++] =
			(struct sort_item){ref >> bits | ref << (-bits & 63), (uint32_t)i};
	}
}

static void sort_piece(void *shared, size_t piece)
{
	struct bucketing *bucketing = shared;
	const struct instr_order order = *bucketing->order;
	size_t begin = order.piece_starts[piece], end = order.piece_starts[piece + 1];
	sort_by_key(order.items + begin, end - begin);
	size_t num_names = 0, num_buckets = 0, in_bucket = 0;
	for (size_t i = begin; i < end; i++) {
		if (i > begin && order.items[i].key == order.items[i - 1].key) {
			order.growths_before[order.items[i].index] = LATER_RECORD;
			continue;
		}
		bool starts_bucket = i == begin || instr_order_bucket(&order, i) !=
		                                           instr_order_bucket(&order, i - 1);
		num_names++;
		num_buckets += starts_bucket;
		in_bucket = starts_bucket ? 1 : in_bucket + 1;
		if (in_bucket > UINT16_MAX)
			bucketing->has_overfull_bucket = true;
	}
	bucketing->num_names += num_names;
	bucketing->num_used_buckets += num_buckets;
}

// For a table of order->num_names names, which it then sets to their true number.
static void sort_by_bucket(struct instr_order *order, size_t count, struct pool *pool)
{
	order->num_buckets = hash_table_buckets(order->num_names);
	order->num_pieces = divide_up(order->num_buckets, PIECE_BUCKETS);
	order->piece_starts = memory_resize(order->piece_starts, order->num_pieces + 1,
	                                    sizeof *order->piece_starts);
	struct bucketing bucketing = {order, MAX(GRAIN, divide_up(count, MOST_TASKS))};
	size_t num_tasks = divide_up(count, bucketing.grain);
	CLEANUP(memory_release)
	uint32_t *places = bucketing.places =
		memory_zeroed(num_tasks * order->num_pieces, sizeof *places);
	pool_for_ranges(pool, count, bucketing.grain, count_pieces, &bucketing);
	uint32_t next = 0;
	for (size_t piece = 0; piece < order->num_pieces; piece++) {
		order->piece_starts[piece] = next;
		for (size_t task = 0; task < num_tasks; task++) {
			uint32_t *place = &places[task * order->num_pieces + piece], size = *place;
			*place = next;
			next += size;
		}
	}
	order->piece_starts[order->num_pieces] = count;
	pool_for_ranges(pool, count, bucketing.grain, fill_pieces, &bucketing);
	pool_for(pool, order->num_pieces, sort_piece, &bucketing);
	order->num_names = bucketing.num_names;
	order->num_used_buckets = bucketing.num_used_buckets;
	order->has_overfull_bucket = bucketing.has_overfull_bucket;
}

// LLVM inserts the names in sorted order. A name's place depends only on how many growths of the
// table precede it, and on the few names of its bucket. So the names need no full sort. Bounds
// taken from a sample split them into groups, and only the groups in which a growth falls are
// sorted.

#define MOST_GROUPS (2 * HASH_TABLE_MAX_GROWTHS + 1)

struct ranking {
	struct instr_order *order;
	size_t growths[HASH_TABLE_MAX_GROWTHS];
	struct span bounds[MOST_GROUPS - 1]; // Ascending. Group i + 1 starts at bound i.
	size_t num_bounds;
	atomic_size_t group_sizes[MOST_GROUPS];
};

// Some records' names, ready for sorting.
struct selection {
	VECTOR(struct sort_item) items;
	span_list names;
	VECTOR(uint32_t) records;
};

static void select_record(struct selection *selection, const struct instr_order *order,
                          size_t record)
{
	*vector_push(&selection->items) =
		(struct sort_item){.index = (uint32_t)selection->names.count};
	*vector_push(&selection->names) = instr_name(&order->records[record]);
	*vector_push(&selection->records) = (uint32_t)record;
}

static void selection_free(struct selection *selection)
{
	vector_free(&selection->items);
	vector_free(&selection->names);
	vector_free(&selection->records);
}

// Around each growth. One that falls outside its bounds only makes for a larger sort.
static void choose_bounds(struct ranking *ranking, size_t count)
{
	const struct instr_order *order = ranking->order;
	CLEANUP(selection_free) struct selection sample = {0};
	for (size_t i = 0; i < count; i += SAMPLE_STEP)
		if (order->growths_before[i] != LATER_RECORD)
			select_record(&sample, order, i);
	size_t size = sample.items.count, last = 0;
	sort_by_name(NULL, sample.items.items, size, sample.names.items);
	for (size_t i = 0; i < order->num_growths; i++) {
		uint64_t place = (uint64_t)ranking->growths[i] * size / order->num_names,
			 margin = 1;
		while (margin * margin * size <
		       7 * place * (size - place)) // 2.6 standard deviations.
			margin++;
		const uint64_t ends[] = {place - MIN(place, margin), place + margin};
		for (size_t k = 0; k < COUNT_OF(ends); k++) {
			if (ends[k] <= last || ends[k] >= size)
				continue;
			last = (size_t)ends[k];
			ranking->bounds[ranking->num_bounds++] =
				sample.names.items[sample.items.items[last].index];
		}
	}
}

static void assign_groups(void *shared, size_t begin, size_t end)
{
	struct ranking *ranking = shared;
	const struct instr_record *records = ranking->order->records;
	uint8_t *groups = ranking->order->growths_before;
	size_t sizes[MOST_GROUPS] = {0};
	for (size_t i = begin; i < end; i++) {
		prefetch(records[MIN(i + PREFETCH_AHEAD, end - 1)].name);
		if (groups[i] == LATER_RECORD)
			continue;
		size_t group = ranking->num_bounds; // Most names are in the last few.
		while (group &&
		       span_compare(instr_name(&records[i]), ranking->bounds[group - 1]) < 0)
			group--;
		groups[i] = (uint8_t)group;
		sizes[group]++;
	}
	for (size_t i = 0; i <= ranking->num_bounds; i++)
		ranking->group_sizes[i] += sizes[i];
}

static void count_growths(struct instr_order *order, size_t count, struct pool *pool)
{
	struct ranking ranking = {order};
	order->num_growths = hash_table_growths(order->num_names, ranking.growths);
	if (!order->num_growths)
		return;
	if (order->num_names >= SAMPLE_FROM)
		choose_bounds(&ranking, count);
	pool_for_ranges(pool, count, GRAIN, assign_groups, &ranking);

	uint8_t growths_of_group[UINT8_MAX + 1] = {[LATER_RECORD] = LATER_RECORD};
	bool needs_sorting[UINT8_MAX + 1] = {false};
	size_t cuts[HASH_TABLE_MAX_GROWTHS] = {0}, growth = 0, names_before = 0,
	       unsorted_before = 0;
	for (size_t which = 0; which <= ranking.num_bounds; which++) {
		growths_of_group[which] = (uint8_t)growth;
		names_before += ranking.group_sizes[which];
		for (; growth < order->num_growths && ranking.growths[growth] < names_before;
		     growth++) {
			cuts[growth] = ranking.growths[growth] - unsorted_before;
			needs_sorting[which] = true;
		}
		unsorted_before += needs_sorting[which] ? 0 : ranking.group_sizes[which];
	}
	CLEANUP(selection_free) struct selection near = {0};
	for (size_t i = 0; i < count; i++) {
		if (needs_sorting[order->growths_before[i]])
			select_record(&near, order, i);
		order->growths_before[i] = growths_of_group[order->growths_before[i]];
	}
	sort_around_cuts(pool, near.items.items, near.items.count, near.names.items, cuts, growth);
	growth = 0;
	for (size_t i = 0; i < near.items.count; i++) {
		growth += growth < order->num_growths && cuts[growth] == i;
		order->growths_before[near.records.items[near.items.items[i].index]] =
			(uint8_t)growth;
	}
}

void instr_order_init(struct instr_order *order, const struct instr_profile *profile,
                      const struct llvm_release *release, struct pool *pool)
{
	size_t count = profile->num_records;
	*order = (struct instr_order){profile->records, release, .num_names = count};
	order->items = memory_alloc(count, sizeof *order->items);
	order->growths_before = memory_zeroed(count, sizeof *order->growths_before);
	do
		sort_by_bucket(order, count, pool);
	while (order->num_buckets != hash_table_buckets(order->num_names));
	count_growths(order, count, pool);
}

void instr_order_free(struct instr_order *order)
{
	memory_free(order->items);
	memory_free(order->piece_starts);
	memory_free(order->growths_before);
}

// LLVM's open-addressed table of one name's hashes.
struct slots {
	const struct instr_record *records;
	const struct llvm_release *release;
	uint32_t *records_plus_one;
	size_t size;
	uint64_t probes_left;
};

static void insert(struct slots *slots, uint32_t record)
{
	uint64_t hash = slots->records[record].hash, mixed = hash * UINT64_C(0xbf58476d1ce4e5b9);
	size_t at = (size_t)(slots->release->mixes_hashes ? mixed ^ mixed >> 31 : hash * 37);
	for (size_t step = 1; slots->probes_left && slots->records_plus_one[at &= slots->size - 1];
	     step++) {
		at += slots->release->probes_linearly ? 1 : step;
		slots->probes_left--;
	}
	slots->records_plus_one[at & (slots->size - 1)] = record + 1;
}

static void grow(struct slots *slots)
{
	CLEANUP(memory_release) uint32_t *old = slots->records_plus_one;
	size_t old_size = slots->size;
	slots->size = old_size ? MAX(64, 2 * old_size) : 4;
	slots->records_plus_one = memory_zeroed(slots->size, sizeof *old);
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			insert(slots, old[i] - 1);
}

static void order_records(const struct instr_order *order, const struct table_entry *entry)
{
	struct slots slots = {order->records, order->release,
	                      .probes_left = (uint64_t)entry->num_records * PROBE_ALLOWANCE};
	for (size_t i = 0; i < entry->num_records; i++) {
		if (4 * (i + 1) >= 3 * slots.size)
			grow(&slots);
		insert(&slots, entry->records[i].index);
	}
	for (size_t i = 0, count = 0; slots.probes_left && i < slots.size; i++)
		if (slots.records_plus_one[i])
			entry->records[count++].index = slots.records_plus_one[i] - 1;
	memory_free(slots.records_plus_one);
}

// A name goes to the front of its chain, and each growth reverses the chain. So names that were
// reversed an even number of times lead, the latest first, and the others follow, the earliest
// first.
static void rank_entry(const struct instr_order *order, struct table_entry *entry)
{
	uint32_t record = entry->records->index;
	uint32_t reversals = (uint32_t)order->num_growths - order->growths_before[record];
	entry->descends = reversals % 2 == 0;
	entry->rank = entry->descends ? reversals : UINT32_MAX - reversals;
	if (order->num_buckets >= FIRST_BUCKETS)
		return;
	// A small table shrinks at the end, which joins its chains and reverses them.
	entry->descends = false;
	entry->rank = (uint32_t)(~order->records[record].name_ref % FIRST_BUCKETS);
}

static int by_place(const void *a, const void *b)
{
	const struct table_entry *first = a, *second = b;
	if (first->rank != second->rank)
		return compare_u64(first->rank, second->rank);
	return first->descends ? span_compare(second->name, first->name)
	                       : span_compare(first->name, second->name);
}

size_t instr_order_entries(const struct instr_order *order, size_t begin, size_t limit,
                           entry_list *entries)
{
	size_t end = begin;
	entries->count = 0;
	do {
		struct table_entry *entry = vector_push(entries);
		struct sort_item *first = &order->items[end];
		*entry = (struct table_entry){first, 1, instr_name(&order->records[first->index])};
		for (end++; end < limit && order->items[end].key == first->key; end++)
			entry->num_records++;
	} while (end < limit && instr_order_bucket(order, end) == instr_order_bucket(order, begin));
	if (end - begin == 1)
		return end;
	for (size_t i = 0; i < entries->count; i++) {
		rank_entry(order, &entries->items[i]);
		if (entries->items[i].num_records > 1)
			order_records(order, &entries->items[i]);
	}
	STABLE_SORT(entries->items, entries->count, by_place);
	return end;
}
