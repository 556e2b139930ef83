#include "merge/coverage/coverage.h"

// A tracefile does not hold the text, but an edit nearly always moves a line with code.
static bool looks_unchanged(const struct coverage_source *source, const struct coverage_source *old)
{
	size_t at = 0;
	for (size_t i = 0; i < old->lines.count; i++) {
		uint32_t line = old->lines.items[i].line;
		if (at < source->lines.count && source->lines.items[at].line == line)
			at++;
		else if (!line_ranges_hold(&source->excluded, line))
			return false;
	}
	return at == source->lines.count;
}

static void find_lost_lines(struct coverage_source *source, const struct coverage_source *old,
                            const struct patch_file *change)
{
	struct patch_shift shift = {0};
	for (size_t i = 0, next_shift = 0, at = 0; i < source->lines.count; i++) {
		uint32_t line = source->lines.items[i].line;
		if (source->lines.items[i].count || line_ranges_hold(&source->changed, line))
			continue;
		while (change && next_shift < change->shifts.count &&
		       change->shifts.items[next_shift].line <= line)
			shift = change->shifts.items[next_shift++];
		uint32_t old_line = shift.old_line + (line - shift.line);
		while (at < old->lines.count && old->lines.items[at].line < old_line)
			at++;
		if (at < old->lines.count && old->lines.items[at].line == old_line &&
		    old->lines.items[at].count)
			line_ranges_add(&source->lost, line, line);
	}
}

static const struct coverage_source *find_old(const struct coverage *baseline, struct span path,
                                              const struct patch_file *change)
{
	if (!change || !span_ends_with(path, span_of(change->name)))
		return coverage_find(baseline, path);
	if (!change->old_name)
		return NULL;
	CLEANUP(buffer_free) struct buffer old_path = {0};
	buffer_put(&old_path, path.data, path.size - strlen(change->name));
	buffer_put_string(&old_path, change->old_name);
	return coverage_find(baseline, buffer_span(&old_path));
}

size_t coverage_compare(struct coverage *coverage, const struct coverage *baseline,
                        const struct patch *patch, span_list *unmatched)
{
	struct coverage_source *sources = coverage->sources.items;
	CLEANUP(memory_release)
	const struct patch_file **changes =
		(const struct patch_file **)memory_zeroed(coverage->sources.count, sizeof *changes);
	for (size_t i = 0; patch && i < patch->files.count; i++)
		if (patch->files.items[i].source)
			changes[patch->files.items[i].source - sources] = &patch->files.items[i];

	CLEANUP(memory_release)
	bool *is_met = memory_zeroed(baseline->sources.count, sizeof *is_met);
	size_t shared = 0;
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *old = find_old(baseline, sources[i].path, changes[i]);
		if (!old)
			continue;
		shared++;
		is_met[old - baseline->sources.items] = true;
		sources[i].is_in_baseline = true;
		sources[i].baseline = coverage_source_totals(old, false);
		if (patch || looks_unchanged(&sources[i], old))
			find_lost_lines(&sources[i], old, changes[i]);
		else
			*vector_push(unmatched) = sources[i].path;
	}
	for (size_t i = 0; i < baseline->sources.count; i++)
		if (!is_met[i] && !coverage_find(coverage, baseline->sources.items[i].path))
			*vector_push(&coverage->gone) =
				arena_copy_span(&coverage->arena, baseline->sources.items[i].path);
	coverage->has_baseline = true;
	coverage->baseline = coverage_totals(baseline, false);
	return shared;
}
