#include "merge/sample/sample.h"

#include "format/sample/sample.h"
#include "hash/md5.h"
#include "model/instr/summary.h"
#include "model/sample/sample.h"
#include <md5.h>

#define HEADROOM 3 // A raised function lands this many times above its threshold.
#define DIGITS_OF_128_BITS 39

// What is known of a name, on either side.
struct entry {
	struct instr_record *record;
	size_t num_records;                // With exactly one, the name is a candidate.
	const struct sample_name *aliased; // A static candidate that samples know by this name.
	size_t num_aliased;
	bool is_owner; // Of sampled functions, whose figures follow.
	uint64_t entries, peak;
};

struct thresholds {
	uint64_t hot, cold;
};

struct supplement {
	const struct sample_profile *samples;
	const struct supplement_options *options;
	VECTOR(struct entry) entries; // By a name's index.
	struct thresholds instr, sampled;
};

// Valid until the next call.
static struct entry *entry_of(struct supplement *all, const struct sample_name *name)
{
	while (all->entries.count <= name->index)
		*vector_push(&all->entries) = (struct entry){0};
	return &all->entries.items[name->index];
}

static const struct sample_name *name_of(const struct supplement *all, struct span text)
{
	return all->samples->traits.hashed
	               ? sample_names_intern_hash(all->samples->names, md5_name(text))
	               : sample_names_intern(all->samples->names, text);
}

static struct thresholds thresholds_of(const struct sample_summary *summary)
{
	return (struct thresholds){
		sample_threshold_of(summary, (struct sample_threshold){SUMMARY_HOT_CUTOFF}),
		sample_threshold_of(summary, (struct sample_threshold){SUMMARY_COLD_CUTOFF})};
}

static struct thresholds instr_thresholds(const struct instr_profile *profile)
{
	struct instr_summary summary = {0};
	CLEANUP(histogram_free) struct histogram histogram = {0};
	for (const struct instr_record *record = profile->records;
	     record < profile->records + profile->num_records; record++)
		if (!instr_has_pseudo_count(record))
			instr_summary_add(&summary, &histogram, record->counters,
			                  record->num_counters);
	struct summary_row rows[2];
	histogram_rows(&histogram, summary.total,
	               (const uint32_t[]){SUMMARY_HOT_CUTOFF, SUMMARY_COLD_CUTOFF}, 2, rows);
	return (struct thresholds){rows[0].min_count, rows[1].min_count};
}

// The length of the "FILE;" before a static function's name, or 0.
static size_t file_prefix_size(struct span name)
{
	static const char *const endings[] = {".cpp;", "cc;", ".c;", ".hpp;", ".h;"};
	if (!name.size || !memchr(name.data, ';', name.size))
		return 0;
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		for (size_t size = strlen(endings[i]), end = size; end <= name.size; end++)
			if (span_equal_in_any_case((struct span){name.data + end - size, size},
			                           span_of(endings[i])))
				return end;
	return 0;
}

// What -funique-internal-linkage-names appends: the file name's MD5 as one decimal number.
static void put_unique_suffix(struct buffer *out, struct span file)
{
	uint8_t digest[MD5_DIGEST_LENGTH];
	MD5_CTX state;
	MD5Init(&state);
	MD5Update(&state, (const uint8_t *)file.data, file.size);
	MD5Final(digest, &state);
	char digits[DIGITS_OF_128_BITS];
	size_t start = sizeof digits;
	for (bool more = true; more;) {
		uint32_t remainder = 0;
		more = false;
		for (size_t i = 0; i < sizeof digest; i++) {
			remainder = remainder << 8 | digest[i];
			digest[i] = (uint8_t)(remainder / 10);
			remainder %= 10;
			more |= digest[i] != 0;
		}
		digits[--start] = (char)('0' + remainder);
	}
	buffer_put_string(out, SAMPLE_UNIQUE_SUFFIX);
	buffer_put(out, digits + start, sizeof digits - start);
}

static void add_alias(struct supplement *all, struct span name, bool samples_are_unique)
{
	size_t prefix = file_prefix_size(name);
	if (!prefix)
		return;
	struct span alias = span_from(name, prefix);
	const char *suffix = span_find(alias, span_of(SAMPLE_UNIQUE_SUFFIX));
	if (suffix && !samples_are_unique)
		alias.size = (size_t)(suffix - alias.data);
	CLEANUP(buffer_free) struct buffer text = {0};
	buffer_put_span(&text, alias);
	if (!suffix && samples_are_unique)
		put_unique_suffix(&text, (struct span){name.data, prefix - 1});
	struct entry *entry = entry_of(all, name_of(all, buffer_span(&text)));
	entry->aliased = name_of(all, name);
	entry->num_aliased++;
}

