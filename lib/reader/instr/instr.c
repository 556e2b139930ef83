#include "reader/instr/instr.h"

#include "reader/detect.h"
#include "reader/instr/internal.h"
#include <stdlib.h>

struct instr_reader *instr_reader_new(const struct instr_read_options *options)
{
	struct instr_reader *reader = memory_alloc(1, sizeof *reader);
	reader->options = *options;
	name_cache_init(&reader->names);
	known_binaries_init(&reader->binaries);
	return reader;
}

void instr_reader_free(struct instr_reader *reader)
{
	if (!reader)
		return;
	known_binaries_free(&reader->binaries);
	name_cache_free(&reader->names);
	memory_free(reader);
}

void instr_reader_keep_only_names(struct instr_reader *reader)
{
	known_binaries_free(&reader->binaries);
	known_binaries_init(&reader->binaries);
	name_cache_forget(&reader->names);
}

static bool read_any(struct instr_reader *reader, const struct input *in, struct arena *arena,
                     struct instr_file *file, struct error *err)
{
	struct span bytes = in->bytes;
	*file = (struct instr_file){0};
	switch (detect_encoding(bytes)) {
	case ENCODING_EMPTY:
		return true;
	case ENCODING_INSTR_RAW:
		return instr_raw_read(reader, in, arena, file, err);
	case ENCODING_INSTR_INDEXED:
		return instr_indexed_read(bytes, reader->options.finds_runs ? &reader->names : NULL,
		                          reader->options.pool, arena, file, err);
	case ENCODING_INSTR_TEXT:
	case ENCODING_OTHER_TEXT:
		return instr_text_read(bytes, arena, file, err);
	default:
		return detect_refuse(bytes, KIND_INSTR, err);
	}
}

bool instr_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                struct instr_file *file, struct error *err)
{
	return read_any(reader, in, arena, file, err) || error_in_file(err, in->path);
}

struct profile_facts instr_facts(const struct instr_file *file)
{
	static const char *const formats[] = {[INSTR_EMPTY] = "empty",
	                                      [INSTR_RAW] = "raw",
	                                      [INSTR_INDEXED] = "indexed",
	                                      [INSTR_TEXT] = "text"};
	struct profile_facts facts = {
		.kind = file->encoding == INSTR_EMPTY ? KIND_UNKNOWN : KIND_INSTR,
		.format = formats[file->encoding],
		.version = file->version,
		.functions = instr_file_count(file),
		.parts = file->optional_parts | (file->profile.num_traces ? PART_TRACES : 0u) |
	                 (file->profile.num_vtable_names ? PART_VTABLE_NAMES : 0u) |
	                 (file->memprof_offset ? PART_MEMPROF : 0u),
		.binary_ids = file->profile.binary_ids,
		.num_binary_ids = file->profile.num_binary_ids,
	};
	if (file->encoding == INSTR_RAW)
		facts.producers = raw_version(file->version)->producers;
	if (file->encoding == INSTR_INDEXED)
		facts.producers = indexed_version(file->version)->producers;
	return facts;
}
