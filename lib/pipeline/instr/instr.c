#include "pipeline/instr/instr.h"

#include "merge/instr/instr.h"
#include "pipeline/instr/internal.h"
#include "pipeline/sample/sample.h"
#include "reader/memprof/memprof.h"
#include "reader/remapping.h"
#include "writer/instr/instr.h"
#include <inttypes.h>

// Small enough for an input to be still in the processor's cache when it is added.
#define BATCH_BYTES (16 * MIB)

struct instr_job {
	struct job job;
	struct instr_job_options options;
	struct name_filter filter;
	struct renames renames;
	struct prefix_map prefixes;
	struct correlator *correlator;
	struct instr_reader *reader;
	struct instr_sum *sum;
	struct instr_profile *profile;
	struct memprof_merge memprof;
	struct instr_version_wishes wishes;
	bool has_inputs, has_content;
};

// An input has counts, or MemProf data, or both.
struct parsed {
	struct instr_file counts;
	struct instr_addend addend;
	struct memprof_file *memprof;
};

static bool read_item(void *state, struct merge_item *item)
{
	struct instr_job *job = state;
	struct parsed *parsed = item->parsed = ARENA_ZEROED(&item->arena, struct parsed, 1);
	struct instr_file *file = &parsed->counts;
	if (!memprof_is_all_of(item->input.bytes) &&
	    !instr_read(job->reader, &item->input, &item->arena, file, &item->err))
		return false;
	item->facts = instr_facts(file);
	parsed->addend = (struct instr_addend){file, item->source->weight, item->source->path};
	instr_addend_prepare(&parsed->addend, &item->arena);
	return memprof_merge_read(&job->memprof, item, file, &parsed->memprof);
}

static void release_item(void *state, struct merge_item *item)
{
	(void)state;
	const struct parsed *parsed = item->parsed;
	if (parsed && parsed->memprof)
		memprof_file_free(parsed->memprof);
}

static void learn_other_names(struct instr_job *job, const struct instr_file *file)
{
	prefix_map_learn(&job->prefixes, file->target_names, file->num_target_names);
	prefix_map_learn(&job->prefixes, file->profile.vtable_names,
	                 file->profile.num_vtable_names);
}

static uint32_t highest_version_allowed(const struct instr_job_options *options)
{
	uint32_t version = options->release ? options->release->indexed_version : INDEXED_NEWEST;
	return options->previous_version ? MIN(version, INDEXED_PREVIOUS) : version;
}

// The output of an --append keeps the format, version and optional parts of the total.
static bool follow_total(struct instr_job *job, const struct instr_file *total, struct error *err)
{
	bool is_text = total->encoding == INSTR_TEXT, is_indexed = total->encoding == INSTR_INDEXED;
	if ((is_indexed && job->options.text) || (is_text && job->options.binary))
		return error_set(
			err, ERROR_USAGE,
			"--append keeps its format, which is %s; leave out the flag for another",
			instr_facts(total).format);
	if (is_indexed && total->version > highest_version_allowed(&job->options))
		return error_set(err, ERROR_USAGE,
		                 "--append never lowers its version, %" PRIu32
		                 ", but this call asks for %" PRIu32,
		                 total->version, highest_version_allowed(&job->options));
	job->options.text |= is_text;
	instr_sum_make_room(job->sum, &total->profile);
	return true;
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct instr_job *job = state;
	CLEANUP(vector_free) VECTOR(const struct instr_addend *) addends = {0};
	for (size_t i = 0; i < count; i++) {
		struct merge_item *item = items[i];
		struct parsed *parsed = item->parsed;
		const struct instr_addend *addend = &parsed->addend;
		if ((!item->source->is_total || follow_total(job, addend->file, &item->err)) &&
		    memprof_merge_accepts(&job->memprof, addend->file, parsed->memprof,
		                          &item->err) &&
		    instr_sum_accept(job->sum, addend, &item->err)) {
			*vector_push(&addends) = addend;
			memprof_merge_add(&job->memprof, addend->file, parsed->memprof,
			                  item->source);
			learn_other_names(job, addend->file);
			instr_version_note(&job->wishes, addend->file);
		}
		job->has_inputs = true;
		job->has_content |= item->input.bytes.size > 0;
	}
	instr_sum_add_records(job->sum, addends.items, addends.count);
}

static const struct llvm_release *release_of(const struct instr_job *job)
{
	return llvm_release_or_default(job->options.release);
}

// Tells whether the prefix map changed a name.
static bool end_sum(struct instr_job *job)
{
	job->profile = instr_sum_finish(job->sum);
	instr_reader_keep_only_names(job->reader);
	struct instr_rules rules = instr_rules_for(job->options.release);
	return prefix_map_apply(&job->prefixes, job->profile, &rules, job->job.context);
}

// A job of its own reads the file, so that its functions are renamed as the inputs' are.
static bool subtract(struct instr_job *job, const char *path, bool *mapped, struct error *err)
{
	CLEANUP(job_release)
	struct job *other = instr_job_new(&job->options, job->job.context, err);
	struct merge_source source = {.path = path, .weight = 1};
	if (!other || !job_add(other, &source, 1, &(struct merge_tally){.mode = FAIL_ON_ANY}, err))
		return false;
	if (((struct instr_job *)other)->memprof.sum.has_inputs)
		context_warn(job->job.context, WARNING_GENERAL, path,
		             "its MemProf data is not subtracted; only counters are");
	*mapped |= end_sum((struct instr_job *)other);
	return instr_subtract(job->profile, instr_job_profile(other), path, job->job.context, err);
}

