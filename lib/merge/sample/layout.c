// Converts the layout: flattens inline trees and contexts, or nests contexts as inline trees.
#include "merge/sample/sample.h"

#include "algo/sort.h"
#include <stdlib.h>

struct flattener {
	struct sample_adder adder;
	sample_root_list instances;
	bool *met; // For each name.
};

// An inlined call becomes a call again: its entries count at the call's line, and for its target.
static void outline(struct flattener *flattener, struct sample_function *flat,
                    const struct sample_function *callee)
{
	uint64_t entries = sample_entries(callee, false);
	flat->counts[flat->num_counts++] =
		(struct sample_count){sample_place(callee->location, SAMPLE_LINE), entries};
	flat->counts[flat->num_counts++] = (struct sample_count){
		sample_place(callee->location, SAMPLE_TARGET), entries, callee->name};
	flat->total = saturating_add(flat->total - MIN(flat->total, callee->total), entries, 1,
	                             UINT64_MAX, &flattener->adder.overflowed);
}

static void add_instances(struct flattener *flattener, const struct sample_function *function)
{
	// Only the first instance of a name gives it a checksum, attributes and vtables.
	bool is_first = !flattener->met[function->name->index];
	flattener->met[function->name->index] = true;
	size_t most = sample_room(function->num_counts + 2 * (size_t)function->num_callees);
	struct sample_function flat = {
		.name = function->name,
		.total = function->total,
		.checksum = is_first ? function->checksum : 0,
		.attributes = is_first ? function->attributes : 0,
		.counts = ARENA_ARRAY(flattener->adder.arena, struct sample_count, most),
	};
	for (size_t i = 0; i < function->num_counts; i++)
		if (is_first || sample_role_of(&function->counts[i]) != SAMPLE_VTABLE)
			flat.counts[flat.num_counts++] = function->counts[i];
	for (size_t i = 0; i < function->num_callees; i++)
		outline(flattener, &flat, &function->callees[i]);
	sample_normalize(&flattener->adder, &flat);
	*vector_push(&flattener->instances) = (struct sample_root){flat};
	for (size_t i = 0; i < function->num_callees; i++)
		add_instances(flattener, &function->callees[i]);
}

static void flatten_trees(struct sample_profile *profile, const struct context *context)
{
	CLEANUP(memory_release)
	bool *met = memory_zeroed(sample_names_count(profile->names), sizeof *met);
	struct flattener flattener = {{&profile->arena, SAMPLE_SAME_RUN}, .met = met};
	for (size_t i = 0; i < profile->roots.count; i++) {
		const struct sample_root *root = &profile->roots.items[i];
		size_t outermost = flattener.instances.count;
		add_instances(&flattener, &root->function);
		sample_join_roots(&flattener.instances.items[outermost], root);
	}
	vector_free(&profile->roots);
	profile->roots = flattener.instances;
	sample_combine_roots(&flattener.adder, &profile->roots);
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_function *function = &profile->roots.items[i].function;
		function->head = sample_entries(function, false);
	}
	profile->traits.parts &= ~(uint32_t)PART_CALLEE_METADATA;
	sample_record_outcome(flattener.adder, context, NULL);
}

bool sample_is_flat(const struct sample_profile *profile)
{
	for (size_t i = 0; i < profile->roots.count; i++) {
		const struct sample_function *function = &profile->roots.items[i].function;
		if (function->num_callees || function->head != sample_entries(function, false))
			return false;
	}
	return !profile->traits.contexts;
}

void sample_flatten(struct sample_profile *profile, const struct context *context)
{
	if (!profile->traits.contexts) {
		flatten_trees(profile, context);
		return;
	}
	struct sample_adder adder = {&profile->arena, SAMPLE_OTHER_RUNS};
	sample_drop_contexts(&adder, &profile->roots);
	profile->traits.contexts = false;
	profile->traits.parts &= ~(uint32_t)PART_ATTRIBUTES;
	sample_record_outcome(adder, context, NULL);
}

// The contexts form a tree. Node 0 stands above the outermost frames.
struct node {
	const struct sample_name *name;
	uint64_t location;                // Of the call in the parent.
	struct sample_function *function; // NULL if no context ends here.
	uint32_t parent, first_child, next_sibling;
};

struct nester {
	struct sample_adder adder;
	bool keep_bases;
	VECTOR(struct node) nodes;
	struct table index;
	sample_root_list bases;
};

// A function whose node's children are being inlined into it.
struct caller {
	struct sample_function *function;
	bool *removed; // For each count.
};

static uint32_t child_of(struct nester *nester, uint32_t parent, uint64_t location,
                         const struct sample_name *name)
{
	uint64_t key = table_key_of_pair(name->key + parent, location);
	struct table_probe probe = table_probe(&nester->index, key);
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;) {
		const struct node *node = &nester->nodes.items[at];
		if (node->parent == parent && node->location == location && node->name == name)
			return at;
	}
	table_add(&nester->index, key, (uint32_t)nester->nodes.count);
	*vector_push(&nester->nodes) = (struct node){name, location, .parent = parent};
	return (uint32_t)nester->nodes.count - 1;
}

