#include "pipeline/instr_overlap.h"

#include "merge/instr_record.h"
#include "merge/instr_store.h"
#include "pipeline/instr.h"
#include "reader/detect.h"
#include "reader/instr_indexed.h"

#define PIECE_RECORDS ((size_t)8192)
#define BLOCK_RECORDS ((size_t)64) // Looked up together, so that their cache misses overlap.

struct piece {
	const struct instr_record *records;
	size_t count;
	struct instr_measures sums;
};

// One of the two profiles.
struct side {
	struct merge_source *source;
	struct instr_loaded loaded;
	struct indexed_table table; // These two only for an indexed file.
	struct indexed_segment *segments;
	struct piece *pieces;
	size_t num_pieces;
	bool context_sensitive;
	struct instr_measures sums;
	struct error err;
};

struct comparison {
	const struct context *context;
	struct side base, test;
	struct instr_store store; // The base's records, with repeats merged.
	struct table names;       // The base's name hashes.
	struct instr_overlap overlap;
	struct instr_overlap_piece *scores; // One for each piece of the test.
};

// Only in IR profiles does a bit of the hash tell the two sorts of record apart.
static bool is_compared(const struct side *side, const struct instr_record *record)
{
	return !(side->loaded.file.profile.flags & INSTR_IR) ||
	       instr_is_context_sensitive(record) == side->context_sensitive;
}

static void add_sums(const struct side *side, const struct piece *piece,
                     struct instr_measures *sums)
{
	for (size_t i = 0; i < piece->count; i++)
		if (is_compared(side, &piece->records[i]))
			instr_measures_add_record(sums, &piece->records[i]);
}

static void read_segment(void *shared, size_t index)
{
	const struct side *side = shared;
	struct indexed_segment *segment = &side->segments[index];
	struct piece *piece = &side->pieces[index];
	if (!instr_indexed_segment(&side->table, index, segment))
		return;
	*piece = (struct piece){segment->part.records, segment->part.num_records};
	add_sums(side, piece, &piece->sums);
}

// Records pair by their stored name hashes, so the names are neither hashed nor copied.
static bool read_indexed(struct side *side, struct pool *pool)
{
	struct instr_loaded *loaded = &side->loaded;
	if (!instr_indexed_open(loaded->input.bytes, &loaded->arena, &side->table, &loaded->file,
	                        &side->err))
		return false;
	side->num_pieces = side->table.num_segments;
	side->segments = ARENA_ZEROED(&loaded->arena, struct indexed_segment, side->num_pieces);
	side->pieces = ARENA_ZEROED(&loaded->arena, struct piece, side->num_pieces);
	pool_for(pool, side->num_pieces, read_segment, side);
	for (size_t i = 0; i < side->num_pieces; i++)
		arena_adopt(&loaded->arena, &side->segments[i].arena);
	return instr_indexed_verdict(&side->table, side->segments, &side->err);
}

static bool read_other(struct side *side, const struct context *context)
{
	struct input in = side->loaded.input;
	struct merge_source opened = {.path = side->source->path, .opened = &in};
	if (!instr_load(&side->loaded, &opened, context, &side->err))
		return false;
	const struct instr_profile *profile = &side->loaded.file.profile;
	side->num_pieces = divide_up(profile->num_records, PIECE_RECORDS);
	side->pieces = ARENA_ARRAY(&side->loaded.arena, struct piece, side->num_pieces);
	for (size_t i = 0; i < side->num_pieces; i++) {
		size_t begin = i * PIECE_RECORDS;
		side->pieces[i] = (struct piece){profile->records + begin,
		                                 MIN(PIECE_RECORDS, profile->num_records - begin)};
		add_sums(side, &side->pieces[i], &side->pieces[i].sums);
	}
	return true;
}

static bool read_side(struct side *side, const struct context *context)
{
	if (!merge_source_open(side->source, &side->loaded.input, &side->err))
		return false;
	bool is_indexed = detect_encoding(side->loaded.input.bytes) == ENCODING_INSTR_INDEXED;
	if (!(is_indexed ? read_indexed(side, context->pool) : read_other(side, context)))
		return error_in_file(&side->err, side->source->path);
	for (size_t i = 0; i < side->num_pieces; i++)
		instr_measures_join(&side->sums, &side->pieces[i].sums);
	if (instr_measures_are_exact(&side->sums))
		return true;
	// The report prints every digit, so round as one sum over the whole file does.
	side->sums = (struct instr_measures){0};
	for (size_t i = 0; i < side->num_pieces; i++)
		add_sums(side, &side->pieces[i], &side->sums);
	return true;
}

static size_t count_records(const struct side *side)
{
	size_t count = 0;
	for (size_t i = 0; i < side->num_pieces; i++)
		count += side->pieces[i].count;
	return count;
}

// A record stays where the file has it until a repeat must be added to it. Those of a text file
// are all adopted, which cuts their sites to the limit as a merge would.
static void store_base(struct comparison *comparison)
{
	struct side *base = &comparison->base;
	struct instr_store *store = &comparison->store;
	struct arena *arena = &base->loaded.arena;
	const struct instr_rules rules = instr_rules_for(NULL);
	bool adopts_all = base->loaded.file.encoding == INSTR_TEXT;
	instr_store_reserve(store, count_records(base));
	bool *is_adopted = ARENA_ZEROED(arena, bool, count_records(base));
	CLEANUP(vector_free) VECTOR(uint32_t) slots = {0};
	for (const struct piece *piece = base->pieces; piece < base->pieces + base->num_pieces;
	     piece++) {
		vector_reserve(&slots, piece->count);
		for (size_t i = 0; i < piece->count; i++)
			slots.items[i] = TABLE_ABSENT;
		instr_store_admit(store, piece->records, piece->count, slots.items);
		for (size_t i = 0; i < piece->count; i++) {
			bool is_repeat = !(slots.items[i] & SLOT_IS_NEW);
			uint32_t slot = slots.items[i] & ~SLOT_IS_NEW;
			struct instr_record *stored = &store->records.items[slot];
			if ((is_repeat || adopts_all) && !is_adopted[slot]) {
				instr_record_adopt(stored, 1, &rules, arena);
				is_adopted[slot] = true;
			}
			if (is_repeat)
				instr_record_add(stored, &piece->records[i], 1, &rules, arena);
		}
	}
}

