// llvm_choose.c: the files and functions that llvm-cov's flags select, and where sources lie.
#include "pipeline/coverage/llvm.h"

#include "algo/span_set.h"
#include "io/path.h"
#include "io/text.h"
#include "model/coverage/source_path.h"
#include <ctype.h>
#include <errno.h>

#define FUNCTIONS_PER_TASK 512

static const char *end_of_bracket(const char *at)
{
	at += 1 + (at[1] == '^');
	for (at += *at == ']'; *at && *at != ']'; at++)
		if (*at == '[' && at[1] && strchr(":=.", at[1]) && strchr(at + 2, ']'))
			at = strchr(at + 2, ']');
	return at + (*at == ']');
}

// llvm-cov has no escapes such as \w, and refuses some forms that other libraries give a meaning.
// Gives what is wrong, or NULL.
static const char *translate_pattern(const char *at, struct buffer *out)
{
	enum { AT_START, AFTER_ANCHOR, AFTER_ATOM, AFTER_REPEAT } state = AT_START;
	for (const char *end; *at; at = end) {
		bool is_bound = *at == '{' && isdigit((uint8_t)at[1]);
		bool repeats = is_bound || strchr("*+?", *at);
		if (repeats && state != AFTER_ATOM)
			return "a repetition has nothing to repeat";
		if (state == AT_START &&
		    (*at == '|' || (*at == ')' && (!out->size || at[-1] == '|'))))
			return "an alternative is empty";
		state = repeats             ? AFTER_REPEAT
		        : strchr("(|", *at) ? AT_START
		        : *at == '^'        ? AFTER_ANCHOR
		                            : AFTER_ATOM;
		end = *at == '[' ? end_of_bracket(at) : at + 1;
		if (is_bound && strchr(at, '}'))
			end = strchr(at, '}') + 1;
		else if (*at == '{' && !is_bound)
			buffer_put_char(out, '\\');
		if (*at == '\\' && *end)
			at += !strchr("^.[]$()|*+?{}\\123456789", *end++);
		buffer_put(out, at, (size_t)(end - at));
	}
	return state == AT_START ? "an alternative is empty" : NULL;
}

void llvm_patterns_add(llvm_patterns *patterns, const word_list *texts, const char *flag,
                       const struct context *context)
{
	for (size_t i = 0; i < texts->count; i++) {
		CLEANUP(buffer_free) struct buffer plain = {0};
		char reason[OS_REGEX_REASON_SIZE];
		const char *fault = translate_pattern(texts->items[i], &plain);
		struct os_regex *regex = fault ? NULL : os_regex_new(buffer_string(&plain), reason);
		if (!regex && !fault && errno == ENOMEM)
			memory_exhausted();
		if (regex)
			*vector_push(patterns) = regex;
		else if (*texts->items[i])
			context_warn(context, WARNING_GENERAL, NULL,
			             "-%s=%s matches nothing, as it is no regular expression: %s",
			             flag, texts->items[i], fault ? fault : reason);
	}
}

bool llvm_patterns_match(const llvm_patterns *patterns, const char *text)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (os_regex_matches(patterns->items[i], text))
			return true;
	return false;
}

void llvm_patterns_free(llvm_patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		os_regex_free(patterns->items[i]);
	vector_free(patterns);
}

struct choosing {
	struct llvm_report *report;
	llvm_patterns ignored;
	struct span_set places; // The paths of the files, and their places on disk.
	VECTOR(uint32_t) file_at;
	struct span current_folder;
	size_t num_named;
};

static void note_place(struct choosing *choosing, struct span place, uint32_t file,
                       struct arena *arena)
{
	if (source_path_is_of_windows(place)) {
		CLEANUP(buffer_free) struct buffer plain = {0};
		source_path_put_plain(&plain, place);
		place = arena_copy_span(arena, buffer_span(&plain));
	}
	if (span_set_intern(&choosing->places, place, NULL) == choosing->file_at.count)
		*vector_push(&choosing->file_at) = file;
}

// False if the source is neither ignored nor a file of the mapping.
static bool choose_source(struct choosing *choosing, const char *source, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	source_path_put_joined(&path, choosing->current_folder, span_of(source));
	if (llvm_patterns_match(&choosing->ignored, buffer_string(&path)))
		return true;
	choosing->num_named++;
	uint32_t place = span_set_intern(&choosing->places, buffer_span(&path), arena);
	if (place >= choosing->file_at.count)
		return false;
	*vector_push(&choosing->report->files) =
		&choosing->report->coverage->files[choosing->file_at.items[place]];
	return true;
}

