#include "reader/instr/internal.h"

#include "algo/sort.h"

#define PIECE_BLOCKS ((size_t)4096)
#define SHORTEST_BLOCK 24
#define CALL_BLOCK ((size_t)128)

struct translator {
	const struct raw_module *module;
	const struct raw_binary *binary;
	uint64_t first_address;
	VECTOR(struct sort_item) vtables; // By address.
	struct piece *pieces;
};

// Consecutive blocks that one task reads.
struct piece {
	struct cursor c;
	struct error err;
	struct arena arena;
	VECTOR(struct instr_observation) observations;
	VECTOR(uint64_t *) calls; // The values to translate.
};

static void sort_vtables(struct translator *translator)
{
	for (uint32_t i = 0; i < translator->module->num_vtables; i++) {
		struct raw_vtable vtable = raw_vtable_at(translator->module, i);
		if (vtable.address && vtable.size)
			*vector_push(&translator->vtables) = (struct sort_item){vtable.address, i};
	}
	sort_by_key(translator->vtables.items, translator->vtables.count);
}

static uint64_t vtable_holding(const struct translator *translator, uint64_t address)
{
	size_t low = 0, high = translator->vtables.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (translator->vtables.items[middle].key <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return 0;
	struct raw_vtable vtable =
		raw_vtable_at(translator->module, translator->vtables.items[low - 1].index);
	return address - vtable.address < vtable.size ? vtable.name_ref : 0;
}

static void note_addresses(const struct translator *translator, struct piece *piece,
                           const struct instr_extras *extras)
{
	const struct instr_site *calls = extras->sites;
	for (size_t site = 0; site < extras->num_sites[VALUE_CALL_TARGET]; site++)
		for (size_t i = 0; i < calls[site].count; i++)
			*vector_push(&piece->calls) = &calls[site].values[i].value;
	const struct instr_site *loads = extras->sites + instr_sites_before(extras, VALUE_VTABLE);
	for (size_t site = 0; site < extras->num_sites[VALUE_VTABLE]; site++)
		for (size_t i = 0; i < loads[site].count; i++)
			loads[site].values[i].value =
				vtable_holding(translator, loads[site].values[i].value);
}

// In passes over a block, so that the cache misses overlap.
static void translate_calls(const struct translator *translator, uint64_t *const *calls,
                            size_t count)
{
	const struct raw_module *module = translator->module;
	const struct table *table = &translator->binary->record_by_distance;
	for (size_t i = 0; i < count; i++)
		table_prefetch(table, raw_wrap(module, *calls[i] - translator->first_address));
	for (size_t i = 0; i < count; i++) {
		uint64_t distance = raw_wrap(module, *calls[i] - translator->first_address);
		*calls[i] = *calls[i] == raw_wrap(module, *calls[i]) ? table_get(table, distance)
		                                                     : TABLE_ABSENT;
	}
	for (size_t i = 0; i < count; i++)
		*calls[i] = *calls[i] == TABLE_ABSENT
		                    ? 0
		                    : translator->binary->layout.records[*calls[i]].name_ref;
}

// Most blocks list a few sites of one kind, and no value. This takes such a block at a glance.
static inline bool skip_empty_block(struct cursor *c, const struct raw_sited *sited)
{
	const uint16_t *sites = sited->num_sites;
	uint32_t kind = !sites[VALUE_CALL_TARGET], count = sites[kind];
	if (cursor_left(c) < SHORTEST_BLOCK)
		return false;
	const uint8_t *block = c->data + c->pos;
	uint64_t differs =
		(load_u32(block, c->swap) ^ SHORTEST_BLOCK) | (load_u32(block + 4, c->swap) ^ 1) |
		(load_u32(block + 8, c->swap) ^ kind) | (load_u32(block + 12, c->swap) ^ count) |
		load_u64(block + 16, false) | sites[!kind] | sites[VALUE_VTABLE] | (count > 8);
	return !differs && cursor_take(c, SHORTEST_BLOCK, 1, "a value block");
}

static void read_piece(void *shared, size_t begin, size_t end)
{
	const struct translator *translator = shared;
	struct piece *piece = &translator->pieces[begin / PIECE_BLOCKS];
	struct cursor c = piece->c;
	for (const struct raw_sited *sited = translator->binary->sited + begin; begin < end;
	     begin++, sited++) {
		if (skip_empty_block(&c, sited))
			continue;
		size_t offset = c.pos;
		struct instr_extras extras = {0};
		if (!instr_values_read(&c, &piece->arena, &extras))
			return;
		for (size_t kind = 0; kind < VALUE_KINDS; kind++)
			if (extras.num_sites[kind] != sited->num_sites[kind])
				error_at_offset(
					c.err, offset,
					"a value block lacks the sites that its record declares");
		if (!extras.sites)
			continue;
		note_addresses(translator, piece, &extras);
		*vector_push(&piece->observations) =
			(struct instr_observation){sited->record, extras.sites};
	}
	for (size_t i = 0; i < piece->calls.count; i += CALL_BLOCK)
		translate_calls(translator, piece->calls.items + i,
		                MIN(CALL_BLOCK, piece->calls.count - i));
}

// Hops from size to size, which is all that must be done in order. At a size that cannot be right
// it stops: the piece that holds it then reports the damage, ahead of the later ones.
static void find_pieces(struct cursor *c, size_t num_blocks, struct piece *pieces)
{
	for (size_t i = 0; i < num_blocks; i++) {
		if (i % PIECE_BLOCKS == 0) {
			struct piece *piece = &pieces[i / PIECE_BLOCKS];
			piece->c = *c;
			piece->c.err = &piece->err;
		}
		prefetch(c->data + MIN(c->pos + 2 * KIB, c->size));
		uint32_t size = cursor_left(c) >= 4 ? load_u32(c->data + c->pos, c->swap) : 0;
		c->pos += size <= cursor_left(c) ? size : 0;
	}
}

static void join_pieces(struct piece *pieces, size_t count, struct arena *arena,
                        struct instr_run *run, struct error *err)
{
	size_t total = 0;
	for (size_t i = 0; i < count; i++)
		total += pieces[i].observations.count;
	run->observations = ARENA_ARRAY(arena, struct instr_observation, total);
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		if (piece->err.code)
			error_copy(err, &piece->err);
		for (size_t i = 0; i < piece->observations.count; i++)
			run->observations[run->num_observations++] = piece->observations.items[i];
		arena_adopt(arena, &piece->arena);
		vector_free(&piece->observations);
		vector_free(&piece->calls);
	}
}

bool raw_values_read(struct cursor *c, const struct raw_module *module,
                     const struct raw_binary *binary, struct pool *pool, struct arena *arena,
                     struct instr_run *run)
{
	if (!binary->num_sited)
		return true;
	size_t count = divide_up(binary->num_sited, PIECE_BLOCKS);
	struct translator translator = {.module = module,
	                                .binary = binary,
	                                .pieces = ARENA_ZEROED(arena, struct piece, count)};
	translator.first_address = raw_function_address(module, binary->first_addressed);
	sort_vtables(&translator);
	find_pieces(c, binary->num_sited, translator.pieces);
	pool_for_ranges(pool, binary->num_sited, PIECE_BLOCKS, read_piece, &translator);
	join_pieces(translator.pieces, count, arena, run, c->err);
	vector_free(&translator.vtables);
	return cursor_ok(c);
}
