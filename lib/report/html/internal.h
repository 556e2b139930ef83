// internal.h: the parts of the profile page.
#pragma once
#include "report/html/html.h"

// Stated limit: the bytes of one table. A browser cannot hold a text of much over 500 MB.
#define HTML_TABLE_LIMIT (200 * MIB)

// Stated limit: scopes nested more deeply stay in the last part.
#define SCOPES_LIMIT 24

// The outermost scope first, and last the function itself. The parts point into the name.
struct scopes {
	struct span parts[SCOPES_LIMIT + 1];
	size_t count;
};

// Splits a readable C++ or Rust name for the treemap. Scopes lose their template arguments, so
// that all instances fall together. A return type is dropped, and a method of a Rust trait goes
// under the type that implements it.
struct scopes scopes_of(struct span name);

// Puts "scopes": the listed functions by namespace, or else by source file. Puts "stacks": the
// call stacks, or null if none is deeper than one function. Puts "inner": the names that only the
// stacks have. With a part, it keeps only the stacks in which some name holds it.
void html_put_trees(struct json *json, const struct view *view, const view_list *list,
                    const char *part, struct pool *pool);

// Put "table", "contexts" and "calls". The list is ranked.
void html_put_tables(struct json *json, const struct view *view, const view_list *list,
                     const struct html_options *options);

// `show --top-n` ranks counters by the largest, and so does the page when it is cut likewise.
static inline bool html_ranks_by_largest(const struct view *view,
                                         const struct html_options *options)
{
	enum profile_kind kind = view->provider->kind;
	return options->top_n && (kind == KIND_INSTR || kind == KIND_GCDA);
}
