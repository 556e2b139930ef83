#include "report/instr/instr.h"

#include "model/instr/summary.h"
#include "report/instr/internal.h"
#include <inttypes.h>

struct ranked {
	struct span name;
	uint64_t largest;
};

typedef VECTOR(struct ranked) ranking;

struct piece {
	struct record_printer printer;
	struct instr_summary summary;
	struct histogram *histogram; // Only if the report has cutoffs.
	uint64_t shown, below_cutoff;
	size_t first_shown_at; // In the printer's text.
	ranking ranked;
	bool ranking_is_full; // Then only a counter above the least ranked one can get in.
	uint64_t least_ranked;
};

struct instr_show {
	const struct instr_show_options *options;
	const struct instr_file *file;
	const struct instr_names *names;
	struct span function;
	size_t num_pieces;
	struct piece total, pieces[];
};

bool instr_show_needs_names(const struct instr_show_options *options)
{
	return options->as_text || options->traces || options->value_kinds[VALUE_CALL_TARGET] ||
	       options->value_kinds[VALUE_VTABLE];
}

static void init_piece(const struct instr_show *show, struct piece *piece)
{
	piece->printer = (struct record_printer){show->options, show->names,
	                                         show->file->profile.flags & INSTR_IR};
	if (show->options->hot_functions || show->options->detailed_summary)
		piece->histogram = memory_zeroed(1, sizeof *piece->histogram);
}

struct instr_show *instr_show_new(const struct instr_show_options *options,
                                  const struct instr_file *file, const struct instr_names *names,
                                  size_t num_pieces)
{
	struct instr_show *show =
		memory_zeroed(1, sizeof *show + num_pieces * sizeof *show->pieces);
	*show = (struct instr_show){options, file, names,
	                            span_of(options->function ? options->function : ""),
	                            num_pieces};
	init_piece(show, &show->total);
	return show;
}

// Largest first; equal ones keep the order of the file.
static void sort_and_cut(ranking *ranked, uint64_t most)
{
	CLEANUP(memory_release)
	struct sort_item *items = memory_alloc(ranked->count, sizeof *items);
	for (uint32_t i = 0; i < ranked->count; i++)
		items[i] = (struct sort_item){~ranked->items[i].largest, i};
	sort_by_key(items, ranked->count);
	ranking sorted = {0};
	for (size_t i = 0; i < MIN(ranked->count, most); i++)
		*vector_push(&sorted) = ranked->items[items[i].index];
	vector_free(ranked);
	*ranked = sorted;
}

static inline void rank(const struct instr_show_options *options, struct piece *piece,
                        struct ranked entry)
{
	if (!options->hot_functions &&
	    (!options->top_n || (piece->ranking_is_full && entry.largest <= piece->least_ranked)))
		return;
	*vector_push(&piece->ranked) = entry;
	if (options->hot_functions || piece->ranked.count / 2 < options->top_n)
		return;
	sort_and_cut(&piece->ranked, options->top_n);
	piece->ranking_is_full = true;
	piece->least_ranked = piece->ranked.items[piece->ranked.count - 1].largest;
}

static inline bool is_selected(const struct instr_show *show, const struct instr_record *record)
{
	return show->options->all_functions ||
	       (show->function.size && record->name_size >= show->function.size &&
	        span_contains(instr_name(record), show->function));
}

static void print_record(struct piece *piece, const struct instr_record *record)
{
	if (!piece->shown++)
		piece->first_shown_at = piece->printer.text.size;
	record_printer_put(&piece->printer, record);
}

static void put_below_cutoff(struct buffer *out, const struct instr_record *record,
                             uint64_t largest)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < record->num_counters; i++)
		sum += record->counters[i];
	buffer_put_string(out, "  ");
	buffer_put_span(out, instr_name(record));
	buffer_printf(out, ": (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", largest, sum);
}

// Gives the record's largest counter.
static inline uint64_t add_to_summary(struct piece *piece, const struct instr_record *record)
{
	if (!instr_is_known_zero(record) || piece->histogram)
		return instr_summary_add(&piece->summary, piece->histogram, record->counters,
		                         record->num_counters);
	piece->summary.functions++;
	piece->summary.counters += record->num_counters;
	return 0;
}

