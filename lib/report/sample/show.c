// The parts of show that concern a profile as a whole.
#include "hash/md5.h"
#include "report/sample/internal.h"
#include <inttypes.h>

static void show_symbols(const struct sample_profile *profile, struct output *out)
{
	buffer_put_string(&out->pending, "======== Dump profile symbol list ========\n");
	for (size_t i = 0; i < profile->symbols.count; i++) {
		buffer_put_span(&out->pending, profile->symbols.items[i]->text);
		buffer_put_char(&out->pending, '\n');
		output_drain(out);
	}
}

static void show_summary(const struct sample_summary *summary, struct output *out)
{
	buffer_printf(&out->pending,
	              "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
	              "\nMaximum internal block count: 0\nTotal number of blocks: %" PRIu64
	              "\nTotal count: %" PRIu64 "\nDetailed summary:\n",
	              summary->num_functions, summary->max_head, summary->num_counts,
	              summary->total);
	for (const struct summary_row *row = summary->rows; row < summary->rows + summary->num_rows;
	     row++) {
		float blocks = summary->num_counts ? 100.0F * (float)row->num_counts /
		                                             (float)summary->num_counts
		                                   : 0;
		float cutoff = (float)row->cutoff / SUMMARY_SCALE * 100;
		buffer_printf(&out->pending,
		              "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
		              " account for %.6g%% of the total counts.\n",
		              row->num_counts, (double)blocks, row->min_count, (double)cutoff);
	}
}

struct hot_root {
	const struct sample_root *root;
	uint64_t max;
};

static const size_t hot_columns[] = {0, 24, 42, 58};

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? (double)part * 100 / (double)whole : 0;
}

static void put_hot_row(struct hot_root hot, const struct sample_profile *profile, uint64_t total,
                        struct sample_row row)
{
	const struct sample_function *function = &hot.root->function;
	buffer_printf(sample_row_cell(row, hot_columns[0]), "%" PRIu64 " (%.2f%%)", function->total,
	              percent(function->total, total));
	buffer_put_decimal(sample_row_cell(row, hot_columns[1]), hot.max);
	buffer_put_decimal(sample_row_cell(row, hot_columns[2]),
	                   sample_entries(function, profile->traits.contexts));
	sample_put_key(sample_row_cell(row, hot_columns[3]), hot.root);
}

static void show_hot(const struct sample_profile *profile, uint64_t most, struct output *out)
{
	static const char *const titles[] = {"Total sample (%)", "Max sample", "Entry sample",
	                                     "Function name"};
	uint64_t threshold = sample_threshold_of(&profile->summary,
	                                         (struct sample_threshold){SUMMARY_HOT_CUTOFF});
	uint64_t total = 0, hot_total = 0;
	CLEANUP(vector_free) VECTOR(struct hot_root) hot = {0};
	for (size_t i = 0; i < profile->roots.count; i++) {
		const struct sample_root *root = &profile->roots.items[i];
		uint64_t max = sample_tally_tree(&root->function, threshold).max;
		total += root->function.total;
		if (max >= threshold) {
			*vector_push(&hot) = (struct hot_root){root, max};
			hot_total += root->function.total;
		}
	}
	buffer_printf(&out->pending,
	              "%zu out of %zu functions with profile (%.2f%%) are considered hot functions "
	              "(max sample >= %" PRIu64 ").\n%" PRIu64 " out of %" PRIu64
	              " profile counts (%.2f%%) are from hot functions.\n",
	              hot.count, profile->roots.count, percent(hot.count, profile->roots.count),
	              threshold, hot_total, total, percent(hot_total, total));
	struct sample_row row = sample_row_begin(&out->pending);
	for (size_t i = 0; i < COUNT_OF(titles); i++)
		buffer_put_string(sample_row_cell(row, hot_columns[i]), titles[i]);
	buffer_put_char(row.out, '\n');
	for (size_t i = 0; i < hot.count && (!most || i < most); i++) {
		row = sample_row_begin(&out->pending);
		put_hot_row(hot.items[i], profile, total, row);
		buffer_put_char(row.out, '\n');
		output_drain(out);
	}
}

// The root without a context that has that name or its hash; zeroed if there is none.
static struct sample_root find_root(const struct sample_profile *profile, struct span name)
{
	uint64_t hash = md5_name(name);
	for (size_t i = 0; !profile->traits.contexts && i < profile->roots.count; i++) {
		const struct sample_name *candidate = profile->roots.items[i].function.name;
		if (span_equal(candidate->text, name) ||
		    (candidate->is_hash && candidate->hash == hash))
			return profile->roots.items[i];
	}
	return (struct sample_root){0};
}

void sample_show(const struct sample_profile *profile, const struct sample_show_options *options,
                 struct pool *pool, struct output *out)
{
	struct span wanted = span_of(options->function ? options->function : "");
	struct sample_root exact =
		wanted.size ? find_root(profile, wanted) : (struct sample_root){0};
	if (options->demangles)
		sample_names_demangle(profile->names);
	// A demangled name is hard to give in full, so any part of it selects.
	CLEANUP(vector_free) sample_root_list chosen = {0};
	for (size_t i = 0; wanted.size && options->demangles && i < profile->roots.count; i++)
		if (span_contains(profile->roots.items[i].function.name->text, wanted))
			*vector_push(&chosen) = profile->roots.items[i];
	if (!chosen.count)
		*vector_push(&chosen) = exact;
	sample_show_trees(wanted.size ? &chosen : &profile->roots, options->as_json, pool, out);
	if (options->symbols)
		show_symbols(profile, out);
	if (options->summary)
		show_summary(&profile->summary, out);
	if (options->hot_functions || options->top_n)
		show_hot(profile, options->top_n, out);
}

static const char *section_name(uint64_t type)
{
	static const char *const names[] = {
		[0] = "InvalidSection",
		[SECTION_SUMMARY] = "ProfileSummarySection",
		[SECTION_NAMES] = "NameTableSection",
		[SECTION_SYMBOLS] = "ProfileSymbolListSection",
		[SECTION_OFFSETS] = "FuncOffsetTableSection",
		[SECTION_METADATA] = "FunctionMetadata",
		[SECTION_CONTEXTS] = "CSNameTableSection",
		[SECTION_FUNCTIONS] = "LBRProfileSection",
	};
	return type < COUNT_OF(names) && names[type] ? names[type] : "UnknownSection";
}

static void put_flags(const struct sample_section *section, struct buffer *out)
{
	struct sample_section shown = *section;
	if (shown.type == SECTION_NAMES && shown.flags & NAMES_FIXED_WIDTH)
		shown.flags &= ~NAMES_HASHED;
	const char *separator = "";
	for (const struct sample_section_flag *row = sample_section_flags; row->flag; row++) {
		if (row->word && sample_section_has(&shown, row)) {
			buffer_printf(out, "%s%s", separator, row->word);
			separator = ",";
		}
	}
}

void sample_show_sections(const sample_section_list *sections, struct output *out)
{
	uint64_t total = 0, end = 0;
	for (size_t i = 0; i < sections->count; i++) {
		const struct sample_section *section = &sections->items[i];
		buffer_printf(&out->pending,
		              "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {",
		              section_name(section->type), section->offset, section->size);
		put_flags(section, &out->pending);
		buffer_put_string(&out->pending, "}\n");
		total += section->size;
		end = MAX(end, section->offset + section->size);
	}
	buffer_printf(&out->pending,
	              "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64
	              "\nFile Size: %" PRIu64 "\n",
	              sections->items->offset, total, end);
}
