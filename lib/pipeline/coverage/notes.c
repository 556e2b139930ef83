// notes.c: sums the objects of a build that has .gcno files, a batch at a time.
#include "pipeline/coverage/internal.h"

#include "algo/sort.h"
#include "pipeline/notes/notes.h"

#define BATCH_BYTES (8 * MIB)

// The files of one object: a .gcno file and its .gcda files.
struct unit {
	struct merge_source *notes;
	const struct sort_item *runs; // Their indexes are those of the found files.
	size_t num_runs;
	struct coverage coverage;
	bool is_from_clang, has_raced;
};

struct capture {
	struct build *build;
	struct capture_folders folders;
	const struct pairing *pairings;
	struct unit *batch;
	struct arena_stock *stock;
	bool *shard_has_data;
	span_list never_ran;
};

// The failure is kept until its turn comes to be named.
static void record(struct merge_source *source, const struct input *in, struct error *err)
{
	merge_source_record(source, in, err);
	if (err->code)
		source->failure = memcpy(memory_alloc(1, sizeof *err), err, sizeof *err);
}

// A shard has folders of its own, or else no file beside the notes to be equal to.
static bool check_not_stray(const struct input *run, const struct input *beside, struct error *err)
{
	return !run->bytes.size || !span_equal(run->bytes, beside->bytes) ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "it has no .gcno file, and is a copy of %.*s; remove it",
	                 SPAN_ARG(span_of(beside->path)));
}

// False if all that there is to know of the object comes from a bad file beside its notes.
static bool add_runs(const struct capture *capture, const struct unit *unit,
                     struct notes_file *file)
{
	CLEANUP(input_close) struct input beside = {0};
	bool has_data = false, is_spoilt = false;
	for (size_t i = 0; i < unit->num_runs; i++) {
		const struct pairing *pairing = &capture->pairings[unit->runs[i].index];
		struct merge_source *source =
			&capture->build->found[FOUND_COUNTS].items[unit->runs[i].index];
		CLEANUP(input_close) struct input moved = {0};
		struct input *in = pairing->is_beside_notes && !i ? &beside : &moved;
		struct error err = {0};
		if (merge_source_open(source, in, &err) &&
		    (!pairing->shares_only_name || check_not_stray(in, &beside, &err)))
			notes_file_add_run(file, in, &err);
		record(source, in, &err);
		has_data |= source->outcome == SOURCE_WHOLE;
		is_spoilt |= err.code && pairing->is_beside_notes;
	}
	return has_data || !is_spoilt;
}

static void capture_unit(void *shared, size_t index)
{
	const struct capture *capture = shared;
	struct unit *unit = &capture->batch[index];
	CLEANUP(notes_file_close) struct notes_file file = {.notes.arena.stock = capture->stock};
	struct error err = {0};
	if (notes_file_open(&file, unit->notes->path, &err) && add_runs(capture, unit, &file) &&
	    notes_file_count(&file, &err))
		notes_file_capture(&file, &capture->folders, &unit->coverage);
	unit->is_from_clang = file.notes.writer == BY_CLANG;
	unit->has_raced = file.notes.has_raced;
	record(unit->notes, &file.input, &err);
}

static void tally(struct build *build, struct merge_source *source)
{
	merge_tally_input(&build->tally, build->context, source, source->failure);
}

static void drop_failure(struct merge_source *source)
{
	memory_free(source->failure);
	source->failure = NULL;
}

// Each .gcda file is an input. The notes are one if they have none, or are bad.
static void tally_unit(struct capture *capture, const struct unit *unit)
{
	struct build *build = capture->build;
	bool is_sound = !unit->notes->failure;
	const char *first_run = NULL;
	if (!is_sound || !unit->num_runs)
		tally(build, unit->notes);
	drop_failure(unit->notes);
	for (size_t i = 0; i < unit->num_runs; i++) {
		struct merge_source *run = &build->found[FOUND_COUNTS].items[unit->runs[i].index];
		if (is_sound)
			tally(build, run);
		drop_failure(run);
		if (!is_sound || run->outcome != SOURCE_WHOLE)
			continue;
		capture->shard_has_data[capture->pairings[unit->runs[i].index].shard] = true;
		first_run = first_run ? first_run : run->path;
	}
	if (unit->has_raced)
		notes_warn_of_race(build->context, first_run);
	if (!first_run && unit->coverage.sources.count)
		*vector_push(&capture->never_ran) = span_of(unit->notes->path);
}

static void free_unit(void *batch, size_t index)
{
	coverage_free(&((struct unit *)batch)[index].coverage);
}

