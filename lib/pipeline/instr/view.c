// An instrumentation profile as a view. A function's weight is the sum of its counters.
#include "pipeline/instr/instr.h"
#include "pipeline/kinds.h"

#include "model/instr/names.h"
#include "model/instr/summary.h"

#define PREFETCH_AHEAD 8

struct source {
	struct instr_loaded loaded;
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

// IR instrumentation leaves out the counts that follow from others, often the entry's.
static bool entry_count(const void *shared, const struct view_function *function, uint64_t *count)
{
	uint64_t flags = ((const struct source *)shared)->loaded.file.profile.flags;
	bool entry_is_first = !(flags & INSTR_IR) || flags & INSTR_ENTRY_FIRST;
	*count = function->counts[0];
	return entry_is_first && !(flags & INSTR_BYTE_COVERAGE) &&
	       !instr_has_pseudo_count(function->origin);
}

static void free_source(void *shared)
{
	struct source *source = shared;
	instr_names_free(&source->names);
	instr_loaded_free(&source->loaded);
	memory_free(source);
}

static const struct view_provider provider = {
	.kind = KIND_INSTR,
	.unit = "counts",
	.list_sites = list_sites,
	.entry_count = entry_count,
	.free_source = free_source,
};

static uint32_t layout_of(const struct instr_record *record)
{
	uint64_t sites = 0;
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++)
		sites = sites << 21 ^ instr_num_sites(record, kind);
	return sites ? (uint32_t)table_key_of_pair(record->num_counters, sites)
	             : record->num_counters;
}

static void describe(struct view_function *function, const struct instr_record *record,
                     struct instr_summary *summary)
{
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
	    !instr_summary_add(summary, NULL, record->counters, record->num_counters))
		return;
	function->ran = true;
	for (size_t i = 0; i < record->num_counters; i++)
		function->weight = saturating_sum(function->weight, record->counters[i]);
}

// The functions that one piece of records becomes.
struct piece {
	size_t first_function, num_functions, num_ran;
	uint64_t weight;
	struct instr_summary summary;
};

struct building {
	struct view *view;
	const struct view_request *request;
	const struct instr_loaded *loaded;
	struct piece *pieces;
};

static bool is_taken(const struct building *building, const struct instr_record *record)
{
	return building->request->every_record ||
	       instr_is_in_set(record, building->loaded->file.profile.flags,
	                       building->request->context_sensitive);
}

static void count_functions(void *shared, size_t index)
{
	const struct building *building = shared;
	struct instr_piece from = building->loaded->pieces[index];
	struct piece piece = {0};
	for (size_t i = 0; i < from.count; i++)
		piece.num_functions += is_taken(building, &from.records[i]);
	building->pieces[index] = piece;
}

static bool load_records(struct source *source, bool names_values, struct error *err)
{
	if (!names_values)
		return instr_load_keep(&source->loaded, NULL, NULL, err);
	if (!instr_load_list(&source->loaded, err))
		return false;
	instr_names_index(&source->names, &source->loaded.file.profile);
	return true;
}

static void describe_piece(void *shared, size_t index)
{
	const struct building *building = shared;
	struct piece piece = building->pieces[index];
	struct instr_piece from = building->loaded->pieces[index];
	struct view_function *function = building->view->functions + piece.first_function;
	for (size_t i = 0; i < from.count; i++) {
		if (i + PREFETCH_AHEAD < from.count)
			prefetch(from.records[i + PREFETCH_AHEAD].counters);
		if (!is_taken(building, &from.records[i]))
			continue;
		describe(function, &from.records[i], &piece.summary);
		piece.num_ran += function->ran;
		piece.weight = saturating_sum(piece.weight, function->weight);
		function++;
	}
	building->pieces[index] = piece;
}

bool instr_view_load(struct view *view, const struct view_request *request,
                     const struct context *context, struct error *err)
{
	struct source *source = memory_zeroed(1, sizeof *source);
	const struct instr_loaded *loaded = &source->loaded;
	*view = (struct view){.provider = &provider, .source = source};
	if (!instr_load_open(&source->loaded, request->files, request->num_files, LOAD_SUMMED,
	                     context, err) ||
	    !load_records(source, request->lists_sites, err))
		return false;
	struct building building = {view, request, loaded,
	                            ARENA_ARRAY(&view->arena, struct piece, loaded->num_pieces)};
	pool_for(context->pool, loaded->num_pieces, count_functions, &building);
	view->is_ir = loaded->file.profile.flags & INSTR_IR;
	for (size_t i = 0; i < loaded->num_pieces; i++) {
		view->has_other_set |= building.pieces[i].num_functions < loaded->pieces[i].count;
		building.pieces[i].first_function = view->num_functions;
		view->num_functions += building.pieces[i].num_functions;
	}
	view->functions = ARENA_ARRAY(&view->arena, struct view_function, view->num_functions);
	pool_for(context->pool, loaded->num_pieces, describe_piece, &building);
	struct instr_summary summary = {0};
	for (size_t i = 0; i < loaded->num_pieces; i++) {
		instr_summary_join(&summary, &building.pieces[i].summary);
		view->num_ran += building.pieces[i].num_ran;
		view->weight = saturating_sum(view->weight, building.pieces[i].weight);
	}
	view_add_figure(view, "counters", "Counters", summary.counters);
	view_add_figure(view, "max_count", "Largest count",
	                MAX(summary.largest_first, summary.largest_other));
	return true;
}

bool instr_view_of_programs(struct view *view, const word_list *paths, struct view *profile,
                            bool context_sensitive, const struct context *context,
                            struct error *err)
{
	static const struct view_provider of_programs = {.kind = KIND_INSTR, .unit = "counts"};
	*view = (struct view){.provider = &of_programs, .is_program = true};
	for (size_t i = 0; i < profile->num_functions; i++)
		profile->functions[i].layout = 0;
	CLEANUP(vector_free) VECTOR(struct view_function) functions = {0};
	CLEANUP(table_free) struct table seen = {0};
	for (size_t i = 0; i < paths->count; i++) {
		CLEANUP(probes_free) struct probe_list list = {0};
		if (!probes_of_program(&list, paths->items[i], err))
			return false;
		probes_warn(&list, paths->items[i], 0, context);
		for (size_t k = 0; k < list.probes.count; k++) {
			const struct instr_probe *probe = &list.probes.items[k];
			uint32_t index = (uint32_t)functions.count;
			if (instr_is_in_set(&(struct instr_record){.hash = probe->hash},
			                    profile->is_ir ? INSTR_IR : 0, context_sensitive) &&
			    table_intern(&seen, table_key_of_pair(probe->name_ref, probe->hash),
			                 index) == index)
				*vector_push(&functions) = (struct view_function){
					probe->name, probe->name, probe->name_ref, probe->hash};
		}
		arena_adopt(&view->arena, &list.arena);
	}
	view->num_functions = functions.count;
	view->functions =
		arena_copy(&view->arena, functions.items, functions.count, sizeof *functions.items);
	return true;
}
