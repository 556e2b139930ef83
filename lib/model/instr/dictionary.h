// dictionary.h: numbers the names and functions of all inputs. Threads fill it side by side.
// The numbers depend on timing, so they must never reach an output. An entry that only a refused
// file had is never used.
#pragma once
#include "algo/shared_table.h"
#include "base/arena.h"
#include "model/instr/instr.h"
#include "os/os.h"

// The sizes of a record in one number: its counters, its sites of each kind, and its bitmap.
// It is 0 if one of them is too large for its field.
#define SHAPE_COUNTER_BITS 20
#define SHAPE_FIELD_BITS 11
#define SHAPE_FIELD_LIMIT ((UINT32_C(1) << SHAPE_FIELD_BITS) - 1)

// extras may be NULL.
static inline uint64_t instr_shape(uint32_t num_counters, const struct instr_extras *extras)
{
	if (num_counters >> SHAPE_COUNTER_BITS)
		return 0;
	if (!extras)
		return num_counters;
	uint64_t fields = extras->bitmap_size, all = fields;
	for (size_t kind = VALUE_KINDS; kind--;) {
		fields = fields << SHAPE_FIELD_BITS | extras->num_sites[kind];
		all |= extras->num_sites[kind];
	}
	return all > SHAPE_FIELD_LIMIT ? 0 : fields << SHAPE_COUNTER_BITS | num_counters;
}

static inline uint32_t instr_shape_counters(uint64_t shape)
{
	return (uint32_t)shape & ((UINT32_C(1) << SHAPE_COUNTER_BITS) - 1);
}

struct dictionary_name {
	uint64_t ref;
	struct span text;
};

// Name and hash identify a function. It has the shape of the record that added it.
struct dictionary_function {
	uint64_t name_ref, hash, shape;
	uint32_t name;
	uint32_t first_counter; // In an array with the counters of all functions, in their order.
};

enum function_stage {
	FUNCTION_UNLISTED, // Not in the table. Two threads may add one function, and one loses.
	FUNCTION_LISTED,
	// The sum has it in this shape, and no record with only zeros can change that any more.
	FUNCTION_SETTLED,
};

struct dictionary_index {
	struct shared_table table;
	size_t count, capacity;
};

struct instr_dictionary {
	struct dictionary_name *names;
	struct dictionary_function *functions;
	_Atomic uint8_t *stages; // Of each function.
	_Atomic uint64_t
		*name_checksums; // Of each function: 0, or the checksum of its name, once checked.
	struct arena texts;

	// The rest is private.
	struct dictionary_index name_index, function_index;
	char apart[CACHE_LINE]; // Locking must not evict the members above.
	os_mutex lock;
	os_condition changed;
	size_t users, growers;
	uint64_t num_counters;
};

struct dictionary_size {
	size_t names, functions, counters, text_bytes;
};

void dictionary_init(struct instr_dictionary *dictionary);

// Frees all but the arena with the texts of the names.
void dictionary_keep_only_texts(struct instr_dictionary *dictionary);

struct dictionary_size dictionary_size(struct instr_dictionary *dictionary);

// Makes room for about that many functions in all, and their names.
void dictionary_expect(struct instr_dictionary *dictionary, size_t count);

// Growth moves the arrays, and waits until no other thread uses them. So use them, and the
// functions below, only between these two calls, and start no loop of the pool there.
void dictionary_enter(struct instr_dictionary *dictionary);
void dictionary_leave(struct instr_dictionary *dictionary);

// TABLE_ABSENT if the name is unknown.
uint32_t dictionary_find_name(const struct instr_dictionary *dictionary, uint64_t ref);

// Gives the number of each name, and copies those that are new.
void dictionary_add_names(struct instr_dictionary *dictionary, const struct span *texts,
                          const uint64_t *refs, size_t count, uint32_t *ids);

// Gives the number of each key's function, or TABLE_ABSENT. Returns how many are absent.
// *guess is the number that the first is likely to have; it is updated for the next call.
size_t dictionary_find(const struct instr_dictionary *dictionary,
                       const struct dictionary_function *keys, size_t count, uint32_t *ids,
                       uint32_t *guess);

// Adds the keys whose ids are TABLE_ABSENT, and gives their numbers. Those keys need their names.
void dictionary_add(struct instr_dictionary *dictionary, const struct dictionary_function *keys,
                    size_t count, uint32_t *ids);

// The function as a record without counters. If it has sites or a bitmap, they are empty, and
// described in *extras.
struct instr_record dictionary_record(const struct instr_dictionary *dictionary, uint32_t id,
                                      struct instr_extras *extras);
