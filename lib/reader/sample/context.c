#include "reader/sample/internal.h"

#define SEPARATOR " @ "

// Takes a frame and the separator after it. False if it was the last frame.
static bool take_frame(struct span *rest, struct span *frame)
{
	*frame = *rest;
	for (struct span tail = *rest, head; span_split(&tail, '@', &head);) {
		if (head.size && head.data[head.size - 1] == ' ' && take_char(&tail, ' ')) {
			frame->size = (size_t)(tail.data - frame->data) - strlen(SEPARATOR);
			*rest = tail;
			return true;
		}
	}
	return false;
}

// A colon that no digit follows is part of the name, as in "std::sort".
static bool parse_frame(struct span text, struct sample_names *names, struct sample_frame *frame)
{
	size_t start = text.size;
	while (start && text.data[start - 1] != ':')
		start--;
	frame->location = 0;
	if (start && start < text.size && is_digit(text.data[start])) {
		struct span location = span_from(text, start);
		if (!take_location(&location, &frame->location) || location.size)
			return false;
		text.size = start - 1;
	}
	frame->name = sample_names_intern(names, text);
	return true;
}

const char *sample_parse_context(struct span text, struct sample_names *names, struct arena *arena,
                                 struct sample_root *root)
{
	if (!take_char(&text, '[') || !span_ends_with(text, span_of("]")))
		return "a context lacks its closing ']'";
	text.size--;
	struct sample_frame frames[SAMPLE_DEPTH_LIMIT + 1];
	size_t count = 0;
	for (bool more = true; more; count++) {
		struct span frame;
		more = take_frame(&text, &frame);
		if (count == COUNT_OF(frames))
			return "a context passes the limit of 1024 callers";
		if (!parse_frame(frame, names, &frames[count]))
			return "a frame of a context has a bad location";
	}
	root->num_callers = count - 1;
	root->callers = arena_copy(arena, frames, root->num_callers, sizeof *frames);
	root->function.name = frames[count - 1].name;
	return NULL;
}
