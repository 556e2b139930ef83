// merge.c: a public merge is a job that starts with its first input, and the bytes that it wrote.
#include "api/profile.h"
#include "format/llvm_release.h"
#include <inttypes.h>
#include <stdlib.h>

#define API_OPTIONS (PROFTOOL_OPTION_SPARSE + 1)
#define LLVM_KINDS (1U << KIND_INSTR | 1U << KIND_SAMPLE | 1U << KIND_MEMPROF)

struct proftool_merge {
	struct api_listener listener;
	uint64_t options[API_OPTIONS];
	struct job *job;
	bool has_input, is_finished;
	struct output result;
	proftool_error failure; // Set once the sum is lost. Every later call repeats it.
	struct arena paths;     // A job may name an earlier input in a message.
};

static const struct option_row {
	const char *name;
	uint64_t least, most; // Besides 0.
	unsigned kinds;       // A bit for each kind that takes it.
} option_rows[API_OPTIONS] = {
	[PROFTOOL_OPTION_LLVM] = {"PROFTOOL_OPTION_LLVM", LLVM_OLDEST, LLVM_NEWEST, LLVM_KINDS},
	[PROFTOOL_OPTION_TEXT] = {"PROFTOOL_OPTION_TEXT", 1, 1, LLVM_KINDS},
	[PROFTOOL_OPTION_SPARSE] = {"PROFTOOL_OPTION_SPARSE", 1, 1,
                                    1U << KIND_INSTR | 1U << KIND_MEMPROF},
};

proftool_status proftool_merge_new(proftool_warning_handler *handler, void *data,
                                   proftool_merge **merge, proftool_error *error)
{
	*merge = calloc(1, sizeof **merge);
	if (!*merge)
		return api_out_of_memory(error);
	api_listen(&(*merge)->listener, handler, data);
	output_to_memory(&(*merge)->result);
	return api_report(error, PROFTOOL_OK, "%s", "");
}

void proftool_merge_free(proftool_merge *merge)
{
	if (!merge)
		return;
	job_release(&merge->job);
	output_discard(&merge->result);
	arena_free(&merge->paths);
	free(merge);
}

static proftool_status repeat_failure(const proftool_merge *merge, proftool_error *error)
{
	return api_report(error, merge->failure.status, "%s", merge->failure.message);
}

// Runs work that changes the job.
static proftool_status run(proftool_merge *merge, void (*work)(void *state, struct error *err),
                           void *state, proftool_error *error)
{
	if (merge->failure.status)
		return repeat_failure(merge, error);
	proftool_status status = api_run(work, state, error);
	if (status == PROFTOOL_ERROR_MEMORY) {
		merge->job = NULL; // Half changed, so not safe to free.
		api_out_of_memory(&merge->failure);
	}
	return status;
}

proftool_status proftool_merge_set(proftool_merge *merge, proftool_option option, uint64_t value,
                                   proftool_error *error)
{
	if ((unsigned)option >= API_OPTIONS || !option_rows[option].name)
		return api_report(error, PROFTOOL_ERROR_UNSUPPORTED, "unknown option %d",
		                  (int)option);
	const struct option_row *row = &option_rows[option];
	if (merge->has_input)
		return api_report(error, PROFTOOL_ERROR_USAGE,
		                  "%s must be set before the first input", row->name);
	if (value && (value < row->least || value > row->most))
		return api_report(error, PROFTOOL_ERROR_USAGE, "%s cannot be %" PRIu64, row->name,
		                  value);
	merge->options[option] = value;
	return repeat_failure(merge, error);
}

static struct job *new_job(const proftool_merge *merge, enum profile_kind kind, struct error *err)
{
	for (size_t i = 0; i < API_OPTIONS; i++)
		if (merge->options[i] && !(option_rows[i].kinds >> kind & 1))
			error_set(err, ERROR_USAGE, "%s means nothing for this kind of profile",
			          option_rows[i].name);
	const struct kind_options options = {merge->options[PROFTOOL_OPTION_LLVM],
	                                     merge->options[PROFTOOL_OPTION_TEXT],
	                                     merge->options[PROFTOOL_OPTION_SPARSE]};
	return err->code ? NULL : kind_rows[kind].new_job(&options, &merge->listener.context, err);
}

