#include "api/profile.h"

#include "reader/detect.h"
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct opening {
	proftool_profile *profile;
	const char *path; // NULL for a buffer.
	struct span bytes;
	int fd;
};

static bool take_bytes(struct opening *opening, struct error *err)
{
	proftool_profile *profile = opening->profile;
	if (!opening->path)
		return input_from_memory(&profile->input, API_BUFFER_NAME,
		                         arena_copy_span(&profile->arena, opening->bytes), err);
	const char *path = arena_copy_span(&profile->arena, span_of(opening->path)).data;
	opening->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return opening->fd < 0 ? error_from_errno(err, path, "open")
	                       : input_from_descriptor(&profile->input, path, opening->fd,
	                                               detect_is_profile, err);
}

static void list_functions(proftool_profile *profile)
{
	const struct view *view = &profile->view;
	CLEANUP(vector_free) view_list order = view_select(view, NULL);
	view_sort_by_name(view, &order, NULL);
	profile->functions = ARENA_ARRAY(&profile->arena, struct proftool_function, order.count);
	for (size_t i = 0; i < order.count; i++) {
		const struct view_function *viewed = &view->functions[order.items[i]];
		profile->functions[i] = (struct proftool_function){
			arena_copy_span(&profile->arena, viewed->symbol), viewed};
	}
}

enum profile_kind api_kind_of(const struct input *in, struct error *err)
{
	enum profile_kind kind = kind_of_content(in->bytes);
	// The debug information is read by elfutils, which exits when memory runs out.
	if (detect_encoding(in->bytes) == ENCODING_MEMPROF_RAW)
		error_set(err, ERROR_UNSUPPORTED,
		          "a raw MemProf dump needs its program; index it with `proftool merge`");
	else if (kind)
		return kind;
	else if (detect_encoding(in->bytes) == ENCODING_OTHER_TEXT)
		return KIND_INSTR; // Its reader says which line is wrong.
	else
		detect_refuse(in->bytes, KIND_INSTR, err);
	error_in_file(err, in->path);
	return KIND_UNKNOWN;
}

static const proftool_kind public_kinds[KIND_COUNT] = {
	[KIND_INSTR] = PROFTOOL_KIND_INSTR,
	[KIND_SAMPLE] = PROFTOOL_KIND_SAMPLE,
	[KIND_MEMPROF] = PROFTOOL_KIND_MEMPROF,
	[KIND_GCDA] = PROFTOOL_KIND_GCDA,
};

static void load(void *state, struct error *err)
{
	struct opening *opening = state;
	proftool_profile *profile = opening->profile;
	enum profile_kind kind =
		take_bytes(opening, err) ? api_kind_of(&profile->input, err) : KIND_UNKNOWN;
	if (!kind)
		return;
	profile->kind = public_kinds[kind];
	struct input lent = {.path = profile->input.path, .bytes = profile->input.bytes};
	struct merge_source source = {.path = lent.path, .weight = 1, .opened = &lent};
	if (kind_rows[kind].load_view(&profile->view, &source, 1, &(struct kind_options){0},
	                              &profile->listener.context, err))
		list_functions(profile);
	else
		error_in_file(err, source.path);
}

static proftool_status open_profile(struct opening opening, proftool_profile **result,
                                    proftool_error *error)
{
	*result = NULL;
	proftool_profile *profile = opening.profile = calloc(1, sizeof *profile);
	if (!profile)
		return api_out_of_memory(error);
	api_listen(&profile->listener, NULL, NULL);
	opening.fd = -1;
	proftool_status status = api_run(load, &opening, error);
	if (opening.fd >= 0)
		close(opening.fd);
	if (status == PROFTOOL_ERROR_MEMORY)
		profile->view = (struct view){0}; // Half built, so not safe to free.
	if (status)
		proftool_profile_free(profile);
	else
		*result = profile;
	return status;
}

proftool_status proftool_profile_open_path(const char *path, proftool_profile **profile,
                                           proftool_error *error)
{
	return open_profile((struct opening){.path = path}, profile, error);
}

proftool_status proftool_profile_open_buffer(const void *data, size_t size,
                                             proftool_profile **profile, proftool_error *error)
{
	return open_profile((struct opening){.bytes = {size ? data : "", size}}, profile, error);
}

void proftool_profile_free(proftool_profile *profile)
{
	if (!profile)
		return;
	view_free(&profile->view);
	input_close(&profile->input);
	arena_free(&profile->arena);
	free(profile);
}

proftool_kind proftool_profile_kind(const proftool_profile *profile)
{
	return profile->kind;
}

size_t proftool_profile_num_functions(const proftool_profile *profile)
{
	return profile->view.num_functions;
}

const proftool_function *proftool_profile_function(const proftool_profile *profile, size_t index)
{
	return index < profile->view.num_functions ? &profile->functions[index] : NULL;
}

const proftool_function *proftool_profile_find(const proftool_profile *profile, const char *name,
                                               const uint64_t *hash)
{
	struct span wanted = span_of(name);
	size_t low = 0, high = profile->view.num_functions;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const proftool_function *function = &profile->functions[middle];
		int order = span_compare(function->name, wanted);
		if (order < 0 || (!order && hash && function->viewed->hash < *hash))
			low = middle + 1;
		else
			high = middle;
	}
	const proftool_function *found = proftool_profile_function(profile, low);
	bool fits =
		found && span_equal(found->name, wanted) && (!hash || found->viewed->hash == *hash);
	return fits ? found : NULL;
}

const char *proftool_function_name(const proftool_function *function)
{
	return function->name.data;
}

uint64_t proftool_function_hash(const proftool_function *function)
{
	return function->viewed->hash;
}

size_t proftool_function_counts(const proftool_function *function, uint64_t *counts,
                                size_t capacity)
{
	const struct view_function *viewed = function->viewed;
	for (size_t i = 0; i < MIN(capacity, viewed->num_counts); i++)
		counts[i] = viewed->counts ? viewed->counts[i] : 0;
	return viewed->num_counts;
}
