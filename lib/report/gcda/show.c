#include "report/gcda/gcda.h"

#include "algo/sort.h"
#include "algo/span_set.h"
#include "format/gcda/gcda.h"
#include "io/text.h"
#include <inttypes.h>

struct place {
	const struct gcda_object *object;
	const struct gcda_function *function;
};

typedef VECTOR(struct place) places;

// Sums by label, in the order of first appearance.
struct label_counts {
	struct span_set labels;
	VECTOR(uint64_t) sums;
	struct arena arena;
};

static void label_counts_free(struct label_counts *counts)
{
	span_set_free(&counts->labels);
	vector_free(&counts->sums);
	arena_free(&counts->arena);
}

static void count_label(struct label_counts *counts, const char *label, uint64_t amount)
{
	uint32_t index = span_set_intern(&counts->labels, span_of(label), &counts->arena);
	if (index == counts->sums.count)
		*vector_push(&counts->sums) = 0;
	counts->sums.items[index] += amount;
}

static void find_linked_functions(const struct gcda_tree *tree, places *found)
{
	for (size_t i = 0; i < tree->count; i++) {
		const struct gcda_object *object = &tree->objects[i];
		for (size_t f = 0; f < object->file.num_functions; f++)
			if (object->file.functions[f].counters)
				*vector_push(found) =
					(struct place){object, &object->file.functions[f]};
	}
}

static struct gcda_totals totals_at(struct place place)
{
	return gcda_function_totals(&place.object->file, place.function);
}

static void put_name(struct buffer *out, const struct gcda_function *function)
{
	if (function->name.size)
		text_put_printable(out, function->name);
	else
		buffer_printf(out, "#%" PRIu32, function->ident);
}

static void put_place(struct buffer *out, struct place place)
{
	put_name(out, place.function);
	buffer_put_string(out, " (");
	text_put_printable(out, span_of(place.object->path));
	buffer_put_char(out, ')');
}

// Sites of several values are parted by semicolons.
static void put_values(struct buffer *out, enum gcda_rule rule,
                       const struct gcda_counters *counters)
{
	if (!counters->values) {
		buffer_printf(out, "[0 x %zu]\n", counters->count);
		return;
	}
	size_t width = gcda_site_width(rule);
	buffer_put_char(out, '[');
	for (size_t at = 0, next_site = 0; at < counters->count; at++) {
		bool starts_site = at == next_site;
		if (starts_site)
			next_site += width ? width : gcda_listed_width(counters->values + at);
		if (at)
			buffer_put_string(out, starts_site && width != 1 ? "; " : ", ");
		buffer_printf(out, "%" PRId64, counters->values[at]);
	}
	buffer_put_string(out, "]\n");
}

static void put_function(struct buffer *out, struct place place, bool with_counts)
{
	const struct gcda_function *function = place.function;
	const struct gcda_file *file = &place.object->file;
	buffer_put_string(out, "  ");
	put_place(out, place);
	buffer_put_string(out, ":\n");
	if (function->source.size) {
		buffer_put_string(out, "    Source: ");
		text_put_printable(out, function->source);
		buffer_printf(out, ":%" PRIu32 "\n", function->line);
	}
	struct gcda_totals totals = totals_at(place);
	buffer_printf(out,
	              "    Ident: %" PRIu32 "\n    Checksums: 0x%08" PRIx32 " (lines), 0x%08" PRIx32
	              " (control flow)\n    Arc counters: %zu\n    Maximum arc count: %" PRId64
	              "\n    Total arc count: %" PRId64 "\n",
	              function->ident, function->line_checksum, function->cfg_checksum,
	              gcda_arcs(file, function).count, totals.max, totals.sum);
	for (size_t k = 0; with_counts && k < file->num_kinds; k++) {
		if (!function->counters[k].count)
			continue;
		buffer_printf(out, "    %s: ", file->kinds[k]->name);
		put_values(out, file->kinds[k]->rule, &function->counters[k]);
	}
}

