#include "merge/instr/internal.h"

#include "algo/counts.h"
#include "algo/sort.h"

// Two counts below this add up without overflow, and to no pseudo count.
#define NO_OVERFLOW_BOUND (UINT64_C(1) << 62)
#define RECORDS_FOR_THREADS 16384 // Fewer are not worth waking one.
#define ARRIVALS_PER_TASK 64
#define LARGE_PAGE (2 * MIB)
#define PREFETCH_BATCH 64 // Ranges and details whose cache misses overlap.

// What the sum has of one function.
enum state {
	// It has the dictionary's shape, counters below the bound, and values in their final order.
	// To add a regular record to it is then only to add its counters, and its detail.
	STATE_FAST,
	STATE_ABSENT,
	STATE_SLOW,      // It has the dictionary's shape, but needs instr_record_add.
	STATE_IRREGULAR, // It has another shape, and so a record of its own.
};

union function_data {
	struct instr_extras *extras;
	struct instr_record *irregular;
};

// Consecutive ranges of one part that belong to one shard.
struct instr_slice {
	const struct instr_part *part;
	const struct instr_range *begin, *end;
	struct instr_detail *details, *details_end;
	uint64_t records_before; // Of the file, before the part.
};

// Both of these have an order: the number of records, in all inputs, before the one concerned.

// Consecutive functions that consecutive records brought into the sum.
struct arrival {
	uint64_t order;
	uint32_t function, count;
};

struct warning {
	uint64_t order;
	const char *path;
	struct span name;
	enum warning_sort sort;
};

struct shard {
	struct arena arena;
	VECTOR(struct arrival) arrivals;
	VECTOR(struct warning) warnings;
	char apart[CACHE_LINE]; // Keeps the shards off each other's cache lines.
};

struct instr_records {
	const struct context *context;
	struct instr_rules rules;
	struct instr_dictionary *dictionary;
	uint64_t records_seen;
	VECTOR(uint8_t) states; // These two go by the dictionary's functions.
	VECTOR(union function_data) data;
	VECTOR(uint64_t) counters;
	struct instr_record *list;
	struct shard shards[INSTR_SHARDS];
};

struct instr_records *instr_records_new(struct instr_dictionary *dictionary,
                                        struct instr_rules rules, const struct context *context)
{
	struct instr_records *records = memory_alloc(1, sizeof *records);
	*records = (struct instr_records){context, rules, dictionary};
	return records;
}

void instr_records_free(struct instr_records *records)
{
	for (struct shard *shard = records->shards; shard < records->shards + INSTR_SHARDS;
	     shard++) {
		arena_free(&shard->arena);
		vector_free(&shard->arrivals);
		vector_free(&shard->warnings);
	}
	vector_free(&records->states);
	vector_free(&records->data);
	vector_free(&records->counters);
	memory_free(records->list);
	memory_free(records);
}

static inline size_t shard_of(const struct instr_range *range)
{
	return range->function / STRIPE_FUNCTIONS % INSTR_SHARDS;
}

// Moves on to the part's next slice.
static bool next_slice(struct instr_slice *slice)
{
	const struct instr_part *part = slice->part;
	const struct instr_range *last = part->ranges + part->num_ranges;
	slice->begin = slice->end;
	slice->details = slice->details_end;
	if (slice->begin == last)
		return false;
	do
		slice->end++;
	while (slice->end < last && shard_of(slice->end) == shard_of(slice->begin));
	while (slice->details_end < part->details + part->num_details &&
	       (slice->end == last || slice->details_end->position < slice->end->position))
		slice->details_end++;
	return true;
}