static bool choose_sources(struct choosing *choosing, const struct llvm_file_choice *choice,
                           struct arena *arena, struct error *err)
{
	const struct llvm_report *report = choosing->report;
	for (uint32_t i = 0; i < report->coverage->num_files; i++)
		if (report->disk_paths[i])
			note_place(choosing, span_of(report->disk_paths[i]), i, arena);
	for (uint32_t i = 0; i < report->coverage->num_files; i++)
		note_place(choosing, report->coverage->files[i].path, i, arena);
	CLEANUP(memory_release) char *current_folder = os_current_folder();
	choosing->current_folder = span_of(current_folder ? current_folder : "");
	for (size_t i = 0; i < choice->sources.count; i++) {
		const char *source = choice->sources.items[i];
		enum os_file_type type = os_type_of(source);
		CLEANUP(vector_free) walk_files below = {0};
		if (type == OS_FOLDER && !walk_folder(source, arena, &below, err))
			return false;
		size_t before = report->files.count;
		bool is_known = true;
		for (size_t j = 0; j < below.count; j++)
			is_known &= choose_source(choosing, below.items[j].path, arena);
		if (type == OS_NO_FILE && !choice->equivalences.count)
			context_warn(report->context, WARNING_GENERAL, source,
			             "there is no such source");
		else if (type != OS_FOLDER)
			is_known = choose_source(choosing, source, arena);
		if (!is_known && report->files.count == before)
			context_warn(
				report->context, WARNING_GENERAL, source,
				"the objects have no source there; if the sources have moved since "
				"the build, give -path-equivalence=FROM,TO with an absolute TO");
	}
	return true;
}

bool llvm_choose_files(struct llvm_report *report, const struct llvm_file_choice *choice,
                       struct arena *arena, struct error *err)
{
	const struct region_coverage *coverage = report->coverage;
	struct choosing choosing = {report};
	llvm_patterns_add(&choosing.ignored, &choice->ignored_patterns, "ignore-filename-regex",
	                  report->context);
	report->disk_paths = ARENA_ARRAY(arena, const char *, coverage->num_files);
	for (size_t i = 0; i < coverage->num_files; i++)
		report->disk_paths[i] =
			source_path_on_disk(coverage->files[i].path, &choice->equivalences, arena);
	bool ok = !choice->sources.count || choose_sources(&choosing, choice, arena, err);
	report->has_named_files =
		report->files.count || (choice->may_be_empty && choosing.num_named);
	for (size_t i = 0; i < coverage->num_files && !report->has_named_files; i++)
		if (!llvm_patterns_match(&choosing.ignored, coverage->files[i].path.data))
			*vector_push(&report->files) = &coverage->files[i];
	size_t kept = 0;
	for (size_t i = 0; i < report->files.count; i++)
		if (source_rules_keep(choice->rules, report->files.items[i]->path))
			report->files.items[kept++] = report->files.items[i];
	if (report->files.count && !kept)
		ok = error_set(err, ERROR_USAGE, SOURCE_RULES_LEAVE_NOTHING);
	report->files.count = kept;
	llvm_patterns_free(&choosing.ignored);
	span_set_free(&choosing.places);
	vector_free(&choosing.file_at);
	return ok;
}

struct filtering {
	const struct llvm_report *report;
	const struct llvm_function_choice *choice;
	llvm_patterns patterns;
	word_list globs;
};

// A line in brackets heads a section, which is ours if it matches "llvmcov".
static bool read_allowlist(const char *path, word_list *globs, struct arena *arena,
                           struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, path, err))
		return false;
	struct lines lines = lines_over(in.bytes, err);
	bool is_ours = true;
	for (struct span line, key; lines_next_content(&lines, &line);) {
		line = span_trim(line);
		if (span_ends_with(line, span_of("]")) && span_take_prefix(&line, "[")) {
			line.size--;
			is_ours = os_glob_matches(arena_copy_span(arena, line).data, "llvmcov");
		} else if (!span_split(&line, ':', &key)) {
			error_at_line(err, lines.number, "expected allowlist_fun:PATTERN");
		} else if (is_ours &&
		           span_equal_in_any_case(span_trim(key), span_of("allowlist_fun"))) {
			*vector_push(globs) = arena_copy_span(arena, span_trim(line)).data;
		}
	}
	return !err->code || error_in_file(err, path);
}

