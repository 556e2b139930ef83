#include "pipeline/instr/load.h"

#include "format/encoding.h"
#include "pipeline/instr/instr.h"

#define PIECE_RECORDS ((size_t)8192)
#define STREAMED_SEGMENTS 16 // Giving pages back costs less in runs of megabytes.

static bool cut_into_pieces(struct instr_loaded *loaded)
{
	loaded->num_pieces = loaded->segments
	                             ? loaded->table.num_segments
	                             : divide_up(loaded->file.profile.num_records, PIECE_RECORDS);
	loaded->pieces = ARENA_ZEROED(&loaded->arena, struct instr_piece, loaded->num_pieces);
	return true;
}

bool instr_load_sum(struct instr_loaded *loaded, struct merge_source *sources, size_t count,
                    struct merge_tally *tally, const struct context *context, struct error *err)
{
	const struct instr_job_options options = {INSTR_JOB_DEFAULTS, .keeps_vtable_names = true};
	loaded->pool = context->pool;
	struct job *job = loaded->sum = instr_job_new(&options, context, err);
	if (!job ||
	    !(tally ? job_add(job, sources, count, tally, err) && job->type->finish(job, err)
	            : job_sum(job, sources, count, err)))
		return false;
	instr_job_describe(job, &loaded->file);
	return cut_into_pieces(loaded);
}

static bool open_indexed(struct instr_loaded *loaded, struct error *err)
{
	if (!instr_indexed_open(loaded->input.bytes, &loaded->arena, &loaded->table, &loaded->file,
	                        err))
		return false;
	uint64_t section = loaded->file.memprof_offset;
	if (section && !memprof_section_read(loaded->input.bytes, section, &loaded->memprof, err))
		return false;
	loaded->segments =
		ARENA_ZEROED(&loaded->arena, struct indexed_segment, loaded->table.num_segments);
	return cut_into_pieces(loaded);
}

static bool open_as_stored(struct instr_loaded *loaded, const struct context *context,
                           struct error *err)
{
	loaded->reader = instr_reader_new(&(struct instr_read_options){.pool = context->pool});
	if (!instr_read(loaded->reader, &loaded->input, &loaded->arena, &loaded->file, err))
		return false;
	instr_file_flatten(&loaded->file, &loaded->arena);
	if (loaded->file.lacks_records)
		context_warn(context, WARNING_GENERAL, loaded->input.path,
		             "its function records are in the binary; first merge it with "
		             "--debug-info, --binary-file or --correlate");
	return cut_into_pieces(loaded);
}

static bool open_one(struct instr_loaded *loaded, struct merge_source *source,
                     enum instr_load_mode mode, const struct context *context, struct error *err)
{
	if (!merge_source_open(source, &loaded->input, err))
		return false;
	struct span bytes = loaded->input.bytes;
	if (!bytes.size)
		return detect_refuse(bytes, KIND_INSTR, err) || error_in_file(err, source->path);
	if (detect_encoding(bytes) == ENCODING_INSTR_INDEXED)
		return open_indexed(loaded, err) || error_in_file(err, source->path);
	if (mode == LOAD_AS_STORED)
		return open_as_stored(loaded, context, err);
	struct merge_source opened = {.path = source->path, .weight = 1, .opened = &loaded->input};
	return instr_load_sum(loaded, &opened, 1, NULL, context, err);
}

bool instr_load_open(struct instr_loaded *loaded, struct merge_source *sources, size_t count,
                     enum instr_load_mode mode, const struct context *context, struct error *err)
{
	*loaded = (struct instr_loaded){.pool = context->pool};
	return count == 1 ? open_one(loaded, sources, mode, context, err)
	                  : instr_load_sum(loaded, sources, count, NULL, context, err);
}

struct visiting {
	struct instr_loaded *loaded;
	instr_piece_visitor *visit;
	void *shared;
};

static void visit_piece(void *shared, size_t index)
{
	const struct visiting *visiting = shared;
	struct instr_loaded *loaded = visiting->loaded;
	struct instr_piece *piece = &loaded->pieces[index];
	if (loaded->segments) {
		struct indexed_segment *segment = &loaded->segments[index];
		if (!instr_indexed_segment(&loaded->table, index, segment) ||
		    !instr_indexed_check_names(&loaded->table, segment))
			return;
		*piece = (struct instr_piece){segment->part.records, segment->part.num_records};
	} else {
		const struct instr_profile *profile = &loaded->file.profile;
		size_t begin = index * PIECE_RECORDS;
		*piece = (struct instr_piece){profile->records + begin,
		                              MIN(PIECE_RECORDS, profile->num_records - begin)};
	}
	if (visiting->visit)
		visiting->visit(visiting->shared, index, *piece);
}