static void note_base_names(struct comparison *comparison)
{
	const struct side *base = &comparison->base;
	table_reserve(&comparison->names, count_records(base));
	for (const struct piece *piece = base->pieces; piece < base->pieces + base->num_pieces;
	     piece++) {
		for (size_t begin = 0; begin < piece->count; begin += BLOCK_RECORDS) {
			size_t end = MIN(begin + BLOCK_RECORDS, piece->count);
			for (size_t i = begin; i < end; i++)
				table_prefetch(&comparison->names, piece->records[i].name_ref);
			for (size_t i = begin; i < end; i++)
				table_intern(&comparison->names, piece->records[i].name_ref, 0);
		}
	}
}

// Indexing the base is the work of one thread. The others read the test meanwhile.
static void index_base_or_read_test(void *shared, size_t index)
{
	struct comparison *comparison = shared;
	if (index) {
		read_side(&comparison->test, comparison->context);
		return;
	}
	store_base(comparison);
	note_base_names(comparison);
}

static bool has_same_shape(const struct instr_record *base, const struct instr_record *test)
{
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++)
		if (instr_num_sites(base, kind) != instr_num_sites(test, kind))
			return false;
	return base->num_counters == test->num_counters;
}

static void score_block(const struct comparison *comparison, struct instr_overlap_piece *score,
                        const struct instr_record *tests, size_t count)
{
	const struct instr_record *stored = comparison->store.records.items;
	uint32_t slots[BLOCK_RECORDS];
	instr_store_find(&comparison->store, tests, count, slots);
	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(tests[i].counters);
		if (slots[i] == TABLE_ABSENT)
			table_prefetch(&comparison->names, tests[i].name_ref);
		else
			__builtin_prefetch(stored[slots[i]].counters);
	}
	for (size_t i = 0; i < count; i++) {
		const struct instr_record *test = &tests[i];
		const struct instr_record *base =
			slots[i] == TABLE_ABSENT ? NULL : &stored[slots[i]];
		if (!is_compared(&comparison->test, test))
			continue;
		if (!base && table_get(&comparison->names, test->name_ref) == TABLE_ABSENT)
			instr_overlap_add_unique(&comparison->overlap, score, test);
		else
			instr_overlap_add_pair(&comparison->overlap, score,
			                       base && has_same_shape(base, test) ? base : NULL,
			                       test);
	}
}

static void score_piece(void *shared, size_t index)
{
	const struct comparison *comparison = shared;
	const struct piece *piece = &comparison->test.pieces[index];
	struct instr_overlap_piece score = {0}; // Local, as neighbours would share a cache line.
	for (size_t i = 0; i < piece->count; i += BLOCK_RECORDS)
		score_block(comparison, &score, piece->records + i,
		            MIN(BLOCK_RECORDS, piece->count - i));
	comparison->scores[index] = score;
}

static void score_and_report(struct comparison *comparison, struct output *out)
{
	size_t count = comparison->test.num_pieces;
	comparison->scores =
		ARENA_ARRAY(&comparison->test.loaded.arena, struct instr_overlap_piece, count);
	pool_for(comparison->context->pool, count, score_piece, comparison);
	instr_overlap_put(&comparison->overlap, comparison->scores, count, out);
	for (size_t i = 0; i < count; i++)
		instr_overlap_piece_free(&comparison->scores[i]);
}

static void comparison_free(struct comparison *comparison)
{
	instr_store_free(&comparison->store);
	table_free(&comparison->names);
	instr_loaded_free(&comparison->base.loaded);
	instr_loaded_free(&comparison->test.loaded);
}

static void warn_if_correlated(const struct side *side, const struct context *context)
{
	if (side->loaded.file.lacks_records)
		context_warn(context, WARNING_GENERAL, side->source->path,
		             "its function records are in the binary; first merge it with "
		             "--debug-info, --binary-file or --correlate");
}

bool instr_overlap_sources(struct merge_source *base, struct merge_source *test,
                           const struct instr_overlap_options *options,
                           const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(comparison_free)
	struct comparison comparison = {
		.context = context,
		.base = {.source = base, .context_sensitive = options->context_sensitive},
		.test = {.source = test, .context_sensitive = options->context_sensitive},
	};
	if (!read_side(&comparison.base, context))
		return error_copy(err, &comparison.base.err);
	pool_for(context->pool, 2, index_base_or_read_test, &comparison);
	if (comparison.test.err.code)
		return error_copy(err, &comparison.test.err);
	warn_if_correlated(&comparison.base, context);
	warn_if_correlated(&comparison.test, context);
	comparison.overlap = (struct instr_overlap){options, base->path, test->path,
	                                            comparison.base.sums, comparison.test.sums};
	if (!instr_overlap_put_excuse(&comparison.overlap, out))
		score_and_report(&comparison, out);
	return true;
}
