#include "io/json.h"
#include "io/text.h"
#include "kinds/kind.h"
#include <inttypes.h>

#define FIELD(name) offsetof(struct check_args, name)

enum check_style { CHECK_LINES, CHECK_JSON, CHECK_BAD_PATHS };

struct check_args {
	int style;
	uint64_t threads;
};

static const struct flag flags[] = {
	{"json", NULL, FLAG_WORD, FIELD(style), NULL, "print JSON", .constant = CHECK_JSON,
         .brief = true},
	{"list-bad", NULL, FLAG_WORD, FIELD(style), NULL, "print only the paths of the bad files",
         .constant = CHECK_BAD_PATHS, .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .brief = true},
	{0},
};

static const struct flag_group check_flags = {
	.title = "Report", .flags = flags, .size = sizeof(struct check_args)};

static void describe_facts(const struct profile_facts *facts, struct buffer *text)
{
	if (!facts->kind) {
		buffer_put_string(text, "empty");
		return;
	}
	buffer_printf(text, "%s, %s", profile_kind_name(facts->kind), facts->format);
	if (facts->version)
		buffer_printf(text, ", version %" PRIu64, facts->version);
	if (facts->producers)
		buffer_printf(text, " (%s)", facts->producers);
	if (!facts->lacks_functions)
		buffer_printf(text, ", %" PRIu64 " function%s", facts->functions,
		              facts->functions == 1 ? "" : "s");
	if (facts->num_binary_ids)
		buffer_printf(text, ", binary id%s", facts->num_binary_ids == 1 ? "" : "s");
	for (size_t i = 0; i < facts->num_binary_ids; i++) {
		buffer_put_char(text, ' ');
		buffer_put_hex(text, facts->binary_ids[i]);
	}
}

static void put_line(const struct merge_item *item, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	if (item->err.code) {
		buffer_put_string(&text, "bad ");
		error_describe(&item->err, &text);
	} else {
		buffer_printf(&text, "ok  %s: ", item->source->path);
		describe_facts(&item->facts, &text);
	}
	text_put_printable(out, buffer_span(&text));
	buffer_put_char(out, '\n');
}

static void put_number_or_null(struct json *json, const char *key, uint64_t value, bool is_known)
{
	if (is_known)
		json_number(json, key, value);
	else
		json_string(json, key, NULL);
}

static void put_json(const struct merge_item *item, struct buffer *out)
{
	const struct profile_facts *facts = &item->facts;
	bool ok = !item->err.code;
	struct json json = {.out = out, .compact = true};
	json_begin_object(&json, NULL);
	json_string(&json, "path", item->source->path);
	json_bool(&json, "ok", ok);
	json_string(&json, "kind", facts->kind ? profile_kind_name(facts->kind) : NULL);
	json_string(&json, "format", facts->format);
	put_number_or_null(&json, "version", facts->version, facts->version);
	put_number_or_null(&json, "functions", facts->functions, ok && !facts->lacks_functions);
	CLEANUP(buffer_free) struct buffer text = {0};
	json_begin_array(&json, "binary_ids");
	for (size_t i = 0; i < facts->num_binary_ids; i++) {
		buffer_put_hex(&text, facts->binary_ids[i]);
		json_span(&json, NULL, buffer_span(&text));
		text.size = 0;
	}
	json_end_array(&json);
	struct error unnamed = item->err;
	unnamed.path = NULL;
	error_describe(&unnamed, &text);
	json_string(&json, "error", ok ? NULL : buffer_string(&text));
	json_end_object(&json);
	out->size--;
}

struct listing {
	enum check_style style;
	struct output out;
	size_t count;
	const char *first_empty;
};

static void list_item(void *state, const struct merge_item *item)
{
	struct listing *listing = state;
	struct buffer *out = &listing->out.pending;
	if (listing->style == CHECK_LINES) {
		put_line(item, out);
	} else if (listing->style == CHECK_JSON) {
		buffer_put_string(out, listing->count++ ? ",\n  " : "\n  ");
		put_json(item, out);
	} else if (item->err.code) {
		if (output_is_terminal(&listing->out))
			text_put_printable(out, span_of(item->source->path));
		else
			buffer_put_string(out, item->source->path);
		buffer_put_char(out, '\n');
	}
	if (item->source->outcome == SOURCE_EMPTY && !listing->first_empty)
		listing->first_empty = item->source->path;
}

static int conclude(const struct call *call, const struct listing *listing,
                    const struct merge_tally *tally, const struct error *verdict, struct error *err)
{
	if (!tally->inputs)
		context_warn(&call->context, WARNING_GENERAL, NULL, "there are no files to check");
	if (tally->empty_inputs && listing->style != CHECK_BAD_PATHS)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "%" PRIu64 " of %" PRIu64 " files %s %s", tally->empty_inputs,
		             tally->inputs,
		             tally->empty_inputs == 1
		                     ? "is empty, as when a run is killed:"
		                     : "are empty, as when runs are killed; the first is",
		             listing->first_empty);
	if (!verdict->code)
		return 0;
	if (!tally->bad_inputs || tally->has_limit)
		error_copy(err, verdict);
	else if (listing->style != CHECK_BAD_PATHS)
		error_set(err, ERROR_MALFORMED, "%" PRIu64 " of %" PRIu64 " files %s %s",
		          tally->bad_inputs, tally->inputs,
		          tally->bad_inputs == 1 ? "is bad:" : "are bad; the first is",
		          tally->first_error.path);
	return 1;
}

static int run(struct call *call, struct error *err)
{
	const struct check_args *args = call_args(call, &check_flags);
	const struct input_args *inputs = call_args(call, &input_flags);
	const struct kind_args *kind_args = call_args(call, &kind_flags);
	enum profile_kind asked = (enum profile_kind)kind_args->kind;
	if (!call->operands.count)
		return !error_set(err, ERROR_USAGE, "no input files; see `proftool check --help`");
	CLEANUP(sources_free)
	struct sources sources = {
		.arena = &call->arena, .includes = inputs->includes, .takes_missing = true};
	struct input_limits limits = {FAIL_ON_ANY};
	struct listing listing = {(enum check_style)args->style};
	if (!input_limits_of(call, &limits, err) ||
	    !sources_add_all(&sources, &call->operands, err) ||
	    !output_open(&listing.out, "-", err))
		return 1;
	call_start_threads(call, args->threads);
	sources_keep_profiles(&sources, asked, &call->context);
	struct merge_tally tally = merge_tally_for(&limits, sources.files.count);
	tally.purpose = TALLY_FOR_CHECK;
	struct error verdict = {0};
	buffer_put_string(&listing.out.pending, args->style == CHECK_JSON ? "{\"files\": [" : "");
	sources_check(&sources, asked, binary_of(call), list_item, &listing, &tally, &call->context,
	              &verdict);
	buffer_put_string(&listing.out.pending, args->style == CHECK_JSON ? "\n]}\n" : "");
	bool is_listed = output_commit(&listing.out, err);
	output_discard(&listing.out);
	return is_listed ? conclude(call, &listing, &tally, &verdict, err) : 1;
}

static const struct flag_group *const groups[] = {&check_flags, &input_flags, &binary_flags,
                                                  &kind_flags, NULL};

const struct command check_command = {
	.name = "check",
	.summary = "say which profiles are damaged, and where",
	.operands = "FILE|FOLDER...",
	.examples = "  proftool check coverage/\n"
		    "  proftool check --list-bad --include='*.profraw' coverage/\n",
	.groups = groups,
	.run = run,
};