struct addition {
	proftool_merge *merge;
	const proftool_profile *profile; // NULL for a buffer.
	struct span bytes;
	uint64_t weight;
};

static bool lend_input(const struct addition *addition, struct input *in, struct error *err)
{
	if (!addition->profile)
		return input_from_memory(in, API_BUFFER_NAME, addition->bytes, err);
	const struct input *own = &addition->profile->input;
	in->path = arena_copy_span(&addition->merge->paths, span_of(own->path)).data;
	in->bytes = own->bytes;
	return true;
}

static void add_input(void *state, struct error *err)
{
	const struct addition *addition = state;
	proftool_merge *merge = addition->merge;
	CLEANUP(input_close) struct input in = {0};
	if (merge->is_finished)
		error_set(err, ERROR_USAGE, "a merge that was written takes no more inputs");
	if (!addition->weight)
		error_set(err, ERROR_USAGE, "a weight must be at least 1");
	if (err->code || !lend_input(addition, &in, err))
		return;
	enum profile_kind kind = api_kind_of(&in, err);
	if (kind && !merge->job)
		merge->job = new_job(merge, kind, err);
	if (!kind || !merge->job)
		return;
	struct merge_source source = {.path = in.path, .weight = addition->weight, .opened = &in};
	struct merge_tally tally = {.mode = FAIL_ON_ANY};
	merge->has_input |= job_add(merge->job, &source, 1, &tally, err);
	if (!merge->has_input) { // A refused input does not set the kind.
		job_release(&merge->job);
		merge->job = NULL;
	}
}

proftool_status proftool_merge_add_profile(proftool_merge *merge, const proftool_profile *profile,
                                           uint64_t weight, proftool_error *error)
{
	struct addition addition = {merge, profile, .weight = weight};
	return run(merge, add_input, &addition, error);
}

proftool_status proftool_merge_add_buffer(proftool_merge *merge, const void *data, size_t size,
                                          uint64_t weight, proftool_error *error)
{
	struct addition addition = {merge, NULL, {size ? data : "", size}, weight};
	return run(merge, add_input, &addition, error);
}

static void write_result(void *state, struct error *err)
{
	proftool_merge *merge = state;
	struct job *job = merge->job;
	if (job->type->finish(job, err) && job->type->write(job, &merge->result, err))
		buffer_string(&merge->result.pending); // So that even no bytes have an address.
}

static proftool_status finish(proftool_merge *merge, proftool_error *error)
{
	if (merge->is_finished || merge->failure.status)
		return repeat_failure(merge, error);
	if (!merge->has_input)
		return api_report(error, PROFTOOL_ERROR_USAGE, "the merge has no input");
	merge->is_finished = true;
	run(merge, write_result, merge, &merge->failure);
	job_release(&merge->job);
	merge->job = NULL;
	return repeat_failure(merge, error);
}

proftool_status proftool_merge_write_buffer(proftool_merge *merge, const void **data, size_t *size,
                                            proftool_error *error)
{
	proftool_status status = finish(merge, error);
	*data = status ? NULL : merge->result.pending.data;
	*size = status ? 0 : merge->result.pending.size;
	return status;
}

struct saving {
	const char *path;
	struct span bytes;
	struct output out;
};

static void save(void *state, struct error *err)
{
	struct saving *saving = state;
	const char *path = strcmp(saving->path, "-") ? saving->path : "./-";
	struct stat old;
	// A write to a pipe could end the host with SIGPIPE.
	if (!stat(path, &old) && !S_ISREG(old.st_mode)) {
		error_set(err, ERROR_IO, "cannot write: not a regular file");
		error_in_file(err, path);
	} else if (output_open(&saving->out, path, err)) {
		output_write(&saving->out, saving->bytes);
		output_commit(&saving->out, err);
	}
}

proftool_status proftool_merge_write_path(proftool_merge *merge, const char *path,
                                          proftool_error *error)
{
	proftool_status status = finish(merge, error);
	if (status)
		return status;
	struct saving saving = {path, buffer_span(&merge->result.pending)};
	status = api_run(save, &saving, error);
	output_discard(&saving.out);
	return status;
}