void instr_addend_prepare(struct instr_addend *addend, struct arena *arena)
{
	const struct instr_file *file = addend->file;
	CLEANUP(vector_free) VECTOR(struct instr_slice) slices = {0};
	size_t places[INSTR_SHARDS] = {0};
	uint64_t records_before = 0;
	for (size_t i = 0; i < file->num_parts; records_before += file->parts[i++].num_records) {
		const struct instr_part *part = &file->parts[i];
		struct instr_slice slice = {part, .end = part->ranges, .details_end = part->details,
		                            .records_before = records_before};
		while (next_slice(&slice)) {
			*vector_push(&slices) = slice;
			places[shard_of(slice.begin)]++;
		}
	}
	addend->shard_starts[0] = 0;
	for (size_t i = 0; i < INSTR_SHARDS; i++) {
		addend->shard_starts[i + 1] = addend->shard_starts[i] + places[i];
		places[i] = addend->shard_starts[i];
	}
	addend->slices = ARENA_ARRAY(arena, struct instr_slice, slices.count);
	for (size_t i = 0; i < slices.count; i++)
		addend->slices[places[shard_of(slices.items[i].begin)]++] = slices.items[i];
}

// One shard at one slice.
struct adder {
	struct instr_records *records;
	struct shard *shard;
	const struct instr_addend *addend;
	uint64_t records_before;  // Of all inputs, before the file.
	struct instr_slice slice; // Its details shrink as they are added.
};

static uint64_t order_of(const struct adder *adder, uint32_t position)
{
	return adder->records_before + adder->slice.records_before + position;
}

static void note_warning(struct adder *adder, uint32_t position, uint32_t function,
                         enum warning_sort sort)
{
	const struct instr_dictionary *dictionary = adder->records->dictionary;
	if (sort != INSTR_NO_WARNING)
		*vector_push(&adder->shard->warnings) = (struct warning){
			order_of(adder, position), adder->addend->path,
			dictionary->names[dictionary->functions[function].name].text, sort};
}

static void note_arrival(struct shard *shard, uint64_t order, uint32_t function, uint32_t count)
{
	if (shard->arrivals.count) {
		struct arrival *last = &shard->arrivals.items[shard->arrivals.count - 1];
		if (last->order + last->count == order &&
		    last->function + last->count == function) {
			last->count += count;
			return;
		}
	}
	*vector_push(&shard->arrivals) = (struct arrival){order, function, count};
}

// The sum's record of a function that is not irregular, without its name.
static inline struct instr_record regular_sum(const struct instr_records *records, uint32_t id)
{
	const struct dictionary_function *function = &records->dictionary->functions[id];
	return (struct instr_record){.counters = records->counters.items + function->first_counter,
	                             .extras = records->data.items[id].extras,
	                             .num_counters = instr_shape_counters(function->shape)};
}

static inline void settle(struct instr_records *records, uint32_t id)
{
	records->states.items[id] = STATE_FAST;
	atomic_store_explicit(&records->dictionary->stages[id], FUNCTION_SETTLED,
	                      memory_order_release);
}

static void store_regular(struct instr_records *records, uint32_t id,
                          const struct instr_record *sum)
{
	records->data.items[id].extras = sum->extras;
	if (counts_ceiling_portable(sum->counters, sum->num_counters) < NO_OVERFLOW_BOUND &&
	    instr_record_has_sorted_sites(sum))
		settle(records, id);
	else
		records->states.items[id] = STATE_SLOW;
}

static enum warning_sort adopt(struct adder *adder, uint32_t id, struct instr_record *record,
                               bool is_irregular)
{
	struct instr_records *records = adder->records;
	struct arena *arena = &adder->shard->arena;
	uint64_t weight = adder->addend->weight;
	if (is_irregular) {
		record = records->data.items[id].irregular =
			arena_copy(arena, record, 1, sizeof *record);
		records->states.items[id] = STATE_IRREGULAR;
		return instr_record_adopt(record, weight, &records->rules, arena);
	}
	uint64_t *room = records->counters.items + records->dictionary->functions[id].first_counter;
	enum warning_sort warning =
		instr_record_adopt_in(record, room, weight, &records->rules, arena);
	store_regular(records, id, record);
	return warning;
}

