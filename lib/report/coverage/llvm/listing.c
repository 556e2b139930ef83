// listing.c: a source line by line with its counts, and the views that are nested below its lines.
#include "report/coverage/llvm/internal.h"

#include "model/coverage/source_path.h"

#define NUMBER_WIDTH 5
#define COUNT_WIDTH 7
#define WIDEST_PADDING 65536 // Past a line's end, where only a damaged mapping puts a marker.

// Something to show below a line. On one line they come in the order of their types.
struct inset {
	const void *item; // A function, a branch or a decision.
	uint32_t part;    // Of a function.
	enum { INSET_EXPANSION, INSET_INSTANCE, INSET_BRANCH, INSET_DECISION } type : 8;
	bool joins_previous; // Branches and decisions that follow each other share one view.
};

// A file, a function's main part, or an expansion.
struct view {
	const struct listing *listing;
	const struct source_text *text;
	size_t depth;
	bool is_whole_file;
	struct segments segments;
	VECTOR(struct inset) insets;
	VECTOR(struct sort_item) order; // Of the insets, with keys from inset_key.
};

struct view_line {
	uint32_t number;
	struct span text;
	struct line_counts counts;
};

static void put_part(const struct listing *listing, struct part_use use, size_t depth);

static const struct source_text *text_of(const struct listing *listing, struct part_use use)
{
	return &listing->texts[use.function->parts[use.part].file];
}

// Only expansions have a column.
static uint64_t inset_key(uint64_t place, struct inset inset)
{
	uint64_t column = inset.type == INSET_EXPANSION ? place_column(place) : 0;
	return (uint64_t)place_line(place) << 34 | (uint64_t)inset.type << 32 | column;
}

static uint32_t key_line(uint64_t key)
{
	return (uint32_t)(key >> 34);
}

static uint32_t key_column(uint64_t key)
{
	return (uint32_t)key;
}

static inline void add_inset(struct view *view, uint64_t place, struct inset inset)
{
	size_t count = view->insets.count;
	uint64_t key = inset_key(place, inset);
	inset.joins_previous =
		inset.type >= INSET_BRANCH && count && view->order.items[count - 1].key == key;
	*vector_push(&view->order) = (struct sort_item){key, (uint32_t)count};
	*vector_push(&view->insets) = inset;
}

static void add_expansions(struct view *view, struct part_use use)
{
	FOR_EACH_REGION (region, use) {
		if (region->kind != REGION_EXPANSION)
			continue;
		struct part_use target = {use.function, region->target};
		const struct function_part *part = &use.function->parts[target.part];
		if (part[0].first_region < part[1].first_region &&
		    text_of(view->listing, target)->is_read)
			add_inset(view, region->start,
			          (struct inset){use.function, target.part, INSET_EXPANSION});
	}
}

static void add_branches(struct view *view, struct part_use use)
{
	FOR_EACH_BRANCH (branch, use)
		add_inset(view, branch->start, (struct inset){branch, .type = INSET_BRANCH});
}

static void add_decision(struct view *view, const struct decision *decision)
{
	add_inset(view, decision->end, (struct inset){decision, .type = INSET_DECISION});
}

static void add_instances(struct view *view, const struct region_file *file)
{
	CLEANUP(vector_free) instance_list instances = {0};
	llvm_list_instances(file, &instances);
	const struct sort_item *items = instances.items;
	for (size_t i = 0; i < instances.count; i++) {
		if (!(i && items[i - 1].key == items[i].key) &&
		    !(i + 1 < instances.count && items[i + 1].key == items[i].key))
			continue;
		struct part_use use = file->uses[items[i].index];
		struct part_use first = {use.function, use.function->regions->part};
		uint64_t end = 0;
		prefetch(use.function->name.data);
		FOR_EACH_REGION (region, first)
			end = MAX(end, region->end);
		add_inset(view, end, (struct inset){use.function, use.part, INSET_INSTANCE});
	}
}

static size_t gutter_width(const struct view *view)
{
	return NUMBER_WIDTH + 1 + (view->listing->options->shows_counts ? COUNT_WIDTH + 1 : 0);
}

static void put_rule(const struct view *view)
{
	struct buffer *out = view->listing->out;
	listing_put_margin(view->listing, view->depth);
	if (view->listing->options->shows_counts)
		buffer_put_string(out, "  ------------------\n");
	else
		buffer_put_string(out, "  ----------\n");
}

