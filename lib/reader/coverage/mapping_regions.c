// mapping_regions.c: decodes the regions of a function, and works out their counts.
#include "reader/coverage/mapping_internal.h"

#define GAP_BIT (UINT32_C(1) << 31)
#define MOST_PARTS (UINT32_C(1) << 30)

// A counter is a tag in two bits, and an index above them.
enum tag { TAG_ZERO, TAG_COUNTER, TAG_DIFFERENCE, TAG_SUM };

// The head of a region without a counter of its own holds one of these from bit 3 on, or else
// has this bit, and its target from bit 3 on.
enum stored_kind {
	STORED_CODE = 0,
	STORED_SKIPPED = 2,
	STORED_BRANCH = 4,
	STORED_DECISION,
	STORED_CONDITION,
};
#define EXPANSION_BIT 4

// Whether it adds or subtracts is said by the counter that refers to it.
struct expression {
	uint32_t operands[2];
	enum { UNSEEN, STARTED, EVALUATED } state;
	uint64_t values[2];
};

// The first stored region of a part, which may be a branch. An expansion takes its count.
struct part_head {
	bool is_region;
	uint64_t count; // Otherwise.
};

struct decoding {
	struct mapping_decoder *decoder;
	struct cursor c;
	const struct mapping_counts *counts;
	struct region_function *function;
	struct mapping_findings *findings;
};

static bool refuse(struct decoding *d, const char *cause)
{
	return error_set(d->c.err, ERROR_MALFORMED, "%s", cause);
}

static uint32_t read_odd_number(struct decoding *d)
{
	uint64_t number = cursor_uleb(&d->c, "its regions");
	if (number > UINT32_MAX)
		refuse(d, "a number is too large");
	return (uint32_t)number;
}

// Without a branch on the length: end columns of one byte and of five alternate at random.
static inline uint32_t read_any_number(struct decoding *d)
{
	uint64_t bytes = load_u64(d->c.data + d->c.pos, HOST_IS_BIG_ENDIAN);
	uint64_t ends = ~bytes & UINT64_C(0x8080808080);
	size_t size = (size_t)__builtin_ctzll(ends | UINT64_C(1) << 63) / 8 + 1;
	bytes &= ends ^ (ends - 1);
	if (size > cursor_left(&d->c) || bytes >> 36 || !ends)
		return read_odd_number(d);
	d->c.pos += size;
	return (uint32_t)((bytes & 0x7f) | (bytes >> 1 & 0x3f80) | (bytes >> 2 & 0x1fc000) |
	                  (bytes >> 3 & 0xfe00000) | (bytes >> 4 & 0xf0000000));
}

// For fields that are nearly always below 128.
static inline uint32_t read_number(struct decoding *d)
{
	uint8_t byte = d->c.data[d->c.pos];
	if (byte >= 0x80 || !cursor_left(&d->c))
		return read_any_number(d);
	d->c.pos++;
	return byte;
}

// Each item takes a byte at least.
static uint32_t read_length(struct decoding *d)
{
	uint32_t length = read_number(d);
	if (length > cursor_left(&d->c))
		refuse(d, "a list is longer than the record");
	return cursor_ok(&d->c) ? length : 0;
}

static inline uint32_t check_counter(struct decoding *d, uint32_t counter)
{
	if ((counter & 3) < TAG_DIFFERENCE || counter >> 2 < d->decoder->expressions.count)
		return counter;
	refuse(d, "an expression's index is out of range");
	return TAG_ZERO;
}

static void read_expressions(struct decoding *d)
{
	size_t count = read_length(d);
	vector_reserve(&d->decoder->expressions, count);
	d->decoder->expressions.count = count;
	for (size_t i = 0; i < count; i++) {
		struct expression *expression = &d->decoder->expressions.items[i];
		expression->operands[0] = check_counter(d, read_number(d));
		expression->operands[1] = check_counter(d, read_number(d));
		expression->state = UNSEEN;
	}
}

