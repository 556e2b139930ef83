#include "merge/sample/sample.h"

struct flattener {
	struct sample_folder folder;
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
	                             UINT64_MAX, &flattener->folder.overflowed);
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
		.counts = ARENA_ARRAY(flattener->folder.arena, struct sample_count, most),
	};
	for (size_t i = 0; i < function->num_counts; i++)
		if (is_first || sample_role_of(&function->counts[i]) != SAMPLE_VTABLE)
			flat.counts[flat.num_counts++] = function->counts[i];
	for (size_t i = 0; i < function->num_callees; i++)
		outline(flattener, &flat, &function->callees[i]);
	sample_settle(&flattener->folder, &flat);
	*vector_push(&flattener->instances) = (struct sample_root){flat};
	for (size_t i = 0; i < function->num_callees; i++)
		add_instances(flattener, &function->callees[i]);
}

static void flatten_trees(struct sample_profile *profile, const struct context *context)
{
	CLEANUP(memory_release)
	bool *met = memory_zeroed(sample_names_count(profile->names), sizeof *met);
	struct flattener flattener = {{&profile->arena, SAMPLE_PARTS}, .met = met};
	for (size_t i = 0; i < profile->roots.count; i++) {
		const struct sample_root *root = &profile->roots.items[i];
		size_t outermost = flattener.instances.count;
		add_instances(&flattener, &root->function);
		sample_join_roots(&flattener.instances.items[outermost], root);
	}
	vector_free(&profile->roots);
	profile->roots = flattener.instances;
	sample_settle_roots(&flattener.folder, &profile->roots);
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_function *function = &profile->roots.items[i].function;
		function->head = sample_entries(function, false);
	}
	profile->traits.parts &= ~(uint32_t)PART_CALLEE_METADATA;
	sample_record_outcome(flattener.folder, context, NULL);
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
	struct sample_folder folder = {&profile->arena, SAMPLE_RECORDS};
	sample_drop_contexts(&folder, &profile->roots);
	profile->traits.contexts = false;
	profile->traits.parts &= ~(uint32_t)PART_ATTRIBUTES;
	sample_record_outcome(folder, context, NULL);
}
