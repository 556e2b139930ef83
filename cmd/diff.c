#include "report/diff/diff.h"
#include "cli/cli.h"
#include "io/text.h"
#include "kinds/kind.h"
#include "pipeline/gcda/gcda.h"
#include "pipeline/instr/instr.h"
#include "reader/remapping.h"

enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_MARKDOWN };

struct diff_args {
	const char *output, *remapping_file;
	int format;
	bool demangle, context_sensitive;
	double limits[DIFF_GATES];
	uint64_t top_n, threads;
};

#define FIELD(name) offsetof(struct diff_args, name)

static const struct flag flags[] = {
	{"top-n", "topn", FLAG_NUMBER_OR_BARE, FIELD(top_n), "N",
         "list N functions of each sort (default: 10; 0: all)", .constant = DEFAULT_TOP_N,
         .brief = true},
	{"min-overlap", NULL, FLAG_REAL, FIELD(limits[DIFF_MIN_OVERLAP]), "PERCENT",
         "exit 2 if the overlap is lower", .brief = true},
	{"max-stale", NULL, FLAG_REAL, FIELD(limits[DIFF_MAX_STALE]), "PERCENT",
         "exit 2 if more of BASE's weight is gone or changed", .brief = true},
	{"max-untrained", NULL, FLAG_REAL, FIELD(limits[DIFF_MAX_UNTRAINED]), "PERCENT",
         "exit 2 if more of TEST's weight never ran in BASE", .brief = true},
	{"symbol-remapping", NULL, FLAG_PATH, FIELD(remapping_file), "FILE",
         "match C++ names as -fprofile-remapping-file does", .brief = true},
	{"demangle", NULL, FLAG_BOOL, FIELD(demangle), NULL, "make C++ and Rust names readable",
         .brief = true},
	{"json", NULL, FLAG_WORD, FIELD(format), NULL, "write JSON", .constant = DIFF_JSON,
         .brief = true},
	{"markdown", NULL, FLAG_WORD, FIELD(format), NULL, "write a comment for a pull request",
         .constant = DIFF_MARKDOWN, .brief = true},
	{"cs", NULL, FLAG_BOOL, FIELD(context_sensitive), NULL,
         "compare the context-sensitive records", .only_for = FOR_INSTR},
	{"output", "o", FLAG_PATH, FIELD(output), "FILE", "write the report here", .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)"},
	{0},
};

static const struct flag_group diff_flags = {
	.title = "Report",
	.flags = flags,
	.size = sizeof(struct diff_args),
	.defaults = &(const struct diff_args){.output = "-"},
};

static bool check_limits(const struct diff_args *args, struct error *err)
{
	for (size_t gate = 0; gate < DIFF_GATES; gate++)
		if (args->limits[gate] < 0 || args->limits[gate] > 100)
			return error_set(err, ERROR_USAGE,
			                 "--%s takes a percentage from 0 to 100, not %g",
			                 diff_gate_flags[gate], args->limits[gate]);
	return true;
}

// The operands after the first are a build that would write profiles of that kind.
static bool load_build(const struct call *call, enum profile_kind kind, struct view *base,
                       struct view *test, struct error *err)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	const word_list paths = {call->operands.items + 1, call->operands.count - 1};
	if (call->kind != kind)
		return error_about(err, call->operands.items[0], ERROR_USAGE,
		                   "%s can be compared only with %s profiles, not with %s ones",
		                   kind == KIND_GCDA ? ".gcno files" : "a program",
		                   profile_kind_title(kind), profile_kind_title(call->kind));
	return kind == KIND_GCDA
	               ? gcda_view_of_notes(test, paths.items[0], err)
	               : instr_view_of_programs(test, &paths, base, args->context_sensitive,
	                                        &call->context, err);
}

// In a folder, a function's name starts with its object's, so none would pair with a single file's.
static bool check_gcda_sides(const struct call *call, struct error *err)
{
	const char *const *paths = call->operands.items;
	bool is_folder = os_type_of(paths[0]) == OS_FOLDER;
	return is_folder == (os_type_of(paths[1]) == OS_FOLDER) ||
	       error_about(
		       err, paths[is_folder], ERROR_USAGE,
		       "a single file cannot be compared with a folder of GCC's files; give two "
		       "files or two folders");
}

static bool load_views(struct call *call, struct sources *sources,
                       const struct symbol_remapping *remapping, struct view *base,
                       struct view *test, struct error *err)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	size_t operands = call->operands.count;
	enum profile_kind built =
		operands > 1 ? kind_of_build(call->operands.items[1]) : KIND_UNKNOWN;
	bool has_build = built == KIND_INSTR || (built && operands == 2);
	call->operands.count = has_build ? 1 : operands; // A build is no source.
	bool has_kind = kind_gather(call, sources, has_build ? 1 : 2, err);
	call->operands.count = operands;
	if (!has_kind ||
	    (call->kind == KIND_GCDA && built != KIND_INSTR && !check_gcda_sides(call, err)))
		return false;
	const struct kind_row *kind = &kind_rows[call->kind];
	struct merge_source *files = sources->files.items;
	size_t in_base = 0;
	while (in_base < sources->files.count && !files[in_base].root)
		in_base++;
	struct view_request request = {files,
	                               in_base,
	                               .context_sensitive = args->context_sensitive,
	                               .pairing = {true, remapping},
	                               .notes_folders = gcda_notes_folders_of(call),
	                               .binary = *binary_of(call)};
	if (!kind->load_view(base, &request, &call->context, err))
		return false;
	if (has_build)
		return load_build(call, built, base, test, err);
	request.files += in_base;
	request.num_files = sources->files.count - in_base;
	return kind->load_view(test, &request, &call->context, err);
}

