#include "reader/memprof/internal.h"

static void report_syntax(const yaml_parser_t *parser, struct error *err)
{
	if (parser->error == YAML_MEMORY_ERROR)
		memory_exhausted();
	if (parser->error == YAML_READER_ERROR)
		error_at_offset(err, parser->problem_offset, "bad YAML: %s", parser->problem);
	else
		error_at_line(err, parser->problem_mark.line + 1, "%s YAML: %s",
		              parser->eof && parser->unread <= 1 ? "truncated" : "bad",
		              parser->problem);
}

static yaml_event_type_t peek(struct yaml_input *in)
{
	if (!in->err->code && !in->is_held) {
		yaml_event_delete(&in->event);
		in->is_held = true;
		if (!yaml_parser_parse(&in->parser, &in->event))
			report_syntax(&in->parser, in->err);
		else if (in->event.type == YAML_ALIAS_EVENT)
			error_at_line(in->err, yaml_input_line(in),
			              "YAML aliases are not supported");
	}
	return in->err->code ? YAML_NO_EVENT : in->event.type;
}

static bool take(struct yaml_input *in, yaml_event_type_t type)
{
	bool matches = peek(in) == type;
	in->is_held &= !matches;
	return matches;
}

static bool take_missing_value(struct yaml_input *in)
{
	const yaml_event_t *event = &in->event;
	return peek(in) == YAML_SCALAR_EVENT && !event->data.scalar.length &&
	       event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && take(in, YAML_SCALAR_EVENT);
}

// Passes empty documents, such as the one that holds the summary of `show`. True if one with
// content starts.
static bool find_document(struct yaml_input *in)
{
	while (take(in, YAML_DOCUMENT_START_EVENT)) {
		if (!take_missing_value(in))
			return true;
		take(in, YAML_DOCUMENT_END_EVENT);
	}
	return false;
}

void yaml_input_open(struct yaml_input *in, struct span text, struct error *err)
{
	*in = (struct yaml_input){.err = err};
	memory_guard(yaml_input_close, in);
	if (!yaml_parser_initialize(&in->parser))
		memory_exhausted();
	yaml_parser_set_input_string(&in->parser, (const unsigned char *)text.data, text.size);
	take(in, YAML_STREAM_START_EVENT);
	if (!find_document(in))
		error_set(err, ERROR_MALFORMED, "this YAML has no data");
}

bool yaml_input_finish(struct yaml_input *in)
{
	if (take(in, YAML_DOCUMENT_END_EVENT) && find_document(in))
		error_at_line(in->err, yaml_input_line(in),
		              "a second YAML document starts; give each as a file of its own");
	return !in->err->code;
}

void yaml_input_close(void *input)
{
	struct yaml_input *in = input;
	yaml_event_delete(&in->event);
	yaml_parser_delete(&in->parser);
}

void yaml_input_enter(struct yaml_input *in, enum yaml_collection sort, const char *what)
{
	bool is_mapping = sort == COLLECTION_MAPPING;
	if (take_missing_value(in))
		in->is_empty = true;
	else if (!take(in, is_mapping ? YAML_MAPPING_START_EVENT : YAML_SEQUENCE_START_EVENT))
		error_at_line(in->err, yaml_input_line(in), "%s must be a %s", what,
		              is_mapping ? "mapping" : "sequence");
}

static bool has_more(struct yaml_input *in, yaml_event_type_t end)
{
	bool was_empty = in->is_empty;
	in->is_empty = false;
	return !was_empty && !take(in, end) && !in->err->code;
}

bool yaml_input_item(struct yaml_input *in)
{
	return has_more(in, YAML_SEQUENCE_END_EVENT);
}

bool yaml_input_key(struct yaml_input *in, struct span *key)
{
	if (!has_more(in, YAML_MAPPING_END_EVENT))
		return false;
	*key = yaml_input_scalar(in, "a key");
	return !in->err->code;
}

struct span yaml_input_scalar(struct yaml_input *in, const char *what)
{
	const yaml_event_t *event = &in->event;
	if (take(in, YAML_SCALAR_EVENT))
		return (struct span){(const char *)event->data.scalar.value,
		                     event->data.scalar.length};
	error_at_line(in->err, yaml_input_line(in), "%s must be a single value", what);
	return span_of("");
}

uint64_t yaml_input_line(const struct yaml_input *in)
{
	return in->event.start_mark.line + 1;
}
