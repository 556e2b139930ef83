#include "io/yaml.h"

#include <criterion/criterion.h>

Test(yaml, quotes_only_what_would_read_back_as_something_else)
{
	static const char *const cases[][2] = {
		{"main.c", "main.c"},
		{"a b,c^_-", "a b,c^_-"},
		{"", "''"},
		{"lib/a.h", "'lib/a.h'"},
		{"it's", "'it''s'"},
		{"-a", "'-a'"},
		{"a ", "'a '"},
		{"True", "'True'"},
		{"12", "'12'"},
		{"1.5e-3", "'1.5e-3'"},
		{"0x1F", "'0x1F'"},
		{"0x", "0x"},
		{"1e", "1e"},
		{".", "."},
		{"caf\xc3\xa9", "\"caf\xc3\xa9\""},
		{"\033[1m\"\n\1", "\"\\e[1m\\\"\\n\\x01\""},
		{"\xc2\x9b", "\"\\x9B\""},
		{"a\xff", "\"a\xef\xbf\xbd\""},
		{"\xed\xa0", "\"\xef\xbf\xbd\xef\xbf\xbd\""},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CLEANUP(buffer_free) struct buffer out = {0};
		yaml_put_scalar(&out, span_of(cases[i][0]));
		cr_expect_str_eq(buffer_string(&out), cases[i][1]);
	}
}

Test(yaml, pads_short_keys_and_wraps_long_flows)
{
	CLEANUP(buffer_free) struct buffer out = {0};
	yaml_number_line(&out, "- ", "Line", 7);
	yaml_string_line(&out, "  ", "SixteenLettersOk", span_of("x"));
	yaml_put_key(&out, "  ", "List");
	struct yaml_flow flow = yaml_flow_open(&out, '[');
	for (int i = 0; i < 4; i++) {
		yaml_flow_item(&flow);
		buffer_put_decimal(&out, UINT64_MAX);
	}
	yaml_flow_close(&flow, ']');
	cr_expect_str_eq(buffer_string(&out),
	                 "- Line:            7\n"
	                 "  SixteenLettersOk: x\n"
	                 "  List:            [ 18446744073709551615, 18446744073709551615, "
	                 "18446744073709551615, \n"
	                 "                     18446744073709551615 ]\n");
}
