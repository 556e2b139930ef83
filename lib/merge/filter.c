#include "merge/filter.h"

static bool compile(struct name_pattern *pattern, const char *text, struct error *err)
{
	pattern->text = text && *text ? text : NULL;
	if (!pattern->text || text[0] == '?')
		return true;
	int status = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
	if (status == REG_ESPACE)
		memory_exhausted();
	pattern->compiled = !status;
	if (pattern->compiled)
		return true;
	char reason[100];
	regerror(status, &pattern->regex, reason, sizeof reason);
	return error_set(err, ERROR_USAGE, "'%s' is no regular expression: %s", text, reason);
}

bool name_filter_init(struct name_filter *filter, const char *keep, const char *drop,
                      struct error *err)
{
	*filter = (struct name_filter){0};
	return compile(&filter->keep, keep, err) && compile(&filter->drop, drop, err);
}

static bool matches(const struct name_pattern *pattern, struct buffer *name)
{
	if (!pattern->compiled)
		return span_contains(buffer_span(name), span_of(pattern->text));
	return !regexec(&pattern->regex, buffer_string(name), 0, NULL, 0);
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
	if (filter->keep.compiled)
		regfree(&filter->keep.regex);
	if (filter->drop.compiled)
		regfree(&filter->drop.regex);
	buffer_free(&filter->scratch);
	*filter = (struct name_filter){0};
}
