#include "reader/correlate/correlate.h"

#include "algo/sort.h"
#include "algo/span_set.h"
#include "os/os.h"
#include "reader/correlate/internal.h"
#include "reader/instr/instr.h"

struct correlator {
	struct correlate_options options;
	os_mutex lock;
	VECTOR(struct correlated_binary)
	binaries;              // One that is bad stays so, and is not read again.
	struct span_set paths; // One for each binary.
	struct arena arena;
};

// The binary stays in place until the next is added.
static struct correlated_binary *binary_at(struct correlator *correlator, const char *path)
{
	uint32_t index = span_set_intern(&correlator->paths, span_of(path), &correlator->arena);
	if (index < correlator->binaries.count)
		return &correlator->binaries.items[index];
	struct correlated_binary *binary = vector_push(&correlator->binaries);
	*binary = (struct correlated_binary){correlator->paths.list.items[index].data};
	correlated_binary_read(binary, &correlator->options);
	return binary;
}

struct correlator *correlator_new(const struct correlate_options *options, struct error *err)
{
	struct correlator *correlator = memory_alloc(1, sizeof *correlator);
	*correlator = (struct correlator){*options, OS_MUTEX_INIT};
	for (size_t i = 0; i < options->num_binaries; i++) {
		struct error fault = binary_at(correlator, options->binaries[i])->err;
		if (!fault.code)
			continue;
		fault.path = options->binaries[i]; // The correlator's copy is about to go.
		error_copy(err, &fault);
		correlator_free(correlator);
		return NULL;
	}
	return correlator;
}

void correlator_free(struct correlator *correlator)
{
	if (!correlator)
		return;
	for (size_t i = 0; i < correlator->binaries.count; i++)
		correlated_binary_free(&correlator->binaries.items[i]);
	vector_free(&correlator->binaries);
	span_set_free(&correlator->paths);
	arena_free(&correlator->arena);
	memory_free(correlator);
}

static struct correlated_binary *find_in_folders(struct correlator *correlator,
                                                 const span_list *ids, struct error *err)
{
	if (ids->count != 1) {
		error_set(err, ERROR_INCOMPATIBLE,
		          "--correlate needs one build id, but the profile has %zu; link "
		          "with --build-id, or name the binary",
		          ids->count);
		return NULL;
	}
	CLEANUP(buffer_free) struct buffer path = {0};
	for (size_t i = 0; i < correlator->options.num_folders; i++) {
		path.size = 0;
		object_put_path_by_id(&path, correlator->options.folders[i], ids->items[0]);
		if (os_type_of(buffer_string(&path)))
			return binary_at(correlator, buffer_string(&path));
	}
	path.size = 0;
	object_put_path_by_id(&path, "", ids->items[0]);
	error_set(err, ERROR_INCOMPATIBLE,
	          "its binary is missing: no --debug-file-directory holds %.200s",
	          buffer_string(&path) + 1);
	return NULL;
}

static bool has_id(const span_list *ids, struct span id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (span_equal(ids->items[i], id))
			return true;
	return false;
}

static struct correlated_binary *find_among_named(struct correlator *correlator,
                                                  const span_list *ids, struct error *err)
{
	for (size_t i = 0; i < correlator->binaries.count; i++)
		if (correlator->binaries.count == 1 ||
		    has_id(ids, correlator->binaries.items[i].build_id))
			return &correlator->binaries.items[i];
	CLEANUP(buffer_free) struct buffer hex = {0};
	if (ids->count)
		buffer_put_hex(&hex, ids->items[0]);
	error_set(err, ERROR_INCOMPATIBLE, "none of the %zu binaries has its build id (%.64s)",
	          correlator->binaries.count,
	          ids->count ? buffer_string(&hex) : "it has none; link with --build-id");
	return NULL;
}

static bool check_id(struct span binary_id, const span_list *ids, struct error *err)
{
	if (!binary_id.size || !ids->count || has_id(ids, binary_id))
		return true;
	CLEANUP(buffer_free) struct buffer found = {0};
	CLEANUP(buffer_free) struct buffer wanted = {0};
	buffer_put_hex(&found, binary_id);
	buffer_put_hex(&wanted, ids->items[0]);
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "it has the build id %.64s, but the profile is from %.64s",
	                 buffer_string(&found), buffer_string(&wanted));
}

static bool complete_from(struct correlated_binary *binary, const span_list *ids,
                          struct raw_module *module)
{
	struct error fault = binary->err;
	if (!fault.code && check_id(binary->build_id, ids, &fault) &&
	    correlated_binary_lend(binary, module, &fault))
		return true;
	return error_set(module->records.err, fault.code, "cannot use the binary %.200s: %s",
	                 binary->path, fault.cause);
}

bool correlator_complete(struct correlator *correlator, struct raw_module *module)
{
	struct error *err = module->records.err;
	if (module->num_records || cursor_left(&module->names))
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "correlation is not necessary: this profile has its own function "
		                 "records, so merge it without a binary");
	if (!module->num_cells)
		return true;
	CLEANUP(vector_free) span_list ids = {0};
	if (!instr_binary_ids_read(module->ids, &ids))
		return false;
	os_mutex_lock(&correlator->lock);
	struct correlated_binary *binary = correlator->options.num_binaries
	                                           ? find_among_named(correlator, &ids, err)
	                                           : find_in_folders(correlator, &ids, err);
	bool ok = binary && complete_from(binary, &ids, module);
	os_mutex_unlock(&correlator->lock);
	return ok;
}

// By path, since the order in which the threads met the binaries is chance.
void correlator_warn(const struct correlator *correlator, const struct context *context)
{
	size_t count = correlator->binaries.count;
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(count, sizeof *items);
	for (uint32_t i = 0; i < count; i++)
		items[i].index = i;
	sort_by_name(NULL, items, count, correlator->paths.list.items);
	for (size_t i = 0; i < count; i++) {
		const struct correlated_binary *binary =
			&correlator->binaries.items[items[i].index];
		probes_warn(&binary->list, binary->path, correlator->options.warning_limit,
		            context);
	}
}
