// show_html.h: show --html.
#pragma once
#include "cli/flags.h"
#include "io/output.h"
#include "model/view.h"

void show_html(const struct call *call, struct view *view, struct output *out);
