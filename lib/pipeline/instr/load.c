#include "pipeline/instr/instr.h"

#include "reader/detect.h"

bool instr_load(struct instr_loaded *loaded, struct merge_source *source,
                const struct context *context, struct error *err)
{
	*loaded = (struct instr_loaded){
		.reader = instr_reader_new(&(struct instr_read_options){.pool = context->pool})};
	if (!merge_source_open(source, &loaded->input, err))
		return false;
	if (!loaded->input.bytes.size)
		return detect_refuse(loaded->input.bytes, KIND_INSTR, err) ||
		       error_in_file(err, source->path);
	if (!instr_read(loaded->reader, &loaded->input, &loaded->arena, &loaded->file, err))
		return false;
	instr_file_flatten(&loaded->file, &loaded->arena);
	return true;
}

void instr_loaded_free(struct instr_loaded *loaded)
{
	arena_free(&loaded->arena);
	input_close(&loaded->input);
	instr_reader_free(loaded->reader);
	*loaded = (struct instr_loaded){0};
}
