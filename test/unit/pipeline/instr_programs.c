#include "instr_programs.h"

#include "format/encoding.h"
#include "hash/md5.h"
#include <stdio.h>

#define FUNCTION_SPACING 64
#define LARGE_BITMAP 2100 // More than a shape can hold.

struct program program_invent(struct random *random, size_t count, bool mismatches)
{
	struct program program = {
		.version = raw_version(4 + random_up_to(random, 7)),
		.flags = INSTR_IR | (random_up_to(random, 4) ? 0 : INSTR_BYTE_COVERAGE) |
	                 (random_up_to(random, 4) ? 0 : INSTR_TEMPORAL),
		.big_endian = random_up_to(random, 1),
		.pointer_size = random_up_to(random, 1) ? 8 : 4,
		.functions = memory_alloc(count, sizeof(struct function)),
		.count = count,
	};
	uint32_t name = 0;
	for (size_t i = 0; i < count; i++) {
		name = random_up_to(random, 9) ? name + 1
		                               : (uint32_t)random_up_to(random, 2 * count);
		uint32_t shape =
			name +
			(mismatches && !random_up_to(random, 20) ? random_next(random) % 7 : 0);
		program.functions[i] = (struct function){
			.name = name,
			.hash = random_up_to(random, 30) ? 1 : 2,
			.num_counters = 1 + shape % 4,
			.bitmap_size = mismatches && program.version->has_bitmaps && shape % 5 == 0
		                               ? (shape % 25 ? 2 : LARGE_BITMAP)
		                               : 0,
			.num_sites = {shape % 3 == 0 ? 2 : 0, shape % 7 == 0},
			.has_address = random_up_to(random, 9) > 0,
		};
	}
	return program;
}

static void put_pointer(const struct program *program, struct buffer *out, uint64_t value)
{
	if (program->pointer_size == 8)
		buffer_put_u64(out, value);
	else
		buffer_put_u32(out, (uint32_t)value);
}

struct sections {
	struct buffer records, counters, bitmap, names, values;
	uint64_t base;
};

static void put_record(const struct program *program, size_t index, struct span name,
                       struct sections *s)
{
	const struct function *function = &program->functions[index];
	const struct raw_version *version = program->version;
	struct raw_fields fields = raw_fields(version, program->pointer_size);
	struct buffer *out = &s->records;
	size_t start = out->size;
	uint32_t stamp = !(program->flags & INSTR_TEMPORAL)     ? 0
	                 : program->flags & INSTR_BYTE_COVERAGE ? 8
	                                                        : 1;
	buffer_put_u64(out, md5_name(name));
	buffer_put_u64(out, function->hash);
	put_pointer(program, out,
	            s->counters.size + (version->relative_pointers ? 4096 - start : s->base));
	if (version->has_uniform)
		put_pointer(program, out, 0);
	if (version->has_bitmaps)
		put_pointer(program, out, s->bitmap.size + 8192 - start);
	put_pointer(program, out,
	            function->has_address ? s->base + FUNCTION_SPACING * (index + 1) : 0);
	put_pointer(program, out, s->base * 3);
	buffer_put_u32(out, function->num_counters + stamp);
	buffer_put_u16(out, function->num_sites[0]);
	buffer_put_u16(out, function->num_sites[1]);
	buffer_put_repeated(out, 0, start + fields.bitmap_size - out->size);
	if (version->has_bitmaps)
		buffer_put_u32(out, function->bitmap_size);
	buffer_put_repeated(out, 0, start + fields.size - out->size);
}

