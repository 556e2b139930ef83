#include "api/kinds.h"

#include "pipeline/gcda/gcda.h"
#include "pipeline/instr/instr.h"
#include "pipeline/memprof/memprof.h"
#include "pipeline/sample/sample.h"
#include "reader/detect.h"
#include "reader/instr/instr.h"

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

static bool load_memprof_view(struct view *view, struct merge_source *source,
                              const struct context *context, struct error *err)
{
	CLEANUP(memprof_file_free) struct memprof_file file = {0};
	if (!memprof_load_sum(&file, source, 1, NULL, true, context, err))
		return false;
	memprof_view(view, &file, (struct view_pairing){0});
	return true;
}

static struct job *new_sample_job(const uint64_t options[API_OPTIONS],
                                  const struct context *context, struct error *err)
{
	uint64_t llvm = options[PROFTOOL_OPTION_LLVM];
	const struct sample_job_options chosen = {
		.write.llvm = llvm,
		.write.encoding =
			options[PROFTOOL_OPTION_TEXT] ? SAMPLE_TEXT : sample_default_encoding(llvm),
	};
	return sample_job_new(&chosen, context, err);
}

static bool load_sample_view(struct view *view, struct merge_source *source,
                             const struct context *context, struct error *err)
{
	return sample_view_load(view, source, 1, &(struct sample_read_options){0},
	                        (struct view_pairing){0}, context, err);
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

#define LLVM_OPTIONS (1U << PROFTOOL_OPTION_LLVM | 1U << PROFTOOL_OPTION_TEXT)
#define INSTR_OPTIONS (LLVM_OPTIONS | 1U << PROFTOOL_OPTION_SPARSE)

static const struct api_kind instr = {PROFTOOL_KIND_INSTR, INSTR_OPTIONS, new_instr_job,
                                      load_instr_view};
static const struct api_kind sample = {PROFTOOL_KIND_SAMPLE, LLVM_OPTIONS, new_sample_job,
                                       load_sample_view};
// These may be merged with instrumentation profiles, so they share their job.
static const struct api_kind memprof = {PROFTOOL_KIND_MEMPROF, INSTR_OPTIONS, new_instr_job,
                                        load_memprof_view};
static const struct api_kind gcda = {PROFTOOL_KIND_GCDA, 0, new_gcda_job, load_gcda_view};

static const struct api_kind *const kinds[] = {[KIND_INSTR] = &instr,
                                               [KIND_SAMPLE] = &sample,
                                               [KIND_MEMPROF] = &memprof,
                                               [KIND_GCDA] = &gcda};

static bool indexes_only_memprof(struct span bytes)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct indexed_table table = {0};
	struct instr_file file = {0};
	struct error left_to_the_reader = {0};
	return instr_indexed_open(bytes, &arena, &table, &file, &left_to_the_reader) &&
	       file.memprof_offset && !table.num_entries;
}

const struct api_kind *api_kind_of(const struct input *in, struct error *err)
{
	enum encoding encoding = detect_encoding(in->bytes);
	enum profile_kind kind = detect_kind(encoding);
	if (encoding == ENCODING_INSTR_INDEXED && indexes_only_memprof(in->bytes))
		kind = KIND_MEMPROF;
	// The debug information is read by elfutils, which exits when memory runs out.
	if (encoding == ENCODING_MEMPROF_RAW)
		error_set(err, ERROR_UNSUPPORTED,
		          "a raw MemProf dump needs its program; index it with `proftool merge`");
	else if (kind)
		return kinds[kind];
	else
		detect_refuse(in->bytes, KIND_INSTR, err);
	error_in_file(err, in->path);
	return NULL;
}
