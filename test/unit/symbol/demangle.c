#include "symbol/demangle.h"
#include "reader/remapping.h"

#include <criterion/criterion.h>

static void expect_readable(const char *symbol, const char *wanted)
{
	CLEANUP(arena_free) struct arena arena = {0};
	cr_expect_str_eq(demangle(&arena, span_of(symbol)).data, wanted);
}

static void expect_kept(const char *symbol)
{
	expect_readable(symbol, symbol);
}

Test(demangle, reads_cpp_and_both_rust_manglings)
{
	expect_readable("_ZNK2io4File4readEPci", "io::File::read(char*, int) const");
	expect_readable("_Z1fIJicEEvDpT_", "void f<int, char>(int, char)");
	expect_readable("dir/a.cc;_ZL1fv", "dir/a.cc;f()");
	expect_readable("a.cc:_ZL1fv", "a.cc:f()");
	expect_readable("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
	expect_readable("_RNvCs1FGabc2_5tokio7WIDGETS", "tokio::WIDGETS");
	expect_kept("main");
	expect_kept("_Z");
	expect_kept("_ZN1a");
}

// Each type is a pair of the one before, so the last has 2^34 leaves.
static void put_doubling_types(struct buffer *symbol)
{
	for (const char *id = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id; id++)
		buffer_printf(symbol, "S_IS%c_S%c_E", *id, *id);
}

Test(demangle, leaves_symbols_that_would_never_end)
{
	CLEANUP(buffer_free) struct buffer symbol = {0}, pack = {0};
	buffer_put_string(&symbol, "_Z1f1A1B1C");
	put_doubling_types(&symbol);
	expect_kept(buffer_string(&symbol));
	buffer_put_string(&pack, "_Z1f1ADpFv1B1C");
	put_doubling_types(&pack);
	buffer_put_char(&pack, 'E');
	expect_kept(buffer_string(&pack));
	expect_kept("_RNvC1a1fMC1aFGzzzzzzzzzz_Eu");
}

static bool are_equal(const char *rules, const char *first, const char *second)
{
	CLEANUP(symbol_remapping_free) struct symbol_remapping remapping = {0};
	struct error err = {0};
	cr_assert(symbol_remapping_parse(span_of(rules), &remapping, &err), "%s", err.cause);
	return symbol_remapping_key(&remapping, span_of(first)) ==
	       symbol_remapping_key(&remapping, span_of(second));
}

Test(symbol_remapping, joins_what_differs_only_by_the_rules)
{
	static const char *const cases[][3] = {
		{"name 1a 1b", "_ZN1a1X1fES0_", "_ZN1b1X1fES0_"},
		{"name 1a N1b1cE", "_ZN1a1fENS_1XE", "_ZN1b1c1fENS0_1XE"},
		{"name N1a1XE N1b1YE", "_ZN1a1XC2Ev", "_ZN1b1YC2Ev"},
		{"name N1a1XE N1b1YE", "_ZN1a1XD1Ev", "_ZN1b1YD1Ev"},
		{"name St St3__1", "_Z1fSt4pairIiiE", "_Z1fNSt3__14pairIiiEE"},
		{"name 3std St3__1", "_ZNSt1X1fEv", "_ZNSt3__11X1fEv"},
		{"name 1a 1b\nname 1b 1c", "_ZN1a1fEv", "_ZN1c1fEv"},
		{"name 1a 1b\nname 1b 1a", "_ZN1aplEi", "_ZN1bplEi"},
		{"type i l", "_Z1fPKiDF16_", "_Z1fPKlDF16_"},
		{"type PKc 1S", "_ZZ1fPKcENKUlvE_clEv", "_ZZ1f1SENKUlvE_clEv"},
		{"encoding 1fi 1gl", "_Z1fi.llvm.7", "_Z1gl.llvm.7"},
		{"encoding 6memcpy 7memmove", "memcpy", "memmove"},
		// A dependent name in clang's grammar.
		{"type i l", "_Z1fIiEN1BIXsr3stdE1vIT_EEE1tEv", "_Z1fIlEN1BIXsr3stdE1vIT_EEE1tEv"},
		{"name 1a 3src", "_Z1fIiEN1BIXsr1a1XE1vEE1tES0_",
	         "_Z1fIiEN1BIXsr3src1XE1vEE1tES0_"},
		// And in GCC's.
		{"type i l", "_Z1fIiEN1BIXsr1AIT_E1vEE1tEv", "_Z1fIlEN1BIXsr1AIT_E1vEE1tEv"},
		// libiberty may not know "Tn".
		{"name 1a 3abc", "_Z1fITniLi3EEvN1a1XES1_A2_i", "_Z1fITniLi3EEvN3abc1XES1_A2_i"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_expect(are_equal(cases[i][0], cases[i][1], cases[i][2]), "%s", cases[i][1]);
		cr_expect(!are_equal("", cases[i][1], cases[i][2]), "%s", cases[i][1]);
	}
}

Test(symbol_remapping, keeps_apart_what_differs_otherwise)
{
	static const char *const cases[][2] = {
		{"_ZN1aC1Ev", "_ZN1bC2Ev"},
		{"_ZN1aplEi", "_ZN1bmiEi"},
		{"_ZN1a1fEv", "_ZNK1b1fEv"},
		{"_Z1fILi1EEvv", "_Z1fILl1EEvv"},
		{"_Z1fIiiEvT_", "_Z1fIiiEvT0_"},
		{"_Z1fic", "_Z1fcl"},
		{"x.cc;_ZL1fi", "y.cc;_ZL1fl"},
		{"_ZZ1fvENKUlvE_clEv", "_ZZ1fvENKUlvE0_clEv"},
		{"_Z1fITniLi3EEv1a", "_Z1fITniLi4EEv1b"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect(!are_equal("name 1a 1b\ntype i l", cases[i][0], cases[i][1]), "%s",
		          cases[i][0]);
}
