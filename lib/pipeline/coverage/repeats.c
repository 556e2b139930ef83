#include "pipeline/coverage/internal.h"

#include "io/path.h"

enum scope { IN_ITS_FOLDER, BELOW_ITS_FOLDER, EVERYWHERE, SCOPES };

static bool is_in_scope(enum scope scope, const char *merged, const char *other)
{
	size_t folder = (size_t)(path_file_name(merged) - merged);
	return scope == EVERYWHERE ||
	       (!strncmp(merged, other, folder) &&
	        (scope == BELOW_ITS_FOLDER || path_file_name(other) == other + folder));
}

// Two merged files that are equal may be two shards that ran the same tests.
static bool is_sum_of_others(const struct digested *parts, size_t count,
                             const struct digested *merged, enum scope scope, bool only_of_runs)
{
	uint64_t sum = 0;
	size_t terms = 0;
	bool has_run = false;
	for (const struct digested *part = parts; part < parts + count; part++) {
		if (part == merged || part->is_repeat || !part->digest ||
		    (only_of_runs && !part->is_run) ||
		    !is_in_scope(scope, merged->path, part->path))
			continue;
		sum += part->digest;
		terms++;
		has_run |= part->is_run;
	}
	return sum == merged->digest && (has_run || terms > 1);
}

void mark_repeats(struct digested *parts, size_t count, const struct context *context)
{
	// The merges of shards come first: a total equals the rest only once those are out.
	for (enum scope scope = 0; scope < SCOPES; scope++) {
		for (struct digested *part = parts; part < parts + count; part++) {
			if (!part->may_be_merged || part->is_repeat ||
			    (!is_sum_of_others(parts, count, part, scope, true) &&
			     !is_sum_of_others(parts, count, part, scope, false)))
				continue;
			part->is_repeat = true;
			context_warn(context, WARNING_NOTE, part->path,
			             "passed over, as it is the sum of other inputs");
		}
	}
}

void build_drop_repeats(found_list *files, const struct digested *parts)
{
	size_t kept = 0;
	for (size_t i = 0; i < files->count; i++)
		if (!parts[i].is_repeat)
			files->items[kept++] = files->items[i];
	files->count = kept;
}
