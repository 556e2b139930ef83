#include "merge/gcda/gcda.h"

#include "format/gcda/gcda.h"
#include "merge/gcda/internal.h"
#include <inttypes.h>

#define ANOTHER_BUILD "it comes from another build: "

static bool check_same(const char *what, uint32_t earlier, uint32_t next, struct error *err)
{
	return earlier == next || error_set(err, ERROR_INCOMPATIBLE,
	                                    ANOTHER_BUILD "%s is 0x%08" PRIx32 ", but 0x%08" PRIx32
	                                                  " in the earlier inputs",
	                                    what, next, earlier);
}

static bool check_version(const struct gcda_file *sum, const struct gcda_file *next,
                          struct error *err)
{
	if (sum->version >> 8 == next->version >> 8)
		return check_same("the version word", sum->version, next->version, err);
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "its version is that of %s, but the earlier inputs have that of %s",
	                 gcda_producer(next).text, gcda_producer(sum).text);
}

static bool check_build(const struct gcda_file *sum, const struct gcda_file *next,
                        struct error *err)
{
	if (sum->num_functions != next->num_functions)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 ANOTHER_BUILD
		                 "it has %zu functions, but the earlier inputs have %zu",
		                 next->num_functions, sum->num_functions);
	// Unlike the stamp, the checksum survives a rebuild of the same source.
	if (gcda_file_layout(sum)->has_checksum && gcda_file_layout(next)->has_checksum)
		return check_same("the checksum", sum->checksum, next->checksum, err);
	return check_same("the stamp", sum->stamp, next->stamp, err);
}

static bool has_linked_function(const struct gcda_file *file)
{
	for (size_t i = 0; i < file->num_functions; i++)
		if (file->functions[i].counters)
			return true;
	return false;
}

static bool check_kinds(const struct gcda_file *sum, const struct gcda_file *next,
                        struct error *err)
{
	bool same = !memcmp((const void *)sum->kinds, (const void *)next->kinds, sizeof sum->kinds);
	return same || !has_linked_function(sum) || !has_linked_function(next) ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 ANOTHER_BUILD "it has other kinds of counters than the earlier inputs");
}

static bool check_function(const struct gcda_file *file, const struct gcda_function *earlier,
                           const struct gcda_function *next, enum gcda_mode mode, struct error *err)
{
	if (!earlier->counters || !next->counters)
		return true;
	if (mode == GCDA_AS_GCOV_TOOL) {
		if (earlier->cfg_checksum != next->cfg_checksum)
			return true;
	} else if (!check_same("a function's ident", earlier->ident, next->ident, err) ||
	           !check_same("a function's line checksum", earlier->line_checksum,
	                       next->line_checksum, err) ||
	           !check_same("a function's control-flow checksum", earlier->cfg_checksum,
	                       next->cfg_checksum, err)) {
		return false;
	}
	for (size_t k = 0; k < file->num_kinds; k++)
		if (earlier->counters[k].sites != next->counters[k].sites)
			return error_set(err, ERROR_INCOMPATIBLE,
			                 ANOTHER_BUILD "function %" PRIu32
			                               " has %zu sites of kind %s, "
			                               "but %zu in the earlier inputs",
			                 next->ident, next->counters[k].sites, file->kinds[k]->name,
			                 earlier->counters[k].sites);
	return true;
}

static bool check_functions(const struct gcda_file *sum, const struct gcda_file *next,
                            enum gcda_mode mode, struct error *err)
{
	bool ok = check_kinds(sum, next, err);
	for (size_t i = 0; ok && i < sum->num_functions; i++)
		ok = check_function(sum, &sum->functions[i], &next->functions[i], mode, err);
	return ok;
}

static void merge_function(struct gcda_file *file, struct gcda_function *target,
                           const struct gcda_function *source, struct gcda_losses *losses)
{
	if (!target->counters) {
		*target = (struct gcda_function){
			ARENA_ARRAY(&file->arena, struct gcda_counters, file->num_kinds),
			source->ident, source->line_checksum, source->cfg_checksum};
		for (size_t k = 0; k < file->num_kinds; k++)
			target->counters[k] = (struct gcda_counters){
				NULL, source->counters[k].count, source->counters[k].sites};
	}
	if (target->cfg_checksum != source->cfg_checksum) {
		losses->changed_functions++;
		return;
	}
	for (size_t k = 0; k < file->num_kinds; k++)
		losses->callee_conflicts +=
			gcda_counters_merge(file->kinds[k]->rule, &target->counters[k],
		                            &source->counters[k], &file->arena);
}