static enum warning_sort add_record(struct adder *adder, uint32_t id,
                                    const struct instr_record *record)
{
	struct instr_records *records = adder->records;
	bool is_regular = records->states.items[id] != STATE_IRREGULAR;
	struct instr_record regular = regular_sum(records, id);
	enum warning_sort warning =
		instr_record_add(is_regular ? &regular : records->data.items[id].irregular, record,
	                         adder->addend->weight, &records->rules, &adder->shard->arena);
	if (is_regular)
		store_regular(records, id, &regular);
	return warning;
}

static void add_one_by_one(struct adder *adder, const struct instr_range *range)
{
	struct instr_range_walk walk = {adder->slice.part, range, adder->slice.details};
	for (uint32_t i = 0; i < range->num_records; i++) {
		uint32_t id = range->function + i, position = range->position + i;
		struct instr_record record = instr_range_next(&walk);
		bool is_new = adder->records->states.items[id] == STATE_ABSENT;
		if (is_new)
			note_arrival(adder->shard, order_of(adder, position), id, 1);
		note_warning(adder, position, id,
		             is_new ? adopt(adder, id, &record, range->is_irregular)
		                    : add_record(adder, id, &record));
	}
	adder->slice.details = walk.detail;
}

static void add_detail(struct adder *adder, const struct instr_detail *detail)
{
	struct instr_records *records = adder->records;
	struct instr_record sum = regular_sum(records, detail->function);
	note_warning(adder, detail->position, detail->function,
	             instr_record_add_extras(&sum, &detail->extras, adder->addend->weight,
	                                     &records->rules, &adder->shard->arena));
	records->data.items[detail->function].extras = sum.extras;
}

// Each state is held against the next.
static inline bool are_all(const uint8_t *states, size_t count, enum state state)
{
	return states[0] == state && (count == 1 || !memcmp(states, states + 1, count - 1));
}

// Only the records with extras need more than a copy of their counters.
static void adopt_in_bulk(struct adder *adder, const struct instr_range *range)
{
	struct instr_records *records = adder->records;
	const struct instr_part *part = adder->slice.part;
	struct instr_range_walk walk = {part, range, adder->slice.details};
	note_arrival(adder->shard, order_of(adder, range->position), range->function,
	             range->num_records);
	memcpy(records->counters.items + range->first_counter, part->counters + range->offset,
	       range->num_counters * sizeof(uint64_t));
	for (uint32_t i = 0; i < range->num_records; i++) {
		uint32_t id = range->function + i, position = range->position + i;
		const struct dictionary_function *function = &records->dictionary->functions[id];
		if (!(function->shape >> SHAPE_COUNTER_BITS) &&
		    !(walk.detail < adder->slice.details_end &&
		      walk.detail->position == position)) {
			records->data.items[id].extras = NULL;
			settle(records, id);
			continue;
		}
		walk.done = i;
		walk.offset = function->first_counter - range->first_counter;
		struct instr_record record = instr_range_next(&walk);
		note_warning(adder, position, id, adopt(adder, id, &record, false));
	}
	adder->slice.details = walk.detail;
}

static void add_in_bulk(struct adder *adder, const struct instr_range *range)
{
	struct instr_records *records = adder->records;
	struct instr_slice *slice = &adder->slice;
	const struct instr_part *part = slice->part;
	if (!(part->is_zero && part->is_zero[range - part->ranges]) &&
	    counts_add(records->counters.items + range->first_counter,
	               part->counters + range->offset, range->num_counters,
	               adder->addend->weight) >= NO_OVERFLOW_BOUND)
		memset(records->states.items + range->function, STATE_SLOW, range->num_records);
	for (; slice->details < slice->details_end &&
	       slice->details->position < range->position + range->num_records;
	     slice->details++)
		add_detail(adder, slice->details);
}