static void put_functions(struct output *out, const places *all,
                          const struct gcda_show_options *options)
{
	CLEANUP(buffer_free) struct buffer name = {0};
	size_t shown = 0;
	buffer_put_string(&out->pending, "Counters:\n");
	for (size_t i = 0; i < all->count; i++) {
		name.size = 0;
		put_name(&name, all->items[i].function);
		if (options->function && !options->all_functions &&
		    !span_contains(buffer_span(&name), span_of(options->function)))
			continue;
		put_function(&out->pending, all->items[i], options->counts);
		output_drain(out);
		shown++;
	}
	buffer_printf(&out->pending, "Functions shown: %zu\n", shown);
}

static void put_files(struct buffer *out, const struct gcda_tree *tree)
{
	CLEANUP(label_counts_free) struct label_counts versions = {0};
	uint64_t runs = 0;
	for (size_t i = 0; i < tree->count; i++) {
		count_label(&versions, gcda_producer(&tree->objects[i].file).text, 1);
		runs = MAX(runs, gcda_runs(&tree->objects[i].file));
	}
	buffer_printf(out, "Files: %zu\n", tree->count);
	for (size_t i = 0; i < versions.sums.count; i++) {
		buffer_printf(out, "Version: %s", versions.labels.list.items[i].data);
		if (versions.sums.count > 1)
			buffer_printf(out, " (%" PRIu64 " of the files)", versions.sums.items[i]);
		buffer_put_char(out, '\n');
	}
	buffer_printf(out, "Runs: %" PRIu64 "\n", runs);
}

static void put_totals(struct buffer *out, const struct gcda_tree *tree, const places *all)
{
	CLEANUP(label_counts_free) struct label_counts kinds = {0};
	size_t ran = 0;
	for (size_t i = 0; i < all->count; i++) {
		struct place place = all->items[i];
		ran += totals_at(place).max > 0;
		for (size_t k = 0; k < place.object->file.num_kinds; k++)
			count_label(&kinds, place.object->file.kinds[k]->name,
			            place.function->counters[k].count);
	}
	struct gcda_totals totals = gcda_tree_totals(tree);
	buffer_printf(out,
	              "Total functions: %zu\nFunctions that ran: %zu\nMaximum arc count: %" PRId64
	              "\nTotal arc count: %" PRId64 "\nCounters by kind:\n",
	              all->count, ran, totals.max, totals.sum);
	for (size_t i = 0; i < kinds.sums.count; i++)
		buffer_printf(out, "  %s: %" PRIu64 "\n", kinds.labels.list.items[i].data,
		              kinds.sums.items[i]);
}

static void put_hottest(struct output *out, const places *all, uint64_t wanted)
{
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(all->count, sizeof *order);
	for (size_t i = 0; i < all->count; i++)
		order[i] = (struct sort_item){~(uint64_t)totals_at(all->items[i]).max, (uint32_t)i};
	sort_by_key(order, all->count);
	size_t count = (size_t)MIN(wanted, all->count);
	buffer_printf(&out->pending, "Top %zu functions with the largest arc counts:\n", count);
	for (size_t i = 0; i < count; i++) {
		buffer_put_string(&out->pending, "  ");
		put_place(&out->pending, all->items[order[i].index]);
		buffer_printf(&out->pending, ", max count = %" PRIu64 "\n", ~order[i].key);
		output_drain(out);
	}
}

void gcda_show(const struct gcda_tree *tree, const struct gcda_show_options *options,
               struct output *out)
{
	CLEANUP(vector_free) places all = {0};
	find_linked_functions(tree, &all);
	if (options->all_functions || options->function || options->counts)
		put_functions(out, &all, options);
	put_files(&out->pending, tree);
	put_totals(&out->pending, tree, &all);
	if (options->top_n)
		put_hottest(out, &all, options->top_n);
}
