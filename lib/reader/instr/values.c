#include "reader/instr/instr.h"

#include <inttypes.h>

#define BLOCK_HEADER 8
#define VALUE_SIZE 16

// Where one kind's sites lie in the block.
struct kind_data {
	const uint8_t *sizes, *values;
	size_t num_values;
};

// The sum of the sites' sizes. They are padded to whole words, which are added up at once.
static inline uint64_t count_values(const uint8_t *sizes, size_t num_sites)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
	uint64_t count = 0;
	for (size_t done = 0; done < num_sites; done += 8) {
		uint64_t word = load_u64(sizes + done, HOST_IS_BIG_ENDIAN)
		                << 8 * (8 - MIN(8, num_sites - done));
		count += ((word & even_bytes) + (word >> 8 & even_bytes)) *
		                 UINT64_C(0x0001000100010001) >>
		         48;
	}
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
		sizes, cursor_take(block, num_values, VALUE_SIZE, "a value block"),
		(size_t)num_values};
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
		const struct kind_data data = kinds[kind];
		if (!data.sizes)
			continue;
		memcpy(value, data.values, data.num_values * VALUE_SIZE);
		for (size_t i = 0; swap && i < data.num_values; i++)
			value[i] = (struct instr_value){load_u64(&value[i].value, true),
			                                load_u64(&value[i].count, true)};
		for (size_t i = 0, end = extras->num_sites[kind]; i < end; value += data.sizes[i++])
			*site++ = (struct instr_site){value, data.sizes[i], data.sizes[i]};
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