// Fetches what the first few slices will need, and gives their end. Three pointers lead to a stored
// value, so each is followed for all details before the next.
static const struct instr_slice *prefetch_slices(const struct instr_records *records,
                                                 const struct instr_slice *slice,
                                                 const struct instr_slice *end)
{
	uint32_t functions[PREFETCH_BATCH] = {0};
	size_t count = 0;
	for (size_t size = 0; slice < end && size < PREFETCH_BATCH / 2; slice++) {
		const struct instr_slice *later = slice + MIN(end - 1 - slice, 4);
		prefetch(later->begin);
		prefetch(later->details);
		for (const struct instr_range *range = slice->begin; range < slice->end;
		     range++, size++) {
			prefetch(records->counters.items + range->first_counter);
			prefetch(records->counters.items + range->first_counter +
			         range->num_counters);
			prefetch(slice->part->counters + range->offset);
			prefetch(slice->part->counters + range->offset + range->num_counters);
		}
		for (const struct instr_detail *detail = slice->details;
		     detail < slice->details_end && count < PREFETCH_BATCH; detail++) {
			prefetch(&records->dictionary->functions[detail->function]);
			prefetch(detail->extras.sites);
			functions[count] = detail->function;
			count += records->states.items[detail->function] == STATE_FAST &&
			         records->data.items[detail->function].extras;
		}
	}
	const union function_data *data = records->data.items;
	for (size_t i = 0; i < count; i++) {
		prefetch(data[functions[i]].extras);
		prefetch(&data[functions[i]].extras->bitmap_size);
	}
	for (size_t i = 0; i < count; i++)
		prefetch(data[functions[i]].extras->sites);
	for (size_t i = 0; i < count; i++)
		for (size_t k = instr_stored_sites(data[functions[i]].extras); k--;)
			prefetch(data[functions[i]].extras->sites[k].values);
	return slice;
}

static void add_slice(struct adder *adder)
{
	bool is_small = saturating_add(0, adder->slice.part->ceiling, adder->addend->weight,
	                               UINT64_MAX, &(bool){false}) < NO_OVERFLOW_BOUND;
	for (const struct instr_range *range = adder->slice.begin; range < adder->slice.end;
	     range++) {
		const uint8_t *states = adder->records->states.items + range->function;
		bool is_plain = is_small && !range->is_irregular;
		if (is_plain && are_all(states, range->num_records, STATE_FAST))
			add_in_bulk(adder, range);
		else if (is_plain && adder->addend->weight == 1 &&
		         are_all(states, range->num_records, STATE_ABSENT))
			adopt_in_bulk(adder, range);
		else
			add_one_by_one(adder, range);
	}
}

static void add_to_shard(struct instr_records *records, size_t shard,
                         const struct instr_addend *addend, uint64_t records_before)
{
	const struct instr_slice *slice = addend->slices + addend->shard_starts[shard];
	const struct instr_slice *end = addend->slices + addend->shard_starts[shard + 1];
	while (slice < end)
		for (const struct instr_slice *stop = prefetch_slices(records, slice, end);
		     slice < stop; slice++)
			add_slice(&(struct adder){records, &records->shards[shard], addend,
			                          records_before, *slice});
}

struct adding {
	struct instr_records *records;
	const struct instr_addend *const *addends;
	size_t count;
	uint64_t *records_before; // Of each addend.
};

static void add_to_shards(void *shared, size_t begin, size_t end)
{
	const struct adding *adding = shared;
	struct instr_records *records = adding->records;
	dictionary_enter(records->dictionary);
	for (size_t shard = begin; shard < end; shard++)
		for (size_t i = 0; i < adding->count; i++)
			add_to_shard(records, shard, adding->addends[i], adding->records_before[i]);
	dictionary_leave(records->dictionary);
}

