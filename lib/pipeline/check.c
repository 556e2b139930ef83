// A check is a merge with no add step, so the two cannot disagree about a file.
#include "pipeline/kinds.h"

#include "format/encoding.h"
#include "object/object.h"
#include "pipeline/coverage/llvm.h"

#define BATCH_BYTES (32 * MIB)

struct check {
	enum profile_kind asked;
	struct job *jobs[KIND_COUNT];
	void (*report)(void *state, const struct merge_item *item);
	void *state;
};

static struct job *job_for(const struct check *check, const struct merge_item *item)
{
	enum profile_kind kind = check->asked ? check->asked : kind_of_content(item->input.bytes);
	return check->jobs[kind ? kind : KIND_INSTR];
}

// No merge takes one, but `cov` reads its mapping.
static bool is_object(const struct check *check, struct span bytes)
{
	return (!check->asked || check->asked == KIND_COVERAGE) && object_format_of(bytes) &&
	       !kind_of_content(bytes);
}

static bool read_item(void *state, struct merge_item *item)
{
	if (!item->input.bytes.size) {
		item->facts.format = "empty";
		return true;
	}
	if (is_object(state, item->input.bytes))
		return llvm_check_object(&item->input, &item->facts, &item->err);
	struct job *job = job_for(state, item);
	bool ok = job->type->steps.read(job, item);
	if (ok && kind_of_content(item->input.bytes) == KIND_MEMPROF)
		item->facts.kind = KIND_MEMPROF;
	return ok;
}

static void report_item(void *state, const struct merge_item *item)
{
	const struct check *check = state;
	struct merge_item shown = *item;
	if (item->err.code)
		shown.facts = (struct profile_facts){.kind = kind_of_content(item->input.bytes)};
	check->report(check->state, &shown);
	struct job *job = job_for(check, item);
	if (job->type->steps.report)
		job->type->steps.report(job, item);
}

static void release_item(void *state, struct merge_item *item)
{
	struct job *job = job_for(state, item);
	if (job->type->steps.release)
		job->type->steps.release(job, item);
}

bool sources_check(struct sources *sources, enum profile_kind asked,
                   const struct binary_source *binary,
                   void (*report)(void *state, const struct merge_item *item), void *state,
                   struct merge_tally *tally, const struct context *context, struct error *err)
{
	static const struct merge_steps steps = {.read = read_item,
	                                         .report = report_item,
	                                         .release = release_item,
	                                         .batch_bytes = BATCH_BYTES,
	                                         .input_per_thread = true,
	                                         .starts_small = true,
	                                         .slides = true};
	struct check check = {asked, .report = report, .state = state};
	const struct kind_options options = {.binary = *binary, .only_checks = true};
	for (size_t kind = KIND_INSTR; kind < KIND_COUNT && !err->code; kind++)
		check.jobs[kind] = kind_rows[kind].new_job(&options, context, err);
	bool ok = !err->code && merge_drive(context, &steps, &check, sources->files.items,
	                                    sources->files.count, tally, err);
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		job_release(&check.jobs[kind]);
	return ok;
}