// The counter's expression, if it has one that is still to be evaluated.
static inline struct expression *pending(const struct decoding *d, uint32_t counter)
{
	if ((counter & 3) < TAG_DIFFERENCE)
		return NULL;
	struct expression *expression = &d->decoder->expressions.items[counter >> 2];
	return expression->state == EVALUATED ? NULL : expression;
}

// Counts that threads have raced on may wrap below zero.
static inline uint64_t known_value(struct decoding *d, uint32_t counter)
{
	uint32_t index = counter >> 2;
	if ((counter & 3) >= TAG_DIFFERENCE) {
		const uint64_t *values = d->decoder->expressions.items[index].values;
		return (counter & 3) == TAG_SUM ? values[0] + values[1] : values[0] - values[1];
	}
	if ((counter & 3) == TAG_ZERO || !d->counts->counters)
		return 0;
	if (index < d->counts->num_counters)
		return d->counts->counters[index];
	d->findings->lacks_counter = true;
	return 0;
}

// With a stack of its own, since a long switch makes a chain of thousands.
static bool evaluate(struct decoding *d, uint32_t counter)
{
	struct mapping_decoder *decoder = d->decoder;
	decoder->stack.count = 0;
	*vector_push(&decoder->stack) = counter;
	while (decoder->stack.count) {
		struct expression *top = pending(d, decoder->stack.items[decoder->stack.count - 1]);
		top->state = STARTED;
		uint32_t operand = top->operands[pending(d, top->operands[0]) ? 0 : 1];
		const struct expression *inner = pending(d, operand);
		if (inner && inner->state == STARTED)
			return refuse(d, "an expression depends on itself");
		if (inner) {
			*vector_push(&decoder->stack) = operand;
			continue;
		}
		top->values[0] = known_value(d, top->operands[0]);
		top->values[1] = known_value(d, top->operands[1]);
		top->state = EVALUATED;
		decoder->stack.count--;
	}
	return true;
}

static inline uint64_t count_of(struct decoding *d, uint32_t counter)
{
	counter = check_counter(d, counter);
	d->findings->has_counters |= (counter & 3) != TAG_ZERO;
	return !pending(d, counter) || evaluate(d, counter) ? known_value(d, counter) : 0;
}

// *line is where the region before it starts. Tells whether the region is marked as a gap.
static inline bool read_range(struct decoding *d, uint64_t *line, uint64_t *start, uint64_t *end)
{
	*line += read_number(d);
	uint32_t column = read_number(d);
	uint64_t end_line = *line + read_number(d);
	uint32_t end_field = read_any_number(d), end_column = end_field & ~GAP_BIT;
	if (!column && !end_column) { // Whole lines.
		column = 1;
		end_column = UINT32_MAX;
	}
	*start = place_at((uint32_t)*line, column);
	*end = place_at((uint32_t)end_line, end_column);
	if (end_line > REGION_LINE_LIMIT)
		error_set(d->c.err, ERROR_UNSUPPORTED, "a region lies past the limit of %d lines",
		          REGION_LINE_LIMIT);
	else if (*end < *start)
		refuse(d, "a region ends before it starts");
	return end_field & GAP_BIT;
}

static void read_branch(struct decoding *d, uint32_t part, uint64_t *line, bool is_condition)
{
	struct region_branch *branch = vector_push(&d->decoder->branches);
	*branch = (struct region_branch){.part = part, .is_condition = is_condition};
	for (size_t side = 0; side < SIDES; side++) {
		uint32_t counter = read_number(d);
		branch->folded[side] = (counter & 3) == TAG_ZERO;
		branch->counts[side] = count_of(d, counter);
	}
	if (!is_condition) {
		read_range(d, line, &branch->start, &branch->end);
		return;
	}
	struct decision_event *event = vector_push(&d->decoder->events);
	*event = (struct decision_event){EVENT_CONDITION, .part = part};
	event->is_constant = branch->folded[IF_TRUE] || branch->folded[IF_FALSE];
	event->id = read_number(d) - 1;
	event->next_ids[IF_TRUE] = read_number(d) - 1;
	event->next_ids[IF_FALSE] = read_number(d) - 1;
	read_range(d, line, &event->start, &event->end);
	branch->start = event->start;
	branch->end = event->end;
}

