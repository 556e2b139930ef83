#include "merge/instr/instr.h"

#include "algo/span_set.h"
#include "base/buffer.h"
#include "hash/md5.h"
#include "merge/instr/internal.h"
#include "symbol/demangle.h"

bool prefix_map_init(struct prefix_map *map, const char *const *rules, size_t count,
                     struct error *err)
{
	*map = (struct prefix_map){0};
	for (size_t i = 0; i < count; i++) {
		struct span new_start = span_of(rules[i]), old_start;
		if (!span_split(&new_start, '=', &old_start))
			return error_set(err, ERROR_USAGE, "--prefix-map takes OLD=NEW, not '%s'",
			                 rules[i]);
		*vector_push(&map->rules) = (struct prefix_rule){old_start, new_start};
	}
	return true;
}

static void learn_name(struct prefix_map *map, struct span name, struct buffer *scratch)
{
	struct span path = static_name_path(name);
	for (size_t i = path.size ? map->rules.count : 0; i--;) {
		const struct prefix_rule *rule = &map->rules.items[i];
		if (!span_starts_with(path, rule->old_start))
			continue;
		scratch->size = 0;
		buffer_put_span(scratch, rule->new_start);
		buffer_put_span(scratch, span_from(name, rule->old_start.size));
		renames_add(&map->renames, name, buffer_span(scratch));
		return;
	}
}

void prefix_map_learn(struct prefix_map *map, const struct span *names, size_t count)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; map->rules.count && i < count; i++)
		learn_name(map, names[i], &scratch);
}

static bool rename_ref(const struct prefix_map *map, uint64_t *name_ref)
{
	const struct rename *rename = renames_find(&map->renames, *name_ref);
	if (rename)
		*name_ref = rename->name_ref;
	return rename;
}

static void rename_site(const struct prefix_map *map, struct instr_site *site)
{
	bool changed = false;
	for (size_t i = 0; i < site->count; i++)
		changed |= rename_ref(map, &site->values[i].value);
	if (!changed)
		return;
	uint32_t kept = 0;
	for (size_t i = 0; i < site->count; i++) {
		struct instr_value value = site->values[i], *same = site->values;
		while (same < site->values + kept && same->value != value.value)
			same++;
		// Unknown targets are all 0, but are not the same one.
		if (same == site->values + kept || !value.value)
			site->values[kept++] = value;
		else
			same->count = saturating_sum(same->count, value.count);
	}
	site->count = kept;
	instr_site_sort(site);
}

static void rename_sites(const struct prefix_map *map, struct instr_extras *extras,
                         enum instr_value_kind kind)
{
	if (!extras || !extras->sites)
		return;
	struct instr_site *sites = extras->sites + instr_sites_before(extras, kind);
	for (size_t i = 0; i < extras->num_sites[kind]; i++)
		rename_site(map, &sites[i]);
}

static void rename_records(struct prefix_map *map, struct instr_profile *profile,
                           const struct instr_rules *rules, const struct context *context)
{
	CLEANUP(instr_lookup_free) struct instr_lookup lookup = {profile->records};
	uint32_t kept = 0;
	for (size_t i = 0; i < profile->num_records; i++) {
		struct instr_record *record = &profile->records[kept];
		*record = profile->records[i];
		instr_record_rename(record, &map->renames);
		rename_sites(map, record->extras, VALUE_CALL_TARGET);
		rename_sites(map, record->extras, VALUE_VTABLE);
		struct instr_record *sum = instr_lookup_add(&lookup, kept);
		kept += sum == record;
		enum warning_sort warning =
			sum == record ? INSTR_NO_WARNING
				      : instr_record_add(sum, record, 1, rules, &map->arena);
		if (warning != INSTR_NO_WARNING)
			context_lose(context, warning, NULL, "%.*s: %s", SPAN_ARG(instr_name(sum)),
			             instr_warning_text(warning));
	}
	profile->num_records = kept;
}

// A trace lists first calls, so of two functions that become one it keeps the earlier.
static void rename_trace(struct prefix_map *map, struct instr_trace *trace)
{
	CLEANUP(table_free) struct table places = {0};
	uint64_t *name_refs = ARENA_ARRAY(&map->arena, uint64_t, trace->length);
	uint32_t kept = 0;
	bool changed = false;
	for (size_t i = 0; i < trace->length; i++) {
		name_refs[kept] = trace->name_refs[i];
		changed |= rename_ref(map, &name_refs[kept]);
		kept += table_intern(&places, name_refs[kept], kept) == kept;
	}
	if (changed)
		*trace = (struct instr_trace){trace->weight, name_refs, kept};
}

static void rename_traces(struct prefix_map *map, struct instr_profile *profile)
{
	// The sum frees the names of its own traces.
	profile->traces = arena_copy(&map->arena, profile->traces, profile->num_traces,
	                             sizeof *profile->traces);
	for (size_t i = 0; i < profile->num_traces; i++)
		rename_trace(map, &profile->traces[i]);
}

// The names stay sorted and distinct.
static void rename_vtables(const struct prefix_map *map, struct instr_profile *profile)
{
	struct span *names = profile->vtable_names;
	size_t count = profile->num_vtable_names;
	for (size_t i = 0; i < count; i++) {
		const struct rename *rename = renames_find(&map->renames, md5_name(names[i]));
		if (rename)
			names[i] = rename->name;
	}
	profile->num_vtable_names = spans_sort_distinct(names, count);
}

bool prefix_map_apply(struct prefix_map *map, struct instr_profile *profile,
                      const struct instr_rules *rules, const struct context *context)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; map->rules.count && i < profile->num_records; i++)
		learn_name(map, instr_name(&profile->records[i]), &scratch);
	if (!map->renames.list.count)
		return false;
	rename_records(map, profile, rules, context);
	rename_traces(map, profile);
	rename_vtables(map, profile);
	return true;
}

void prefix_map_free(struct prefix_map *map)
{
	vector_free(&map->rules);
	renames_free(&map->renames);
	arena_free(&map->arena);
}
