#include "pipeline/sources.h"

#include "algo/span_set.h"
#include <inttypes.h>

static bool is_past_limit(const struct merge_tally *tally)
{
	return tally->has_limit && tally->bad_inputs + tally->empty_inputs > tally->limit;
}

static void count_input(struct merge_tally *tally, const struct merge_source *source)
{
	tally->inputs++;
	tally->bytes += source->size;
	if (source->outcome == SOURCE_SKIPPED) {
		tally->bad_inputs++;
		tally->bad_bytes += source->size;
	} else if (source->outcome == SOURCE_EMPTY) {
		tally->empty_inputs++;
	} else if (!tally->counts_folders || !tally->merged ||
	           source->root != tally->last_merged_root) {
		tally->merged++;
		tally->last_merged_root = source->root;
	}
}

static void name_bad_input(const struct context *context, bool is_fatal, const struct error *err)
{
	if (is_fatal) {
		context_error(context, err);
		return;
	}
	CLEANUP(buffer_free) struct buffer text = {0};
	error_describe(err, &text);
	context_warn(context, WARNING_GENERAL, NULL, "%s", buffer_string(&text));
}

void merge_tally_input(struct merge_tally *tally, const struct context *context,
                       const struct merge_source *source, const struct error *err)
{
	tally->parts |= source->parts;
	if (!source->is_total)
		count_input(tally, source);
	if (source->outcome == SOURCE_EMPTY && !source->is_total &&
	    tally->purpose != TALLY_FOR_CHECK)
		context_warn(context, WARNING_EMPTY_INPUT, source->path,
		             "it is empty, as when its program is killed");
	if (source->outcome != SOURCE_SKIPPED)
		return;
	bool is_fatal = source->is_total || tally->mode == FAIL_ON_ANY || is_past_limit(tally) ||
	                err->code == ERROR_IO || err->code == ERROR_USAGE;
	tally->has_bad_total |= source->is_total;
	tally->has_failed |= is_fatal;
	error_copy(&tally->first_error, err);
	if (tally->purpose != TALLY_FOR_CHECK)
		name_bad_input(context, is_fatal, err);
}

bool merge_tally_verdict(const struct merge_tally *tally, const struct context *context,
                         struct error *err)
{
	static const char *const results[] = {[TALLY_FOR_MERGE] = "no profile was written",
	                                      [TALLY_FOR_REPORT] = "no report was made",
	                                      [TALLY_FOR_CHECK] = "the check failed"};
	const char *result = results[tally->purpose];
	bool merges = tally->purpose == TALLY_FOR_MERGE;
	enum error_code code = tally->bad_inputs || tally->has_bad_total ? tally->first_error.code
	                                                                 : ERROR_INCOMPATIBLE;
	bool all_bad = tally->bad_inputs && tally->bad_inputs == tally->inputs;
	if (tally->has_failed && !context->on_error)
		return error_copy(err, &tally->first_error);
	if (tally->has_bad_total)
		return error_set(err, code,
		                 "nothing was added, as the total so far cannot be read, and would "
		                 "lose counts of its own");
	if (is_past_limit(tally))
		return error_set(err, code,
		                 "%s: %" PRIu64 " of %" PRIu64
		                 " inputs %scannot be merged, and --max-skipped allows %" PRIu64,
		                 result, tally->bad_inputs + tally->empty_inputs, tally->inputs,
		                 tally->empty_inputs ? "are empty or " : "", tally->limit);
	bool may_skip = tally->mode == FAIL_ON_ANY && !all_bad && merges;
	if (tally->has_failed || (all_bad && tally->mode == FAIL_ON_ALL))
		return error_set(err, code, "%s: %" PRIu64 " of %" PRIu64 " inputs cannot be %s%s",
		                 result, tally->bad_inputs, tally->inputs,
		                 merges ? "merged" : "read",
		                 may_skip ? " (--failure-mode=all skips damaged ones)" : "");
	return tally->merged >= tally->min_inputs ||
	       error_set(err, code,
	                 "%s: only %" PRIu64 " %s%s data, and --min-inputs asks for %" PRIu64,
	                 result, tally->merged, tally->counts_folders ? "folder" : "input",
	                 tally->merged == 1 ? " has" : "s have", tally->min_inputs);
}

void merge_tally_losses(struct merge_tally *tally, const struct losses *losses,
                        struct sources *sources)
{
	CLEANUP(span_set_free) struct span_set paths = {0};
	for (size_t i = 0; i < losses->paths.count; i++)
		span_set_intern(&paths, span_of(losses->paths.items[i]), NULL);
	size_t named = paths.list.count;
	uint32_t unclaimed = losses->parts;
	for (size_t i = 0; i < sources->files.count; i++)
		unclaimed &= ~sources->files.items[i].parts;
	for (size_t i = 0; i < sources->files.count; i++) {
		struct merge_source *file = &sources->files.items[i];
		if (file->outcome != SOURCE_WHOLE)
			continue;
		bool is_named = named && span_set_intern(&paths, span_of(file->path), NULL) < named;
		tally->partial_inputs += is_named && !file->is_total;
		if (is_named || losses->by_mismatch || unclaimed || file->parts & losses->parts ||
		    (losses->by_option && !file->is_total))
			file->outcome = SOURCE_PARTIAL;
	}
}

void merge_tally_report(const struct merge_tally *tally, const struct context *context)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	if (tally->partial_inputs)
		buffer_printf(&text, ", %" PRIu64 " only in part", tally->partial_inputs);
	if (tally->bad_inputs) {
		double share = 100.0 * (double)tally->bad_bytes / (double)MAX(tally->bytes, 1);
		bool is_tiny = share > 0 && share < 1;
		buffer_printf(&text, "; skipped %" PRIu64 " (%s%.0f%% of the bytes)",
		              tally->bad_inputs, is_tiny ? "under " : "", is_tiny ? 1 : share);
	}
	if (tally->empty_inputs)
		buffer_printf(&text, "; %" PRIu64 " empty", tally->empty_inputs);
	if (text.size)
		context_warn(context, WARNING_NOTE, NULL,
		             "merged %" PRIu64 " of %" PRIu64 " inputs%s",
		             tally->inputs - tally->bad_inputs - tally->empty_inputs, tally->inputs,
		             buffer_string(&text));
}
