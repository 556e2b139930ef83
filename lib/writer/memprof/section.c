#include "writer/memprof/memprof.h"

#include "format/hash_table.h"
#include "hash/blake3.h"
#include "model/memprof/memprof.h"
#include "writer/instr/instr.h"
#include "writer/memprof/internal.h"

#define LOOK_AHEAD 8

// Room in the output for some allocation sites.
struct site_run {
	const struct memprof_alloc_site *sites;
	size_t count, offset;
};

struct writer {
	const struct memprof_profile *profile;
	const struct memprof_section_options *options;
	const struct memprof_section_version *version;
	struct buffer *out;
	size_t next_slot; // The header's next offset to be filled in.
	uint64_t *frame_ids, *stack_ids;
	struct stack_array array;
	VECTOR(struct site_run) site_runs;
	struct arena arena;
	struct error *err;
};

static void writer_free(struct writer *w)
{
	stack_array_free(&w->array);
	vector_free(&w->site_runs);
	arena_free(&w->arena);
}

static uint64_t position(const struct writer *w)
{
	return w->options->offset + w->out->size;
}

static void reserve_slots(struct writer *w, size_t count)
{
	w->next_slot = w->out->size;
	buffer_put_repeated(w->out, 0, 8 * count);
}

// Says in the header that its next part starts here.
static void fill_slot(struct writer *w)
{
	buffer_patch_u64(w->out, w->next_slot, position(w));
	w->next_slot += 8;
}

static void put_schema(struct writer *w)
{
	const struct memprof_schema *schema = &w->options->schema;
	buffer_put_u64(w->out, schema->count);
	for (size_t i = 0; i < schema->count; i++)
		buffer_put_u64(w->out, schema->ids[i]);
}

struct table_content {
	const uint64_t *keys;
	size_t count;
	bool has_key_size;
	void (*put_data)(struct writer *w, size_t index);
};

static void put_entry(struct writer *w, const struct table_content *table, size_t index)
{
	buffer_put_u64(w->out, table->keys[index]);
	if (table->has_key_size)
		buffer_put_u64(w->out, 8);
	size_t size_at = w->out->size;
	buffer_put_u64(w->out, 0);
	buffer_put_u64(w->out, table->keys[index]);
	size_t start = w->out->size;
	table->put_data(w, index);
	buffer_patch_u64(w->out, size_at, w->out->size - start);
}

// The chains, and then the buckets, whose place goes into the header.
static void put_table(struct writer *w, const struct table_content *table)
{
	size_t num_buckets = hash_table_buckets(table->count);
	uint64_t *chains = ARENA_ZEROED(&w->arena, uint64_t, num_buckets);
	uint32_t *order = ARENA_ARRAY(&w->arena, uint32_t, table->count);
	hash_table_order(table->keys, table->count, order);
	for (size_t i = 0, end = 0; i < table->count;) {
		size_t bucket = (size_t)(table->keys[order[i]] & (num_buckets - 1));
		while (end < table->count &&
		       (table->keys[order[end]] & (num_buckets - 1)) == bucket)
			end++;
		if (end - i > UINT16_MAX)
			error_set(
				w->err, ERROR_UNSUPPORTED,
				"over %d MemProf GUIDs end in the same bits, which an indexed file "
				"cannot hold",
				UINT16_MAX);
		chains[bucket] = position(w);
		buffer_put_u16(w->out, (uint16_t)(end - i));
		for (; i < end; i++)
			put_entry(w, table, order[i]);
	}
	buffer_put_repeated(w->out, 0, padding_to_8(position(w)));
	fill_slot(w);
	buffer_put_u64(w->out, num_buckets);
	buffer_put_u64(w->out, table->count);
	for (size_t bucket = 0; bucket < num_buckets; bucket++)
		buffer_put_u64(w->out, chains[bucket]);
}

static void put_frame(struct writer *w, size_t index)
{
	memprof_frame_store(&w->profile->frames.items[index],
	                    buffer_extend(w->out, MEMPROF_FRAME_SIZE));
}

static void put_frame_ids(struct writer *w, size_t index)
{
	const struct memprof_stack *stack = &w->profile->stacks.items[index];
	for (size_t depth = 0; depth < stack->length; depth++)
		buffer_put_u64(w->out, w->frame_ids[stack->frames[depth]]);
}

