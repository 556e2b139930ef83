#include "reader/sample/sample.h"

#include "format/encoding.h"
#include "reader/sample/internal.h"

static bool read_encoding(const struct input *in, struct pool *pool, struct sample_file *file,
                          struct error *err)
{
	switch (detect_encoding(in->bytes)) {
	case ENCODING_SAMPLE_TEXT:
	case ENCODING_OTHER_TEXT:
	case ENCODING_INSTR_TEXT: // Any text, so that a bad first line is reported as such.
		return sample_read_text(in, pool, file, err);
	case ENCODING_SAMPLE_BINARY:
		return sample_read_binary(in->bytes, false, file, err);
	case ENCODING_SAMPLE_COMPACT:
		return sample_read_binary(in->bytes, true, file, err);
	case ENCODING_SAMPLE_EXTENSIBLE:
		return sample_read_extensible(in->bytes, pool, file, err);
	case ENCODING_SAMPLE_GCC:
		return sample_read_gcc(in->bytes, file, err);
	default:
		return detect_refuse(in->bytes, KIND_SAMPLE, err);
	}
}

bool sample_read(const struct input *in, struct pool *pool, struct sample_file *file,
                 struct error *err)
{
	if (!read_encoding(in, pool, file, err))
		return error_in_file(err, in->path);
	file->facts.kind = KIND_SAMPLE;
	file->facts.version = (uint32_t)file->format.version;
	file->facts.functions = file->profile.roots.count;
	return true;
}

void sample_builder_free(struct sample_builder *builder)
{
	vector_free(&builder->counts);
	vector_free(&builder->callees);
}

void sample_builder_close(struct sample_builder *builder, struct sample_list_start start)
{
	struct sample_function *function = sample_builder_function(builder, start);
	struct arena *arena = builder->adder.arena;
	size_t num_counts = builder->counts.count - start.counts;
	size_t num_callees = builder->callees.count - start.callees;
	struct sample_count *counts =
		ARENA_ARRAY(arena, struct sample_count, sample_room(num_counts));
	struct sample_function *callees =
		ARENA_ARRAY(arena, struct sample_function, sample_room(num_callees));
	// The next functions go there.
	for (size_t line = 8; line < 12; line++)
		prefetch(arena->next + MIN(line * CACHE_LINE, arena->room));
	bool is_normal = true;
	for (size_t i = 0; i < num_counts; i++) {
		const struct sample_count *count = &builder->counts.items[start.counts + i];
		counts[i] = *count;
		is_normal = is_normal && (!i || sample_count_order(count - 1, count) < 0);
	}
	for (size_t i = 0; i < num_callees; i++) {
		const struct sample_function *callee = &builder->callees.items[start.callees + i];
		callees[i] = *callee;
		is_normal = is_normal && (!i || sample_callee_order(callee - 1, callee) < 0);
	}
	builder->counts.count = start.counts;
	builder->callees.count = start.callees;
	function->counts = counts;
	function->num_counts = (uint32_t)num_counts;
	function->callees = callees;
	function->num_callees = (uint32_t)num_callees;
	if (!is_normal)
		sample_normalize(&builder->adder, function);
}

void sample_take_roots(struct sample_profile *profile, struct sample_profile *piece)
{
	for (size_t i = 0; i < piece->roots.count; i++)
		*vector_push(&profile->roots) = piece->roots.items[i];
	arena_adopt(&profile->arena, &piece->arena);
}
