#include "pipeline/instr/instr.h"

#include "merge/instr/instr.h"
#include "reader/detect.h"
#include "reader/instr/instr.h"

#define PIECE_RECORDS ((size_t)8192)
#define BLOCK_RECORDS ((size_t)32) // Looked up together, so that their cache misses overlap.

struct piece {
	struct instr_record *records;
	size_t count;
	struct instr_measures sums;
};

// One of the two profiles.
struct side {
	struct merge_source *source;
	bool context_sensitive;
	struct instr_loaded loaded;
	struct indexed_table table; // These two only for an indexed file.
	struct indexed_segment *segments;
	struct piece *pieces;
	size_t num_pieces;
	struct instr_measures sums;
};

struct comparison {
	struct side base, test;
	// An indexed base has one for each segment. Those are small, and an indexed test comes in
	// nearly the same order, so they are built side by side and searched within the cache.
	struct instr_lookup *lookups;
	size_t num_lookups;
	int lookup_shift; // The bits of a name hash from here up choose its lookup.
	struct instr_overlap overlap;
	struct instr_overlap_piece *scores; // One for each piece of the test.
};

static bool is_compared(const struct side *side, const struct instr_record *record)
{
	return instr_is_in_set(record, side->loaded.file.profile.flags, side->context_sensitive);
}

static void add_sums(const struct side *side, const struct piece *piece,
                     struct instr_measures *sums)
{
	struct instr_measures own = *sums; // Local, as neighbours would share a cache line.
	for (size_t i = 0; i < piece->count; i++)
		if (is_compared(side, &piece->records[i]))
			instr_measures_add_record(&own, &piece->records[i]);
	*sums = own;
}

static void read_segment(void *shared, size_t index)
{
	const struct side *side = shared;
	struct indexed_segment segment = {0};
	struct piece *piece = &side->pieces[index];
	if (instr_indexed_segment(&side->table, index, &segment)) {
		*piece = (struct piece){segment.part.records, segment.part.num_records};
		add_sums(side, piece, &piece->sums);
	}
	side->segments[index] = segment;
}

// Records pair by their stored name hashes, so the names are neither hashed nor copied.
static bool read_indexed(struct side *side, struct pool *pool, struct error *err)
{
	struct instr_loaded *loaded = &side->loaded;
	if (!instr_indexed_open(loaded->input.bytes, &loaded->arena, &side->table, &loaded->file,
	                        err))
		return false;
	side->num_pieces = side->table.num_segments;
	side->segments = ARENA_ARRAY(&loaded->arena, struct indexed_segment, side->num_pieces);
	side->pieces = ARENA_ZEROED(&loaded->arena, struct piece, side->num_pieces);
	pool_for(pool, side->num_pieces, read_segment, side);
	return instr_indexed_verdict(&side->table, side->segments, err);
}

