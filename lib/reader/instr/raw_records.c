#include "reader/instr/internal.h"

#include <inttypes.h>

#define PIECE_RECORDS ((size_t)4096)
#define CACHED_RECORDS ((size_t)512)
#define PREFETCH_AHEAD 16

// Stated limit: the counters and bitmap bytes that all records may claim, for each byte of their
// sections. Copies of a weak function share theirs; if all did, a merge would be quadratic.
#define CLAIM_FACTOR 16

// What one task made of its records.
struct piece {
	struct arena arena;
	VECTOR(struct raw_sited) sited;
	bool has_call_sites;
	uint32_t optional_parts;
	uint64_t claimed;
	struct instr_hash_survey survey;
	struct error err;
};

struct decoding {
	const struct raw_module *module;
	struct raw_storage storage;
	struct name_set names;
	struct instr_record *records;
	struct piece *pieces;
};

static bool refuse_record(const struct raw_module *module, size_t index, const char *fault,
                          struct error *err)
{
	return error_at_offset(err, module->records.pos + index * module->fields.size,
	                       "function record %zu is damaged: %s", index, fault);
}

// The byte offset, in its section, of what a pointer field of that record points at.
static inline uint64_t offset_in_section(const struct raw_module *module, size_t index,
                                         size_t field, uint64_t delta)
{
	uint64_t own_offset = module->version->relative_pointers ? index * module->fields.size : 0;
	return raw_wrap(module, raw_pointer(module, raw_record(module, index) + field) - delta +
	                                own_offset);
}

static bool place_uniform(const struct decoding *decoding, size_t index, struct piece *piece)
{
	const struct raw_module *module = decoding->module;
	struct instr_record *record = &decoding->records[index];
	uint64_t offset =
		offset_in_section(module, index, module->fields.uniform, module->uniform_delta);
	size_t size = cursor_left(&module->uniform);
	if (offset % 8 || offset > size || record->num_counters > (size - offset) / 8)
		return refuse_record(module, index,
		                     "its uniform counters lie outside their section", &piece->err);
	record->extras->uniformity = ARENA_ZEROED(&piece->arena, struct instr_uniformity, 1);
	record->extras->uniformity->counters = decoding->storage.uniform + offset / 8;
	return true;
}

static bool decode_extras(const struct decoding *decoding, size_t index, struct piece *piece)
{
	const struct raw_module *module = decoding->module;
	const uint8_t *bytes = raw_record(module, index);
	const uint8_t *sites = bytes + module->fields.num_sites;
	uint16_t calls = load_u16(sites, module->swap), sizes = load_u16(sites + 2, module->swap);
	uint16_t vtables = module->version->has_vtables ? load_u16(sites + 4, module->swap) : 0;
	bool has_sites = calls | sizes | vtables;
	uint32_t bitmap_size = module->version->has_bitmaps
	                               ? load_u32(bytes + module->fields.bitmap_size, module->swap)
	                               : 0;
	if (!has_sites && !bitmap_size && !decoding->storage.uniform)
		return true;

	struct instr_extras *extras = ARENA_ARRAY(&piece->arena, struct instr_extras, 1);
	*extras = (struct instr_extras){.num_sites = {calls, sizes, vtables},
	                                .bitmap_size = bitmap_size};
	decoding->records[index].extras = extras;
	if (has_sites)
		*vector_push(&piece->sited) =
			(struct raw_sited){(uint32_t)index, {calls, sizes, vtables}};
	piece->has_call_sites |= calls > 0;
	piece->optional_parts |= instr_optional_parts(extras);
	if (bitmap_size) {
		uint64_t offset = offset_in_section(module, index, module->fields.bitmap,
		                                    module->bitmap_delta);
		size_t size = cursor_left(&module->bitmap);
		if (offset > size || bitmap_size > size - offset)
			return refuse_record(module, index,
			                     "its bitmap lies outside the bitmap section",
			                     &piece->err);
		extras->bitmap = decoding->storage.bitmap + offset;
		piece->claimed += bitmap_size;
	}
	return !decoding->storage.uniform || place_uniform(decoding, index, piece);
}

// The counts of sites and bitmap bytes end a record, and are mostly all zero.
static inline bool may_have_extras(const struct decoding *decoding, const uint8_t *bytes)
{
	const struct raw_fields *fields = &decoding->module->fields;
	bool has_more = decoding->module->version->has_bitmaps;
	return decoding->storage.uniform || load_u32(bytes + fields->num_sites, false) ||
	       (has_more && load_u64(bytes + fields->bitmap_size - 4, false));
}

