// summary.c: the few lines that gcov prints about each source and function.
#include "report/gcov/gcov.h"

#include <inttypes.h>

static void add_one(struct gcov_ratio *ratio, bool is_covered)
{
	ratio->total++;
	ratio->covered += is_covered;
}

static void add_block(struct gcov_summary *summary, const struct notes_block *block, bool has_run)
{
	for (uint32_t i = 0; i < block->num_arcs; i++) {
		const struct notes_arc *arc = &block->arcs[i];
		if (arc->flags & (ARC_CALL | ARC_BRANCH))
			add_one(arc->flags & ARC_CALL ? &summary->calls : &summary->branches,
			        has_run);
		summary->branches_taken += arc->flags & ARC_BRANCH && arc->count;
	}
	if (block->decision) {
		summary->outcomes.total += 2 * (uint64_t)block->decision->conditions;
		summary->outcomes.covered += decision_outcomes_seen(block->decision);
	}
}

static void add_arcs(const struct gcov_style *style, struct gcov_summary *summary,
                     struct line_entries lines)
{
	for (size_t i = 0; i < lines.count; i++) {
		const struct line_entry *line = &lines.items[i];
		for (uint32_t b = 0; b < line->num_blocks; b++)
			add_block(summary, line->blocks[b],
			          style->dialect->is_llvm ? line->count > 0
			                                  : line->blocks[b]->count > 0);
	}
}

static void add_lines(const struct gcov_style *style, struct gcov_summary *summary,
                      struct line_entries lines)
{
	for (size_t i = 0; i < lines.count; i++)
		add_one(&summary->lines, gcov_line_count(style, &lines.items[i]));
}

struct gcov_summary gcov_summarize(const struct gcov_style *style,
                                   const struct source_lines *source, struct line_entries whole)
{
	struct gcov_summary summary = {0};
	add_lines(style, &summary, whole);
	add_arcs(style, &summary, source->shared);
	for (size_t i = 0; style->dialect->counts_instances && i < source->num_functions; i++) {
		add_lines(style, &summary, source->functions[i].own);
		add_arcs(style, &summary, source->functions[i].own);
	}
	return summary;
}

static void put_ratio(const struct gcov_style *style, const char *title, const char *if_none,
                      struct gcov_ratio ratio, struct buffer *out)
{
	buffer_put_string(out, ratio.total ? title : if_none);
	if (!ratio.total)
		return;
	gcov_put_percent(style, ratio.covered, ratio.total, 2, out);
	buffer_printf(out, " of %" PRIu64 "\n", ratio.total);
}

void gcov_put_lines_executed(const struct gcov_style *style, struct gcov_ratio lines,
                             struct buffer *out)
{
	put_ratio(style, "Lines executed:", "No executable lines\n", lines, out);
}

static void put_figures(const struct gcov_style *style, const struct gcov_summary *summary,
                        bool with_branches, bool with_conditions, struct buffer *out)
{
	gcov_put_lines_executed(style, summary->lines, out);
	if (with_branches) {
		put_ratio(style, "Branches executed:", "No branches\n", summary->branches, out);
		put_ratio(style, "Taken at least once:", "",
		          (struct gcov_ratio){summary->branches_taken, summary->branches.total},
		          out);
		put_ratio(style, "Calls executed:", "No calls\n", summary->calls, out);
	}
	if (with_conditions)
		put_ratio(style, "Condition outcomes covered:", "No conditions\n",
		          summary->outcomes, out);
}

void gcov_put_summary(const struct gcov_style *style, struct span source_name,
                      const struct gcov_summary *summary, struct buffer *out)
{
	buffer_put_string(out, "File '");
	buffer_put_span(out, source_name);
	buffer_put_string(out, "'\n");
	put_figures(style, summary, style->details->branches, style->details->conditions, out);
}

// A line that functions share counts for the first that has it, and for the first that ran it.
// llvm-cov counts each function by itself, and only in its own source.
struct claims {
	struct table instances, had, ran;
};

static bool claim(struct table *places, uint64_t place)
{
	size_t before = places->count;
	table_intern(places, place, 0);
	return places->count > before;
}

static void put_function(const struct gcov_style *style, const struct counted_object *object,
                         const struct notes_function *function, struct claims *claims,
                         struct buffer *out)
{
	const struct gcov_dialect *dialect = style->dialect;
	struct gcov_summary summary = {0};
	bool is_instance = table_get(&claims->instances, (uintptr_t)function) != TABLE_ABSENT;
	for (uint32_t i = 0; i < function->num_lines; i++) {
		const struct line_entry *line = &function->lines[i];
		if (dialect->is_llvm && line->source != function->source)
			continue;
		uint64_t owner = dialect->is_llvm ? (uint64_t)(function - object->notes->functions)
		                                  : object->sources[line->source];
		uint64_t place = owner << 32 | line->line;
		if (!is_instance || !function_spans_line(object, function, line)) {
			summary.lines.total += claim(&claims->had, place);
			summary.lines.covered += line->block_sum && claim(&claims->ran, place);
		} else if (dialect->counts_instances) {
			add_one(&summary.lines, line->block_sum);
		}
	}
	if (object->notes->writer == BY_OLD_GCC) // GCC 8 and llvm-cov say that there are none.
		add_arcs(style, &summary,
		         (struct line_entries){function->lines, function->num_lines});
	bool is_full = dialect->has_branches_of_functions;
	for (uint32_t i = 0; is_full && i < function->num_blocks; i++)
		add_block(&summary, &function->blocks[i], function->blocks[i].count);
	buffer_put_string(out, "Function '");
	gcov_put_name(style, function->name, out);
	buffer_put_string(out, "'\n");
	put_figures(style, &summary,
	            is_full || (dialect->has_branches_on_request && style->details->branches),
	            is_full && style->details->conditions, out);
	buffer_put_char(out, '\n');
}

void gcov_put_function_summaries(const struct gcov_style *style,
                                 const struct counted_object *objects, size_t num_objects,
                                 const struct source_lines *sources, size_t num_sources,
                                 struct buffer *out)
{
	struct claims claims = {0};
	for (const struct source_lines *source = sources; source < sources + num_sources; source++)
		for (size_t i = 0; i < source->num_functions; i++)
			if (source->functions[i].is_instance)
				claim(&claims.instances, (uintptr_t)source->functions[i].function);
	for (const struct counted_object *object = objects; object < objects + num_objects;
	     object++)
		for (size_t i = 0; i < object->notes->num_functions; i++)
			if (!object->notes->functions[i].is_artificial)
				put_function(style, object, &object->notes->functions[i], &claims,
				             out);
	table_free(&claims.instances);
	table_free(&claims.had);
	table_free(&claims.ran);
}