static inline void add_record(const struct instr_show *show, struct piece *piece,
                              const struct instr_record *record)
{
	const struct instr_show_options *options = show->options;
	struct buffer *out = &piece->printer.text;
	bool selected = is_selected(show, record), is_pseudo = instr_has_pseudo_count(record);
	if (options->as_text && selected) {
		instr_text_put_record(out, record, show->names, VALUE_KINDS);
		return;
	}
	uint64_t largest = is_pseudo ? INSTR_PSEUDO_HOT : add_to_summary(piece, record);
	if (options->covered) {
		if (largest) {
			buffer_put_span(out, instr_name(record));
			buffer_put_char(out, '\n');
		}
	} else if (!is_pseudo && largest < options->value_cutoff) {
		piece->below_cutoff++;
		if (options->list_below_cutoff)
			put_below_cutoff(out, record, largest);
	} else if (is_pseudo || !options->list_below_cutoff) {
		if (!is_pseudo)
			rank(options, piece, (struct ranked){instr_name(record), largest});
		if (selected)
			print_record(piece, record);
	}
}

void instr_show_piece(struct instr_show *show, size_t index, const struct instr_record *records,
                      size_t count)
{
	struct piece piece = {0};
	init_piece(show, &piece);
	uint64_t flags = show->file->profile.flags;
	for (size_t i = 0; i < count; i++)
		if (instr_is_in_set(&records[i], flags, show->options->context_sensitive))
			add_record(show, &piece, &records[i]);
	show->pieces[index] = piece;
}

static void join_piece(struct instr_show *show, const struct piece *piece, struct output *out)
{
	struct piece *total = &show->total;
	struct span text = buffer_span(&piece->printer.text);
	if (piece->shown && !total->shown) {
		output_write(out, (struct span){text.data, piece->first_shown_at});
		buffer_put_string(&out->pending, "Counters:\n");
		text = span_from(text, piece->first_shown_at);
	}
	output_write(out, text);
	total->shown += piece->shown;
	total->below_cutoff += piece->below_cutoff;
	instr_summary_join(&total->summary, &piece->summary);
	if (piece->histogram)
		histogram_join(total->histogram, piece->histogram);
	record_printer_join_statistics(&total->printer, &piece->printer);
	for (size_t i = 0; i < piece->ranked.count; i++)
		rank(show->options, total, piece->ranked.items[i]);
}

static void put_summary(const struct instr_show *show, struct buffer *out)
{
	const struct piece *total = &show->total;
	const struct instr_summary *summary = &total->summary;
	uint64_t flags = show->file->profile.flags, cutoff = show->options->value_cutoff;
	if (flags & INSTR_IR)
		buffer_printf(out,
		              "Instrumentation level: IR  entry_first = %d  "
		              "instrument_loop_entries = %d\n",
		              !!(flags & INSTR_ENTRY_FIRST), !!(flags & INSTR_LOOP_ENTRIES));
	else
		buffer_put_string(out, "Instrumentation level: Front-end\n");
	if (show->options->all_functions || show->function.size)
		buffer_printf(out, "Functions shown: %" PRIu64 "\n", total->shown);
	buffer_printf(out,
	              "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64 "\n"
	              "Maximum internal block count: %" PRIu64 "\nTotal number of blocks: %" PRIu64
	              "\n"
	              "Total count: %" PRIu64 "\n",
	              summary->functions, summary->largest_first, summary->largest_other,
	              summary->counters, summary->total);
	if (cutoff)
		buffer_printf(
			out,
			"Number of functions with maximum count (< %" PRIu64 "): %" PRIu64 "\n"
			"Number of functions with maximum count (>= %" PRIu64 "): %" PRIu64 "\n",
			cutoff, total->below_cutoff, cutoff,
			summary->functions - total->below_cutoff);
}

static void put_top(const ranking *ranked, uint64_t top_n, struct buffer *out)
{
	buffer_printf(out, "Top %" PRIu64 " functions with the largest internal block counts: \n",
	              top_n);
	for (size_t i = 0; i < MIN(ranked->count, top_n); i++) {
		buffer_put_string(out, "  ");
		buffer_put_span(out, ranked->items[i].name);
		buffer_printf(out, ", max count = %" PRIu64 "\n", ranked->items[i].largest);
	}
}

static void put_hot(const ranking *ranked, const struct summary_row *rows, struct buffer *out)
{
	while (rows->cutoff < SUMMARY_HOT_CUTOFF)
		rows++;
	buffer_printf(out, "# Hot count threshold: %" PRIu64 "\n", rows->min_count);
	for (size_t i = 0; i < ranked->count && ranked->items[i].largest >= rows->min_count; i++) {
		buffer_put_span(out, ranked->items[i].name);
		buffer_put_char(out, '\n');
	}
}

