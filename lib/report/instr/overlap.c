#include "report/instr/instr.h"

#include "io/text.h"
#include <inttypes.h>

#define MEASURES (1 + VALUE_KINDS)
#define EXACT_BELOW 0x1p53

static double measure(const struct instr_measures *measures, size_t index)
{
	return index ? measures->values[index - 1] : measures->edges;
}

// A record's sums wrap at 2^64, as LLVM's do.
void instr_measures_add_record(struct instr_measures *sums, const struct instr_record *record)
{
	uint64_t edges = 0;
	for (size_t i = 0; !instr_is_known_zero(record) && i < record->num_counters; i++)
		edges += record->counters[i];
	sums->edges += (double)edges;
	if (!record->extras || !record->extras->sites)
		return;
	const struct instr_site *site = record->extras->sites;
	for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
		uint64_t sum = 0;
		for (size_t left = record->extras->num_sites[kind]; left; left--, site++)
			for (size_t i = 0; i < site->count; i++)
				sum += site->values[i].count;
		sums->values[kind] += (double)sum;
	}
}

void instr_measures_join(struct instr_measures *sums, const struct instr_measures *more)
{
	sums->edges += more->edges;
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		sums->values[kind] += more->values[kind];
}

bool instr_measures_are_exact(const struct instr_measures *sums)
{
	for (size_t i = 0; i < MEASURES; i++)
		if (measure(sums, i) >= EXACT_BELOW)
			return false;
	return true;
}

