#include "pipeline/memprof/memprof.h"

#include "format/encoding.h"
#include "format/memprof/memprof.h"
#include "hash/md5.h"
#include "merge/memprof/memprof.h"
#include "reader/detect.h"
#include "reader/instr/instr.h"
#include "reader/memprof/memprof.h"

// The counters of a static function are named FILE;NAME, and its frames just NAME.
static void take_names(struct memprof_profile *profile, const struct instr_profile *counts)
{
	for (size_t i = 0; i < counts->num_records; i++) {
		struct span name = instr_name(&counts->records[i]);
		const char *mark = memrchr(name.data, ';', name.size);
		if (mark)
			name = span_from(name, (size_t)(mark + 1 - name.data));
		name = memprof_canonical_name(name);
		memprof_set_name(profile, md5_name(name), name);
	}
}

static bool load_indexed(struct memprof_file *file, struct span bytes, bool wants_names,
                         struct pool *pool, struct error *err)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct instr_file counts = {0};
	if (!instr_indexed_read(bytes, NULL, pool, &arena, &counts, err))
		return false;
	if (!counts.memprof_offset)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "this indexed profile has no MemProf section; leave out --memory");
	if (wants_names) {
		instr_file_flatten(&counts, &arena);
		take_names(&file->profile, &counts.profile);
	}
	return memprof_section_read(bytes, counts.memprof_offset, file, err);
}

static bool load_one(struct memprof_file *file, struct merge_source *source,
                     const char *binary_path, bool wants_names, const struct context *context,
                     struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!merge_source_open(source, &in, err))
		return false;
	struct memprof_binary *binary = memprof_binary_new(binary_path);
	bool ok;
	if (detect_encoding(in.bytes) == ENCODING_INSTR_INDEXED)
		ok = load_indexed(file, in.bytes, wants_names, context->pool, err);
	else if (memprof_is_all_of(in.bytes))
		ok = memprof_read(in.bytes, 0, binary, file, err);
	else
		ok = detect_refuse(in.bytes, KIND_MEMPROF, err);
	if (ok && wants_names && file->encoding != MEMPROF_RAW)
		ok = memprof_binary_name_all(binary, &file->profile, err);
	memprof_binary_free(binary);
	return ok || error_in_file(err, source->path);
}

// Of a dump, those that a merge would keep.
static uint32_t fields_to_show(const struct memprof_file *file)
{
	return file->encoding == MEMPROF_RAW ? memprof_schema_default().bits : file->schema;
}

bool memprof_load_sum(struct memprof_file *file, struct merge_source *sources, size_t count,
                      const char *binary, bool wants_names, const struct context *context,
                      struct error *err)
{
	if (count == 1)
		return load_one(file, sources, binary, wants_names, context, err);
	CLEANUP(memprof_sum_free) struct memprof_sum sum = {0};
	file->encoding = MEMPROF_YAML;
	for (size_t i = 0; i < count; i++) {
		CLEANUP(memprof_file_free) struct memprof_file one = {0};
		if (!load_one(&one, &sources[i], binary, wants_names, context, err))
			return false;
		file->schema |= fields_to_show(&one);
		memprof_sum_add(&sum, &one.profile);
	}
	file->profile = *memprof_sum_finish(&sum);
	sum.profile = (struct memprof_profile){0};
	return true;
}