static bool check_table(struct instr_loaded *loaded, struct error *err)
{
	for (size_t i = 0; loaded->segments && i < loaded->num_pieces; i++)
		instr_indexed_note_parts(&loaded->table, loaded->segments[i].optional_parts,
		                         &loaded->file);
	return !loaded->segments || instr_indexed_verdict(&loaded->table, loaded->segments, err) ||
	       error_in_file(err, loaded->input.path);
}

bool instr_load_keep(struct instr_loaded *loaded, instr_piece_visitor *visit, void *shared,
                     struct error *err)
{
	pool_for(loaded->pool, loaded->num_pieces, visit_piece,
	         &(struct visiting){loaded, visit, shared});
	return check_table(loaded, err);
}

static void stream_segments(void *shared, size_t begin, size_t end)
{
	const struct instr_loaded *loaded = ((struct visiting *)shared)->loaded;
	for (size_t i = begin; i < end; i++) {
		visit_piece(shared, i);
		arena_free(&loaded->segments[i].arena);
	}
	const size_t *starts = loaded->table.starts;
	input_evict(&loaded->input, loaded->input.bytes.data + starts[begin],
	            starts[end] - starts[begin]);
}

bool instr_load_stream(struct instr_loaded *loaded, instr_piece_visitor *visit, void *shared,
                       struct error *err)
{
	if (!loaded->segments)
		return instr_load_keep(loaded, visit, shared, err);
	pool_for_ranges(loaded->pool, loaded->num_pieces, STREAMED_SEGMENTS, stream_segments,
	                &(struct visiting){loaded, visit, shared});
	return check_table(loaded, err);
}

bool instr_load_list(struct instr_loaded *loaded, struct error *err)
{
	if (!instr_load_keep(loaded, NULL, NULL, err))
		return false;
	if (!loaded->segments)
		return true;
	struct instr_profile *profile = &loaded->file.profile;
	for (size_t i = 0; i < loaded->num_pieces; i++)
		profile->num_records += loaded->pieces[i].count;
	struct instr_record *next = profile->records =
		ARENA_ARRAY(&loaded->arena, struct instr_record, profile->num_records);
	for (struct instr_piece *piece = loaded->pieces;
	     piece < loaded->pieces + loaded->num_pieces; piece++) {
		piece->records = memcpy(next, piece->records, piece->count * sizeof *next);
		next += piece->count;
	}
	return true;
}

static void index_segment(void *shared, size_t index)
{
	const struct instr_loaded *loaded = shared;
	struct instr_lookup lookup; // Local, as neighbours would share a cache line.
	instr_lookup_init(&lookup, loaded->pieces[index].records, loaded->pieces[index].count,
	                  false, &loaded->segments[index].arena);
	loaded->lookups[index] = lookup;
}

// An indexed file gets a small table for each segment, so that threads build them side by side.
void instr_load_index(struct instr_loaded *loaded)
{
	loaded->num_lookups = loaded->segments ? loaded->num_pieces : 1;
	loaded->lookups = ARENA_ZEROED(&loaded->arena, struct instr_lookup, loaded->num_lookups);
	if (loaded->segments)
		pool_for(loaded->pool, loaded->num_lookups, index_segment, loaded);
	else
		instr_lookup_init(loaded->lookups, loaded->file.profile.records,
		                  loaded->file.profile.num_records,
		                  loaded->file.encoding == INSTR_TEXT, &loaded->arena);
}

const struct instr_record *instr_load_find(const struct instr_loaded *loaded, uint64_t name_ref,
                                           uint64_t hash, bool *has_name)
{
	size_t index = loaded->segments ? indexed_segment_of(&loaded->table, name_ref) : 0;
	return instr_lookup_find(&loaded->lookups[index], name_ref, hash, has_name);
}

void instr_loaded_free(struct instr_loaded *loaded)
{
	for (size_t i = 0; i < loaded->num_lookups; i++)
		instr_lookup_free(&loaded->lookups[i]);
	for (size_t i = 0; loaded->segments && i < loaded->num_pieces; i++)
		arena_free(&loaded->segments[i].arena);
	memprof_file_free(&loaded->memprof);
	job_release(&loaded->sum);
	instr_reader_free(loaded->reader);
	input_close(&loaded->input);
	arena_free(&loaded->arena);
	*loaded = (struct instr_loaded){0};
}
