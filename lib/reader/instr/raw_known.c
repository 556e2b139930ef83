#include "reader/instr/internal.h"

// No more binaries are kept once they take this much plus twice the names, which stand in for
// the size of the output.
#define ALLOWANCE (32 * MIB)

// Large binaries rarely agree in all their sizes, so the header tells a first run from a second,
// and a one-off is never hashed.
#define LARGE_FROM 4096

#define BLOCK_RECORDS ((size_t)64) // A block is rewritten and hashed within the first-level cache.
#define PIECE_BLOCKS 128
#define PIECE_RECORDS (BLOCK_RECORDS * PIECE_BLOCKS)
#define PIECE_BYTES (512 * KIB)
#define LARGEST_RECORD 72
#define USUAL_RECORD 64

// What one task found. Pieces are hashed as bytes, so this has no padding.
struct piece {
	struct fingerprint fingerprint;
	uint64_t first_address;
	uint64_t has_address;
};

struct hashing {
	const struct raw_module *module;
	struct piece *pieces;
	size_t record_pieces;
};

// The records of the next block are on their way while this one is hashed.
static inline void prefetch_next_block(const struct raw_module *module, const uint8_t *record)
{
	const uint8_t *end = module->records.data + module->records.size;
	prefetch(record + MIN(BLOCK_RECORDS * USUAL_RECORD, (size_t)(end - record)));
}

// Copies a block of records without their load address.
static inline __attribute__((always_inline)) void normalize(const struct raw_module *from,
                                                            const uint8_t *record, size_t count,
                                                            uint64_t *first_address, uint8_t *copy,
                                                            bool is_usual)
{
	struct raw_module module = *from;
	if (is_usual) { // As constants, these make a much shorter loop.
		module.pointer_size = 8;
		module.swap = false;
		module.fields.size = USUAL_RECORD;
	}
	const struct raw_fields fields = module.fields;
	const bool absolute = !is_usual && !module.version->relative_pointers;
	uint64_t base = *first_address;
	for (size_t i = 0; !base && i < count; i++)
		base = raw_pointer(&module, record + i * fields.size + fields.address);
	for (; count; count--, record += fields.size, copy += fields.size) {
		prefetch_next_block(&module, record);
		memcpy(copy, record, fields.size);
		uint64_t address = raw_pointer(&module, record + fields.address);
		uint64_t has_address = address != 0;
		raw_store_pointer(&module, copy + fields.address, (address - base) & -has_address);
		// This field points into the dead process's heap, so it is free for a mark.
		raw_store_pointer(&module, copy + fields.values, has_address);
		if (absolute)
			raw_store_pointer(&module, copy + fields.counters,
			                  raw_pointer(&module, record + fields.counters) -
			                          module.counters_delta);
	}
	*first_address = base;
}

// Such a block, which a coverage build has nothing but, is the same in every run as it stands.
static inline bool has_no_address(const struct raw_module *module, const uint8_t *record,
                                  size_t count)
{
	// The values pointer follows the address, so two loads cover both at either width.
	size_t first = module->fields.address, second = module->fields.num_counters - 8,
	       size = module->fields.size;
	uint64_t bits = !module->version->relative_pointers;
	for (; count; count--, record += size) {
		prefetch_next_block(module, record);
		bits |= load_u64(record + first, false) | load_u64(record + second, false);
	}
	return !bits;
}

static void hash_records(const struct raw_module *module, size_t begin, struct piece *piece)
{
	_Alignas(64) uint8_t block[BLOCK_RECORDS * LARGEST_RECORD];
	struct fingerprint fingerprints[PIECE_BLOCKS];
	size_t end = MIN(begin + PIECE_RECORDS, module->num_records), blocks = 0;
	bool is_usual = module->pointer_size == 8 && !module->swap &&
	                module->fields.size == USUAL_RECORD && module->version->relative_pointers;
	for (; begin < end; begin += BLOCK_RECORDS) {
		size_t count = MIN(BLOCK_RECORDS, end - begin);
		const uint8_t *records = raw_record(module, begin), *hashed = block;
		if (!piece->first_address && has_no_address(module, records, count))
			hashed = records;
		else if (is_usual)
			normalize(module, records, count, &piece->first_address, block, true);
		else
			normalize(module, records, count, &piece->first_address, block, false);
		fingerprints[blocks++] = fingerprint_of(hashed, count * module->fields.size, 0);
	}
	piece->fingerprint = fingerprint_of(fingerprints, blocks * sizeof *fingerprints, 0);
}