static void warn_if_weightless(const struct call *call, const struct view *view, const char *path)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	const char *hint = args->context_sensitive ? "; leave out --cs for its other records"
	                                           : "; add --cs for its context-sensitive records";
	if (!view->weight && !view->is_program)
		context_warn(&call->context, WARNING_GENERAL, path, "nothing ran in this profile%s",
		             view->has_other_set ? hint : "");
}

// In a program of some size, some function never runs.
#define LEAST_FOR_SPARSE 20

static void doubt_staleness(const struct call *call, const struct diff *diff)
{
	const struct view *base = diff->base.view, *test = diff->test.view;
	const char *path = diff->options->test_path;
	bool looks_sparse = call->kind == KIND_INSTR && test->num_ran == test->num_functions &&
	                    test->num_ran >= LEAST_FOR_SPARSE;
	if (test->is_program && diff->figures[DIFF_MAX_STALE] == 100)
		context_warn(&call->context, WARNING_GENERAL, path,
		             "none of the counts fit; was it built with the compiler, flags and "
		             "paths that made the profile?");
	else if (!test->is_program && base->num_functions && test->num_functions &&
	         base->is_ir != test->is_ir)
		context_warn(
			&call->context, WARNING_GENERAL,
			test->is_ir ? path : diff->options->base_path,
			"only this profile is of IR instrumentation, and the other of the front "
			"end's, so no function keeps its shape");
	else if (looks_sparse && diff->lists[DIFF_REMOVED].base_weight)
		context_warn(&call->context, WARNING_GENERAL, path,
		             "it seems to be --sparse, so functions that only did not run count as "
		             "removed and stale; give the instrumented program instead");
}

// Gives the exit status.
static int report(const struct call *call, const struct view *base, struct view *test,
                  const struct symbol_remapping *remapping, struct error *err)
{
	static void (*const writers[])(const struct diff *, struct output *) = {
		[DIFF_TEXT] = diff_write_text,
		[DIFF_JSON] = diff_write_json,
		[DIFF_MARKDOWN] = diff_write_markdown,
	};
	const struct diff_args *args = call_args(call, &diff_flags);
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, args->output, err))
		return 1;
	bool cuts_by_default = args->format != DIFF_JSON && !call_has(call, "top-n");
	struct diff_options options = {
		.question = call_args(call, &question_flags),
		.remapping = remapping,
		.top_n = cuts_by_default ? DEFAULT_TOP_N : args->top_n,
		.base_path = call->operands.items[0],
		.test_path = call->operands.items[1],
		.demangle = args->demangle,
		.colour = args->format == DIFF_TEXT && output_is_terminal(&out) &&
	                  colour_is_welcome(),
	};
	for (size_t gate = 0; gate < DIFF_GATES; gate++) {
		options.limits[gate] = args->limits[gate];
		options.has_limit[gate] = call_has(call, diff_gate_flags[gate]);
	}
	warn_if_weightless(call, base, options.base_path);
	warn_if_weightless(call, test, options.test_path);
	CLEANUP(diff_free) struct diff diff = {0};
	if (!diff_views(&diff, base, test, &options, call->context.pool, err))
		return 1;
	question_warn(call, test, diff.base.count || diff.test.count);
	doubt_staleness(call, &diff);
	writers[args->format](&diff, &out);
	if (!output_commit(&out, err))
		return 1;
	for (size_t gate = 0; gate < DIFF_GATES; gate++) {
		struct error miss = {0};
		if (!*diff.misses[gate])
			continue;
		error_set(&miss, ERROR_INCOMPATIBLE, "%s", diff.misses[gate]);
		messages_error(&miss);
	}
	return diff_passes(&diff) ? 0 : EXIT_GATE_MISSED;
}

static int run(struct call *call, struct error *err)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	call_start_threads(call, args->threads);
	CLEANUP(symbol_remapping_free) struct symbol_remapping rules = {0};
	const struct symbol_remapping *remapping = args->remapping_file ? &rules : NULL;
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	CLEANUP(view_free) struct view base = {0}, test = {0};
	if (!check_limits(args, err) ||
	    (remapping && !symbol_remapping_read(args->remapping_file, &rules, err)) ||
	    !load_views(call, &sources, remapping, &base, &test, err))
		return 1;
	return report(call, &base, &test, remapping, err);
}

static const struct flag_group *const groups[] = {
	&diff_flags, &question_flags, &binary_flags, &gcda_notes_flags,
	&kind_flags, &message_flags,  NULL};

const struct command diff_command = {
	.name = "diff",
	.summary = "list the functions in which two profiles differ",
	.operands = "BASE TEST|PROGRAM...",
	.examples = "  proftool diff --demangle old.profdata new.profdata\n"
		    "  proftool diff --max-stale=5 checked-in.profdata ./instrumented-app\n"
		    "  proftool diff --max-untrained=2 --never-run training/ production/\n",
	.groups = groups,
	.run = run,
};
