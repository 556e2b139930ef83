#include "reader/instr/internal.h"

#include "base/memory.h"

#define BLOCK_RECORDS ((size_t)64) // A block is rewritten and hashed within the first-level cache.
#define PIECE_BLOCKS 128
#define PIECE_RECORDS (BLOCK_RECORDS * PIECE_BLOCKS)
#define PIECE_BYTES (512 * KIB)
#define LARGEST_RECORD 72

// What one task found. Pieces are hashed as bytes, so this has no padding.
struct piece {
	struct fingerprint print;
	uint64_t first_address;
	uint64_t has_address;
};

struct printing {
	const struct raw_module *module;
	struct piece *pieces;
	size_t record_pieces;
};

// Takes the load address out of a block of records.
static inline __attribute__((always_inline)) void normalize(const struct raw_module *module,
                                                            uint8_t *record, size_t count,
                                                            uint64_t *first_address,
                                                            size_t pointer_size, bool swap)
{
	const struct raw_module target = {.pointer_size = pointer_size, .swap = swap};
	const struct raw_fields fields = module->fields;
	const uint64_t delta = module->counters_delta;
	const bool absolute = !module->version->relative_pointers;
	uint64_t base = *first_address;
	for (size_t i = 0; !base && i < count; i++)
		base = raw_pointer(&target, record + i * fields.size + fields.address);
	for (; count; count--, record += fields.size) {
		uint64_t address = raw_pointer(&target, record + fields.address);
		raw_store_pointer(&target, record + fields.address, address ? address - base : 0);
		// This field points into the dead process's heap, so it is free for a mark.
		raw_store_pointer(&target, record + fields.values, address != 0);
		if (absolute)
			raw_store_pointer(&target, record + fields.counters,
			                  raw_pointer(&target, record + fields.counters) - delta);
	}
	*first_address = base;
}

// Such a block, which a coverage build has nothing but, is the same in every run as it stands.
static inline bool holds_no_address(const struct raw_module *module, const uint8_t *record,
                                    size_t count)
{
	// The values pointer follows the address, so two loads cover both at either width.
	size_t first = module->fields.address, second = module->fields.num_counters - 8,
	       size = module->fields.size;
	uint64_t bits = !module->version->relative_pointers;
	for (; count; count--, record += size)
		bits |= load_u64(record + first, false) | load_u64(record + second, false);
	return !bits;
}

static void print_records(const struct raw_module *module, size_t begin, struct piece *piece)
{
	_Alignas(64) uint8_t block[BLOCK_RECORDS * LARGEST_RECORD];
	struct fingerprint prints[PIECE_BLOCKS];
	size_t end = MIN(begin + PIECE_RECORDS, module->num_records), blocks = 0;
	for (; begin < end; begin += BLOCK_RECORDS) {
		size_t count = MIN(BLOCK_RECORDS, end - begin);
		size_t size = count * module->fields.size;
		const uint8_t *records = raw_record(module, begin);
		// The next block can be on its way while this one is hashed.
		for (size_t at = size; at < 2 * size && begin + 2 * count <= end; at += CACHE_LINE)
			prefetch(records + at);
		if (!piece->first_address && holds_no_address(module, records, count)) {
			prints[blocks++] = fingerprint_of(records, size, 0);
			continue;
		}
		memcpy(block, records, size);
		if (module->pointer_size == 8 && !module->swap)
			normalize(module, block, count, &piece->first_address, 8, false);
		else
			normalize(module, block, count, &piece->first_address, module->pointer_size,
			          module->swap);
		prints[blocks++] = fingerprint_of(block, size, 0);
	}
	piece->print = fingerprint_of(prints, blocks * sizeof *prints, 0);
}

static void print_piece(void *shared, size_t index)
{
	const struct printing *printing = shared;
	const struct cursor *names = &printing->module->names;
	if (index < printing->record_pieces) {
		print_records(printing->module, index * PIECE_RECORDS, &printing->pieces[index]);
		return;
	}
	size_t begin = (index - printing->record_pieces) * PIECE_BYTES;
	printing->pieces[index].print = fingerprint_of(
		raw_section(names) + begin, MIN(PIECE_BYTES, cursor_left(names) - begin), 0);
}

struct fingerprint raw_header_fingerprint(const struct raw_module *module)
{
	const uint64_t facts[] = {
		module->version->number,
		module->flags,
		module->swap,
		module->pointer_size,
		module->num_records,
		module->num_cells,
		cursor_left(&module->bitmap),
		cursor_left(&module->uniform),
		cursor_left(&module->names),
		module->version->relative_pointers ? module->counters_delta : 0,
		cursor_left(&module->bitmap) ? module->bitmap_delta : 0,
	};
	return fingerprint_of(facts, sizeof facts, 0);
}

struct fingerprint raw_fingerprint(const struct raw_module *module, struct pool *pool)
{
	size_t record_pieces = divide_up(module->num_records, PIECE_RECORDS);
	size_t count = record_pieces + divide_up(cursor_left(&module->names), PIECE_BYTES);
	CLEANUP(memory_release) struct piece *pieces = memory_zeroed(count + 1, sizeof *pieces);
	struct printing printing = {module, pieces, record_pieces};
	pool_for(count > 2 ? pool : NULL, count, print_piece, &printing);
	uint64_t base = 0;
	for (size_t i = 0; i < record_pieces; i++) {
		if (!pieces[i].first_address)
			continue;
		base = base ? base : pieces[i].first_address;
		pieces[i].first_address = raw_wrap(module, pieces[i].first_address - base);
		pieces[i].has_address = true;
	}
	pieces[count].print = raw_header_fingerprint(module);
	return fingerprint_of(pieces, (count + 1) * sizeof *pieces, 0);
}
