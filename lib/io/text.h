// text.h: text as editors and Windows save it, line by line.
#pragma once
#include "base/buffer.h"
#include "base/error.h"

// Stated limit: the length of a line.
#define TEXT_LINE_LIMIT (256 * MIB)

bool text_is_utf16(struct span bytes);

// Appends UTF-16 that starts with a byte-order mark as UTF-8, without the mark.
bool text_from_utf16(struct span bytes, struct buffer *out, struct error *err);

struct span text_without_bom(struct span text);

// Appends text with control characters as \xNN, so that it cannot steer a terminal.
void text_put_printable(struct buffer *out, struct span text);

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