static bool read_other(struct side *side, const struct context *context, struct error *err)
{
	struct input in = side->loaded.input;
	struct merge_source opened = {.path = side->source->path, .opened = &in};
	if (!instr_load(&side->loaded, &opened, context, err))
		return false;
	if (side->loaded.file.lacks_records)
		context_warn(context, WARNING_GENERAL, opened.path,
		             "its function records are in the binary; first merge it with "
		             "--debug-info, --binary-file or --correlate");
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

static bool read_side(struct side *side, const struct context *context, struct error *err)
{
	if (!merge_source_open(side->source, &side->loaded.input, err))
		return false;
	bool is_indexed = detect_encoding(side->loaded.input.bytes) == ENCODING_INSTR_INDEXED;
	if (!(is_indexed ? read_indexed(side, context->pool, err) : read_other(side, context, err)))
		return error_in_file(err, side->source->path);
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

static void side_free(struct side *side)
{
	for (size_t i = 0; side->segments && i < side->num_pieces; i++)
		arena_free(&side->segments[i].arena);
	instr_loaded_free(&side->loaded);
}

static void index_segment(void *shared, size_t index)
{
	const struct comparison *comparison = shared;
	struct indexed_segment *segment = &comparison->base.segments[index];
	struct instr_lookup lookup;
	instr_lookup_init(&lookup, segment->part.records, segment->part.num_records, false,
	                  &segment->arena);
	comparison->lookups[index] = lookup;
}

static void index_base(struct comparison *comparison, struct pool *pool)
{
	struct side *base = &comparison->base;
	struct instr_loaded *loaded = &base->loaded;
	size_t count = comparison->num_lookups = base->segments ? base->num_pieces : 1;
	comparison->lookups = ARENA_ARRAY(&loaded->arena, struct instr_lookup, count);
	if (base->segments) {
		comparison->lookup_shift = __builtin_ctzll(base->table.num_buckets / count);
		pool_for(pool, count, index_segment, comparison);
	} else {
		instr_lookup_init(comparison->lookups, loaded->file.profile.records,
		                  loaded->file.profile.num_records,
		                  loaded->file.encoding == INSTR_TEXT, &loaded->arena);
	}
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
	const struct instr_record *bases[BLOCK_RECORDS];
	bool has_name[BLOCK_RECORDS];
	for (size_t i = 0; i < count; i++) {
		uint64_t lookup = tests[i].name_ref >> comparison->lookup_shift &
		                  (comparison->num_lookups - 1);
		bases[i] = instr_lookup_find(&comparison->lookups[lookup], tests[i].name_ref,
		                             tests[i].hash, &has_name[i]);
		prefetch(tests[i].counters);
		if (bases[i])
			prefetch(bases[i]->counters);
	}
	for (size_t i = 0; i < count; i++) {
		const struct instr_record *base = bases[i], *test = &tests[i];
		if (!is_compared(&comparison->test, test))
			continue;
		if (has_name[i])
			instr_overlap_add_pair(&comparison->overlap, score,
			                       base && has_same_shape(base, test) ? base : NULL,
			                       test);
		else
			instr_overlap_add_unique(&comparison->overlap, score, test);
	}
}

static void score_piece(void *shared, size_t index)
{
	const struct comparison *comparison = shared;
	const struct piece *piece = &comparison->test.pieces[index];
	struct instr_overlap_piece score = {0};
	for (size_t i = 0; i < piece->count; i += BLOCK_RECORDS)
		score_block(comparison, &score, piece->records + i,
		            MIN(BLOCK_RECORDS, piece->count - i));
	comparison->scores[index] = score;
}

static void score_and_report(struct comparison *comparison, struct pool *pool, struct output *out)
{
	size_t count = comparison->test.num_pieces;
	comparison->scores =
		ARENA_ARRAY(&comparison->test.loaded.arena, struct instr_overlap_piece, count);
	index_base(comparison, pool);
	pool_for(pool, count, score_piece, comparison);
	instr_overlap_put(&comparison->overlap, comparison->scores, count, out);
	for (size_t i = 0; i < count; i++)
		instr_overlap_piece_free(&comparison->scores[i]);
	for (size_t i = 0; i < comparison->num_lookups; i++)
		instr_lookup_free(&comparison->lookups[i]);
}

static void comparison_free(struct comparison *comparison)
{
	side_free(&comparison->base);
	side_free(&comparison->test);
}

bool instr_overlap_sources(struct merge_source *base, struct merge_source *test,
                           const struct instr_overlap_options *options,
                           const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(comparison_free)
	struct comparison comparison = {
		.base = {base, options->context_sensitive},
		.test = {test, options->context_sensitive},
	};
	if (!read_side(&comparison.base, context, err) ||
	    !read_side(&comparison.test, context, err))
		return false;
	comparison.overlap = (struct instr_overlap){options, base->path, test->path,
	                                            comparison.base.sums, comparison.test.sums};
	if (!instr_overlap_put_excuse(&comparison.overlap, out))
		score_and_report(&comparison, context->pool, out);
	return true;
}
