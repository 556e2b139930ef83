#include "writer/instr/instr.h"

#include "algo/sort.h"
#include "format/instr/instr.h"
#include "model/instr/file.h"
#include <inttypes.h>

#define PIECE_NAMES 2048

struct writing {
	const struct instr_names *names;
	const struct sort_item *sorted; // The first record of each name.
	enum instr_value_kind value_kinds;
};

static void put_traces(struct buffer *out, const struct instr_profile *profile,
                       const struct instr_names *names)
{
	buffer_printf(out,
	              ":temporal_prof_traces\n# Num Temporal Profile Traces:\n%zu\n"
	              "# Temporal Profile Trace Stream Size:\n%" PRIu64 "\n",
	              profile->num_traces, profile->traces_seen);
	for (size_t i = 0; i < profile->num_traces; i++) {
		const struct instr_trace *trace = &profile->traces[i];
		buffer_printf(out, "# Weight:\n%" PRIu64 "\n", trace->weight);
		for (size_t k = 0; k < trace->length; k++) {
			buffer_put_span(out, instr_names_find(names, trace->name_refs[k]));
			buffer_put_char(out, ',');
		}
		buffer_put_char(out, '\n');
	}
	buffer_put_char(out, '\n');
}

static void put_header(struct buffer *out, uint64_t flags, const struct llvm_release *release)
{
	if (flags & INSTR_CONTEXT_SENSITIVE)
		buffer_put_string(out, "# CSIR level Instrumentation Flag\n:csir\n");
	else if (flags & INSTR_IR)
		buffer_put_string(out, "# IR level Instrumentation Flag\n:ir\n");
	if (flags & INSTR_ENTRY_FIRST)
		buffer_put_string(out,
		                  "# Always instrument the function entry block\n:entry_first\n");
	if (flags & INSTR_LOOP_ENTRIES && release->marks_byte_coverage)
		buffer_put_string(
			out,
			"# Always instrument the loop entry blocks\n:instrument_loop_entries\n");
	if (flags & INSTR_BYTE_COVERAGE && release->marks_byte_coverage)
		buffer_put_string(out, "# Instrument block coverage\n:single_byte_coverage\n");
}

static void fill_piece(void *shared, size_t index, struct buffer *piece)
{
	const struct writing *writing = shared;
	const struct instr_names *names = writing->names;
	CLEANUP(vector_free) VECTOR(struct sort_item) by_hash = {0};
	for (size_t i = index * PIECE_NAMES; i < MIN((index + 1) * PIECE_NAMES, names->count);
	     i++) {
		uint32_t record = writing->sorted[i].index;
		by_hash.count = 0;
		do
			*vector_push(&by_hash) =
				(struct sort_item){names->records[record].hash, record};
		while ((record = names->next[record]));
		sort_by_key(by_hash.items, by_hash.count);
		for (size_t k = 0; k < by_hash.count; k++)
			instr_text_put_record(piece, &names->records[by_hash.items[k].index], names,
			                      writing->value_kinds);
	}
}

// Text gives a target by its name, so a hash without one cannot be written.
static bool has_nameless_value(const struct instr_record *record, const struct instr_names *names,
                               enum instr_value_kind kind)
{
	for (size_t i = 0; i < instr_num_sites(record, kind); i++) {
		struct instr_site site = instr_site_at(record, kind, i);
		for (size_t k = 0; k < site.count; k++)
			if (site.values[k].value &&
			    !instr_names_find(names, site.values[k].value).size)
				return true;
	}
	return false;
}

// Text has no line for these flags.
static uint64_t unwritten_flags(const struct llvm_release *release)
{
	return INSTR_ENTRY_ONLY |
	       (release->marks_byte_coverage ? 0 : INSTR_LOOP_ENTRIES | INSTR_BYTE_COVERAGE);
}

static void record_losses(const struct instr_profile *profile, const struct instr_names *names,
                          const struct llvm_release *release, const struct context *context)
{
	uint32_t parts = 0;
	bool loses_more = profile->flags & unwritten_flags(release);
	for (const struct instr_record *record = profile->records;
	     record < profile->records + profile->num_records; record++) {
		if (!record->extras)
			continue;
		parts |= instr_optional_parts(record->extras);
		loses_more |= has_nameless_value(record, names, VALUE_CALL_TARGET);
		if (has_nameless_value(record, names, VALUE_VTABLE))
			context_lose_quietly(context, PART_VTABLE_COUNTS);
	}
	for (size_t i = 0; i < profile->num_traces; i++)
		for (size_t k = 0; k < profile->traces[i].length; k++)
			loses_more |=
				!instr_names_find(names, profile->traces[i].name_refs[k]).size;
	parts &= PART_UNIFORMITY | (release->has_vtable_sites ? 0u : PART_VTABLE_COUNTS);
	if (parts)
		context_lose_quietly(context, parts);
	if (loses_more)
		context_lose_quietly(context, 0);
}

void instr_text_write(const struct instr_profile *profile, const struct llvm_release *release,
                      const struct context *context, struct output *out)
{
	struct pool *pool = context->pool;
	CLEANUP(instr_names_free) struct instr_names names;
	instr_names_index(&names, profile);
	if (context->losses)
		record_losses(profile, &names, release, context);
	put_header(&out->pending, profile->flags, release);
	if (profile->flags & INSTR_TEMPORAL)
		put_traces(&out->pending, profile, &names);

	CLEANUP(memory_release) struct span *texts = instr_names_texts(profile);
	CLEANUP(memory_release)
	struct sort_item *sorted = memory_alloc(names.count, sizeof *sorted);
	for (size_t i = 0; i < names.count; i++)
		sorted[i].index = names.firsts[i];
	sort_by_name(pool, sorted, names.count, texts);
	struct writing writing = {&names, sorted, llvm_value_kinds(release)};
	output_pieces(out, pool, divide_up(names.count, PIECE_NAMES), fill_piece, &writing);
}
