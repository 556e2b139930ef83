#include "merge/coverage/coverage.h"

#include "model/coverage/source_path.h"

bool source_rules_check(const struct source_rules *rules, struct error *err)
{
	for (size_t i = 0; i < rules->prefix_maps.count; i++)
		if (!strchr(rules->prefix_maps.items[i], '='))
			return error_set(err, ERROR_USAGE, "--prefix-map takes OLD=NEW, not '%s'",
			                 rules->prefix_maps.items[i]);
	return true;
}

struct span source_rules_map(const struct source_rules *rules, struct span path,
                             struct buffer *scratch)
{
	for (size_t i = rules->prefix_maps.count; i--;) {
		struct span new_start = span_of(rules->prefix_maps.items[i]), old_start;
		span_split(&new_start, '=', &old_start);
		if (!source_path_starts_with(path, old_start))
			continue;
		scratch->size = 0;
		source_path_put_with_slashes(scratch, new_start);
		source_path_put_with_slashes(scratch, span_from(path, old_start.size));
		return buffer_span(scratch);
	}
	return path;
}

static bool any_matches(const word_list *patterns, struct span path, const char *root)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (source_path_matches(path, patterns->items[i], root))
			return true;
	return false;
}

bool source_rules_keep(const struct source_rules *rules, struct span mapped_path)
{
	return (!rules->includes.count ||
	        any_matches(&rules->includes, mapped_path, rules->root)) &&
	       !any_matches(&rules->excludes, mapped_path, rules->root);
}
