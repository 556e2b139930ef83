// filter.h: merge's --function and --no-function. A zeroed filter keeps every name.
#pragma once
#include "base/buffer.h"
#include "base/error.h"

struct name_pattern {
	const char *text;       // Borrowed; NULL if not given.
	struct os_regex *regex; // NULL for an MSVC name, which is taken literally.
};

struct name_filter {
	struct name_pattern keep, drop;
	struct buffer scratch;
};

// The patterns are POSIX extended expressions, not anchored. Either may be NULL or empty.
bool name_filter_init(struct name_filter *filter, const char *keep, const char *drop,
                      struct error *err);

static inline bool name_filter_is_set(const struct name_filter *filter)
{
	return filter->keep.text || filter->drop.text;
}

bool name_filter_keeps(struct name_filter *filter, struct span name);
void name_filter_free(struct name_filter *filter);
