// listing.c: a source with a count before each line, which is a .gcov file.
#include "report/gcov/gcov.h"

#include "format/gcda/gcda.h"
#include <inttypes.h>

#define COUNT_WIDTH 9
#define NUMBER_WIDTH 5
#define HEAD "        -:    0:"
#define RULE "------------------\n"
#define PAINT(codes) "\033[" codes "m\033[K"
#define UNPAINT PAINT("")

struct lister {
	const struct gcov_style *style;
	const struct gcov_details *details;
	const struct gcov_listing *listing;
	struct buffer *out;
	uint64_t highest_count;
};

// A place in the text, and in the entries that go with it.
struct position {
	uint32_t number;
	struct span text;
	struct line_entries entries;
};

static void pad(struct buffer *out, size_t start, size_t width)
{
	size_t size = out->size - start;
	if (size >= width)
		return;
	buffer_extend(out, width - size);
	memmove(out->data + out->size - size, out->data + start, size);
	memset(out->data + start, ' ', width - size);
}

static void put_padded(struct buffer *out, uint64_t number, size_t width)
{
	size_t start = out->size;
	buffer_put_decimal(out, number);
	pad(out, start, width);
}

static void put_count(const struct lister *lister, uint64_t count)
{
	if (count < 1000 || !lister->details->shortens_counts) {
		buffer_put_decimal(lister->out, count);
		return;
	}
	const char *unit = "kMGTPE";
	uint64_t size = 1000;
	for (; unit[1] && saturating_sum(count, size / 2) / size >= 1000; unit++)
		size *= 1000;
	if (lister->style->dialect->has_whole_units)
		buffer_put_decimal(lister->out, saturating_sum(count, size / 2) / size);
	else
		buffer_printf(lister->out, "%.1f", (double)((float)count / (float)size));
	buffer_put_char(lister->out, *unit);
}

// What stands in the first column.
struct mark {
	uint64_t count;
	const char *if_zero;
	bool is_exceptional, is_partial;
};

static void put_mark(const struct lister *lister, struct mark mark)
{
	struct buffer *out = lister->out;
	bool is_painted = lister->details->colours && (!mark.count || mark.is_partial);
	if (is_painted)
		buffer_put_string(out, mark.count            ? PAINT("45;37")
		                       : mark.is_exceptional ? PAINT("46;37")
		                                             : PAINT("41;37"));
	size_t start = out->size;
	if (mark.count || is_painted)
		put_count(lister, mark.count);
	else
		buffer_put_string(out, mark.if_zero);
	if (mark.count && mark.is_partial && !is_painted)
		buffer_put_char(out, '*');
	pad(out, start, COUNT_WIDTH);
	buffer_put_string(out, is_painted ? UNPAINT ":" : ":");
}

static void put_line_number(const struct lister *lister, uint32_t number, uint64_t count)
{
	uint64_t highest = lister->highest_count;
	if (highest && count > highest / 10)
		buffer_put_string(lister->out, count > highest / 2   ? PAINT("41")
		                               : count > highest / 5 ? PAINT("43")
		                                                     : PAINT("42"));
	put_padded(lister->out, number, NUMBER_WIDTH);
	buffer_put_string(lister->out, highest ? UNPAINT ":" : ":");
}

static bool is_listed(const struct lister *lister, const struct notes_arc *arc)
{
	return arc->flags & (ARC_CALL | ARC_BRANCH) ||
	       (lister->details->unconditional && !(arc->flags & ARC_RETURN));
}

static void put_arc(const struct lister *lister, const struct notes_block *block,
                    const struct notes_arc *arc, uint32_t index)
{
	const struct gcov_dialect *dialect = lister->style->dialect;
	struct buffer *out = lister->out;
	bool is_call = arc->flags & ARC_CALL, is_branch = arc->flags & ARC_BRANCH;
	buffer_put_string(out, is_call ? "call   " : is_branch ? "branch " : "unconditional ");
	put_padded(out, index, 2);
	uint64_t count = is_call ? call_returns(block, arc) : arc_taken(arc);
	buffer_put_string(out, !block->count ? " never executed"
	                       : is_call     ? " returned "
	                                     : " taken ");
	if (block->count && lister->details->branch_counts)
		put_count(lister, count);
	else if (block->count)
		gcov_put_percent(lister->style, count, (uint64_t)block->count, 0, out);
	if (is_branch && !dialect->is_llvm && (block->count || dialect->describes_unrun_arcs))
		buffer_put_string(out, arc->flags & ARC_FALLS_THROUGH ? " (fallthrough)"
		                       : arc->flags & ARC_THROW       ? " (throw)"
		                                                      : "");
	if (is_branch && lister->details->block_ids)
		buffer_printf(out, " (BB %" PRIu32 ")", arc->to);
	buffer_put_char(out, '\n');
}

