#include "pipeline/merge.h"

#include "base/stats.h"

struct merge_tally merge_tally_for(const struct input_limits *limits, size_t inputs)
{
	struct merge_tally tally = {limits->mode, limits->unit != SKIPS_BY_MODE,
	                            limits->max_skipped, limits->min_inputs};
	if (limits->unit == SKIPS_MILLIONTHS)
		tally.limit = fraction_of(inputs, (uint32_t)limits->max_skipped, 1000000);
	if (tally.has_limit && tally.mode == FAIL_ON_ANY)
		tally.mode = FAIL_ON_ALL;
	return tally;
}

static bool gather(const struct merge_options *options, struct sources *sources, struct error *err)
{
	size_t earlier_roots = sources->roots.count;
	sources->includes = options->includes;
	sources->output = strcmp(options->output, "-") ? options->output : NULL;
	bool ok = sources_add_all(sources, &options->inputs, err);
	for (size_t i = 0; ok && i < options->weighted_inputs.count; i++)
		ok = sources_add_weighted(sources, options->weighted_inputs.items[i], err);
	if (!ok || (options->input_list && !sources_add_list(sources, options->input_list, err)))
		return false;
	return sources->roots.count > earlier_roots ||
	       error_set(err, ERROR_USAGE, "no input files; see `proftool merge --help`");
}

static size_t count_inputs(const struct sources *sources)
{
	size_t count = 0;
	for (size_t i = 0; i < sources->files.count; i++)
		count += !sources->files.items[i].is_total;
	return count;
}

struct shard {
	uint64_t begin, end, at;
};

static bool is_in_shard(void *state, const struct merge_source *file)
{
	struct shard *shard = state;
	if (file->is_total)
		return true;
	uint64_t index = shard->at++;
	return index >= shard->begin && index < shard->end;
}

// Keeps a contiguous part, so that merging the parts in order keeps the order of the inputs.
static void keep_shard(const struct merge_options *options, struct sources *sources)
{
	size_t count = count_inputs(sources);
	struct shard shard = {fraction_of(count, options->shard - 1, options->shards),
	                      fraction_of(count, options->shard, options->shards)};
	sources_filter(sources, is_in_shard, &shard);
}

static bool has_folder(const struct sources *sources)
{
	for (size_t i = 0; i < sources->roots.count; i++)
		if (sources->roots.items[i].is_folder)
			return true;
	return false;
}

bool merge_begin(struct merge_run *run, struct error *err)
{
	const struct merge_options *options = run->options;
	struct sources *sources = &run->sources;
	run->context->losses = &run->losses;
	sources->pool = run->context->pool;
	run->losses.are_final = options->append || options->remove_inputs;
	if (!append_begin(run, err) || !gather(options, sources, err) ||
	    !append_pick_inputs(run, err))
		return false;
	if (sources->met_output && !options->append)
		context_warn(run->context, WARNING_GENERAL, options->output,
		             "this old output among the inputs is replaced, and not read; --append "
		             "adds to it");
	if (options->includes.count && !has_folder(sources))
		context_warn(run->context, WARNING_GENERAL, NULL,
		             "--include has no effect without a folder");
	// Before sharding, so that all shards agree, even one that gets no input.
	run->kind = sources_settle_kind(sources, options->kind, run->context, err);
	if (!run->kind)
		return false;
	if (!options->append && !kind_rows[run->kind].merge_folders && !sources->files.count)
		return error_about(err, sources->roots.items[0].path, ERROR_USAGE,
		                   "no input files in this folder%s",
		                   options->includes.count ? " match --include" : "");
	if (options->shards)
		keep_shard(options, sources);
	run->tally = merge_tally_for(&options->limits, count_inputs(sources));
	run->has_work = !options->append || append_has_work(run, err);
	const struct merge_source *first = sources->files.items;
	// If the total cannot be read, the driver says why.
	if (sources->files.count && first->is_total && !first->relative &&
	    !input_open(&run->total, first->path, &(struct error){0}))
		input_close(&run->total);
	return !err->code;
}

static bool run_job(struct job *job, struct merge_source *sources, size_t count,
                    struct merge_tally *tally, struct output *out, struct error *err)
{
	if (!job_add(job, sources, count, tally, err))
		return false;
	stats_set_phase(PHASE_FINISH);
	if (!job->type->finish(job, err))
		return false;
	stats_set_phase(PHASE_WRITE);
	return job->type->write(job, out, err);
}

// A filter does not record whose data it drops. To learn whether the total lost any, merge it
// alone.
static bool options_spare_total(struct merge_run *run, merge_job_maker *new_job, void *state)
{
	struct losses losses = {0};
	struct context loud = *run->context;
	*run->context = (struct context){loud.pool, .losses = &losses};
	struct merge_source source = {.path = run->options->output, .weight = 1, .is_total = true};
	struct error err = {0};
	CLEANUP(output_discard) struct output out;
	output_to_memory(&out);
	struct job *job = new_job(state, &err);
	bool is_spared = job && run_job(job, &source, 1, &(struct merge_tally){0}, &out, &err) &&
	                 !losses.by_option;
	job_release(&job);
	vector_free(&losses.paths);
	*run->context = loud;
	return is_spared;
}

static bool write_file(struct merge_run *run, merge_job_maker *new_job, void *state,
                       struct output *out, struct error *err)
{
	struct merge_source *files = run->sources.files.items;
	bool has_total = run->sources.files.count && files->is_total;
	CLEANUP(job_release) struct job *job = new_job(state, err);
	if (!job || !output_open(out, run->options->output, err))
		return false;
	if (!run->options->is_text && output_is_terminal(out))
		return error_set(
			err, ERROR_USAGE,
			"a binary profile cannot go to a terminal; give -o FILE or --text");
	output_guard_terminal(out);
	if (!run_job(job, files, run->sources.files.count, &run->tally, out, err))
		return false;
	merge_tally_losses(&run->tally, &run->losses, &run->sources);
	if (has_total && files->outcome == SOURCE_WHOLE && run->losses.by_option &&
	    !options_spare_total(run, new_job, state))
		files->outcome = SOURCE_PARTIAL;
	return true;
}

bool merge_complete(struct merge_run *run, merge_job_maker *new_job, void *state, struct error *err)
{
	if (kind_rows[run->kind].merge_folders && has_folder(&run->sources))
		return kind_rows[run->kind].merge_folders(run, err);
	CLEANUP(output_discard) struct output out = {0};
	bool is_written = write_file(run, new_job, state, &out, err);
	input_close(&run->total); // Windows cannot replace a mapped file.
	return is_written && append_commit_file(run, &out, err);
}

void merge_end(struct merge_run *run)
{
	run->context->losses = NULL;
	input_close(&run->total);
	vector_free(&run->already_added);
	append_lock_release(&run->lock);
	vector_free(&run->losses.paths);
	sources_free(&run->sources);
}
