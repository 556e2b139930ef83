#include "reader/instr/internal.h"

#include "algo/sort.h"

#define PIECE_CANDIDATES ((size_t)4096)
#define SHORTEST_BLOCK 24
#define CALL_BLOCK ((size_t)128)

struct run {
	const struct raw_module *module;
	const struct raw_binary *binary;
	unaligned_u64 *uniform;
	bool has_value_blocks;
	uint64_t first_address;
	VECTOR(struct sort_item) vtables; // By address.
	struct piece *pieces;
};

// Consecutive candidates that one task reads.
struct piece {
	struct cursor c;
	struct error err;
	struct arena arena;
	instr_detail_list details;
	VECTOR(uint64_t *) calls; // The values to translate.
};

static void sort_vtables(struct run *run)
{
	for (uint32_t i = 0; i < run->module->num_vtables; i++) {
		struct raw_vtable vtable = raw_vtable_at(run->module, i);
		if (vtable.address && vtable.size)
			*vector_push(&run->vtables) = (struct sort_item){vtable.address, i};
	}
	sort_by_key(run->vtables.items, run->vtables.count);
}

static uint64_t vtable_holding(const struct run *run, uint64_t address)
{
	size_t low = 0, high = run->vtables.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (run->vtables.items[middle].key <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return 0;
	struct raw_vtable vtable = raw_vtable_at(run->module, run->vtables.items[low - 1].index);
	return address - vtable.address < vtable.size ? vtable.name_ref : 0;
}

static void note_addresses(const struct run *run, struct piece *piece,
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
				vtable_holding(run, loads[site].values[i].value);
}

// In passes over a block, so that the cache misses overlap.
static void translate_calls(const struct run *run, uint64_t *const *calls, size_t count)
{
	const struct raw_module *module = run->module;
	struct shared_probe probes[CALL_BLOCK];
	uint32_t records[CALL_BLOCK];
	for (size_t i = 0; i < count; i++) {
		probes[i] = shared_probe(&run->binary->by_distance,
		                         raw_wrap(module, *calls[i] - run->first_address), 0);
		shared_prefetch(probes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		records[i] = shared_next(&probes[i], TABLE_ABSENT);
		const uint8_t *record =
			raw_record(module, records[i] == TABLE_ABSENT ? 0 : records[i]);
		prefetch(record);
		prefetch(record + module->fields.address);
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t record = records[i];
		while (record != TABLE_ABSENT && raw_function_address(module, record) != *calls[i])
			record = shared_next(&probes[i], TABLE_ABSENT);
		*calls[i] = record == TABLE_ABSENT
		                    ? 0
		                    : load_u64(raw_record(module, record), module->swap);
	}
}

// Most blocks list a few sites of one kind, and no value. This takes such a block at a glance.
static inline bool skip_empty_block(struct cursor *c, const struct raw_candidate *candidate)
{
	const uint16_t *sites = candidate->num_sites;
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

static bool read_block(const struct run *run, struct cursor *c,
                       const struct raw_candidate *candidate, struct piece *piece,
                       struct instr_extras *extras)
{
	size_t offset = c->pos;
	if (!instr_values_read(c, &piece->arena, extras))
		return false;
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		if (extras->num_sites[kind] != candidate->num_sites[kind])
			return error_at_offset(
				c->err, offset,
				"a value block lacks the sites that its record declares");
	if (extras->sites)
		note_addresses(run, piece, extras);
	return true;
}

static void read_piece(void *shared, size_t begin, size_t end)
{
	const struct run *run = shared;
	struct piece *piece = &run->pieces[begin / PIECE_CANDIDATES];
	struct cursor c = piece->c;
	for (size_t i = begin; i < end; i++) {
		const struct raw_candidate *candidate = &run->binary->candidates[i];
		bool may_have_values = run->has_value_blocks && raw_has_value_block(candidate) &&
		                       !skip_empty_block(&c, candidate);
		if (!may_have_values && !candidate->is_special)
			continue;
		struct instr_detail detail = {candidate->position, candidate->function};
		for (size_t kind = 0; !may_have_values && kind < VALUE_KINDS; kind++)
			detail.extras.num_sites[kind] = candidate->num_sites[kind];
		if ((may_have_values && !read_block(run, &c, candidate, piece, &detail.extras)) ||
		    (candidate->is_special &&
		     !raw_special_read(run->module, run->uniform, &detail, &piece->arena, c.err)))
			return;
		if (candidate->is_irregular || instr_extras_have_data(&detail.extras))
			*vector_push(&piece->details) = detail;
	}
	for (size_t i = 0; i < piece->calls.count; i += CALL_BLOCK)
		translate_calls(run, piece->calls.items + i,
		                MIN(CALL_BLOCK, piece->calls.count - i));
}

// Hops from size to size, which is all that must be done in order. At a size that cannot be right
// it stops: the piece that holds it then reports the damage, ahead of the later ones.
static void find_pieces(const struct run *run, struct cursor *c)
{
	struct cursor next = *c;
	for (size_t i = 0; i < run->binary->num_candidates; i++) {
		if (i % PIECE_CANDIDATES == 0) {
			struct piece *piece = &run->pieces[i / PIECE_CANDIDATES];
			piece->c = next;
			piece->c.err = &piece->err;
		}
		if (!run->has_value_blocks || !raw_has_value_block(&run->binary->candidates[i]))
			continue;
		prefetch(next.data + MIN(next.pos + 2 * KIB, next.size));
		uint32_t size =
			cursor_left(&next) >= 4 ? load_u32(next.data + next.pos, next.swap) : 0;
		next.pos += size <= cursor_left(&next) ? size : 0;
	}
	*c = next;
}

static void join_pieces(struct piece *pieces, size_t count, struct arena *arena,
                        struct instr_part *part, struct error *err)
{
	size_t total = 0;
	for (size_t i = 0; i < count; i++)
		total += pieces[i].details.count;
	part->details = ARENA_ARRAY(arena, struct instr_detail, total);
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		if (piece->err.code)
			error_copy(err, &piece->err);
		for (size_t i = 0; i < piece->details.count; i++)
			part->details[part->num_details++] = piece->details.items[i];
		arena_adopt(arena, &piece->arena);
		vector_free(&piece->details);
		vector_free(&piece->calls);
	}
}

bool raw_details_read(struct cursor *c, const struct raw_module *module,
                      const struct raw_binary *binary, unaligned_u64 *uniform, struct pool *pool,
                      struct arena *arena, struct instr_part *part)
{
	if (!binary->num_candidates)
		return true;
	size_t count = divide_up(binary->num_candidates, PIECE_CANDIDATES);
	struct run run = {.module = module,
	                  .binary = binary,
	                  .has_value_blocks = !part->lacks_values,
	                  .first_address = raw_function_address(module, binary->first_addressed),
	                  .pieces = ARENA_ZEROED(arena, struct piece, count)};
	run.uniform = uniform;
	sort_vtables(&run);
	find_pieces(&run, c);
	pool_for_ranges(pool, binary->num_candidates, PIECE_CANDIDATES, read_piece, &run);
	join_pieces(run.pieces, count, arena, part, c->err);
	vector_free(&run.vtables);
	return cursor_ok(c);
}
