#include "reader/memprof/memprof.h"

#include "reader/memprof/internal.h"

// What the profile holds of one address.
struct use {
	uint32_t *frames;
	uint32_t num_frames;
	uint32_t listed_from; // The frames from here on have their call sites.
};

struct builder {
	struct memprof_dump dump;
	struct memprof_profile *profile;
	VECTOR(struct code_place) places; // One for each distinct address.
	struct use *uses;                 // One for each place.
	uint32_t *steps;                  // Stack after stack, the place of each address.
	size_t *starts;                   // Where each stack starts in steps, and the last ends.
	struct arena scratch;
};

static void builder_free(struct builder *b)
{
	memprof_dump_free(&b->dump);
	vector_free(&b->places);
	arena_free(&b->scratch);
}

static void gather_places(struct builder *b)
{
	size_t num_stacks = b->dump.stacks.count, total = 0;
	b->starts = ARENA_ARRAY(&b->scratch, size_t, num_stacks + 1);
	for (size_t s = 0; s < num_stacks; s++) {
		b->starts[s] = total;
		total += b->dump.stacks.items[s].length;
	}
	b->starts[num_stacks] = total;
	uint32_t *step = b->steps = ARENA_ARRAY(&b->scratch, uint32_t, total);
	CLEANUP(table_free) struct table index = {0};
	for (size_t s = 0; s < num_stacks; s++) {
		const struct dump_stack *stack = &b->dump.stacks.items[s];
		for (size_t i = 0; i < stack->length; i++, step++) {
			uint64_t address = load_u64(stack->addresses + 8 * i, HOST_IS_BIG_ENDIAN);
			*step = table_intern(&index, address, (uint32_t)b->places.count);
			if (*step == b->places.count)
				*vector_push(&b->places) = (struct code_place){address};
		}
	}
}

static void intern_frames(struct builder *b)
{
	b->uses = ARENA_ARRAY(&b->scratch, struct use, b->places.count);
	for (size_t p = 0; p < b->places.count; p++) {
		const struct code_place *place = &b->places.items[p];
		uint32_t *frames = ARENA_ARRAY(&b->scratch, uint32_t, place->num_frames);
		for (size_t i = 0; i < place->num_frames; i++) {
			const struct named_frame *named = &place->frames[i];
			frames[i] = memprof_intern_frame(b->profile, &named->frame);
			memprof_set_name(b->profile, named->frame.function, named->name);
		}
		b->uses[p] = (struct use){frames, (uint32_t)place->num_frames,
		                          (uint32_t)place->num_frames};
	}
}

// Takes the addresses without frames out of the stacks. Gives how many stacks keep an address.
static size_t drop_unknown_addresses(struct builder *b)
{
	size_t kept = 0, live_stacks = 0;
	for (size_t s = 0; s < b->dump.stacks.count; s++) {
		size_t from = b->starts[s];
		b->starts[s] = kept;
		for (; from < b->starts[s + 1]; from++)
			if (b->uses[b->steps[from]].num_frames)
				b->steps[kept++] = b->steps[from];
		live_stacks += kept > b->starts[s];
	}
	b->starts[b->dump.stacks.count] = kept;
	return live_stacks;
}

static struct memprof_record *record_of(struct memprof_profile *profile, uint64_t guid)
{
	uint32_t index = memprof_intern_record(profile, guid);
	return &profile->records.items[index];
}

// Each function that the allocation was inlined into lists the context.
static bool add_alloc_sites(struct builder *b, const struct dump_block *block, uint32_t *frames,
                            struct error *err)
{
	size_t begin = b->starts[block->stack], end = b->starts[block->stack + 1], length = 0;
	if (begin == end)
		return true;
	for (size_t i = begin; i < end; i++) {
		size_t count = b->uses[b->steps[i]].num_frames;
		if (count > MEMPROF_DEPTH_LIMIT - length)
			return error_set(err, ERROR_UNSUPPORTED,
			                 "a call stack is deeper than the limit of %d frames",
			                 MEMPROF_DEPTH_LIMIT);
		const uint32_t *from = b->uses[b->steps[i]].frames;
		for (size_t k = 0; k < count; k++)
			frames[length++] = from[k];
	}
	struct memprof_alloc_site site = {memprof_intern_stack(b->profile, frames, length),
	                                  block->stats};
	const struct code_place *first = &b->places.items[b->steps[begin]];
	for (size_t i = 0; i < first->num_frames; i++) {
		struct memprof_record *record =
			record_of(b->profile, first->frames[i].frame.function);
		*vector_push(&record->alloc_sites) = site;
	}
	return true;
}

static bool has_function(const struct code_place *place, size_t begin, size_t end, uint64_t guid)
{
	while (begin < end && place->frames[begin].frame.function != guid)
		begin++;
	return begin < end;
}

// Gives the function of each frame from `from` on one call site for this address.
static void add_call_sites(struct builder *b, uint32_t step, size_t from)
{
	const struct code_place *place = &b->places.items[step];
	struct use *use = &b->uses[step];
	uint32_t stack = memprof_intern_stack(b->profile, use->frames, place->num_frames);
	for (size_t i = from; i < use->listed_from; i++) {
		uint64_t guid = place->frames[i].frame.function;
		if (has_function(place, from, i, guid) ||
		    has_function(place, use->listed_from, place->num_frames, guid))
			continue;
		struct memprof_record *record = record_of(b->profile, guid);
		*vector_push(&record->call_sites) = (struct memprof_call_site){stack};
	}
	use->listed_from = (uint32_t)from;
}

static bool build_records(struct builder *b, struct error *err)
{
	uint32_t *frames = ARENA_ARRAY(&b->scratch, uint32_t, MEMPROF_DEPTH_LIMIT);
	table_reserve(&b->profile->stack_index, b->dump.blocks.count + b->places.count);
	for (size_t i = 0; i < b->dump.blocks.count; i++)
		if (!add_alloc_sites(b, &b->dump.blocks.items[i], frames, err))
			return false;
	for (size_t i = 0; i < b->dump.blocks.count; i++) {
		const size_t *start = &b->starts[b->dump.blocks.items[i].stack];
		for (size_t at = start[0]; at < start[1]; at++) {
			// The innermost frame allocates; it is no call.
			size_t from = at == start[0];
			if (from < b->uses[b->steps[at]].listed_from)
				add_call_sites(b, b->steps[at], from);
		}
	}
	return true;
}

bool memprof_raw_read(struct span bytes, struct memprof_binary *binary, struct memprof_file *file,
                      struct error *err)
{
	CLEANUP(builder_free) struct builder b = {.profile = &file->profile};
	if (!memprof_dump_read(bytes, &b.dump, file, err))
		return false;
	file->encoding = MEMPROF_RAW;
	file->version = b.dump.version->number;
	file->schema = memprof_schema_up_to(b.dump.version->last_field).bits;
	if (!binary)
		return true;
	gather_places(&b);
	if (!memprof_binary_resolve(binary, file, b.places.items, b.places.count, err))
		return false;
	intern_frames(&b);
	file->num_stacks = drop_unknown_addresses(&b);
	file->is_partly_read = file->num_stacks < b.dump.stacks.count;
	return build_records(&b, err);
}
