#include "pipeline/instr/instr.h"

#include "model/instr/names.h"
#include "model/instr/summary.h"
#include "pipeline/instr/internal.h"
#include "reader/detect.h"
#include "reader/instr/instr.h"
#include <stdlib.h>

#define PREFETCH_AHEAD 8
#define PIECE_RECORDS ((size_t)8192)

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

// Consecutive records, and the functions that they become.
struct piece {
	const struct instr_record *records;
	size_t num_records, first_function, num_functions, num_ran;
	uint64_t weight;
	struct instr_summary summary;
};

struct building {
	struct view *view;
	const struct instr_view_options *options;
	const struct instr_file *file;
	struct piece *pieces;
	size_t num_pieces;
	struct indexed_table table; // These two only for a file that is read in place.
	struct indexed_segment *segments;
};

static bool is_taken(const struct building *building, const struct instr_record *record)
{
	return building->options->both_sets ||
	       instr_is_in_set(record, building->file->profile.flags,
	                       building->options->context_sensitive);
}

static void set_piece(const struct building *building, size_t index,
                      const struct instr_record *records, size_t count)
{
	struct piece piece = {records, count};
	for (size_t i = 0; i < count; i++)
		piece.num_functions += is_taken(building, &records[i]);
	building->pieces[index] = piece;
}

static void read_segment(void *shared, size_t index)
{
	const struct building *building = shared;
	struct indexed_segment *segment = &building->segments[index];
	if (instr_indexed_segment(&building->table, index, segment))
		set_piece(building, index, segment->part.records, segment->part.num_records);
}

// As in show and overlap, the names are neither hashed nor copied.
static bool read_in_place(struct building *building, struct instr_loaded *loaded, struct pool *pool,
                          struct error *err)
{
	building->file = &loaded->file;
	if (!instr_indexed_open(loaded->input.bytes, &loaded->arena, &building->table,
	                        &loaded->file, err))
		return false;
	size_t count = building->num_pieces = building->table.num_segments;
	building->segments = ARENA_ZEROED(&loaded->arena, struct indexed_segment, count);
	building->pieces = ARENA_ZEROED(&loaded->arena, struct piece, count);
	pool_for(pool, count, read_segment, building);
	for (size_t i = 0; i < count; i++)
		arena_adopt(&loaded->arena, &building->segments[i].arena);
	return instr_indexed_verdict(&building->table, building->segments, err);
}

static void cut_into_pieces(struct building *building, const struct instr_file *file)
{
	size_t count = file->profile.num_records;
	building->file = file;
	building->num_pieces = divide_up(count, PIECE_RECORDS);
	building->pieces = ARENA_ARRAY(&building->view->arena, struct piece, building->num_pieces);
	for (size_t at = 0; at < count; at += PIECE_RECORDS)
		set_piece(building, at / PIECE_RECORDS, file->profile.records + at,
		          MIN(PIECE_RECORDS, count - at));
}

static bool read_pieces(struct building *building, struct merge_source *sources, size_t count,
                        const struct context *context, struct error *err)
{
	struct source *source = building->view->source;
	struct instr_total *total = &source->total;
	CLEANUP(input_close) struct input in = {0};
	struct merge_source opened = {.path = sources->path, .weight = 1, .opened = &in};
	if (count == 1 && !merge_source_open(sources, &in, err))
		return false;
	if (count == 1 && !building->options->names_values &&
	    detect_encoding(in.bytes) == ENCODING_INSTR_INDEXED)
		return merge_source_open(&opened, &total->loaded.input, err) &&
		       (read_in_place(building, &total->loaded, context->pool, err) ||
		        error_in_file(err, sources->path));
	if (!instr_total_load(total, count == 1 ? &opened : sources, count, context, err))
		return false;
	if (building->options->names_values)
		instr_names_index(&source->names, &total->file.profile);
	cut_into_pieces(building, &total->file);
	return true;
}

static void describe_piece(void *shared, size_t index)
{
	const struct building *building = shared;
	struct piece piece = building->pieces[index];
	struct view_function *function = building->view->functions + piece.first_function;
	for (size_t i = 0; i < piece.num_records; i++) {
		if (i + PREFETCH_AHEAD < piece.num_records)
			prefetch(piece.records[i + PREFETCH_AHEAD].counters);
		if (!is_taken(building, &piece.records[i]))
			continue;
		describe(function, &piece.records[i], &piece.summary);
		piece.num_ran += function->ran;
		piece.weight = saturating_sum(piece.weight, function->weight);
		function++;
	}
	building->pieces[index] = piece;
}

bool instr_view_load(struct view *view, struct merge_source *sources, size_t count,
                     const struct instr_view_options *options, const struct context *context,
                     struct error *err)
{
	*view = (struct view){.provider = &provider,
	                      .source = memory_zeroed(1, sizeof(struct source))};
	struct building building = {view, options};
	if (!read_pieces(&building, sources, count, context, err))
		return false;
	for (size_t i = 0; i < building.num_pieces; i++) {
		building.pieces[i].first_function = view->num_functions;
		view->num_functions += building.pieces[i].num_functions;
	}
	view->functions = ARENA_ARRAY(&view->arena, struct view_function, view->num_functions);
	pool_for(context->pool, building.num_pieces, describe_piece, &building);
	struct instr_summary summary = {0};
	for (size_t i = 0; i < building.num_pieces; i++) {
		instr_summary_join(&summary, &building.pieces[i].summary);
		view->num_ran += building.pieces[i].num_ran;
		view->weight = saturating_sum(view->weight, building.pieces[i].weight);
	}
	view_add_figure(view, "counters", "Counters", summary.counters);
	view_add_figure(view, "max_count", "Largest count",
	                MAX(summary.largest_first, summary.largest_other));
	return true;
}