static inline double fraction(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static inline double shared_fraction(uint64_t base, uint64_t test, double base_sum, double test_sum)
{
	if (!base || !test)
		return 0;
	double of_base = fraction((double)base, base_sum),
	       of_test = fraction((double)test, test_sum);
	return MIN(of_base, of_test);
}

// Repeats of a value pair off one to one: the test's as they come, the base's by falling count.
static double score_site(struct instr_overlap_piece *piece, struct instr_site base,
                         struct instr_site test, double base_sum, double test_sum)
{
	if (!base.count || !test.count)
		return 0;
	vector_reserve(&piece->base_values, base.count);
	vector_reserve(&piece->test_values, test.count);
	struct sort_item *left = piece->base_values.items, *right = piece->test_values.items;
	for (uint32_t i = 0; i < base.count; i++)
		left[i] = (struct sort_item){~base.values[i].count, i};
	sort_by_key(left, base.count);
	for (uint32_t i = 0; i < base.count; i++)
		left[i].key = base.values[left[i].index].value;
	sort_by_key(left, base.count);
	for (uint32_t i = 0; i < test.count; i++)
		right[i] = (struct sort_item){test.values[i].value, i};
	sort_by_key(right, test.count);

	double score = 0;
	for (size_t b = 0, t = 0; b < base.count && t < test.count;) {
		int order = compare_u64(left[b].key, right[t].key);
		if (!order)
			score += shared_fraction(base.values[left[b].index].count,
			                         test.values[right[t].index].count, base_sum,
			                         test_sum);
		b += order <= 0;
		t += order >= 0;
	}
	return score;
}

// The sums are those of the program, or those of the two records.
static void add_score(struct instr_measures *score, struct instr_overlap_piece *piece,
                      const struct instr_record *base, const struct instr_record *test,
                      const struct instr_measures *base_sums,
                      const struct instr_measures *test_sums)
{
	double edges = 0;
	for (size_t i = 0; i < test->num_counters; i++)
		edges += shared_fraction(base->counters[i], test->counters[i], base_sums->edges,
		                         test_sums->edges);
	score->edges += edges;
	for (enum instr_value_kind kind = 0; test->extras && kind < VALUE_KINDS; kind++)
		for (size_t i = 0; i < instr_num_sites(test, kind); i++)
			score->values[kind] += score_site(
				piece, instr_site_at(base, kind, i), instr_site_at(test, kind, i),
				base_sums->values[kind], test_sums->values[kind]);
}

static void put_measures(struct buffer *out, const struct instr_overlap_piece *total,
                         const struct instr_measures *base_sums,
                         const struct instr_measures *test_sums)
{
	static const char *const titles[MEASURES] = {"Edge", "IndirectCall", "MemOP", "VTable"};
	for (size_t i = 0; i < MEASURES; i++) {
		if (i && measure(base_sums, i) < 1 && measure(test_sums, i) < 1)
			continue;
		buffer_printf(out, "  %s profile overlap: %.3f%%\n", titles[i],
		              measure(&total->overlapping.share, i) * 100);
		if (total->mismatched.functions)
			buffer_printf(out, "  Mismatched count percentage (%s): %.3f%%\n",
			              titles[i], measure(&total->mismatched.share, i) * 100);
		if (total->unique.functions)
			buffer_printf(out,
			              "  Percentage of %s profile only in test_profile: %.3f%%\n",
			              titles[i], measure(&total->unique.share, i) * 100);
		buffer_printf(out, "  %s profile base count sum: %.0f\n", titles[i],
		              measure(base_sums, i));
		buffer_printf(out, "  %s profile test count sum: %.0f\n", titles[i],
		              measure(test_sums, i));
	}
}

static void put_function(struct instr_overlap_piece *piece, const struct instr_record *base,
                         const struct instr_record *test)
{
	struct instr_measures base_sums = {0}, test_sums = {0};
	struct instr_overlap_piece alone = {0};
	instr_measures_add_record(&base_sums, base);
	instr_measures_add_record(&test_sums, test);
	add_score(&alone.overlapping.share, piece, base, test, &base_sums, &test_sums);
	buffer_put_string(&piece->text, "Function level:\n  Function: ");
	text_put_printable(&piece->text, instr_name(test));
	buffer_printf(&piece->text,
	              " (Hash=%" PRIu64 ")\n  # of edge counters overlap: %" PRIu32 "\n",
	              test->hash, test->num_counters);
	put_measures(&piece->text, &alone, &base_sums, &test_sums);
}

static void add_to_class(struct instr_overlap_class *class, const struct instr_record *test,
                         const struct instr_measures *test_sums)
{
	struct instr_measures own = {0};
	instr_measures_add_record(&own, test);
	class->functions++;
	class->share.edges += fraction(own.edges, test_sums->edges);
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		class->share.values[kind] += fraction(own.values[kind], test_sums->values[kind]);
}

void instr_overlap_add_unique(const struct instr_overlap *overlap,
                              struct instr_overlap_piece *piece, const struct instr_record *test)
{
	add_to_class(&piece->unique, test, &overlap->test_sums);
}

void instr_overlap_add_pair(const struct instr_overlap *overlap, struct instr_overlap_piece *piece,
                            const struct instr_record *base, const struct instr_record *test)
{
	uint64_t largest = 0;
	for (size_t i = 0; !instr_is_known_zero(test) && i < test->num_counters; i++)
		largest = MAX(largest, test->counters[i]);
	if (largest && !base) {
		add_to_class(&piece->mismatched, test, &overlap->test_sums);
		return;
	}
	piece->overlapping.functions++;
	if (!largest)
		return;
	add_score(&piece->overlapping.share, piece, base, test, &overlap->base_sums,
	          &overlap->test_sums);
	const char *wanted = overlap->options->function;
	if (largest >= overlap->options->value_cutoff ||
	    (wanted && *wanted && span_contains(instr_name(test), span_of(wanted))))
		put_function(piece, base, test);
}

void instr_overlap_piece_free(struct instr_overlap_piece *piece)
{
	buffer_free(&piece->text);
	vector_free(&piece->base_values);
	vector_free(&piece->test_values);
}

bool instr_overlap_put_if_empty(const struct instr_overlap *overlap, struct output *out)
{
	const char *path = overlap->base_sums.edges < 1   ? overlap->base_path
	                   : overlap->test_sums.edges < 1 ? overlap->test_path
	                                                  : NULL;
	if (path)
		buffer_printf(&out->pending, "Sum of edge counts for profile %s is 0.\n", path);
	return path != NULL;
}

static void join_class(struct instr_overlap_class *total, const struct instr_overlap_class *more)
{
	total->functions += more->functions;
	instr_measures_join(&total->share, &more->share);
}

void instr_overlap_put(const struct instr_overlap *overlap,
                       const struct instr_overlap_piece *pieces, size_t count, struct output *out)
{
	struct instr_overlap_piece total = {0};
	struct buffer *text = &out->pending;
	for (size_t i = 0; i < count; i++) {
		join_class(&total.overlapping, &pieces[i].overlapping);
		join_class(&total.mismatched, &pieces[i].mismatched);
		join_class(&total.unique, &pieces[i].unique);
		buffer_put_span(text, buffer_span(&pieces[i].text));
		output_drain(out);
	}
	buffer_printf(text,
	              "Profile overlap information for base_profile: %s and test_profile: %s\n"
	              "Program level:\n  # of functions overlap: %" PRIu64 "\n",
	              overlap->base_path, overlap->test_path, total.overlapping.functions);
	if (total.mismatched.functions)
		buffer_printf(text, "  # of functions mismatch: %" PRIu64 "\n",
		              total.mismatched.functions);
	if (total.unique.functions)
		buffer_printf(text, "  # of functions only in test_profile: %" PRIu64 "\n",
		              total.unique.functions);
	put_measures(text, &total, &overlap->base_sums, &overlap->test_sums);
}
