#include "cli/cli.h"
#include "kinds/kind.h"
#include "report/html/html.h"

#define FIELD(name) offsetof(struct show_args, name)

static const char *const formats[] = {[SHOW_TEXT] = "text", [SHOW_JSON] = "json",
                                      [SHOW_YAML] = "yaml", [SHOW_FOLDED] = "folded",
                                      [SHOW_HTML] = "html", NULL};

// LLVM's reports know none of these flags, so each of them asks for the table.
static bool is_table(const struct call *call)
{
	const struct view_question *question = call_args(call, &question_flags);
	return question->wants_top || question->wants_never_run ||
	       view_question_filters(question) || call_has(call, "measure");
}

// Each kind writes the other formats itself. For samples, LLVM has a JSON of its own.
static bool is_from_view(const struct call *call)
{
	const struct show_args *args = call_args(call, &show_flags);
	return is_table(call) || args->format == SHOW_FOLDED || args->format == SHOW_HTML ||
	       (args->format == SHOW_JSON && call->kind != KIND_SAMPLE);
}

const char *show_beside_format(const struct call *call, const struct flag *flag)
{
	static const char *const places[SHOW_FORMATS] = {[SHOW_JSON] = "beside --json",
	                                                 [SHOW_FOLDED] = "beside --folded",
	                                                 [SHOW_HTML] = "beside --html"};
	const struct show_args *args = call_args(call, &show_flags);
	if (is_table(call))
		return flag->formats & IN_TABLE ? NULL : "on the table of functions";
	return is_from_view(call) && !(flag->formats >> args->format & 1) ? places[args->format]
	                                                                  : NULL;
}

static const char *unless_names_are_shown(const struct call *call)
{
	const struct show_args *args = call_args(call, &show_flags);
	return call->kind == KIND_MEMPROF && !args->top_n && !is_from_view(call)
	               ? "on a MemProf profile without --top-n"
	               : correlate_beside_debug_info(call);
}

static const char *beside_all_functions(const struct call *call)
{
	const struct show_args *args = call_args(call, &show_flags);
	bool lists_all = call->kind == KIND_INSTR || call->kind == KIND_SAMPLE;
	return lists_all && args->all_functions ? "beside --all-functions"
	                                        : unless_names_are_shown(call);
}

static const struct flag flags[] = {
	{"top-n", "topn", FLAG_NUMBER_OR_BARE, FIELD(top_n), "N",
         "list the N hottest functions (bare: 10)", .constant = DEFAULT_TOP_N,
         .formats = IN_JSON | IN_HTML | IN_TABLE, .idle = correlate_beside_debug_info,
         .brief = true},
	{"all-functions", NULL, FLAG_BOOL, FIELD(all_functions), NULL, "list every function",
         .formats = IN_ALL, .idle = correlate_beside_debug_info, .brief = true},
	{"function", NULL, FLAG_TEXT, FIELD(function), "NAME", "list the functions of that name",
         .formats = IN_ALL, .idle = beside_all_functions, .brief = true},
	{"counts", NULL, FLAG_BOOL, FIELD(counts), NULL, "with each function, list its counters",
         .formats = IN_JSON, .idle = instr_unless_listing, .only_for = FOR_INSTR | FOR_GCDA,
         .brief = true},
	{"detailed-summary", NULL, FLAG_BOOL, FIELD(detailed_summary), NULL,
         "show how few counts hold the total", .only_for = FOR_INSTR | FOR_SAMPLE, .brief = true},
	{"hot-func-list", NULL, FLAG_BOOL, FIELD(hot_function_list), NULL,
         "list the functions that count as hot", .idle = correlate_beside_debug_info,
         .only_for = FOR_INSTR | FOR_SAMPLE},
	{"show-prof-sym-list", NULL, FLAG_BOOL, FIELD(symbol_list), NULL,
         "list the symbols of a sample profile or of --debug-info", .only_for = FOR_SAMPLE},
	{"show-format", NULL, FLAG_CHOICE, FIELD(format), "FORMAT",
         "text, json, yaml, folded or html", .formats = IN_ALL, .choices = formats},
	{"json", NULL, FLAG_WORD, FIELD(format), NULL, "the same as --show-format=json",
         .formats = IN_ALL, .constant = SHOW_JSON, .brief = true},
	{"folded", NULL, FLAG_WORD, FIELD(format), NULL, "print stacks for a flame graph",
         .formats = IN_ALL, .constant = SHOW_FOLDED, .brief = true},
	{"html", NULL, FLAG_WORD, FIELD(format), NULL, "write a page for a browser",
         .formats = IN_ALL, .constant = SHOW_HTML, .brief = true},
	{"demangle", NULL, FLAG_BOOL, FIELD(demangle), NULL, "make C++ and Rust names readable",
         .formats = IN_ALL, .idle = unless_names_are_shown, .brief = true},
	{"output", "o", FLAG_PATH, FIELD(output), "FILE", "write the report here",
         .formats = IN_ALL, .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .formats = IN_ALL},
	{0},
};

const struct flag_group show_flags = {
	.title = "Report",
	.flags = flags,
	.size = sizeof(struct show_args),
	.defaults = &(const struct show_args){.output = "-"},
	.idle = show_beside_format,
};

