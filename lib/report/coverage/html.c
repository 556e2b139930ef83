// html.c: writes the folder. Each script is named by a hash of its bytes. So an old index.html
// works until the new one replaces it, no browser shows a script from its cache that is out of
// date, and a file of that folder can be proved to be ours before it is removed.
#include "report/coverage/html.h"

#include "algo/sort.h"
#include "hash/fingerprint.h"
#include "io/input.h"
#include "io/path.h"
#include "report/html/html.h"
#include <inttypes.h>
#include <stdio.h>

#define DATA_FOLDER "proftool-data"
#define SCRIPT_START "proftoolData("
#define NAME_DIGITS 16

static const struct fault_row {
	const char *key, *warning, *remedy;
} fault_rows[SOURCE_FAULTS] = {
	[SOURCE_IS_MISSING] = {"missing", "cannot be read, so its page has only counts",
                               "; -path-equivalence says where the sources are"},
	[SOURCE_HAS_CHANGED] = {"changed", "has changed since the build", ""},
	[SOURCE_IS_NEWER] = {"newer", "is newer than the build, and may have changed", ""},
};

// What index.html needs to know of a source.
struct written_source {
	uint64_t script;
	enum source_fault fault;
	struct coverage_totals totals, patch_totals;
	struct buffer functions;
	struct error err;
};

struct site {
	const struct coverage *coverage;
	const struct coverage_html_options *options;
	const char *data_folder;
	struct written_source *sources;
	const struct sort_item *order; // In which the sources are written.
	uint64_t function_script;
};

static uint64_t hash_of(struct span script)
{
	return fingerprint_of(script.data, script.size, 0).low;
}

static void put_script_path(struct buffer *out, const struct site *site, uint64_t hash)
{
	buffer_printf(out, "%s/%0*" PRIx64 ".js", site->data_folder, NAME_DIGITS, hash);
}

static struct json begin_script(struct buffer *script)
{
	buffer_put_string(script, SCRIPT_START);
	return (struct json){.out = script, .compact = true};
}

// Gives the hash that names it.
static uint64_t write_script(const struct site *site, struct buffer *script, struct error *err)
{
	buffer_put_string(script, ");\n");
	uint64_t hash = hash_of(buffer_span(script));
	CLEANUP(buffer_free) struct buffer path = {0};
	put_script_path(&path, site, hash);
	struct os_status old;
	if (os_status_of(buffer_string(&path), &old) && old.size == script->size)
		return hash;
	CLEANUP(output_discard) struct output out = {0};
	if (output_open(&out, buffer_string(&path), err)) {
		output_write(&out, buffer_span(script));
		output_commit(&out, err);
	}
	err->path = site->options->folder; // The script's own path is about to be freed.
	return hash;
}

static void write_source(void *shared, size_t turn)
{
	const struct site *site = shared;
	size_t index = site->order[turn].index;
	const struct coverage_source *source = &site->coverage->sources.items[index];
	struct written_source *written = &site->sources[index];
	CLEANUP(buffer_free) struct buffer script = {0};
	struct json page = begin_script(&script);
	struct json functions = {.out = &written->functions, .compact = true};
	written->fault = coverage_html_put_source(source, &page, &functions);
	written->script = write_script(site, &script, &written->err);
	written->totals = site->options->totals ? site->options->totals[index]
	                                        : coverage_source_totals(source, false);
	if (site->coverage->has_patch)
		written->patch_totals = coverage_source_totals(source, true);
}

// The largest go first, so that no thread is left alone with one at the end.
static void write_sources(struct site *site, struct pool *pool)
{
	size_t count = site->coverage->sources.count;
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(count, sizeof *order);
	for (uint32_t i = 0; i < count; i++) {
		const struct coverage_source *source = &site->coverage->sources.items[i];
		order[i] = (struct sort_item){
			~(uint64_t)(source->lines.count + source->functions.count), i};
	}
	sort_by_key(order, count);
	site->order = order;
	pool_for(pool, count, write_source, site);
	site->order = NULL;
}

