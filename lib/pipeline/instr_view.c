#include "pipeline/instr_view.h"

#include "model/instr_names.h"
#include "model/instr_summary.h"
#include "reader/detect.h"
#include <stdlib.h>

#define PIECE_RECORDS 8192

static bool merge_all(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err)
{
	const struct instr_job_options options = {INSTR_JOB_DEFAULTS, .keeps_vtable_names = true};
	struct merge_tally tally = {.mode = FAIL_ON_ANY};
	struct job *job = total->job = instr_job_new(&options, context, err);
	if (!job || !job_add(job, sources, count, &tally, err) || !job->type->finish(job, err))
		return false;
	total->file.profile = *instr_job_profile(job);
	return true;
}

bool instr_total_load(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err)
{
	if (count != 1)
		return merge_all(total, sources, count, context, err);
	CLEANUP(input_close) struct input in = {0};
	if (!merge_source_open(sources, &in, err))
		return false;
	struct merge_source opened = {.path = sources->path, .weight = 1, .opened = &in};
	// An indexed file is a sum already, and is used where it lies. An empty one is refused.
	if (in.bytes.size && detect_encoding(in.bytes) != ENCODING_INSTR_INDEXED)
		return merge_all(total, &opened, 1, context, err);
	if (!instr_load(&total->loaded, &opened, context, err))
		return false;
	total->file = total->loaded.file;
	return true;
}

void instr_total_free(struct instr_total *total)
{
	job_release(&total->job);
	instr_loaded_free(&total->loaded);
}

struct source {
	struct instr_total total;
	struct instr_names names; // Empty unless the view lists sites.
};

static void list_sites(const void *shared, const struct view_function *function,
                       struct view_sites *sites)
{
	static const enum view_site_kind kinds[VALUE_KINDS] = {
		[VALUE_CALL_TARGET] = SITE_CALL_TARGETS,
		[VALUE_MEMOP_SIZE] = SITE_MEMORY_SIZES,
		[VALUE_VTABLE] = SITE_VTABLES,
	};
	const struct source *source = shared;
	const struct instr_record *record = function->origin;
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++) {
		for (size_t i = 0; i < instr_num_sites(record, kind); i++) {
			struct instr_site site = instr_site_at(record, kind, i);
			view_begin_site(sites, kinds[kind]);
			for (size_t k = 0; k < site.count; k++) {
				struct view_value value = {span_of(""), site.values[k].value,
				                           site.values[k].count};
				if (kind != VALUE_MEMOP_SIZE)
					value.name = instr_names_find(&source->names, value.value);
				view_add_value(sites, value);
			}
		}
	}
}

static void free_source(void *shared)
{
	struct source *source = shared;
	instr_names_free(&source->names);
	instr_total_free(&source->total);
	free(source);
}

static const struct view_provider provider = {
	.kind = KIND_INSTR, .unit = "counts", .list_sites = list_sites, .free_source = free_source};

struct weighing {
	struct view_function *functions;
	struct instr_summary *summaries; // One for each piece.
};

static uint32_t layout_of(const struct instr_record *record)
{
	uint64_t sites = 0;
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++)
		sites = sites << 21 ^ instr_num_sites(record, kind);
	return sites ? (uint32_t)table_key_of_pair(record->num_counters, sites)
	             : record->num_counters;
}

static void weigh_piece(void *shared, size_t begin, size_t end)
{
	const struct weighing *weighing = shared;
	struct instr_summary summary = {0};
	for (size_t i = begin; i < end; i++) {
		struct view_function *function = &weighing->functions[i];
		const struct instr_record *record = function->origin;
		*function = (struct view_function){
			.name = instr_name(record),
			.symbol = instr_name(record),
			.key = record->name_ref,
			.hash = record->hash,
			.counts = record->counters,
			.origin = record,
			.num_counts = record->num_counters,
			.layout = layout_of(record),
			.ran = instr_has_pseudo_count(record), // Such a function has no weight.
		};
		if (function->ran ||
		    !instr_summary_add(&summary, NULL, record->counters, record->num_counters))
			continue;
		function->ran = true;
		for (size_t k = 0; k < record->num_counters; k++)
			function->weight = view_add(function->weight, record->counters[k]);
	}
	weighing->summaries[begin / PIECE_RECORDS] = summary;
}

static void weigh(struct view *view, struct pool *pool)
{
	size_t pieces = divide_up(view->num_functions, PIECE_RECORDS);
	struct weighing weighing = {view->functions,
	                            ARENA_ARRAY(&view->arena, struct instr_summary, pieces)};
	pool_for_ranges(pool, view->num_functions, PIECE_RECORDS, weigh_piece, &weighing);
	struct instr_summary summary = {0};
	for (size_t i = 0; i < pieces; i++)
		instr_summary_join(&summary, &weighing.summaries[i]);
	view_sum_up(view);
	view_add_figure(view, "counters", "Counters", summary.counters);
	view_add_figure(view, "max_count", "Largest count",
	                MAX(summary.largest_first, summary.largest_other));
}

bool instr_view_load(struct view *view, struct merge_source *sources, size_t count,
                     const struct instr_view_options *options, const struct context *context,
                     struct error *err)
{
	struct source *source = memory_zeroed(1, sizeof *source);
	*view = (struct view){.provider = &provider, .source = source};
	if (!instr_total_load(&source->total, sources, count, context, err))
		return false;
	const struct instr_profile *profile = &source->total.file.profile;
	if (options->names_values)
		instr_names_index(&source->names, profile);
	bool takes_all = options->both_sets || !(profile->flags & INSTR_IR);
	view->functions = ARENA_ARRAY(&view->arena, struct view_function, profile->num_records);
	for (size_t i = 0; i < profile->num_records; i++)
		if (takes_all ||
		    instr_is_context_sensitive(&profile->records[i]) == options->context_sensitive)
			view->functions[view->num_functions++].origin = &profile->records[i];
	weigh(view, context->pool);
	return true;
}
