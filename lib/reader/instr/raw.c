#include "reader/instr/internal.h"

#include "algo/counts.h"
#include "algo/sort.h"
#include "format/instr/instr.h"
#include "reader/correlate/correlate.h"
#include <inttypes.h>

#define EVICT_FROM (16 * MIB)
#define CELLS_PER_TASK (64 * KIB)

struct first_call {
	uint64_t time, name_ref;
};

// What the profiles of one file add up to.
struct reading {
	struct instr_reader *reader;
	const struct input *input;
	struct arena *arena;
	struct instr_file *file;
	VECTOR(struct instr_part) parts;
	span_list binary_ids, vtable_names;
	VECTOR(struct first_call) first_calls;
	VECTOR(struct instr_dropped) dropped;
};

// The section as host-order u64s: in place where it already is.
static unaligned_u64 *counts_of(const struct cursor *section, bool are_bytes, struct arena *arena)
{
	uint8_t *bytes = raw_section(section);
	if (!are_bytes && !section->swap)
		return (unaligned_u64 *)bytes;
	size_t count = cursor_left(section) / (are_bytes ? 1 : 8);
	uint64_t *counts = ARENA_ARRAY(arena, uint64_t, count);
	for (size_t i = 0; are_bytes && i < count; i++)
		counts[i] = !bytes[i]; // The program clears the byte of a block that it runs.
	for (size_t i = 0; !are_bytes && i < count; i++)
		counts[i] = load_u64(bytes + 8 * i, true);
	return counts;
}

static void note_first_calls(struct reading *reading, const struct raw_module *module,
                             const struct instr_part *part)
{
	size_t cell_size = module->flags & INSTR_BYTE_COVERAGE ? 1 : 8;
	for (size_t i = 0; i < part->num_records; i++) {
		const struct instr_record *record = &part->records[i];
		size_t offset = (size_t)(record->counters - part->counters) * cell_size - 8;
		uint64_t time = load_u64(raw_section(&module->counters) + offset, module->swap);
		if (time && time != UINT64_MAX)
			*vector_push(&reading->first_calls) =
				(struct first_call){time, record->name_ref};
	}
}

static bool check_each_counter(struct reading *reading, const struct raw_module *module,
                               struct instr_part *part)
{
	size_t kept = 0;
	part->ceiling = 0;
	for (size_t i = 0; i < part->num_records; i++) {
		const struct instr_record record = part->records[i];
		const unaligned_u64 *largest = record.counters;
		for (size_t k = 1; k < record.num_counters; k++)
			largest = record.counters[k] > *largest ? &record.counters[k] : largest;
		if (*largest <= RAW_COUNTER_LIMIT) {
			part->ceiling |= *largest;
			part->records[kept++] = record;
		} else if (reading->reader->options.drops_wild_records) {
			*vector_push(&reading->dropped) =
				(struct instr_dropped){instr_name(&record), *largest};
		} else {
			return error_at_offset(module->counters.err,
			                       module->counters.pos +
			                               8 * (size_t)(largest - part->counters),
			                       "%.*s: the counter %" PRIu64
			                       " is too large to be true (above 2^56)",
			                       SPAN_ARG(instr_name(&record)), *largest);
		}
	}
	part->num_records = kept;
	return true;
}

struct bounding {
	const struct instr_part *part;
	_Atomic uint64_t ceiling;
};

static void bound_ranges(void *shared, size_t begin, size_t end)
{
	struct bounding *bounding = shared;
	const struct instr_part *part = bounding->part;
	uint64_t ceiling = 0;
	for (size_t i = begin; i < end; i++) {
		uint64_t own = counts_ceiling(part->counters + part->ranges[i].offset,
		                              part->ranges[i].num_counters);
		part->is_zero[i] = !own;
		ceiling |= own;
	}
	bounding->ceiling |= ceiling;
}

// Timestamps and counters that seem too large call for a look at each record.
static bool check_counters(struct reading *reading, const struct raw_module *module,
                           struct instr_part *part)
{
	struct bounding bounding = {part};
	part->is_zero = ARENA_ARRAY(reading->arena, bool, part->num_ranges);
	size_t grain = 1 + part->num_ranges / (1 + module->num_cells / CELLS_PER_TASK);
	pool_for_ranges(reading->reader->options.pool, part->num_ranges, grain, bound_ranges,
	                &bounding);
	part->ceiling = bounding.ceiling;
	if (part->ceiling <= RAW_COUNTER_LIMIT && !(module->flags & INSTR_TEMPORAL))
		return true;
	struct instr_part listed = *part;
	instr_part_list(&listed, reading->arena);
	if (module->flags & INSTR_TEMPORAL)
		note_first_calls(reading, module, &listed);
	if (part->ceiling > RAW_COUNTER_LIMIT && !check_each_counter(reading, module, &listed))
		return false;
	part->ceiling = listed.ceiling;
	if (listed.num_records < part->num_records)
		*part = listed;
	return true;
}

