#include "merge/instr/instr.h"

#include "algo/counts.h"
#include "model/instr/names.h"

typedef bool name_test(const struct instr_names *names, uint32_t first_record, void *shared);

// Gives the number of names that it dropped, and of all.
static size_t keep_names(struct instr_profile *profile, name_test *keeps, void *shared,
                         size_t *num_names)
{
	CLEANUP(instr_names_free) struct instr_names names;
	instr_names_index(&names, profile);
	CLEANUP(memory_release)
	bool *dropped = memory_zeroed(profile->num_records, sizeof *dropped);
	size_t num_dropped = 0, kept = 0;
	for (size_t i = 0; i < names.count; i++) {
		uint32_t record = names.firsts[i];
		if (keeps(&names, record, shared))
			continue;
		num_dropped++;
		do
			dropped[record] = true;
		while ((record = names.next[record]));
	}
	for (size_t i = 0; i < profile->num_records; i++)
		if (!dropped[i])
			profile->records[kept++] = profile->records[i];
	profile->num_records = kept;
	*num_names = names.count;
	return num_dropped;
}

static bool passes_filter(const struct instr_names *names, uint32_t record, void *filter)
{
	return name_filter_keeps(filter, instr_name(&names->records[record]));
}

void instr_prune_by_name(struct instr_profile *profile, struct name_filter *filter,
                         const struct context *context)
{
	size_t num_names, num_dropped = keep_names(profile, passes_filter, filter, &num_names);
	if (num_dropped)
		context_lose_quietly(context, 0);
	context_warn(context, WARNING_NOTE, NULL,
	             "%zu of %zu functions in the original profile are filtered.", num_dropped,
	             num_names);
}

static bool has_run(const struct instr_names *names, uint32_t index, void *unused)
{
	(void)unused;
	do {
		const struct instr_record *record = &names->records[index];
		if (counts_ceiling_portable(record->counters, record->num_counters))
			return true;
		for (size_t i = 0; i < instr_bitmap_size(record); i++)
			if (record->extras->bitmap[i])
				return true;
	} while ((index = names->next[index]));
	return false;
}

void instr_prune_unrun(struct instr_profile *profile)
{
	keep_names(profile, has_run, NULL, &(size_t){0});
}
