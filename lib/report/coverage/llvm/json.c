// json.c: `export`. Each expansion repeats all regions of its function, so the text can be
// hundreds of times the size of the program. It is made in small pieces, which go out in order.
#include "report/coverage/llvm/internal.h"

#include "io/json.h"
#include <inttypes.h>

#define PIECE_REGIONS 6000 // Their text stays in a core's cache.

// As the format numbers them, after the kinds of region.
enum { KIND_BRANCH = 4, KIND_DECISION, KIND_CONDITION };

struct expansion {
	const struct region_function *function;
	const struct region *region;
};

struct piece {
	enum { FILE_START, EXPANSIONS, FILE_END, FUNCTIONS } type;
	size_t begin, end; // Files, expansions or functions.
	bool follows_item; // Of the same list.
};

struct document {
	const struct llvm_report *report;
	const struct llvm_export_options *options;
	VECTOR(struct piece) pieces;
	VECTOR(struct expansion) expansions;
	struct span *quoted_paths;
	struct coverage_totals *totals; // Of each reported file.
	struct arena arena;
};

// Every item of a list is followed by a comma. The last one's becomes the closing bracket.
static inline void end_list(struct buffer *out)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the opening bracket is there.
	out->size -= out->data[out->size - 1] == ',';
	buffer_put_char(out, ']');
}

static inline void put_number(struct buffer *out, uint64_t number)
{
	buffer_put_decimal(out, MIN(number, INT64_MAX));
	buffer_put_char(out, ',');
}

static inline void put_truth(struct buffer *out, bool truth)
{
	if (truth)
		buffer_put_string(out, "true,");
	else
		buffer_put_string(out, "false,");
}

static inline void end_item(struct buffer *out)
{
	end_list(out);
	buffer_put_char(out, ',');
}

static inline void begin_item(struct buffer *out, uint64_t start, uint64_t end)
{
	buffer_put_char(out, '[');
	put_number(out, place_line(start));
	put_number(out, place_column(start));
	put_number(out, place_line(end));
	put_number(out, place_column(end));
}

static void put_region(struct buffer *out, const struct region *region)
{
	begin_item(out, region->start, region->end);
	put_number(out, region->count);
	put_number(out, region->part);
	put_number(out, region->target);
	put_number(out, region->kind);
	end_item(out);
}

static void put_branch(struct buffer *out, const struct region_branch *branch)
{
	begin_item(out, branch->start, branch->end);
	put_number(out, branch->counts[IF_TRUE]);
	put_number(out, branch->counts[IF_FALSE]);
	put_number(out, branch->part);
	put_number(out, 0);
	put_number(out, branch->is_condition ? KIND_CONDITION : KIND_BRANCH);
	end_item(out);
}

static void put_unfolded_branches(void *out, struct part_use use)
{
	FOR_EACH_BRANCH (branch, use)
		if (!branch_is_all_folded(branch))
			put_branch(out, branch);
}

static void put_decision(struct buffer *out, const struct decision *decision)
{
	static const char *const values[] = {"false,", "true,", "null,"};
	begin_item(out, decision->start, decision->end);
	put_number(out, decision->num_vectors - decision->num_false_vectors);
	put_number(out, decision->num_false_vectors);
	put_number(out, decision->part);
	put_number(out, 0);
	put_number(out, KIND_DECISION);
	buffer_put_char(out, '[');
	for (size_t i = 0; i < decision->num_conditions; i++)
		put_truth(out, decision->conditions[i].has_pair);
	end_item(out);
	buffer_put_char(out, '[');
	const uint8_t *value = decision->vectors;
	for (size_t vector = 0; vector < decision->num_vectors; vector++) {
		buffer_put_string(out, "{\"conditions\":[");
		for (size_t i = 0; i < decision->num_conditions; i++)
			buffer_put_string(out, values[*value++]);
		end_item(out);
		buffer_put_string(out, "\"executed\":true,\"result\":");
		buffer_put_string(out, vector < decision->num_false_vectors ? "false}," : "true},");
	}
	end_list(out);
	end_item(out);
}

static void put_paths(const struct document *document, struct buffer *out,
                      const struct region_function *function)
{
	buffer_put_string(out, "\"filenames\":[");
	for (size_t i = 0; i < function->num_parts; i++)
		buffer_put_span(out, document->quoted_paths[function->parts[i].file]);
	end_item(out);
}

static void put_regions(struct buffer *out, const struct region_function *function)
{
	for (size_t i = 0; i < function_num_regions(function); i++)
		put_region(out, &function->regions[i]);
	end_list(out);
}

