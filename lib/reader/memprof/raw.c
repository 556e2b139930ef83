#include "reader/memprof/memprof.h"

#include "reader/memprof/internal.h"

#define STACKS_PER_TASK 2048
#define LOOK_AHEAD 8

// What the profile holds of one address.
struct use {
	uint32_t *frames;
	uint32_t num_frames;
	uint32_t listed_from; // The frames from here on have their call sites.
};

// One of the dump's stacks.
struct call_stack {
	uint32_t *places; // For each address; in the end, only for those that have frames.
	size_t num_places;
	struct memprof_stack frames;
	uint64_t key;
};

struct builder {
	struct memprof_dump dump;
	struct memprof_file *file;
	struct memprof_profile *profile;
	struct memprof_binary *binary;
	struct pool *pool;
	VECTOR(struct code_place) places; // One for each distinct address.
	struct use *uses;                 // One for each place.
	struct call_stack *stacks;
	struct arena scratch;
	struct error blocks_err, stacks_err, binary_err;
};

static void builder_free(struct builder *b)
{
	memprof_dump_free(&b->dump);
	vector_free(&b->places);
	arena_free(&b->scratch);
}

static void gather_places(struct builder *b)
{
	b->stacks = ARENA_ARRAY(&b->scratch, struct call_stack, b->dump.stacks.count);
	CLEANUP(table_free) struct table index = {0};
	for (size_t s = 0; s < b->dump.stacks.count; s++) {
		const struct dump_stack *stack = &b->dump.stacks.items[s];
		uint32_t *places = ARENA_ARRAY(&b->scratch, uint32_t, stack->length);
		b->stacks[s] = (struct call_stack){places, stack->length};
		// Nearly every lookup hits, and in a sparse table it does so at the first slot.
		table_reserve(&index, 3 * b->places.count);
		for (size_t i = 0; i < stack->length; i++) {
			uint64_t address = load_u64(stack->addresses + 8 * i, HOST_IS_BIG_ENDIAN);
			places[i] = table_intern(&index, address, (uint32_t)b->places.count);
			if (places[i] == b->places.count)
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
			memprof_set_name(b->profile, *named->function);
		}
		b->uses[p] = (struct use){frames, (uint32_t)place->num_frames,
		                          (uint32_t)place->num_frames};
	}
}

static void measure_stacks(void *shared, size_t begin, size_t end)
{
	const struct builder *b = shared;
	for (struct call_stack *stack = b->stacks + begin; stack < b->stacks + end; stack++) {
		size_t kept = 0, length = 0;
		for (size_t i = 0; i < stack->num_places; i++) {
			uint32_t place = stack->places[i];
			stack->places[kept] = place;
			kept += b->uses[place].num_frames > 0;
			length += b->uses[place].num_frames;
		}
		stack->num_places = kept;
		stack->frames.length = length;
	}
}

static void expand_stacks(void *shared, size_t begin, size_t end)
{
	const struct builder *b = shared;
	for (struct call_stack *stack = b->stacks + begin; stack < b->stacks + end; stack++) {
		uint32_t *next = stack->frames.frames;
		for (size_t i = 0; i < stack->num_places; i++) {
			struct use use = b->uses[stack->places[i]];
			for (size_t k = 0; k < use.num_frames; k++)
				*next++ = use.frames[k];
		}
		stack->key = memprof_stack_key(stack->frames);
	}
}

// Turns the addresses of each stack into frames.
static bool symbolize_stacks(struct builder *b, struct error *err)
{
	size_t count = b->dump.stacks.count;
	gather_places(b);
	if (!memprof_binary_resolve(b->binary, b->file, b->places.items, b->places.count, err))
		return false;
	intern_frames(b);
	pool_for_ranges(b->pool, count, STACKS_PER_TASK, measure_stacks, b);
	for (size_t s = 0; s < count; s++) {
		struct memprof_stack *frames = &b->stacks[s].frames;
		if (frames->length > MEMPROF_DEPTH_LIMIT)
			return error_set(err, ERROR_UNSUPPORTED,
			                 "a call stack is deeper than the limit of %d frames",
			                 MEMPROF_DEPTH_LIMIT);
		frames->frames = ARENA_ARRAY(&b->profile->arena, uint32_t, frames->length);
		b->file->num_stacks += frames->length > 0;
	}
	pool_for_ranges(b->pool, count, STACKS_PER_TASK, expand_stacks, b);
	return true;
}

