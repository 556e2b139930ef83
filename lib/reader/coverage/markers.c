#include "reader/coverage/exclusions.h"

struct marker_kind {
	const char *word; // Between "_EXCL_" and LINE, START or STOP.
	line_ranges *ranges;
	uint32_t started; // The line of the open START, or 0.
};

// rest follows "_EXCL_". The line of a START is inside its range, and that of a STOP is not.
static void read_marker(struct span rest, uint32_t line, struct marker_kind *kind)
{
	if (!span_take_prefix(&rest, kind->word))
		return;
	if (span_take_prefix(&rest, "LINE")) {
		line_ranges_add(kind->ranges, kind->started ? kind->started : line, line);
	} else if (span_take_prefix(&rest, "START") && !kind->started) {
		kind->started = line;
	} else if (span_take_prefix(&rest, "STOP") && kind->started) {
		line_ranges_add(kind->ranges, kind->started, MAX(kind->started, line - 1));
		kind->started = 0;
	}
}

uint32_t markers_read(struct span text, struct coverage_exclusions *exclusions)
{
	static const char middle[] = "_EXCL_";
	struct marker_kind kinds[] = {{"", &exclusions->lines},
	                              {"BR_", &exclusions->branches},
	                              {"EXCEPTION_BR_", &exclusions->exception_branches}};
	uint32_t line = 1, unstopped = 0;
	struct span rest = text;
	for (const char *at; (at = span_find(rest, span_of(middle)));) {
		for (const char *c = rest.data; c < at; c++)
			line += *c == '\n';
		struct span before = {text.data, (size_t)(at - text.data)};
		rest = span_from(text, before.size + sizeof middle - 1);
		if (span_ends_with(before, span_of("LCOV")) ||
		    span_ends_with(before, span_of("GCOVR")))
			for (size_t i = 0; i < COUNT_OF(kinds); i++)
				read_marker(rest, line, &kinds[i]);
	}
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (!kinds[i].started)
			continue;
		line_ranges_add(kinds[i].ranges, kinds[i].started, UINT32_MAX);
		unstopped = kinds[i].started;
	}
	return unstopped;
}