static void add_context(struct nester *nester, struct sample_root *root)
{
	uint32_t node = 0;
	uint64_t location = 0;
	for (size_t i = 0; i < root->num_callers; i++) {
		node = child_of(nester, node, location, root->callers[i].name);
		location = root->callers[i].location;
	}
	node = child_of(nester, node, location, root->function.name);
	nester->nodes.items[node].function = &root->function;
}

// The order of siblings decides whose attributes and checksum a root gets. It is LLVM's.
static void link_children(struct nester *nester)
{
	struct node *nodes = nester->nodes.items;
	size_t count = nester->nodes.count - 1;
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(count, sizeof *order);
	for (uint32_t i = 1; i <= count; i++) {
		uint64_t site = (uint64_t)sample_discriminator_of(nodes[i].location) << 32 |
		                sample_line_of(nodes[i].location);
		order[i - 1] = (struct sort_item){sample_name_hash(nodes[i].name) + 33 * site, i};
	}
	sort_by_key(order, count);
	while (count--) {
		struct node *node = &nodes[order[count].index];
		node->next_sibling = nodes[node->parent].first_child;
		nodes[node->parent].first_child = order[count].index;
	}
}

static struct sample_count *find_count(const struct sample_function *function, uint64_t location,
                                       enum sample_role role, const struct sample_name *name)
{
	struct sample_count key = {sample_place(location, role), 0, name};
	if (!function->num_counts)
		return NULL;
	return bsearch(&key, function->counts, function->num_counts, sizeof key,
	               sample_count_order);
}

// The call that the callee stands for no longer counts at the caller's line.
static void inline_callee(struct nester *nester, struct caller caller,
                          struct sample_function callee)
{
	struct sample_function *function = caller.function;
	function->callees[function->num_callees++] = callee;
	function->total = saturating_add(function->total, callee.total, 1, UINT64_MAX,
	                                 &nester->adder.overflowed);
	struct sample_count *line = find_count(function, callee.location, SAMPLE_LINE, NULL);
	if (!line)
		return;
	struct sample_count *target =
		find_count(function, callee.location, SAMPLE_TARGET, callee.name);
	if (target) {
		uint64_t calls = MIN(target->value, line->value);
		line->value -= calls;
		function->total -= MIN(calls, function->total);
		caller.removed[target - function->counts] = true;
	}
	caller.removed[line - function->counts] = !line->value;
}

static struct caller begin_caller(struct nester *nester, const struct node *node)
{
	struct sample_function *function = node->function;
	size_t most = function->num_callees;
	for (uint32_t at = node->first_child; at; at = nester->nodes.items[at].next_sibling)
		most++;
	struct sample_function *callees =
		ARENA_ARRAY(nester->adder.arena, struct sample_function, sample_room(most));
	for (size_t i = 0; i < function->num_callees; i++)
		callees[i] = function->callees[i];
	function->callees = callees;
	return (struct caller){function, memory_zeroed(function->num_counts, sizeof(bool))};
}

// Removing a line also removes its call targets.
static void end_caller(struct nester *nester, struct caller caller)
{
	struct sample_function *function = caller.function;
	uint32_t kept = 0;
	bool line_removed = false;
	for (size_t i = 0; i < function->num_counts; i++) {
		enum sample_role role = sample_role_of(&function->counts[i]);
		line_removed = role == SAMPLE_LINE ? caller.removed[i] : line_removed;
		if (role == SAMPLE_VTABLE || !(line_removed || caller.removed[i]))
			function->counts[kept++] = function->counts[i];
	}
	function->num_counts = kept;
	sample_normalize(&nester->adder, function);
	memory_free(caller.removed);
}

static void nest_children(struct nester *nester, const struct node *node)
{
	struct caller caller = node->function && node->first_child ? begin_caller(nester, node)
	                                                           : (struct caller){0};
	for (uint32_t at = node->first_child; at; at = nester->nodes.items[at].next_sibling) {
		const struct node *child = &nester->nodes.items[at];
		nest_children(nester, child);
		if (!child->function)
			continue;
		struct sample_function callee = *child->function;
		if (!caller.function || nester->keep_bases)
			*vector_push(&nester->bases) = (struct sample_root){callee};
		callee.location = child->location;
		callee.attributes |= nester->keep_bases ? SAMPLE_DUPLICATED_INTO_BASE : 0;
		if (caller.function)
			inline_callee(nester, caller, callee);
	}
	if (caller.function)
		end_caller(nester, caller);
}

void sample_nest(struct sample_profile *profile, bool keep_bases, const struct context *context)
{
	struct nester nester = {{&profile->arena, SAMPLE_OTHER_RUNS}, keep_bases};
	if (!profile->traits.contexts)
		return;
	*vector_push(&nester.nodes) = (struct node){0};
	for (size_t i = 0; i < profile->roots.count; i++)
		add_context(&nester, &profile->roots.items[i]);
	link_children(&nester);
	nest_children(&nester, nester.nodes.items);
	vector_free(&nester.nodes);
	table_free(&nester.index);
	vector_free(&profile->roots);
	profile->roots = nester.bases;
	profile->traits.contexts = false;
	sample_combine_roots(&nester.adder, &profile->roots);
	context_lose_quietly(context,
	                     0); // The entry counts of contexts, and calls that became inlined.
	sample_record_outcome(nester.adder, context, NULL);
}
