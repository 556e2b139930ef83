#include "show.h"

#include "gcda.h"
#include "instr.h"
#include "memprof.h"
#include "sample.h"

#define FIELD(name) offsetof(struct show_args, name)

static const char *const formats[] = {
	[SHOW_TEXT] = "text", [SHOW_JSON] = "json", [SHOW_YAML] = "yaml", NULL};

static const struct flag flags[] = {
	{"top-n", "topn", FLAG_NUMBER_OR_BARE, FIELD(top_n), "N",
         "list the N hottest functions (bare: 10)", .constant = 10, .brief = true},
	{"all-functions", NULL, FLAG_BOOL, FIELD(all_functions), NULL, "list every function",
         .brief = true},
	{"function", NULL, FLAG_TEXT, FIELD(function), "NAME", "list the functions of that name",
         .brief = true},
	{"counts", NULL, FLAG_BOOL, FIELD(counts), NULL, "with each function, list its counters",
         .kinds = KIND_INSTR | KIND_GCDA, .brief = true},
	{"detailed-summary", NULL, FLAG_BOOL, FIELD(detailed_summary), NULL,
         "show how few counts hold the total", .kinds = KIND_INSTR | KIND_SAMPLE, .brief = true},
	{"hot-func-list", NULL, FLAG_BOOL, FIELD(hot_function_list), NULL,
         "list the functions that count as hot", .kinds = KIND_INSTR | KIND_SAMPLE},
	{"show-format", NULL, FLAG_CHOICE, FIELD(format), "FORMAT", "text, json or yaml",
         .choices = formats},
	{"json", NULL, FLAG_WORD, FIELD(format), NULL, "the same as --show-format=json",
         .constant = SHOW_JSON, .brief = true},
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

static int run(struct call *call, struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	call_start_threads(call, args->threads);
	return !kind_report(call, 1, args->output, err);
}

static const struct flag_group *const groups[] = {
	&show_flags,
	&instr_show_flags,
	&kind_flags,
	NULL,
};

const struct command show_command = {
	.name = "show",
	.summary = "describe a profile",
	.operands = "FILE",
	.examples = "  proftool show --top-n app.profdata\n"
		    "  proftool show --function=parse --counts app.profdata\n",
	.groups = groups,
	.run = run,
};
