// internal.h: what the files of this folder share.
#pragma once
#include "base/span.h"
#include "io/json.h"
#include "model/view.h"

// calls.c: the page's list of the hottest indirect calls.

// An object with the number of such sites in the listed functions, and the hottest of them.
void html_put_calls(struct json *json, const char *key, const struct view *view,
                    const view_list *list);

// data.c: names and counts as the page's script takes them.

// Stated limit: a longer name is cut, and ends in an ellipsis.
#define HTML_NAME_LIMIT KIB

// Stated limits: a list that began at start in the buffer folds its items past either, so that the
// page opens quickly.
static inline bool html_list_has_room(const struct json *json, size_t start, size_t items)
{
	return items < 20000 && json->out->size - start < 6 * MIB;
}

// The string holds no '<', so nothing in it can end the element that it stands in.
void html_name(struct json *json, const char *key, struct span name);

// A count that a script's numbers would round is a string.
void html_count(struct json *json, const char *key, uint64_t count);

// html/page.html with the files that it includes. The build generates the definition.

extern const unsigned char html_page[]; // Ends with a NUL.

// scopes.c: splits a readable C++ or Rust name into the scopes that the treemap groups by.

// Stated limit: scopes nested more deeply stay in the last part.
#define SCOPES_LIMIT 24

// The outermost scope first, and last the function itself. The parts point into the name.
struct scopes {
	struct span parts[SCOPES_LIMIT + 1];
	size_t count;
};

// Scopes lose their template arguments, so that all instances fall together. A return type is
// dropped, and a method of a Rust trait goes under the type that implements it.
struct scopes scopes_of(struct span name);

// tree.c: the trees behind the page's graphs. Each is an object with the number of all its
// nodes, and the heaviest ones as [parent, name, self, total], heaviest first.

// The listed functions by namespace, or else by source file.
void html_put_scopes(struct json *json, const char *key, const struct view *view,
                     const view_list *list);

// With a part, only the stacks in which some name holds it. Null unless one is deeper than a
// single function.
void html_put_stacks(struct json *json, const char *key, const struct view *view, const char *part,
                     struct pool *pool);
