// gcov_tool.c: the gcov-tool command, which takes the command lines of GCC's tool of that name.
#include "commands.h"

#include "cli/cli.h"
#include "pipeline/gcda/gcda.h"
#include "pipeline/kinds.h"
#include "report/gcda/gcda.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define NAME "gcov-tool"
#define FIELD(name) offsetof(struct gcov_tool_args, name)

enum { MERGE = 1, MERGE_STREAM = 2, REWRITE = 4, OVERLAP = 8, EVERY_SUBCOMMAND = 15 };

struct gcov_tool_args {
	const char *output, *weights, *scale, *normalize;
	bool verbose;
	struct gcda_overlap_options overlap;
};

static const char *idle_with_scale(const struct call *call)
{
	return call_has(call, "scale") ? "with --scale, and is ignored" : NULL;
}

static const struct flag flags[] = {
	{"output", "o", FLAG_PATH, FIELD(output), "DIR", "merge, rewrite: write to this folder",
         MERGE | REWRITE},
	{"weight", "w", FLAG_TEXT, FIELD(weights), "W1,W2",
         "merge, merge-stream: the weights of the two sides", MERGE | MERGE_STREAM},
	{"scale", "s", FLAG_TEXT, FIELD(scale), "S",
         "rewrite: multiply the counts by a number or by N/D", REWRITE},
	{"normalize", "n", FLAG_TEXT, FIELD(normalize), "N",
         "rewrite: scale the largest arc count to N", REWRITE, .idle = idle_with_scale},
	{"function", "f", FLAG_BOOL, FIELD(overlap.functions), NULL,
         "overlap: print a line for each function", OVERLAP},
	{"object", "o", FLAG_BOOL, FIELD(overlap.objects), NULL,
         "overlap: print a line for each file", OVERLAP},
	{"fullname", "F", FLAG_BOOL, FIELD(overlap.full_names), NULL,
         "overlap: print paths, not base names", OVERLAP},
	{"hotonly", "h", FLAG_BOOL, FIELD(overlap.hot_only), NULL,
         "overlap: print only hot functions and files", OVERLAP},
	{"hot_threshold", "t", FLAG_REAL, FIELD(overlap.hot_threshold), "T",
         "overlap: the share that makes a counter hot (0.005)", OVERLAP},
	{"verbose", "v", FLAG_BOOL, FIELD(verbose), NULL, "name each file of the result",
         EVERY_SUBCOMMAND},
	{0},
};

static const struct flag_group gcov_tool_flags = {
	.title = "Flags",
	.flags = flags,
	.size = sizeof(struct gcov_tool_args),
	.defaults =
		&(const struct gcov_tool_args){.weights = "1",
                                               .overlap.hot_threshold = GCDA_DEFAULT_HOT_THRESHOLD},
};

static bool refuse_value(const char *flag, const char *wanted, const char *text, struct error *err)
{
	return error_set(err, ERROR_USAGE, "--%s takes %s, not '%s'", flag, wanted, text);
}

static bool parse_weights(const char *text, uint64_t weights[2], struct error *err)
{
	struct span second = span_of(text), first;
	if (!span_split(&second, ',', &first))
		second = span_of("1");
	return (span_to_decimal(span_trim(first), &weights[0]) &&
	        span_to_decimal(span_trim(second), &weights[1])) ||
	       refuse_value("weight", "two whole numbers of 0 or more, such as 2,3", text, err);
}

static bool parse_scale(const char *text, struct gcda_scale *scale)
{
	struct span below = span_of(text), above;
	if (span_split(&below, '/', &above)) {
		*scale = (struct gcda_scale){GCDA_BY_FRACTION};
		return span_to_decimal(above, &scale->numerator) &&
		       span_to_decimal(below, (uint64_t *)&scale->denominator) &&
		       scale->denominator > 0;
	}
	char *end;
	*scale = (struct gcda_scale){GCDA_BY_FACTOR, .factor = strtof(text, &end)};
	return *text && !*end && isfinite(scale->factor) && scale->factor >= 0;
}

static bool gather_folders(const struct call *call, struct sources *sources, struct error *err)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	uint64_t weights[2];
	if (!parse_weights(args->weights, weights, err))
		return false;
	for (size_t i = 0; i < call->operands.count; i++) {
		if (!sources_add(sources, call->operands.items[i], weights[i > 0], err))
			return false;
		if (!sources->roots.items[i].is_folder)
			return error_about(
				err, call->operands.items[i], ERROR_USAGE,
				"this is no folder; `proftool merge` takes single files");
	}
	return sources_settle_kind(sources, KIND_GCDA, &(struct context){0}, err);
}

static void list_if_verbose(const struct call *call, const struct gcda_tree *tree)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	for (size_t i = 0; args->verbose && i < tree->count; i++) {
		const struct gcda_object *object = &tree->objects[i];
		context_warn(&call->context, WARNING_NOTE, object->path,
		             "%zu functions, %" PRIu64 " runs", object->file.num_functions,
		             gcda_runs(&object->file));
	}
}

static const char *output_of(const struct call *call, const char *by_default)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	return args->output ? args->output : by_default;
}

static bool sum_folders(struct call *call, const char *output, struct gcda_tree *tree,
                        struct error *err)
{
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena, .output = output};
	return gather_folders(call, &sources, err) &&
	       gcda_tree_merge(&call->context, GCDA_AS_GCOV_TOOL, sources.files.items,
	                       sources.files.count, NULL, tree, err);
}

