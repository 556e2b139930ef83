#include "reader/instr/internal.h"

#include "format/encoding.h"
#include <inttypes.h>

struct sizes {
	uint64_t ids, records, before_counters, cells, after_counters, bitmap, after_bitmap;
	uint64_t uniform, after_uniform, names, vtables, vtable_names;
};

static bool read_magic(struct cursor *c, struct raw_module *module)
{
	const uint8_t *magic = cursor_take(c, 1, 8, "the header");
	for (int swap = 0; magic && swap < 2; swap++) {
		uint64_t value = load_u64(magic, swap);
		if (value == MAGIC_INSTR_RAW_64 || value == MAGIC_INSTR_RAW_32) {
			module->pointer_size = value == MAGIC_INSTR_RAW_64 ? 8 : 4;
			module->swap = c->swap = swap;
			return true;
		}
	}
	return error_at_offset(c->err, module->begin,
	                       "what follows the profile is not another one");
}

bool raw_header_follows(struct cursor c)
{
	cursor_skip_zeros(&c);
	c.err = &(struct error){0};
	return read_magic(&c, &(struct raw_module){0});
}

static bool read_version(struct cursor *c, struct raw_module *module)
{
	uint64_t word = cursor_u64(c, "the header");
	module->flags = word & INSTR_ALL_FLAGS;
	module->version = raw_version(word & ~INSTR_ALL_FLAGS);
	if (!module->version)
		return error_set(c->err, ERROR_UNSUPPORTED,
		                 "raw version %" PRIu64 " is unknown; this proftool reads %" PRIu32
		                 " to %" PRIu32,
		                 word & ~INSTR_ALL_FLAGS, raw_oldest_version(),
		                 raw_newest_version());
	module->fields = raw_fields(module->version, module->pointer_size);
	return true;
}

static uint64_t field_if(bool present, struct cursor *c)
{
	return present ? cursor_u64(c, "the header") : 0;
}

static void read_sizes(struct cursor *c, struct raw_module *module, struct sizes *sizes)
{
	const struct raw_version *version = module->version;
	sizes->ids = field_if(version->ids_size_first, c);
	sizes->records = field_if(true, c);
	sizes->before_counters = field_if(version->has_padding, c);
	sizes->cells = field_if(true, c);
	sizes->after_counters = field_if(version->has_padding, c);
	sizes->bitmap = field_if(version->has_bitmaps, c);
	sizes->after_bitmap = field_if(version->has_bitmaps, c);
	sizes->uniform = field_if(version->has_uniform, c);
	sizes->after_uniform = field_if(version->has_uniform, c);
	module->uniform_delta = field_if(version->has_uniform, c);
	sizes->names = field_if(true, c);
	module->counters_delta = field_if(true, c);
	module->bitmap_delta = field_if(version->has_bitmaps, c);
	field_if(true, c); // The address of the names.
	sizes->vtables = field_if(version->has_vtables, c);
	sizes->vtable_names = field_if(version->has_vtables, c);
	field_if(true, c); // The last value kind, which the version implies.
	sizes->ids += field_if(version->ids_size_last, c);
}

static struct cursor take_section(struct cursor *c, uint64_t count, size_t width, uint64_t padding,
                                  const char *what)
{
	struct cursor section = *c;
	cursor_take(c, count, width, what);
	section.size = c->pos;
	cursor_take(c, padding, 1, what);
	return section;
}

// How well the records' counter pointers fit if read so: 0 if one leads out of the section, and
// otherwise the more, the more records have their counters right after those of the one before.
static size_t fit_of_pointers(const struct raw_module *module, bool are_relative)
{
	size_t fit = 1;
	uint64_t end = 0;
	for (size_t i = 0; i < module->num_records; i++) {
		const uint8_t *record = raw_record(module, i);
		uint64_t start =
			raw_wrap(module, raw_pointer(module, record + module->fields.counters) -
		                                 module->counters_delta +
		                                 (are_relative ? i * module->fields.size : 0));
		fit += start == end;
		end = saturating_sum(
			start,
			8 * (uint64_t)load_u32(record + module->fields.num_counters, module->swap));
		if (end > cursor_left(&module->counters))
			return 0;
	}
	return fit;
}

// On Windows a marker byte precedes the counters, and the section is copied from just after it.
// All cells then lie some bytes into the section, so it is narrowed to them.
static void align_counters(struct raw_module *module)
{
	if (!module->num_records || !module->num_cells || module->flags & INSTR_BYTE_COVERAGE)
		return;
	uint64_t pointer = raw_pointer(module, raw_record(module, 0) + module->fields.counters);
	size_t lead = (size_t)((pointer - module->counters_delta) % 8);
	module->counters_delta += lead;
	raw_skip_counter_padding(module, lead);
}

bool raw_header_read(struct cursor *c, struct raw_module *module)
{
	*module = (struct raw_module){.begin = c->pos};
	if (!read_magic(c, module) || !read_version(c, module))
		return false;
	struct sizes sizes;
	read_sizes(c, module, &sizes);
	if (module->version->ids_are_padded && sizes.ids % 8)
		return error_at_offset(c->err, module->begin + 16,
		                       "the size of the binary ids is no multiple of 8");
	size_t cell_size = module->flags & INSTR_BYTE_COVERAGE ? 1 : 8;
	module->ids = take_section(c, sizes.ids, 1, 0, "the binary ids");
	module->records = take_section(c, sizes.records, module->fields.size, sizes.before_counters,
	                               "the function records");
	module->counters =
		take_section(c, sizes.cells, cell_size, sizes.after_counters, "the counters");
	module->bitmap = take_section(c, sizes.bitmap, 1, sizes.after_bitmap, "the bitmaps");
	module->uniform =
		take_section(c, sizes.uniform, 8, sizes.after_uniform, "the uniform counters");
	module->names = take_section(c, sizes.names, 1, padding_to_8(sizes.names), "the names");
	module->vtables =
		take_section(c, sizes.vtables, raw_vtable_size(module), 0, "the vtable records");
	module->vtable_names = take_section(c, sizes.vtable_names, 1,
	                                    padding_to_8(sizes.vtable_names), "the vtable names");
	if (sizes.records > INT32_MAX)
		return error_set(c->err, ERROR_UNSUPPORTED, "more than 2^31 functions");
	module->num_records = (size_t)sizes.records;
	module->num_cells = (size_t)sizes.cells;
	module->num_vtables = (size_t)sizes.vtables;
	if (!cursor_ok(c))
		return false;
	if (module->version->relative_variant &&
	    fit_of_pointers(module, true) > fit_of_pointers(module, false))
		module->version = module->version->relative_variant;
	align_counters(module);
	return true;
}