// Like llvm-cov, it loses the sixth digit of a line's number.
static void put_gutter(const struct view *view, const struct view_line *line)
{
	const struct listing *listing = view->listing;
	struct buffer *out = listing->out;
	uint32_t number = line->number;
	while (number > 99999)
		number /= 10;
	char *cell = memcpy(buffer_extend(out, NUMBER_WIDTH + 1), "     |", NUMBER_WIDTH + 1);
	for (size_t at = NUMBER_WIDTH; number; number /= 10)
		cell[--at] = (char)('0' + number % 10);
	if (!listing->options->shows_counts)
		return;
	if (!line->counts.is_mapped) {
		buffer_put_string(out, "       |");
		return;
	}
	uint64_t count = line->counts.count;
	struct short_count text =
		listing_shorten(listing->options->counts_are_flags ? count > 0 : count);
	buffer_put_string(out, "       ");
	out->size -= text.size;
	if (listing->report->table.style.has_colour && line->counts.num_starts > 1)
		style_put(out, listing->report->table.style, TEXT_MAGENTA,
		          (struct span){text.text, text.size});
	else
		listing_put_short(out, text);
	buffer_put_char(out, '|');
}

static bool never_ran(const struct segment *segment, bool counts_gaps)
{
	return segment && segment->has_count && !segment->count &&
	       (counts_gaps || !segment->is_gap);
}

// marked is the column of the expansion that is shown next, or 0.
static void put_text(const struct view *view, const struct view_line *line, size_t marked)
{
	struct buffer *out = view->listing->out;
	struct text_style style = view->listing->report->table.style;
	enum text_colour colour = never_ran(line->counts.wrapped, false) ? TEXT_ON_RED : TEXT_PLAIN;
	size_t column = 1;
	for (const struct segment *segment = line->counts.begin;
	     style.has_colour && segment != line->counts.end; segment++) {
		size_t end = MAX(column, MIN(place_column(segment->place), line->text.size + 1));
		style_put(out, style, colour,
		          (struct span){line->text.data + column - 1, end - column});
		column = end;
		if (never_ran(segment, colour == TEXT_ON_RED))
			colour = TEXT_ON_RED;
		else
			colour = column == marked ? TEXT_ON_CYAN : TEXT_PLAIN;
	}
	style_put(out, style, colour, span_from(line->text, column - 1));
	buffer_put_char(out, '\n');
}

static bool has_marker(const struct view_line *line, const struct segment *segment)
{
	return segment->is_entry && segment->count != line->counts.count;
}

static void put_markers(const struct view *view, const struct view_line *line)
{
	struct buffer *out = view->listing->out;
	const struct segment *begin = line->counts.begin, *end = line->counts.end;
	end -= begin != end; // The last segment gets none.
	bool is_needed = false;
	for (const struct segment *segment = begin; segment != end; segment++)
		is_needed |= has_marker(line, segment) && segment->has_count;
	if (!is_needed)
		return;
	listing_put_margin(view->listing, view->depth);
	buffer_put_repeated(out, ' ', gutter_width(view));
	size_t next = 1;
	for (const struct segment *segment = begin; segment != end; segment++) {
		if (!has_marker(line, segment))
			continue;
		size_t column = MIN(place_column(segment->place), line->text.size + WIDEST_PADDING);
		struct short_count text = listing_shorten(segment->count);
		buffer_put_repeated(out, ' ', column - MIN(column, next));
		buffer_put_char(out, '^');
		listing_put_short(out, text);
		next = column + 1 + text.size;
	}
	buffer_put_char(out, '\n');
}

static void put_heading(const struct listing *listing, enum text_colour colour, const char *before,
                        struct span name, const char *after)
{
	struct text_style style = listing->report->table.style;
	CLEANUP(buffer_free) struct buffer slashed = {0}, clean = {0};
	if (memchr(name.data, '/', name.size) || memchr(name.data, '\\', name.size)) {
		source_path_put_clean(&clean, name);
		source_path_put_with_slashes(&slashed, buffer_span(&clean));
		name = buffer_span(&slashed);
	}
	style_begin(listing->out, style, colour);
	buffer_put_string(listing->out, before);
	style_put(listing->out, style, TEXT_PLAIN, name);
	buffer_put_string(listing->out, after);
	style_end(listing->out, style, colour);
}

void listing_put_title(const struct listing *listing, struct span name)
{
	put_heading(listing, TEXT_CYAN, "", name, ":\n");
}

static void put_instance(const struct listing *listing, struct part_use use, size_t depth)
{
	struct span name = shown_name(listing->report, use.function);
	listing_put_margin(listing, depth);
	buffer_put_char(listing->out, ' ');
	if (!use.function->regions->count) {
		put_heading(listing, TEXT_RED, "Unexecuted instantiation: ", name, "\n");
		return;
	}
	listing_put_title(listing, name);
	put_part(listing, use, depth);
}