static void put_summary(struct buffer *out, const struct coverage_totals *totals)
{
	static const struct {
		enum coverage_measure measure;
		bool counts_missed;
	} keys[] = {{MEASURE_BRANCHES, true}, {MEASURE_FUNCTIONS},  {MEASURE_INSTANTIATIONS},
	            {MEASURE_LINES},          {MEASURE_MCDC, true}, {MEASURE_REGIONS, true}};
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct coverage_ratio ratio = totals->of[keys[i].measure];
		buffer_printf(out, "%c\"%s\":{\"count\":%" PRIu64 ",\"covered\":%" PRIu64,
		              i ? ',' : '{', coverage_measure_name(keys[i].measure), ratio.total,
		              ratio.covered);
		if (keys[i].counts_missed)
			buffer_printf(out, ",\"notcovered\":%" PRIu64, ratio.total - ratio.covered);
		buffer_printf(out, ",\"percent\":%.17g}", coverage_percent(ratio));
	}
	buffer_put_char(out, '}');
}

static bool lists_expansions(const struct document *document)
{
	return !document->options->summary_only && !document->options->skips_expansions;
}

static void start_file(const struct document *document, size_t index, struct buffer *out)
{
	buffer_put_char(out, '{');
	if (document->options->summary_only)
		return;
	buffer_put_string(out, "\"branches\":[");
	FOR_EACH_USE (use, document->report->files.items[index])
		FOR_EACH_BRANCH (branch, *use)
			put_branch(out, branch);
	end_item(out);
	if (lists_expansions(document))
		buffer_put_string(out, "\"expansions\":[");
}

static void put_expansions(const struct document *document, const struct piece *piece,
                           struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer paths = {0}, regions = {0};
	for (size_t i = piece->begin; i < piece->end; i++) {
		const struct expansion *expansion = &document->expansions.items[i];
		if (i == piece->begin || expansion->function != expansion[-1].function) {
			paths.size = regions.size = 0;
			put_paths(document, &paths, expansion->function);
			put_regions(&regions, expansion->function);
		}
		buffer_put_string(out, i > piece->begin ? ",{\"branches\":[" : "{\"branches\":[");
		part_walk((struct part_use){expansion->function, expansion->region->target},
		          put_unfolded_branches, out);
		end_item(out);
		buffer_put_span(out, buffer_span(&paths));
		buffer_put_string(out, "\"source_region\":");
		put_region(out, expansion->region);
		buffer_put_string(out, "\"target_regions\":[");
		buffer_put_span(out, buffer_span(&regions));
		buffer_put_char(out, '}');
	}
}

static void put_view(struct buffer *out, const struct region_file *file, struct segments *segments)
{
	buffer_put_string(out, "\"mcdc_records\":[");
	FOR_EACH_USE (use, file) {
		size_t next = 0;
		for (const struct decision *decision; (decision = next_decision(file, use, &next));)
			put_decision(out, decision);
	}
	end_item(out);
	buffer_put_string(out, "\"segments\":[");
	segments_build(segments, file->uses, file->num_uses);
	for (size_t i = 0; i < segments->list.count; i++) {
		const struct segment *segment = &segments->list.items[i];
		buffer_put_char(out, '[');
		put_number(out, place_line(segment->place));
		put_number(out, place_column(segment->place));
		put_number(out, segment->count);
		put_truth(out, segment->has_count);
		put_truth(out, segment->is_entry);
		put_truth(out, segment->is_gap);
		end_item(out);
	}
	end_item(out);
}

static void end_file(const struct document *document, size_t index, struct buffer *out)
{
	const struct region_file *file = document->report->files.items[index];
	CLEANUP(segments_free) struct segments segments = {0};
	buffer_put_string(out, lists_expansions(document) ? "],\"filename\":" : "\"filename\":");
	buffer_put_span(out, document->quoted_paths[file - document->report->coverage->files]);
	if (!document->options->summary_only)
		put_view(out, file, &segments);
	document->totals[index] = llvm_file_totals(document->report, file, &segments);
	buffer_put_string(out, "\"summary\":");
	put_summary(out, &document->totals[index]);
	buffer_put_char(out, '}');
}

static void put_function(const struct document *document, const struct region_function *function,
                         struct buffer *out)
{
	buffer_put_string(out, "{\"branches\":[");
	for (uint32_t part = 0; part < function->num_parts; part++)
		put_unfolded_branches(out, (struct part_use){function, part});
	end_item(out);
	buffer_put_string(out, "\"count\":");
	put_number(out, function->regions->count);
	put_paths(document, out, function);
	buffer_put_string(out, "\"mcdc_records\":[");
	for (size_t i = 0; i < function->num_decisions; i++)
		put_decision(out, &function->decisions[i]);
	end_item(out);
	buffer_put_string(out, "\"name\":");
	json_put_quoted(out, function->name);
	buffer_put_string(out, ",\"regions\":[");
	put_regions(out, function);
	buffer_put_char(out, '}');
}

