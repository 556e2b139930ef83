#include "pipeline/tally.h"

#include "base/buffer.h"
#include <inttypes.h>

static bool is_past_limit(const struct merge_tally *tally)
{
	return tally->has_limit && tally->bad_inputs > tally->limit;
}

void merge_tally_input(struct merge_tally *tally, const struct context *context, uint64_t size,
                       const struct error *err)
{
	bool is_total = tally->totals > 0, is_bad = err->code;
	if (is_total) {
		tally->totals--;
		tally->has_bad_total |= is_bad;
	} else {
		tally->inputs++;
		tally->bytes += size;
		tally->bad_inputs += is_bad;
		tally->bad_bytes += is_bad ? size : 0;
	}
	if (!is_bad)
		return;
	tally->last_code = err->code;
	bool fatal = is_total || tally->mode == FAIL_ON_ANY || is_past_limit(tally) ||
	             err->code == ERROR_IO || err->code == ERROR_USAGE;
	tally->doomed |= fatal;
	CLEANUP(buffer_free) struct buffer text = {0};
	error_describe(err, &text);
	context_warn(context, fatal ? WARNING_BAD_INPUT : WARNING_SKIPPED_INPUT, NULL, "%s",
	             buffer_string(&text));
}

bool merge_tally_verdict(const struct merge_tally *tally, struct error *err)
{
	bool all_bad = tally->bad_inputs && tally->bad_inputs == tally->inputs;
	if (!tally->doomed && !(all_bad && tally->mode == FAIL_ON_ALL))
		return true;
	if (tally->has_bad_total)
		return error_set(err, tally->last_code,
		                 "nothing was added, as the total so far cannot be read");
	if (tally->is_for_report)
		return error_set(err, tally->last_code,
		                 "no report was made: %" PRIu64 " of %" PRIu64
		                 " inputs cannot be read",
		                 tally->bad_inputs, tally->inputs);
	CLEANUP(buffer_free) struct buffer advice = {0};
	if (is_past_limit(tally))
		buffer_printf(&advice, ", and --max-skipped allows %" PRIu64, tally->limit);
	else if (tally->mode == FAIL_ON_ANY && !all_bad)
		buffer_put_string(&advice, " (--failure-mode=all skips damaged ones)");
	return error_set(err, tally->last_code,
	                 "no profile was written: %" PRIu64 " of %" PRIu64
	                 " inputs cannot be merged%s",
	                 tally->bad_inputs, tally->inputs, buffer_string(&advice));
}

void merge_tally_report(const struct merge_tally *tally, const struct context *context)
{
	if (!tally->bad_inputs)
		return;
	double share = 100.0 * (double)tally->bad_bytes / (double)MAX(tally->bytes, 1);
	bool is_tiny = share > 0 && share < 1;
	context_warn(context, WARNING_NOTE, NULL,
	             "merged %" PRIu64 " of %" PRIu64 " inputs; skipped %" PRIu64
	             " (%s%.0f%% of the bytes)",
	             tally->inputs - tally->bad_inputs, tally->inputs, tally->bad_inputs,
	             is_tiny ? "under " : "", is_tiny ? 1 : share);
}
