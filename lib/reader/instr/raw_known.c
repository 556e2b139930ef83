#include "reader/instr/internal.h"

#include <stdlib.h>

// No more binaries are kept once they take this much plus twice the names, which stand in for
// the size of the output.
#define ALLOWANCE (32 * MIB)

// Large binaries rarely agree in all their sizes, so the header tells a first run from a second,
// and a one-off is never hashed.
#define LARGE_FROM 4096

struct kept_binary {
	struct raw_binary binary;
	struct arena arena;
};

struct sighting {
	uint64_t print_high;
	bool claimed; // Some thread decodes it, or has done so.
	struct kept_binary *kept;
};

void known_binaries_init(struct known_binaries *known)
{
	*known = (struct known_binaries){0};
	pthread_mutex_init(&known->lock, NULL);
}

static void free_kept(struct kept_binary *kept)
{
	if (!kept)
		return;
	raw_binary_free(&kept->binary);
	memory_free(kept->binary.layout.cells);
	arena_free(&kept->arena);
	memory_free(kept);
}

void known_binaries_free(struct known_binaries *known)
{
	for (size_t i = 0; i < known->sightings.count; i++)
		free_kept(known->sightings.items[i].kept);
	vector_free(&known->sightings);
	table_free(&known->by_print);
	pthread_mutex_destroy(&known->lock);
}

static struct kept_binary *decode(const struct raw_module *module, struct name_cache *names,
                                  struct pool *pool)
{
	struct kept_binary *kept = memory_zeroed(1, sizeof *kept);
	struct instr_layout *layout = &kept->binary.layout;
	layout->num_cells = module->num_cells;
	layout->cells = memory_zeroed(layout->num_cells, sizeof *layout->cells);
	layout->bitmap_size = cursor_left(&module->bitmap);
	layout->bitmap = ARENA_ZEROED(&kept->arena, uint8_t, layout->bitmap_size);
	struct raw_storage storage = {.cells = layout->cells, .bitmap = layout->bitmap};
	if (raw_binary_read(&kept->binary, module, storage, names, pool, &kept->arena))
		return kept;
	free_kept(kept);
	return NULL;
}

static size_t estimated_bytes(const struct raw_module *module)
{
	return module->num_records * 2 * sizeof(struct instr_record) +
	       module->num_cells * sizeof(uint64_t);
}

// Called with the lock held. Gives the index of the print's sighting, and whether it is new.
static uint32_t sight(struct known_binaries *known, struct fingerprint print, bool *is_new)
{
	uint32_t index =
		table_intern(&known->by_print, print.low, (uint32_t)known->sightings.count);
	*is_new = index == known->sightings.count;
	if (*is_new)
		*vector_push(&known->sightings) = (struct sighting){.print_high = print.high};
	return index;
}

static bool has_new_sizes(struct known_binaries *known, const struct raw_module *module)
{
	bool is_new;
	pthread_mutex_lock(&known->lock);
	sight(known, raw_header_fingerprint(module), &is_new);
	pthread_mutex_unlock(&known->lock);
	return is_new;
}

const struct raw_binary *known_binaries_find(struct known_binaries *known,
                                             const struct raw_module *module,
                                             struct name_cache *names, struct pool *pool)
{
	bool is_large = module->num_records >= LARGE_FROM, is_new;
	if (is_large && has_new_sizes(known, module))
		return NULL;
	struct fingerprint print = raw_fingerprint(module, pool);
	size_t budget = ALLOWANCE + 2 * name_cache_bytes(names);

	pthread_mutex_lock(&known->lock);
	uint32_t index = sight(known, print, &is_new);
	struct sighting *sighting = &known->sightings.items[index];
	bool is_repeat = (is_large || !is_new) && sighting->print_high == print.high;
	struct kept_binary *kept = is_repeat ? sighting->kept : NULL;
	bool claims = is_repeat && !sighting->claimed && known->bytes < budget;
	sighting->claimed |= claims;
	known->bytes += claims ? estimated_bytes(module) : 0;
	pthread_mutex_unlock(&known->lock);

	if (claims && (kept = decode(module, names, pool))) {
		pthread_mutex_lock(&known->lock);
		kept->binary.layout.id = known->num_kept++;
		known->sightings.items[index].kept = kept;
		pthread_mutex_unlock(&known->lock);
	}
	return kept ? &kept->binary : NULL;
}
