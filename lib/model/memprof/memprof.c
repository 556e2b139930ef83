#include "model/memprof/memprof.h"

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

uint32_t memprof_intern_stack(struct memprof_profile *profile, const uint32_t *frames,
                              size_t length)
{
	struct span bytes = {length ? (const char *)frames : "", length * sizeof *frames};
	uint64_t key = table_key_of_bytes(bytes);
	struct table_probe probe = table_probe(&profile->stack_index, key);
	uint32_t index;
	while ((index = table_next(&probe)) != TABLE_ABSENT) {
		const struct memprof_stack *known = &profile->stacks.items[index];
		if (known->length == length && !memcmp(known->frames, bytes.data, bytes.size))
			return index;
	}
	index = next_index(profile->stacks.count);
	table_add(&profile->stack_index, key, index);
	*vector_push(&profile->stacks) = (struct memprof_stack){
		arena_copy(&profile->arena, frames, length, sizeof *frames), length};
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

void memprof_set_name(struct memprof_profile *profile, uint64_t guid, struct span name)
{
	size_t count = profile->names.count;
	if (table_intern(&profile->name_index, guid, next_index(count)) == count)
		*vector_push(&profile->names) =
			(struct memprof_name){guid, arena_copy_span(&profile->arena, name)};
}

struct span memprof_name_of(const struct memprof_profile *profile, uint64_t guid)
{
	uint32_t index = table_get(&profile->name_index, guid);
	return index == TABLE_ABSENT ? span_of("") : profile->names.items[index].name;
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
	vector_free(&data->sampled);
	vector_free(&data->cold_symbols);
	vector_free(&data->cold_hashes);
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
