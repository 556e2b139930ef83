#include "gcov_tool.h"

#include "cli/cli.h"
#include "kinds/kind.h"
#include "pipeline/gcda/gcda.h"
#include <inttypes.h>

#define NAME "gcov-tool"

static bool gather_folders(const struct gcov_tool_args *args, struct sources *sources,
                           struct error *err)
{
	for (size_t i = 0; i < args->operands.count; i++) {
		if (!sources_add(sources, args->operands.items[i], args->weights[i], err))
			return false;
		if (!sources->roots.items[i].is_folder) {
			error_set(err, ERROR_USAGE,
			          "this is no folder; `proftool merge` takes single files");
			return error_in_file(err, args->operands.items[i]);
		}
	}
	return sources_settle_kind(sources, KIND_GCDA, &(struct context){0}, err);
}

static void list_if_verbose(const struct call *call, const struct gcov_tool_args *args,
                            const struct gcda_tree *tree)
{
	for (size_t i = 0; args->verbose && i < tree->count; i++) {
		const struct gcda_object *object = &tree->objects[i];
		context_warn(&call->context, WARNING_NOTE, object->path,
		             "%zu functions, %" PRIu64 " runs", object->file.num_functions,
		             gcda_runs(&object->file));
	}
}

static bool sum_folders(struct call *call, const struct gcov_tool_args *args,
                        struct gcda_tree *tree, struct error *err)
{
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	return gather_folders(args, &sources, err) &&
	       gcda_tree_merge(&call->context, GCDA_AS_GCOV_TOOL, sources.files.items,
	                       sources.files.count, NULL, tree, err);
}

static bool replace_output(struct call *call, const struct gcov_tool_args *args,
                           const struct gcda_tree *tree, const char *by_default, struct error *err)
{
	if (!tree->count)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "no input has a .gcda file with data");
	list_if_verbose(call, args, tree);
	return gcda_store_alone(&call->context, tree, args->output ? args->output : by_default,
	                        &call->arena, err);
}

static bool merge(struct call *call, const struct gcov_tool_args *args, struct error *err)
{
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	return sum_folders(call, args, &tree, err) &&
	       replace_output(call, args, &tree, "merged_profile", err);
}

static bool merge_stream(struct call *call, const struct gcov_tool_args *args, struct error *err)
{
	CLEANUP(input_close) struct input stream = {0};
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	struct gcda_stream_weights weights = {args->weights[0], args->weights[1]};
	if (!input_open(&stream, args->operands.count ? args->operands.items[0] : "-", err) ||
	    !gcda_stream_merge(&call->context, &stream, weights, &call->arena, &tree, err))
		return false;
	list_if_verbose(call, args, &tree);
	return gcda_store(&call->context, &tree, NULL, &call->arena, err);
}

static bool rewrite(struct call *call, const struct gcov_tool_args *args, struct error *err)
{
	if (args->scales && args->normalizes)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "--normalize is ignored, since --scale is given");
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	if (!sum_folders(call, args, &tree, err))
		return false;
	struct gcda_scale scale = args->scale;
	int64_t old_max = args->normalizes && !args->scales ? gcda_tree_heat(&tree).max : 0;
	if (old_max)
		scale = (struct gcda_scale){GCDA_BY_FACTOR,
		                            .factor = (float)args->normal_max / (float)old_max};
	for (size_t i = 0; (args->scales || old_max) && i < tree.count; i++)
		gcda_scale(&tree.objects[i].file, &scale);
	return replace_output(call, args, &tree, "rewrite_profile", err);
}

static bool overlap(struct call *call, const struct gcov_tool_args *args, struct error *err)
{
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	CLEANUP(gcda_tree_free) struct gcda_tree first = {0}, second = {0};
	CLEANUP(output_discard) struct output out = {0};
	if (!gather_folders(args, &sources, err) || !gcda_load(call, &sources, 0, &first, err) ||
	    !gcda_load(call, &sources, 1, &second, err) || !output_open(&out, "-", err))
		return false;
	list_if_verbose(call, args, &first);
	list_if_verbose(call, args, &second);
	gcda_overlap(&first, &second, &args->overlap, &out.pending);
	return output_commit(&out, err);
}