static void fill_piece(void *shared, size_t index, struct buffer *out)
{
	const struct document *document = shared;
	const struct piece *piece = &document->pieces.items[index];
	buffer_put_repeated(out, ',', piece->follows_item);
	switch (piece->type) {
	case FILE_START:
		start_file(document, piece->begin, out);
		break;
	case EXPANSIONS:
		put_expansions(document, piece, out);
		break;
	case FILE_END:
		end_file(document, piece->begin, out);
		break;
	case FUNCTIONS:
		for (size_t i = piece->begin; i < piece->end; i++) {
			buffer_put_repeated(out, ',', i > piece->begin);
			put_function(document, &document->report->coverage->functions[i], out);
		}
		break;
	}
}

// Adds an item about a function to the last piece, or to a new one. *filled is 0 at a list's start.
static void plan_item(struct document *document, struct piece item,
                      const struct region_function *function, size_t *filled)
{
	if (!*filled || *filled > PIECE_REGIONS) {
		item.follows_item = *filled > 0;
		*vector_push(&document->pieces) = item;
		*filled = 0;
	}
	document->pieces.items[document->pieces.count - 1].end = item.begin + 1;
	*filled += function_num_regions(function) + 2 * (size_t)function->num_parts;
}

static void plan_expansions(struct document *document, const struct region_file *file)
{
	size_t filled = 0;
	FOR_EACH_USE (use, file) {
		if (!part_is_main(*use) || use->function->num_parts == 1)
			continue;
		FOR_EACH_REGION (region, *use) {
			if (region->kind != REGION_EXPANSION)
				continue;
			plan_item(document, (struct piece){EXPANSIONS, document->expansions.count},
			          use->function, &filled);
			*vector_push(&document->expansions) =
				(struct expansion){use->function, region};
		}
	}
}

static void put_pieces(struct document *document, struct output *out)
{
	output_pieces(out, document->report->context->pool, document->pieces.count, fill_piece,
	              document);
	document->pieces.count = 0;
}

static void quote_paths(struct document *document)
{
	const struct region_coverage *coverage = document->report->coverage;
	CLEANUP(buffer_free) struct buffer text = {0};
	document->quoted_paths = ARENA_ARRAY(&document->arena, struct span, coverage->num_files);
	for (size_t i = 0; i < coverage->num_files; i++) {
		text.size = 0;
		json_put_quoted(&text, coverage->files[i].path);
		buffer_put_char(&text, ',');
		document->quoted_paths[i] = arena_copy_span(&document->arena, buffer_span(&text));
	}
}

void llvm_export_json(struct llvm_report *report, const struct llvm_export_options *options,
                      struct output *out)
{
	const struct region_coverage *coverage = report->coverage;
	struct document document = {report, options};
	document.totals = ARENA_ARRAY(&document.arena, struct coverage_totals, report->files.count);
	llvm_sort_files(report);
	quote_paths(&document);
	for (size_t i = 0; i < report->files.count; i++) {
		*vector_push(&document.pieces) =
			(struct piece){FILE_START, i, .follows_item = i > 0};
		if (lists_expansions(&document))
			plan_expansions(&document, report->files.items[i]);
		*vector_push(&document.pieces) = (struct piece){FILE_END, i};
	}
	buffer_put_string(&out->pending, "{\"data\":[{\"files\":[");
	put_pieces(&document, out);
	if (!options->summary_only && !options->skips_functions) {
		for (size_t i = 0, filled = 0; i < coverage->num_functions; i++)
			plan_item(&document, (struct piece){FUNCTIONS, i}, &coverage->functions[i],
			          &filled);
		buffer_put_string(&out->pending, "],\"functions\":[");
		put_pieces(&document, out);
	}
	struct coverage_totals totals = {0};
	for (size_t i = 0; i < report->files.count; i++)
		coverage_totals_add(&totals, &document.totals[i]);
	buffer_put_string(&out->pending, "],\"totals\":");
	put_summary(&out->pending, &totals);
	buffer_put_string(&out->pending,
	                  "}],\"type\":\"llvm.coverage.json.export\",\"version\":\"3.1.0\"}");
	vector_free(&document.pieces);
	vector_free(&document.expansions);
	arena_free(&document.arena);
}
