#include "pipeline/memprof/memprof.h"

#include "format/encoding.h"
#include "format/memprof/memprof.h"
#include "hash/md5.h"
#include "merge/memprof/memprof.h"
#include "pipeline/instr/load.h"
#include "reader/memprof/memprof.h"

// The counters of a static function are named FILE;NAME, and its frames just NAME.
static void take_names(struct memprof_profile *profile, const struct instr_profile *counts)
{
	for (size_t i = 0; i < counts->num_records; i++) {
		struct span name = instr_name(&counts->records[i]);
		const char *mark = span_find_last(name, ';');
		if (mark)
			name = span_from(name, (size_t)(mark + 1 - name.data));
		name = memprof_canonical_name(name);
		memprof_set_name(profile, (struct memprof_name){md5_name(name), name});
	}
}

struct loader {
	const struct context *context;
	struct memprof_binary *binary;
	bool wants_names;
	struct memprof_sum sum;
	uint32_t schema;
};

static bool read_indexed(const struct loader *loader, const struct input *in,
                         struct memprof_file *file, struct error *err)
{
	struct merge_source source = {in->path, 1, .opened = &(struct input){in->path, in->bytes}};
	CLEANUP(instr_loaded_free) struct instr_loaded counts = {0};
	if (!instr_load_open(&counts, &source, 1, LOAD_AS_STORED, loader->context, err) ||
	    !instr_load_list(&counts, err))
		return false;
	if (!counts.file.memprof_offset)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "this indexed profile has no MemProf section; leave out --memory");
	*file = counts.memprof;
	counts.memprof = (struct memprof_file){0};
	if (loader->wants_names)
		take_names(&file->profile, &counts.file.profile);
	return true;
}

static bool read_file(const struct loader *loader, const struct input *in,
                      struct memprof_file *file, struct error *err)
{
	enum encoding encoding = detect_encoding(in->bytes);
	if (encoding == ENCODING_MEMPROF_RAW)
		return memprof_raw_read(in->bytes, loader->binary, loader->context->pool, file,
		                        err);
	if (encoding != ENCODING_MEMPROF_YAML && encoding != ENCODING_INSTR_INDEXED)
		return detect_refuse(in->bytes, KIND_MEMPROF, err);
	bool ok = encoding == ENCODING_MEMPROF_YAML ? memprof_yaml_read(in->bytes, file, err)
	                                            : read_indexed(loader, in, file, err);
	return ok && (!loader->wants_names ||
	              memprof_binary_name_all(loader->binary, &file->profile, err));
}

static bool read_item(void *loader, struct merge_item *item)
{
	item->parsed = ARENA_ZEROED(&item->arena, struct memprof_file, 1);
	return !item->input.bytes.size || read_file(loader, &item->input, item->parsed, &item->err);
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct loader *loader = state;
	for (size_t i = 0; i < count; i++) {
		struct memprof_file *file = items[i]->parsed;
		// Of a dump, the sum shows the fields that a merge would keep.
		loader->schema |= file->encoding == MEMPROF_RAW ? memprof_schema_default().bits
		                                                : file->schema;
		memprof_sum_add(&loader->sum, &file->profile);
	}
}

static void release_item(void *loader, struct merge_item *item)
{
	(void)loader;
	if (item->parsed)
		memprof_file_free(item->parsed);
}

bool memprof_load_sum(struct memprof_file *file, struct merge_source *sources, size_t count,
                      const struct binary_source *binary, bool wants_names,
                      const struct context *context, struct error *err)
{
	static const struct merge_steps steps = {read_item, add_items, release_item,
	                                         .input_per_thread = true};
	struct loader loader = {context, memprof_binary_new(binary), wants_names};
	CLEANUP(input_close) struct input in = {0};
	if (count != 1) {
		merge_drive(context, &steps, &loader, sources, count,
		            &(struct merge_tally){.purpose = TALLY_FOR_REPORT}, err);
		*file = (struct memprof_file){*memprof_sum_finish(&loader.sum), MEMPROF_YAML,
		                              .schema = loader.schema};
		loader.sum.profile = (struct memprof_profile){0};
	} else if (!merge_source_open(sources, &in, err) || !read_file(&loader, &in, file, err)) {
		error_in_file(err, sources->path);
	}
	memprof_sum_free(&loader.sum);
	memprof_binary_free(loader.binary);
	return !err->code;
}