static const struct gcov_tool_subcommand subcommands[] = {
	{"merge", "DIR1 DIR2", "sum two folders into merged_profile", GCOV_TOOL_MERGE, 2, 2, merge},
	{"merge-stream", "[FILE]", "add a stream to the files that it names",
         GCOV_TOOL_MERGE_STREAM, 0, 1, merge_stream},
	{"rewrite", "DIR", "scale a folder into rewrite_profile", GCOV_TOOL_REWRITE, 1, 1, rewrite},
	{"overlap", "DIR1 DIR2", "measure how alike two folders are", GCOV_TOOL_OVERLAP, 2, 2,
         overlap},
};

const struct gcov_tool_subcommand *gcov_tool_subcommand_at(size_t index)
{
	return index < COUNT_OF(subcommands) ? &subcommands[index] : NULL;
}

static bool print_help(struct error *err)
{
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	buffer_printf(&out.pending, "proftool " NAME ": %s\nUsage: proftool " NAME " %s\n",
	              gcov_tool_command.summary, gcov_tool_command.operands);
	for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
		const struct gcov_tool_subcommand *sub = &subcommands[i];
		buffer_printf(&out.pending, "\n%s %s: %s\n", sub->name, sub->operands,
		              sub->summary);
		gcov_tool_put_flags(sub->action, &out.pending);
	}
	buffer_printf(&out.pending, "\nExamples:\n%s\n`man proftool-" NAME "` has the details.\n",
	              gcov_tool_command.examples);
	return output_commit(&out, err);
}

static bool run_subcommand(struct call *call, const struct gcov_tool_subcommand *sub,
                           struct gcov_tool_args *args, struct error *err)
{
	if (!gcov_tool_parse(sub->action, &call->operands, args, err))
		return false;
	if (args->help)
		return print_help(err);
	if (args->operands.count < sub->fewest_operands ||
	    args->operands.count > sub->most_operands)
		return error_set(err, ERROR_USAGE, NAME " %s takes %s, but got %zu operands%s",
		                 sub->name, sub->operands, args->operands.count,
		                 sub->action == GCOV_TOOL_MERGE
		                         ? "; `proftool merge` takes any number"
		                         : "");
	call_start_threads(call, 0);
	return sub->run(call, args, err);
}

static int run(struct call *call, struct error *err)
{
	const char *word = call->operands.count ? call->operands.items[0] : "";
	for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
		if (!strcmp(word, subcommands[i].name)) {
			struct gcov_tool_args args;
			bool ok = run_subcommand(call, &subcommands[i], &args, err);
			vector_free(&args.operands);
			return !ok;
		}
	}
	if (!strcmp(word, "-h") || !strcmp(word, "--help") || !strcmp(word, "--help-all"))
		return !print_help(err);
	if (!strcmp(word, "-v") || !strcmp(word, "--version"))
		return !help_print(NULL, HELP_VERSION, err);
	return !error_set(err, ERROR_USAGE,
	                  NAME " takes merge, merge-stream, rewrite or overlap first, not '%s'",
	                  word);
}

bool gcov_tool_is_program(const char *name)
{
	const char *found = strstr(name, NAME);
	if (!found || (found > name && found[-1] != '-'))
		return false;
	char after = found[strlen(NAME)];
	return !after || after == '-' || after == '.';
}

const struct command gcov_tool_command = {
	.name = NAME,
	.summary = "merge, scale or compare .gcda folders with gcov-tool's flags",
	.operands = "SUBCOMMAND [FLAGS] OPERANDS",
	.examples = "  proftool gcov-tool merge -w 1,3 old/ new/ -o sum/\n"
		    "  proftool gcov-tool rewrite -s 1/2 sum/ -o half/\n",
	.groups = (const struct flag_group *const[]){NULL},
	.run = run,
	.parses_own_flags = true,
};