static void put_decision(const struct notes_decision *decision, struct buffer *out)
{
	buffer_printf(out, "condition outcomes covered %" PRIu32 "/%" PRIu32 "\n",
	              decision_outcomes_seen(decision), 2 * decision->conditions);
	for (uint32_t i = 0; i < decision->conditions; i++) {
		bool has_true = decision->true_mask >> i & 1,
		     has_false = decision->false_mask >> i & 1;
		if (!has_true || !has_false)
			buffer_printf(out, "condition %2" PRIu32 " not covered (%s)\n", i,
			              has_true    ? "false"
			              : has_false ? "true"
			                          : "true false");
	}
}

// For a block, gcov swaps the two ways to show zero.
static void put_block(const struct lister *lister, const struct notes_block *block, uint32_t line,
                      uint32_t index)
{
	const struct gcov_dialect *dialect = lister->style->dialect;
	put_mark(lister,
	         (struct mark){(uint64_t)block->count,
	                       block->is_exceptional || dialect->is_llvm ? "$$$$$" : "%%%%%",
	                       !block->is_exceptional});
	put_padded(lister->out, line, NUMBER_WIDTH);
	buffer_put_string(lister->out, "-block ");
	put_padded(lister->out, dialect->has_block_ids ? block->id : index,
	           dialect->has_block_ids ? 0 : 2);
	if (lister->details->block_ids)
		buffer_printf(lister->out, " (BB %" PRIu32 ")", block->id);
	buffer_put_char(lister->out, '\n');
}

static void put_details(const struct lister *lister, const struct line_entry *line)
{
	const struct gcov_details *details = lister->details;
	uint32_t blocks = 0, arcs = 0;
	for (uint32_t b = 0; b < line->num_blocks; b++) {
		const struct notes_block *block = line->blocks[b];
		if (details->all_blocks && !block->follows_call)
			put_block(lister, block, line->line, blocks++);
		for (uint32_t i = 0; details->branches && i < block->num_arcs; i++)
			if (is_listed(lister, &block->arcs[i]))
				put_arc(lister, block, &block->arcs[i], arcs++);
		if (details->all_blocks && details->conditions && block->decision)
			put_decision(block->decision, lister->out);
	}
	for (uint32_t b = 0; !details->all_blocks && details->conditions && b < line->num_blocks;
	     b++)
		if (line->blocks[b]->decision)
			put_decision(line->blocks[b]->decision, lister->out);
}

// Puts the line at the position, and moves on.
static void put_line(const struct lister *lister, struct position *at, bool may_be_hot)
{
	const struct line_entry *line = NULL;
	if (at->entries.count && at->entries.items->line == at->number) {
		line = at->entries.items++;
		at->entries.count--;
	}
	uint64_t count = line ? gcov_line_count(lister->style, line) : 0;
	if (line)
		put_mark(lister, (struct mark){count, line->is_unexceptional ? "#####" : "=====",
		                               !line->is_unexceptional,
		                               line->has_unrun_block &&
		                                       lister->listing->notes->marks_unrun_blocks});
	else
		buffer_put_string(lister->out, "        -:");
	struct lister plain = {.out = lister->out};
	put_line_number(may_be_hot ? lister : &plain, at->number++, count);
	struct span text = span_of("/*EOF*/");
	if (at->text.size)
		span_split(&at->text, '\n', &text);
	buffer_put_span(lister->out, text);
	buffer_put_char(lister->out, '\n');
	if (line)
		put_details(lister, line);
}

// llvm-cov rounds these down.
static void put_function_share(const struct lister *lister, uint64_t part, uint64_t whole)
{
	if (lister->style->dialect->is_llvm && part && whole)
		buffer_printf(lister->out, "%" PRIu64 "%%", MAX(part * 100 / whole, 1));
	else
		gcov_put_percent(lister->style, part, whole, 0, lister->out);
}

static void put_function(const struct lister *lister, const struct notes_function *function)
{
	if (!lister->details->branches)
		return;
	int64_t returns = 0;
	for (uint32_t i = 0; i < function->num_arcs; i++)
		if (function->arcs[i].to == EXIT_BLOCK && !(function->arcs[i].flags & ARC_FAKE))
			returns = gcda_add(returns, function->arcs[i].count);
	buffer_put_string(lister->out, "function ");
	gcov_put_name(lister->style, function->name, lister->out);
	buffer_put_string(lister->out, " called ");
	put_count(lister, notes_function_calls(function));
	buffer_put_string(lister->out, " returned ");
	put_function_share(lister, (uint64_t)MAX(returns, 0), notes_function_calls(function));
	buffer_put_string(lister->out, " blocks executed ");
	put_function_share(lister, gcov_blocks_run(lister->style, function),
	                   function->num_blocks - 2);
	buffer_put_char(lister->out, '\n');
}

