// Nearly every lookup finds its name, so lookups take no lock. A thread that misses, perhaps in
// slots that have since been outgrown, looks again under the lock before it adds the name.
#include "model/sample/names.h"

#include "algo/table.h"
#include "base/arena.h"
#include "hash/md5.h"
#include "os/os.h"
#include "symbol/demangle.h"
#include <stdatomic.h>

#define FIRST_SLOTS 256
#define MOST_DIGITS 20

typedef _Atomic(const struct sample_name *) name_slot;

struct slots {
	size_t mask;
	name_slot at[];
};

struct sample_names {
	_Atomic(struct slots *) slots;
	os_mutex lock;
	VECTOR(struct sample_name *) list;
	struct arena arena; // Also keeps the outgrown slots, which a thread may still be reading.
};

static void place(struct slots *slots, const struct sample_name *name)
{
	size_t at = (size_t)name->key & slots->mask;
	while (atomic_load_explicit(&slots->at[at], memory_order_relaxed))
		at = (at + 1) & slots->mask;
	atomic_store_explicit(&slots->at[at], name, memory_order_release);
}

static void grow(struct sample_names *names, size_t count)
{
	struct slots *slots =
		arena_zeroed(&names->arena, 1, sizeof *slots + count * sizeof(name_slot));
	slots->mask = count - 1;
	for (size_t i = 0; i < names->list.count; i++)
		place(slots, names->list.items[i]);
	atomic_store(&names->slots, slots);
}

struct sample_names *sample_names_new(void)
{
	struct sample_names *names = memory_zeroed(1, sizeof *names);
	names->lock = OS_MUTEX_INIT;
	grow(names, FIRST_SLOTS);
	return names;
}

void sample_names_release(struct sample_names **names)
{
	if (!*names)
		return;
	vector_free(&(*names)->list);
	arena_free(&(*names)->arena);
	memory_free(*names);
}

static inline const struct sample_name *find(struct sample_names *names,
                                             const struct sample_name *wanted)
{
	struct slots *slots = atomic_load_explicit(&names->slots, memory_order_acquire);
	for (size_t at = (size_t)wanted->key & slots->mask;; at = (at + 1) & slots->mask) {
		const struct sample_name *name =
			atomic_load_explicit(&slots->at[at], memory_order_acquire);
		if (!name || (name->key == wanted->key && name->is_hash == wanted->is_hash &&
		              name->file == wanted->file && span_equal(name->text, wanted->text)))
			return name;
	}
}

static const struct sample_name *add(struct sample_names *names, const struct sample_name *wanted)
{
	if (names->list.count >= TABLE_ABSENT / 2)
		memory_exhausted();
	size_t num_slots = atomic_load(&names->slots)->mask + 1;
	if (names->list.count >= num_slots / 3)
		grow(names, num_slots * 2);
	// The text follows the name, where it can be prefetched without a look at the name.
	struct sample_name *name =
		arena_zeroed(&names->arena, 1, sizeof *name + wanted->text.size + 1);
	*name = *wanted;
	name->text.data = (const char *)(name + 1);
	if (wanted->text.size)
		memcpy(name + 1, wanted->text.data, wanted->text.size);
	name->index = (uint32_t)names->list.count;
	*vector_push(&names->list) = name;
	place(atomic_load(&names->slots), name);
	return name;
}

static inline const struct sample_name *intern(struct sample_names *names,
                                               struct sample_name wanted)
{
	wanted.key = table_key_of_bytes(wanted.text) + (wanted.file ? 3 * wanted.file->key : 0);
	const struct sample_name *name = find(names, &wanted);
	if (name)
		return name;
	os_mutex_lock(&names->lock);
	name = find(names, &wanted);
	name = name ? name : add(names, &wanted);
	os_mutex_unlock(&names->lock);
	return name;
}

const struct sample_name *sample_names_intern(struct sample_names *names, struct span text)
{
	return intern(names, (struct sample_name){.text = text});
}

const struct sample_name *sample_names_intern_in_file(struct sample_names *names, struct span text,
                                                      const struct sample_name *file)
{
	return intern(names, (struct sample_name){.text = text, .file = file});
}

const struct sample_name *sample_names_intern_hash(struct sample_names *names, uint64_t hash)
{
	char digits[MOST_DIGITS];
	size_t start = sizeof digits;
	uint64_t rest = hash;
	do
		digits[--start] = (char)('0' + rest % 10);
	while (rest /= 10);
	struct span text = {digits + start, sizeof digits - start};
	return intern(names, (struct sample_name){.text = text, .hash = hash, .is_hash = true});
}

void sample_names_prefetch(struct sample_names *names, const struct span *texts, size_t count)
{
	struct slots *slots = atomic_load_explicit(&names->slots, memory_order_acquire);
	name_slot *homes[SAMPLE_NAMES_AHEAD];
	for (size_t i = 0; i < count; i++) {
		homes[i] = &slots->at[(size_t)table_key_of_bytes(texts[i]) & slots->mask];
		prefetch((const void *)homes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const char *name =
			(const char *)atomic_load_explicit(homes[i], memory_order_relaxed);
		if (!name)
			continue;
		prefetch(name);
		prefetch(name + sizeof(struct sample_name));
		prefetch(name + sizeof(struct sample_name) + texts[i].size);
	}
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
