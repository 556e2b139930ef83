// dialect.c: the differences between the releases of gcov.
#include "report/gcov/gcov.h"

#include "format/gcda/gcda.h"
#include "symbol/demangle.h"

#define SINCE_11 GCOV_JSON, .has_total = true, .names_json_by_stem = true, .nests_functions = true
#define SINCE_13 SINCE_11, .counts_instances = true, .describes_unrun_arcs = true
#define SINCE_14 SINCE_13, .has_block_ids = true

// Newest first.
static const struct gcov_dialect dialects[] = {
	{15, SINCE_14, .has_branches_of_functions = true, .lists_last_group = true},
	{14, SINCE_14},
	{13, SINCE_13},
	{11, SINCE_11},
	{9, GCOV_JSON},
	{8, GCOV_TEXT_WITH_EXTENTS, .rounds_inwards = true, .has_whole_units = true,
         .has_branches_on_request = true},
	{0, GCOV_TEXT_BY_SOURCE, .sums_blocks = true, .omits_unlinked = true,
         .lists_past_end = true, .totals_if_several = true, .has_branches_on_request = true,
         .rounds_inwards = true},
};

static const struct gcov_dialect of_llvm = {0, GCOV_TEXT_BY_OBJECT, .is_llvm = true,
                                            .has_branches_on_request = true};

const struct gcov_dialect *gcov_dialect_of(const struct notes *notes)
{
	const struct gcov_dialect *dialect = dialects;
	while (dialect->release > gcda_release(notes->version).major)
		dialect++;
	return notes->writer == BY_CLANG ? &of_llvm : dialect;
}

// GCC's gcov works in single precision, and that shows in the last digit.
static double percent_of(const struct gcov_dialect *dialect, uint64_t part, uint64_t whole,
                         int decimals)
{
	if (!part || !whole)
		return 0;
	if (dialect->is_llvm && decimals)
		return (double)part * 100 / (double)whole;
	if (part > whole || (!dialect->is_llvm && !dialect->rounds_inwards)) {
		float percent = 100 * (float)part / (float)whole;
		return !decimals && percent < 0.5F ? 1 : percent;
	}
	float all = decimals ? 10000 : 100;
	double steps = dialect->is_llvm ? (double)part * all / (double)whole + 0.5
	                                : (float)part / (float)whole * all + 0.5F;
	uint32_t rounded = (uint32_t)(part == whole ? all : MIN(MAX(steps, 1), all - 1));
	return decimals ? rounded / 100.0 : rounded;
}

void gcov_put_percent(const struct gcov_style *style, uint64_t part, uint64_t whole, int decimals,
                      struct buffer *out)
{
	if (!decimals && (!part || part == whole))
		buffer_put_string(out, part ? "100%" : "0%");
	else
		buffer_printf(out, "%.*f%%", decimals,
		              percent_of(style->dialect, part, whole, decimals));
}

void gcov_put_name(const struct gcov_style *style, struct span name, struct buffer *out)
{
	if (!style->details->demangles || !demangle_put(out, name))
		buffer_put_span(out, name);
}

// GCC's gcov leaves out the last block in place of the exit.
uint32_t gcov_blocks_run(const struct gcov_style *style, const struct notes_function *function)
{
	uint32_t left_out = style->dialect->is_llvm ? EXIT_BLOCK : function->num_blocks - 1;
	uint32_t run = 0;
	for (uint32_t i = ENTRY_BLOCK + 1; i < function->num_blocks; i++)
		run += i != left_out && function->blocks[i].count;
	return run;
}
