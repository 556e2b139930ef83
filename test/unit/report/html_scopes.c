#include "report/html/internal.h"

#include "base/buffer.h"
#include <criterion/criterion.h>

static void expect_parts(const char *name, const char *wanted)
{
	struct scopes scopes = scopes_of(span_of(name));
	CLEANUP(buffer_free) struct buffer got = {0};
	for (size_t i = 0; i < scopes.count; i++) {
		buffer_put_string(&got, i ? "|" : "");
		buffer_put_span(&got, scopes.parts[i]);
	}
	cr_expect_str_eq(buffer_string(&got), wanted, "%s gave %s", name, buffer_string(&got));
}

Test(html_scopes, splits_cpp_names)
{
	expect_parts("main", "main");
	expect_parts("a::B::f(std::string) const", "a|B|f(std::string) const");
	expect_parts("std::vector<a::B, c::D>::size()", "std|vector|size()");
	expect_parts("unsigned long a::f<int>(int)", "a|f<int>(int)");
	expect_parts("std::pair<int, int> const& a::f<int>()", "a|f<int>()");
	expect_parts("(anonymous namespace)::f()", "(anonymous namespace)|f()");
	expect_parts("void (anonymous namespace)::f<int>()", "(anonymous namespace)|f<int>()");
	expect_parts("A::f(int) const::{lambda()#1}::operator()() const",
	             "A|f|{lambda()#1}|operator()() const");
	expect_parts("A::operator<(A const&)", "A|operator<(A const&)");
	expect_parts("A::operator std::string()", "A|operator std::string()");
	expect_parts("operators::f()", "operators|f()");
	expect_parts("-[Shape moveTo:]", "-[Shape moveTo:]");
}

Test(html_scopes, splits_rust_names)
{
	expect_parts("a::f::{closure#0}", "a|f|{closure#0}");
	expect_parts("a::f::<b::C>", "a|f::<b::C>");
	expect_parts("<a::B<fn() -> c::D>>::f", "a|B|f");
	expect_parts("<a::B as c::Drop>::drop", "a|B|drop");
	expect_parts("<&mut a::B as c::Write>::write", "a|B|write");
	expect_parts("<u32 as c::Debug>::fmt", "c|Debug|fmt");
	expect_parts("<<a::B as c::D>::f::E as g::H>::i", "a|B|f|E|i");
	expect_parts("a::<impl b::C for u8>::f", "a|<impl b::C for u8>|f");
}

Test(html_scopes, keeps_the_parts_of_any_text_within_it)
{
	static const char *const tokens[] = {"::", "a::", "a::", "<",  ">",    "(",        ")",
	                                     " ",  "&",   "->",  "<a", " as ", "operator", ">::"};
	uint64_t state = 1;
	for (size_t round = 0; round < 2000; round++) {
		CLEANUP(buffer_free) struct buffer text = {0};
		buffer_put_repeated(&text, '<', round % 3);
		for (size_t i = 0; i < round % 90; i++) {
			state = state * 6364136223846793005U + 1;
			buffer_put_string(&text, tokens[(state >> 33) % (2 + round % 13)]);
		}
		struct span name = span_of(buffer_string(&text));
		struct scopes scopes = scopes_of(name);
		cr_assert(scopes.count >= 1 && scopes.count <= COUNT_OF(scopes.parts));
		for (size_t i = 0; i < scopes.count; i++)
			cr_assert(scopes.parts[i].data >= name.data &&
			          scopes.parts[i].data + scopes.parts[i].size <=
			                  name.data + name.size);
	}
}
