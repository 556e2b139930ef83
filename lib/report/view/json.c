#include "report/view/view.h"

#define PIECE_FUNCTIONS 512

void view_json_put_hex(struct json *json, const char *key, uint64_t value)
{
	char bytes[sizeof value];
	store_u64(bytes, value, !HOST_IS_BIG_ENDIAN);
	json_begin_item(json, key);
	buffer_put_string(json->out, "\"0x");
	buffer_put_hex(json->out, (struct span){bytes, sizeof bytes});
	buffer_put_char(json->out, '"');
}

void view_json_put_summary(struct json *json, const struct view *view)
{
	json_number(json, "functions", view->num_functions);
	json_number(json, "functions_run", view->num_ran);
	json_number(json, "weight", view->weight);
	json_string(json, "unit", view->provider->unit);
	for (size_t i = 0; i < view->num_figures; i++)
		json_number(json, view->figures[i].key, view->figures[i].value);
}

void view_json_put_choice(struct json *json, const struct view_choice *choice)
{
	json_begin_object(json, "chosen");
	json_number(json, "functions", choice->count);
	json_number(json, "functions_run", choice->num_ran);
	json_number(json, "weight", choice->weight);
	json_end_object(json);
}

static void put_counts(struct json *json, const struct view_function *function)
{
	if (!function->counts && function->num_counts > VIEW_JSON_ZEROS_LIMIT) {
		json_string(json, "counts", NULL);
		return;
	}
	json_begin_array(json, "counts");
	for (size_t i = 0; i < function->num_counts; i++)
		json_number(json, NULL, function->counts ? function->counts[i] : 0);
	json_end_array(json);
}

static void put_value(struct json *json, enum view_site_kind kind, const struct view_value *value)
{
	json_begin_object(json, NULL);
	if (kind == SITE_MEMORY_SIZES) {
		json_number(json, "size", value->value);
	} else if (value->name.size) {
		json_span(json, "name", value->name);
	} else {
		json_string(json, "name", NULL);
		view_json_put_hex(json, "id", value->value);
	}
	json_number(json, "count", value->count);
	json_end_object(json);
}

static void put_sites(struct json *json, const struct view_sites *sites)
{
	static const char *const keys[SITE_KINDS] = {[SITE_CALL_TARGETS] = "call_targets",
	                                             [SITE_MEMORY_SIZES] = "memory_sizes",
	                                             [SITE_VTABLES] = "vtables"};
	for (enum view_site_kind kind = 0; kind < SITE_KINDS; kind++) {
		json_begin_array(json, keys[kind]);
		for (size_t i = 0; i < sites->sites.count; i++) {
			const struct view_site *site = &sites->sites.items[i];
			if (site->kind != kind)
				continue;
			json_begin_array(json, NULL);
			for (size_t k = 0; k < site->count; k++)
				put_value(json, kind, &sites->values.items[site->first + k]);
			json_end_array(json);
		}
		json_end_array(json);
	}
}

struct listing {
	const struct view *view;
	const view_list *list;
	size_t depth;
};

static void put_piece(void *shared, size_t index, struct buffer *piece)
{
	const struct listing *listing = shared;
	struct json json = {.out = piece, .depth = listing->depth, .has_items = index > 0};
	CLEANUP(view_sites_free) struct view_sites sites = {0};
	size_t end = MIN(listing->list->count, (index + 1) * PIECE_FUNCTIONS);
	for (size_t i = index * PIECE_FUNCTIONS; i < end; i++) {
		const struct view_function *function =
			&listing->view->functions[listing->list->items[i]];
		json_begin_object(&json, NULL);
		json.compact = true;
		json_span(&json, "name", function->name);
		if (listing->view->demangled)
			json_span(&json, "symbol", function->symbol);
		view_json_put_hex(&json, "hash", function->hash);
		json_number(&json, "weight", function->weight);
		json_bool(&json, "ran", function->ran);
		put_counts(&json, function);
		view_list_sites(listing->view, function, &sites);
		put_sites(&json, &sites);
		json_end_object(&json);
		json.compact = false;
	}
}

void view_json_write(const struct view *view, const struct view_json_options *options,
                     struct pool *pool, struct output *out)
{
	CLEANUP(vector_free) view_list list = view_select(view, options->function);
	if (options->top_n) {
		view_sort_by_largest_count(view, &list, pool);
		list.count = (size_t)MIN(list.count, options->top_n);
	} else {
		view_sort_by_name(view, &list, pool);
	}
	struct json json = json_into(&out->pending);
	json_begin_object(&json, NULL);
	json_string(&json, "kind", profile_kind_name(view->provider->kind));
	json_begin_object(&json, "summary");
	view_json_put_summary(&json, view);
	json_end_object(&json);
	json_begin_array(&json, "functions");
	output_pieces(out, pool, divide_up(list.count, PIECE_FUNCTIONS), put_piece,
	              &(struct listing){view, &list, json.depth});
	json.has_items = list.count > 0;
	json_end_array(&json);
	json_end_object(&json);
}
