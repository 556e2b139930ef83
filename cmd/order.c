#include "commands.h"

#include "pipeline/instr/instr.h"
#include "report/order/order.h"

struct args {
	const char *output;
	uint64_t test_traces, threads;
};

#define FIELD(name) offsetof(struct args, name)

static const struct flag flags[] = {
	{"output", "o", FLAG_PATH, FIELD(output), "FILE", "write the order here", .brief = true},
	{"num-test-traces", NULL, FLAG_NUMBER, FIELD(test_traces), "N",
         "set the last N traces aside, and score the order on them", .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .brief = true},
	{0},
};

static const struct flag_group order_flags = {
	.title = "Order",
	.flags = flags,
	.size = sizeof(struct args),
	.defaults = &(const struct args){.output = "-"},
};

static bool order(struct call *call, struct error *err)
{
	const struct args *args = call_args(call, &order_flags);
	if (call->operands.count != 1)
		return error_set(err, ERROR_USAGE, "order takes FILE, but got %zu files",
		                 call->operands.count);
	call_start_threads(call, args->threads);
	struct merge_source source = {.path = call->operands.items[0]};
	CLEANUP(instr_loaded_free) struct instr_loaded loaded = {0};
	CLEANUP(output_discard) struct output out = {0};
	if (!instr_load_open(&loaded, &source, 1, LOAD_AS_STORED, &call->context, err) ||
	    !instr_load_list(&loaded, err) || !output_open(&out, args->output, err))
		return false;
	if (!order_report(&loaded.file, args->test_traces, &call->context, &out, err))
		return error_in_file(err, source.path);
	if (!loaded.file.profile.num_traces)
		context_warn(&call->context, WARNING_GENERAL, source.path,
		             "it has no temporal traces; build with -fprofile-generate "
		             "-ftemporal-profile");
	return output_commit(&out, err);
}

static int run(struct call *call, struct error *err)
{
	return !order(call, err);
}

static const struct flag_group *const groups[] = {&order_flags, NULL};

const struct command order_command = {
	.name = "order",
	.summary = "order functions for the linker, by temporal traces",
	.operands = "FILE",
	.examples = "  proftool order app.profdata -o app.order\n",
	.groups = groups,
	.run = run,
};
