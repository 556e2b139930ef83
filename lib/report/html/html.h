// html.h: a view as one page that needs no network. Its sources are in html/; the code here only
// fills in the data, as JSON whose keys are private to the page's script.
#pragma once
#include "io/output.h"
#include "model/view.h"

struct html_options {
	const char *title;
	const char
		*part;  // If not NULL, the summary alone covers the functions whose name lacks it.
	uint64_t top_n; // If not 0, the table lists at most so many.
};

void html_write(const struct view *view, const struct html_options *options, struct pool *pool,
                struct output *out);