// A page is passed around, so it does not tell which folders its profile lay in.
static struct span last_part(const char *path)
{
	struct span rest = span_of(path), last = rest, part;
	for (bool more = true; more;) {
		more = span_split(&rest, '/', &part);
		if (part.size)
			last = part;
	}
	return last;
}

static void write_html(const struct call *call, const struct view *view, const char *part,
                       struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	CLEANUP(buffer_free) struct buffer title = {0};
	const char *first = call->operands.items[0];
	buffer_put_span(&title, strcmp(first, "-") ? last_part(first) : span_of("standard input"));
	if (call->operands.count > 1)
		buffer_printf(&title, " and %zu more", call->operands.count - 1);
	const struct html_options options = {buffer_string(&title), part, args->top_n};
	html_write(view, &options, call->context.pool, out);
}

static bool write_table(const struct call *call, struct view *view, const char *part,
                        struct output *out, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const struct view_question *question = call_args(call, &question_flags);
	struct pool *pool = call->context.pool;
	CLEANUP(view_choice_free) struct view_choice choice = {0};
	if (!view_choose(&choice, view, question, pool, err))
		return error_in_file(err, call->operands.items[0]);
	if (args->demangle)
		view_demangle(view, pool);
	for (size_t i = 0; part && i < view->num_functions; i++)
		choice.chosen[i] &= span_contains(view->functions[i].name, span_of(part));
	view_choice_sum_up(&choice);
	question_warn(call, view, choice.count);
	bool as_json = args->format == SHOW_JSON;
	bool cuts_by_default = !as_json && !question->wants_never_run && !args->all_functions &&
	                       !call_has(call, "top-n");
	const struct view_table_options options = {
		question->wants_never_run, cuts_by_default ? DEFAULT_TOP_N : args->top_n, as_json};
	view_table_write(&choice, &options, pool, out);
	return true;
}

static bool show_view(const struct call *call, struct sources *sources, struct output *out,
                      struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	bool context_sensitive = instr_shows_context_sensitive(call);
	const struct sample_read_options samples = sample_read_options_of(call);
	const struct view_request request = {
		.files = sources->files.items,
		.num_files = sources->files.count,
		.context_sensitive = context_sensitive,
		.every_record = args->format == SHOW_JSON && !context_sensitive && !is_table(call),
		.lists_sites = args->format != SHOW_FOLDED && !is_table(call),
		.binary = *binary_of(call),
		.notes_folders = gcda_notes_folders_of(call),
		.samples = &samples,
	};
	CLEANUP(view_free) struct view view = {0};
	if (!kind_rows[call->kind].load_view(&view, &request, &call->context, err))
		return false;
	if (!view.weight && view.has_other_set)
		context_warn(&call->context, WARNING_GENERAL, call->operands.items[0], "%s",
		             context_sensitive
		                     ? "no context-sensitive record has counts; leave out --showcs"
		                     : "nothing ran, but it also has context-sensitive records; "
		                       "add --showcs");
	const char *part = args->all_functions ? NULL : args->function;
	if (is_table(call))
		return write_table(call, &view, part, out, err);
	struct pool *pool = call->context.pool;
	if (args->demangle || (args->format == SHOW_HTML && !call_has(call, "demangle")))
		view_demangle(&view, pool);
	if (args->format == SHOW_FOLDED)
		folded_write(&view, part, pool, out);
	else if (args->format == SHOW_JSON)
		view_json_write(&view, &(struct view_json_options){part, args->top_n}, pool, out);
	else
		write_html(call, &view, part, out);
	return true;
}

static bool show(struct call *call, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	const struct kind *kind = kind_gather(call, &sources, 0, err);
	CLEANUP(output_discard) struct output out = {0};
	if (!kind || !output_open(&out, args->output, err))
		return false;
	if (args->format == SHOW_TEXT)
		output_guard_terminal(&out);
	return (is_from_view(call) ? show_view(call, &sources, &out, err)
	                           : kind->show(call, &sources, &out, err)) &&
	       output_commit(&out, err);
}

static bool check_table(const struct call *call, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const struct view_question *question = call_args(call, &question_flags);
	if (call_has(call, "debug-info") ||
	    (args->format != SHOW_TEXT && args->format != SHOW_JSON))
		return error_set(
			err, ERROR_USAGE,
			"--table and the flags that shape it give only text or JSON, of a profile");
	return !question->wants_never_run || !(question->wants_top || call_has(call, "measure")) ||
	       error_set(err, ERROR_USAGE,
	                 "--never-run is a table of its own; leave out --table and --measure");
}

static int run(struct call *call, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (is_table(call) && !check_table(call, err))
		return 1;
	call_start_threads(call, args->threads);
	return !(call_has(call, "debug-info") ? correlate_show(call, err) : show(call, err));
}

static const struct flag_group *const groups[] = {
	&show_flags,
	&question_flags,
	&instr_show_flags,
	&correlate_show_flags,
	&binary_flags,
	&sample_show_flags,
	&sample_read_flags,
	&gcda_notes_flags,
	&kind_flags,
	&message_flags,
	NULL,
};

const struct command show_command = {
	.name = "show",
	.summary = "describe a profile",
	.operands = "FILE...",
	.examples = "  proftool show --table app.profdata\n"
		    "  proftool show --function=parse --counts app.profdata\n",
	.groups = groups,
	.run = run,
};
