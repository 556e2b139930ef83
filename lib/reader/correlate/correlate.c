#include "reader/correlate/correlate.h"

#include "algo/sort.h"
#include "algo/span_set.h"
#include "reader/correlate/internal.h"
#include "reader/instr/instr.h"
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// A binary that was looked for. One that is bad stays so, and is not read again.
struct entry {
	const char *path;
	struct correlated_binary binary;
	struct error err;
};

struct correlator {
	struct correlate_options options;
	pthread_mutex_t lock;
	VECTOR(struct entry) entries;
	struct span_set paths; // One for each entry.
	struct arena arena;
};

// The entry stays in place until the next is added.
static struct entry *entry_of(struct correlator *correlator, const char *path)
{
	uint32_t index = span_set_intern(&correlator->paths, span_of(path), &correlator->arena);
	if (index < correlator->entries.count)
		return &correlator->entries.items[index];
	struct entry *entry = vector_push(&correlator->entries);
	*entry = (struct entry){correlator->paths.list.items[index].data};
	correlated_binary_read(&entry->binary, entry->path, correlator->options.source,
	                       &entry->err);
	return entry;
}

struct correlator *correlator_new(const struct correlate_options *options, struct error *err)
{
	struct correlator *correlator = memory_zeroed(1, sizeof *correlator);
	correlator->options = *options;
	pthread_mutex_init(&correlator->lock, NULL);
	struct entry *entry = options->binary ? entry_of(correlator, options->binary) : NULL;
	if (!entry || !entry->err.code)
		return correlator;
	entry->err.path = options->binary; // Its own copy is about to go.
	error_copy(err, &entry->err);
	correlator_free(correlator);
	return NULL;
}

void correlator_free(struct correlator *correlator)
{
	if (!correlator)
		return;
	for (size_t i = 0; i < correlator->entries.count; i++)
		correlated_binary_free(&correlator->entries.items[i].binary);
	vector_free(&correlator->entries);
	span_set_free(&correlator->paths);
	arena_free(&correlator->arena);
	pthread_mutex_destroy(&correlator->lock);
	free(correlator);
}

static bool find_by_id(const struct correlate_options *options, const span_list *ids,
                       struct buffer *path, struct error *err)
{
	if (ids->count != 1)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "--correlate needs one build id, but the profile has %zu; link "
		                 "with --build-id, or name the binary",
		                 ids->count);
	CLEANUP(buffer_free) struct buffer hex = {0};
	buffer_put_hex(&hex, ids->items[0]);
	const char *id = buffer_string(&hex);
	for (size_t i = 0; i < options->num_folders; i++) {
		path->size = 0;
		buffer_printf(path, "%s/.build-id/%.2s/%s.debug", options->folders[i], id, id + 2);
		if (!access(buffer_string(path), F_OK))
			return true;
	}
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "its binary is missing: no --debug-file-directory holds "
	                 ".build-id/%.2s/%.128s.debug",
	                 id, id + 2);
}

static bool check_id(struct span binary_id, const span_list *ids, struct error *err)
{
	if (!binary_id.size || !ids->count)
		return true;
	for (size_t i = 0; i < ids->count; i++)
		if (span_equal(ids->items[i], binary_id))
			return true;
	CLEANUP(buffer_free) struct buffer found = {0};
	CLEANUP(buffer_free) struct buffer wanted = {0};
	buffer_put_hex(&found, binary_id);
	buffer_put_hex(&wanted, ids->items[0]);
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "it has the build id %.64s, but the profile is from %.64s",
	                 buffer_string(&found), buffer_string(&wanted));
}

static bool complete_from(struct entry *entry, const span_list *ids, struct raw_module *module)
{
	struct error fault = entry->err;
	if (!fault.code && check_id(entry->binary.build_id, ids, &fault) &&
	    correlated_binary_lend(&entry->binary, module, &fault))
		return true;
	return error_set(module->records.err, fault.code, "cannot use the binary %.200s: %s",
	                 entry->path, fault.cause);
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
	const char *binary = correlator->options.binary;
	CLEANUP(vector_free) span_list ids = {0};
	CLEANUP(buffer_free) struct buffer path = {0};
	if (!instr_binary_ids_read(module->ids, &ids) ||
	    (!binary && !find_by_id(&correlator->options, &ids, &path, err)))
		return false;
	pthread_mutex_lock(&correlator->lock);
	struct entry *entry = entry_of(correlator, binary ? binary : buffer_string(&path));
	bool ok = complete_from(entry, &ids, module);
	pthread_mutex_unlock(&correlator->lock);
	return ok;
}

// By path, since the order in which the threads met the binaries is chance.
void correlator_warn(const struct correlator *correlator, const struct context *context)
{
	size_t count = correlator->entries.count;
	CLEANUP(memory_release) struct span *paths = memory_alloc(count, sizeof *paths);
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(count, sizeof *items);
	for (uint32_t i = 0; i < count; i++) {
		paths[i] = span_of(correlator->entries.items[i].path);
		items[i].index = i;
	}
	sort_by_name(NULL, items, count, paths);
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &correlator->entries.items[items[i].index];
		probes_warn(&entry->binary.list, entry->path, correlator->options.warning_limit,
		            context);
	}
}
