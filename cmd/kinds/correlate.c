#include "kinds/kind.h"

#include "format/llvm_release.h"
#include "report/instr/instr.h"

struct args {
	word_list debug_info, binary_files;
	const char *described;
	int source;
	bool debuginfod;
	uint64_t warning_limit;
};

#define FIELD(name) offsetof(struct args, name)
#define WARNING_LIMIT_FLAG                      \
	{"max-debug-info-correlation-warnings", \
	 NULL,                                  \
	 FLAG_NUMBER,                           \
	 FIELD(warning_limit),                  \
	 "N",                                   \
	 "name at most N skipped functions (default: 5; 0: all)"}

static const struct args defaults = {.warning_limit = CORRELATE_DEFAULT_WARNINGS};
static const char *const sources[] = {"debug-info", "binary", NULL};

static const struct flag merge_rows[] = {
	{"debug-info", NULL, FLAG_LIST, FIELD(debug_info), "BINARY",
         "take the function records from its debug info"},
	{"binary-file", NULL, FLAG_LIST, FIELD(binary_files), "BINARY",
         "take the function records from its sections"},
	{"correlate", NULL, FLAG_CHOICE, FIELD(source), "SOURCE",
         "debug-info or binary, found by each input's build id", .choices = sources},
	{"debuginfod", NULL, FLAG_BOOL, FIELD(debuginfod), NULL,
         "refused: proftool never uses the network"},
	WARNING_LIMIT_FLAG,
	{0},
};

const struct flag_group correlate_merge_flags = {
	.title = "Raw profiles whose function records are in the binary",
	.flags = merge_rows,
	.size = sizeof(struct args),
	.defaults = &defaults,
	.only_for = FOR_INSTR,
};

static const struct flag show_rows[] = {
	{"debug-info", NULL, FLAG_PATH, FIELD(described), "BINARY",
         "describe the function records in its debug info"},
	WARNING_LIMIT_FLAG,
	{0},
};

const struct flag_group correlate_show_flags = {
	.title = "A binary in place of a profile",
	.flags = show_rows,
	.size = sizeof(struct args),
	.defaults = &defaults,
	.only_for = FOR_INSTR,
};

bool correlate_options_of(const struct call *call, struct correlate_options *options,
                          struct error *err)
{
	const struct args *args = call_args(call, &correlate_merge_flags);
	const word_list *folders = &binary_of(call)->debug_folders;
	bool by_id = folders->count && (call_has(call, "correlate") || !binary_of(call)->path);
	if (args->debuginfod)
		return error_set(
			err, ERROR_USAGE,
			"--debuginfod is not supported, as proftool never uses the network; "
			"fetch the binary, and give --debug-info, --binary-file or "
			"--debug-file-directory");
	if (!!args->debug_info.count + !!args->binary_files.count + by_id > 1)
		return error_set(err, ERROR_USAGE,
		                 "give only one of --debug-info, --binary-file and "
		                 "--debug-file-directory");
	if (by_id != call_has(call, "correlate"))
		return error_set(err, ERROR_USAGE,
		                 "--correlate and --debug-file-directory need each other");
	const word_list *binaries =
		args->debug_info.count ? &args->debug_info : &args->binary_files;
	uint64_t llvm = ((const struct merge_args *)call_args(call, &merge_flags))->llvm;
	*options = (struct correlate_options){
		.binaries = binaries->items,
		.num_binaries = binaries->count,
		.drops_bitmaps = llvm && !llvm_release(llvm)->correlates_bitmaps,
		.folders = folders->items,
		.num_folders = folders->count,
		.warning_limit = args->warning_limit,
	};
	if (args->binary_files.count || (by_id && !strcmp(sources[args->source], "binary")))
		options->source = CORRELATE_SECTIONS;
	else if (args->debug_info.count || by_id)
		options->source = CORRELATE_DEBUG_INFO;
	return true;
}

const char *correlate_beside_debug_info(const struct call *call)
{
	return call_has(call, "debug-info") ? "beside --debug-info" : NULL;
}

bool correlate_show(const struct call *call, struct error *err)
{
	const struct show_args *shared = call_args(call, &show_flags);
	const struct args *args = call_args(call, &correlate_show_flags);
	if (call->operands.count)
		return error_set(err, ERROR_USAGE,
		                 "show takes a profile or --debug-info, not both");
	if (shared->format != SHOW_TEXT && shared->format != SHOW_YAML)
		return error_set(err, ERROR_USAGE, "--debug-info is shown only as text or YAML");
	call_warn_of_idle_flags(call, FOR_INSTR | FOR_SAMPLE); // --show-prof-sym-list is for both.
	const struct probes_show_options options = {.yaml = shared->format == SHOW_YAML,
	                                            .names = shared->symbol_list,
	                                            .section_size = shared->detailed_summary};
	CLEANUP(probes_free) struct probe_list list = {0};
	if (!probes_describe(&list, args->described, err))
		return false;
	probes_warn(&list, args->described, args->warning_limit, &call->context);
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, shared->output, err))
		return false;
	probes_show(list.probes.items, list.probes.count, list.counters_size, &options, &out);
	return output_commit(&out, err);
}
