// rust_tests.c: just enough of Rust's tokens to tell where an item under an attribute ends.
#include "reader/coverage/exclusions.h"

// Stated limit: how deep all(...) may nest in an attribute that is understood.
#define DEEPEST_PREDICATE 16

struct lexer {
	struct span rest;
	uint32_t line;
	struct span token; // A word, a literal or one other character. Empty at the end.
};

static char peek(const struct lexer *lexer, size_t ahead)
{
	return ahead < lexer->rest.size ? lexer->rest.data[ahead] : (char)0;
}

static void skip(struct lexer *lexer, size_t size)
{
	for (; size && lexer->rest.size; size--) {
		lexer->line += lexer->rest.data[0] == '\n';
		lexer->rest = span_from(lexer->rest, 1);
	}
}

static bool skip_text(struct lexer *lexer, const char *text)
{
	bool found = span_starts_with(lexer->rest, span_of(text));
	skip(lexer, found ? strlen(text) : 0);
	return found;
}

static void skip_space_and_comments(struct lexer *lexer)
{
	for (size_t depth = 0; lexer->rest.size;) {
		if (skip_text(lexer, "/*"))
			depth++;
		else if (depth && skip_text(lexer, "*/"))
			depth--;
		else if (depth || (uint8_t)peek(lexer, 0) <= ' ')
			skip(lexer, 1);
		else if (skip_text(lexer, "//"))
			while (lexer->rest.size && peek(lexer, 0) != '\n')
				skip(lexer, 1);
		else
			return;
	}
}

static bool is_word_letter(char c)
{
	return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
	       (uint8_t)c >= 0x80;
}

static void skip_quoted(struct lexer *lexer, char quote)
{
	skip(lexer, 1);
	while (lexer->rest.size && peek(lexer, 0) != quote)
		skip(lexer, peek(lexer, 0) == '\\' ? 2 : 1);
	skip(lexer, 1);
}

static size_t count_hashes(const struct lexer *lexer, size_t most)
{
	size_t count = 0;
	while (count < most && peek(lexer, count) == '#')
		count++;
	return count;
}

// What follows the r of r#"..."#, if that is what it is.
static void skip_raw_string(struct lexer *lexer)
{
	size_t hashes = count_hashes(lexer, UINT8_MAX);
	if (peek(lexer, hashes) != '"')
		return;
	skip(lexer, hashes + 1);
	while (lexer->rest.size) {
		if (!skip_text(lexer, "\"")) {
			skip(lexer, 1);
		} else if (count_hashes(lexer, hashes) == hashes) {
			skip(lexer, hashes);
			return;
		}
	}
}

// As opposed to a lifetime, 'a, which has no closing quote.
static bool starts_character(const struct lexer *lexer)
{
	size_t end = 2;
	while (((uint8_t)peek(lexer, end) & 0xc0) == 0x80)
		end++;
	return peek(lexer, 1) == '\\' || peek(lexer, end) == '\'';
}

static bool is(const struct lexer *lexer, const char *token)
{
	return span_equal(lexer->token, span_of(token));
}

static void advance(struct lexer *lexer)
{
	skip_space_and_comments(lexer);
	struct span start = lexer->rest;
	char first = peek(lexer, 0);
	if (first == '"' || (first == '\'' && starts_character(lexer)))
		skip_quoted(lexer, first);
	else if (!is_word_letter(first))
		skip(lexer, 1);
	while (is_word_letter(first) && is_word_letter(peek(lexer, 0)))
		skip(lexer, 1);
	lexer->token = (struct span){start.data, start.size - lexer->rest.size};
	if (is(lexer, "r") || is(lexer, "br") || is(lexer, "cr"))
		skip_raw_string(lexer);
}

static bool take(struct lexer *lexer, const char *token)
{
	bool found = is(lexer, token);
	if (found)
		advance(lexer);
	return found;
}

static bool opens(const struct lexer *lexer)
{
	return is(lexer, "(") || is(lexer, "[") || is(lexer, "{");
}

static bool closes(const struct lexer *lexer)
{
	return !lexer->token.size || is(lexer, ")") || is(lexer, "]") || is(lexer, "}");
}

// Passes one token, or a whole group in brackets. Gives the line on which that ends.
static uint32_t skip_tree(struct lexer *lexer)
{
	size_t depth = 0;
	uint32_t line;
	do {
		depth += opens(lexer);
		depth -= depth && closes(lexer);
		line = lexer->line;
		advance(lexer);
	} while (depth && lexer->token.size);
	return line;
}

// Passes a list of predicates that must all hold, and its closing bracket.
static bool take_predicates_need_test(struct lexer *lexer, size_t depth)
{
	bool needs_test = false;
	while (!closes(lexer)) {
		if (take(lexer, "test"))
			needs_test = true;
		else if (depth < DEEPEST_PREDICATE && take(lexer, "all") && take(lexer, "("))
			needs_test |= take_predicates_need_test(lexer, depth + 1);
		else
			skip_tree(lexer);
	}
	advance(lexer);
	return needs_test;
}

// From inside its bracket. Besides cfg, it knows #[test] and such as #[tokio::test].
static bool take_attribute_is_for_tests(struct lexer *lexer)
{
	bool is_for_tests =
		take(lexer, "cfg") && take(lexer, "(") && take_predicates_need_test(lexer, 0);
	for (; !closes(lexer); skip_tree(lexer))
		is_for_tests |= is(lexer, "test");
	advance(lexer);
	return is_for_tests;
}

struct test_item {
	struct line_range lines;
	struct span module; // The NAME of "mod NAME;", or empty.
};

static void take_item(struct lexer *lexer, struct test_item *item)
{
	// A comma ends a field or a match arm, but not the head of fn f<A, B>().
	bool has_head = false;
	while (!closes(lexer)) {
		bool is_last = is(lexer, ";") || is(lexer, "{") || (is(lexer, ",") && !has_head);
		has_head |= is(lexer, "fn") || is(lexer, "impl") || is(lexer, "trait") ||
		            is(lexer, "let") || is(lexer, "static") || is(lexer, "const");
		if (take(lexer, "mod"))
			item->module = lexer->token;
		if (is(lexer, "{"))
			item->module.size = 0;
		item->lines.last = skip_tree(lexer);
		if (is_last)
			return;
	}
}

static bool next_test_item(struct lexer *lexer, struct test_item *item)
{
	while (lexer->token.size) {
		*item = (struct test_item){{lexer->line, lexer->line}};
		if (!take(lexer, "#")) {
			advance(lexer);
			continue;
		}
		bool is_inner = take(lexer, "!"); // It stands for all that is around it.
		if (!take(lexer, "[") || !take_attribute_is_for_tests(lexer))
			continue;
		while (is_inner && !closes(lexer))
			item->lines.last = skip_tree(lexer);
		take_item(lexer, item);
		return true;
	}
	return false;
}

static struct lexer lexer_over(struct span text)
{
	struct lexer lexer = {text, 1};
	advance(&lexer);
	return lexer;
}

void rust_tests_read(struct span text, line_ranges *lines)
{
	struct lexer lexer = lexer_over(text);
	for (struct test_item item; next_test_item(&lexer, &item);)
		line_ranges_add(lines, item.lines.first, item.lines.last);
}

bool rust_tests_declare(struct span text, struct span name)
{
	struct lexer lexer = lexer_over(text);
	for (struct test_item item; next_test_item(&lexer, &item);)
		if (item.module.size && span_equal(item.module, name))
			return true;
	return false;
}
