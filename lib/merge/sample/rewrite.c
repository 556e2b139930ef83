#include "hash/md5.h"
#include "merge/sample/sample.h"

struct rewriter {
	struct sample_folder folder;
	struct sample_names *names;
	uint32_t mask;
	const struct renames *renames;
	bool hashes;
	struct table known; // From a name's index to its place in results.
	sample_name_list results;
};

static const struct sample_name *new_name(struct rewriter *rewriter, const struct sample_name *name)
{
	if (!name || (!rewriter->renames && !rewriter->hashes))
		return name;
	uint32_t at =
		table_intern(&rewriter->known, name->index, (uint32_t)rewriter->results.count);
	if (at < rewriter->results.count)
		return rewriter->results.items[at];
	uint64_t hash = md5_name(name->text);
	const struct rename *rename =
		rewriter->renames ? renames_find(rewriter->renames, hash) : NULL;
	if (rewriter->hashes)
		name = sample_names_intern_hash(rewriter->names, hash);
	else if (rename)
		name = sample_names_intern(rewriter->names, rename->name);
	return *vector_push(&rewriter->results) = name;
}

static uint64_t new_location(const struct rewriter *rewriter, uint64_t location)
{
	return sample_location(sample_line_of(location),
	                       sample_discriminator_of(location) & rewriter->mask);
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
	sample_settle(&rewriter->folder, function);
}

static struct sample_folder rewrite(struct sample_profile *profile, struct rewriter rewriter)
{
	rewriter.folder.arena = &profile->arena;
	rewriter.names = profile->names;
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_root *root = &profile->roots.items[i];
		for (size_t k = 0; k < root->num_callers; k++)
			root->callers[k].name = new_name(&rewriter, root->callers[k].name);
		rewrite_tree(&rewriter, &root->function);
	}
	sample_settle_roots(&rewriter.folder, &profile->roots);
	table_free(&rewriter.known);
	vector_free(&rewriter.results);
	return rewriter.folder;
}

struct sample_folder sample_rename(struct sample_profile *profile, const struct renames *renames)
{
	if (profile->traits.hashed || !renames->list.count)
		return (struct sample_folder){0};
	return rewrite(profile, (struct rewriter){.folder.rule = SAMPLE_RECORDS,
	                                          .mask = UINT32_MAX,
	                                          .renames = renames});
}

struct sample_folder sample_hash_names(struct sample_profile *profile)
{
	if (profile->traits.hashed)
		return (struct sample_folder){0};
	profile->traits.hashed = true;
	return rewrite(profile, (struct rewriter){.folder.rule = SAMPLE_RECORDS,
	                                          .mask = UINT32_MAX,
	                                          .hashes = true});
}

struct sample_folder sample_mask_discriminators(struct sample_profile *profile, uint32_t mask)
{
	if (mask == UINT32_MAX)
		return (struct sample_folder){0};
	return rewrite(profile, (struct rewriter){.folder.rule = SAMPLE_PARTS, .mask = mask});
}

void sample_warn_of(struct sample_folder outcome, const struct context *context, const char *path)
{
	if (outcome.mismatched)
		context_warn(context, WARNING_HASH_MISMATCH, path,
		             "functions that now share a name differ in their checksums; the first "
		             "of each is kept");
	if (outcome.overflowed)
		context_warn(context, WARNING_GENERAL, path,
		             "counter overflow in functions that now share a name");
}
