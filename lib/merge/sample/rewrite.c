#include "format/sample/sample.h"
#include "hash/md5.h"
#include "merge/sample/sample.h"

struct rewriter {
	struct sample_adder adder;
	struct sample_profile *profile;
	uint32_t cut_bits; // Of discriminators.
	const struct sample_name *(*convert)(struct rewriter *rewriter,
	                                     const struct sample_name *name);
	const struct renames *renames;
	struct table known; // From a name's index to its place in results.
	sample_name_list results;
};

static const struct sample_name *renamed(struct rewriter *rewriter, const struct sample_name *name)
{
	const struct rename *rename = renames_find(rewriter->renames, md5_name(name->text));
	return rename ? sample_names_intern_in_file(rewriter->profile->names, rename->name,
	                                            name->file)
	              : name;
}

static const struct sample_name *hashed(struct rewriter *rewriter, const struct sample_name *name)
{
	if (span_contains(name->text, span_of(SAMPLE_UNIQUE_SUFFIX)))
		rewriter->profile->traits.parts |= PART_UNIQUE_SUFFIX_MARK;
	return sample_names_intern_hash(rewriter->profile->names, md5_name(name->text));
}

static const struct sample_name *without_file(struct rewriter *rewriter,
                                              const struct sample_name *name)
{
	return sample_names_intern(rewriter->profile->names, name->text);
}

static const struct sample_name *new_name(struct rewriter *rewriter, const struct sample_name *name)
{
	if (!name || !rewriter->convert)
		return name;
	uint32_t at =
		table_intern(&rewriter->known, name->index, (uint32_t)rewriter->results.count);
	if (at == rewriter->results.count)
		*vector_push(&rewriter->results) = rewriter->convert(rewriter, name);
	return rewriter->results.items[at];
}

static uint64_t new_location(struct rewriter *rewriter, uint64_t location)
{
	uint32_t discriminator = sample_discriminator_of(location);
	rewriter->adder.cut_discriminators |= (discriminator & rewriter->cut_bits) != 0;
	return sample_location(sample_line_of(location), discriminator & ~rewriter->cut_bits);
}

static void rewrite_tree(struct rewriter *rewriter, struct sample_function *function)
{
	function->name = new_name(rewriter, function->name);
	function->location = new_location(rewriter, function->location);
	for (size_t i = 0; i < function->num_counts; i++) {
		struct sample_count *count = &function->counts[i];
		count->name = new_name(rewriter, count->name);
		count->place = sample_place(new_location(rewriter, sample_location_of(count)),
		                            sample_role_of(count));
	}
	for (size_t i = 0; i < function->num_callees; i++)
		rewrite_tree(rewriter, &function->callees[i]);
	sample_normalize(&rewriter->adder, function);
}

static struct sample_adder rewrite(struct sample_profile *profile, struct rewriter rewriter)
{
	rewriter.adder = (struct sample_adder){&profile->arena, rewriter.convert ? SAMPLE_OTHER_RUNS
	                                                                         : SAMPLE_SAME_RUN};
	rewriter.profile = profile;
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_root *root = &profile->roots.items[i];
		for (size_t k = 0; k < root->num_callers; k++)
			root->callers[k].name = new_name(&rewriter, root->callers[k].name);
		rewrite_tree(&rewriter, &root->function);
	}
	sample_combine_roots(&rewriter.adder, &profile->roots);
	table_free(&rewriter.known);
	vector_free(&rewriter.results);
	return rewriter.adder;
}

struct sample_adder sample_rename(struct sample_profile *profile, const struct renames *renames)
{
	if (profile->traits.hashed || !renames->list.count)
		return (struct sample_adder){0};
	return rewrite(profile, (struct rewriter){.convert = renamed, .renames = renames});
}

struct sample_adder sample_hash_names(struct sample_profile *profile)
{
	if (profile->traits.hashed)
		return (struct sample_adder){0};
	profile->traits.hashed = true;
	return rewrite(profile, (struct rewriter){.convert = hashed});
}

struct sample_adder sample_drop_source_files(struct sample_profile *profile)
{
	if (!(profile->traits.parts & PART_SOURCE_FILES) || profile->traits.hashed)
		return (struct sample_adder){0};
	return rewrite(profile, (struct rewriter){.convert = without_file});
}

struct sample_adder sample_mask_discriminators(struct sample_profile *profile, uint32_t mask)
{
	return rewrite(profile, (struct rewriter){.cut_bits = ~mask});
}

void sample_record_outcome(struct sample_adder outcome, const struct context *context,
                           const char *path)
{
	if (outcome.mismatched)
		context_lose(context, WARNING_HASH_MISMATCH, path,
		             "functions that now share a name differ in their checksums; the first "
		             "of each is kept");
	if (outcome.overflowed)
		context_warn(context, WARNING_GENERAL, path,
		             "counter overflow in functions that now share a name");
}