// A function's name is followed by a NUL.
static bool passes_by_name(const struct filtering *filtering, struct span name)
{
	const struct llvm_function_choice *choice = filtering->choice;
	bool passes = !choice->name_parts.count && !choice->name_patterns.count &&
	              !choice->allowlists.count;
	for (size_t i = 0; i < choice->name_parts.count && !passes; i++)
		passes = span_contains(name, span_of(choice->name_parts.items[i]));
	for (size_t i = 0; i < filtering->globs.count && !passes; i++)
		passes = os_glob_matches(filtering->globs.items[i], name.data);
	return passes || llvm_patterns_match(&filtering->patterns, name.data);
}

static bool passes_by_coverage(const struct llvm_function_choice *choice,
                               const struct region_function *function, struct segments *scratch)
{
	if (!choice->num_thresholds)
		return true;
	struct coverage_totals totals = llvm_function_totals(function, scratch);
	for (size_t i = 0; i < choice->num_thresholds; i++) {
		const struct llvm_threshold *threshold = &choice->thresholds[i];
		double percent = coverage_percent(totals.of[threshold->measure]);
		if (threshold->is_upper ? percent < threshold->percent
		                        : percent > threshold->percent)
			return true;
	}
	return false;
}

static void filter_functions(void *shared, size_t begin, size_t end)
{
	const struct filtering *filtering = shared;
	CLEANUP(segments_free) struct segments scratch = {0};
	for (size_t i = begin; i < end; i++) {
		const struct region_function *function = &filtering->report->coverage->functions[i];
		filtering->report->is_chosen[i] =
			passes_by_name(filtering, function->name) &&
			passes_by_coverage(filtering->choice, function, &scratch);
	}
}

bool llvm_choose_functions(struct llvm_report *report, const struct llvm_function_choice *choice,
                           struct arena *arena, struct error *err)
{
	if (!choice->name_parts.count && !choice->name_patterns.count &&
	    !choice->allowlists.count && !choice->num_thresholds)
		return true;
	struct filtering filtering = {report, choice};
	size_t count = report->coverage->num_functions;
	llvm_patterns_add(&filtering.patterns, &choice->name_patterns, "name-regex",
	                  report->context);
	for (size_t i = 0; i < choice->allowlists.count && !err->code; i++)
		read_allowlist(choice->allowlists.items[i], &filtering.globs, arena, err);
	report->is_chosen = ARENA_ARRAY(arena, bool, count);
	pool_for_ranges(report->context->pool, count, FUNCTIONS_PER_TASK, filter_functions,
	                &filtering);
	llvm_patterns_free(&filtering.patterns);
	vector_free(&filtering.globs);
	return !err->code;
}

static void take_answer(void *answer, const char *bytes, size_t size)
{
	buffer_put(answer, bytes, size);
}

bool llvm_run_demangler(struct llvm_report *report, const word_list *command, struct arena *arena,
                        struct error *err)
{
	const struct region_coverage *coverage = report->coverage;
	CLEANUP(buffer_free) struct buffer names = {0}, answer = {0};
	for (size_t i = 0; i < coverage->num_functions; i++) {
		buffer_put_span(&names, coverage->functions[i].name);
		buffer_put_char(&names, '\n');
	}
	const char **words = ARENA_ZEROED(arena, const char *, command->count + 1);
	for (size_t i = 0; i < command->count; i++)
		words[i] = command->items[i];
	int status = os_run(words, buffer_string(&names), names.size, take_answer, &answer);
	if (status < 0)
		return error_from_errno(err, words[0], "run the demangler");
	struct span *shown = ARENA_ARRAY(arena, struct span, coverage->num_functions);
	size_t count = 0;
	for (struct span rest = arena_copy_span(arena, buffer_span(&answer)), line; rest.size;) {
		span_split(&rest, '\n', &line);
		line = span_trim(line);
		if (line.size && count++ < coverage->num_functions)
			shown[count - 1] = line;
	}
	if (!status && count == coverage->num_functions)
		report->shown_names = shown;
	else
		context_warn(report->context, WARNING_GENERAL, words[0],
		             "the demangler %s, so names stay as they are",
		             status ? "failed" : "did not answer each name with one line");
	return true;
}
