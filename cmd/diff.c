#include "report/diff/diff.h"
#include "cli/cli.h"
#include "io/text.h"
#include "kinds/kind.h"
#include "reader/symbol_remapping.h"

#define DEFAULT_TOP_N 10

enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_MARKDOWN };

struct diff_args {
	const char *output, *remapping_file;
	int format;
	bool demangle, context_sensitive;
	double min_overlap, max_stale;
	uint64_t top_n, threads;
};

#define FIELD(name) offsetof(struct diff_args, name)

static const struct flag flags[] = {
	{"top-n", "topn", FLAG_NUMBER_OR_BARE, FIELD(top_n), "N",
         "list N functions of each sort (default: 10; 0: all)", .constant = DEFAULT_TOP_N,
         .brief = true},
	{"min-overlap", NULL, FLAG_REAL, FIELD(min_overlap), "PERCENT",
         "exit 2 if the overlap is lower", .brief = true},
	{"max-stale", NULL, FLAG_REAL, FIELD(max_stale), "PERCENT",
         "exit 2 if more of BASE's weight is gone or changed", .brief = true},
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

static bool check_percent(const char *flag, double value, struct error *err)
{
	return (value >= 0 && value <= 100) ||
	       error_set(err, ERROR_USAGE, "--%s takes a percentage from 0 to 100, not %g", flag,
	                 value);
}

static bool load_views(struct call *call, struct sources *sources,
                       const struct symbol_remapping *remapping, struct view *base,
                       struct view *test, struct error *err)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	if (!kind_gather(call, sources, 2, err))
		return false;
	const struct kind_row *kind = &kind_rows[call->kind];
	struct merge_source *files = sources->files.items;
	size_t in_base = 0;
	while (!files[in_base].root)
		in_base++;
	struct view_request request = {files, in_base, .context_sensitive = args->context_sensitive,
	                               .pairing = {true, remapping}, .binary = *binary_of(call)};
	if (!kind->load_view(base, &request, &call->context, err))
		return false;
	request.files += in_base;
	request.num_files = sources->files.count - in_base;
	return kind->load_view(test, &request, &call->context, err);
}

static void warn_if_weightless(const struct call *call, const struct view *view, const char *path)
{
	const struct diff_args *args = call_args(call, &diff_flags);
	const char *hint = args->context_sensitive ? "; leave out --cs for its other records"
	                                           : "; add --cs for its context-sensitive records";
	if (!view->weight)
		context_warn(&call->context, WARNING_GENERAL, path, "nothing ran in this profile%s",
		             view->has_other_set ? hint : "");
}

// Gives the exit status.
static int report(const struct call *call, const struct view *base, const struct view *test,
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
	const struct diff_options options = {
		.remapping = remapping,
		.top_n = cuts_by_default ? DEFAULT_TOP_N : args->top_n,
		.limits = {args->min_overlap, args->max_stale},
		.has_limit = {call_has(call, "min-overlap"), call_has(call, "max-stale")},
		.base_path = call->operands.items[0],
		.test_path = call->operands.items[1],
		.demangle = args->demangle,
		.colour = args->format == DIFF_TEXT && output_is_terminal(&out) &&
	                  colour_is_welcome(),
	};
	warn_if_weightless(call, base, options.base_path);
	warn_if_weightless(call, test, options.test_path);
	CLEANUP(diff_free) struct diff diff = {0};
	if (!diff_views(&diff, base, test, &options, call->context.pool, err))
		return 1;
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
	if (!check_percent("min-overlap", args->min_overlap, err) ||
	    !check_percent("max-stale", args->max_stale, err) ||
	    (remapping && !symbol_remapping_read(args->remapping_file, &rules, err)) ||
	    !load_views(call, &sources, remapping, &base, &test, err))
		return 1;
	return report(call, &base, &test, remapping, err);
}

static const struct flag_group *const groups[] = {&diff_flags, &binary_flags, &kind_flags,
                                                  &message_flags, NULL};

const struct command diff_command = {
	.name = "diff",
	.summary = "list the functions in which two profiles differ",
	.operands = "BASE TEST",
	.examples = "  proftool diff --demangle old.profdata new.profdata\n"
		    "  proftool diff --max-stale=5 --markdown checked-in.profdata today/\n",
	.groups = groups,
	.run = run,
};
