#include "reader/instr/instr.h"

#include "format/encoding.h"
#include "reader/instr/internal.h"

struct instr_reader *instr_reader_new(const struct instr_read_options *options)
{
	struct instr_reader *reader = memory_alloc(1, sizeof *reader);
	*reader = (struct instr_reader){*options, .chunks.lock = OS_MUTEX_INIT,
	                                .binaries.lock = OS_MUTEX_INIT};
	dictionary_init(&reader->dictionary);
	return reader;
}

struct instr_dictionary *instr_reader_dictionary(struct instr_reader *reader)
{
	return &reader->dictionary;
}

void instr_reader_keep_only_names(struct instr_reader *reader)
{
	known_binaries_free(&reader->binaries);
	known_chunks_free(&reader->chunks);
	dictionary_keep_only_texts(&reader->dictionary);
}

void instr_reader_free(struct instr_reader *reader)
{
	if (!reader)
		return;
	instr_reader_keep_only_names(reader);
	arena_free(&reader->dictionary.texts);
	memory_free(reader);
}

static bool read_any(struct instr_reader *reader, const struct input *in, struct arena *arena,
                     struct instr_file *file, struct error *err)
{
	bool matches = reader->options.is_for_sum && !reader->options.renames;
	*file = (struct instr_file){0};
	switch (detect_encoding(in->bytes)) {
	case ENCODING_EMPTY:
		return true;
	case ENCODING_INSTR_RAW:
		return instr_raw_read(reader, in, arena, file, err);
	case ENCODING_INSTR_INDEXED:
		return instr_indexed_read(in, matches ? &reader->dictionary : NULL,
		                          reader->options.pool, arena, file, err);
	case ENCODING_INSTR_TEXT:
	case ENCODING_OTHER_TEXT:
		return instr_text_read(in->bytes, arena, file, err);
	default:
		return detect_refuse(in->bytes, KIND_INSTR, err);
	}
}

static void match_for_sum(struct instr_reader *reader, struct instr_part *part, struct arena *arena)
{
	if (reader->options.renames) {
		instr_part_list(part, arena);
		for (size_t i = 0; i < part->num_records; i++)
			instr_record_rename(&part->records[i], reader->options.renames);
	}
	if (!part->dictionary)
		instr_part_match(part, &reader->dictionary, arena);
}

bool instr_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                struct instr_file *file, struct error *err)
{
	if (!read_any(reader, in, arena, file, err))
		return error_in_file(err, in->path);
	for (size_t i = 0; reader->options.is_for_sum && i < file->num_parts; i++)
		match_for_sum(reader, &file->parts[i], arena);
	return true;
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