static void put_stack_reference(struct writer *w, uint32_t stack)
{
	switch (w->version->stacks) {
	case STACKS_IN_PLACE:
		buffer_put_u64(w->out, w->profile->stacks.items[stack].length);
		put_frame_ids(w, stack);
		break;
	case STACKS_IN_TABLE:
		buffer_put_u64(w->out, w->stack_ids[stack]);
		break;
	case STACKS_IN_ARRAY:
		buffer_put_u32(w->out, w->array.positions[stack]);
		break;
	}
}

// With the stacks in an array, all sites have one size. They are most of the table, so it is laid
// out first, and threads then fill them in.
static void leave_room_for_sites(struct writer *w, const struct memprof_record *record)
{
	for (size_t done = 0; done < record->alloc_sites.count; done += STACKS_PER_TASK) {
		size_t count = MIN(STACKS_PER_TASK, record->alloc_sites.count - done);
		*vector_push(&w->site_runs) =
			(struct site_run){record->alloc_sites.items + done, count, w->out->size};
		buffer_extend(w->out, count * (sizeof(uint32_t) + w->options->schema.size));
	}
}

static void fill_in_sites(void *shared, size_t begin, size_t end)
{
	const struct writer *w = shared;
	const struct memprof_schema *schema = &w->options->schema;
	for (const struct site_run *run = w->site_runs.items + begin;
	     run < w->site_runs.items + end; run++) {
		char *at = w->out->data + run->offset;
		for (size_t i = 0; i < run->count; i++, at += sizeof(uint32_t) + schema->size) {
			// Sites point all over memory.
			const struct memprof_alloc_site *soon =
				&run->sites[MIN(i + LOOK_AHEAD, run->count - 1)];
			for (size_t k = 0; k < schema->count; k++)
				prefetch(&soon->stats->fields[schema->ids[k]]);
			prefetch(&w->array.positions[soon->stack]);
			store_u32(at, w->array.positions[run->sites[i].stack], HOST_IS_BIG_ENDIAN);
			memprof_stats_store(schema, run->sites[i].stats, at + sizeof(uint32_t));
		}
	}
}

static void put_sites(struct writer *w, const struct memprof_record *record)
{
	const struct memprof_schema *schema = &w->options->schema;
	for (size_t i = 0; i < record->alloc_sites.count; i++) {
		const struct memprof_alloc_site *site = &record->alloc_sites.items[i];
		put_stack_reference(w, site->stack);
		memprof_stats_store(schema, site->stats, buffer_extend(w->out, schema->size));
	}
}

static void put_record(struct writer *w, size_t index)
{
	const struct memprof_record *record = &w->profile->records.items[index];
	buffer_put_u64(w->out, record->alloc_sites.count);
	(w->version->stacks == STACKS_IN_ARRAY ? leave_room_for_sites : put_sites)(w, record);
	buffer_put_u64(w->out, record->call_sites.count);
	for (size_t i = 0; i < record->call_sites.count; i++) {
		const struct memprof_call_site *site = &record->call_sites.items[i];
		put_stack_reference(w, site->stack);
		if (!w->version->has_callees)
			continue;
		buffer_put_u64(w->out, site->callees.count);
		for (size_t k = 0; k < site->callees.count; k++)
			buffer_put_u64(w->out, site->callees.items[k]);
	}
}

static void put_record_table(struct writer *w)
{
	size_t count = w->profile->records.count;
	uint64_t *guids = ARENA_ARRAY(&w->arena, uint64_t, count);
	for (size_t i = 0; i < count; i++)
		guids[i] = w->profile->records.items[i].guid;
	put_table(w, &(struct table_content){guids, count, true, put_record});
	size_t num_tasks = 1 + w->profile->stacks.count / STACKS_PER_TASK;
	pool_for_ranges(w->options->pool, w->site_runs.count, 1 + w->site_runs.count / num_tasks,
	                fill_in_sites, w);
}

// A stack's id is the hash of its frames' ids.
static void hash_stacks(void *shared, size_t begin, size_t end)
{
	struct writer w = *(const struct writer *)shared;
	CLEANUP(buffer_free) struct buffer ids = {0};
	w.out = &ids;
	for (size_t i = begin; i < end; i++) {
		ids.size = 0;
		put_frame_ids(&w, i);
		w.stack_ids[i] = blake3_id(buffer_span(&ids));
	}
}

