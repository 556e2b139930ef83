#include "pipeline/instr/internal.h"

#include "reader/detect.h"

static bool merge_all(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err)
{
	const struct instr_job_options options = {INSTR_JOB_DEFAULTS, .keeps_vtable_names = true};
	struct job *job = total->job = instr_job_new(&options, context, err);
	if (!job || !job_sum(job, sources, count, err))
		return false;
	total->file.profile = *instr_job_profile(job);
	return true;
}

bool instr_total_load(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err)
{
	if (count != 1)
		return merge_all(total, sources, count, context, err);
	CLEANUP(input_close) struct input in = {0};
	if (!merge_source_open(sources, &in, err))
		return false;
	struct merge_source opened = {.path = sources->path, .weight = 1, .opened = &in};
	// An indexed file is a sum already, and is used where it lies. An empty one is refused.
	if (in.bytes.size && detect_encoding(in.bytes) != ENCODING_INSTR_INDEXED)
		return merge_all(total, &opened, 1, context, err);
	if (!instr_load(&total->loaded, &opened, context, err))
		return false;
	total->file = total->loaded.file;
	return true;
}

void instr_total_free(struct instr_total *total)
{
	job_release(&total->job);
	instr_loaded_free(&total->loaded);
}