static void add_batch(struct capture *capture, size_t count, struct coverage_sum *const sums[2])
{
	struct pool *pool = capture->build->context->pool;
	pool_for(pool, count, capture_unit, capture);
	for (const struct unit *unit = capture->batch; unit < capture->batch + count; unit++) {
		tally_unit(capture, unit);
		// Only checksums can make it fail, and notes have none.
		coverage_sum_queue(sums[unit->is_from_clang], &unit->coverage, 1,
		                   &(struct error){0});
	}
	coverage_sum_flush(sums[0], pool);
	coverage_sum_flush(sums[1], pool);
	pool_for(pool, count, free_unit, capture->batch);
}

static void refuse_unpaired(struct build *build, struct merge_source *run)
{
	struct error err = {.path = run->path};
	error_set(&err, ERROR_INCOMPATIBLE,
	          "no .gcno file has its name; add the folder in which its object was compiled");
	run->outcome = SOURCE_SKIPPED;
	merge_tally_input(&build->tally, build->context, run, &err);
}

// Gives each object its runs, the one beside its notes first.
static struct unit *list_units(const struct capture *capture)
{
	struct build *build = capture->build;
	const found_list *notes = &build->found[FOUND_NOTES], *counts = &build->found[FOUND_COUNTS];
	struct sort_item *runs = ARENA_ARRAY(build->arena, struct sort_item, counts->count);
	size_t num_runs = 0;
	for (size_t i = 0; i < counts->count; i++) {
		const struct pairing *pairing = &capture->pairings[i];
		if (pairing->notes == NO_NOTES)
			refuse_unpaired(build, &counts->items[i]);
		else if (!pairing->is_repeat)
			runs[num_runs++] = (struct sort_item){(uint64_t)pairing->notes << 1 |
			                                              !pairing->is_beside_notes,
			                                      (uint32_t)i};
	}
	sort_by_key(runs, num_runs);
	struct unit *units = ARENA_ARRAY(build->arena, struct unit, notes->count);
	for (size_t i = 0, at = 0; i < notes->count; i++) {
		units[i] = (struct unit){&notes->items[i], runs + at};
		for (; at < num_runs && runs[at].key >> 1 == i; at++)
			units[i].num_runs++;
	}
	return units;
}

static void add_units(struct capture *capture, struct coverage_sum *const sums[2])
{
	const struct build *build = capture->build;
	struct unit *next = list_units(capture), *end = next + build->found[FOUND_NOTES].count;
	size_t threads = pool_threads(build->context->pool);
	while (next < end) {
		capture->batch = next;
		uint64_t bytes = 0;
		while (next < end &&
		       (bytes < BATCH_BYTES * threads || next < capture->batch + threads))
			bytes += next++->notes->size;
		add_batch(capture, (size_t)(next - capture->batch), sums);
	}
}

static void sum_up(const struct capture *capture, size_t num_shards)
{
	struct build *build = capture->build;
	size_t num_counts = build->found[FOUND_COUNTS].count, shards = 0;
	for (size_t i = 0; i < num_shards; i++)
		shards += capture->shard_has_data[i];
	build->runs += shards;
	if (num_counts)
		build_name_paths(
			build, WARNING_NOTE, &capture->never_ran,
			"these objects never ran, so their own code counts as not covered");
	else if (capture->never_ran.count)
		context_warn(
			build->context, WARNING_GENERAL, NULL,
			"there is no .gcda file, so nothing counts as covered; run the tests, or "
			"add the folder that GCOV_PREFIX named");
	build_count(build, build->found[FOUND_NOTES].count, ".gcno file", ".gcno files");
	build_count(build, capture->never_ran.count, "of which never ran", "of which never ran");
	build_count(build, num_counts, ".gcda file", ".gcda files");
	build_count(build, shards > 1 ? shards : 0, "shard", "shards");
}

bool build_add_notes(struct build *build, struct coverage_sum *from_gcc,
                     struct coverage_sum *from_clang, struct error *err)
{
	if (!build->found[FOUND_NOTES].count && !build->found[FOUND_COUNTS].count)
		return true;
	CLEANUP(memory_release) char *current = os_current_folder();
	if (!current)
		return error_from_errno(err, NULL, "find the current folder");
	size_t num_shards;
	struct capture capture = {build,
	                          {current, build->options->compilation_folder},
	                          build_pair(build, current, &num_shards, err)};
	if (!capture.pairings)
		return false;
	capture.shard_has_data = ARENA_ZEROED(build->arena, bool, num_shards);
	capture.stock = arena_stock_new();
	add_units(&capture, (struct coverage_sum *[]){from_gcc, from_clang});
	arena_stock_free(capture.stock);
	sum_up(&capture, num_shards);
	vector_free(&capture.never_ran);
	return true;
}