static bool read_run(struct reading *reading, struct cursor *c, const struct raw_module *module,
                     const struct raw_binary *binary)
{
	struct arena *arena = reading->arena;
	struct instr_part *part = vector_push(&reading->parts);
	*part = (struct instr_part){
		.num_records = module->num_records,
		.dictionary = &reading->reader->dictionary,
		.ranges = binary->ranges,
		.num_ranges = binary->num_ranges,
		.counters =
			counts_of(&module->counters, module->flags & INSTR_BYTE_COVERAGE, arena),
		.raw_offset = module->begin,
		.binary_id = binary->id,
		// Continuous mode and __llvm_profile_write_buffer write no value blocks.
		.lacks_values =
			binary->has_value_blocks && (!cursor_left(c) || raw_header_follows(*c)),
	};
	reading->file->optional_parts |= binary->optional_parts;
	instr_survey_join(&reading->file->survey, &binary->survey);
	return raw_details_read(c, module, binary, counts_of(&module->uniform, false, arena),
	                        reading->reader->options.pool, arena, part);
}

static bool read_part(struct reading *reading, struct cursor *c, const struct raw_module *module)
{
	struct instr_reader *reader = reading->reader;
	reading->file->lacks_records |= !module->num_records && module->num_cells;
	const struct raw_binary *known = reader->options.is_for_sum && module->num_records
	                                         ? known_binaries_find(reader, module)
	                                         : NULL;
	if (known || !cursor_ok(c))
		return known && read_run(reading, c, module, known);
	struct raw_binary binary = {0};
	bool is_read = raw_binary_read(&binary, module, reader, reading->arena) &&
	               read_run(reading, c, module, &binary);
	shared_table_free(&binary.by_distance);
	return is_read;
}

static void note_version(struct instr_file *file, const struct raw_module *module)
{
	const struct raw_version *version = module->version;
	if (!file->version) {
		file->version = version->number;
		file->profile.flags = module->flags & ~(INSTR_CORRELATED | INSTR_MEMPROF);
	}
	uint32_t wanted = version->indexed_version;
	if (version->entry_first_needs_7 && module->flags & INSTR_ENTRY_FIRST)
		wanted = 7;
	if (version->temporal_needs_10 && module->flags & INSTR_TEMPORAL)
		wanted = 10;
	if (cursor_left(&module->uniform)) {
		wanted = INDEXED_NEWEST;
		file->optional_parts |= PART_UNIFORMITY;
	}
	file->wanted_version = MAX(file->wanted_version, wanted);
	if (cursor_left(&module->bitmap))
		*(version->old_bitmaps ? &file->has_old_bitmaps : &file->has_new_bitmaps) = true;
}

// Only the counters and bitmaps are needed again, and in a large file they are the lesser part.
static void evict_what_is_read(const struct reading *reading, const struct raw_module *module,
                               size_t end)
{
	if (end - module->begin < EVICT_FROM)
		return;
	input_evict(reading->input, raw_section(&module->records), cursor_left(&module->records));
	input_evict(reading->input, raw_section(&module->names), end - module->names.pos);
}

static bool read_module(struct reading *reading, struct cursor *c)
{
	struct raw_module module;
	if (!raw_header_read(c, &module) ||
	    !instr_binary_ids_read(module.ids, &reading->binary_ids) ||
	    !instr_name_list_read(module.vtable_names, reading->arena, &reading->vtable_names))
		return false;
	const struct raw_module as_stored = module;
	struct correlator *correlator = reading->reader->options.correlator;
	if (correlator && !correlator_complete(correlator, &module))
		return false;
	if (module.unclaimed)
		reading->file->unclaimed = module.unclaimed;
	note_version(reading->file, &module);
	if (!read_part(reading, c, &module))
		return false;
	evict_what_is_read(reading, &as_stored, c->pos);
	return check_counters(reading, &module, &reading->parts.items[reading->parts.count - 1]);
}

static int by_time(const void *a, const void *b)
{
	const struct first_call *first = a, *second = b;
	int order = compare_u64(first->time, second->time);
	return order ? order : compare_u64(first->name_ref, second->name_ref);
}

static void make_trace(struct reading *reading)
{
	size_t length = reading->first_calls.count;
	STABLE_SORT(reading->first_calls.items, length, by_time);
	uint64_t *name_refs = ARENA_ARRAY(reading->arena, uint64_t, length);
	for (size_t i = 0; i < length; i++)
		name_refs[i] = reading->first_calls.items[i].name_ref;
	struct instr_trace trace = {1, name_refs, length};
	struct instr_profile *profile = &reading->file->profile;
	profile->traces = arena_copy(reading->arena, &trace, 1, sizeof trace);
	profile->num_traces = 1;
	profile->traces_seen = 1;
}

bool instr_raw_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                    struct instr_file *file, struct error *err)
{
	*file = (struct instr_file){.encoding = INSTR_RAW};
	struct reading reading = {.reader = reader, .input = in, .arena = arena, .file = file};
	struct cursor c = cursor_over(in->bytes, err);
	while (cursor_left(&c) && read_module(&reading, &c))
		cursor_skip_zeros(&c);
	if (reading.first_calls.count)
		make_trace(&reading);
	vector_free(&reading.first_calls);
	ARENA_TAKE(arena, &reading.parts, &file->parts, &file->num_parts);
	ARENA_TAKE(arena, &reading.dropped, &file->dropped, &file->num_dropped);
	ARENA_TAKE(arena, &reading.binary_ids, &file->profile.binary_ids,
	           &file->profile.num_binary_ids);
	ARENA_TAKE(arena, &reading.vtable_names, &file->profile.vtable_names,
	           &file->profile.num_vtable_names);
	return !err->code;
}
