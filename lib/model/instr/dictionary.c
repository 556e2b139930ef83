#include "model/instr/dictionary.h"

#define PREFETCH_AHEAD 16
#define LOOKUP_BATCH 48
#define NEARBY 8           // Functions around a failed guess that are tried before the table.
#define LOST_AFTER 3       // Failures in a row after which the guess is given up.
#define KEYS_WHILE_LOST 20 // That then go straight to the table.

// With spare entries, for the guesses that follow the last function.
static void *moved(void *items, size_t count, size_t capacity, size_t width)
{
	void *larger = memory_zeroed(capacity + NEARBY, width);
	if (count)
		memcpy(larger, items, count * width);
	memory_free(items);
	return larger;
}

static void grow(struct instr_dictionary *dictionary, struct dictionary_index *index, size_t wanted)
{
	size_t count = index->count, capacity = MAX(wanted, 2 * index->capacity);
	shared_table_reserve(&index->table, capacity);
	index->capacity = capacity;
	if (index == &dictionary->name_index) {
		dictionary->names =
			moved(dictionary->names, count, capacity, sizeof *dictionary->names);
		return;
	}
	dictionary->functions =
		moved(dictionary->functions, count, capacity, sizeof *dictionary->functions);
	dictionary->stages =
		moved((void *)dictionary->stages, count, capacity, sizeof *dictionary->stages);
	dictionary->name_checksums = moved((void *)dictionary->name_checksums, count, capacity,
	                                   sizeof *dictionary->name_checksums);
}

void dictionary_init(struct instr_dictionary *dictionary)
{
	*dictionary =
		(struct instr_dictionary){.lock = OS_MUTEX_INIT, .changed = OS_CONDITION_INIT};
	grow(dictionary, &dictionary->name_index, 1);
	grow(dictionary, &dictionary->function_index, 1);
}

void dictionary_keep_only_texts(struct instr_dictionary *dictionary)
{
	shared_table_free(&dictionary->name_index.table);
	shared_table_free(&dictionary->function_index.table);
	memory_free(dictionary->names);
	memory_free(dictionary->functions);
	memory_free((void *)dictionary->stages);
	memory_free((void *)dictionary->name_checksums);
	*dictionary = (struct instr_dictionary){.texts = dictionary->texts};
}

struct dictionary_size dictionary_size(struct instr_dictionary *dictionary)
{
	os_mutex_lock(&dictionary->lock);
	struct dictionary_size size = {dictionary->name_index.count,
	                               dictionary->function_index.count,
	                               (size_t)dictionary->num_counters, dictionary->texts.size};
	os_mutex_unlock(&dictionary->lock);
	return size;
}

void dictionary_enter(struct instr_dictionary *dictionary)
{
	os_mutex_lock(&dictionary->lock);
	while (dictionary->growers)
		os_condition_wait(&dictionary->changed, &dictionary->lock);
	dictionary->users++;
	os_mutex_unlock(&dictionary->lock);
}

void dictionary_leave(struct instr_dictionary *dictionary)
{
	os_mutex_lock(&dictionary->lock);
	if (!--dictionary->users && dictionary->growers)
		os_condition_wake_all(&dictionary->changed);
	os_mutex_unlock(&dictionary->lock);
}

// Called by a user that holds the lock.
static void make_room(struct instr_dictionary *dictionary, struct dictionary_index *index,
                      size_t more)
{
	if (more <= index->capacity - index->count)
		return;
	dictionary->users--;
	dictionary->growers++;
	while (dictionary->users)
		os_condition_wait(&dictionary->changed, &dictionary->lock);
	if (more > index->capacity - index->count)
		grow(dictionary, index, index->count + more);
	dictionary->growers--;
	dictionary->users++;
	os_condition_wake_all(&dictionary->changed);
}

void dictionary_expect(struct instr_dictionary *dictionary, size_t count)
{
	struct dictionary_index *indexes[] = {&dictionary->name_index, &dictionary->function_index};
	dictionary_enter(dictionary);
	os_mutex_lock(&dictionary->lock);
	// The margin spares a growth for names without records, and for inputs that differ a
	// little.
	for (size_t i = 0; i < COUNT_OF(indexes); i++)
		if (count > indexes[i]->capacity)
			make_room(dictionary, indexes[i], count + count / 4 - indexes[i]->count);
	os_mutex_unlock(&dictionary->lock);
	dictionary_leave(dictionary);
}

