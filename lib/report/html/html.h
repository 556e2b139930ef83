// html.h: pages that need no network. Their sources are in page/, and are compiled in. The code
// only fills in the data, as JSON whose keys are private to the pages' scripts.
#pragma once
#include "io/json.h"
#include "io/output.h"
#include "model/view.h"

struct html_options {
	const char *title;
	const char *part; // If not NULL, only the summary covers the functions whose name lacks it.
	uint64_t top_n; // If not 0, the table lists at most so many, as `show --top-n` picks them.
};

// The profile page.
void html_write(const struct view *view, const struct html_options *options, struct pool *pool,
                struct output *out);

// The rest serves both that and the coverage pages.

// Each is page/NAME.html with the files that it includes, and ends with a NUL.
extern const unsigned char html_profile_page[], html_coverage_page[];

// Between these two calls, the members of the page's data go into the object that json has open.
struct json html_begin_page(const unsigned char *page, struct buffer *out);
void html_end_page(const unsigned char *page, struct json *json);

// Stated limit: a longer name is cut, and ends in an ellipsis.
#define HTML_NAME_LIMIT KIB

// For a page's own data. The string holds no '<', so nothing in it can end the element that it
// stands in.
void html_name(struct json *json, const char *key, struct span name);

// A count that a script's numbers would round is a string.
void html_count(struct json *json, const char *key, uint64_t count);
