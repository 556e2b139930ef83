// Nearly every lookup finds its name, so lookups take no lock. A thread that misses, perhaps in
// slots that have since been outgrown, looks again under the lock before it adds the name.
#include "model/sample/names.h"

#include "algo/table.h"
#include "base/arena.h"
#include "hash/fingerprint.h"
#include "hash/md5.h"
#include "os/os.h"
#include "symbol/demangle.h"
#include <stdatomic.h>

#define FIRST_SLOTS 256
#define MOST_DIGITS 20

// One half of a name's fingerprint chooses the slot and the other identifies it there, so a lookup
// touches no text.
struct slot {
	uint64_t check;
	_Atomic(const struct sample_name *) name; // Set last.
};

struct slots {
	size_t mask;
	struct slot at[];
};

struct sample_names {
	_Atomic(struct slots *) slots;
	uint64_t seed; // It differs from run to run, so no input can aim at a collision.
	struct arena_stock *stock;
	os_mutex lock;
	VECTOR(struct sample_name *) list;
	struct arena arena; // Also keeps the outgrown slots, which a thread may still be reading.
	struct arena texts; // Apart from the names, which are read far more often.
};

// The slot that has this fingerprint, or else the free one for it. *name is what it held then.
static inline struct slot *find(struct slots *slots, struct fingerprint wanted,
                                const struct sample_name **name)
{
	for (size_t at = (size_t)wanted.low;; at++) {
		struct slot *slot = &slots->at[at & slots->mask];
		*name = atomic_load_explicit(&slot->name, memory_order_acquire);
		if (!*name || slot->check == wanted.high)
			return slot;
	}
}

static void place(struct slots *slots, struct fingerprint fingerprint,
                  const struct sample_name *name)
{
	struct slot *slot = find(slots, fingerprint, &(const struct sample_name *){NULL});
	slot->check = fingerprint.high;
	atomic_store_explicit(&slot->name, name, memory_order_release);
}

static void grow(struct sample_names *names, size_t count)
{
	struct slots *old = names->slots;
	struct slots *slots =
		arena_zeroed(&names->arena, 1, sizeof *slots + count * sizeof(struct slot));
	slots->mask = count - 1;
	for (size_t i = 0; old && i <= old->mask; i++)
		if (old->at[i].name)
			place(slots, (struct fingerprint){old->at[i].name->key, old->at[i].check},
			      old->at[i].name);
	names->slots = slots;
}

struct sample_names *sample_names_new(void)
{
	struct sample_names *names = memory_zeroed(1, sizeof *names);
	names->lock = OS_MUTEX_INIT;
	names->stock = arena_stock_new();
	names->seed = table_key_of_pair(0, 0);
	grow(names, FIRST_SLOTS);
	return names;
}

void sample_names_release(struct sample_names **names)
{
	if (!*names)
		return;
	vector_free(&(*names)->list);
	arena_free(&(*names)->arena);
	arena_free(&(*names)->texts);
	arena_stock_free((*names)->stock);
	memory_free(*names);
}

static struct span decimal_text(struct arena *arena, uint64_t number)
{
	char *end = ARENA_ARRAY(arena, char, MOST_DIGITS) + MOST_DIGITS, *start = end;
	do
		*--start = (char)('0' + number % 10);
	while (number /= 10);
	return (struct span){start, (size_t)(end - start)};
}

static const struct sample_name *add(struct sample_names *names, struct fingerprint fingerprint,
                                     struct sample_name wanted)
{
	if (names->list.count >= TABLE_ABSENT / 2)
		memory_exhausted();
	size_t num_slots = names->slots->mask + 1;
	if (names->list.count >= num_slots / 2)
		grow(names, num_slots * 2);
	struct sample_name *name = arena_copy(&names->arena, &wanted, 1, sizeof wanted);
	name->text = wanted.is_hash ? decimal_text(&names->texts, wanted.hash)
	                            : arena_copy_span(&names->texts, wanted.text);
	name->key = fingerprint.low;
	name->index = (uint32_t)names->list.count;
	*vector_push(&names->list) = name;
	place(names->slots, fingerprint, name);
	return name;
}

static const struct sample_name *
find_or_add(struct sample_names *names, struct fingerprint fingerprint, struct sample_name wanted)
{
	const struct sample_name *name;
	os_mutex_lock(&names->lock);
	find(names->slots, fingerprint, &name);
	name = name ? name : add(names, fingerprint, wanted);
	os_mutex_unlock(&names->lock);
	return name;
}

const struct sample_name *sample_names_intern_in_file(struct sample_names *names, struct span text,
                                                      const struct sample_name *file)
{
	struct fingerprint fingerprint =
		fingerprint_of(text.data, text.size, file ? file->key : names->seed);
	const struct sample_name *name;
	find(names->slots, fingerprint, &name);
	return name ? name
	            : find_or_add(names, fingerprint,
	                          (struct sample_name){.text = text, .file = file});
}

const struct sample_name *sample_names_intern_hash(struct sample_names *names, uint64_t hash)
{
	struct fingerprint fingerprint = {table_key_of_pair(hash, 0), hash};
	const struct sample_name *name;
	find(names->slots, fingerprint, &name);
	return name ? name
	            : find_or_add(names, fingerprint,
	                          (struct sample_name){.hash = hash, .is_hash = true});
}

struct arena sample_tree_arena(const struct sample_names *names)
{
	return (struct arena){.stock = names->stock};
}

size_t sample_names_count(const struct sample_names *names)
{
	return names->list.count;
}

const struct sample_name *sample_names_at(const struct sample_names *names, size_t index)
{
	return names->list.items[index];
}

void sample_names_demangle(struct sample_names *names)
{
	for (size_t i = 0; i < names->list.count; i++)
		names->list.items[i]->text = demangle(&names->arena, names->list.items[i]->text);
}

uint64_t sample_name_hash(const struct sample_name *name)
{
	return name->is_hash ? name->hash : md5_name(name->text);
}
