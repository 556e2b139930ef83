#include "merge/filter.h"

#include <errno.h>

static bool compile(struct name_pattern *pattern, const char *text, struct error *err)
{
	pattern->text = text && *text ? text : NULL;
	if (!pattern->text || text[0] == '?')
		return true;
	char reason[OS_REGEX_REASON_SIZE];
	pattern->regex = os_regex_new(text, reason);
	if (!pattern->regex && errno == ENOMEM)
		memory_exhausted();
	return pattern->regex ||
	       error_set(err, ERROR_USAGE, "'%s' is no regular expression: %s", text, reason);
}

bool name_filter_init(struct name_filter *filter, const char *keep, const char *drop,
                      struct error *err)
{
	*filter = (struct name_filter){0};
	return compile(&filter->keep, keep, err) && compile(&filter->drop, drop, err);
}

static bool matches(const struct name_pattern *pattern, struct buffer *name)
{
	if (!pattern->regex)
		return span_contains(buffer_span(name), span_of(pattern->text));
	return os_regex_matches(pattern->regex, buffer_string(name));
}

bool name_filter_keeps(struct name_filter *filter, struct span name)
{
	filter->scratch.size = 0;
	buffer_put_span(&filter->scratch, name);
	return (!filter->keep.text || matches(&filter->keep, &filter->scratch)) &&
	       !(filter->drop.text && matches(&filter->drop, &filter->scratch));
}

void name_filter_free(struct name_filter *filter)
{
	os_regex_free(filter->keep.regex);
	os_regex_free(filter->drop.regex);
	buffer_free(&filter->scratch);
	*filter = (struct name_filter){0};
}
