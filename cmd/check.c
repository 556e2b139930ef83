#include "check.h"

#include "check_report.h"
#include "format/encoding.h"
#include "io/text.h"
#include "kinds/kind.h"
#include "merge.h"

#define FIELD(name) offsetof(struct check_args, name)
#define FILES_PER_THREAD 32 // Between two looks at the progress.

enum check_style { CHECK_LINES, CHECK_JSON, CHECK_BAD_PATHS };

struct check_args {
	int style;
	word_list includes;
	uint64_t threads;
};

static const struct flag flags[] = {
	{"json", NULL, FLAG_WORD, FIELD(style), NULL, "print JSON", .constant = CHECK_JSON,
         .brief = true},
	{"list-bad", NULL, FLAG_WORD, FIELD(style), NULL, "print only the paths of the bad files",
         .constant = CHECK_BAD_PATHS, .brief = true},
	{"include", NULL, FLAG_LIST, FIELD(includes), "GLOB",
         "from folders, take only the files that match", .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .brief = true},
	{0},
};

static const struct flag_group check_flags = {
	.title = "Report", .flags = flags, .size = sizeof(struct check_args)};

struct verdict {
	struct buffer text;
	bool is_bad, is_passed_over;
};

struct check {
	enum check_style style;
	enum profile_kind asked;
	bool to_terminal;
	struct job *jobs[KIND_COUNT]; // Only their read steps are used.
	bool *is_build_folder;        // For each root: it holds .gcda files, among much else.
	struct merge_source *batch;
	struct verdict *verdicts;
	size_t checked, bad;
	const char *first_bad;
};

static void put_verdict(const struct check *check, const struct merge_item *item,
                        struct buffer *out)
{
	if (check->style == CHECK_LINES) {
		check_put_line(item, out);
	} else if (check->style == CHECK_JSON) {
		check_put_json(item, out);
	} else if (item->err.code) {
		(check->to_terminal ? text_put_printable
		                    : buffer_put_span)(out, span_of(item->source->path));
		buffer_put_char(out, '\n');
	}
}

static void check_file(void *shared, size_t index)
{
	const struct check *check = shared;
	struct verdict *verdict = &check->verdicts[index];
	struct merge_item item = {.source = &check->batch[index], .facts.format = "empty"};
	bool opened = merge_source_open(item.source, &item.input, &item.err);
	enum encoding encoding = opened ? detect_encoding(item.input.bytes) : ENCODING_UNKNOWN;
	enum profile_kind found = detect_kind(encoding), kind = check->asked ? check->asked : found;
	struct job *job =
		opened && encoding != ENCODING_EMPTY ? check->jobs[kind ? kind : KIND_INSTR] : NULL;
	if (job)
		job->type->steps.read(job, &item);
	input_is_intact(&item.input, &item.err);
	// Any text passes for instrumentation text at first sight.
	bool is_marked = found && encoding != ENCODING_INSTR_TEXT;
	verdict->is_bad = item.err.code;
	if (verdict->is_bad)
		item.facts = (struct profile_facts){.kind = is_marked ? found : KIND_UNKNOWN};
	verdict->is_passed_over = verdict->is_bad && !is_marked &&
	                          check->is_build_folder[item.source->root] &&
	                          !sources_is_gcda_in_folder(item.source);
	error_in_file(&item.err, item.source->path);
	put_verdict(check, &item, &verdict->text);
	if (job && job->type->steps.release)
		job->type->steps.release(job, &item);
	arena_free(&item.arena);
	input_close(&item.input);
}

static void put_batch(struct check *check, size_t count, struct output *out)
{
	for (size_t i = 0; i < count; i++) {
		struct verdict *verdict = &check->verdicts[i];
		if (!verdict->is_passed_over) {
			if (check->style == CHECK_JSON)
				buffer_put_string(&out->pending, check->checked ? ",\n  " : "\n  ");
			buffer_put_span(&out->pending, buffer_span(&verdict->text));
			check->checked++;
			if (verdict->is_bad && !check->bad++)
				check->first_bad = check->batch[i].path;
		}
		buffer_free(&verdict->text);
	}
}