static inline __attribute__((always_inline)) bool decode_block(const struct decoding *shared,
                                                               const struct raw_module *module,
                                                               size_t begin, size_t end,
                                                               struct piece *piece)
{
	const struct decoding decoding = {module, shared->storage, shared->names, shared->records};
	bool surveys = module->version->needs_hash_survey && !(module->flags & INSTR_IR);
	uint64_t claimed = 0;
	for (size_t i = begin; i < end; i++) {
		const uint8_t *bytes = raw_record(module, i);
		prefetch(raw_record(module,
		                    MIN(i + (size_t)2 * PREFETCH_AHEAD, module->num_records)));
		struct instr_record *record = &decoding.records[i];
		*record = (struct instr_record){.name_ref = load_u64(bytes, module->swap),
		                                .hash = load_u64(bytes + 8, module->swap)};
		uint64_t offset = offset_in_section(module, i, module->fields.counters,
		                                    module->counters_delta);
		uint32_t count = load_u32(bytes + module->fields.num_counters, module->swap);
		if (!raw_place_counters(module, decoding.storage.cells, offset, count, record))
			return refuse_record(shared->module, i,
			                     count ? "its counters lie outside the counter section"
			                           : "it has no counters",
			                     &piece->err);
		claimed += count;
		if (may_have_extras(&decoding, bytes) && !decode_extras(shared, i, piece))
			return false;
		if (surveys && !piece->survey.has_wide)
			instr_survey_add(&piece->survey, record->hash);
	}
	piece->claimed += claimed;
	size_t named = name_set_resolve(&shared->names, decoding.records + begin, end - begin);
	return begin + named == end ||
	       refuse_record(shared->module, begin + named,
	                     "its name is not among the file's names", &piece->err);
}

static void decode_piece(void *shared, size_t begin, size_t end)
{
	const struct decoding *decoding = shared;
	struct piece *piece = &decoding->pieces[begin / PIECE_RECORDS];
	// A copy stays in registers, where the original would be loaded again after each store.
	const struct raw_module module = *decoding->module;
	while (begin < end &&
	       decode_block(decoding, &module, begin, MIN(begin + CACHED_RECORDS, end), piece))
		begin += CACHED_RECORDS;
}

// Of several functions that were folded to one address, the first names it.
static void index_addresses(struct raw_binary *binary, const struct raw_module *module)
{
	size_t count = module->num_records, first = 0;
	while (first < count && !raw_function_address(module, first))
		first++;
	if (first == count)
		return;
	binary->first_addressed = first;
	struct table *table = &binary->record_by_distance;
	table_reserve(table, count - first);
	uint64_t base = raw_function_address(module, first);
	for (size_t i = first; i < count; i++) {
		if (i + PREFETCH_AHEAD < count)
			table_prefetch(table, raw_wrap(module, raw_function_address(
								       module, i + PREFETCH_AHEAD) -
			                                               base));
		if (raw_function_address(module, i))
			table_intern(table,
			             raw_wrap(module, raw_function_address(module, i) - base),
			             (uint32_t)i);
	}
}

// True if any record has call sites.
static bool join_pieces(struct raw_binary *binary, struct piece *pieces, size_t count,
                        struct arena *arena, struct error *err)
{
	size_t num_sited = 0;
	for (size_t i = 0; i < count; i++)
		num_sited += pieces[i].sited.count;
	binary->sited = ARENA_ARRAY(arena, struct raw_sited, num_sited);
	bool has_call_sites = false;
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		if (piece->err.code)
			error_copy(err, &piece->err);
		for (size_t i = 0; i < piece->sited.count; i++)
			binary->sited[binary->num_sited++] = piece->sited.items[i];
		has_call_sites |= piece->has_call_sites;
		binary->optional_parts |= piece->optional_parts;
		instr_survey_join(&binary->survey, &piece->survey);
		vector_free(&piece->sited);
		arena_adopt(arena, &piece->arena);
	}
	return has_call_sites;
}

static void check_claims(const struct raw_module *module, const struct piece *pieces, size_t count)
{
	uint64_t claimed = 0;
	for (size_t i = 0; i < count; i++)
		claimed += pieces[i].claimed;
	uint64_t size = (uint64_t)cursor_left(&module->records) + cursor_left(&module->counters) +
	                cursor_left(&module->bitmap);
	if (claimed / CLAIM_FACTOR > size)
		error_set(module->records.err, ERROR_UNSUPPORTED,
		          "its records share their counters past the limit of %d for each byte",
		          CLAIM_FACTOR);
}

bool raw_binary_read(struct raw_binary *binary, const struct raw_module *module,
                     struct raw_storage storage, struct name_cache *names, struct pool *pool,
                     struct arena *arena)
{
	struct error *err = module->records.err;
	size_t count = module->num_records, num_pieces = divide_up(count, PIECE_RECORDS);
	CLEANUP(arena_free) struct arena scratch = {0};
	struct decoding decoding = {.module = module, .storage = storage};
	if (!name_set_read(&decoding.names, names, module->names, count, pool, &scratch))
		return false;
	decoding.records = ARENA_ARRAY(arena, struct instr_record, count);
	decoding.pieces = ARENA_ZEROED(&scratch, struct piece, num_pieces);
	pool_for_ranges(pool, count, PIECE_RECORDS, decode_piece, &decoding);
	binary->layout.records = decoding.records;
	binary->layout.num_records = count;
	bool has_call_sites = join_pieces(binary, decoding.pieces, num_pieces, arena, err);
	check_claims(module, decoding.pieces, num_pieces);
	if (has_call_sites && !err->code)
		index_addresses(binary, module);
	return !err->code;
}

void raw_binary_free(struct raw_binary *binary)
{
	table_free(&binary->record_by_distance);
}
