#include "report/gcda/gcda.h"

#include "io/path.h"
#include "io/text.h"
#include <inttypes.h>

#define NAME_WIDTH 36

enum hotness { ZERO, COLD, HOT, HOTNESS_LEVELS };

// Each is a part of a whole profile's sum.
struct shares {
	double overlap, of[2];
};

struct comparison {
	const struct gcda_overlap_options *options;
	struct buffer *out;
	struct gcda_totals totals[2];
	struct shares all, listed;
	size_t files[2], paired;
	size_t by_hotness[HOTNESS_LEVELS][3]; // In the first profile, in the second, and in common.
};

static void shares_add(struct shares *sum, struct shares more)
{
	sum->overlap += more.overlap;
	sum->of[0] += more.of[0];
	sum->of[1] += more.of[1];
}

static enum hotness hotness_of(const struct comparison *c, size_t side,
                               const struct gcda_file *file)
{
	int64_t max = file ? gcda_file_totals(file).max : 0;
	if (!max)
		return ZERO;
	double limit = (double)c->totals[side].sum * c->options->hot_threshold;
	return limit >= 0x1p63 || (limit > 0 && max <= (int64_t)limit) ? COLD : HOT;
}

static void put_name(const struct comparison *c, const char *path)
{
	CLEANUP(buffer_free) struct buffer name = {0};
	if (c->options->full_names)
		buffer_put_string(&name, "./");
	text_put_printable(&name, span_of(c->options->full_names ? path : path_file_name(path)));
	buffer_printf(c->out, "%*s", NAME_WIDTH, buffer_string(&name));
}

// A side's file is NULL if the other has no partner.
static struct shares compare_function(const struct comparison *c,
                                      const struct gcda_file *const files[2], size_t index)
{
	struct gcda_counters arcs[2] = {0};
	for (size_t side = 0; side < 2; side++) {
		if (files[side])
			arcs[side] = gcda_arcs(files[side], &files[side]->functions[index]);
		if (!arcs[side].values)
			arcs[side].count = 0;
	}
	struct shares sum = {0};
	bool ran = false, is_hot = false;
	for (size_t i = 0; i < MAX(arcs[0].count, arcs[1].count); i++) {
		struct shares one = {0};
		for (size_t side = 0; side < 2; side++) {
			int64_t value = i < arcs[side].count ? arcs[side].values[i] : 0;
			if (value && c->totals[side].sum)
				one.of[side] = (double)value / (double)c->totals[side].sum;
			ran |= value != 0;
			is_hot |= one.of[side] >= c->options->hot_threshold;
		}
		one.overlap = MIN(one.of[0], one.of[1]);
		shares_add(&sum, one);
	}
	if (c->options->functions && files[0] && files[1] && ran &&
	    (is_hot || !c->options->hot_only)) {
		const struct gcda_function *function = &files[0]->functions[index];
		if (!function->counters)
			function = &files[1]->functions[index];
		buffer_printf(c->out,
		              "   \tfunc_id=%10" PRId32 " \toverlap =%6.5f%% (%5.5f%% %5.5f%%)\n",
		              (int32_t)function->ident, sum.overlap * 100, sum.of[0] * 100,
		              sum.of[1] * 100);
	}
	return sum;
}

static void put_shares(struct buffer *out, struct shares shares)
{
	buffer_printf(out, "  overlap = %6.2f%% (%5.2f%% %5.2f%%)\n", shares.overlap * 100,
	              shares.of[0] * 100, shares.of[1] * 100);
}

// Returns the hotness of the hotter side.
static enum hotness count_files(struct comparison *c, const struct gcda_file *const files[2])
{
	enum hotness hotness[2];
	for (size_t side = 0; side < 2; side++) {
		hotness[side] = hotness_of(c, side, files[side]);
		c->files[side] += files[side] != NULL;
		c->by_hotness[hotness[side]][side] += files[side] != NULL;
	}
	enum hotness hotter = MAX(hotness[0], hotness[1]);
	bool is_paired = files[0] && files[1];
	c->paired += is_paired;
	c->by_hotness[hotter][2] += hotter == HOT || (is_paired && hotness[0] == hotness[1]);
	return hotter;
}

static void compare_files(struct comparison *c, const char *path, const struct gcda_file *first,
                          const struct gcda_file *second)
{
	const struct gcda_file *const files[2] = {first, second};
	enum hotness hotness = count_files(c, files);
	if (hotness == ZERO && first && second)
		return;
	if (c->options->functions) {
		buffer_put_string(c->out, "\n   processing ");
		put_name(c, path);
		buffer_put_string(c->out, ":\n");
	}
	struct shares sum = {0};
	for (size_t i = 0; i < (first ? first : second)->num_functions; i++)
		shares_add(&sum, compare_function(c, files, i));
	shares_add(&c->all, sum);
	if (c->options->objects && (hotness == HOT || !c->options->hot_only)) {
		buffer_put_string(c->out, "   obj=");
		put_name(c, path);
		put_shares(c->out, sum);
		shares_add(&c->listed, sum);
	}
}

static void put_statistics(const struct comparison *c)
{
	static const char *const labels[] = {[ZERO] = "zero", [COLD] = "cold", [HOT] = "hot"};
	struct buffer *out = c->out;
	if (c->options->objects) {
		buffer_printf(out, "   SUM:%*s", NAME_WIDTH, "");
		put_shares(out, c->listed);
	}
	buffer_put_string(out, "  Statistics:\n"
	                       "                    profile1_#     profile2_#       overlap_#\n");
	buffer_printf(out, "    gcda files:  %12zu\t%12zu\t%12zu\n", c->files[0], c->files[1],
	              c->paired);
	buffer_printf(out, "  unique files:  %12zu\t%12zu\n", c->files[0] - c->paired,
	              c->files[1] - c->paired);
	for (size_t hotness = HOTNESS_LEVELS; hotness--;) {
		const size_t *row = c->by_hotness[hotness];
		buffer_printf(out, "%8s files:  %12zu\t%12zu\t%12zu\n", labels[hotness], row[0],
		              row[1], row[2]);
	}
	buffer_printf(out, "       sum_all:  %12" PRId64 "\t%12" PRId64 "\n", c->totals[0].sum,
	              c->totals[1].sum);
	buffer_printf(out, "       run_max:  %12" PRId64 "\t%12" PRId64 "\n", c->totals[0].max,
	              c->totals[1].max);
	buffer_printf(out, "\nProgram level overlap result is %3.2f%%\n\n", c->all.overlap * 100);
}

void gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                  const struct gcda_overlap_options *options, struct buffer *out)
{
	struct comparison c = {options, out, {gcda_tree_totals(first), gcda_tree_totals(second)}};
	for (size_t i = 0, j = 0; i < first->count || j < second->count;) {
		const struct gcda_object *a = &first->objects[i], *b = &second->objects[j];
		int order = i == first->count    ? 1
		            : j == second->count ? -1
		                                 : strcmp(a->path, b->path);
		if (!order && a->file.num_functions == b->file.num_functions) {
			compare_files(&c, a->path, &a->file, &b->file);
		} else {
			if (order <= 0)
				compare_files(&c, a->path, &a->file, NULL);
			if (order >= 0)
				compare_files(&c, b->path, NULL, &b->file);
		}
		i += order <= 0;
		j += order >= 0;
	}
	put_statistics(&c);
}
