#include "report/view/view.h"

#include "os/os.h"
#include "symbol/demangle.h"
#include <inttypes.h>

#define PIECE_FUNCTIONS 1024

const char *const view_measure_names[] = {[VIEW_WEIGHT] = "weight",
                                          [VIEW_MAX_COUNT] = "max-count",
                                          [VIEW_ENTRIES] = "entries",
                                          [VIEW_ALLOCATIONS] = "allocations",
                                          NULL};

static bool measure(const struct view_choice *choice, const struct view_function *function,
                    uint64_t *amount)
{
	const struct view *view = choice->view;
	const struct view_provider *provider = view->provider;
	switch (choice->measure) {
	case VIEW_WEIGHT:
		*amount = function->weight;
		return true;
	case VIEW_MAX_COUNT:
		*amount = view_largest_count(function);
		return true;
	case VIEW_ENTRIES:
		return provider->entry_count &&
		       provider->entry_count(view->source, function, amount);
	default:
		*amount = provider->allocation_count ? provider->allocation_count(function) : 0;
		return provider->allocation_count;
	}
}

uint64_t view_amount(const struct view_choice *choice, const struct view_function *function)
{
	uint64_t amount;
	return measure(choice, function, &amount) ? amount : 0;
}

static bool sum_measure(struct view_choice *choice, struct error *err)
{
	const struct view *view = choice->view;
	if (choice->measure == VIEW_WEIGHT) {
		choice->total = view->weight;
		return true;
	}
	for (size_t i = 0; i < view->num_functions; i++) {
		uint64_t amount;
		if (measure(choice, &view->functions[i], &amount))
			choice->total = saturating_sum(choice->total, amount);
		else if (view->functions[i].weight)
			return error_set(err, ERROR_USAGE, "this %s profile does not count %s%s",
			                 profile_kind_title(view->provider->kind),
			                 view_measure_names[choice->measure],
			                 view->is_ir && choice->measure == VIEW_ENTRIES
			                         ? "; build with -mllvm -pgo-instrument-entry"
			                         : "");
	}
	return true;
}

static bool any_matches(const word_list *patterns, struct buffer *name)
{
	const char *whole = buffer_string(name);
	size_t path_size = static_name_path(buffer_span(name)).size;
	for (size_t i = 0; i < patterns->count; i++)
		if (os_glob_matches(patterns->items[i], whole) ||
		    (path_size && os_glob_matches(patterns->items[i], whole + path_size + 1)))
			return true;
	return false;
}

struct choosing {
	struct view_choice *choice;
	const struct view_question *question;
};

static void choose_piece(void *shared, size_t begin, size_t end)
{
	const struct choosing *choosing = shared;
	const word_list *includes = &choosing->question->includes,
			*excludes = &choosing->question->excludes;
	CLEANUP(buffer_free) struct buffer stored = {0}, readable = {0};
	for (size_t i = begin; i < end; i++) {
		struct span name = choosing->choice->view->functions[i].name;
		stored.size = readable.size = 0;
		buffer_put_span(&stored, name);
		bool is_mangled = demangle_put(&readable, name);
		bool is_included = !includes->count || any_matches(includes, &stored) ||
		                   (is_mangled && any_matches(includes, &readable));
		bool is_excluded = any_matches(excludes, &stored) ||
		                   (is_mangled && any_matches(excludes, &readable));
		choosing->choice->chosen[i] = is_included && !is_excluded;
	}
}

bool view_choose(struct view_choice *choice, const struct view *view,
                 const struct view_question *question, struct pool *pool, struct error *err)
{
	*choice = (struct view_choice){view,
	                               (enum view_measure)question->measure,
	                               .chosen = memory_alloc(view->num_functions, sizeof(bool)),
	                               view->num_functions,
	                               view->num_ran,
	                               view->weight};
	for (size_t i = 0; i < view->num_functions; i++)
		choice->chosen[i] = true;
	if (view_question_filters(question)) {
		pool_for_ranges(pool, view->num_functions, PIECE_FUNCTIONS, choose_piece,
		                &(struct choosing){choice, question});
		view_choice_sum_up(choice);
	}
	return sum_measure(choice, err);
}

void view_choice_sum_up(struct view_choice *choice)
{
	choice->weight = choice->count = choice->num_ran = 0;
	for (size_t i = 0; i < choice->view->num_functions; i++) {
		const struct view_function *function = &choice->view->functions[i];
		if (!choice->chosen[i])
			continue;
		choice->count++;
		choice->num_ran += function->ran;
		choice->weight = saturating_sum(choice->weight, function->weight);
	}
}

void view_choice_free(struct view_choice *choice)
{
	memory_free(choice->chosen);
}

static void put_totals(struct buffer *out, const struct view *view, size_t functions, size_t ran,
                       uint64_t weight)
{
	buffer_printf(out, " (functions: %zu", functions);
	if (!view->is_program)
		buffer_printf(out, ", ran: %zu, %s: %" PRIu64, ran, view->provider->unit, weight);
	buffer_put_char(out, ')');
}

void view_put_summary(struct buffer *out, const struct view_choice *choice)
{
	const struct view *view = choice->view;
	put_totals(out, view, view->num_functions, view->num_ran, view->weight);
	if (choice->count < view->num_functions) {
		buffer_put_string(out, ", chosen");
		put_totals(out, view, choice->count, choice->num_ran, choice->weight);
	}
	buffer_put_char(out, '\n');
}
