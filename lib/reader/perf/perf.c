#include "reader/perf/internal.h"

#include <inttypes.h>

#define EVENT_OF_HARDWARE 0

struct perf_binary {
	struct binary_source source;
	os_mutex lock; // Over the rest, but for the symbolizer's build id and path.
	struct symbolizer *symbolizer;
	struct error failure; // Why it cannot be used.
	bool is_flow_sensitive;
};

struct perf_binary *perf_binary_new(const struct binary_source *source)
{
	struct perf_binary *binary = memory_zeroed(1, sizeof *binary);
	binary->source = *source;
	binary->lock = OS_MUTEX_INIT;
	return binary;
}

void perf_binary_release(struct perf_binary **binary)
{
	if (*binary)
		symbolizer_free((*binary)->symbolizer);
	memory_free(*binary);
	*binary = NULL;
}

static void open_binary(struct perf_binary *binary, struct error *err)
{
	if (!(binary->symbolizer = symbolizer_open(&binary->source, err)))
		return;
	const struct elf_file *file = symbolizer_file(binary->symbolizer);
	binary->is_flow_sensitive = elf_file_has_symbol(file, "__llvm_fs_discriminator__");
	if (elf_file_has_section(file, ".pseudo_probe_desc"))
		error_set(err, ERROR_UNSUPPORTED,
		          "pseudo-probe profiles cannot be made from a recording; build without "
		          "-fpseudo-probe-for-profiling, or use llvm-profgen");
	if (!file->code.count || !file->code.items->bytes.size)
		error_set(err, ERROR_INCOMPATIBLE,
		          "it has no code to load; give the program or library itself, and put its "
		          "debug file beside it");
	for (size_t i = 0; i < file->code.count; i++)
		if (file->code.items[i].offset + file->code.items[i].bytes.size >= OUTSIDE)
			error_set(err, ERROR_UNSUPPORTED, "its code lies past the limit of 4 GiB");
}

// A binary that can serve no input is the request's fault, and no failure mode excuses it.
static bool open_once(struct perf_binary *binary, const struct recording *recording)
{
	if (!binary->source.path) {
		struct span program = perf_first_program(recording);
		return error_set(
			recording->err, ERROR_USAGE,
			"a recording of perf needs --binary=FILE: the program or library to "
			"profile, built with -g%s%.*s",
			program.size ? ", such as " : "", SPAN_ARG(program));
	}
	os_mutex_lock(&binary->lock);
	if (!binary->symbolizer && !binary->failure.code)
		open_binary(binary, &binary->failure);
	os_mutex_unlock(&binary->lock);
	return !binary->failure.code ||
	       error_set(recording->err, ERROR_USAGE, "%s does not serve: %s", binary->source.path,
	                 binary->failure.cause);
}

// A CPU with two sorts of core has each event twice, told apart by the upper half of its config.
static bool count_the_same(const struct perf_event *a, const struct perf_event *b)
{
	return a == b || (a->type == EVENT_OF_HARDWARE && b->type == EVENT_OF_HARDWARE &&
	                  a->config != b->config && (uint32_t)a->config == (uint32_t)b->config);
}

static bool has_usable_branches(const struct perf_event *event)
{
	return event->samples_with_branches && perf_event_has_history(event);
}

// Counts of different events do not add up. It takes those with branches, or else the first.
static bool choose_events(struct recording *recording, struct perf_account *account,
                          struct arena *arena)
{
	struct perf_event *events = recording->events.items;
	const struct perf_event *first = NULL;
	for (size_t i = 0; i < recording->events.count; i++)
		account->has_branches |= has_usable_branches(&events[i]);
	for (size_t i = 0; i < recording->events.count; i++) {
		struct perf_event *event = &events[i];
		if (!event->samples)
			continue;
		event->is_used = account->has_branches ? has_usable_branches(event)
		                                       : !first || count_the_same(first, event);
		first = !first && event->is_used ? event : first;
		account->has_other_events |= !event->is_used;
	}
	if (!first)
		return error_set(
			recording->err, ERROR_INCOMPATIBLE, "it holds no samples; %s",
			recording->is_unfinished
				? "perf never closed it, so let perf end, or stop it with Ctrl-C"
				: "record a longer run, and in a virtual machine, with -e "
				  "cpu-clock");
	account->has_other_branches = !account->has_branches && first->samples_with_branches;
	account->has_call_stacks = first->fields & FIELD_CALL_STACK;
	account->event = arena_copy_span(arena, span_of(first->name ? first->name : "")).data;
	return true;
}

