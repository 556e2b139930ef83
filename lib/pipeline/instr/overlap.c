#include "pipeline/instr/instr.h"

#define BLOCK_RECORDS ((size_t)32) // Looked up together, so that their cache misses overlap.

// One of the two profiles.
struct side {
	bool context_sensitive;
	struct instr_loaded loaded;
	struct instr_measures *piece_sums, sums;
};

struct comparison {
	struct side base, test;
	struct instr_overlap overlap;
	struct instr_overlap_piece *scores; // One for each piece of the test.
};

static bool is_compared(const struct side *side, const struct instr_record *record)
{
	return instr_is_in_set(record, side->loaded.file.profile.flags, side->context_sensitive);
}

static struct instr_measures add_sums(const struct side *side, struct instr_piece piece,
                                      struct instr_measures sums)
{
	for (size_t i = 0; i < piece.count; i++)
		if (is_compared(side, &piece.records[i]))
			instr_measures_add_record(&sums, &piece.records[i]);
	return sums;
}

static void sum_piece(void *shared, size_t index, struct instr_piece piece)
{
	const struct side *side = shared;
	side->piece_sums[index] = add_sums(side, piece, (struct instr_measures){0});
}

static bool read_side(struct side *side, struct merge_source *source, const struct context *context,
                      struct error *err)
{
	struct instr_loaded *loaded = &side->loaded;
	if (!instr_load_open(loaded, source, 1, LOAD_AS_STORED, context, err))
		return false;
	side->piece_sums = ARENA_ARRAY(&loaded->arena, struct instr_measures, loaded->num_pieces);
	if (!instr_load_keep(loaded, sum_piece, side, err))
		return false;
	for (size_t i = 0; i < loaded->num_pieces; i++)
		instr_measures_join(&side->sums, &side->piece_sums[i]);
	if (instr_measures_are_exact(&side->sums))
		return true;
	// The report prints every digit, so round as one sum over the whole file does.
	side->sums = (struct instr_measures){0};
	for (size_t i = 0; i < loaded->num_pieces; i++)
		side->sums = add_sums(side, loaded->pieces[i], side->sums);
	return true;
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
		bases[i] = instr_load_find(&comparison->base.loaded, tests[i].name_ref,
		                           tests[i].hash, &has_name[i]);
		prefetch(tests[i].counters);
		if (bases[i] && !instr_is_known_zero(&tests[i]))
			prefetch(bases[i]->counters);
	}
	for (size_t i = 0; i < count; i++) {
		const struct instr_record *base = bases[i], *test = &tests[i];
		if (!is_compared(&comparison->test, test))
			continue;
		if (base && (instr_is_known_zero(test) || !has_same_shape(base, test)))
			base = NULL;
		if (has_name[i])
			instr_overlap_add_pair(&comparison->overlap, score, base, test);
		else
			instr_overlap_add_unique(&comparison->overlap, score, test);
	}
}

static void score_piece(void *shared, size_t index)
{
	const struct comparison *comparison = shared;
	const struct instr_piece *piece = &comparison->test.loaded.pieces[index];
	struct instr_overlap_piece score = {0};
	for (size_t i = 0; i < piece->count; i += BLOCK_RECORDS)
		score_block(comparison, &score, piece->records + i,
		            MIN(BLOCK_RECORDS, piece->count - i));
	comparison->scores[index] = score;
}

static void score_and_report(struct comparison *comparison, struct pool *pool, struct output *out)
{
	size_t count = comparison->test.loaded.num_pieces;
	comparison->scores =
		ARENA_ARRAY(&comparison->test.loaded.arena, struct instr_overlap_piece, count);
	instr_load_index(&comparison->base.loaded);
	pool_for(pool, count, score_piece, comparison);
	instr_overlap_put(&comparison->overlap, comparison->scores, count, out);
	for (size_t i = 0; i < count; i++)
		instr_overlap_piece_free(&comparison->scores[i]);
}

static void comparison_free(struct comparison *comparison)
{
	instr_loaded_free(&comparison->base.loaded);
	instr_loaded_free(&comparison->test.loaded);
}

bool instr_overlap_sources(struct merge_source *base, struct merge_source *test,
                           const struct instr_overlap_options *options,
                           const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(comparison_free)
	struct comparison comparison = {
		.base = {options->context_sensitive},
		.test = {options->context_sensitive},
	};
	if (!read_side(&comparison.base, base, context, err) ||
	    !read_side(&comparison.test, test, context, err))
		return false;
	comparison.overlap = (struct instr_overlap){options, base->path, test->path,
	                                            comparison.base.sums, comparison.test.sums};
	if (!instr_overlap_put_if_empty(&comparison.overlap, out))
		score_and_report(&comparison, context->pool, out);
	return true;
}
