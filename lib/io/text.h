// text.h: text as editors and Windows save it, line by line, and text for a terminal.
#pragma once
#include "base/buffer.h"
#include "base/error.h"

// Stated limit: the length of a line.
#define TEXT_LINE_LIMIT (256 * MIB)

bool text_is_utf16(struct span bytes);

// Appends UTF-16 that starts with a byte-order mark as UTF-8, without the mark.
bool text_from_utf16(struct span bytes, struct buffer *out, struct error *err);

#define TEXT_NO_CHARACTER UINT32_MAX
#define TEXT_REPLACEMENT "\xef\xbf\xbd" // U+FFFD, which is printed for that.

// Takes one UTF-8 character off a text that is not empty. If there is none, it takes the longest
// start of one, as Unicode advises, and gives TEXT_NO_CHARACTER.
uint32_t text_take_character(struct span *text);

struct span text_without_bom(struct span text);

// Appends text with control characters as \xNN, so that it cannot steer a terminal.
void text_put_printable(struct buffer *out, struct span text);

// Appends text for XML or HTML, also for an attribute in double quotes. What XML cannot hold, such
// as control characters and bytes that are not UTF-8, becomes U+FFFD.
void text_put_markup(struct buffer *out, struct span text);

// Appends a name as a span of code in Markdown, also for a cell of a table.
void text_put_markdown_code(struct buffer *out, struct span name);

struct lines {
	struct span rest;
	uint64_t number; // Of the line last returned, from 1.
	char terminator;
	struct error *err;
};

// Lines end in LF or CRLF; in a text without any LF, they end in CR.
struct lines lines_over(struct span text, struct error *err);

// Gives the next line without the spaces, tabs and CR at its end. False at the end of the text,
// and with an error at a line past the limit.
bool lines_next(struct lines *lines, struct span *line);

// Likewise, but skips lines that are empty or start with '#'.
bool lines_next_content(struct lines *lines, struct span *line);

// For files that users write: it trims each line first, so a comment may be indented.
bool lines_next_trimmed(struct lines *lines, struct span *line);

// The few terminal colours that reports and messages use.
#define COLOUR_OFF "\033[0m"
#define COLOUR_BOLD "\033[1m"
#define COLOUR_RED "\033[1;31m"
#define COLOUR_GREEN "\033[1;32m"
#define COLOUR_YELLOW "\033[1;33m"
#define COLOUR_MAGENTA "\033[1;35m"
#define COLOUR_CYAN "\033[1;36m"

// False under NO_COLOR, and for a terminal that cannot show any.
bool colour_is_welcome(void);

static inline const char *colour_if(bool wanted, const char *colour)
{
	return wanted ? colour : "";
}
