// profile.c: a public profile is a view, with its functions in order.
#include "api/internal.h"

#include "format/encoding.h"
#include <stdlib.h>

struct proftool_function {
	struct span name; // Followed by a NUL.
	const struct view_function *viewed;
	const struct view *view;
};

// 0 for a kind that the library does not take.
static const uint8_t public_kinds[KIND_COUNT] = {
	[KIND_INSTR] = PROFTOOL_KIND_INSTR,
	[KIND_SAMPLE] = PROFTOOL_KIND_SAMPLE,
	[KIND_MEMPROF] = PROFTOOL_KIND_MEMPROF,
	[KIND_GCDA] = PROFTOOL_KIND_GCDA,
};

enum profile_kind api_kind_of(const struct input *in, const char *binary, struct error *err)
{
	enum encoding encoding = detect_encoding(in->bytes);
	// The reader of instrumentation text says which line is wrong.
	enum profile_kind kind =
		encoding == ENCODING_OTHER_TEXT ? KIND_INSTR : kind_of_content(in->bytes);
	if ((encoding == ENCODING_MEMPROF_RAW || encoding == ENCODING_PERF) && !binary)
		error_set(err, ERROR_UNSUPPORTED,
		          "%s; open it with one, or call proftool_merge_set_binary",
		          encoding == ENCODING_PERF
		                  ? "a recording of perf needs the binary that ran"
		                  : "a raw MemProf dump needs the binary that wrote it");
	else if (!kind)
		detect_refuse(in->bytes, KIND_INSTR, err);
	else if (!public_kinds[kind])
		error_set(err, ERROR_UNSUPPORTED, "the library does not take this kind of file");
	else
		return kind;
	error_in_file(err, in->path);
	return KIND_UNKNOWN;
}

struct opening {
	const char *path; // NULL for a buffer.
	struct span bytes;
	const char *binary;
	proftool_profile *profile;
};

static bool take_bytes(const struct opening *opening, struct error *err)
{
	proftool_profile *profile = opening->profile;
	if (!opening->path)
		return input_from_memory(&profile->input, API_BUFFER_NAME,
		                         arena_copy_span(&profile->arena, opening->bytes), err);
	return input_open_copy(&profile->input, arena_copy_string(&profile->arena, opening->path),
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
			arena_copy_span(&profile->arena, viewed->symbol), viewed, view};
	}
}

static void load(void *state, struct error *err)
{
	const struct opening *opening = state;
	proftool_profile *profile = opening->profile;
	profile->kind = PROFTOOL_KIND_EMPTY;
	if (!take_bytes(opening, err) || detect_encoding(profile->input.bytes) == ENCODING_EMPTY)
		return;
	profile->binary = arena_copy_string(&profile->arena, opening->binary);
	enum profile_kind kind = api_kind_of(&profile->input, profile->binary, err);
	if (!kind)
		return;
	profile->kind = (proftool_kind)public_kinds[kind];
	struct input lent = {.path = profile->input.path, .bytes = profile->input.bytes};
	struct merge_source source = {.path = lent.path, .weight = 1, .opened = &lent};
	const struct view_request request = {&source, 1, .every_record = true,
	                                     .binary.path = profile->binary};
	if (kind_rows[kind].load_view(&profile->view, &request, &profile->context, err))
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
	proftool_status status = api_run(&profile->ledger, load, &opening, error);
	if (status == PROFTOOL_ERROR_MEMORY)
		*profile = (proftool_profile){0}; // All that it held has been released.
	if (status)
		proftool_profile_free(profile);
	else
		*result = profile;
	return status;
}

proftool_status proftool_profile_open_path(const char *path, proftool_profile **profile,
                                           proftool_error *error)
{
	return proftool_profile_open_path_with_binary(path, NULL, profile, error);
}

proftool_status proftool_profile_open_buffer(const void *data, size_t size,
                                             proftool_profile **profile, proftool_error *error)
{
	return proftool_profile_open_buffer_with_binary(data, size, NULL, profile, error);
}

proftool_status proftool_profile_open_path_with_binary(const char *path, const char *binary,
                                                       proftool_profile **profile,
                                                       proftool_error *error)
{
	return open_profile((struct opening){.path = path, .binary = binary}, profile, error);
}

proftool_status proftool_profile_open_buffer_with_binary(const void *data, size_t size,
                                                         const char *binary,
                                                         proftool_profile **profile,
                                                         proftool_error *error)
{
	return open_profile((struct opening){NULL, {size ? data : "", size}, binary}, profile,
	                    error);
}

static void release_profile(void *state)
{
	proftool_profile *profile = state;
	view_free(&profile->view);
	input_close(&profile->input);
	arena_free(&profile->arena);
}

void proftool_profile_free(proftool_profile *profile)
{
	if (!profile)
		return;
	memory_try(&profile->ledger, release_profile, profile);
	memory_ledger_free(&profile->ledger);
	memory_free(profile);
}

proftool_kind proftool_profile_kind(const proftool_profile *profile)
{
	return profile->kind;
}

proftool_instrumentation proftool_profile_instrumentation(const proftool_profile *profile)
{
	if (profile->kind != PROFTOOL_KIND_INSTR)
		return PROFTOOL_INSTRUMENTATION_NONE;
	return profile->view.is_ir ? PROFTOOL_INSTRUMENTATION_IR
	                           : PROFTOOL_INSTRUMENTATION_FRONT_END;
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

int proftool_function_ran(const proftool_function *function)
{
	return function->viewed->ran;
}

int proftool_function_entry_count(const proftool_function *function, uint64_t *count)
{
	const struct view *view = function->view;
	if (view->provider->entry_count &&
	    view->provider->entry_count(view->source, function->viewed, count))
		return 1;
	*count = 0;
	return 0;
}

size_t proftool_function_counts(const proftool_function *function, uint64_t *counts,
                                size_t capacity)
{
	const struct view_function *viewed = function->viewed;
	for (size_t i = 0; i < MIN(capacity, viewed->num_counts); i++)
		counts[i] = viewed->counts ? viewed->counts[i] : 0;
	return viewed->num_counts;
}