static void hash_piece(void *shared, size_t index)
{
	const struct hashing *hashing = shared;
	const struct cursor *names = &hashing->module->names;
	if (index < hashing->record_pieces) {
		hash_records(hashing->module, index * PIECE_RECORDS, &hashing->pieces[index]);
		return;
	}
	size_t begin = (index - hashing->record_pieces) * PIECE_BYTES;
	hashing->pieces[index].fingerprint = fingerprint_of(
		raw_section(names) + begin, MIN(PIECE_BYTES, cursor_left(names) - begin), 0);
}

// Covers only the version, the flags and the sizes.
static struct fingerprint header_fingerprint(const struct raw_module *module)
{
	struct fingerprint sizes = raw_sizes_fingerprint(module);
	const uint64_t facts[] = {
		sizes.low,
		sizes.high,
		module->version->relative_pointers ? module->counters_delta : 0,
		cursor_left(&module->bitmap) ? module->bitmap_delta : 0,
	};
	return fingerprint_of(facts, sizeof facts, 0);
}

// Covers all that the records and names say, but not where the program was loaded: function
// addresses count only by their distance from the first one.
static struct fingerprint binary_fingerprint(const struct raw_module *module, struct pool *pool)
{
	size_t record_pieces = divide_up(module->num_records, PIECE_RECORDS);
	size_t count = record_pieces + divide_up(cursor_left(&module->names), PIECE_BYTES);
	CLEANUP(memory_release) struct piece *pieces = memory_zeroed(count + 1, sizeof *pieces);
	struct hashing hashing = {module, pieces, record_pieces};
	pool_for(count > 2 ? pool : NULL, count, hash_piece, &hashing);
	uint64_t base = 0;
	for (size_t i = 0; i < record_pieces; i++) {
		if (!pieces[i].first_address)
			continue;
		base = base ? base : pieces[i].first_address;
		pieces[i].first_address = raw_wrap(module, pieces[i].first_address - base);
		pieces[i].has_address = true;
	}
	pieces[count].fingerprint = header_fingerprint(module);
	return fingerprint_of(pieces, (count + 1) * sizeof *pieces, 0);
}

struct kept_binary {
	struct raw_binary binary;
	struct arena arena;
};

struct binary_entry {
	uint64_t fingerprint_high;
	bool is_taken; // Some thread decodes it, or has done so.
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
	for (size_t i = 0; i < known->entries.count; i++)
		free_kept(known->entries.items[i].kept);
	vector_free(&known->entries);
	table_free(&known->by_fingerprint);
}

static struct kept_binary *keep(struct instr_reader *reader, const struct raw_module *module,
                                uint32_t entry)
{
	struct kept_binary *kept = memory_zeroed(1, sizeof *kept);
	if (!raw_binary_read(&kept->binary, module, reader, &kept->arena)) {
		free_kept(kept);
		return NULL;
	}
	struct known_binaries *known = &reader->binaries;
	kept->binary.id = entry + 1;
	os_mutex_lock(&known->lock);
	known->entries.items[entry].kept = kept;
	known->bytes += kept->arena.size + kept->binary.by_distance.mask * sizeof(uint64_t);
	os_mutex_unlock(&known->lock);
	return kept;
}

// Called with the lock held. Gives the index of the fingerprint's entry, and whether it is new.
static uint32_t find_entry(struct known_binaries *known, struct fingerprint fingerprint,
                           bool *is_new)
{
	uint32_t index = table_intern(&known->by_fingerprint, fingerprint.low,
	                              (uint32_t)known->entries.count);
	*is_new = index == known->entries.count;
	if (*is_new)
		*vector_push(&known->entries) =
			(struct binary_entry){.fingerprint_high = fingerprint.high};
	return index;
}

static bool has_new_sizes(struct known_binaries *known, const struct raw_module *module)
{
	bool is_new;
	os_mutex_lock(&known->lock);
	find_entry(known, header_fingerprint(module), &is_new);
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
	struct fingerprint fingerprint = binary_fingerprint(module, reader->options.pool);
	size_t budget = ALLOWANCE + 2 * dictionary_size(&reader->dictionary).text_bytes;

	os_mutex_lock(&known->lock);
	uint32_t index = find_entry(known, fingerprint, &is_new);
	struct binary_entry *entry = &known->entries.items[index];
	bool is_repeat = (is_large || !is_new) && entry->fingerprint_high == fingerprint.high;
	struct kept_binary *kept = is_repeat ? entry->kept : NULL;
	bool keeps = is_repeat && !entry->is_taken && known->bytes < budget;
	entry->is_taken |= keeps;
	os_mutex_unlock(&known->lock);

	if (keeps)
		kept = keep(reader, module, index);
	return kept ? &kept->binary : NULL;
}
