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
                           const struct gcda_function *next, enum gcda_manner manner,
                           struct error *err)
{
	if (!earlier->counters || !next->counters)
		return true;
	if (manner == GCDA_AS_GCOV_TOOL) {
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
                            enum gcda_manner manner, struct error *err)
{
	bool ok = check_kinds(sum, next, err);
	for (size_t i = 0; ok && i < sum->num_functions; i++)
		ok = check_function(sum, &sum->functions[i], &next->functions[i], manner, err);
	return ok;
}

static void fold_function(struct gcda_file *file, struct gcda_function *target,
                          const struct gcda_function *source, struct gcda_remarks *remarks)
{
	if (!target->counters) {
		*target = (struct gcda_function){
			ARENA_ARRAY(&file->arena, struct gcda_counters, file->num_kinds),
			source->ident, source->line_checksum, source->cfg_checksum};
		for (size_t k = 0; k < file->num_kinds; k++)
			target->counters[k] =
				gcda_counters_copy(&source->counters[k], &file->arena);
	} else if (target->cfg_checksum != source->cfg_checksum) {
		remarks->changed_functions++;
	} else {
		for (size_t k = 0; k < file->num_kinds; k++)
			remarks->callee_conflicts +=
				gcda_counters_fold(file->kinds[k]->rule, &target->counters[k],
			                           &source->counters[k], &file->arena);
	}
}

static bool holds_unknown_records(const struct gcda_file *target, const struct gcda_file *source)
{
	for (size_t i = 0; i < source->num_extras; i++)
		if (i >= target->num_extras || target->extras[i].tag != source->extras[i].tag ||
		    !span_equal(target->extras[i].body, source->extras[i].body))
			return false;
	return true;
}

// Afterwards target borrows nothing from source.
static void fold(struct gcda_file *target, const struct gcda_file *source, bool source_is_earlier,
                 struct gcda_remarks *remarks)
{
	if (!has_linked_function(target)) {
		memcpy((void *)target->kinds, (const void *)source->kinds, sizeof target->kinds);
		target->num_kinds = source->num_kinds;
	}
	for (size_t i = 0; i < target->num_functions; i++)
		if (source->functions[i].counters)
			fold_function(target, &target->functions[i], &source->functions[i],
			              remarks);
	remarks->drops_unknown_records = !holds_unknown_records(target, source);
	gcda_summaries_fold(target, source, source_is_earlier);
}

static void swap_files(struct gcda_file *a, struct gcda_file *b)
{
	struct gcda_file old_a = *a;
	*a = *b;
	*b = old_a;
}

bool gcda_merge(struct gcda_file *sum, struct gcda_file *next, enum gcda_manner manner,
                struct gcda_remarks *remarks, struct error *err)
{
	if (!sum->version)
		swap_files(sum, next);
	if (!next->version)
		return true;
	bool as_runtime = manner == GCDA_AS_RUNTIME;
	if (!check_version(sum, next, err) || (as_runtime && !check_build(sum, next, err)))
		return false;
	if (sum->num_functions != next->num_functions) {
		remarks->other_function_count = true;
		return true;
	}
	if (!check_functions(sum, next, manner, err))
		return false;
	if (as_runtime)
		swap_files(sum, next);
	fold(sum, next, as_runtime, remarks);
	return true;
}

void gcda_warn_of_remarks(const struct context *context, const char *path,
                          const struct gcda_remarks *remarks)
{
	if (remarks->other_function_count)
		context_lose(context, WARNING_DROPPED_FUNCTION, path,
		             "left out: its number of functions is not that of the earlier input");
	if (remarks->changed_functions)
		context_lose(context, WARNING_HASH_MISMATCH, path,
		             "left out %zu of its functions, whose control flow is not that of the "
		             "earlier input",
		             remarks->changed_functions);
	// These two may cost any earlier input its data, so they blame no one path.
	if (remarks->callee_conflicts)
		context_lose(context, WARNING_GENERAL, NULL,
		             "%s: the inputs name different callees at %zu of its direct calls; "
		             "their counts were added",
		             path, remarks->callee_conflicts);
	if (remarks->drops_unknown_records)
		context_lose(context, WARNING_GENERAL, NULL,
		             "%s: its records of unknown type differ from those of the earlier "
		             "inputs, and only one side's are kept",
		             path);
}

void gcda_scale(struct gcda_file *file, const struct gcda_scale *scale)
{
	for (size_t i = 0; i < file->num_functions; i++)
		for (size_t k = 0; file->functions[i].counters && k < file->num_kinds; k++)
			gcda_counters_scale(file->kinds[k]->rule, &file->functions[i].counters[k],
			                    scale);
	gcda_summaries_scale(file, scale);
}

void gcda_weigh(struct gcda_file *file, uint64_t weight)
{
	if (weight != 1)
		gcda_scale(file,
		           &(struct gcda_scale){.method = GCDA_BY_WEIGHT, .numerator = weight});
}
