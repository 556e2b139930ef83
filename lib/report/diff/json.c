#include "report/diff/diff.h"

static const char *const keys[DIFF_CLASSES] = {
	[DIFF_CHANGED] = "changed",
	[DIFF_REMOVED] = "removed",
	[DIFF_ADDED] = "added",
	[DIFF_NO_LONGER_RUN] = "no_longer_run",
	[DIFF_NEWLY_RUN] = "newly_run",
	[DIFF_REMAPPED] = "remapped",
	[DIFF_INLINED] = "inlined",
	[DIFF_MOVED] = "moved",
	[DIFF_TOP] = "top",
	[DIFF_NEVER_RUN] = "never_run",
};

static void put_profile(struct json *json, const char *key, const char *path,
                        const struct view_choice *side)
{
	json_begin_object(json, key);
	json_string(json, "path", path);
	view_json_put_summary(json, side->view);
	view_json_put_choice(json, side);
	json_end_object(json);
}

static void put_side(struct json *json, const char *key, const struct view_choice *side,
                     const struct view_function *function)
{
	if (!function) {
		json_string(json, key, NULL);
		return;
	}
	json_begin_object(json, key);
	json_span(json, "symbol", function->symbol);
	view_json_put_hex(json, "hash", function->hash);
	json_number(json, "weight", function->weight);
	json_real(json, "share", diff_share(side, function));
	json_end_object(json);
}

static void put_list(struct json *json, const struct diff *diff, enum diff_class class,
                     struct output *out)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	double running = 0;
	json_begin_array(json, keys[class]);
	for (size_t i = 0; i < diff->lists[class].items.count; i++) {
		const struct diff_item *item = &diff->lists[class].items.items[i];
		json_begin_object(json, NULL);
		json->compact = true;
		json_span(json, "name", diff_name(diff, diff_subject(item), &scratch));
		put_side(json, "base", &diff->base, item->base);
		put_side(json, "test", &diff->test, item->test);
		running += item->rank;
		if (diff_is_table(class))
			json_real(json, "running_share", MIN(running, 100));
		json_end_object(json);
		json->compact = false;
		output_drain(out);
	}
	json_end_array(json);
}

void diff_write_json(const struct diff *diff, struct output *out)
{
	struct json json = json_into(&out->pending);
	json_begin_object(&json, NULL);
	json_string(&json, "kind", profile_kind_name(diff->base.view->provider->kind));
	json_string(&json, "measure", view_measure_names[diff->base.measure]);
	json_real(&json, "overlap", diff->figures[DIFF_MIN_OVERLAP]);
	json_real(&json, "stale", diff->figures[DIFF_MAX_STALE]);
	json_real(&json, "untrained", diff->figures[DIFF_MAX_UNTRAINED]);
	json_bool(&json, "passed", diff_passes(diff));
	put_profile(&json, "base", diff->options->base_path, &diff->base);
	put_profile(&json, "test", diff->options->test_path, &diff->test);
	json_begin_object(&json, "totals");
	for (enum diff_class class = 0; class < DIFF_CLASSES; class ++)
		if (diff_wants(diff, class))
			json_number(&json, keys[class], diff->lists[class].count);
	json_end_object(&json);
	for (enum diff_class class = 0; class < DIFF_CLASSES; class ++)
		if (diff_wants(diff, class))
			put_list(&json, diff, class, out);
	json_end_object(&json);
}