static void read_decision(struct decoding *d, uint32_t part, uint64_t *line)
{
	struct decision_event *event = vector_push(&d->decoder->events);
	*event = (struct decision_event){EVENT_DECISION, .part = part};
	event->bitmap_index = read_number(d);
	event->size = read_number(d);
	read_range(d, line, &event->start, &event->end);
}

static void read_expansion(struct decoding *d, uint32_t part, uint64_t *line, uint32_t target)
{
	struct function_part *parts = d->function->parts;
	if (target >= d->function->num_parts || parts[target].expanded_by != NOT_EXPANDED) {
		refuse(d, "an expansion names a file id that is out of range or taken");
		return;
	}
	parts[target].expanded_by = (uint32_t)d->decoder->regions.count;
	struct region *region = vector_push(&d->decoder->regions);
	*region = (struct region){
		.part = part, .target = target & (MOST_PARTS - 1), .kind = REGION_EXPANSION};
	read_range(d, line, &region->start, &region->end);
	if (d->decoder->events.count)
		*vector_push(&d->decoder->events) = (struct decision_event){
			EVENT_EXPANSION, region->start, region->end, part, target};
}

static void read_region(struct decoding *d, uint32_t part, uint64_t *line)
{
	uint32_t head = read_number(d);
	uint32_t kind = (head & 3) == TAG_ZERO ? head >> 3 : STORED_CODE;
	if ((head & 7) == EXPANSION_BIT) {
		read_expansion(d, part, line, head >> 3);
	} else if (kind == STORED_CODE || kind == STORED_SKIPPED) {
		struct region *region = vector_push(&d->decoder->regions);
		*region = (struct region){.count = count_of(d, head), .part = part};
		if (read_range(d, line, &region->start, &region->end))
			region->kind = REGION_GAP;
		else if (kind == STORED_SKIPPED)
			region->kind = REGION_SKIPPED;
	} else if (kind == STORED_BRANCH || kind == STORED_CONDITION) {
		read_branch(d, part, line, kind == STORED_CONDITION);
	} else if (kind == STORED_DECISION) {
		read_decision(d, part, line);
	} else {
		refuse(d, "a region is of an unknown kind");
	}
}

// Gives each expansion below the part the count of its first region. Returns how many parts it met.
static size_t count_expansions(struct decoding *d, uint32_t part, size_t depth)
{
	const struct function_part *parts = d->function->parts;
	struct region *regions = d->function->regions;
	size_t met = 1;
	if (depth > EXPANSION_DEPTH_LIMIT)
		return error_set(d->c.err, ERROR_UNSUPPORTED,
		                 "its macros and includes nest deeper than the limit of %d",
		                 EXPANSION_DEPTH_LIMIT);
	for (uint32_t i = parts[part].first_region; i < parts[part + 1].first_region; i++) {
		if (regions[i].kind != REGION_EXPANSION)
			continue;
		uint32_t target = regions[i].target;
		met += count_expansions(d, target, depth + 1);
		const struct part_head *head = &d->decoder->heads.items[target];
		regions[i].count =
			head->is_region ? regions[parts[target].first_region].count : head->count;
	}
	return met;
}

// No part is expanded twice, so those that no walk from an outermost part meets form a cycle.
static bool link_parts(struct decoding *d)
{
	struct region_function *function = d->function;
	size_t met = 0;
	for (uint32_t part = function->num_parts; part--;) {
		if (function->parts[part].expanded_by != NOT_EXPANDED)
			continue;
		function->main_part = part;
		met += function->num_parts > 1 ? count_expansions(d, part, 0) : 1;
	}
	return met == function->num_parts || refuse(d, "an expansion contains itself");
}