static void put_inset(const struct view *view, const struct view_line *line, struct sort_item item,
                      bool is_first)
{
	const struct listing *listing = view->listing;
	const struct inset *inset = &view->insets.items[item.index];
	if (!inset->joins_previous)
		put_rule(view);
	switch (inset->type) {
	case INSET_EXPANSION:
		if (!is_first) {
			listing_put_margin(listing, view->depth);
			buffer_put_repeated(listing->out, ' ',
			                    gutter_width(view) + (view->depth > 0));
			put_text(view, line, key_column(item.key));
			put_rule(view);
		}
		put_part(listing, (struct part_use){inset->item, inset->part}, view->depth + 2);
		break;
	case INSET_INSTANCE:
		put_instance(listing, (struct part_use){inset->item, inset->part}, view->depth + 1);
		break;
	case INSET_BRANCH:
		listing_put_branch(listing, inset->item, view->depth + 1);
		break;
	case INSET_DECISION:
		listing_put_decision(listing, inset->item, view->depth + 1);
		break;
	}
}

static void put_line(const struct view *view, const struct view_line *line,
                     const struct sort_item *insets, size_t count)
{
	listing_put_margin(view->listing, view->depth);
	put_gutter(view, line);
	put_text(view, line, count ? key_column(insets->key) : 0);
	if (view->listing->options->shows_markers)
		put_markers(view, line);
	for (size_t i = 0; i < count; i++)
		put_inset(view, line, insets[i], !i);
	if (count)
		put_rule(view);
}

// Frees the view too.
static void put_view(struct view *view)
{
	const struct segment *segments = view->segments.list.items;
	size_t first = 1, last = view->text->lines.count, num_segments = view->segments.list.count;
	if (!view->is_whole_file) {
		first = num_segments ? MAX(1, place_line(segments->place)) : 1;
		last = num_segments ? MIN(last, place_line(segments[num_segments - 1].place)) : 0;
	}
	sort_by_key(view->order.items, view->order.count);
	const struct sort_item *insets = view->order.items;
	struct line_walk walk = line_walk_over(&view->segments);
	struct view_line line = {0};
	for (size_t number = first, begin = 0, end; number <= last; number++, begin = end) {
		line.number = (uint32_t)number;
		line.text = view->text->lines.items[number - 1];
		if (number > line.counts.last_line)
			line_walk_to(&walk, line.number, &line.counts);
		while (begin < view->insets.count && key_line(insets[begin].key) < number)
			begin++;
		for (end = begin; end < view->insets.count && key_line(insets[end].key) == number;)
			end++;
		put_line(view, &line, end > begin ? insets + begin : NULL, end - begin);
	}
	segments_free(&view->segments);
	vector_free(&view->insets);
	vector_free(&view->order);
}

static void put_part(const struct listing *listing, struct part_use use, size_t depth)
{
	const struct region_function *function = use.function;
	struct view view = {listing, text_of(listing, use), depth};
	segments_build(&view.segments, &use, 1);
	if (listing->options->shows_expansions)
		add_expansions(&view, use);
	if (listing->options->branches)
		add_branches(&view, use);
	if (listing->options->shows_mcdc && part_is_main(use))
		for (size_t i = 0; i < function->num_decisions; i++)
			if (function->decisions[i].part == use.part)
				add_decision(&view, &function->decisions[i]);
	put_view(&view);
}

void listing_put_function(const struct listing *listing, const struct region_function *function)
{
	put_part(listing, (struct part_use){function, function->main_part}, 0);
}

void listing_put_file(const struct listing *listing, const struct region_file *file)
{
	const struct llvm_show_options *options = listing->options;
	struct view view = {listing, text_of(listing, *file->uses), .is_whole_file = true};
	segments_build(&view.segments, file->uses, file->num_uses);
	if (options->shows_instantiations)
		add_instances(&view, file);
	FOR_EACH_USE (use, file)
		if (options->shows_expansions && part_is_main(*use))
			add_expansions(&view, *use);
	FOR_EACH_USE (use, file) {
		prefetch_uses(use, file->uses + file->num_uses);
		if (options->branches)
			add_branches(&view, *use);
	}
	FOR_EACH_USE (use, file) {
		const struct decision *decision;
		for (size_t next = 0;
		     options->shows_mcdc && (decision = next_decision(file, use, &next));)
			add_decision(&view, decision);
	}
	put_view(&view);
}
