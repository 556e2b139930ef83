#include "reader/memprof/internal.h"

#include "reader/instr/instr.h"
#include <inttypes.h>

#define WHAT "the data-access profile"

// The list holds the strings that records refer to, and then the cold symbols.
static void read_strings(struct cursor *c, struct memprof_profile *profile, span_list *strings)
{
	size_t start = c->pos;
	uint64_t num_strings = cursor_u64(c, WHAT), num_cold = cursor_u64(c, WHAT);
	uint64_t size = cursor_u64(c, WHAT);
	CLEANUP(arena_free) struct arena scratch = {0};
	struct cursor list = cursor_section(c, size, WHAT);
	cursor_take(c, padding_to_8(size), 1, WHAT);
	if (!cursor_ok(c) || !instr_name_list_read(list, &scratch, strings))
		return;
	if (num_strings > strings->count || num_cold != strings->count - num_strings) {
		error_at_offset(c->err, start, WHAT " has %zu names, which is not what it claims",
		                strings->count);
		return;
	}
	for (size_t i = 0; i < strings->count; i++) {
		strings->items[i] = arena_copy_span(&profile->arena, strings->items[i]);
		if (i >= num_strings)
			span_set_intern(&profile->data_access.cold_symbols, strings->items[i],
			                NULL);
	}
	strings->count = (size_t)num_strings;
}

static struct span string_at(struct cursor *c, const span_list *strings, uint64_t index)
{
	if (cursor_ok(c) && index < strings->count)
		return strings->items[index];
	error_at_offset(c->err, c->pos, WHAT " has no name number %" PRIu64, index);
	return span_of("");
}

static void read_datum(struct cursor *c, const span_list *strings, struct memprof_profile *profile)
{
	struct memprof_datum datum = {0};
	uint64_t id = cursor_u64(c, WHAT);
	datum.is_literal = cursor_u8(c, WHAT);
	if (datum.is_literal)
		datum.hash = id;
	else
		datum.symbol = string_at(c, strings, id);
	datum.access_count = cursor_u64(c, WHAT);
	for (uint64_t left = cursor_u64(c, WHAT); left && cursor_ok(c); left--) {
		struct memprof_location *location = vector_push(&datum.locations);
		location->file = string_at(c, strings, cursor_u64(c, WHAT));
		location->line = cursor_u32(c, WHAT);
	}
	memprof_add_datum(&profile->data_access, &datum);
}

bool memprof_data_access_read(struct cursor *c, struct memprof_profile *profile)
{
	CLEANUP(vector_free) span_list strings = {0};
	read_strings(c, profile, &strings);
	for (uint64_t n = cursor_u64(c, WHAT); n && cursor_ok(c); n--)
		memprof_add_cold_hash(&profile->data_access, cursor_u64(c, WHAT));
	for (uint64_t n = cursor_u64(c, WHAT); n && cursor_ok(c); n--)
		read_datum(c, &strings, profile);
	return cursor_ok(c);
}
