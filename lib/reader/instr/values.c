#include "reader/instr/instr.h"

#include <inttypes.h>

#define BLOCK_HEADER 8
#define VALUE_SIZE 16

// Where one kind's sites lie in the block.
struct kind_data {
	const uint8_t *sizes, *values;
};

// The sum of the sites' sizes, which are padded to whole words. Mostly there is one, and it is 0.
static inline uint64_t count_values(const uint8_t *sizes, size_t num_sites)
{
	uint64_t count = 0;
	for (size_t word = 0; word < num_sites; word += 8)
		if (load_u64(sizes + word, false))
			for (size_t i = word; i < MIN(word + 8, num_sites); i++)
				count += sizes[i];
	return count;
}

static inline size_t take_kind(struct cursor *block, struct kind_data *kinds,
                               struct instr_extras *extras)
{
	uint32_t kind = cursor_u32(block, "a value block");
	uint32_t num_sites = cursor_u32(block, "a value block");
	const uint8_t *sizes = cursor_take(block, (uint64_t)num_sites + padding_to_8(num_sites), 1,
	                                   "a value block");
	if (!sizes)
		return 0;
	if (kind >= VALUE_KINDS || kinds[kind].sizes)
		return error_at_offset(block->err, block->pos,
		                       "value kind %" PRIu32 " is unknown or repeated", kind);
	uint64_t num_values = count_values(sizes, num_sites);
	kinds[kind] = (struct kind_data){
		sizes, cursor_take(block, num_values, VALUE_SIZE, "a value block")};
	extras->num_sites[kind] = num_sites;
	return (size_t)num_values;
}

static void copy_sites(const struct kind_data *kinds, size_t num_values, bool swap,
                       struct arena *arena, struct instr_extras *extras)
{
	struct instr_site *site =
		ARENA_ARRAY(arena, struct instr_site, instr_sites_before(extras, VALUE_KINDS));
	struct instr_value *value = ARENA_ARRAY(arena, struct instr_value, num_values);
	extras->sites = site;
	for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
		const uint8_t *from = kinds[kind].values;
		for (size_t i = 0; kinds[kind].sizes && i < extras->num_sites[kind]; i++) {
			uint32_t count = kinds[kind].sizes[i];
			*site++ = (struct instr_site){value, count, count};
			for (; count; count--, from += VALUE_SIZE)
				*value++ = (struct instr_value){load_u64(from, swap),
				                                load_u64(from + 8, swap)};
		}
	}
}

bool instr_values_read(struct cursor *c, struct arena *arena, struct instr_extras *extras)
{
	uint32_t size = cursor_u32(c, "a value block");
	uint32_t num_kinds = cursor_u32(c, "a value block");
	if (size < BLOCK_HEADER || size % 8 || num_kinds > VALUE_KINDS)
		return error_at_offset(c->err, c->pos - BLOCK_HEADER,
		                       "a value block cannot have %" PRIu32 " bytes and %" PRIu32
		                       " kinds",
		                       size, num_kinds);
	struct cursor block = cursor_section(c, size - BLOCK_HEADER, "a value block");
	struct kind_data kinds[VALUE_KINDS] = {0};
	size_t num_values = 0;
	for (uint32_t i = 0; i < num_kinds; i++)
		num_values += take_kind(&block, kinds, extras);
	if (num_values && cursor_ok(c))
		copy_sites(kinds, num_values, c->swap, arena, extras);
	return cursor_ok(c);
}

bool instr_binary_ids_read(struct cursor section, span_list *ids)
{
	while (cursor_left(&section) && cursor_ok(&section)) {
		uint64_t size = cursor_u64(&section, "the binary ids");
		if (!size)
			return error_at_offset(section.err, section.pos - 8,
			                       "a binary id is empty");
		*vector_push(ids) = cursor_span(&section, size, "a binary id");
		// LLVM 13 leaves the padding out.
		cursor_take(&section, MIN(padding_to_8(size), cursor_left(&section)), 1,
		            "a binary id");
	}
	return cursor_ok(&section);
}
