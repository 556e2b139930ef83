#include "reader/perf/internal.h"

#include "algo/sort.h"

// Where the count of the code changes, and where the functions that ran begin and end.
struct step {
	uint64_t address;
	uint64_t count; // Added modulo 2^64.
	int functions;
};

struct placer {
	struct symbolizer *symbolizer;
	struct sample_profile *profile;
	struct perf_account *account;
	struct tree tree;
	VECTOR(struct step) steps;
	struct table bodies; // Those that ran.
	bool has_gcc_code, has_other_code, has_source;
	struct error *err;
};

// A line in the tree, or in a callee that is inlined there.
struct place {
	uint32_t function;
	uint64_t location;
	uint32_t copies; // How many rounds of a loop the code does at once.
};

// clang packs several numbers into a discriminator, of 1, 7 or 14 bits each.
static uint32_t take_packed_number(uint32_t *packed)
{
	uint32_t bits = *packed;
	if (bits & 1) {
		*packed >>= 1;
		return 0;
	}
	bool is_long = bits & 0x40;
	*packed >>= is_long ? 14 : 7;
	return (bits >> 1 & 0x1f) | (is_long ? bits >> 2 & 0xfe0 : 0);
}

static void locate(const struct placer *placer, const struct code_spot *spot,
                   const struct code_frame *frame, struct place *place)
{
	// GCC numbers its discriminators after it has read the profile, so it cannot use them.
	uint32_t discriminator = spot->body->is_from_gcc ? 0 : frame->discriminator, copies = 1;
	if (!placer->profile->traits.flow_sensitive) {
		uint32_t packed = discriminator;
		discriminator = take_packed_number(&packed);
		copies = take_packed_number(&packed);
	}
	place->location = sample_location(
		(frame->line - frame->function->first_line) & SAMPLE_LINE_LIMIT, discriminator);
	place->copies = MAX(copies, 1);
}

static const struct sample_name *name_of(const struct placer *placer,
                                         const struct code_frame *frame)
{
	return sample_names_intern(placer->profile->names, frame->function->name);
}

static uint32_t function_node(struct placer *placer, uint32_t parent, uint64_t location,
                              const struct code_frame *frame)
{
	return perf_tree_intern(&placer->tree,
	                        (struct tree_node){parent, true, location, name_of(placer, frame)});
}

static struct place place_of(struct placer *placer, const struct code_spot *spot)
{
	struct place place = {NO_NODE};
	for (size_t i = spot->num_frames; i--;) {
		place.function =
			function_node(placer, place.function, place.location, &spot->frames[i]);
		locate(placer, spot, &spot->frames[i], &place);
		placer->has_source |= spot->frames[i].line > 0;
	}
	*(spot->body->is_from_gcc ? &placer->has_gcc_code : &placer->has_other_code) = true;
	return place;
}

// The node of the line, or with a name, of a target there. It is valid until the next is added.
static struct tree_node *count_at(struct placer *placer, struct place place,
                                  const struct sample_name *target)
{
	uint64_t key = sample_place(place.location, target ? SAMPLE_TARGET : SAMPLE_LINE);
	uint32_t index = perf_tree_intern(&placer->tree,
	                                  (struct tree_node){place.function, false, key, target});
	return &placer->tree.nodes.items[index];
}

static void add_to_totals(struct placer *placer, struct place place, uint64_t count,
                          uint64_t weight)
{
	struct tree_node *nodes = placer->tree.nodes.items;
	for (uint32_t at = place.function; at != NO_NODE; at = nodes[at].parent)
		nodes[at].value =
			saturating_add(nodes[at].value, count, weight, UINT64_MAX, &(bool){false});
}

// Lines count from a function's first, which clang's -gline-tables-only leaves out.
static bool has_place(const struct code_spot *spot)
{
	for (size_t i = 0; i < spot->num_frames; i++) {
		const struct code_frame *frame = &spot->frames[i];
		if (!frame->function->name.size ||
		    (frame->line && !frame->function->first_line && !spot->body->is_from_gcc))
			return false;
	}
	return spot->num_frames;
}

// An offset in the binary's file, as an address and as source.
struct instruction {
	uint64_t address;
	struct span code;             // To the end of its segment.
	const struct code_spot *spot; // NULL unless it has a place.
};

static struct instruction instruction_at(const struct placer *placer, uint32_t offset)
{
	const struct elf_file *file = symbolizer_file(placer->symbolizer);
	for (size_t i = 0; i < file->code.count; i++) {
		const struct code_segment *segment = &file->code.items[i];
		uint64_t distance = offset - segment->offset;
		if (distance >= segment->bytes.size)
			continue;
		uint64_t address = segment->address + distance;
		const struct code_spot *spot =
			symbolizer_look_up(placer->symbolizer, address, placer->err);
		placer->account->has_doubtful_lines |= spot && spot->is_doubtful;
		return (struct instruction){address, span_from(segment->bytes, (size_t)distance),
		                            spot && has_place(spot) ? spot : NULL};
	}
	return (struct instruction){0};
}