// The instances that start on one line. Each is listed again after the last line of any.
struct group {
	const struct source_function *first, *end;
	struct position start;
	uint32_t last_line;
};

static void put_group(const struct lister *lister, const struct group *group)
{
	struct buffer *out = lister->out;
	for (const struct source_function *each = group->first; each < group->end; each++) {
		buffer_put_string(out, lister->details->colours ? RULE PAINT("36") : RULE);
		gcov_put_name(lister->style, each->function->name, out);
		buffer_put_string(out, lister->details->colours ? UNPAINT ":\n" : ":\n");
		put_function(lister, each->function);
		struct position at = {group->start.number, group->start.text, each->own};
		while (at.number <= each->function->end_line)
			put_line(lister, &at, true);
	}
	buffer_put_string(out, RULE);
}

static void put_head(const struct lister *lister)
{
	const struct gcov_listing *listing = lister->listing;
	struct buffer *out = lister->out;
	// clang-format off
	if (lister->details->colours)
		buffer_put_string(out, HEAD "Colorization: profile count: "
		                  PAINT("46") "zero coverage (exceptional)" UNPAINT " "
		                  PAINT("41") "zero coverage (unexceptional)" UNPAINT " "
		                  PAINT("45") "unexecuted block" UNPAINT "\n");
	if (lister->details->hotness)
		buffer_put_string(out, HEAD "Colorization: line numbers: hotness: "
		                  PAINT("41") "> 50%" UNPAINT " "
		                  PAINT("43") "> 20%" UNPAINT " "
		                  PAINT("42") "> 10%" UNPAINT "\n");
	// clang-format on
	buffer_put_string(out, HEAD "Source:");
	buffer_put_span(out, listing->name);
	buffer_put_char(out, '\n');
	if (listing->notes_path)
		buffer_printf(out, HEAD "Graph:%s\n" HEAD "Data:%s\n" HEAD "Runs:%" PRIu64 "\n",
		              listing->notes_path, listing->run_path ? listing->run_path : "-",
		              listing->notes->runs);
	if (!gcda_layout(listing->notes->version)->has_object_summary)
		buffer_printf(out, HEAD "Programs:%" PRIu64 "\n", listing->programs);
	if (listing->is_text_newer && !lister->style->dialect->is_llvm)
		buffer_put_string(out, HEAD "Source is newer than graph\n");
}

static uint64_t highest_of(struct line_entries lines, uint64_t highest)
{
	for (size_t i = 0; i < lines.count; i++)
		highest = MAX(highest, lines.items[i].has_flow ? lines.items[i].count : 0);
	return highest;
}

static uint64_t highest_count(const struct source_lines *source)
{
	uint64_t highest = highest_of(source->shared, 0);
	for (size_t i = 0; i < source->num_functions; i++)
		highest = highest_of(source->functions[i].own, highest);
	return highest;
}

void gcov_put_listing(const struct gcov_style *style, const struct gcov_listing *listing,
                      struct buffer *out)
{
	const struct source_lines *source = listing->source;
	const struct lister lister = {style, style->details, listing, out,
	                              style->details->hotness ? highest_count(source) : 0};
	put_head(&lister);
	struct position at = {1, listing->text, listing->whole};
	struct group group = {0};
	size_t next = 0, past_end = 0;
	uint32_t last_end = 0;
	while (at.text.size || (style->dialect->lists_past_end && at.entries.count)) {
		if (!at.text.size && ++past_end > GCOV_LINES_PAST_END_LIMIT)
			at.number = at.entries.items->line;
		bool is_in_group = group.first;
		for (; next < source->num_functions &&
		       source->functions[next].function->line <= at.number;
		     next++) {
			const struct source_function *each = &source->functions[next];
			last_end = MAX(last_end, each->function->end_line);
			if (is_in_group || each->function->line < at.number)
				continue;
			if (each->is_instance)
				group = (struct group){
					group.first ? group.first : each, each + 1, at,
					MAX(group.last_line, each->function->end_line)};
			else
				put_function(&lister, each->function);
		}
		bool is_amid_code = at.entries.count ||
		                    (style->dialect->lists_last_group && at.number <= last_end);
		put_line(&lister, &at, is_amid_code);
		if (is_amid_code && group.first && group.last_line + 1 == at.number) {
			put_group(&lister, &group);
			group = (struct group){0};
		}
	}
}
