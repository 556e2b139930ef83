#include "model/memprof/memprof.h"

#include "io/path.h"
// Cuts a final MARK and the piece without dots that follows it.
static struct span cut_suffix(struct span name, const char *mark)
{
	size_t end = name.size;
	while (end && name.data[end - 1] != '.')
		end--;
	if (span_ends_with((struct span){name.data, end}, span_of(mark)))
		name.size = end - strlen(mark);
	return name;
}

struct span memprof_canonical_name(struct span name)
{
	return cut_suffix(cut_suffix(name, ".llvm."), ".part.");
}

// Indexes have 32 bits. So many items would fill a hundred gigabytes first.
static uint32_t next_index(size_t count)
{
	if (count >= TABLE_ABSENT - 1)
		memory_exhausted();
	return (uint32_t)count;
}

uint32_t memprof_intern_frame(struct memprof_profile *profile, const struct memprof_frame *frame)
{
	uint64_t place = (uint64_t)frame->line_offset << 32 | frame->column;
	uint64_t key = table_key_of_pair(frame->function, place) + frame->is_inline;
	struct table_probe probe = table_probe(&profile->frame_index, key);
	uint32_t index;
	while ((index = table_next(&probe)) != TABLE_ABSENT) {
		const struct memprof_frame *known = &profile->frames.items[index];
		if (known->function == frame->function && known->column == frame->column &&
		    known->line_offset == frame->line_offset &&
		    known->is_inline == frame->is_inline)
			return index;
	}
	index = next_index(profile->frames.count);
	table_add(&profile->frame_index, key, index);
	*vector_push(&profile->frames) = *frame;
	return index;
}

static struct span bytes_of(struct memprof_stack stack)
{
	return (struct span){stack.length ? (const char *)stack.frames : "",
	                     stack.length * sizeof *stack.frames};
}

uint64_t memprof_stack_key(struct memprof_stack stack)
{
	return table_key_of_bytes(bytes_of(stack));
}

uint32_t memprof_adopt_stack(struct memprof_profile *profile, struct memprof_stack stack,
                             uint64_t key)
{
	struct table_probe probe = table_probe(&profile->stack_index, key);
	uint32_t index;
	while ((index = table_next(&probe)) != TABLE_ABSENT)
		if (span_equal(bytes_of(profile->stacks.items[index]), bytes_of(stack)))
			return index;
	index = next_index(profile->stacks.count);
	table_add(&profile->stack_index, key, index);
	*vector_push(&profile->stacks) = stack;
	return index;
}

uint32_t memprof_intern_stack(struct memprof_profile *profile, uint32_t *frames, size_t length)
{
	struct memprof_stack stack = {frames, length};
	size_t known = profile->stacks.count;
	uint32_t index = memprof_adopt_stack(profile, stack, memprof_stack_key(stack));
	if (index == known)
		profile->stacks.items[index].frames =
			arena_copy(&profile->arena, frames, length, sizeof *frames);
	return index;
}

uint32_t memprof_intern_record(struct memprof_profile *profile, uint64_t guid)
{
	uint32_t index =
		table_intern(&profile->record_index, guid, next_index(profile->records.count));
	if (index == profile->records.count)
		*vector_push(&profile->records) = (struct memprof_record){.guid = guid};
	return index;
}

static uint64_t location_key(const struct memprof_location *location)
{
	return table_key_of_pair(table_key_of_bytes(location->file), location->line);
}

static bool has_location(const struct memprof_datum *datum, const struct table *index,
                         const struct memprof_location *wanted)
{
	struct table_probe probe = table_probe(index, location_key(wanted));
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;)
		if (datum->locations.items[at].line == wanted->line &&
		    span_equal(datum->locations.items[at].file, wanted->file))
			return true;
	return false;
}

static void join_data(struct memprof_datum *sum, struct memprof_datum *from)
{
	sum->access_count = saturating_sum(sum->access_count, from->access_count);
	CLEANUP(table_free) struct table index = {0};
	for (uint32_t i = 0; i < sum->locations.count; i++)
		table_add(&index, location_key(&sum->locations.items[i]), i);
	for (size_t i = 0; i < from->locations.count; i++)
		if (!has_location(sum, &index, &from->locations.items[i]))
			*vector_push(&sum->locations) = from->locations.items[i];
	vector_free(&from->locations);
}

