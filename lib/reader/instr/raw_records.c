#include "reader/instr/internal.h"

#define PIECE_RECORDS ((size_t)4096)
#define PREFETCH_AHEAD 16

// Stated limit: the counters and bitmap bytes that all records may claim, for each byte of their
// sections. Copies of a weak function share theirs; if all did, a merge would be quadratic.
#define CLAIM_FACTOR 16

// What one task made of its records.
struct piece {
	struct instr_range *ranges;
	size_t num_ranges;
	VECTOR(struct raw_candidate) candidates;
	bool has_value_blocks, has_call_sites;
	uint32_t optional_parts;
	struct instr_hash_survey survey;
	struct error err;
};

struct decoding {
	const struct raw_module *module;
	struct instr_dictionary *dictionary;
	struct name_set names;
	struct piece *pieces;
	struct raw_binary *binary;
	_Atomic uint64_t claimed;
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

// The numbers of sites and bitmap bytes, which end a record.
static inline struct instr_extras declared_extras(const struct raw_module *module, size_t index)
{
	const uint8_t *bytes = raw_record(module, index), *sites = bytes + module->fields.num_sites;
	struct instr_extras extras = {
		.num_sites = {load_u16(sites, module->swap), load_u16(sites + 2, module->swap)}};
	if (module->version->has_vtables)
		extras.num_sites[VALUE_VTABLE] = load_u16(sites + 4, module->swap);
	if (module->version->has_bitmaps)
		extras.bitmap_size = load_u32(bytes + module->fields.bitmap_size, module->swap);
	return extras;
}

// Of the counter section. A timestamp takes the first few.
static inline uint32_t declared_cells(const struct raw_module *module, size_t index)
{
	return load_u32(raw_record(module, index) + module->fields.num_counters, module->swap);
}

static inline uint32_t timestamp_cells(const struct raw_module *module)
{
	if (!(module->flags & INSTR_TEMPORAL))
		return 0;
	return module->flags & INSTR_BYTE_COVERAGE ? 8 : 1;
}

bool raw_special_read(const struct raw_module *module, unaligned_u64 *uniform,
                      struct instr_detail *detail, struct arena *arena, struct error *err)
{
	size_t index = detail->position, size = cursor_left(&module->bitmap);
	struct instr_extras *extras = &detail->extras;
	uint32_t num_counters = declared_cells(module, index) - timestamp_cells(module);
	extras->bitmap_size = declared_extras(module, index).bitmap_size;
	if (extras->bitmap_size) {
		uint64_t offset = offset_in_section(module, index, module->fields.bitmap,
		                                    module->bitmap_delta);
		if (offset > size || extras->bitmap_size > size - offset)
			return refuse_record(module, index,
			                     "its bitmap lies outside the bitmap section", err);
		extras->bitmap = raw_section(&module->bitmap) + offset;
	}
	size = cursor_left(&module->uniform);
	if (!size)
		return true;
	uint64_t offset =
		offset_in_section(module, index, module->fields.uniform, module->uniform_delta);
	if (offset % 8 || offset > size || num_counters > (size - offset) / 8)
		return refuse_record(module, index,
		                     "its uniform counters lie outside their section", err);
	extras->uniformity = ARENA_ZEROED(arena, struct instr_uniformity, 1);
	extras->uniformity->counters = uniform + offset / 8;
	return true;
}

// What a block of records amounts to.
struct block_totals {
	uint64_t claimed, hash_bits;
	bool has_extras;
};

// Fills in the matcher's keys, offsets and sizes. Gives how many records were sound.
static inline __attribute__((always_inline)) size_t read_keys(const struct raw_module *module,
                                                              struct matcher *matcher, size_t count,
                                                              struct block_totals *totals)
{
	size_t first = matcher->position, i = 0;
	uint32_t skipped = timestamp_cells(module);
	struct block_totals own = {0};
	for (; i < count; i++) {
		const uint8_t *bytes = raw_record(module, first + i);
		prefetch(raw_record(module, MIN(first + i + MATCH_BLOCK / 4, module->num_records)));
		uint64_t offset = offset_in_section(module, first + i, module->fields.counters,
		                                    module->counters_delta);
		// The rotation turns a misaligned offset into one that is far too large.
		uint64_t cell =
			module->flags & INSTR_BYTE_COVERAGE ? offset : offset >> 3 | offset << 61;
		uint32_t cells = declared_cells(module, first + i);
		if (cells <= skipped || cell > module->num_cells ||
		    cells > module->num_cells - cell)
			break;
		struct dictionary_function *key = &matcher->keys[i];
		key->name_ref = load_u64(bytes, module->swap);
		key->hash = load_u64(bytes + 8, module->swap);
		key->shape = instr_shape(cells - skipped, NULL);
		matcher->offsets[i] = (size_t)cell + skipped;
		matcher->sizes[i] = cells - skipped;
		own.claimed += cells;
		own.hash_bits |= key->hash;
		if (!load_u32(bytes + module->fields.num_sites, false) &&
		    !(module->version->has_bitmaps &&
		      load_u64(bytes + module->fields.bitmap_size - 4, false)))
			continue;
		struct instr_extras extras = declared_extras(module, first + i);
		key->shape = instr_shape(cells - skipped, &extras);
		own.claimed += extras.bitmap_size;
		own.has_extras = true;
	}
	*totals = own;
	return i;
}

// The usual sort of profile gets a copy of the loop in which its layout is constant.
static size_t read_keys_quickly(const struct raw_module *module, struct matcher *matcher,
                                size_t count, struct block_totals *totals)
{
	static const struct raw_version usual_version = {
		.relative_pointers = true, .has_bitmaps = true, .has_vtables = true};
	struct raw_module usual = *module;
	if (module->pointer_size != 8 || module->swap || !module->version->has_vtables ||
	    module->flags & (INSTR_TEMPORAL | INSTR_BYTE_COVERAGE))
		return read_keys(&usual, matcher, count, totals);
	usual.version = &usual_version;
	usual.pointer_size = 8;
	usual.swap = false;
	usual.flags = 0;
	return read_keys(&usual, matcher, count, totals);
}

// Gives the keys of new functions their names. Returns how many records it passed before one whose
// name the file lacks.
static size_t find_names(const struct decoding *decoding, struct matcher *matcher, size_t count)
{
	const struct instr_dictionary *dictionary = decoding->dictionary;
	const struct name_set names = decoding->names;
	uint32_t name = TABLE_ABSENT;
	for (size_t i = 0; i < count; i++) {
		struct dictionary_function *key = &matcher->keys[i];
		// Names are mostly listed in the order of the records.
		name++;
		if (matcher->ids[i] != TABLE_ABSENT)
			name = dictionary->functions[matcher->ids[i]].name;
		else if (!name_set_has(names, name) || dictionary->names[name].ref != key->name_ref)
			name = dictionary_find_name(dictionary, key->name_ref);
		if (!name_set_has(names, name))
			return i;
		key->name = name;
	}
	return count;
}

static void list_candidates(const struct raw_module *module, const struct matcher *matcher,
                            size_t count, struct piece *piece)
{
	bool has_uniform = cursor_left(&module->uniform);
	for (size_t i = 0; i < count; i++) {
		bool is_irregular = matcher_is_irregular(matcher, i);
		if (!is_irregular && !has_uniform &&
		    !(matcher->keys[i].shape >> SHAPE_COUNTER_BITS))
			continue;
		uint32_t position = matcher->position + (uint32_t)i;
		struct instr_extras extras = declared_extras(module, position);
		struct raw_candidate *candidate = vector_push(&piece->candidates);
		*candidate = (struct raw_candidate){
			position, matcher->ids[i], .is_irregular = is_irregular,
			.is_special = is_irregular || has_uniform || extras.bitmap_size};
		for (size_t kind = 0; kind < VALUE_KINDS; kind++)
			candidate->num_sites[kind] = (uint16_t)extras.num_sites[kind];
		piece->has_value_blocks |= raw_has_value_block(candidate);
		piece->has_call_sites |= extras.num_sites[VALUE_CALL_TARGET] > 0;
		piece->optional_parts |= instr_optional_parts(&extras);
	}
}

static void survey_hashes(const struct matcher *matcher, size_t count, uint64_t hash_bits,
                          struct instr_hash_survey *survey)
{
	survey->has_wide |= instr_hash_sort(hash_bits) == HASH_WIDE;
	for (size_t i = 0;
	     i < count && !survey->has_wide && survey->num_narrow < INSTR_SURE_NARROW_HASHES; i++)
		instr_survey_add(survey, matcher->keys[i].hash);
}

static bool claim(struct decoding *decoding, uint64_t amount)
{
	const struct raw_module *module = decoding->module;
	uint64_t size = (uint64_t)cursor_left(&module->records) + cursor_left(&module->counters) +
	                cursor_left(&module->bitmap);
	return (decoding->claimed += amount) / CLAIM_FACTOR <= size;
}

static bool decode_block(struct decoding *decoding, struct matcher *matcher, size_t count,
                         struct piece *piece)
{
	const struct raw_module *module = decoding->module;
	struct block_totals totals;
	size_t sound = read_keys_quickly(module, matcher, count, &totals);
	if (sound < count)
		return refuse_record(module, matcher->position + sound,
		                     declared_cells(module, matcher->position + sound)
		                             ? "its counters lie outside the counter section"
		                             : "it has no counters",
		                     &piece->err);
	size_t num_absent = dictionary_find(decoding->dictionary, matcher->keys, count,
	                                    matcher->ids, &matcher->guess);
	sound = find_names(decoding, matcher, count);
	if (sound < count)
		return refuse_record(module, matcher->position + sound,
		                     "its name is not among the file's names", &piece->err);
	if (!claim(decoding, totals.claimed))
		return false;
	if (num_absent)
		dictionary_add(decoding->dictionary, matcher->keys, count, matcher->ids);
	matcher_list_ranges(matcher, 0, count);
	if (totals.has_extras || matcher->has_irregular || cursor_left(&module->uniform))
		list_candidates(module, matcher, count, piece);
	if (module->version->needs_hash_survey && !(module->flags & INSTR_IR))
		survey_hashes(matcher, count, totals.hash_bits, &piece->survey);
	matcher->position += (uint32_t)count;
	return true;
}

static void decode_piece(void *shared, size_t begin, size_t end)
{
	struct decoding *decoding = shared;
	struct piece *piece = &decoding->pieces[begin / PIECE_RECORDS];
	struct matcher matcher = {decoding->dictionary, (uint32_t)begin};
	dictionary_enter(decoding->dictionary);
	while (begin < end &&
	       decode_block(decoding, &matcher, MIN(MATCH_BLOCK, end - begin), piece))
		begin += MATCH_BLOCK;
	dictionary_leave(decoding->dictionary);
	piece->ranges = matcher.ranges.items;
	piece->num_ranges = matcher.ranges.count;
}

// Of several functions that were folded to one address, the first names it.
static void index_address_range(void *shared, size_t begin, size_t end)
{
	const struct decoding *decoding = shared;
	const struct raw_module *module = decoding->module;
	const struct shared_table *table = &decoding->binary->by_distance;
	uint64_t base = raw_function_address(module, decoding->binary->first_addressed);
	for (uint32_t i = (uint32_t)begin; i < end; i++) {
		uint64_t ahead = raw_function_address(module, MIN(i + PREFETCH_AHEAD, end - 1));
		shared_prefetch(shared_probe(table, raw_wrap(module, ahead - base), 0));
		uint64_t address = raw_function_address(module, i);
		if (!address)
			continue;
		struct shared_probe probe =
			shared_probe(table, raw_wrap(module, address - base), 0);
		uint32_t other;
		while ((other = shared_next(&probe, i)) != i &&
		       raw_function_address(module, other) != address)
			;
		shared_lower(&probe, i);
	}
}

static void index_addresses(struct decoding *decoding, struct pool *pool)
{
	struct raw_binary *binary = decoding->binary;
	size_t count = decoding->module->num_records;
	while (binary->first_addressed + 1 < count &&
	       !raw_function_address(decoding->module, binary->first_addressed))
		binary->first_addressed++;
	shared_table_reserve(&binary->by_distance, count);
	pool_for_ranges(pool, count, PIECE_RECORDS, index_address_range, decoding);
}

// True if any record has call sites.
static bool join_pieces(struct raw_binary *binary, struct piece *pieces, size_t count,
                        struct arena *arena, struct error *err)
{
	size_t num_ranges = 0, num_candidates = 0;
	for (size_t i = 0; i < count; i++) {
		num_ranges += pieces[i].num_ranges;
		num_candidates += pieces[i].candidates.count;
	}
	binary->ranges = ARENA_ARRAY(arena, struct instr_range, num_ranges);
	binary->candidates = ARENA_ARRAY(arena, struct raw_candidate, num_candidates);
	bool has_call_sites = false;
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		if (piece->err.code)
			error_copy(err, &piece->err);
		for (size_t i = 0; i < piece->num_ranges; i++)
			binary->ranges[binary->num_ranges++] = piece->ranges[i];
		for (size_t i = 0; i < piece->candidates.count; i++)
			binary->candidates[binary->num_candidates++] = piece->candidates.items[i];
		has_call_sites |= piece->has_call_sites;
		binary->has_value_blocks |= piece->has_value_blocks;
		binary->optional_parts |= piece->optional_parts;
		instr_survey_join(&binary->survey, &piece->survey);
		memory_free(piece->ranges);
		vector_free(&piece->candidates);
	}
	return has_call_sites;
}

bool raw_binary_read(struct raw_binary *binary, const struct raw_module *module,
                     struct instr_reader *reader, struct arena *arena)
{
	struct error *err = module->records.err;
	size_t count = module->num_records, num_pieces = divide_up(count, PIECE_RECORDS);
	CLEANUP(arena_free) struct arena scratch = {0};
	struct decoding decoding = {module, &reader->dictionary, .binary = binary};
	dictionary_expect(&reader->dictionary, count);
	if (!name_set_read(&decoding.names, reader, module->names, &scratch))
		return false;
	decoding.pieces = ARENA_ZEROED(&scratch, struct piece, num_pieces);
	pool_for_ranges(reader->options.pool, count, PIECE_RECORDS, decode_piece, &decoding);
	bool has_call_sites = join_pieces(binary, decoding.pieces, num_pieces, arena, err);
	if (!claim(&decoding, 0))
		error_set(err, ERROR_UNSUPPORTED,
		          "its records share their counters past the limit of %d for each byte",
		          CLAIM_FACTOR);
	if (has_call_sites && !err->code)
		index_addresses(&decoding, reader->options.pool);
	return !err->code;
}
