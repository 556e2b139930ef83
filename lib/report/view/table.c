#include "report/view/view.h"

#include "algo/sort.h"
#include "io/text.h"
#include <inttypes.h>
#include <stdio.h>

// A function that never ran has no amount, so it goes by its number of counters.
struct table_rows {
	const struct view_choice *choice;
	bool never_run;
	struct sort_item *items; // A key is the complement of the row's number.
	size_t count, shown;
};

static void list_rows(struct table_rows *rows, struct pool *pool)
{
	const struct view *view = rows->choice->view;
	CLEANUP(vector_free) view_list list = {0};
	for (uint32_t i = 0; i < view->num_functions; i++)
		if (rows->choice->chosen[i] && view->functions[i].ran != rows->never_run)
			*vector_push(&list) = i;
	view_sort_by_name(view, &list, pool);
	rows->count = list.count;
	for (size_t i = 0; i < list.count; i++) {
		const struct view_function *function = &view->functions[list.items[i]];
		uint64_t number = rows->never_run ? function->num_counts
		                                  : view_amount(rows->choice, function);
		rows->items[i] = (struct sort_item){~number, list.items[i]};
	}
	sort_by_key(rows->items, rows->count);
}

static void put_numbers(const struct table_rows *rows, int width, uint64_t number, uint64_t running,
                        struct buffer *out)
{
	uint64_t total = rows->choice->total;
	buffer_printf(out, "%*" PRIu64 "  ", width, number);
	if (!rows->never_run)
		buffer_printf(out, "%7.3f%%  %7.3f%%  ", view_percent(number, total),
		              view_percent(running, total));
}

static void write_text(const struct table_rows *rows, struct output *out)
{
	const struct view *view = rows->choice->view;
	const char *title =
		rows->never_run ? "counters" : view_measure_names[rows->choice->measure];
	int width = 2 + MAX((int)strlen(title), snprintf(NULL, 0, "%" PRIu64, rows->choice->total));
	buffer_printf(&out->pending, "Profile: %s", profile_kind_name(view->provider->kind));
	view_put_summary(&out->pending, rows->choice);
	buffer_printf(&out->pending, "\n%*s  %sfunction\n", width, title,
	              rows->never_run ? "" : "   share   running  ");
	uint64_t running = 0, rest = 0;
	for (size_t i = 0; i < rows->count; i++) {
		uint64_t number = ~rows->items[i].key;
		running = saturating_sum(running, number);
		if (i >= rows->shown) {
			rest = saturating_sum(rest, number);
			continue;
		}
		put_numbers(rows, width, number, running, &out->pending);
		text_put_printable(&out->pending, view->functions[rows->items[i].index].name);
		buffer_put_char(&out->pending, '\n');
		output_drain(out);
	}
	if (rows->shown < rows->count) {
		put_numbers(rows, width, rest, running, &out->pending);
		buffer_printf(&out->pending, "(%zu more)\n", rows->count - rows->shown);
	}
}

static void put_json_row(const struct table_rows *rows, struct sort_item item, uint64_t running,
                         struct json *json)
{
	const struct view_function *function = &rows->choice->view->functions[item.index];
	json_begin_object(json, NULL);
	json->compact = true;
	json_span(json, "name", function->name);
	json_span(json, "symbol", function->symbol);
	json_number(json, rows->never_run ? "counters" : "amount", ~item.key);
	if (!rows->never_run) {
		json_real(json, "share", view_percent(~item.key, rows->choice->total));
		json_real(json, "running_share", view_percent(running, rows->choice->total));
	}
	json_end_object(json);
	json->compact = false;
}

static void write_json(const struct table_rows *rows, struct output *out)
{
	const struct view_choice *choice = rows->choice;
	struct json json = json_into(&out->pending);
	json_begin_object(&json, NULL);
	json_string(&json, "kind", profile_kind_name(choice->view->provider->kind));
	json_string(&json, "measure", view_measure_names[choice->measure]);
	json_begin_object(&json, "summary");
	view_json_put_summary(&json, choice->view);
	view_json_put_choice(&json, choice);
	json_end_object(&json);
	json_begin_array(&json, rows->never_run ? "never_run" : "top");
	uint64_t running = 0;
	for (size_t i = 0; i < rows->shown; i++) {
		running = saturating_sum(running, ~rows->items[i].key);
		put_json_row(rows, rows->items[i], running, &json);
		output_drain(out);
	}
	json_end_array(&json);
	json_end_object(&json);
}

void view_table_write(const struct view_choice *choice, const struct view_table_options *options,
                      struct pool *pool, struct output *out)
{
	CLEANUP(memory_release)
	struct sort_item *items = memory_alloc(choice->count, sizeof *items);
	struct table_rows rows = {choice, options->never_run, items};
	list_rows(&rows, pool);
	rows.shown = options->top_n ? (size_t)MIN(options->top_n, rows.count) : rows.count;
	(options->as_json ? write_json : write_text)(&rows, out);
}
