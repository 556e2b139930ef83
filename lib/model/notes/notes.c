#include "model/notes/notes.h"

#define CONDITION_COUNTERS "conditions"

struct notes_function *notes_find(const struct notes *notes, const struct gcda_function *counters)
{
	struct table_probe probe = table_probe(&notes->by_ident, counters->ident);
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;) {
		struct notes_function *function = &notes->functions[at];
		if (function->line_checksum == counters->line_checksum &&
		    function->cfg_checksum == counters->cfg_checksum)
			return function;
	}
	return NULL;
}

static bool refuse_function(const struct notes *notes, uint32_t ident, struct error *err)
{
	uint32_t at = table_get(&notes->by_ident, ident);
	if (at == TABLE_ABSENT)
		return error_set(
			err, ERROR_INCOMPATIBLE,
			"it counts a function that its .gcno file lacks, so one of the two "
			"is stale or cut short; compile and run again");
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "its counters of %.*s do not fit its .gcno file: " NOTES_STALE_ADVICE,
	                 SPAN_ARG(notes->functions[at].name));
}

// The index of that kind, or num_kinds.
static size_t find_condition_kind(const struct gcda_file *run)
{
	size_t kind = 0;
	while (kind < run->num_kinds && strcmp(run->kinds[kind]->name, CONDITION_COUNTERS) != 0)
		kind++;
	return kind;
}

static void add_counters(struct notes_function *function, struct gcda_counters arcs,
                         const int64_t *masks)
{
	function->has_data = true;
	for (size_t i = 0; arcs.values && i < arcs.count; i++)
		function->counters[i] = gcda_add(function->counters[i], arcs.values[i]);
	for (size_t i = 0; masks && i < function->num_decisions; i++) {
		struct notes_decision *decision = &function->decisions[i];
		uint64_t all = decision->conditions ? UINT64_MAX >> (64 - decision->conditions) : 0;
		decision->true_mask |= (uint64_t)masks[2 * i] & all;
		decision->false_mask |= (uint64_t)masks[2 * i + 1] & all;
	}
}

bool notes_add_run(struct notes *notes, const struct gcda_file *run, struct error *err)
{
	size_t kind = find_condition_kind(run);
	bool has_masks = kind < run->num_kinds;
	CLEANUP(memory_release)
	struct notes_function **owners = (struct notes_function **)memory_zeroed(
		run->num_functions, sizeof(struct notes_function *));
	for (size_t i = 0; i < run->num_functions; i++) {
		const struct gcda_function *from = &run->functions[i];
		if (!from->counters)
			continue;
		owners[i] = notes_find(notes, from);
		if (!owners[i] || gcda_arcs(run, from).count != owners[i]->num_counters ||
		    (has_masks &&
		     from->counters[kind].count != 2 * (size_t)owners[i]->num_decisions))
			return refuse_function(notes, from->ident, err);
	}
	for (size_t i = 0; i < run->num_functions; i++)
		if (run->functions[i].counters)
			add_counters(owners[i], gcda_arcs(run, &run->functions[i]),
			             has_masks ? run->functions[i].counters[kind].values : NULL);
	notes->runs += gcda_runs(run);
	notes->programs += run->num_programs;
	return true;
}

void notes_free(struct notes *notes)
{
	span_set_free(&notes->sources);
	table_free(&notes->by_ident);
	arena_free(&notes->arena);
	*notes = (struct notes){0};
}
