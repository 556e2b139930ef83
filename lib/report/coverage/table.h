// table.h: totals as a table of text, in the layout of llvm-cov's report.
#pragma once
#include "base/buffer.h"
#include "model/coverage/coverage.h"

// How text goes out.
struct text_style {
	bool has_colour;
	bool is_terminal; // Control characters in names and sources are then spelled out.
};

// The numbers of the terminal's codes.
enum text_colour {
	TEXT_PLAIN,
	TEXT_RED = 31,
	TEXT_GREEN,
	TEXT_YELLOW,
	TEXT_MAGENTA = 35,
	TEXT_CYAN,
	TEXT_ON_RED = 41,
	TEXT_ON_CYAN = 46,
};

// Text between these two has the colour, if the style has any.
void style_begin(struct buffer *out, struct text_style style, enum text_colour colour);
void style_end(struct buffer *out, struct text_style style, enum text_colour colour);

// For names and sources.
void style_put(struct buffer *out, struct text_style style, enum text_colour colour,
               struct span text);

struct coverage_row {
	struct span name;
	struct coverage_totals totals;
};

struct coverage_table {
	struct text_style style;
	bool shows[MEASURES];
	bool counts_outcomes; // Two for each MC/DC condition, where llvm-cov counts one.
	bool sets_apart_rows_without_functions;
	size_t name_width; // It only grows, from table to table.
};

// Puts a header, the rows, and their sum under the name of total.
void coverage_table_put(struct coverage_table *table, const struct coverage_row *rows, size_t count,
                        const char *total, struct buffer *out);

// The narrower form for the functions of a file.
void coverage_table_put_functions(struct coverage_table *table, const struct coverage_row *rows,
                                  size_t count, struct buffer *out);

// Cuts the folders that all rows share off their names, unless there is only one. The names must
// be followed by a NUL.
void coverage_rows_shorten(struct coverage_row *rows, size_t count);
