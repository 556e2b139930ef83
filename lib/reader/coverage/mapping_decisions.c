// mapping_decisions.c: MC/DC. Finds the conditions of each decision, reads from the profile's
// bitmap which paths through them ran, and pairs those paths.
#include "reader/coverage/mapping_internal.h"

#include "algo/sort.h"

#define NONE UINT32_MAX
#define MOST_PATHS (UINT64_C(1) << 31) // A bitmap index has 31 bits.
#define OLD_MOST_CONDITIONS 30

// One outcome of a condition. The number of a path is the sum of its edges' offsets.
struct edge {
	uint32_t from, side;
	uint64_t offset;
	const struct edge *earlier; // Into the same condition, with a lower offset.
};

struct condition {
	const struct decision_event *event; // NULL until it is found.
	uint32_t position;                  // Among the decision's conditions, as they are shown.
	uint32_t edges_to_come;
	uint64_t num_paths; // That lead to it.
	const struct edge *latest_in;
	struct edge out[SIDES];
};

struct graph {
	const struct decision_event *event;
	struct condition *conditions;  // By id.
	uint32_t num_found, num_later; // The later ones are all but id 0.
	const struct edge **exits;     // By offset.
	size_t num_exits;
	uint64_t num_paths;
};

struct deciding {
	const struct mapping_counts *counts;
	struct arena *arena, scratch;
	VECTOR(struct graph *) open; // Of the current part.
	struct graph **owners;       // For each part, the decision whose text expands it, or NULL.
	VECTOR(struct decision) decisions;
	struct error *err;
};

static bool refuse(struct deciding *d)
{
	return error_set(d->err, ERROR_MALFORMED, "the conditions of a decision do not connect");
}

// The compiler numbers the paths so, and sets the bit of each one that runs.
static bool number_paths(struct deciding *d, struct graph *graph)
{
	uint32_t size = graph->event->size;
	struct condition *conditions = graph->conditions;
	for (uint32_t i = 0; i < size * SIDES; i++) {
		uint32_t next = conditions[i / SIDES].event->next_ids[i % SIDES];
		if (next != DECISION_ENDS && (!next || next >= size))
			return refuse(d);
		if (next != DECISION_ENDS)
			conditions[next].edges_to_come++;
	}
	uint32_t *queue = ARENA_ZEROED(&d->scratch, uint32_t, size), queued = 1;
	struct sort_item *exits = ARENA_ARRAY(&d->scratch, struct sort_item, size * (size_t)SIDES);
	conditions[0].num_paths = 1;
	for (uint32_t i = 0; i < queued * SIDES; i++) {
		uint32_t id = queue[i / SIDES], side = i % SIDES ? IF_TRUE : IF_FALSE;
		struct condition *from = &conditions[id];
		uint32_t next = from->event->next_ids[side];
		from->out[side] = (struct edge){id, side};
		if (next == DECISION_ENDS) {
			exits[graph->num_exits++] =
				(struct sort_item){~from->num_paths, id * SIDES + side};
			continue;
		}
		struct condition *to = &conditions[next];
		from->out[side].offset = to->num_paths;
		from->out[side].earlier = to->latest_in;
		to->latest_in = &from->out[side];
		to->num_paths = MIN(to->num_paths + from->num_paths, MOST_PATHS);
		if (!--to->edges_to_come)
			queue[queued++] = next;
	}
	sort_by_key(exits, graph->num_exits);
	graph->exits = ARENA_ARRAY(&d->scratch, const struct edge *, graph->num_exits);
	for (size_t i = 0; i < graph->num_exits; i++) {
		struct condition *from = &conditions[exits[i].index / SIDES];
		struct edge *edge = &from->out[exits[i].index % SIDES];
		edge->offset = graph->num_paths;
		graph->exits[i] = edge;
		graph->num_paths += from->num_paths;
	}
	return (queued == size && graph->num_paths < MOST_PATHS) || refuse(d);
}