bool memprof_add_datum(struct memprof_data_access *data, struct memprof_datum *datum)
{
	uint64_t key = datum->is_literal ? datum->hash : table_key_of_bytes(datum->symbol);
	struct table_probe probe = table_probe(&data->sampled_index, key);
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;) {
		struct memprof_datum *known = &data->sampled.items[at];
		if (known->is_literal == datum->is_literal &&
		    span_equal(known->symbol, datum->symbol)) {
			join_data(known, datum);
			return false;
		}
	}
	table_add(&data->sampled_index, key, next_index(data->sampled.count));
	*vector_push(&data->sampled) = *datum;
	*datum = (struct memprof_datum){0};
	return true;
}

void memprof_add_cold_hash(struct memprof_data_access *data, uint64_t hash)
{
	size_t count = data->cold_hashes.count;
	if (table_intern(&data->cold_hash_index, hash, next_index(count)) == count)
		*vector_push(&data->cold_hashes) = hash;
}

// Units may reach one header by different paths.
static bool are_one_place(struct memprof_location a, struct memprof_location b)
{
	return a.line == b.line &&
	       !strcmp(path_file_name(a.file.data), path_file_name(b.file.data));
}

void memprof_set_name(struct memprof_profile *profile, struct memprof_name name)
{
	size_t count = profile->names.count;
	uint32_t index = table_intern(&profile->name_index, name.guid, next_index(count));
	if (index == count)
		*vector_push(&profile->names) = (struct memprof_name){
			name.guid, arena_copy_span(&profile->arena, name.name)};
	struct memprof_name *known = &profile->names.items[index];
	if (!name.start.file.size)
		return;
	if (!known->start.file.size)
		known->start = (struct memprof_location){
			arena_copy_span(&profile->arena, name.start.file), name.start.line};
	known->is_ambiguous |= name.is_ambiguous || !are_one_place(known->start, name.start);
}

struct memprof_location memprof_location_of(const struct memprof_profile *profile,
                                            const struct memprof_frame *frame)
{
	uint32_t index = table_get(&profile->name_index, frame->function);
	if (index == TABLE_ABSENT || profile->names.items[index].is_ambiguous)
		return (struct memprof_location){0};
	struct memprof_location start = profile->names.items[index].start;
	return (struct memprof_location){start.file, start.line + frame->line_offset};
}

struct span memprof_name_of(const struct memprof_profile *profile, uint64_t guid)
{
	uint32_t index = table_get(&profile->name_index, guid);
	return index == TABLE_ABSENT ? span_of("") : profile->names.items[index].name;
}

bool memprof_has_callees(const struct memprof_profile *profile)
{
	for (size_t r = 0; r < profile->records.count; r++)
		for (size_t i = 0; i < profile->records.items[r].call_sites.count; i++)
			if (profile->records.items[r].call_sites.items[i].callees.count)
				return true;
	return false;
}

void memprof_record_free(struct memprof_record *record)
{
	for (size_t i = 0; i < record->call_sites.count; i++)
		vector_free(&record->call_sites.items[i].callees);
	vector_free(&record->call_sites);
	vector_free(&record->alloc_sites);
}

void memprof_data_access_free(struct memprof_data_access *data)
{
	for (size_t i = 0; i < data->sampled.count; i++)
		vector_free(&data->sampled.items[i].locations);
	vector_free(&data->sampled);
	span_set_free(&data->cold_symbols);
	vector_free(&data->cold_hashes);
	table_free(&data->sampled_index);
	table_free(&data->cold_hash_index);
}

void memprof_free(struct memprof_profile *profile)
{
	for (size_t i = 0; i < profile->records.count; i++)
		memprof_record_free(&profile->records.items[i]);
	vector_free(&profile->frames);
	vector_free(&profile->stacks);
	vector_free(&profile->records);
	vector_free(&profile->names);
	memprof_data_access_free(&profile->data_access);
	table_free(&profile->frame_index);
	table_free(&profile->stack_index);
	table_free(&profile->record_index);
	table_free(&profile->name_index);
	arena_free(&profile->arena);
	*profile = (struct memprof_profile){0};
}
