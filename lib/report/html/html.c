#include "report/html/html.h"

#include "io/text.h"
#include <inttypes.h>

#define LARGEST_EXACT_NUMBER (UINT64_C(1) << 53)
#define LONGEST_CHARACTER 4
#define DATA_MARK "<!-- data -->\n"

struct json html_begin_page(const unsigned char *page, struct buffer *out)
{
	const char *text = (const char *)page;
	buffer_put(out, text, (size_t)(strstr(text, DATA_MARK) - text));
	struct json json = {.out = out, .compact = true};
	json_begin_object(&json, NULL);
	return json;
}

void html_end_page(const unsigned char *page, struct json *json)
{
	json_end_object(json);
	buffer_put_string(json->out, strstr((const char *)page, DATA_MARK) + strlen(DATA_MARK));
}

static void put_cut(struct buffer *out, struct span name)
{
	if (name.size <= HTML_NAME_LIMIT) {
		text_put_printable(out, name);
		return;
	}
	size_t size = HTML_NAME_LIMIT;
	while (size > HTML_NAME_LIMIT - LONGEST_CHARACTER && (name.data[size] & 0xc0) == 0x80)
		size--;
	text_put_printable(out, (struct span){name.data, size});
	buffer_put_string(out, "\xe2\x80\xa6");
}

void html_name(struct json *json, const char *key, struct span name)
{
	CLEANUP(buffer_free) struct buffer text = {0}, quoted = {0};
	put_cut(&text, name);
	json_put_quoted(&quoted, buffer_span(&text));
	json_begin_item(json, key);
	struct span rest = buffer_span(&quoted), piece;
	while (span_split(&rest, '<', &piece)) {
		buffer_put_span(json->out, piece);
		buffer_put_string(json->out, "\\u003c");
	}
	buffer_put_span(json->out, piece);
}

void html_count(struct json *json, const char *key, uint64_t count)
{
	if (count <= LARGEST_EXACT_NUMBER) {
		json_number(json, key, count);
		return;
	}
	json_begin_item(json, key);
	buffer_printf(json->out, "\"%" PRIu64 "\"", count);
}