static bool replace_output(struct call *call, const struct gcda_tree *tree, const char *output,
                           struct error *err)
{
	if (!tree->count)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "no input has a .gcda file with data");
	list_if_verbose(call, tree);
	struct gcda_destination to = {output, .deletes_others = true};
	return gcda_store(&call->context, tree, to, &call->arena, err);
}

static bool merge(struct call *call, struct error *err)
{
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	const char *output = output_of(call, "merged_profile");
	return sum_folders(call, output, &tree, err) && replace_output(call, &tree, output, err);
}

static bool merge_stream(struct call *call, struct error *err)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	CLEANUP(input_close) struct input stream = {0};
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	uint64_t weights[2];
	if (!parse_weights(args->weights, weights, err) ||
	    !input_open(&stream, call->operands.count ? call->operands.items[0] : "-", err) ||
	    !gcda_stream_merge(&call->context, &stream, weights, &call->arena, &tree, err))
		return false;
	list_if_verbose(call, &tree);
	return gcda_store(&call->context, &tree, (struct gcda_destination){0}, &call->arena, err);
}

static bool rewrite(struct call *call, struct error *err)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	struct gcda_scale scale = {GCDA_BY_WEIGHT, 1};
	uint64_t new_max = 0;
	if (args->scale && !parse_scale(args->scale, &scale))
		return refuse_value("scale", "a number of 0 or more, such as 0.5 or 2/3",
		                    args->scale, err);
	if (args->normalize && !span_to_decimal(span_of(args->normalize), &new_max))
		return refuse_value("normalize", "a whole number of 0 or more", args->normalize,
		                    err);
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	const char *output = output_of(call, "rewrite_profile");
	if (!sum_folders(call, output, &tree, err))
		return false;
	if (args->normalize && !args->scale)
		scale = gcda_scale_to_max(&tree, new_max);
	for (size_t i = 0; i < tree.count; i++)
		gcda_scale(&tree.objects[i].file, &scale);
	return replace_output(call, &tree, output, err);
}

static bool overlap(struct call *call, struct error *err)
{
	const struct gcov_tool_args *args = call_args(call, &gcov_tool_flags);
	if (args->overlap.hot_threshold < 0)
		return error_set(err, ERROR_USAGE, "--hot_threshold takes a number of 0 or more");
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	CLEANUP(gcda_tree_free) struct gcda_tree first = {0}, second = {0};
	CLEANUP(output_discard) struct output out = {0};
	if (!gather_folders(call, &sources, err) ||
	    !gcda_load_pair(&call->context, sources.files.items, sources.files.count, &first,
	                    &second, err) ||
	    !output_open(&out, "-", err))
		return false;
	list_if_verbose(call, &first);
	list_if_verbose(call, &second);
	gcda_overlap(&first, &second, &args->overlap, &out.pending);
	return output_commit(&out, err);
}

const struct gcov_tool_subcommand gcov_tool_subcommands[] = {
	{"merge", "DIR1 DIR2", "sum two folders into merged_profile", MERGE, 2, 2, merge},
	{"merge-stream", "[FILE]", "add a stream to the files that it names", MERGE_STREAM, 0, 1,
         merge_stream},
	{"rewrite", "DIR", "scale a folder into rewrite_profile", REWRITE, 1, 1, rewrite},
	{"overlap", "DIR1 DIR2", "measure how alike two folders are", OVERLAP, 2, 2, overlap},
	{0},
};

static bool run_subcommand(struct call *call, const struct gcov_tool_subcommand *sub,
                           struct error *err)
{
	CLEANUP(vector_free) word_list words = call->operands;
	call->operands = (word_list){0};
	if (!call_parse_gnu(call, &words, sub->bit, (const struct flag[]){{"help"}, {0}}, err))
		return false;
	if (call_has(call, "help"))
		return help_print(&gcov_tool_command, HELP_ALL, err);
	if (call->operands.count < sub->fewest_operands ||
	    call->operands.count > sub->most_operands)
		return error_set(err, ERROR_USAGE, NAME " %s takes %s, but got %zu operands%s",
		                 sub->name, sub->operands, call->operands.count,
		                 sub->bit == MERGE ? "; `proftool merge` takes any number" : "");
	call_warn_of_idle_flags(call, FOR_GCDA);
	call_start_threads(call, 0);
	return sub->run(call, err);
}

static int run(struct call *call, struct error *err)
{
	const char *word = call->operands.count ? call->operands.items[0] : "";
	for (const struct gcov_tool_subcommand *sub = gcov_tool_subcommands; sub->name; sub++)
		if (!strcmp(word, sub->name))
			return !run_subcommand(call, sub, err);
	if (!strcmp(word, "-h") || span_starts_with(span_of(word), span_of("--help")))
		return !help_print(&gcov_tool_command, HELP_ALL, err);
	if (!strcmp(word, "-v") || !strcmp(word, "--version"))
		return !help_print(NULL, HELP_VERSION, err);
	return !error_set(err, ERROR_USAGE,
	                  NAME " takes merge, merge-stream, rewrite or overlap first, not '%s'",
	                  word);
}

const struct command gcov_tool_command = {
	.name = NAME,
	.summary = "merge, scale or compare .gcda folders with gcov-tool's flags",
	.operands = "merge|merge-stream|rewrite|overlap [FLAGS] OPERANDS",
	.examples = "  proftool gcov-tool merge -w 1,3 old/ new/ -o sum/\n"
		    "  proftool gcov-tool merge-stream board.gcfn\n"
		    "  proftool gcov-tool rewrite -s 1/2 sum/ -o half/\n"
		    "  proftool gcov-tool overlap -fo old/ new/\n",
	.groups = (const struct flag_group *const[]){&gcov_tool_flags, NULL},
	.run = run,
	.parses_own_flags = true,
};