static bool convert(struct recording *recording, struct perf_binary *binary, struct pool *pool,
                    struct sample_profile *profile, struct perf_account *account)
{
	CLEANUP(perf_processes_free) struct processes processes = {0};
	CLEANUP(perf_tally_free) struct perf_tally tally = {0};
	struct error *err = recording->err, damage = {0};
	if (!open_once(binary, recording) || !choose_events(recording, account, &profile->arena) ||
	    !perf_follow_processes(&processes, recording, symbolizer_file(binary->symbolizer)) ||
	    !perf_count(&tally, recording, &processes, account->has_branches, pool))
		return false;
	const char *path = account->binary = binary->source.path;
	account->samples = tally.samples;
	account->outside = tally.outside;
	account->is_matched_by_name = processes.is_matched_by_name;
	if (tally.outside == tally.samples)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "none of its %" PRIu64
		                 " samples fell in %s; record a longer run, or "
		                 "give the library that did the work",
		                 tally.samples, path);
	profile->traits.flow_sensitive = binary->is_flow_sensitive;
	profile->traits.parts = binary->is_flow_sensitive ? PART_FLOW_SENSITIVE_MARK : 0;
	os_mutex_lock(&binary->lock);
	perf_place_counts(&tally, binary->symbolizer, profile, account, &damage);
	os_mutex_unlock(&binary->lock);
	if (damage.code)
		return error_set(err, damage.code, "%s does not serve: %s", path, damage.cause);
	return account->unplaced < account->counted ||
	       error_set(
		       err, ERROR_INCOMPATIBLE,
		       "the debug info of %s gives none of the samples a line in a function; build "
		       "with -g, or with -gline-tables-only -fdebug-info-for-profiling",
		       path);
}

bool perf_read(const struct input *in, struct perf_binary *binary, struct pool *pool,
               struct sample_profile *profile, struct profile_facts *facts,
               struct perf_account *account, struct error *err)
{
	CLEANUP(perf_recording_free) struct recording recording = {in, err};
	if (!perf_survey(&recording) ||
	    (binary && !convert(&recording, binary, pool, profile, account)))
		return error_in_file(err, in->path);
	account->has_lost_records = recording.has_lost_records;
	account->is_unfinished = recording.is_unfinished;
	*facts = (struct profile_facts){.kind = KIND_SAMPLE,
	                                .format = "perf",
	                                .functions = profile->roots.count,
	                                .lacks_functions = !binary};
	return true;
}

static double percent(uint64_t part, uint64_t whole)
{
	return 100 * (double)part / (double)whole;
}

static void tell_mode(const struct perf_account *account, const struct context *context,
                      const char *path)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	buffer_printf(&text, "counted the %s of %" PRIu64 " %.60s%ssamples; %.1f%% fell outside %s",
	              account->has_branches ? "branch records" : "addresses", account->samples,
	              account->event, *account->event ? " " : "",
	              percent(account->outside, account->samples), account->binary);
	if (account->is_matched_by_name)
		buffer_put_string(&text, " (known by its name, for want of a build id)");
	if (account->unplaced)
		buffer_printf(&text, "; %.1f%% of %s lay in no function with debug info",
		              percent(account->unplaced, account->counted),
		              account->has_branches ? "the ranges" : "the rest");
	context_warn(context, WARNING_NOTE, path, "%s", buffer_string(&text));
}

void perf_account_tell(const struct perf_account *account, const struct context *context,
                       const char *path)
{
	if (account->samples)
		tell_mode(account, context, path);
	if (account->has_other_events)
		context_warn(
			context, WARNING_NOTE, path,
			"its other events are left out, as their counts do not add up with these");
	if (account->has_other_branches)
		context_warn(context, WARNING_GENERAL, path,
		             "its branch records are not used, as they lack some sorts of branch; "
		             "record with -b or -j any,u");
	if (account->has_branches && account->has_call_stacks)
		context_warn(context, WARNING_NOTE, path,
		             "its call stacks are not used: context-sensitive profiles need "
		             "llvm-profgen");
	if (account->has_doubtful_lines)
		context_warn(context, WARNING_GENERAL, account->binary,
		             "some samples may get the lines of a function that the linker "
		             "removed; link with -no-pie, or without --gc-sections");
	if (account->has_lost_records)
		context_warn(
			context, WARNING_GENERAL, path,
			"perf lost records while it ran; record with a lower -F or a larger -m");
	if (account->is_unfinished)
		context_warn(
			context, WARNING_GENERAL, path,
			"perf never closed it, so its last samples and its build ids are missing; "
			"let perf end, or stop it with Ctrl-C");
}