static bool write_scripts(struct site *site, struct pool *pool, struct error *err)
{
	write_sources(site, pool);
	CLEANUP(buffer_free) struct buffer script = {0};
	struct json json = begin_script(&script);
	json_begin_object(&json, NULL);
	json_begin_array(&json, "byFile");
	for (size_t i = 0; i < site->coverage->sources.count; i++) {
		struct written_source *written = &site->sources[i];
		json_begin_item(&json, NULL);
		buffer_put_span(&script, buffer_span(&written->functions));
		buffer_free(&written->functions);
		if (written->err.code)
			error_copy(err, &written->err);
	}
	json_end_array(&json);
	json_end_object(&json);
	struct error failure = {0};
	site->function_script = write_script(site, &script, &failure);
	return !err->code && (!failure.code || error_copy(err, &failure));
}

static void put_script_name(struct json *json, const char *key, uint64_t hash)
{
	json_begin_item(json, key);
	buffer_printf(json->out, "\"%0*" PRIx64 "\"", NAME_DIGITS, hash);
}

static void put_ratios(struct json *json, const char *key, const struct coverage_ratio *ratios,
                       size_t count)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < count; i++) {
		json_number(json, NULL, ratios[i].covered);
		json_number(json, NULL, ratios[i].total);
	}
	json_end_array(json);
}

// Runs of changed lines that did not run, with no other code between them.
static line_ranges find_missed_changes(const struct coverage_source *source)
{
	line_ranges missed = {0};
	bool is_in_run = false;
	for (size_t i = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		bool is_missed = !line->count && line_ranges_hold(&source->changed, line->line);
		if (is_missed && is_in_run)
			missed.items[missed.count - 1].last = line->line;
		else if (is_missed)
			*vector_push(&missed) = (struct line_range){line->line, line->line};
		is_in_run = is_missed;
	}
	return missed;
}

static void put_changes(struct json *json, const struct site *site, size_t index)
{
	const struct coverage_source *source = &site->coverage->sources.items[index];
	if (site->coverage->has_patch)
		put_ratios(json, "patch", site->sources[index].patch_totals.of, MEASURES);
	if (source->changed.count) {
		CLEANUP(vector_free) line_ranges missed = find_missed_changes(source);
		json_bool(json, "isChanged", true);
		coverage_html_put_ranges(json, "missedChanges", &missed);
	}
	if (source->lost.count)
		coverage_html_put_ranges(json, "lost", &source->lost);
	if (source->is_in_baseline)
		put_ratios(json, "baseline", &source->baseline.of[MEASURE_LINES], 1);
}

static void put_file(struct json *json, const struct site *site, size_t index)
{
	const struct written_source *written = &site->sources[index];
	json_begin_object(json, NULL);
	html_name(json, "path", site->coverage->sources.items[index].path);
	put_script_name(json, "data", written->script);
	put_ratios(json, "totals", written->totals.of, MEASURES);
	if (written->fault)
		json_string(json, "fault", fault_rows[written->fault].key);
	put_changes(json, site, index);
	json_end_object(json);
}

static bool write_index(const struct site *site, struct error *err)
{
	const struct coverage_html_options *options = site->options;
	CLEANUP(buffer_free) struct buffer path = {0};
	path_put_folder(&path, options->folder);
	buffer_put_string(&path, "index.html");
	CLEANUP(output_discard) struct output out = {0};
	if (output_open(&out, buffer_string(&path), err)) {
		struct json json = html_begin_page(html_coverage_page, &out.pending);
		html_name(&json, "title", span_of(options->title));
		json_number(&json, "tabSize", options->tab_size);
		json_real(&json, "low", options->low_watermark);
		json_real(&json, "high", options->high_watermark);
		json_bool(&json, "hasPatch", site->coverage->has_patch);
		json_bool(&json, "hasBaseline", site->coverage->has_baseline);
		put_ratios(&json, "baseline", site->coverage->baseline.of, MEASURES);
		json_string(&json, "dataFolder", DATA_FOLDER);
		put_script_name(&json, "functions", site->function_script);
		json_begin_array(&json, "files");
		for (size_t i = 0; i < site->coverage->sources.count; i++)
			put_file(&json, site, i);
		json_end_array(&json);
		html_end_page(html_coverage_page, &json);
		if (output_commit(&out, err))
			return true;
	}
	err->path = options->folder;
	return false;
}