static void read_stacks_or_blocks(void *shared, size_t index)
{
	struct builder *b = shared;
	if (index)
		memprof_dump_read_blocks(&b->dump, &b->blocks_err);
	else if (memprof_dump_read_stacks(&b->dump, &b->stacks_err) && b->binary)
		symbolize_stacks(b, &b->binary_err);
}

static struct memprof_record *record_of(struct memprof_profile *profile, uint64_t guid)
{
	uint32_t index = memprof_intern_record(profile, guid);
	return &profile->records.items[index];
}

// Each function that the allocation was inlined into lists the context.
static void add_alloc_sites(struct builder *b, const struct dump_block *block)
{
	const struct call_stack *stack = &b->stacks[block->stack];
	if (!stack->num_places)
		return;
	struct memprof_alloc_site site = {
		memprof_adopt_stack(b->profile, stack->frames, stack->key), block->stats};
	const struct code_place *first = &b->places.items[stack->places[0]];
	for (size_t i = 0; i < first->num_frames; i++) {
		struct memprof_record *record =
			record_of(b->profile, first->frames[i].frame.function);
		*vector_push(&record->alloc_sites) = site;
	}
}

static bool has_function(const struct code_place *place, size_t begin, size_t end, uint64_t guid)
{
	while (begin < end && place->frames[begin].frame.function != guid)
		begin++;
	return begin < end;
}

// Gives the function of each frame from `from` on one call site for this address.
static void add_call_sites(struct builder *b, uint32_t index, size_t from)
{
	const struct code_place *place = &b->places.items[index];
	struct use *use = &b->uses[index];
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

static void build_records(struct builder *b)
{
	const struct dump_block *blocks = b->dump.blocks.items;
	size_t count = b->dump.blocks.count;
	table_reserve(&b->profile->stack_index, count + b->places.count);
	vector_reserve(&b->profile->stacks, count + b->places.count);
	for (size_t i = 0; i < count; i++) {
		if (i + LOOK_AHEAD < count)
			table_prefetch(&b->profile->stack_index,
			               b->stacks[blocks[i + LOOK_AHEAD].stack].key);
		add_alloc_sites(b, &blocks[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const struct call_stack *stack = &b->stacks[blocks[i].stack];
		for (size_t at = 0; at < stack->num_places; at++) {
			size_t from = !at; // The innermost frame allocates; it is no call.
			if (from < b->uses[stack->places[at]].listed_from)
				add_call_sites(b, stack->places[at], from);
		}
	}
}

bool memprof_raw_read(struct span bytes, struct memprof_binary *binary, struct pool *pool,
                      struct memprof_file *file, struct error *err)
{
	CLEANUP(builder_free)
	struct builder b = {
		.file = file, .profile = &file->profile, .binary = binary, .pool = pool};
	if (!memprof_dump_open(bytes, &b.dump, file, err))
		return false;
	file->encoding = MEMPROF_RAW;
	file->version = b.dump.version->number;
	file->schema = memprof_schema_up_to(b.dump.version->last_field).bits;
	pool_for(pool, 2, read_stacks_or_blocks, &b);
	if (b.blocks_err.code || b.stacks_err.code)
		return error_copy(err, b.blocks_err.code ? &b.blocks_err : &b.stacks_err);
	if (!memprof_dump_link(&b.dump, err))
		return false;
	if (b.binary_err.code)
		return error_copy(err, &b.binary_err);
	if (!binary)
		return true;
	file->has_histograms = b.dump.has_histograms;
	file->is_partly_read = file->num_stacks < b.dump.stacks.count;
	arena_adopt(&file->profile.arena, &b.dump.statistics);
	build_records(&b);
	return true;
}