static void put_values(const struct program *program, const struct function *function,
                       struct random *random, bool ran, struct sections *s)
{
	struct buffer *out = &s->values;
	size_t start = out->size;
	buffer_put_u32(out, 0);
	buffer_put_u32(out, (function->num_sites[0] > 0) + (function->num_sites[1] > 0));
	for (uint32_t kind = 0; kind < 2; kind++) {
		if (!function->num_sites[kind])
			continue;
		buffer_put_u32(out, kind);
		buffer_put_u32(out, function->num_sites[kind]);
		uint8_t sizes[8] = {0};
		for (size_t i = 0; ran && i < function->num_sites[kind]; i++)
			sizes[i] = (uint8_t)random_up_to(random, 4);
		buffer_put(out, sizes, sizeof sizes);
		for (int i = 0; i < sizes[0] + sizes[1]; i++) {
			buffer_put_u64(out,
			               kind ? 8 * (uint64_t)i + random_up_to(random, 2)
			                    : s->base + FUNCTION_SPACING * random_up_to(random, 6));
			buffer_put_u64(out, 1 + random_up_to(random, 2));
		}
	}
	store_u32(out->data + start, (uint32_t)(out->size - start),
	          program->big_endian != HOST_IS_BIG_ENDIAN);
}

static void put_function(const struct program *program, size_t index, struct random *random,
                         uint64_t largest, struct sections *s)
{
	const struct function *function = &program->functions[index];
	char name[32];
	snprintf(name, sizeof name, "function_%u", function->name);
	buffer_printf(&s->names, index ? "\1%s" : "%s", name);
	put_record(program, index, span_of(name), s);
	bool ran = random_up_to(random, 1);
	if (program->flags & INSTR_TEMPORAL)
		buffer_put_u64(&s->counters, ran ? random_next(random) : UINT64_MAX);
	for (size_t i = 0; i < function->num_counters; i++) {
		if (program->flags & INSTR_BYTE_COVERAGE)
			buffer_put_char(&s->counters, ran && random_up_to(random, 1) ? 0 : -1);
		else
			buffer_put_u64(&s->counters, ran ? random_up_to(random, largest) : 0);
	}
	for (size_t i = 0; i < function->bitmap_size; i++)
		buffer_put_char(&s->bitmap, (char)(ran << random_up_to(random, 7)));
	if (function->num_sites[0] || function->num_sites[1])
		put_values(program, function, random, ran, s);
}

static void put_header(const struct program *program, const struct sections *s, struct buffer *out)
{
	const struct raw_version *version = program->version;
	const struct {
		bool present;
		uint64_t value;
	} fields[] = {
		{true, program->pointer_size == 8 ? MAGIC_INSTR_RAW_64 : MAGIC_INSTR_RAW_32},
		{true, version->number | program->flags},
		{version->ids_size_first, 0},
		{true, program->count},
		{version->has_padding, 0},
		{true, s->counters.size / (program->flags & INSTR_BYTE_COVERAGE ? 1 : 8)},
		{version->has_padding, 0},
		{version->has_bitmaps, s->bitmap.size},
		{version->has_bitmaps, 0},
		{version->has_uniform, 0},
		{version->has_uniform, 0},
		{version->has_uniform, 0},
		{true, s->names.size},
		{true, version->relative_pointers ? 4096 : s->base},
		{version->has_bitmaps, 8192},
		{true, s->base * 5},
		{version->has_vtables, 0},
		{version->has_vtables, 0},
		{true, version->value_kinds - 1},
		{version->ids_size_last, 0},
	};
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (fields[i].present)
			buffer_put_u64(out, fields[i].value);
}

void program_run(const struct program *program, struct random *random, uint64_t largest,
                 struct buffer *out)
{
	struct buffer empty = {.big_endian = program->big_endian};
	struct sections s = {empty, empty, empty,
	                     empty, empty, 4096 * (1 + random_up_to(random, 10000))};
	for (size_t i = 0; i < program->count; i++)
		put_function(program, i, random, largest, &s);
	struct buffer chunk = {0};
	buffer_put_uleb(&chunk, s.names.size);
	buffer_put_uleb(&chunk, 0);
	buffer_put_span(&chunk, buffer_span(&s.names));
	buffer_free(&s.names);
	s.names = chunk;

	out->big_endian = program->big_endian;
	put_header(program, &s, out);
	buffer_put_repeated(&s.names, 0, padding_to_8(s.names.size));
	struct buffer *in_order[] = {&s.records, &s.counters, &s.bitmap, &s.names, &s.values};
	for (size_t i = 0; i < COUNT_OF(in_order); i++) {
		buffer_put_span(out, buffer_span(in_order[i]));
		buffer_free(in_order[i]);
	}
}