// Called with the lock held. Gives the first of that many new numbers.
static uint32_t take_ids(struct instr_dictionary *dictionary, struct dictionary_index *index,
                         size_t count)
{
	make_room(dictionary, index, count);
	index->count += count;
	return (uint32_t)(index->count - count);
}

static inline struct shared_probe name_probe(const struct instr_dictionary *dictionary,
                                             uint64_t ref)
{
	return shared_probe(&dictionary->name_index.table, ref, 0);
}

// Gives new_id, which is added unless it is TABLE_ABSENT, if no other name has that ref.
static inline uint32_t intern_name(const struct instr_dictionary *dictionary, uint64_t ref,
                                   uint32_t new_id)
{
	struct shared_probe probe = name_probe(dictionary, ref);
	uint32_t id;
	while ((id = shared_next(&probe, new_id)) != new_id && dictionary->names[id].ref != ref)
		;
	return id;
}

uint32_t dictionary_find_name(const struct instr_dictionary *dictionary, uint64_t ref)
{
	return intern_name(dictionary, ref, TABLE_ABSENT);
}

void dictionary_add_names(struct instr_dictionary *dictionary, const struct span *texts,
                          const uint64_t *refs, size_t count, uint32_t *ids)
{
	size_t num_new = 0, text_size = 0;
	for (size_t i = 0; i < count; i++) {
		shared_prefetch(name_probe(dictionary, refs[MIN(i + PREFETCH_AHEAD, count - 1)]));
		ids[i] = dictionary_find_name(dictionary, refs[i]);
		num_new += ids[i] == TABLE_ABSENT;
		text_size += ids[i] == TABLE_ABSENT ? texts[i].size : 0;
	}
	if (!num_new)
		return;
	os_mutex_lock(&dictionary->lock);
	uint32_t id = take_ids(dictionary, &dictionary->name_index, num_new);
	char *copy = arena_alloc(&dictionary->texts, text_size, 1);
	os_mutex_unlock(&dictionary->lock);
	for (size_t i = 0; i < count; i++) {
		if (ids[i] != TABLE_ABSENT)
			continue;
		memcpy(copy, texts[i].data, texts[i].size);
		dictionary->names[id] = (struct dictionary_name){refs[i], {copy, texts[i].size}};
		ids[i] = intern_name(dictionary, refs[i], id++);
		copy += texts[i].size;
	}
}

static inline struct shared_probe function_probe(const struct instr_dictionary *dictionary,
                                                 const struct dictionary_function *key)
{
	return shared_probe(&dictionary->function_index.table, key->name_ref, key->hash);
}

static inline bool is_same(const struct dictionary_function *a, const struct dictionary_function *b)
{
	return a->name_ref == b->name_ref && a->hash == b->hash;
}

static inline uint32_t intern_function(const struct instr_dictionary *dictionary,
                                       const struct dictionary_function *key, uint32_t new_id)
{
	struct shared_probe probe = function_probe(dictionary, key);
	uint32_t id;
	while ((id = shared_next(&probe, new_id)) != new_id &&
	       !is_same(&dictionary->functions[id], key))
		;
	return id;
}

// Keys that wait for a look-up in the table.
struct lookups {
	const struct dictionary_function *keys;
	uint32_t *ids;
	size_t indexes[LOOKUP_BATCH], count;
	size_t num_absent;
};

