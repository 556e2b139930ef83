// view.h: a view of any kind as a table, as folded stacks, and as JSON.
#pragma once
#include "base/context.h"
#include "io/json.h"
#include "io/output.h"
#include "model/view.h"

// question.c: what show and diff are asked about the functions.

enum view_measure { VIEW_WEIGHT, VIEW_MAX_COUNT, VIEW_ENTRIES, VIEW_ALLOCATIONS };

extern const char *const view_measure_names[]; // Ends with NULL.

// A zeroed one chooses every function, and measures its weight.
struct view_question {
	word_list includes, excludes; // Shell patterns.
	int measure;
	bool wants_top, wants_never_run;
};

static inline bool view_question_filters(const struct view_question *question)
{
	return question->includes.count || question->excludes.count;
}

// A view under a question. A zeroed one is safe to free.
struct view_choice {
	const struct view *view;
	enum view_measure measure;
	uint64_t total; // Of the measure, over all functions.
	bool *chosen;   // For each function.
	// These three are of the chosen functions, as of the last view_choice_sum_up.
	size_t count, num_ran;
	uint64_t weight;
};

// A pattern may match a name as it is, without its path, or made readable; so call this before
// view_demangle. False if the view lacks the measure.
bool view_choose(struct view_choice *choice, const struct view *view,
                 const struct view_question *question, struct pool *pool, struct error *err);
void view_choice_sum_up(struct view_choice *choice);
void view_choice_free(struct view_choice *choice);

// The function's part of the total.
uint64_t view_amount(const struct view_choice *choice, const struct view_function *function);

static inline double view_percent(uint64_t part, uint64_t whole)
{
	return share_of(part, whole) * 100;
}

// Puts " (functions: 5, ran: 4, counts: 100)", and what the question has chosen of that.
void view_put_summary(struct buffer *out, const struct view_choice *choice);

// table.c: the chosen functions, a row for each.

struct view_table_options {
	bool never_run; // Those, the largest first. Otherwise those that ran, by the measure.
	uint64_t top_n; // 0 for no limit.
	bool as_json;   // docs/json.md promises the keys.
};

void view_table_write(const struct view_choice *choice, const struct view_table_options *options,
                      struct pool *pool, struct output *out);

// folded.c

// As flamegraph.pl and speedscope read them: "main;parse;next 120". With a part, only the stacks
// in which some name holds it.
void folded_write(const struct view *view, const char *part, struct pool *pool, struct output *out);

// json.c

// Stated limit: counts that a file stores as "this many zeros" are spelled out up to here.
#define VIEW_JSON_ZEROS_LIMIT 4096

struct view_json_options {
	const char *function; // Selects the names that contain it. May be NULL.
	uint64_t top_n; // If not 0, that many with the largest counts. Otherwise all, by name.
};

// A function to a line. docs/json.md promises the keys.
void view_json_write(const struct view *view, const struct view_json_options *options,
                     struct pool *pool, struct output *out);

// The members of a summary, into an open object.
void view_json_put_summary(struct json *json, const struct view *view);

// The member "chosen".
void view_json_put_choice(struct json *json, const struct view_choice *choice);

// As a string, since many readers of JSON round integers to 53 bits.
void view_json_put_hex(struct json *json, const char *key, uint64_t value);
