#include "io/json.h"

#include <criterion/criterion.h>
#include <math.h>

static void put_document(struct json *json)
{
	json_begin_object(json, NULL);
	json_begin_array(json, "none");
	json_end_array(json);
	json_begin_array(json, "some");
	json_number(json, NULL, UINT64_MAX);
	json_real(json, NULL, 0.25);
	json_real(json, NULL, NAN);
	json_end_array(json);
	json_bool(json, "ok", true);
	json_string(json, "absent", NULL);
	json_end_object(json);
}

Test(json, nests_with_and_without_indentation)
{
	CLEANUP(buffer_free) struct buffer out = {0};
	struct json json = json_into(&out);
	put_document(&json);
	cr_expect_str_eq(buffer_string(&out),
	                 "{\n  \"none\": [],\n  \"some\": [\n    18446744073709551615,\n    0.25,\n"
	                 "    null\n  ],\n  \"ok\": true,\n  \"absent\": null\n}\n");
	out.size = 0;
	json.compact = true;
	put_document(&json);
	cr_expect_str_eq(buffer_string(&out), "{\"none\":[],\"some\":[18446744073709551615,0.25,"
	                                      "null],\"ok\":true,\"absent\":null}\n");
}

Test(json, quotes_any_bytes)
{
	static const char *const cases[][2] = {
		{"a\"b\\c\t\n\r\x01", "\"a\\\"b\\\\c\\t\\n\\r\\u0001\""},
		{"é€𝄞", "\"é€𝄞\""},
		{"\xff!\xe2\x82!\xe2", "\"\uFFFD!\uFFFD!\uFFFD\""},
		{"\xc0\x80\xed\xa0\x80", "\"\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\""},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CLEANUP(buffer_free) struct buffer out = {0};
		json_put_quoted(&out, span_of(cases[i][0]));
		cr_expect_str_eq(buffer_string(&out), cases[i][1]);
	}
}

// Long texts are scanned eight bytes at a time.
Test(json, quotes_each_byte_alike_wherever_it_stands)
{
	for (unsigned byte = 0; byte < 256; byte++) {
		CLEANUP(buffer_free) struct buffer alone = {0};
		json_put_quoted(&alone, (struct span){&(char){(char)byte}, 1});
		for (size_t at = 0; at < 17; at++) {
			char text[] = "abcdefghijklmnopq";
			text[at] = (char)byte;
			CLEANUP(buffer_free) struct buffer got = {0}, wanted = {0};
			json_put_quoted(&got, (struct span){text, 17});
			buffer_printf(&wanted, "\"%.*s%.*s%s\"", (int)at, text, (int)alone.size - 2,
			              alone.data + 1, text + at + 1);
			cr_assert_str_eq(buffer_string(&got), buffer_string(&wanted));
		}
	}
}
