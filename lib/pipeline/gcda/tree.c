// The order of an object's inputs matters, so each thread takes whole objects.
#include "pipeline/gcda/gcda.h"

#include "algo/sort.h"
#include "format/encoding.h"
#include "io/path.h"
#include "reader/gcda/gcda.h"

#define SMALL_FILE (64 * KIB)

// What became of one source. It is reported afterwards, in the order of the sources.
struct outcome {
	struct error *err; // NULL if it was merged.
	struct gcda_losses losses;
};

struct tree_merge {
	enum gcda_mode mode;
	bool checks_arcs;
	struct merge_source *sources;
	struct outcome *outcomes;
	struct sort_item *by_path;
	size_t *starts; // Of each object's sources in by_path, and of their end.
	struct gcda_tree *tree;
};

static const char *path_in_tree(const struct merge_source *source)
{
	return source->relative ? source->relative : path_file_name(source->path);
}

static void group_by_path(struct tree_merge *merge, struct pool *pool, size_t count)
{
	CLEANUP(memory_release) struct span *paths = memory_alloc(count, sizeof *paths);
	for (size_t i = 0; i < count; i++) {
		paths[i] = span_of(path_in_tree(&merge->sources[i]));
		merge->by_path[i].index = (uint32_t)i;
	}
	sort_by_name(pool, merge->by_path, count, paths);
	size_t objects = 0;
	for (size_t i = 0; i < count; i++)
		if (!i ||
		    !span_equal(paths[merge->by_path[i].index], paths[merge->by_path[i - 1].index]))
			merge->starts[objects++] = i;
	merge->starts[objects] = count;
	*merge->tree =
		(struct gcda_tree){memory_zeroed(objects, sizeof(struct gcda_object)), objects};
}

// Reads a small file without asking for its size, which saves a system call. If one read leaves
// room in the block and ends with an end marker, it got the whole file.
static bool open_if_small(const struct merge_source *source, char block[SMALL_FILE],
                          struct input *in)
{
	if (!source->relative || source->needs_status || source->opened || source->failure)
		return false;
	int fd = os_open(source->path, OS_READ_NO_WAIT);
	if (fd < 0)
		return false;
	ptrdiff_t size = os_read(fd, block, SMALL_FILE);
	os_close(fd);
	if (size < 8 || size == SMALL_FILE || load_u32(block + size - 4, false))
		return false;
	struct span bytes = {block, (size_t)size};
	*in = (struct input){.path = source->path, .bytes = bytes, .disk_size = bytes.size};
	return detect_encoding(bytes) == ENCODING_GCDA;
}

static bool add_if_alike(struct gcda_file *sum, struct span bytes)
{
	CLEANUP(memory_release)
	const uint8_t **arcs = memory_alloc(sum->num_functions, sizeof *arcs);
	struct gcda_run run = {.arcs = arcs};
	if (!gcda_read_run(bytes, sum, &run))
		return false;
	gcda_add_run(sum, &run);
	return true;
}

static void add_content(const struct tree_merge *merge, struct gcda_file *sum,
                        const struct input *in, uint64_t weight, struct gcda_losses *losses,
                        struct error *err)
{
	// A mapped file may shrink while it is read, and add_if_alike cannot be undone.
	bool may_be_quick = merge->mode == GCDA_AS_RUNTIME && !merge->checks_arcs && weight == 1 &&
	                    !in->mapping;
	if (may_be_quick && add_if_alike(sum, in->bytes))
		return;
	CLEANUP(gcda_file_free) struct gcda_file file = {0};
	if (!gcda_read(in->bytes, &file, err) || !input_is_intact(in, err) ||
	    (merge->checks_arcs && !gcda_check_arcs(&file, err)))
		return;
	gcda_weigh(&file, weight);
	gcda_merge(sum, &file, merge->mode, losses, err);
}

static void add_source(struct gcda_file *sum, struct merge_source *source,
                       const struct tree_merge *merge, struct outcome *outcome)
{
	CLEANUP(input_close) struct input in = {0};
	struct error err = {0};
	char block[SMALL_FILE];
	bool may_be_small = sum->arena.size < 4 * SMALL_FILE; // A guess from the earlier inputs.
	if ((may_be_small && open_if_small(source, block, &in)) ||
	    merge_source_open(source, &in, &err))
		add_content(merge, sum, &in, source->weight, &outcome->losses, &err);
	merge_source_record(source, &in, &err);
	if (err.code)
		outcome->err = memcpy(memory_alloc(1, sizeof err), &err, sizeof err);
}

static void merge_object(void *shared, size_t index)
{
	const struct tree_merge *merge = shared;
	struct gcda_object *object = &merge->tree->objects[index];
	for (size_t i = merge->starts[index]; i < merge->starts[index + 1]; i++) {
		struct merge_source *source = &merge->sources[merge->by_path[i].index];
		if (!object->file.version) {
			object->path = path_in_tree(source);
			object->first_input = source->path;
		}
		add_source(&object->file, source, merge, &merge->outcomes[merge->by_path[i].index]);
	}
}

static void drop_objects_without_data(struct gcda_tree *tree)
{
	size_t kept = 0;
	for (size_t i = 0; i < tree->count; i++)
		if (tree->objects[i].file.version)
			tree->objects[kept++] = tree->objects[i];
	tree->count = kept;
}

bool gcda_tree_merge(const struct context *context, enum gcda_mode mode,
                     struct merge_source *sources, size_t count, struct merge_tally *tally,
                     struct gcda_tree *tree, struct error *err)
{
	CLEANUP(arena_free) struct arena scratch = {0};
	struct tree_merge merge = {mode,
	                           mode == GCDA_AS_RUNTIME && !tally,
	                           sources,
	                           ARENA_ZEROED(&scratch, struct outcome, count),
	                           ARENA_ARRAY(&scratch, struct sort_item, count),
	                           ARENA_ARRAY(&scratch, size_t, count + 1),
	                           tree};
	group_by_path(&merge, context->pool, count);
	pool_for(context->pool, tree->count, merge_object, &merge);
	drop_objects_without_data(tree);
	static const struct error none;
	for (size_t i = 0; i < count; i++) {
		struct outcome *outcome = &merge.outcomes[i];
		gcda_record_losses(context, sources[i].path, &outcome->losses);
		if (tally)
			merge_tally_input(tally, context, &sources[i],
			                  outcome->err ? outcome->err : &none);
		else if (outcome->err)
			error_copy(err, outcome->err);
		else if (sources[i].outcome == SOURCE_EMPTY) // A tally names it.
			merge_tally_input(&(struct merge_tally){0}, context, &sources[i], &none);
		memory_free(outcome->err);
	}
	return tally ? merge_tally_verdict(tally, context, err) : !err->code;
}

bool gcda_load(const struct context *context, struct merge_source *sources, size_t count,
               struct gcda_tree *tree, struct error *err)
{
	if (!gcda_tree_merge(context, GCDA_AS_RUNTIME, sources, count, NULL, tree, err))
		return false;
	gcda_warn_of_shards(context, tree);
	return true;
}

bool gcda_load_pair(const struct context *context, struct merge_source *sources, size_t count,
                    struct gcda_tree *first, struct gcda_tree *second, struct error *err)
{
	size_t split = 0;
	while (split < count && !sources[split].root)
		split++;
	if (!gcda_load(context, sources, split, first, err) ||
	    !gcda_load(context, count ? sources + split : NULL, count - split, second, err))
		return false;
	if (first->count && second->count && !sources[0].relative && !sources[split].relative)
		second->objects[0].path = first->objects[0].path;
	return true;
}