static const struct edge *exit_of(const struct graph *graph, uint64_t path)
{
	size_t low = 0, high = graph->num_exits;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		if (graph->exits[middle]->offset <= path)
			low = middle;
		else
			high = middle;
	}
	return graph->exits[low];
}

// Walks the path backwards.
static void spell_vector(const struct graph *graph, uint64_t path, uint8_t *values)
{
	memset(values, CONDITION_SKIPPED, graph->event->size);
	for (const struct edge *edge = exit_of(graph, path); edge;) {
		const struct condition *from = &graph->conditions[edge->from];
		values[from->position] = edge->side == IF_TRUE ? CONDITION_TRUE : CONDITION_FALSE;
		path -= edge->offset;
		for (edge = from->latest_in; edge && edge->offset > path;)
			edge = edge->earlier;
	}
}

// The path on which exactly the conditions with these bits are true, or MOST_PATHS.
static uint64_t path_of_values(const struct graph *graph, uint64_t values)
{
	uint64_t path = 0, seen = 0;
	for (uint32_t id = 0; id != DECISION_ENDS;) {
		uint64_t bit = values & UINT64_C(1) << id;
		size_t side = bit ? IF_TRUE : IF_FALSE;
		seen |= bit;
		path += graph->conditions[id].out[side].offset;
		id = graph->conditions[id].event->next_ids[side];
	}
	return seen == values ? path : MOST_PATHS;
}

typedef VECTOR(struct sort_item) path_list;

// By result, false first, and then by number. The index of each item is its path.
static void list_executed(const struct graph *graph, const struct mapping_counts *counts,
                          path_list *paths)
{
	const struct decision_event *event = graph->event;
	uint64_t first = event->bitmap_index - graph->num_paths, size = graph->num_paths;
	if (counts->has_old_bitmap) {
		first = (uint64_t)event->bitmap_index * 8;
		size = event->size <= OLD_MOST_CONDITIONS ? UINT64_C(1) << event->size : 0;
	}
	for (uint64_t bit = first; bit - first < size && bit / 8 < counts->bitmap.size; bit++) {
		if (!((uint8_t)counts->bitmap.data[bit / 8] >> bit % 8 & 1))
			continue;
		uint64_t path =
			counts->has_old_bitmap ? path_of_values(graph, bit - first) : bit - first;
		if (path == MOST_PATHS)
			continue;
		uint64_t result = exit_of(graph, path)->side == IF_TRUE;
		*vector_push(paths) =
			(struct sort_item){result * MOST_PATHS + path, (uint32_t)path};
		if (paths->count > DECISION_VECTOR_LIMIT)
			return;
	}
	sort_by_key(paths->items, paths->count);
}

// The one condition that both vectors evaluate and that differs, or NONE.
static uint32_t sole_difference(const uint8_t *a, const uint8_t *b, uint32_t size)
{
	uint32_t found = NONE;
	for (uint32_t i = 0; i < size; i++) {
		if (a[i] + b[i] != CONDITION_FALSE + CONDITION_TRUE)
			continue;
		if (found != NONE)
			return NONE;
		found = i;
	}
	return found;
}

static void find_pairs(struct decision *decision)
{
	uint32_t size = decision->num_conditions, unpaired = size;
	for (uint32_t t = decision->num_false_vectors; t < decision->num_vectors && unpaired; t++) {
		for (uint32_t f = 0; f < decision->num_false_vectors; f++) {
			uint32_t index =
				sole_difference(decision->vectors + (size_t)t * size,
			                        decision->vectors + (size_t)f * size, size);
			if (index == NONE || decision->conditions[index].has_pair)
				continue;
			decision->conditions[index].has_pair = true;
			decision->conditions[index].false_vector = f;
			decision->conditions[index].true_vector = t;
			unpaired--;
		}
	}
}