static void put_table_form(struct writer *w)
{
	size_t num_frames = w->profile->frames.count, num_stacks = w->profile->stacks.count;
	bool has_stacks = w->version->stacks == STACKS_IN_TABLE;
	w->frame_ids = ARENA_ARRAY(&w->arena, uint64_t, num_frames);
	for (size_t i = 0; i < num_frames; i++)
		w->frame_ids[i] = memprof_frame_id(&w->profile->frames.items[i]);
	if (has_stacks) {
		w->stack_ids = ARENA_ARRAY(&w->arena, uint64_t, num_stacks);
		pool_for_ranges(w->options->pool, num_stacks, STACKS_PER_TASK, hash_stacks, w);
	}
	reserve_slots(w, has_stacks ? 5 : 3);
	put_schema(w);
	put_record_table(w);
	fill_slot(w);
	put_table(w, &(struct table_content){w->frame_ids, num_frames, true, put_frame});
	if (!has_stacks)
		return;
	fill_slot(w);
	put_table(w, &(struct table_content){w->stack_ids, num_stacks, false, put_frame_ids});
}

static void put_summary(struct writer *w)
{
	struct memprof_summary summary = memprof_summarize(w->profile, false);
	buffer_put_u32(w->out, MEMPROF_SUMMARY_FIELDS);
	for (size_t i = 0; i < MEMPROF_SUMMARY_FIELDS; i++)
		buffer_put_u64(w->out, summary.fields[i]);
}

static void put_datum(const struct memprof_datum *datum, struct span_set *strings,
                      struct buffer *out)
{
	buffer_put_u64(out, datum->is_literal ? datum->hash
	                                      : span_set_intern(strings, datum->symbol, NULL));
	buffer_put_char(out, (char)datum->is_literal);
	buffer_put_u64(out, datum->access_count);
	buffer_put_u64(out, datum->locations.count);
	for (size_t i = 0; i < datum->locations.count; i++) {
		buffer_put_u64(out, span_set_intern(strings, datum->locations.items[i].file, NULL));
		buffer_put_u32(out, datum->locations.items[i].line);
	}
}

static void put_data_accesses(const struct memprof_data_access *data, struct buffer *out)
{
	CLEANUP(span_set_free) struct span_set strings = {0};
	CLEANUP(buffer_free) struct buffer sampled = {0};
	for (size_t i = 0; i < data->sampled.count; i++)
		put_datum(&data->sampled.items[i], &strings, &sampled);
	for (size_t i = 0; i < data->cold_symbols.list.count; i++)
		span_set_intern(&strings, data->cold_symbols.list.items[i], NULL);

	buffer_put_u64(out, strings.list.count);
	buffer_put_u64(out, data->cold_symbols.list.count);
	for (size_t i = 0; i < data->cold_symbols.list.count; i++) // The list has them once more.
		*vector_push(&strings.list) = data->cold_symbols.list.items[i];
	instr_name_list_write(strings.list.items, strings.list.count, out);

	buffer_put_u64(out, data->cold_hashes.count);
	for (size_t i = 0; i < data->cold_hashes.count; i++)
		buffer_put_u64(out, data->cold_hashes.items[i]);
	buffer_put_u64(out, data->sampled.count);
	buffer_put_span(out, buffer_span(&sampled));
}

static void put_array_form(struct writer *w)
{
	if (!stack_array_build(&w->array, w->profile, w->options->pool)) {
		error_set(w->err, ERROR_UNSUPPORTED,
		          "the call stacks are too many for this version; use --memprof-version=2");
		return;
	}
	reserve_slots(w, w->version->has_data_access ? 4 : 3);
	if (w->version->has_summary)
		put_summary(w);
	put_schema(w);
	for (size_t i = 0; i < w->array.frames.count; i++)
		put_frame(w, w->array.frames.items[i]);
	fill_slot(w);
	char *cells = buffer_extend(w->out, 4 * w->array.num_cells);
	for (size_t i = 0; i < w->array.num_cells; i++)
		store_u32(cells + 4 * i, w->array.cells[i], HOST_IS_BIG_ENDIAN);
	fill_slot(w);
	put_record_table(w);
	if (w->version->has_data_access && memprof_has_data_access(w->profile)) {
		fill_slot(w);
		put_data_accesses(&w->profile->data_access, w->out);
	}
}

bool memprof_section_write(const struct memprof_profile *profile,
                           const struct memprof_section_options *options, struct buffer *out,
                           struct error *err)
{
	CLEANUP(writer_free)
	struct writer w = {profile, options, options->version, out, .err = err};
	if (w.version->has_number)
		buffer_put_u64(out, w.version->number);
	if (w.version->stacks == STACKS_IN_ARRAY)
		put_array_form(&w);
	else
		put_table_form(&w);
	return !err->code;
}
