#include "cli/cli.h"
#include "kinds/kind.h"
#include "report/folded.h"
#include "report/html/html.h"
#include "report/view_json.h"

#define FIELD(name) offsetof(struct show_args, name)

static const char *const formats[] = {[SHOW_TEXT] = "text", [SHOW_JSON] = "json",
                                      [SHOW_YAML] = "yaml", [SHOW_FOLDED] = "folded",
                                      [SHOW_HTML] = "html", NULL};

static const char *beside_all_functions(const struct call *call)
{
	const struct show_args *args = call_args(call, &show_flags);
	return call->kind == KIND_INSTR && args->all_functions ? "beside --all-functions"
	                                                       : correlate_beside_debug_info(call);
}

static const struct flag flags[] = {
	{"top-n", "topn", FLAG_NUMBER_OR_BARE, FIELD(top_n), "N",
         "list the N hottest functions (bare: 10)", .constant = 10,
         .idle = correlate_beside_debug_info, .brief = true},
	{"all-functions", NULL, FLAG_BOOL, FIELD(all_functions), NULL, "list every function",
         .idle = correlate_beside_debug_info, .brief = true},
	{"function", NULL, FLAG_TEXT, FIELD(function), "NAME", "list the functions of that name",
         .idle = beside_all_functions, .brief = true},
	{"counts", NULL, FLAG_BOOL, FIELD(counts), NULL, "with each function, list its counters",
         .idle = instr_unless_listing, .only_for = FOR_INSTR | FOR_GCDA, .brief = true},
	{"detailed-summary", NULL, FLAG_BOOL, FIELD(detailed_summary), NULL,
         "show how few counts hold the total", .only_for = FOR_INSTR | FOR_SAMPLE, .brief = true},
	{"hot-func-list", NULL, FLAG_BOOL, FIELD(hot_function_list), NULL,
         "list the functions that count as hot", .idle = correlate_beside_debug_info,
         .only_for = FOR_INSTR | FOR_SAMPLE},
	{"show-prof-sym-list", NULL, FLAG_BOOL, FIELD(symbol_list), NULL,
         "list the symbols of a sample profile or of --debug-info", .only_for = FOR_SAMPLE},
	{"show-format", NULL, FLAG_CHOICE, FIELD(format), "FORMAT",
         "text, json, yaml, folded or html", .choices = formats},
	{"json", NULL, FLAG_WORD, FIELD(format), NULL, "the same as --show-format=json",
         .constant = SHOW_JSON, .brief = true},
	{"folded", NULL, FLAG_WORD, FIELD(format), NULL, "print stacks for a flame graph",
         .constant = SHOW_FOLDED, .brief = true},
	{"html", NULL, FLAG_WORD, FIELD(format), NULL, "write a page for a browser",
         .constant = SHOW_HTML, .brief = true},
	{"demangle", NULL, FLAG_BOOL, FIELD(demangle), NULL, "make C++ and Rust names readable",
         .idle = correlate_beside_debug_info, .brief = true},
	{"output", "o", FLAG_PATH, FIELD(output), "FILE", "write the report here", .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)"},
	{0},
};

const struct flag_group show_flags = {
	.title = "Report",
	.flags = flags,
	.size = sizeof(struct show_args),
	.defaults = &(const struct show_args){.output = "-"},
};

static void write_folded(const struct call *call, struct view *view, struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	folded_write(view, args->function, call->context.pool, out);
}

static void write_json(const struct call *call, struct view *view, struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	const struct view_json_options options = {args->all_functions ? NULL : args->function,
	                                          args->top_n};
	view_json_write(view, &options, call->context.pool, out);
}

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

static void write_html(const struct call *call, struct view *view, struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (!call_has(call, "demangle"))
		view_demangle(view, call->context.pool);
	CLEANUP(buffer_free) struct buffer title = {0};
	const char *first = call->operands.items[0];
	buffer_put_span(&title, strcmp(first, "-") ? last_part(first) : span_of("standard input"));
	if (call->operands.count > 1)
		buffer_printf(&title, " and %zu more", call->operands.count - 1);
	const struct html_options options = {
		buffer_string(&title), args->all_functions ? NULL : args->function, args->top_n};
	html_write(view, &options, call->context.pool, out);
}

// The formats that are written from a view. Each kind writes the others itself.
static const struct view_report {
	void (*write)(const struct call *call, struct view *view, struct output *out);
	bool lists_sites;
} view_reports[SHOW_FORMATS] = {
	[SHOW_JSON] = {write_json, .lists_sites = true},
	[SHOW_FOLDED] = {write_folded},
	[SHOW_HTML] = {write_html, .lists_sites = true},
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
	while (count && strcmp(name, names[count - 1]) != 0)
		count--;
	return count > 0;
}

static void warn_of_text_flags(const struct call *call, enum show_format format)
{
	static const char *const always[] = {
		"show-format",
		"json",
		"folded",
		"html",
		"output",
		"num-threads",
		"function",
		"demangle",
		"showcs",
		"all-functions",
		"profiled-binary",
		"profile-isfs",
		"fs-discriminator-pass",
	};
	// JSON holds what these ask for in any case.
	static const char *const in_json[] = {"counts", "ic-targets", "memop-sizes",
	                                      "show-vtables"};
	for (size_t i = 0; i < call->given.count; i++) {
		const struct given_flag *given = &call->given.items[i];
		const char *name = given->flag->name;
		bool counts = given->group == &kind_flags || given->group == &message_flags ||
		              is_among(name, always, COUNT_OF(always)) ||
		              (format != SHOW_FOLDED && !strcmp(name, "top-n")) ||
		              (format == SHOW_JSON && is_among(name, in_json, COUNT_OF(in_json)));
		if (!counts)
			context_warn(&call->context, WARNING_GENERAL, NULL,
			             "--%s has no effect beside --%s", name, formats[format]);
	}
}

static bool show_view(const struct call *call, const struct kind *kind, struct sources *sources,
                      struct output *out, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const struct view_report *report = &view_reports[args->format];
	bool context_sensitive = instr_shows_context_sensitive(call);
	const struct view_request request = {
		.files = sources->files.items,
		.num_files = sources->files.count,
		.context_sensitive = context_sensitive,
		.every_record = args->format == SHOW_JSON && !context_sensitive,
		.lists_sites = report->lists_sites,
	};
	warn_of_text_flags(call, (enum show_format)args->format);
	CLEANUP(view_free) struct view view = {0};
	if (!kind->view(call, &request, &view, err))
		return false;
	if (args->demangle)
		view_demangle(&view, call->context.pool);
	report->write(call, &view, out);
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
	// LLVM has a JSON of its own for samples.
	bool from_view = view_reports[args->format].write &&
	                 !(args->format == SHOW_JSON && kind == &sample_kind);
	return (from_view ? show_view(call, kind, &sources, &out, err)
	                  : kind->show(call, &sources, &out, err)) &&
	       output_commit(&out, err);
}

static int run(struct call *call, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	call_start_threads(call, args->threads);
	return !(call_has(call, "debug-info") ? correlate_show(call, err) : show(call, err));
}

static const struct flag_group *const groups[] = {
	&show_flags,           &instr_show_flags,  &correlate_show_flags,
	&memprof_binary_flags, &sample_show_flags, &sample_read_flags,
	&kind_flags,           &message_flags,     NULL,
};

const struct command show_command = {
	.name = "show",
	.summary = "describe a profile",
	.operands = "FILE...",
	.examples = "  proftool show --top-n app.profdata\n"
		    "  proftool show --function=parse --counts app.profdata\n",
	.groups = groups,
	.run = run,
};