static bool finish(struct job *base, struct error *err)
{
	struct instr_job *job = (struct instr_job *)base;
	if (job->correlator)
		correlator_warn(job->correlator, base->context);
	bool mapped = end_sum(job);
	for (size_t i = 0; i < job->options.subtracted.count; i++)
		if (!subtract(job, job->options.subtracted.items[i], &mapped, err))
			return false;
	if (job->options.prefix_rules.count && !mapped)
		context_warn(base->context, WARNING_GENERAL, NULL,
		             "--prefix-map changed nothing, as no static function has such a path; "
		             "`proftool show --all-functions` lists the names");
	if (job->has_inputs && !job->has_content)
		context_warn(base->context, WARNING_GENERAL, NULL,
		             "every input is empty, so the output has no functions; were the "
		             "programs killed?");
	if (job->options.supplement.path &&
	    !sample_supplement_from_file(job->profile, &job->options.supplement, base->context,
	                                 err))
		return false;
	if (job->options.supplement.path)
		context_lose_quietly(base->context, 0);
	if (name_filter_is_set(&job->filter))
		instr_prune_by_name(job->profile, &job->filter, base->context);
	if (job->options.sparse)
		instr_prune_unrun(job->profile);
	instr_warn_of_repeated_sizes(job->profile, base->context);
	return memprof_merge_finish(&job->memprof, job->options.text, err);
}

static uint32_t output_version(struct instr_job *job)
{
	uint32_t version = job->options.release ? job->options.release->indexed_version
	                                        : instr_version_choose(&job->wishes, job->profile,
	                                                               job->job.context);
	version = memprof_merge_plan(&job->memprof, version);
	return job->options.previous_version ? MIN(version, INDEXED_PREVIOUS) : version;
}

static bool write_result(struct job *base, struct output *out, struct error *err)
{
	struct instr_job *job = (struct instr_job *)base;
	if (job->options.text) {
		instr_text_write(job->profile, release_of(job), base->context, out);
		return true;
	}
	struct indexed_options options = {indexed_version(output_version(job)), release_of(job)};
	if (job->memprof.sum.has_inputs) {
		options.put_memprof = memprof_merge_write;
		options.memprof = &job->memprof;
	}
	options.with_aliases = !job->options.release &&
	                       instr_version_needs_aliases(options.version->number, job->profile);
	instr_version_check_bitmaps(&job->wishes, options.version, base->context);
	return instr_indexed_write(job->profile, &options, base->context, out, err);
}

static void free_job(struct job *base)
{
	struct instr_job *job = (struct instr_job *)base;
	instr_sum_free(job->sum);
	memprof_merge_free(&job->memprof);
	instr_reader_free(job->reader);
	correlator_free(job->correlator);
	renames_free(&job->renames);
	prefix_map_free(&job->prefixes);
	name_filter_free(&job->filter);
	memory_free(job);
}

static const struct job_type type = {
	.steps = {.read = read_item,
                  .add = add_items,
                  .release = release_item,
                  .batch_bytes = BATCH_BYTES,
                  .starts_small = true,
                  .slides = true},
	.finish = finish,
	.write = write_result,
	.free = free_job,
};

struct job *instr_job_new(const struct instr_job_options *options, const struct context *context,
                          struct error *err)
{
	struct instr_job *job = memory_alloc(1, sizeof *job);
	*job = (struct instr_job){.job = {&type, context}, .options = *options};
	if (!prefix_map_init(&job->prefixes, options->prefix_rules.items,
	                     options->prefix_rules.count, err) ||
	    !memprof_merge_init(&job->memprof, &options->memprof, options->release, context, err) ||
	    !name_filter_init(&job->filter, options->function, options->no_function, err) ||
	    (options->correlation.source &&
	     !(job->correlator = correlator_new(&options->correlation, err))) ||
	    (options->remapping_file &&
	     !renames_read(options->remapping_file, &job->renames, err))) {
		free_job(&job->job);
		return NULL;
	}
	job->reader = instr_reader_new(&(struct instr_read_options){
		.pool = context->pool,
		.correlator = job->correlator,
		.renames = options->remapping_file ? &job->renames : NULL,
		.is_for_sum = true,
		.drops_wild_records = options->drops_wild_records,
	});
	job->sum = instr_sum_new(
		&(struct instr_sum_options){
			.release = options->release,
			.dictionary = instr_reader_dictionary(job->reader),
			.trace_capacity = options->trace_capacity,
			.longest_trace = options->longest_trace,
			.keeps_vtable_names = options->keeps_vtable_names,
		},
		context);
	return &job->job;
}

struct instr_profile *instr_job_profile(struct job *job)
{
	return ((struct instr_job *)job)->profile;
}

void instr_job_describe(struct job *base, struct instr_file *file)
{
	const struct instr_job *job = (struct instr_job *)base;
	*file = (struct instr_file){.profile = *job->profile,
	                            .has_old_bitmaps = job->wishes.has_old_bitmaps,
	                            .has_new_bitmaps = job->wishes.has_new_bitmaps};
}