static bool hash_from_name(const char *name, uint64_t *hash)
{
	char number[sizeof "0x" + NAME_DIGITS];
	snprintf(number, sizeof number, "0x%.*s", NAME_DIGITS, name);
	return strlen(name) == NAME_DIGITS + strlen(".js") && !strcmp(name + NAME_DIGITS, ".js") &&
	       span_to_integer(span_of(number), hash);
}

static bool is_our_script(const char *path, uint64_t hash)
{
	CLEANUP(input_close) struct input in = {0};
	return input_open_verbatim(&in, path, &(struct error){0}) && hash_of(in.bytes) == hash;
}

static void remove_stale_scripts(const struct site *site, const struct context *context)
{
	CLEANUP(table_free) struct table current = {0};
	table_intern(&current, site->function_script, 0);
	for (size_t i = 0; i < site->coverage->sources.count; i++)
		table_intern(&current, site->sources[i].script, 0);
	CLEANUP(arena_free) struct arena arena = {0};
	CLEANUP(vector_free) walk_files files = {0};
	struct error err = {0};
	walk_folder(site->data_folder, &arena, &files, &err);
	for (size_t i = 0; i < files.count; i++) {
		const struct walk_file *file = &files.items[i];
		uint64_t hash;
		if (hash_from_name(file->relative, &hash) &&
		    table_get(&current, hash) == TABLE_ABSENT && is_our_script(file->path, hash) &&
		    !os_remove(file->path))
			error_from_errno(&err, file->path, "remove");
	}
	if (err.code)
		context_warn(context, WARNING_GENERAL, err.path,
		             "%s; scripts of an earlier run stay", err.cause);
}

static void warn_of_fault(const struct site *site, enum source_fault fault,
                          const struct context *context)
{
	const struct fault_row *row = &fault_rows[fault];
	const char *first = NULL;
	size_t count = 0;
	for (size_t i = 0; i < site->coverage->sources.count; i++) {
		const struct coverage_source *source = &site->coverage->sources.items[i];
		if (site->sources[i].fault == fault && !count++)
			first = coverage_source_place(source);
	}
	if (count == 1)
		context_warn(context, WARNING_GENERAL, first, "this source %s%s", row->warning,
		             row->remedy);
	else if (count)
		context_warn(context, WARNING_GENERAL, first, "this source %s (and %zu more)%s",
		             row->warning, count - 1, row->remedy);
}

bool coverage_html_write(const struct coverage *coverage,
                         const struct coverage_html_options *options, const struct context *context,
                         struct error *err)
{
	CLEANUP(buffer_free) struct buffer data_folder = {0};
	path_put_folder(&data_folder, options->folder);
	buffer_put_string(&data_folder, DATA_FOLDER);
	CLEANUP(memory_release)
	struct written_source *sources = memory_zeroed(coverage->sources.count, sizeof *sources);
	struct site site = {coverage, options, buffer_string(&data_folder), sources};
	if (!*options->folder)
		return error_set(err, ERROR_USAGE, "the name of the output folder is empty");
	if (!path_make_folders(site.data_folder))
		return error_from_errno(err, options->folder, "create");
	if (!write_scripts(&site, context->pool, err) || !write_index(&site, err))
		return false;
	remove_stale_scripts(&site, context);
	for (enum source_fault fault = SOURCE_IS_MISSING; fault < SOURCE_FAULTS; fault++)
		warn_of_fault(&site, fault, context);
	return true;
}