static bool check_files(struct call *call, struct check *check, struct sources *sources,
                        struct error *err)
{
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	check->to_terminal = output_is_terminal(&out);
	size_t total = sources->files.count;
	size_t step = FILES_PER_THREAD * pool_threads(call->context.pool);
	check->verdicts = ARENA_ZEROED(&call->arena, struct verdict, step);
	if (check->style == CHECK_JSON)
		buffer_put_string(&out.pending, "{\"files\": [");
	for (size_t done = 0; done < total; done += step) {
		context_progress(&call->context, done, total);
		size_t count = MIN(step, total - done);
		check->batch = sources->files.items + done;
		pool_for(call->context.pool, count, check_file, check);
		put_batch(check, count, &out);
		if (!check->to_terminal) // There it would run into the progress line.
			output_drain(&out);
	}
	context_progress(&call->context, total, total);
	if (check->style == CHECK_JSON)
		buffer_put_string(&out.pending, "\n]}\n");
	return output_commit(&out, err);
}

// The jobs are those of a merge without flags, so that check and merge cannot disagree.
static bool check_with_jobs(struct call *call, struct check *check, struct sources *sources,
                            struct error *err)
{
	CLEANUP(call_free) struct call plain_merge;
	call_init(&plain_merge, &merge_command);
	plain_merge.only_checks = true;
	plain_merge.context.pool = call->context.pool;
	for (unsigned kind = KIND_INSTR; kind < KIND_COUNT && !err->code; kind++)
		check->jobs[kind] = kind_of(kind)->new_job(&plain_merge, err);
	bool ok = !err->code && check_files(call, check, sources, err);
	for (size_t i = 0; i < COUNT_OF(check->jobs); i++)
		job_release(&check->jobs[i]);
	plain_merge.context.pool = NULL;
	return ok;
}

static int run(struct call *call, struct error *err)
{
	const struct check_args *args = call_args(call, &check_flags);
	const struct kind_args *asked = call_args(call, &kind_flags);
	if (!call->operands.count)
		return !error_set(err, ERROR_USAGE, "no input files; see `proftool check --help`");
	CLEANUP(sources_free) struct sources sources = sources_new(call);
	sources.includes = &args->includes;
	sources.takes_missing = true;
	if (!sources_add_operands(&sources, call, err))
		return 1;
	if (!sources.files.count)
		context_warn(&call->context, WARNING_GENERAL, NULL, "there are no files to check");
	struct check check = {(enum check_style)args->style, (enum profile_kind)asked->kind};
	check.is_build_folder = ARENA_ZEROED(&call->arena, bool, sources.roots.count);
	for (size_t i = 0; !args->includes.count && i < sources.files.count; i++)
		if (sources_is_gcda_in_folder(&sources.files.items[i]))
			check.is_build_folder[sources.files.items[i].root] = true;
	call_start_threads(call, args->threads);
	if (check_with_jobs(call, &check, &sources, err) && check.bad &&
	    check.style != CHECK_BAD_PATHS)
		context_warn(&call->context, WARNING_BAD_INPUT, NULL, "%zu of %zu files %s %s",
		             check.bad, check.checked,
		             check.bad == 1 ? "is bad:" : "are bad; the first is", check.first_bad);
	return check.bad > 0;
}

static const struct flag_group *const groups[] = {&check_flags, &kind_flags, NULL};

const struct command check_command = {
	.name = "check",
	.summary = "say which profiles are damaged, and where",
	.operands = "FILE|FOLDER...",
	.examples = "  proftool check coverage/\n"
		    "  proftool check --list-bad --include='*.profraw' coverage/\n",
	.groups = groups,
	.run = run,
};