static bool close_decision(struct deciding *d, struct graph *graph)
{
	const struct decision_event *event = graph->event;
	CLEANUP(vector_free) path_list paths = {0};
	if (!number_paths(d, graph))
		return false;
	list_executed(graph, d->counts, &paths);
	if (paths.count > DECISION_VECTOR_LIMIT)
		return error_set(d->err, ERROR_UNSUPPORTED,
		                 "a decision ran in more ways than the limit of %d",
		                 DECISION_VECTOR_LIMIT);
	struct decision *decision = vector_push(&d->decisions);
	*decision = (struct decision){
		event->start,
		event->end,
		event->part,
		event->size,
		(uint32_t)paths.count,
		.conditions = ARENA_ARRAY(d->arena, struct decision_condition, event->size),
		.vectors = arena_alloc(d->arena, paths.count, event->size)};
	for (uint32_t id = 0; id < event->size; id++) {
		const struct condition *condition = &graph->conditions[id];
		decision->conditions[condition->position] = (struct decision_condition){
			condition->event->start, condition->event->is_constant};
	}
	for (size_t i = 0; i < paths.count; i++) {
		spell_vector(graph, paths.items[i].index, decision->vectors + i * event->size);
		decision->num_false_vectors += paths.items[i].key < MOST_PATHS;
	}
	find_pairs(decision);
	return true;
}

static bool has_room(const struct graph *graph, const struct decision_event *event)
{
	if (event->kind == EVENT_EXPANSION)
		return graph->num_found < graph->event->size;
	return event->id < graph->event->size && !graph->conditions[event->id].event;
}

// The latest open decision that the event lies in and that has room for it. Decisions may nest.
static struct graph *find_owner(struct deciding *d, const struct decision_event *event)
{
	for (size_t i = d->open.count; i--;) {
		struct graph *graph = d->open.items[i];
		if (graph->event->start <= event->start && event->end <= graph->event->end &&
		    has_room(graph, event))
			return graph;
	}
	struct graph *outer = d->owners[event->part];
	return outer && has_room(outer, event) ? outer : NULL;
}

// Lines ascend within a part, so nothing more can lie in a decision that ended on an earlier one.
static void forget_passed(struct deciding *d, const struct decision_event *event)
{
	for (; d->open.count; d->open.count--) {
		const struct graph *graph = d->open.items[d->open.count - 1];
		if (graph->event->part == event->part && graph->num_found < graph->event->size &&
		    place_line(graph->event->end) >= place_line(event->start))
			return;
	}
}

static void take_member(struct deciding *d, const struct decision_event *event)
{
	struct graph *graph = find_owner(d, event);
	if (graph && event->kind == EVENT_EXPANSION) {
		d->owners[event->target] = graph;
	} else if (graph) {
		graph->conditions[event->id].event = event;
		graph->conditions[event->id].position = event->id ? ++graph->num_later : 0;
		if (++graph->num_found == graph->event->size)
			close_decision(d, graph);
	}
}

bool mapping_decide(const struct decision_event *events, size_t count,
                    const struct mapping_counts *counts, struct region_function *function,
                    struct arena *arena, struct error *err)
{
	struct deciding d = {.counts = counts, .arena = arena, .err = err};
	d.owners = ARENA_ZEROED(&d.scratch, struct graph *, function->num_parts);
	size_t unclaimed = count; // Each condition is an event, so larger decisions never close.
	for (const struct decision_event *event = events; event < events + count && !err->code;
	     event++) {
		forget_passed(&d, event);
		if (event->kind != EVENT_DECISION) {
			take_member(&d, event);
		} else if (!event->size || event->size > unclaimed) {
			refuse(&d);
		} else {
			unclaimed -= event->size;
			struct graph *graph = ARENA_ZEROED(&d.scratch, struct graph, 1);
			graph->event = event;
			graph->conditions = ARENA_ZEROED(&d.scratch, struct condition, event->size);
			*vector_push(&d.open) = graph;
		}
	}
	function->num_decisions = (uint32_t)d.decisions.count;
	function->decisions =
		arena_copy(arena, d.decisions.items, d.decisions.count, sizeof(struct decision));
	vector_free(&d.decisions);
	vector_free(&d.open);
	arena_free(&d.scratch);
	return !err->code;
}
