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