// In passes, so that the cache misses overlap.
static void look_up(const struct instr_dictionary *dictionary, struct lookups *lookups)
{
	struct shared_probe probes[LOOKUP_BATCH];
	uint32_t ids[LOOKUP_BATCH];
	size_t count = lookups->count;
	for (size_t i = 0; i < count; i++)
		shared_prefetch(probes[i] = function_probe(dictionary,
		                                           &lookups->keys[lookups->indexes[i]]));
	for (size_t i = 0; i < count; i++) {
		ids[i] = shared_next(&probes[i], TABLE_ABSENT);
		prefetch(&dictionary->functions[ids[i] == TABLE_ABSENT ? 0 : ids[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		size_t index = lookups->indexes[i];
		while (ids[i] != TABLE_ABSENT &&
		       !is_same(&dictionary->functions[ids[i]], &lookups->keys[index]))
			ids[i] = shared_next(&probes[i], TABLE_ABSENT);
		lookups->ids[index] = ids[i];
		lookups->num_absent += ids[i] == TABLE_ABSENT;
	}
	lookups->count = 0;
}

static inline bool is_at(const struct instr_dictionary *dictionary,
                         const struct dictionary_function *key, uint32_t id)
{
	return dictionary->stages[id] != FUNCTION_UNLISTED &&
	       is_same(&dictionary->functions[id], key);
}

// An input may lack a few functions, or have them in another order.
static inline uint32_t find_nearby(const struct instr_dictionary *dictionary,
                                   const struct dictionary_function *key, uint32_t guess)
{
	uint32_t found = TABLE_ABSENT, first = guess - MIN(guess, NEARBY / 2 - 1);
	for (uint32_t id = first; id < first + NEARBY; id++)
		if (dictionary->stages[id] != FUNCTION_UNLISTED)
			found = dictionary->functions[id].name_ref == key->name_ref ? id : found;
	return found != TABLE_ABSENT && dictionary->functions[found].hash == key->hash
	               ? found
	               : TABLE_ABSENT;
}

// Inputs that share code list it in the same order, so a function mostly follows the one found
// last.
size_t dictionary_find(const struct instr_dictionary *dictionary,
                       const struct dictionary_function *keys, size_t count, uint32_t *ids,
                       uint32_t *guess)
{
	const struct instr_dictionary arrays = {.functions = dictionary->functions,
	                                        .stages = dictionary->stages};
	struct lookups lookups = {keys, ids};
	uint32_t next = *guess;
	for (size_t i = 0, failures = 0; i < count;) {
		uint32_t id = is_at(&arrays, &keys[i], next) ? next
		                                             : find_nearby(&arrays, &keys[i], next);
		if (id != TABLE_ABSENT) {
			ids[i++] = id;
			next = id + 1;
			failures = 0;
			continue;
		}
		bool is_lost = ++failures >= LOST_AFTER;
		for (size_t end = MIN(count, i + (is_lost ? KEYS_WHILE_LOST : 1)); i < end; i++)
			lookups.indexes[lookups.count++] = i;
		if (is_lost || lookups.count > LOOKUP_BATCH - KEYS_WHILE_LOST) {
			look_up(dictionary, &lookups);
			next = is_lost && ids[i - 1] != TABLE_ABSENT ? ids[i - 1] + 1 : next;
		}
	}
	look_up(dictionary, &lookups);
	*guess = next;
	return lookups.num_absent;
}

void dictionary_add(struct instr_dictionary *dictionary, const struct dictionary_function *keys,
                    size_t count, uint32_t *ids)
{
	size_t num_new = 0;
	uint64_t num_counters = 0;
	for (size_t i = 0; i < count; i++) {
		num_new += ids[i] == TABLE_ABSENT;
		num_counters += ids[i] == TABLE_ABSENT ? instr_shape_counters(keys[i].shape) : 0;
	}
	os_mutex_lock(&dictionary->lock);
	uint32_t id = take_ids(dictionary, &dictionary->function_index, num_new);
	uint32_t first_counter = (uint32_t)dictionary->num_counters;
	dictionary->num_counters += num_counters;
	if (dictionary->num_counters > UINT32_MAX)
		memory_exhausted();
	os_mutex_unlock(&dictionary->lock);
	for (size_t i = 0; i < count; i++) {
		if (ids[i] != TABLE_ABSENT)
			continue;
		dictionary->functions[id] = keys[i];
		dictionary->functions[id].first_counter = first_counter;
		first_counter += instr_shape_counters(keys[i].shape);
		ids[i] = intern_function(dictionary, &keys[i], id);
		if (ids[i] == id)
			atomic_store_explicit(&dictionary->stages[id], FUNCTION_LISTED,
			                      memory_order_release);
		id++;
	}
}

struct instr_record dictionary_record(const struct instr_dictionary *dictionary, uint32_t id,
                                      struct instr_extras *extras)
{
	static const uint8_t empty_bitmap[SHAPE_FIELD_LIMIT] = {0};
	const struct dictionary_function *function = &dictionary->functions[id];
	struct span name = dictionary->names[function->name].text;
	struct instr_record record = {.name_ref = function->name_ref,
	                              .hash = function->hash,
	                              .name = name.data,
	                              .name_size = (uint32_t)name.size,
	                              .num_counters = instr_shape_counters(function->shape)};
	uint64_t fields = function->shape >> SHAPE_COUNTER_BITS;
	if (!fields)
		return record;
	*extras = (struct instr_extras){.bitmap = (uint8_t *)empty_bitmap};
	for (size_t kind = 0; kind < VALUE_KINDS; kind++, fields >>= SHAPE_FIELD_BITS)
		extras->num_sites[kind] = fields & SHAPE_FIELD_LIMIT;
	extras->bitmap_size = (uint32_t)fields;
	record.extras = extras;
	return record;
}
