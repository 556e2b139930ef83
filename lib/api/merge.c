// merge.c: a public merge is a job that starts with its first input, and the bytes that it wrote.
#include "api/internal.h"

#include "format/encoding.h"
#include "format/llvm_release.h"
#include <inttypes.h>
#include <stdlib.h>

#define API_OPTIONS (PROFTOOL_OPTION_SPARSE + 1)
#define LLVM_KINDS (1U << KIND_INSTR | 1U << KIND_SAMPLE | 1U << KIND_MEMPROF)

// The part of a merge that is released when memory runs out.
struct sum {
	const char *binary; // May be NULL.
	struct job *job;    // NULL until an input that is not empty sets the kind.
	struct output result;
	struct arena paths; // A job may name an earlier input in a message.
};

struct proftool_merge {
	struct context context;
	proftool_warning_handler *handler; // May be NULL.
	void *handler_data;
	uint64_t options[API_OPTIONS];
	bool has_input, is_finished;
	struct sum sum;
	struct memory_ledger ledger;
	proftool_error failure; // Set once the sum is lost. Every later call repeats it.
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

static void on_warning(void *listener, enum warning_sort sort, const char *path, const char *text)
{
	const proftool_merge *merge = listener;
	if (!merge->handler || sort == WARNING_NOTE)
		return;
	CLEANUP(buffer_free) struct buffer message = {0};
	buffer_printf(&message, "%s%s%s", path ? path : "", path ? ": " : "", text);
	merge->handler(merge->handler_data, buffer_string(&message));
}

proftool_status proftool_merge_new(proftool_warning_handler *handler, void *data,
                                   proftool_merge **merge, proftool_error *error)
{
	*merge = calloc(1, sizeof **merge);
	if (!*merge)
		return api_out_of_memory(error);
	**merge = (proftool_merge){{.listen = on_warning, .listener = *merge}, handler, data};
	return api_report(error, PROFTOOL_OK, "%s", "");
}

static void drop_job(struct sum *sum)
{
	job_release(&sum->job);
	sum->job = NULL;
}

static void release_sum(void *state)
{
	struct sum *sum = state;
	drop_job(sum);
	output_discard(&sum->result);
	arena_free(&sum->paths);
}

void proftool_merge_free(proftool_merge *merge)
{
	if (!merge)
		return;
	memory_try(&merge->ledger, release_sum, &merge->sum);
	memory_ledger_free(&merge->ledger);
	memory_free(merge);
}

static proftool_status repeat_failure(const proftool_merge *merge, proftool_error *error)
{
	return api_report(error, merge->failure.status, "%s", merge->failure.message);
}

// Runs work that changes the sum.
static proftool_status run(proftool_merge *merge, void (*work)(void *state, struct error *err),
                           void *state, proftool_error *error)
{
	if (merge->failure.status)
		return repeat_failure(merge, error);
	proftool_status status = api_run(&merge->ledger, work, state, error);
	if (status == PROFTOOL_ERROR_MEMORY) {
		merge->sum = (struct sum){0}; // All that it held has been released.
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

struct binary_choice {
	proftool_merge *merge;
	const char *path;
};

static void choose_binary(void *state, struct error *err)
{
	const struct binary_choice *choice = state;
	if (choice->merge->has_input)
		error_set(err, ERROR_USAGE, "the binary must be set before the first input");
	else
		choice->merge->sum.binary =
			arena_copy_string(&choice->merge->sum.paths, choice->path);
}

proftool_status proftool_merge_set_binary(proftool_merge *merge, const char *path,
                                          proftool_error *error)
{
	return run(merge, choose_binary, &(struct binary_choice){merge, path}, error);
}

static bool start_job(proftool_merge *merge, enum profile_kind kind, struct error *err)
{
	for (size_t i = 0; i < API_OPTIONS; i++)
		if (merge->options[i] && !(option_rows[i].kinds >> kind & 1))
			return error_set(err, ERROR_USAGE,
			                 "%s means nothing for this kind of profile",
			                 option_rows[i].name);
	const struct kind_options options = {merge->options[PROFTOOL_OPTION_LLVM],
	                                     merge->options[PROFTOOL_OPTION_TEXT],
	                                     merge->options[PROFTOOL_OPTION_SPARSE],
	                                     {merge->sum.binary}};
	merge->sum.job = kind_rows[kind].new_job(&options, &merge->context, err);
	return merge->sum.job;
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
	in->path = arena_copy_string(&addition->merge->sum.paths, own->path);
	in->bytes = own->bytes;
	return true;
}

static bool add_source(proftool_merge *merge, struct merge_source *source, struct error *err)
{
	struct sum *sum = &merge->sum;
	struct merge_tally tally = {.mode = FAIL_ON_ANY};
	if (detect_encoding(source->opened->bytes) == ENCODING_EMPTY) {
		source->outcome = SOURCE_EMPTY;
		merge_tally_input(&tally, &merge->context, source, err);
		return true;
	}
	bool is_first = !sum->job;
	enum profile_kind kind = api_kind_of(source->opened, sum->binary, err);
	if (kind && (!is_first || start_job(merge, kind, err)) &&
	    job_add(sum->job, source, 1, &tally, err))
		return true;
	if (is_first) // A refused input does not set the kind.
		drop_job(sum);
	return false;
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
	const char *chosen_binary = merge->sum.binary;
	if (addition->profile && !chosen_binary && !merge->sum.job)
		merge->sum.binary = arena_copy_string(&merge->sum.paths, addition->profile->binary);
	struct merge_source source = {.path = in.path, .weight = addition->weight, .opened = &in};
	if (add_source(merge, &source, err))
		merge->has_input = true;
	else
		merge->sum.binary = chosen_binary;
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
	struct sum *sum = &merge->sum;
	output_to_memory(&sum->result);
	if (!sum->job)
		start_job(merge, KIND_INSTR, err);
	if (sum->job && sum->job->type->finish(sum->job, err) &&
	    sum->job->type->write(sum->job, &sum->result, err))
		buffer_string(&sum->result.pending); // So that even no bytes have an address.
	if (!err->code)                              // An error may borrow its path from the job.
		drop_job(sum);
}

static proftool_status finish(proftool_merge *merge, proftool_error *error)
{
	if (merge->is_finished || merge->failure.status)
		return repeat_failure(merge, error);
	if (!merge->has_input)
		return api_report(error, PROFTOOL_ERROR_USAGE, "the merge has no input");
	merge->is_finished = true;
	run(merge, write_result, merge, &merge->failure);
	return repeat_failure(merge, error);
}

proftool_status proftool_merge_write_buffer(proftool_merge *merge, const void **data, size_t *size,
                                            proftool_error *error)
{
	proftool_status status = finish(merge, error);
	*data = status ? NULL : merge->sum.result.pending.data;
	*size = status ? 0 : merge->sum.result.pending.size;
	return status;
}

struct saving {
	const char *path;
	struct span bytes;
};

static void discard(void *out)
{
	output_discard(out);
}

static void save(void *state, struct error *err)
{
	const struct saving *saving = state;
	const char *path = strcmp(saving->path, "-") ? saving->path : "./-";
	enum os_file_type type = os_type_of(path);
	CLEANUP(output_discard) struct output out = {0};
	memory_guard(discard, &out);
	// A write to a pipe could end the host with SIGPIPE.
	if (type != OS_NO_FILE && type != OS_REGULAR) {
		error_about(err, path, ERROR_IO, "cannot write: not a regular file");
	} else if (output_open(&out, path, err)) {
		output_write(&out, saving->bytes);
		output_commit(&out, err);
	}
	memory_unguard(&out);
}

proftool_status proftool_merge_write_path(proftool_merge *merge, const char *path,
                                          proftool_error *error)
{
	proftool_status status = finish(merge, error);
	if (status)
		return status;
	// With a ledger of its own, a failure here leaves the result to be written again.
	CLEANUP(memory_ledger_free) struct memory_ledger ledger = {0};
	return api_run(&ledger, save,
	               &(struct saving){path, buffer_span(&merge->sum.result.pending)}, error);
}
