// calls.h: the page's list of the hottest indirect calls.
#pragma once
#include "io/json.h"
#include "model/view.h"

// An object with the number of such sites in the listed functions, and the hottest of them.
void html_put_calls(struct json *json, const char *key, const struct view *view,
                    const view_list *list);
