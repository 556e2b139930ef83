// json.h: a diff for scripts. docs/json.md promises the keys.
#pragma once
#include "io/output.h"
#include "report/diff/diff.h"

void diff_write_json(const struct diff *diff, struct output *out);
