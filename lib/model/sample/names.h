// names.h: the names in sample profiles, each kept once. Within one store, equal names
// are equal pointers. Any number of threads may intern at the same time.
#pragma once
#include "base/arena.h"

struct sample_name {
	struct span text;               // Of a name that is only a hash, the hash in decimal.
	const struct sample_name *file; // The source file, if a GCC profile gave one.
	uint64_t hash;                  // Only with is_hash.
	uint64_t key;                   // For hash tables. This and index differ from run to run.
	uint32_t index; // Below sample_names_count, for arrays that hold something for each name.
	bool is_hash;
};

struct sample_names;

struct sample_names *sample_names_new(void);
void sample_names_release(struct sample_names **names); // Fits CLEANUP.

// The result lives as long as the store.
const struct sample_name *sample_names_intern_hash(struct sample_names *names, uint64_t hash);

// Static functions of one name in two source files are two names. file may be NULL.
const struct sample_name *sample_names_intern_in_file(struct sample_names *names, struct span text,
                                                      const struct sample_name *file);

static inline const struct sample_name *sample_names_intern(struct sample_names *names,
                                                            struct span text)
{
	return sample_names_intern_in_file(names, text, NULL);
}

// An empty arena for trees. All profiles of one store reuse each other's memory.
struct arena sample_tree_arena(const struct sample_names *names);

// These two must not run beside interning.
size_t sample_names_count(const struct sample_names *names);
const struct sample_name *sample_names_at(const struct sample_names *names, size_t index);

// Makes each text readable, for a last report: names can then be neither interned nor compared.
void sample_names_demangle(struct sample_names *names);

// The md5_name, whether the name is text or a hash.
uint64_t sample_name_hash(const struct sample_name *name);

// Hashes go by number; text by bytes, then by source file. The names may come from different
// stores.
static inline int sample_name_compare(const struct sample_name *a, const struct sample_name *b)
{
	if (a == b)
		return 0;
	int order = a->is_hash ? compare_u64(a->hash, b->hash) : span_compare(a->text, b->text);
	if (order || a->file == b->file)
		return order;
	if (a->file && b->file)
		return span_compare(a->file->text, b->file->text);
	return a->file ? 1 : -1;
}
