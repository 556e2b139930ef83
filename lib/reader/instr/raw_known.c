#include "reader/instr/internal.h"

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

static void free_kept(struct kept_binary *kept)
{
	if (!kept)
		return;
	shared_table_free(&kept->binary.by_distance);
	arena_free(&kept->arena);
	memory_free(kept);
}

void known_binaries_free(struct known_binaries *known)
{
	for (size_t i = 0; i < known->sightings.count; i++)
		free_kept(known->sightings.items[i].kept);
	vector_free(&known->sightings);
	table_free(&known->by_print);
}

static struct kept_binary *keep(struct instr_reader *reader, const struct raw_module *module,
                                uint32_t sighting)
{
	struct kept_binary *kept = memory_zeroed(1, sizeof *kept);
	if (!raw_binary_read(&kept->binary, module, reader, &kept->arena)) {
		free_kept(kept);
		return NULL;
	}
	struct known_binaries *known = &reader->binaries;
	kept->binary.id = sighting + 1;
	os_mutex_lock(&known->lock);
	known->sightings.items[sighting].kept = kept;
	known->bytes += kept->arena.size + kept->binary.by_distance.mask * sizeof(uint64_t);
	os_mutex_unlock(&known->lock);
	return kept;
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
	os_mutex_lock(&known->lock);
	sight(known, raw_header_fingerprint(module), &is_new);
	os_mutex_unlock(&known->lock);
	return is_new;
}

const struct raw_binary *known_binaries_find(struct instr_reader *reader,
                                             const struct raw_module *module)
{
	struct known_binaries *known = &reader->binaries;
	bool is_large = module->num_records >= LARGE_FROM, is_new;
	if (is_large && has_new_sizes(known, module))
		return NULL;
	struct fingerprint print = raw_fingerprint(module, reader->options.pool);
	size_t budget = ALLOWANCE + 2 * dictionary_size(&reader->dictionary).text_bytes;

	os_mutex_lock(&known->lock);
	uint32_t index = sight(known, print, &is_new);
	struct sighting *sighting = &known->sightings.items[index];
	bool is_repeat = (is_large || !is_new) && sighting->print_high == print.high;
	struct kept_binary *kept = is_repeat ? sighting->kept : NULL;
	bool claims = is_repeat && !sighting->claimed && known->bytes < budget;
	sighting->claimed |= claims;
	os_mutex_unlock(&known->lock);

	if (claims)
		kept = keep(reader, module, index);
	return kept ? &kept->binary : NULL;
}
