// shares.c: weights that give each named input the same share of a merge.
#include "pipeline/merge.h"

#include <math.h>

// Weights are whole numbers, so all are raised until rounding costs none more than this part.
#define TOLERANCE 0.005
#define LARGEST_SUM 0x1p62

// A workload is a file or a folder, as it was named.
struct workload {
	struct merge_source *files;
	size_t count;
	double length; // Its counts, for each part of the merge that it is to have.
};

typedef VECTOR(struct workload) workload_list;

// A bad file counts nothing here, and the merge reports it.
static double sum_counts(const struct merge_run *run, struct view_request request,
                         const struct merge_source *files, size_t count)
{
	CLEANUP(arena_free) struct arena arena = {0};
	request.files = arena_copy(&arena, files, count, sizeof *files);
	request.num_files = count;
	for (size_t i = 0; i < count; i++) {
		request.files[i].weight = 1;
		if (files[i].opened)
			request.files[i].opened = arena_copy(
				&arena, &(struct input){files[i].path, files[i].opened->bytes}, 1,
				sizeof(struct input));
	}
	const struct context quiet = {run->context->pool};
	struct view view = {0};
	bool is_sound = kind_rows[run->kind].load_view(&view, &request, &quiet, &(struct error){0});
	double sum = is_sound ? (double)view.weight : 0;
	view_free(&view);
	if (is_sound || count == 1)
		return sum;
	return sum_counts(run, request, files, count / 2) +
	       sum_counts(run, request, files + count / 2, count - count / 2);
}

static workload_list list_workloads(struct merge_run *run, const struct view_request *request)
{
	struct sources *sources = &run->sources;
	workload_list workloads = {0};
	for (size_t root = 0, at = 0; root < sources->roots.count; root++) {
		struct workload workload = {sources->files.items + at};
		for (; at < sources->files.count && sources->files.items[at].root == root;
		     at++, workload.count++) {
			struct merge_source *file = &sources->files.items[at];
			if (!file->relative && !file->size) // It may be a pipe.
				sources_open_early(sources, file);
		}
		if (workload.count)
			workload.length =
				sum_counts(run, *request, workload.files, workload.count) /
				(double)sources->roots.items[root].weight;
		if (workload.length > 0)
			*vector_push(&workloads) = workload;
		else
			context_warn(run->context, WARNING_GENERAL, sources->roots.items[root].path,
			             "it gets no share, as no counts can be read from it");
	}
	return workloads;
}

static bool rounds_well(const workload_list *workloads, double length)
{
	for (size_t i = 0; i < workloads->count; i++) {
		double weight = length / workloads->items[i].length;
		if (fabs(round(weight) - weight) > TOLERANCE * weight)
			return false;
	}
	return true;
}

bool merge_equalize_shares(struct merge_run *run, const struct view_request *request,
                           struct error *err)
{
	CLEANUP(vector_free) workload_list workloads = list_workloads(run, request);
	double longest = 0, parts = 0;
	for (size_t i = 0; i < workloads.count; i++) {
		longest = MAX(longest, workloads.items[i].length);
		parts += (double)workloads.items[i].files->weight;
	}
	uint32_t factor = 1;
	while (!rounds_well(&workloads, longest * factor))
		factor++;
	if (longest * factor * parts > LARGEST_SUM)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "--equal-shares would make the counts too large");
	for (size_t i = 0; i < workloads.count; i++) {
		const struct workload *workload = &workloads.items[i];
		for (size_t k = 0; k < workload->count; k++)
			workload->files[k].weight =
				(uint64_t)round(longest * factor / workload->length);
	}
	return true;
}
