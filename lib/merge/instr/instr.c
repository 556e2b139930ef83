#include "merge/instr/instr.h"

#include "algo/span_set.h"
#include "merge/instr/internal.h"
#include <inttypes.h>

#define NEEDS_BINARY                                                                      \
	"as its function records are in the binary; give --debug-info, --binary-file or " \
	"--correlate"

struct instr_sum {
	struct instr_sum_options options;
	const struct context *context;
	struct instr_records *records;
	struct trace_reservoir traces;
	struct span_set binary_ids, vtable_names;
	struct arena arena;
	struct instr_profile profile;

	bool marked_front_end, has_front_end_records, warned_of_mix;
};

struct instr_sum *instr_sum_new(const struct instr_sum_options *options,
                                const struct context *context)
{
	struct instr_sum *sum = memory_zeroed(1, sizeof *sum);
	sum->options = *options;
	sum->context = context;
	sum->records =
		instr_records_new(options->dictionary, instr_rules_for(options->release), context);
	trace_reservoir_init(&sum->traces, llvm_release_or_default(options->release),
	                     options->trace_capacity, options->longest_trace);
	return sum;
}

void instr_sum_free(struct instr_sum *sum)
{
	if (!sum)
		return;
	instr_records_free(sum->records);
	trace_reservoir_free(&sum->traces);
	span_set_free(&sum->binary_ids);
	span_set_free(&sum->vtable_names);
	arena_free(&sum->arena);
	memory_free(sum);
}

static void add_to_set(struct span_set *set, const struct span *items, size_t count,
                       struct arena *arena)
{
	for (size_t i = 0; i < count; i++)
		span_set_intern(set, items[i], arena);
}

static bool excludes(uint64_t flags, uint64_t other_flags)
{
	return flags & INSTR_ENTRY_ONLY && other_flags & (INSTR_ENTRY_FIRST | INSTR_LOOP_ENTRIES);
}

static bool accept_flags(struct instr_sum *sum, const struct instr_addend *addend,
                         struct error *err)
{
	const struct instr_file *file = addend->file;
	uint64_t flags = file->profile.flags, so_far = sum->profile.flags;
	if ((so_far || sum->marked_front_end) && sum->marked_front_end != file->marked_front_end)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "%s marked :fe (front-end), but %s not; they cannot be merged",
		                 file->marked_front_end ? "this profile is"
		                                        : "the earlier profiles are",
		                 file->marked_front_end ? "the earlier ones are" : "this one is");
	if (excludes(flags, so_far) || excludes(so_far, flags))
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "function-entry coverage cannot be merged with block counts");
	sum->profile.flags |= flags;
	sum->marked_front_end |= file->marked_front_end;
	sum->has_front_end_records |= !(flags & INSTR_IR) && instr_file_count(file);
	if (sum->has_front_end_records && sum->profile.flags & INSTR_IR && !sum->warned_of_mix) {
		context_warn(sum->context, WARNING_GENERAL, addend->path,
		             "front-end and IR profiles are mixed; the output is marked IR, and a "
		             "compiler will use only that part");
		sum->warned_of_mix = true;
	}
	return true;
}

static bool replaces_inputs(const struct instr_sum *sum)
{
	return sum->context->losses && sum->context->losses->are_final;
}

static void record_losses(const struct instr_sum *sum, const struct instr_addend *addend)
{
	const struct instr_file *file = addend->file;
	for (size_t i = 0; i < file->num_dropped; i++)
		context_lose(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
		             "%.*s: left out, as its counter %" PRIu64
		             " is too large to be true (above 2^56)",
		             SPAN_ARG(file->dropped[i].name), file->dropped[i].counter);
	if (file->lacks_records)
		context_lose(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
		             "its counts are lost, %s", NEEDS_BINARY);
	if (file->unclaimed)
		context_lose(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
		             "it has %s that no record in the binary describes; they are lost",
		             file->unclaimed);
	if (file->profile.num_vtable_names && !sum->options.keeps_vtable_names)
		context_lose_quietly(sum->context, PART_VTABLE_NAMES);
	for (size_t i = 0; replaces_inputs(sum) && i < file->profile.num_traces; i++)
		if (file->profile.traces[i].length > sum->options.longest_trace)
			context_lose(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
			             "a trace is cut short by --temporal-profile-max-trace-length");
	for (size_t i = 0; i < file->num_parts; i++) {
		if (!file->parts[i].lacks_values)
			continue;
		context_warn(sum->context, WARNING_GENERAL, addend->path,
		             "it has counters but no value data, as in continuous mode or a dump "
		             "from a buffer");
		break;
	}
}

void instr_sum_make_room(struct instr_sum *sum, const struct instr_profile *total)
{
	sum->options.keeps_vtable_names |= total->num_vtable_names > 0;
	for (size_t i = 0; i < total->num_traces; i++)
		sum->options.longest_trace =
			MAX(sum->options.longest_trace, total->traces[i].length);
	sum->traces.longest = sum->options.longest_trace;
	sum->traces.capacity = MAX(sum->traces.capacity, total->num_traces);
}

bool instr_sum_accept(struct instr_sum *sum, const struct instr_addend *addend, struct error *err)
{
	const struct instr_file *file = addend->file;
	const struct instr_profile *profile = &file->profile;
	if (file->encoding == INSTR_EMPTY)
		return true;
	if (file->lacks_records && !sum->options.release)
		return error_set(err, ERROR_INCOMPATIBLE, "its counts cannot be kept, %s",
		                 NEEDS_BINARY);
	if (!accept_flags(sum, addend, err))
		return false;
	record_losses(sum, addend);
	add_to_set(&sum->binary_ids, profile->binary_ids, profile->num_binary_ids, &sum->arena);
	if (sum->options.keeps_vtable_names)
		add_to_set(&sum->vtable_names, profile->vtable_names, profile->num_vtable_names,
		           &sum->arena);
	trace_reservoir_add(&sum->traces, profile,
	                    file->encoding == INSTR_RAW ? addend->weight : 0);
	return true;
}

void instr_sum_add_records(struct instr_sum *sum, const struct instr_addend *const *addends,
                           size_t count)
{
	instr_records_add(sum->records, addends, count);
}

static void publish_set(struct span_set *set, struct span **items, size_t *count)
{
	*items = set->list.items;
	*count = spans_sort_distinct(set->list.items, set->list.count);
}

struct instr_profile *instr_sum_finish(struct instr_sum *sum)
{
	struct instr_profile *profile = &sum->profile;
	instr_records_finish(sum->records, profile);
	publish_set(&sum->binary_ids, &profile->binary_ids, &profile->num_binary_ids);
	publish_set(&sum->vtable_names, &profile->vtable_names, &profile->num_vtable_names);
	profile->traces = sum->traces.traces.items;
	profile->num_traces = sum->traces.traces.count;
	profile->traces_seen = sum->traces.seen;
	// The traces are meant as a sample, so one that is not drawn keeps no input from deletion.
	if (replaces_inputs(sum) && profile->traces_seen > profile->num_traces)
		context_warn(sum->context, WARNING_NOTE, NULL,
		             "the output has a sample of %zu of %" PRIu64
		             " traces; --temporal-profile-trace-reservoir-size keeps more",
		             profile->num_traces, profile->traces_seen);
	return profile;
}
