// question.c: the flags with which show and diff ask about functions, alike for every kind.
#include "commands.h"

#define FIELD(name) offsetof(struct view_question, name)

static const struct flag flags[] = {
	{"table", NULL, FLAG_BOOL, FIELD(wants_top), NULL,
         "rank the functions, with share and running share", .brief = true},
	{"never-run", NULL, FLAG_BOOL, FIELD(wants_never_run), NULL,
         "list the functions that never ran", .brief = true},
	{"measure", NULL, FLAG_CHOICE, FIELD(measure), "MEASURE",
         "weight, max-count, entries or allocations", .choices = view_measure_names},
	{"include-function", NULL, FLAG_LIST, FIELD(includes), "GLOB",
         "keep only the functions that match", .brief = true},
	{"exclude-function", NULL, FLAG_LIST, FIELD(excludes), "GLOB",
         "drop the functions that match"},
	{0},
};

const struct flag_group question_flags = {.title = "Functions, in any kind of profile",
                                          .flags = flags,
                                          .size = sizeof(struct view_question)};

void question_warn(const struct call *call, const struct view *view, bool has_chosen)
{
	const struct view_question *question = call_args(call, &question_flags);
	enum profile_kind kind = view->provider->kind;
	if (view_question_filters(question) && !has_chosen)
		context_warn(&call->context, WARNING_GENERAL, NULL, "no function is chosen; %s",
		             view->lacks_names
		                     ? "the functions go by numbers"
		                     : "a pattern must match a whole name, as '*parse*' does");
	if (question->wants_never_run && (kind == KIND_SAMPLE || kind == KIND_MEMPROF))
		context_warn(&call->context, WARNING_NOTE, NULL,
		             "a %s profile lacks most functions that %s, so --never-run cannot "
		             "list those",
		             profile_kind_title(kind),
		             kind == KIND_SAMPLE ? "got no samples" : "allocated nothing");
}
