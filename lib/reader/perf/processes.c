#include "reader/perf/internal.h"

#include "algo/sort.h"
#include "io/path.h"

// Stated limit: how many mappings of the binary one process may have at a time.
#define MAPPING_LIMIT 256

// Tells the binary's mappings from the others.
struct matcher {
	const struct recording *recording;
	struct span build_id;
	struct span name, real_name; // A library is often named by a link to it.
	struct span other_build;     // The id of a mapping that has only its name.
	bool has_matched, is_by_name;
};

// Older releases of perf pad an id with zeros.
static struct span trimmed(struct span id)
{
	id.size = MIN(id.size, BUILD_ID_SIZE);
	while (id.size && !id.data[id.size - 1])
		id.size--;
	return id;
}

static bool is_of_binary(struct matcher *matcher, const struct change *change)
{
	const struct recording *recording = matcher->recording;
	struct span name = recording->paths.list.items[change->path], id = change->build_id;
	const char *slash = span_find_last(name, '/');
	name = span_from(name, slash ? (size_t)(slash + 1 - name.data) : 0);
	bool has_name = span_equal(name, matcher->name) || span_equal(name, matcher->real_name);
	uint32_t listed = table_get(&recording->build_id_by_path, change->path);
	if (!id.size && listed != TABLE_ABSENT)
		id = recording->build_ids.items[listed];
	bool has_id = trimmed(id).size;
	bool matches = has_id ? span_equal(trimmed(id), trimmed(matcher->build_id)) : has_name;
	if (has_name && !matches)
		matcher->other_build = id;
	matcher->has_matched |= matches;
	matcher->is_by_name |= matches && !has_id;
	return matches;
}

static struct layout latest_layout(const struct processes *processes, uint32_t process)
{
	const struct layout *layout =
		perf_layout_at(processes, process, (struct moment){UINT64_MAX, UINT64_MAX});
	return layout ? *layout : (struct layout){0};
}

static void add_layout(struct processes *processes, uint32_t process, struct layout layout)
{
	uint32_t count = (uint32_t)processes->histories.count;
	uint32_t index = table_intern(&processes->history_by_process, process, count);
	if (index == count)
		*vector_push(&processes->histories) = (layout_list){0};
	*vector_push(&processes->histories.items[index]) = layout;
}

// A new mapping replaces what it overlaps. It can split one other in two.
static struct layout with_mapping(struct layout layout, struct mapping fresh, bool keeps_it,
                                  struct arena *arena)
{
	struct mapping kept[MAPPING_LIMIT + 2];
	size_t count = 0;
	uint64_t fresh_end = fresh.start + fresh.size;
	bool has_changed = keeps_it;
	for (size_t i = 0; i < layout.count; i++) {
		struct mapping old = layout.mappings[i];
		uint64_t old_end = old.start + old.size;
		if (old_end <= fresh.start || fresh_end <= old.start) {
			kept[count++] = old;
			continue;
		}
		has_changed = true;
		if (old.start < fresh.start)
			kept[count++] =
				(struct mapping){old.start, fresh.start - old.start, old.offset};
		if (fresh_end < old_end)
			kept[count++] = (struct mapping){fresh_end, old_end - fresh_end,
			                                 old.offset + (fresh_end - old.start)};
	}
	if (keeps_it)
		kept[count++] = fresh;
	return has_changed
	               ? (struct layout){.mappings = arena_copy(arena, kept, count, sizeof *kept),
	                                 .count = count}
	               : layout;
}

static bool apply(struct processes *processes, struct matcher *matcher, const struct change *change)
{
	struct layout before = latest_layout(processes, change->process), after = {0};
	if (change->sort == CHANGE_FORK)
		after = latest_layout(processes, change->parent);
	else if (change->sort == CHANGE_MAP)
		after = with_mapping(before, change->mapping, is_of_binary(matcher, change),
		                     &processes->arena);
	after.since = change->moment;
	if (after.mappings != before.mappings || after.count != before.count)
		add_layout(processes, change->process, after);
	return after.count <= MAPPING_LIMIT ||
	       error_set(matcher->recording->err, ERROR_UNSUPPORTED,
	                 "a process has more than the limit of %d mappings of the binary",
	                 MAPPING_LIMIT);
}

static bool refuse_binary(const struct matcher *matcher, const char *path)
{
	struct error *err = matcher->recording->err;
	CLEANUP(buffer_free) struct buffer recorded = {0}, given = {0};
	buffer_put_hex(&recorded, matcher->other_build);
	buffer_put_hex(&given, matcher->build_id);
	if (recorded.size)
		return error_set(
			err, ERROR_INCOMPATIBLE,
			"it was recorded from another build of %.200s, with build id %s and "
			"not %.64s; give that build, or record again",
			path, buffer_string(&recorded),
			given.size ? buffer_string(&given) : "none");
	struct span program = perf_first_program(matcher->recording);
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "no recorded process had loaded %.150s; give --binary the program or "
	                 "library that ran, under its own name%s%.*s",
	                 path, program.size ? ", such as " : "", SPAN_ARG(program));
}

static int change_order(const void *a, const void *b)
{
	return moment_compare(((const struct change *)a)->moment,
	                      ((const struct change *)b)->moment);
}

bool perf_follow_processes(struct processes *processes, struct recording *recording,
                           const struct elf_file *binary)
{
	CLEANUP(memory_release) char *real_path = os_real_path(binary->path);
	struct matcher matcher = {recording, binary->build_id,
	                          span_of(path_file_name(binary->path)),
	                          span_of(path_file_name(real_path ? real_path : binary->path))};
	// perf copies one CPU's records after another's, so they are not in the order of time.
	STABLE_SORT(recording->changes.items, recording->changes.count, change_order);
	for (size_t i = 0; i < recording->changes.count; i++)
		if (!apply(processes, &matcher, &recording->changes.items[i]))
			return false;
	processes->is_matched_by_name = matcher.is_by_name;
	return matcher.has_matched || refuse_binary(&matcher, binary->path);
}

const struct layout *perf_layout_at(const struct processes *processes, uint32_t process,
                                    struct moment moment)
{
	uint32_t index = table_get(&processes->history_by_process, process);
	if (index == TABLE_ABSENT)
		return NULL;
	const layout_list *history = &processes->histories.items[index];
	size_t next = 0;
	for (size_t last = history->count; next < last;) {
		size_t middle = next + (last - next) / 2;
		if (moment_compare(history->items[middle].since, moment) <= 0)
			next = middle + 1;
		else
			last = middle;
	}
	return next && history->items[next - 1].count ? &history->items[next - 1] : NULL;
}

struct span perf_first_program(const struct recording *recording)
{
	for (size_t i = 0; i < recording->changes.count; i++) {
		const struct change *change = &recording->changes.items[i];
		bool is_kernel = change->process == UINT32_MAX;
		if (change->sort == CHANGE_MAP && !is_kernel)
			return recording->paths.list.items[change->path];
	}
	return span_of("");
}

void perf_processes_free(struct processes *processes)
{
	for (size_t i = 0; i < processes->histories.count; i++)
		vector_free(&processes->histories.items[i]);
	vector_free(&processes->histories);
	table_free(&processes->history_by_process);
	arena_free(&processes->arena);
}
