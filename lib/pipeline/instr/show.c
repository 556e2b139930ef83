#include "pipeline/instr/instr.h"

#include "pipeline/instr/internal.h"
#include "reader/detect.h"
#include "reader/instr/instr.h"
#include "symbol/demangle.h"

#define PIECE_RECORDS 8192
#define STRETCH_SEGMENTS 32 // Giving pages back costs less in stretches of megabytes.

struct streaming {
	const struct input *input;
	struct indexed_table table;
	struct indexed_segment *segments;
	struct instr_show *show;
};

static void show_segments(void *shared, size_t begin, size_t end)
{
	const struct streaming *streaming = shared;
	for (size_t i = begin; i < end; i++) {
		struct indexed_segment *segment = &streaming->segments[i];
		if (instr_indexed_segment(&streaming->table, i, segment))
			instr_show_piece(streaming->show, i, segment->part.records,
			                 segment->part.num_records);
		arena_free(&segment->arena);
	}
	const size_t *starts = streaming->table.starts;
	input_evict(streaming->input, streaming->input->bytes.data + starts[begin],
	            starts[end] - starts[begin]);
}

// An indexed file is summed where it lies, a segment at a time, and never held whole.
static bool show_in_place(const struct input *in, const struct instr_show_options *options,
                          struct pool *pool, struct output *out, struct error *err)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct instr_file file;
	struct streaming streaming = {.input = in};
	if (!instr_indexed_open(in->bytes, &arena, &streaming.table, &file, err))
		return error_in_file(err, in->path);
	size_t count = streaming.table.num_segments;
	CLEANUP(instr_show_release)
	struct instr_show *show = streaming.show = instr_show_new(options, &file, NULL, count);
	streaming.segments = ARENA_ZEROED(&arena, struct indexed_segment, count);
	pool_for_ranges(pool, count, STRETCH_SEGMENTS, show_segments, &streaming);
	if (!instr_indexed_verdict(&streaming.table, streaming.segments, err))
		return error_in_file(err, in->path);
	return instr_show_finish(show, out, err);
}

struct listing {
	const struct instr_profile *profile;
	struct instr_show *show;
};

static void show_records(void *shared, size_t begin, size_t end)
{
	const struct listing *listing = shared;
	instr_show_piece(listing->show, begin / PIECE_RECORDS, listing->profile->records + begin,
	                 end - begin);
}

// The records keep the hashes of their old names, by which values and traces find them.
static void demangle_names(const struct instr_profile *profile, struct instr_names *names,
                           struct arena *arena, struct pool *pool)
{
	CLEANUP(memory_release) struct span *texts = instr_names_texts(profile);
	demangle_all(pool, arena, texts, profile->num_records, sizeof *texts);
	for (size_t i = 0; i < profile->num_records; i++) {
		profile->records[i].name = texts[i].data;
		profile->records[i].name_size = (uint32_t)texts[i].size;
	}
	demangle_all(pool, arena, names->others.items, names->others.count, sizeof *texts);
}

static bool show_file(const struct instr_file *file, const struct instr_show_options *options,
                      struct pool *pool, struct output *out, struct error *err)
{
	const struct instr_profile *profile = &file->profile;
	CLEANUP(instr_names_free) struct instr_names names = {0};
	if (instr_show_needs_names(options)) {
		instr_names_index(&names, profile);
		instr_names_add_others(&names, file->target_names, file->num_target_names);
	}
	CLEANUP(arena_free) struct arena readable = {0};
	if (options->demangle)
		demangle_names(profile, &names, &readable, pool);
	CLEANUP(instr_show_release)
	struct instr_show *show = instr_show_new(options, file, &names,
	                                         divide_up(profile->num_records, PIECE_RECORDS));
	pool_for_ranges(pool, profile->num_records, PIECE_RECORDS, show_records,
	                &(struct listing){profile, show});
	return instr_show_finish(show, out, err);
}

static bool show_one(struct merge_source *source, const struct instr_show_options *options,
                     const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!merge_source_open(source, &in, err))
		return false;
	if (detect_encoding(in.bytes) == ENCODING_INSTR_INDEXED &&
	    !instr_show_needs_names(options) && !options->demangle)
		return show_in_place(&in, options, context->pool, out, err);
	CLEANUP(instr_loaded_free) struct instr_loaded loaded = {0};
	return instr_load(&loaded, &(struct merge_source){.path = source->path, .opened = &in},
	                  context, err) &&
	       show_file(&loaded.file, options, context->pool, out, err);
}

bool instr_show_sources(struct merge_source *sources, size_t count,
                        const struct instr_show_options *options, const struct context *context,
                        struct output *out, struct error *err)
{
	if (count == 1)
		return show_one(sources, options, context, out, err);
	CLEANUP(instr_total_free) struct instr_total total = {0};
	return instr_total_load(&total, sources, count, context, err) &&
	       show_file(&total.file, options, context->pool, out, err);
}