static bool holds_unknown_records(const struct gcda_file *target, const struct gcda_file *source)
{
	for (size_t i = 0; i < source->num_unknown; i++)
		if (i >= target->num_unknown || target->unknown[i].tag != source->unknown[i].tag ||
		    !span_equal(target->unknown[i].body, source->unknown[i].body))
			return false;
	return true;
}

// Afterwards target borrows nothing from source.
static void merge_files(struct gcda_file *target, const struct gcda_file *source,
                        bool source_is_earlier, struct gcda_losses *losses)
{
	if (!has_linked_function(target)) {
		memcpy((void *)target->kinds, (const void *)source->kinds, sizeof target->kinds);
		target->num_kinds = source->num_kinds;
	}
	for (size_t i = 0; i < target->num_functions; i++)
		if (source->functions[i].counters)
			merge_function(target, &target->functions[i], &source->functions[i],
			               losses);
	losses->drops_unknown_records = !holds_unknown_records(target, source);
	gcda_summaries_merge(target, source, source_is_earlier);
}

static void swap_files(struct gcda_file *a, struct gcda_file *b)
{
	struct gcda_file old_a = *a;
	*a = *b;
	*b = old_a;
}

bool gcda_merge(struct gcda_file *sum, struct gcda_file *next, enum gcda_mode mode,
                struct gcda_losses *losses, struct error *err)
{
	if (!sum->version)
		swap_files(sum, next);
	if (!next->version)
		return true;
	bool as_runtime = mode == GCDA_AS_RUNTIME;
	if (!check_version(sum, next, err) || (as_runtime && !check_build(sum, next, err)))
		return false;
	if (sum->num_functions != next->num_functions) {
		losses->other_function_count = true;
		return true;
	}
	if (!check_functions(sum, next, mode, err))
		return false;
	if (as_runtime)
		swap_files(sum, next);
	merge_files(sum, next, as_runtime, losses);
	return true;
}

void gcda_add_run(struct gcda_file *sum, const struct gcda_run *run)
{
	sum->stamp = run->stamp;
	sum->runs += run->runs;
	sum->sum_max += run->sum_max;
	for (size_t f = 0; f < sum->num_functions; f++) {
		if (!run->arcs[f])
			continue;
		struct gcda_counters *arcs = sum->functions[f].counters;
		if (!arcs->values)
			arcs->values = ARENA_ZEROED(&sum->arena, int64_t, arcs->count);
		int64_t *restrict values = arcs->values;
		for (size_t i = 0, count = arcs->count; i < count; i++)
			values[i] = gcda_add(values[i], (int64_t)load_u64(run->arcs[f] + 8 * i,
			                                                  HOST_IS_BIG_ENDIAN));
	}
}

void gcda_record_losses(const struct context *context, const char *path,
                        const struct gcda_losses *losses)
{
	if (losses->other_function_count)
		context_lose(context, WARNING_DROPPED_FUNCTION, path,
		             "left out: its number of functions is not that of the earlier input");
	if (losses->changed_functions)
		context_lose(context, WARNING_HASH_MISMATCH, path,
		             "left out %zu of its functions, whose control flow is not that of the "
		             "earlier input",
		             losses->changed_functions);
	// These two may cost any earlier input its data, so they blame no one path.
	if (losses->callee_conflicts)
		context_lose(context, WARNING_GENERAL, NULL,
		             "%s: the inputs name different callees at %zu of its direct calls; "
		             "their counts were added",
		             path, losses->callee_conflicts);
	if (losses->drops_unknown_records)
		context_lose(context, WARNING_GENERAL, NULL,
		             "%s: its records of unknown type differ from those of the earlier "
		             "inputs, and only one side's are kept",
		             path);
}

void gcda_scale(struct gcda_file *file, const struct gcda_scale *scale)
{
	if (scale->method == GCDA_BY_WEIGHT && scale->numerator == 1)
		return;
	for (size_t i = 0; i < file->num_functions; i++)
		for (size_t k = 0; file->functions[i].counters && k < file->num_kinds; k++)
			gcda_counters_scale(file->kinds[k]->rule, &file->functions[i].counters[k],
			                    scale);
	gcda_summaries_scale(file, scale);
}

struct gcda_scale gcda_scale_to_max(const struct gcda_tree *tree, uint64_t new_max)
{
	int64_t old_max = gcda_tree_totals(tree).max;
	if (!old_max)
		return (struct gcda_scale){GCDA_BY_WEIGHT, 1};
	return (struct gcda_scale){GCDA_BY_FACTOR, .factor = (float)new_max / (float)old_max};
}

void gcda_weigh(struct gcda_file *file, uint64_t weight)
{
	gcda_scale(file, &(struct gcda_scale){GCDA_BY_WEIGHT, weight});
}