static int by_order(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void report_warnings(struct instr_records *records)
{
	CLEANUP(vector_free) VECTOR(struct warning) all = {0};
	for (struct shard *shard = records->shards; shard < records->shards + INSTR_SHARDS; shard++)
		while (shard->warnings.count)
			*vector_push(&all) = shard->warnings.items[--shard->warnings.count];

	STABLE_SORT(all.items, all.count, by_order);
	for (size_t i = 0; i < all.count; i++) {
		const struct warning *warning = &all.items[i];
		context_lose(records->context, warning->sort, warning->path, "%.*s: %s",
		             (int)MIN(warning->name.size, 64 * KIB), warning->name.data,
		             instr_warning_text(warning->sort));
	}
}

static void touch_page(void *bytes, size_t index)
{
	((char *)bytes)[index * LARGE_PAGE] = 0;
}

// Threads that reach a fresh page together each have the system clear one, and all but one in
// vain. So each page of unused memory is first touched by one thread.
static void touch_pages(struct pool *pool, void *bytes, size_t size)
{
	pool_for(pool, size / LARGE_PAGE, touch_page, bytes);
}

static void follow_dictionary(struct instr_records *records)
{
	struct dictionary_size size = dictionary_size(records->dictionary);
	if (size.functions == records->states.count)
		return;
	vector_reserve(&records->states, size.functions);
	vector_reserve(&records->data, size.functions);
	vector_reserve(&records->counters, size.counters + 1);
	memset(records->states.items + records->states.count, STATE_ABSENT,
	       size.functions - records->states.count);
	touch_pages(records->context->pool, records->counters.items + records->counters.count,
	            (size.counters - records->counters.count) * sizeof(uint64_t));
	records->states.count = size.functions;
	records->counters.count = size.counters;
}

void instr_records_add(struct instr_records *records, const struct instr_addend *const *addends,
                       size_t count)
{
	CLEANUP(memory_release) uint64_t *before = memory_alloc(count, sizeof *before);
	uint64_t seen_before = records->records_seen;
	for (size_t i = 0; i < count; i++) {
		before[i] = records->records_seen;
		records->records_seen += instr_file_count(addends[i]->file);
	}
	follow_dictionary(records);
	bool is_large = records->records_seen - seen_before >= RECORDS_FOR_THREADS;
	pool_for_ranges(records->context->pool, INSTR_SHARDS, is_large ? 1 : INSTR_SHARDS,
	                add_to_shards, &(struct adding){records, addends, count, before});
	report_warnings(records);
}

struct listing {
	const struct instr_records *records;
	VECTOR(struct arrival) arrivals;
};

static void list_records(void *shared, size_t begin, size_t end)
{
	const struct listing *listing = shared;
	const struct instr_records *records = listing->records;
	for (size_t i = begin; i < end; i++) {
		const struct arrival *arrival = &listing->arrivals.items[i];
		struct instr_record *record = &records->list[arrival->order];
		for (uint32_t id = arrival->function; id < arrival->function + arrival->count;
		     id++, record++) {
			if (records->states.items[id] == STATE_IRREGULAR) {
				*record = *records->data.items[id].irregular;
				continue;
			}
			struct instr_record sum = regular_sum(records, id);
			*record = dictionary_record(records->dictionary, id,
			                            &(struct instr_extras){0});
			record->counters = sum.counters;
			record->extras = sum.extras;
		}
	}
}

void instr_records_finish(struct instr_records *records, struct instr_profile *profile)
{
	struct listing listing = {records};
	CLEANUP(vector_free) VECTOR(struct sort_item) by_time = {0};
	for (struct shard *shard = records->shards; shard < records->shards + INSTR_SHARDS;
	     shard++) {
		for (size_t i = 0; i < shard->arrivals.count; i++) {
			*vector_push(&by_time) = (struct sort_item){
				shard->arrivals.items[i].order, (uint32_t)listing.arrivals.count};
			*vector_push(&listing.arrivals) = shard->arrivals.items[i];
		}
	}
	sort_by_key(by_time.items, by_time.count);
	size_t count = 0;
	for (size_t i = 0; i < by_time.count; i++) { // An order now counts only the sum's records.
		struct arrival *arrival = &listing.arrivals.items[by_time.items[i].index];
		arrival->order = count;
		count += arrival->count;
	}
	profile->records = records->list = memory_alloc(count, sizeof *records->list);
	profile->num_records = count;
	touch_pages(records->context->pool, records->list, count * sizeof *records->list);
	pool_for_ranges(count < RECORDS_FOR_THREADS ? NULL : records->context->pool,
	                listing.arrivals.count, ARRIVALS_PER_TASK, list_records, &listing);
	vector_free(&listing.arrivals);
	vector_free(&records->states);
	vector_free(&records->data);
}
