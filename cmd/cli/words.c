#include "cli/cli.h"

#include "io/input.h"
#include "io/path.h"

struct expansion {
	word_list *words;
	struct arena *arena;
	size_t files;
};

static bool split(struct expansion *to, struct span text, size_t depth, struct error *err);

static bool add(struct expansion *to, const char *word, size_t depth, struct error *err)
{
	if (word[0] != '@' || !os_type_of(word + 1)) {
		*vector_push(to->words) = word;
		return true;
	}
	if (depth == RESPONSE_FILE_DEPTH)
		error_set(err, ERROR_USAGE, "response files nest past the limit of %d",
		          RESPONSE_FILE_DEPTH);
	if (++to->files > RESPONSE_FILE_COUNT)
		error_set(err, ERROR_USAGE, "response files name more others than the limit of %d",
		          RESPONSE_FILE_COUNT);
	if (err->code)
		return error_in_file(err, word + 1);
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, word + 1, err))
		return false;
	return split(to, in.bytes, depth + 1, err) || error_in_file(err, word + 1);
}

// On Windows a backslash separates folders. It is special only in a run that ends at a double
// quote.
static bool is_escape(struct span text)
{
	size_t run = 0;
	while (run < text.size && text.data[run] == '\\' && (OS_IS_WINDOWS || !run))
		run++;
	return run && run < text.size && (!OS_IS_WINDOWS || text.data[run] == '"');
}

// Takes one word off a text that starts with it.
static bool take_word(struct span *text, struct buffer *word, struct error *err)
{
	char quote = 0;
	size_t at = 0;
	for (; at < text->size && (quote || !strchr(" \t\r\n\v\f", text->data[at])); at++) {
		char c = text->data[at];
		if (is_escape(span_from(*text, at)))
			buffer_put_char(word, text->data[++at]);
		else if (quote ? c == quote : c == '"' || (c == '\'' && !OS_IS_WINDOWS))
			quote = quote ? 0 : c;
		else
			buffer_put_char(word, c);
	}
	*text = span_from(*text, at);
	return !quote || error_set(err, ERROR_USAGE, "a %c quote is never closed", quote);
}

// For the other commands, as for llvm-profdata, a word that starts with # is a file's name.
static bool takes_comments(const struct expansion *to)
{
	return to->words->count && !strcmp(to->words->items[0], "cov");
}

static bool split(struct expansion *to, struct span text, size_t depth, struct error *err)
{
	if (text.size && memchr(text.data, 0, text.size))
		return error_set(err, ERROR_USAGE,
		                 "a zero byte: this is no text file of arguments");
	CLEANUP(buffer_free) struct buffer word = {0};
	while ((text = span_trim(text)).size) {
		if (text.data[0] == '#' && takes_comments(to)) {
			while (text.size && text.data[0] != '\n' && text.data[0] != '\r')
				text = span_from(text, 1);
			continue;
		}
		word.size = 0;
		if (!take_word(&text, &word, err) ||
		    !add(to, arena_copy_span(to->arena, buffer_span(&word)).data, depth, err))
			return false;
	}
	return true;
}

bool words_add(word_list *words, const char *word, struct arena *arena, struct error *err)
{
	return add(&(struct expansion){words, arena}, word, 0, err);
}

bool words_split(word_list *words, struct span text, struct arena *arena, struct error *err)
{
	return split(&(struct expansion){words, arena}, text, 0, err);
}

void words_expand_wildcards(word_list *words, struct arena *arena)
{
	word_list expanded = {0};
	CLEANUP(vector_free) walk_files found = {0};
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		found.count = 0;
		if (word[0] != '-' && strpbrk(word, "*?"))
			walk_wildcards(word, arena, &found);
		for (size_t k = 0; k < found.count; k++)
			*vector_push(&expanded) = found.items[k].path;
		if (!found.count)
			*vector_push(&expanded) = word;
	}
	vector_free(words);
	*words = expanded;
}
