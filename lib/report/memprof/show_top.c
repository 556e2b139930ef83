#include "algo/sort.h"
#include "io/text.h"
#include "report/memprof/memprof.h"
#include "symbol/demangle.h"
#include <inttypes.h>

// A function without a known name goes by its GUID.
static void put_function(const struct memprof_profile *profile, uint64_t guid, bool demangles,
                         struct buffer *out)
{
	struct span name = memprof_name_of(profile, guid);
	CLEANUP(buffer_free) struct buffer readable = {0};
	if (!name.size)
		buffer_printf(out, "0x%" PRIx64, guid);
	else if (demangles && demangle_put(&readable, name))
		name = buffer_span(&readable);
	text_put_printable(out, name);
}

// For each frame, whether its function is one that was asked for.
static bool *match_frames(const struct memprof_profile *profile,
                          const struct memprof_top_options *options)
{
	bool *matches = memory_alloc(profile->frames.count, sizeof *matches);
	CLEANUP(buffer_free) struct buffer name = {0};
	for (size_t i = 0; i < profile->frames.count; i++) {
		name.size = 0;
		put_function(profile, profile->frames.items[i].function, options->demangles, &name);
		matches[i] = span_contains(buffer_span(&name), span_of(options->function));
	}
	return matches;
}

static void keep_matching(const struct memprof_profile *profile,
                          const struct memprof_top_options *options, memprof_context_list *contexts)
{
	CLEANUP(memory_release) bool *matches = match_frames(profile, options);
	size_t kept = 0;
	for (size_t i = 0; i < contexts->count; i++) {
		const struct memprof_stack *stack =
			&profile->stacks.items[contexts->items[i].stack];
		size_t depth = 0;
		while (depth < stack->length && !matches[stack->frames[depth]])
			depth++;
		if (depth < stack->length)
			contexts->items[kept++] = contexts->items[i];
	}
	contexts->count = kept;
}

// Gives the bytes of all contexts.
static uint64_t put_totals(const memprof_context_list *contexts, struct buffer *out)
{
	uint64_t bytes = 0, cold_bytes = 0;
	size_t cold = 0;
	for (size_t i = 0; i < contexts->count; i++) {
		const struct memprof_context *context = &contexts->items[i];
		bool is_cold = memprof_is_cold(context);
		bytes = saturating_sum(bytes, context->total_size);
		cold_bytes = saturating_sum(cold_bytes, is_cold ? context->total_size : 0);
		cold += is_cold;
	}
	buffer_printf(out,
	              "Allocation contexts: %zu (%zu cold)\n"
	              "Bytes allocated: %" PRIu64 " (%" PRIu64 " cold)\n",
	              contexts->count, cold, bytes, cold_bytes);
	return bytes;
}

static void put_stack(const struct memprof_profile *profile, uint32_t stack, bool demangles,
                      struct buffer *out)
{
	for (size_t depth = 0; depth < profile->stacks.items[stack].length; depth++) {
		const struct memprof_frame *frame = memprof_frame_at(profile, stack, depth);
		buffer_put_string(out, "    ");
		put_function(profile, frame->function, demangles, out);
		buffer_printf(out, " %+" PRId32 ":%" PRIu32 "%s", (int32_t)frame->line_offset,
		              frame->column, frame->is_inline ? " (inlined)" : "");
		struct memprof_location place = memprof_location_of(profile, frame);
		if (place.file.size) {
			buffer_put_string(out, " at ");
			text_put_printable(out, place.file);
			buffer_printf(out, ":%" PRIu32, place.line);
		}
		buffer_put_char(out, '\n');
	}
}

void memprof_show_top(const struct memprof_profile *profile,
                      const struct memprof_top_options *options, struct output *out)
{
	CLEANUP(vector_free) memprof_context_list contexts = {0};
	memprof_contexts(profile, &contexts);
	if (options->function)
		keep_matching(profile, options, &contexts);
	CLEANUP(memory_release)
	struct sort_item *order = memory_alloc(contexts.count, sizeof *order);
	for (uint32_t i = 0; i < contexts.count; i++)
		order[i] = (struct sort_item){~contexts.items[i].total_size, i};
	sort_by_key(order, contexts.count);
	uint64_t bytes = put_totals(&contexts, &out->pending);
	for (size_t i = 0; i < MIN(contexts.count, options->count); i++) {
		const struct memprof_context *context = &contexts.items[order[i].index];
		buffer_printf(&out->pending,
		              "\n%zu. %" PRIu64 " bytes (%.1f%%) in %" PRIu64 " allocation%s, %s\n",
		              i + 1, context->total_size,
		              100 * (double)context->total_size / (double)MAX(bytes, 1),
		              context->alloc_count, context->alloc_count == 1 ? "" : "s",
		              memprof_is_cold(context) ? "cold" : "not cold");
		put_stack(profile, context->stack, options->demangles, &out->pending);
		output_drain(out);
	}
}
