#include "check_report.h"

#include "io/json.h"
#include "io/text.h"
#include <inttypes.h>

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

void check_put_line(const struct merge_item *item, struct buffer *out)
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

void check_put_json(const struct merge_item *item, struct buffer *out)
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