// Returns how many regions of any kind it has.
static size_t read_part(struct decoding *d, uint32_t index)
{
	struct mapping_decoder *decoder = d->decoder;
	struct function_part *part = &d->function->parts[index];
	struct part_head head = {0};
	uint32_t count = read_length(d);
	uint64_t line = 0;
	for (uint32_t i = 0; i < count && cursor_ok(&d->c); i++) {
		read_region(d, index, &line);
		if (!i && decoder->branches.count > part->first_branch)
			head.count = decoder->branches.items[part->first_branch].counts[IF_TRUE];
		else if (!i)
			head.is_region = decoder->regions.count > part->first_region;
	}
	*vector_push(&decoder->heads) = head;
	part[1].first_region = (uint32_t)decoder->regions.count;
	part[1].first_branch = (uint32_t)decoder->branches.count;
	return count;
}

static void read_parts(struct decoding *d)
{
	struct mapping_decoder *decoder = d->decoder;
	decoder->regions.count = decoder->branches.count = 0;
	decoder->events.count = decoder->heads.count = 0;
	size_t count = 0;
	for (uint32_t part = 0; part < d->function->num_parts; part++)
		count += read_part(d, part);
	d->findings->is_one_region = count == 1;
}

static bool decode(struct decoding *d, const struct mapping_record *record)
{
	struct mapping_decoder *decoder = d->decoder;
	struct arena *arena = &decoder->arena;
	struct region_function *function = d->function;
	*function = (struct region_function){record->name, .num_parts = record->num_files};
	function->parts =
		ARENA_ZEROED(&decoder->parts, struct function_part, record->num_files + (size_t)1);
	for (uint32_t i = 0; i < record->num_files; i++)
		function->parts[i] =
			(struct function_part){record->files[i], .expanded_by = NOT_EXPANDED};
	read_expressions(d);
	read_parts(d);
	if (!decoder->regions.count)
		refuse(d, "it has no regions");
	if (!cursor_ok(&d->c))
		return false;
	function->regions = arena_copy(arena, decoder->regions.items, decoder->regions.count,
	                               sizeof(struct region));
	function->branches = arena_copy(arena, decoder->branches.items, decoder->branches.count,
	                                sizeof(struct region_branch));
	return link_parts(d) && (!decoder->events.count ||
	                         mapping_decide(decoder->events.items, decoder->events.count,
	                                        d->counts, function, arena, d->c.err));
}

bool mapping_decode(struct mapping_decoder *decoder, const struct mapping_record *record,
                    const struct mapping_counts *counts, struct region_function *function,
                    struct mapping_findings *findings, struct error *err)
{
	struct decoding d = {decoder, cursor_over(record->regions, err), counts, function,
	                     findings};
	*findings = (struct mapping_findings){0};
	if (!record->name.size)
		return refuse(&d, "its coverage mapping is damaged: a function's name is missing");
	if (decode(&d, record))
		return true;
	struct error fault = *err; // Its offset is into a copy.
	*err = (struct error){0};
	return error_set(
		err, fault.code, "the coverage mapping of %.*s %s: %s", SPAN_ARG(record->name),
		fault.code == ERROR_MALFORMED ? "is damaged" : "cannot be read", fault.cause);
}

void mapping_decoder_hand_over(struct mapping_decoder *decoder, struct arena *arena)
{
	arena_adopt(arena, &decoder->arena);
	arena_adopt(arena, &decoder->parts);
}

void mapping_decoder_free(struct mapping_decoder *decoder)
{
	arena_free(&decoder->arena);
	arena_free(&decoder->parts);
	vector_free(&decoder->expressions);
	vector_free(&decoder->stack);
	vector_free(&decoder->regions);
	vector_free(&decoder->branches);
	vector_free(&decoder->events);
	vector_free(&decoder->heads);
}
