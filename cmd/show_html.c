#include "show_html.h"

#include "report/html/html.h"
#include "show.h"

// A page is passed around, so it does not tell which folders its profile lay in.
static struct span last_part(const char *path)
{
	struct span rest = span_of(path), last = rest, part;
	for (bool more = true; more;) {
		more = span_split(&rest, '/', &part);
		if (part.size)
			last = part;
	}
	return last;
}

void show_html(const struct call *call, struct view *view, struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (!call_has(call, "demangle"))
		view_demangle(view, call->context.pool);
	CLEANUP(buffer_free) struct buffer title = {0};
	const char *first = call->operands.items[0];
	buffer_put_span(&title, strcmp(first, "-") ? last_part(first) : span_of("standard input"));
	if (call->operands.count > 1)
		buffer_printf(&title, " and %zu more", call->operands.count - 1);
	const struct html_options options = {
		buffer_string(&title), args->all_functions ? NULL : args->function, args->top_n};
	html_write(view, &options, call->context.pool, out);
}
