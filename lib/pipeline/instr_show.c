#include "pipeline/instr_show.h"

#include "pipeline/instr.h"
#include "reader/detect.h"
#include "reader/instr_indexed.h"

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

static bool show_file(const struct instr_file *file, const struct instr_show_options *options,
                      struct pool *pool, struct output *out, struct error *err)
{
	const struct instr_profile *profile = &file->profile;
	CLEANUP(instr_names_free) struct instr_names names = {0};
	if (instr_show_needs_names(options)) {
		instr_names_index(&names, profile);
		instr_names_add_others(&names, file->target_names, file->num_target_names);
	}
	CLEANUP(instr_show_release)
	struct instr_show *show = instr_show_new(options, file, &names,
	                                         divide_up(profile->num_records, PIECE_RECORDS));
	pool_for_ranges(pool, profile->num_records, PIECE_RECORDS, show_records,
	                &(struct listing){profile, show});
	return instr_show_finish(show, out, err);
}

bool instr_show_source(struct merge_source *source, const struct instr_show_options *options,
                       const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!merge_source_open(source, &in, err))
		return false;
	if (detect_encoding(in.bytes) == ENCODING_INSTR_INDEXED && !instr_show_needs_names(options))
		return show_in_place(&in, options, context->pool, out, err);
	CLEANUP(instr_loaded_free) struct instr_loaded loaded = {0};
	return instr_load(&loaded, &(struct merge_source){.path = source->path, .opened = &in},
	                  context, err) &&
	       show_file(&loaded.file, options, context->pool, out, err);
}
