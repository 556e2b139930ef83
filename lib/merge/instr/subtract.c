#include "merge/instr/instr.h"

#include "algo/counts.h"
#include "merge/instr/internal.h"

// The flags that decide what a counter stands for.
static const struct {
	uint64_t flag;
	const char *name;
} meanings[] = {
	{INSTR_IR, "IR instrumentation"},
	{INSTR_ENTRY_ONLY, "function-entry coverage"},
	{INSTR_BYTE_COVERAGE, "single-byte coverage"},
	{INSTR_ENTRY_FIRST, "entry-first counters"},
	{INSTR_LOOP_ENTRIES, "loop-entry counters"},
};

static bool check_flags(uint64_t flags, uint64_t other_flags, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(meanings); i++)
		if ((flags ^ other_flags) & meanings[i].flag)
			return error_set(err, ERROR_INCOMPATIBLE,
			                 "cannot be subtracted: only %s %s",
			                 flags & meanings[i].flag ? "the inputs have" : "it has",
			                 meanings[i].name);
	return true;
}

static void subtract_counts(unaligned_u64 *counts, const unaligned_u64 *taken, size_t size)
{
	for (size_t i = 0; i < size; i++)
		counts[i] -= MIN(counts[i], taken[i]);
}

// A site may list one value twice, so what one entry cannot give is taken from the next.
static void subtract_site(struct instr_site *site, struct instr_site other)
{
	if (!other.count)
		return;
	for (const struct instr_value *from = other.values; from < other.values + other.count;
	     from++) {
		uint64_t owed = from->count;
		for (size_t i = 0; owed && i < site->count; i++) {
			struct instr_value *value = &site->values[i];
			uint64_t taken = value->value == from->value ? MIN(owed, value->count) : 0;
			value->count -= taken;
			owed -= taken;
		}
	}
	instr_site_sort(site);
	while (site->count && !site->values[site->count - 1].count)
		site->count--;
}

static void subtract_record(struct instr_record *record, const struct instr_record *other)
{
	if (instr_has_pseudo_count(record) || instr_has_pseudo_count(other))
		return;
	subtract_counts(record->counters, other->counters, record->num_counters);
	struct instr_extras *extras = record->extras;
	const struct instr_extras *from = other->extras;
	if (!extras || !from)
		return;
	for (size_t i = 0; i < extras->bitmap_size; i++)
		extras->bitmap[i] &= (uint8_t)~from->bitmap[i];
	if (extras->uniformity && extras->uniformity->counters && from->uniformity &&
	    from->uniformity->counters)
		subtract_counts(extras->uniformity->counters, from->uniformity->counters,
		                record->num_counters);
	if (extras->sites && from->sites)
		for (size_t i = 0; i < instr_sites_before(extras, VALUE_KINDS); i++)
			subtract_site(&extras->sites[i], from->sites[i]);
}

// A function has a second record, under another hash, in a context-sensitive profile.
static uint64_t function_key(const struct instr_profile *profile, const struct instr_record *record)
{
	return record->name_ref + (profile->flags & INSTR_IR && instr_is_context_sensitive(record));
}

static bool has_run(const struct instr_record *record)
{
	return counts_ceiling_portable(record->counters, record->num_counters);
}

bool instr_subtract(struct instr_profile *profile, const struct instr_profile *other,
                    const char *path, const struct context *context, struct error *err)
{
	if (!profile->num_records || !other->num_records)
		return true;
	if (!check_flags(profile->flags, other->flags, err))
		return error_in_file(err, path);
	context_lose_quietly(context, 0);

	CLEANUP(instr_lookup_free) struct instr_lookup lookup = {other->records};
	for (uint32_t i = 0; i < other->num_records; i++)
		instr_lookup_add(&lookup, i);

	CLEANUP(table_free) struct table ran = {0};
	for (size_t i = 0; i < other->num_records; i++)
		if (has_run(&other->records[i]))
			table_intern(&ran, function_key(other, &other->records[i]), 0);

	for (size_t i = 0; i < profile->num_records; i++) {
		struct instr_record *record = &profile->records[i];
		const struct instr_record *match =
			instr_lookup_find(&lookup, record->name_ref, record->hash, &(bool){false});
		if (match && instr_record_fits(record, match))
			subtract_record(record, match);
		else if (has_run(record) &&
		         table_get(&ran, function_key(profile, record)) != TABLE_ABSENT)
			context_warn(context, WARNING_HASH_MISMATCH, path,
			             "%.*s: not subtracted, as the function has another shape here",
			             SPAN_ARG(instr_name(record)));
	}
	return true;
}
