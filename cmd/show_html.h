// show_html.h: show --html.
#pragma once
#include "base/output.h"
#include "flags.h"
#include "model/view.h"

void show_html(const struct call *call, struct view *view, struct output *out);
