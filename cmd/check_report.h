// check_report.h: what check prints about one file. An item with an error is a bad file.
#pragma once
#include "pipeline/driver.h"

void check_put_line(const struct merge_item *item, struct buffer *out);

// One object, without a line's end.
void check_put_json(const struct merge_item *item, struct buffer *out);