// This and place_range say whether the count had a place.
static bool place_address(struct placer *placer, const struct pair_count *samples)
{
	const struct code_spot *spot = instruction_at(placer, samples->from).spot;
	if (!spot)
		return false;
	struct place place = place_of(placer, spot);
	count_at(placer, place, NULL)->value += samples->count;
	add_to_totals(placer, place, samples->count, 1);
	return true;
}

static void add_steps(struct placer *placer, struct code_range range, uint64_t count, int functions)
{
	*vector_push(&placer->steps) = (struct step){range.begin, count, functions};
	*vector_push(&placer->steps) = (struct step){range.end, -count, -functions};
}

// An interrupt or a lost record can make a range run backwards, or out of its function.
static bool place_range(struct placer *placer, const struct pair_count *range)
{
	struct instruction first = instruction_at(placer, range->from);
	struct instruction last = instruction_at(placer, range->to);
	if (!first.spot || !last.spot || first.address > last.address)
		return false;
	const struct code_body *body = first.spot->body;
	const struct code_range *part = body->ranges, *end = part + body->num_ranges;
	while (part < end && (first.address < part->begin || last.address >= part->end))
		part++;
	if (part == end)
		return false;
	uint64_t size = perf_branch_size(symbolizer_file(placer->symbolizer)->machine, last.code);
	size = MIN(size, part->end - last.address);
	add_steps(placer, (struct code_range){first.address, last.address + size}, range->count, 0);
	uint32_t known = (uint32_t)placer->bodies.count;
	if (table_intern(&placer->bodies, (uintptr_t)body, known) == known)
		for (part = body->ranges; part < end; part++)
			add_steps(placer, *part, 0, 1);
	return true;
}

// A branch to a function's first address is a call of it, a tail call too.
static void place_branch(struct placer *placer, const struct pair_count *branch)
{
	struct instruction target = instruction_at(placer, branch->to);
	if (!target.spot || target.address != target.spot->body->ranges->begin)
		return;
	const struct code_frame *callee = &target.spot->frames[target.spot->num_frames - 1];
	uint32_t root = function_node(placer, NO_NODE, 0, callee);
	placer->tree.nodes.items[root].calls += branch->count;
	const struct code_spot *source = instruction_at(placer, branch->from).spot;
	if (!source)
		return;
	struct place place = place_of(placer, source);
	count_at(placer, place, name_of(placer, callee))->value += branch->count;
	count_at(placer, place, NULL)->calls += branch->count;
}

// A line ran as often as its busiest instruction, and each byte adds to the totals.
static void place_code(struct placer *placer, struct code_range code, uint64_t count)
{
	while (code.begin < code.end) {
		const struct code_spot *spot =
			symbolizer_look_up(placer->symbolizer, code.begin, placer->err);
		uint64_t end = spot ? MIN(spot->end, code.end) : code.end;
		if (spot && has_place(spot)) {
			struct place place = place_of(placer, spot);
			struct tree_node *line = count_at(placer, place, NULL);
			line->value = MAX(line->value, count * place.copies);
			add_to_totals(placer, place, count, end - code.begin);
		}
		code.begin = end;
	}
}

static int step_order(const void *a, const void *b)
{
	return compare_u64(((const struct step *)a)->address, ((const struct step *)b)->address);
}

// It takes in all of each function that ran, since a count of 0 tells the compiler something too.
static void place_steps(struct placer *placer)
{
	struct step *steps = placer->steps.items, sum = {0};
	STABLE_SORT(steps, placer->steps.count, step_order);
	for (size_t i = 0; i < placer->steps.count; i++) {
		if (sum.functions)
			place_code(placer, (struct code_range){sum.address, steps[i].address},
			           sum.count);
		sum = (struct step){steps[i].address, sum.count + steps[i].count,
		                    sum.functions + steps[i].functions};
	}
}

static void place_all(struct placer *placer, const struct pair_counts *counts,
                      bool (*place)(struct placer *placer, const struct pair_count *pair))
{
	for (size_t i = 0; i < counts->list.count; i++) {
		const struct pair_count *pair = &counts->list.items[i];
		placer->account->counted += pair->count;
		placer->account->unplaced += place(placer, pair) ? 0 : pair->count;
	}
}

bool perf_place_counts(const struct perf_tally *tally, struct symbolizer *symbolizer,
                       struct sample_profile *profile, struct perf_account *account,
                       struct error *err)
{
	struct placer placer = {symbolizer, profile, account, .err = err};
	place_all(&placer, &tally->addresses, place_address);
	place_all(&placer, &tally->ranges, place_range);
	place_steps(&placer);
	for (size_t i = 0; i < tally->branches.list.count; i++)
		place_branch(&placer, &tally->branches.list.items[i]);
	perf_tree_to_profile(&placer.tree, profile);
	// Addresses tell of no calls, and GCC takes a function without any for one that never runs.
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_function *function = &profile->roots.items[i].function;
		if (!function->head && (!account->has_branches || placer.has_gcc_code))
			function->head = sample_entries(function, false);
	}
	// Code of line 0 needs no first line, so it has a place even where nothing else does.
	if (!placer.has_source)
		account->unplaced = account->counted;
	account->is_for_gcc = !placer.has_other_code;
	perf_tree_free(&placer.tree);
	vector_free(&placer.steps);
	table_free(&placer.bodies);
	return !err->code;
}