static void put_cutoffs(const struct summary_row *rows, size_t count, uint64_t counters,
                        struct buffer *out)
{
	buffer_put_string(out, "Detailed summary:\n");
	for (size_t i = 0; i < count; i++)
		buffer_printf(out,
		              "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
		              " account for %.6g%% of the total counts.\n",
		              rows[i].num_counts,
		              counters ? 100.0 * (double)rows[i].num_counts / (double)counters : 0,
		              rows[i].min_count, (double)rows[i].cutoff / 10000.0);
}

static void put_binary_ids(const struct instr_file *file, struct buffer *out)
{
	if (file->encoding == INSTR_INDEXED || file->profile.num_binary_ids)
		buffer_put_string(out, "Binary IDs: \n");
	for (size_t i = 0; i < file->profile.num_binary_ids; i++) {
		buffer_put_hex(out, file->profile.binary_ids[i]);
		buffer_put_char(out, '\n');
	}
}

static void put_traces(const struct instr_profile *profile, const struct instr_names *names,
                       struct buffer *out)
{
	buffer_printf(out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n",
	              profile->num_traces, profile->traces_seen);
	for (size_t i = 0; i < profile->num_traces; i++) {
		const struct instr_trace *trace = &profile->traces[i];
		buffer_printf(out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n",
		              i, trace->weight, trace->length);
		for (size_t k = 0; k < trace->length; k++) {
			buffer_put_string(out, "    ");
			buffer_put_span(out, instr_names_find(names, trace->name_refs[k]));
			buffer_put_char(out, '\n');
		}
	}
}

static void put_closing_parts(struct instr_show *show, struct buffer *out)
{
	const struct instr_show_options *options = show->options;
	struct piece *total = &show->total;
	CLEANUP(memory_release)
	struct summary_row *rows = memory_zeroed(options->num_cutoffs, sizeof *rows);
	if (total->histogram)
		histogram_rows(total->histogram, total->summary.total, options->cutoffs,
		               options->num_cutoffs, rows);
	sort_and_cut(&total->ranked, UINT64_MAX);
	put_summary(show, out);
	if (options->top_n)
		put_top(&total->ranked, options->top_n, out);
	if (options->hot_functions)
		put_hot(&total->ranked, rows, out);
	if (total->shown)
		record_printer_put_statistics(&total->printer, out);
	if (options->detailed_summary)
		put_cutoffs(rows, options->num_cutoffs, total->summary.counters, out);
	if (options->binary_ids)
		put_binary_ids(show->file, out);
	if (options->profile_version)
		buffer_printf(out, "Profile version: %" PRIu32 "\n", show->file->version);
	if (options->traces)
		put_traces(&show->file->profile, show->names, out);
}

bool instr_show_finish(struct instr_show *show, struct output *out, struct error *err)
{
	const struct instr_show_options *options = show->options;
	if (options->hot_functions &&
	    options->cutoffs[options->num_cutoffs - 1] < SUMMARY_HOT_CUTOFF)
		return error_set(err, ERROR_USAGE, "--hot-func-list needs a cutoff of at least %d",
		                 SUMMARY_HOT_CUTOFF);
	if (options->list_below_cutoff && !options->as_text)
		buffer_printf(&out->pending,
		              "The list of functions with the maximum counter less than %" PRIu64
		              ":\n",
		              options->value_cutoff);
	if (options->as_text && show->total.printer.is_ir)
		buffer_put_string(&out->pending, ":ir\n");
	for (size_t i = 0; i < show->num_pieces; i++)
		join_piece(show, &show->pieces[i], out);
	if (!options->as_text && !options->covered)
		put_closing_parts(show, &out->pending);
	return true;
}

static void free_piece(struct piece *piece)
{
	record_printer_free(&piece->printer);
	if (piece->histogram)
		histogram_free(piece->histogram);
	memory_free(piece->histogram);
	vector_free(&piece->ranked);
}

void instr_show_release(struct instr_show **show)
{
	if (!*show)
		return;
	for (size_t i = 0; i < (*show)->num_pieces; i++)
		free_piece(&(*show)->pieces[i]);
	free_piece(&(*show)->total);
	memory_free(*show);
}
