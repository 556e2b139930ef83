// tree.h: the trees behind the page's graphs. Each is an object with the number of all its
// nodes, and the heaviest ones as [parent, name, self, total], heaviest first.
#pragma once
#include "io/json.h"
#include "model/view.h"

// The listed functions by namespace, or else by source file.
void html_put_scopes(struct json *json, const char *key, const struct view *view,
                     const view_list *list);

// With a part, only the stacks in which some name holds it. Null unless one is deeper than a
// single function.
void html_put_stacks(struct json *json, const char *key, const struct view *view, const char *part,
                     struct pool *pool);