static void list_candidates(struct supplement *all, struct instr_profile *profile)
{
	bool unique = false;
	for (size_t i = 0; !unique && i < all->samples->roots.count; i++)
		unique = span_contains(all->samples->roots.items[i].function.name->text,
		                       span_of(SAMPLE_UNIQUE_SUFFIX));
	for (size_t i = 0; i < profile->num_records; i++) {
		struct entry *entry = entry_of(all, name_of(all, instr_name(&profile->records[i])));
		entry->record = &profile->records[i];
		entry->num_records++;
	}
	for (size_t i = 0; i < all->entries.count; i++)
		if (all->entries.items[i].num_records == 1)
			add_alias(all, instr_name(all->entries.items[i].record), unique);
}

// A callee without a record was inlined before instrumentation, so it counts for its owner.
static void credit_tree(struct supplement *all, const struct sample_function *function,
                        const struct sample_name *owner)
{
	struct entry own = *entry_of(all, function->name);
	if (own.num_records == 1)
		owner = function->name;
	else if (own.num_aliased == 1)
		owner = own.aliased;
	struct entry *credited = entry_of(all, owner);
	uint64_t peak = sample_tally_lines(function, 0).max;
	credited->is_owner = true;
	credited->peak = MAX(credited->peak, peak);
	if (own.num_records == 1 || own.num_aliased)
		credited->entries += sample_entries(function, all->samples->traits.contexts);
	for (size_t i = 0; i < function->num_callees; i++)
		credit_tree(all, &function->callees[i], owner);
}

static uint64_t scaled(uint64_t count, uint64_t numerator, uint64_t denominator)
{
	bool overflowed;
	return saturating_add(0, count, numerator, UINT64_MAX, &overflowed) / denominator;
}

static void scale_record(struct instr_record *record, uint64_t numerator, uint64_t denominator)
{
	for (size_t i = 0; i < record->num_counters; i++)
		record->counters[i] = MIN(scaled(record->counters[i], numerator, denominator),
		                          INSTR_LARGEST_COUNT);
	const struct instr_extras *extras = record->extras;
	for (size_t i = 0; extras && extras->sites && i < instr_sites_before(extras, VALUE_KINDS);
	     i++)
		for (struct instr_value *value = extras->sites[i].values;
		     value && value < extras->sites[i].values + extras->sites[i].count; value++)
			value->count = scaled(value->count, numerator, denominator);
}

static void raise_record(const struct supplement *all, struct instr_record *record, bool is_hot)
{
	uint64_t max = 0, zeros = 0;
	for (size_t i = 0; i < record->num_counters; i++) {
		max = MAX(max, record->counters[i]);
		zeros += !record->counters[i];
	}
	if (max > all->instr.cold || record->num_counters < all->options->least_counters)
		return;
	uint64_t wanted = scaled(is_hot ? all->instr.hot : all->instr.cold, HEADROOM, 1);
	if (!max || (float)zeros / (float)record->num_counters > (float)all->options->zero_share)
		record->counters[0] = is_hot ? INSTR_PSEUDO_HOT : INSTR_PSEUDO_WARM;
	else if (wanted > max)
		scale_record(record, wanted, max);
}

static uint64_t samples_of(const struct entry *entry)
{
	return MAX(entry->entries, entry->peak);
}

void sample_supplement(struct instr_profile *profile, const struct sample_profile *samples,
                       const struct supplement_options *options, const struct context *context)
{
	struct supplement all = {samples, options, .instr = instr_thresholds(profile),
	                         .sampled = thresholds_of(&samples->summary)};
	if (options->cold_count)
		all.instr.cold = options->cold_count;
	list_candidates(&all, profile);
	for (size_t i = 0; i < samples->roots.count; i++)
		credit_tree(&all, &samples->roots.items[i].function,
		            samples->roots.items[i].function.name);
	for (size_t i = 0; i < all.entries.count; i++) {
		const struct entry *entry = &all.entries.items[i];
		if (entry->is_owner && entry->num_records == 1 &&
		    samples_of(entry) >= all.sampled.cold)
			raise_record(&all, entry->record, samples_of(entry) >= all.sampled.hot);
	}
	for (size_t i = 0; i < samples->roots.count; i++) {
		const struct sample_name *name = samples->roots.items[i].function.name;
		const struct entry *entry = entry_of(&all, name);
		if (entry->num_records != 1 && entry->num_aliased > 1 &&
		    samples_of(entry) >= all.sampled.cold)
			context_warn(context, WARNING_GENERAL, options->path,
			             "%.*s: several static functions have this name, so none is "
			             "raised; build with -funique-internal-linkage-names",
			             SPAN_ARG(name->text));
	}
	vector_free(&all.entries);
}
