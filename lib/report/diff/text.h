// text.h: a diff for people, on a terminal or in the comment of a pull request.
#pragma once
#include "io/output.h"
#include "report/diff/diff.h"

void diff_write_text(const struct diff *diff, struct output *out);
void diff_write_markdown(const struct diff *diff, struct output *out);

// Each appends a sentence, without its full stop, that says how a limit was missed.
void diff_put_overlap_miss(const struct diff *diff, struct buffer *out);
void diff_put_stale_miss(const struct diff *diff, struct buffer *out);
