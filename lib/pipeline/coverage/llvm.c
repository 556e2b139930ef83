#include "pipeline/coverage/llvm.h"

#include "reader/coverage/mapping.h"

static bool decode_all(const struct mapping_set *set, struct error *err)
{
	CLEANUP(mapping_decoder_free) struct mapping_decoder decoder = {0};
	for (size_t i = 0; i < set->records.count && !err->code; i++)
		mapping_decode(&decoder, &set->records.items[i], &(struct mapping_counts){0},
		               &(struct region_function){0}, &(struct mapping_findings){0}, err);
	return !err->code;
}

bool llvm_check_object(const struct input *in, struct profile_facts *facts, struct error *err)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	CLEANUP(mapping_set_free) struct mapping_set set;
	CLEANUP(vector_free) record_runs runs = {0};
	mapping_set_init(&set, NULL, NULL);
	object_file_read(&file, in->path, in->bytes, OBJECT_ANY_ARCH, err);
	for (size_t i = 0; i < file.objects.count && !err->code; i++)
		if (mapping_is_in(&file.objects.items[i]))
			mapping_set_add(&set, &file.objects.items[i], in->path, 0, &runs, err);
	if (!set.tables.count)
		error_set(err, ERROR_INCOMPATIBLE, "it is no profile, and lacks " MAPPING_ADVICE);
	if (err->code || !mapping_set_name_records(&set, err) || !decode_all(&set, err))
		return error_in_file(err, in->path);
	*facts = (struct profile_facts){
		.kind = KIND_COVERAGE, .format = "mapping", .functions = set.records.count};
	return true;
}

struct unifying {
	const struct region_file *const *files;
	struct coverage *coverage;
};

static void unify_file(void *shared, size_t index)
{
	const struct unifying *unifying = shared;
	const struct region_file *file = unifying->files[index];
	region_file_unify(file, coverage_find(unifying->coverage, file->path));
}

// No file may be listed twice.
static void unify_files(const struct region_file *const *files, size_t count,
                        struct coverage *coverage, struct pool *pool)
{
	for (size_t i = 0; i < count; i++)
		coverage_source_for(coverage, span_of(""), files[i]->path);
	pool_for(pool, count, unify_file, &(struct unifying){files, coverage});
}

void llvm_unify(const struct region_coverage *regions, struct coverage *coverage, struct pool *pool)
{
	CLEANUP(vector_free) VECTOR(const struct region_file *) files = {0};
	for (size_t i = 0; i < regions->num_files; i++)
		*vector_push(&files) = &regions->files[i];
	unify_files(files.items, files.count, coverage, pool);
}

void llvm_unify_report(struct llvm_report *report, struct coverage *coverage)
{
	size_t count = 0;
	llvm_sort_files(report);
	for (size_t i = 0; i < report->files.count; i++)
		if (!count || report->files.items[count - 1] != report->files.items[i])
			report->files.items[count++] = report->files.items[i];
	report->files.count = count;
	unify_files(report->files.items, count, coverage, report->context->pool);
}

bool llvm_write_html(struct llvm_report *report, const struct coverage_html_options *options,
                     struct error *err)
{
	CLEANUP(coverage_free) struct coverage coverage = {0};
	llvm_unify_report(report, &coverage);
	size_t count = report->files.count;
	CLEANUP(memory_release) struct coverage_row *rows = llvm_file_rows(report);
	CLEANUP(memory_release)
	struct coverage_totals *totals = memory_alloc(count, sizeof *totals);
	for (size_t i = 0; i < count; i++) {
		totals[i] = rows[i].totals;
		coverage.sources.items[i].disk_path =
			report->disk_paths[report->files.items[i] - report->coverage->files];
	}
	struct coverage_html_options with_totals = *options;
	with_totals.totals = totals;
	return coverage_html_write(&coverage, &with_totals, report->context, err);
}
