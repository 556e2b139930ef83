#include "api/kinds.h"

#include "pipeline/gcda.h"
#include "pipeline/gcda_view.h"
#include "pipeline/instr_view.h"
#include "reader/detect.h"

static struct job *new_instr_job(const uint64_t options[API_OPTIONS], const struct context *context,
                                 struct error *err)
{
	const struct instr_job_options chosen = {
		INSTR_JOB_DEFAULTS,
		.release = llvm_release(options[PROFTOOL_OPTION_LLVM]),
		.text = options[PROFTOOL_OPTION_TEXT],
		.sparse = options[PROFTOOL_OPTION_SPARSE],
	};
	return instr_job_new(&chosen, context, err);
}

static bool load_instr_view(struct view *view, struct merge_source *source,
                            const struct context *context, struct error *err)
{
	const struct instr_view_options options = {.both_sets = true};
	return instr_view_load(view, source, 1, &options, context, err);
}

static struct job *new_gcda_job(const uint64_t options[API_OPTIONS], const struct context *context,
                                struct error *err)
{
	(void)options;
	(void)err;
	return gcda_job_new(context);
}

static bool load_gcda_view(struct view *view, struct merge_source *source,
                           const struct context *context, struct error *err)
{
	return gcda_view_load(view, source, 1, context, err);
}

#define EVERY_OPTION                    \
	{[PROFTOOL_OPTION_LLVM] = true, \
	 [PROFTOOL_OPTION_TEXT] = true, \
	 [PROFTOOL_OPTION_SPARSE] = true}

static const struct api_kind kinds[] = {
	[KIND_INSTR] = {PROFTOOL_KIND_INSTR, EVERY_OPTION, new_instr_job, load_instr_view},
	[KIND_MEMPROF] = {PROFTOOL_KIND_MEMPROF, EVERY_OPTION, new_instr_job, load_instr_view},
	[KIND_GCDA] = {PROFTOOL_KIND_GCDA, {false}, new_gcda_job, load_gcda_view},
};

const struct api_kind *api_kind_of(const struct input *in, struct error *err)
{
	enum encoding encoding = detect_encoding(in->bytes);
	enum profile_kind kind = detect_kind(encoding);
	// The debug information is read by elfutils, which exits when memory runs out.
	if (encoding == ENCODING_MEMPROF_RAW)
		error_set(err, ERROR_UNSUPPORTED,
		          "a raw MemProf dump needs its program; index it with `proftool merge`");
	else if (kind && kinds[kind].kind)
		return &kinds[kind];
	else
		detect_refuse(in->bytes, KIND_INSTR, err);
	error_in_file(err, in->path);
	return NULL;
}
