#include "reader/perf/internal.h"

uint32_t perf_tree_intern(struct tree *tree, struct tree_node key)
{
	uint64_t hash = table_key_of_pair(
		(uint64_t)key.parent << 32 | (key.name ? key.name->index : 0), key.place);
	struct table_probe probe = table_probe(&tree->index, hash);
	for (uint32_t index; (index = table_next(&probe)) != TABLE_ABSENT;) {
		const struct tree_node *node = &tree->nodes.items[index];
		if (node->parent == key.parent && node->is_function == key.is_function &&
		    node->place == key.place && node->name == key.name)
			return index;
	}
	table_add(&tree->index, hash, (uint32_t)tree->nodes.count);
	*vector_push(&tree->nodes) = key;
	return (uint32_t)tree->nodes.count - 1;
}

// Gives each function its lists, still empty.
static void make_room(const struct tree *tree, struct sample_function *functions,
                      struct arena *arena)
{
	for (size_t i = tree->nodes.count; i--;) {
		const struct tree_node *node = &tree->nodes.items[i];
		if (node->parent != NO_NODE) {
			functions[node->parent].num_callees += node->is_function;
			functions[node->parent].num_counts += !node->is_function;
		}
		if (node->is_function)
			functions[i] = (struct sample_function){
				node->name,
				node->place,
				node->value,
				node->calls,
				.counts = ARENA_ARRAY(arena, struct sample_count,
			                              sample_room(functions[i].num_counts)),
				.callees = ARENA_ARRAY(arena, struct sample_function,
			                               sample_room(functions[i].num_callees))};
	}
}

void perf_tree_to_profile(const struct tree *tree, struct sample_profile *profile)
{
	CLEANUP(memory_release)
	struct sample_function *functions = memory_zeroed(tree->nodes.count, sizeof *functions);
	make_room(tree, functions, &profile->arena);
	struct sample_adder adder = {&profile->arena, SAMPLE_SAME_RUN};
	// Backwards, so that a function is complete before its parent takes it.
	for (size_t i = tree->nodes.count; i--;) {
		const struct tree_node *node = &tree->nodes.items[i];
		if (node->is_function)
			sample_normalize(&adder, &functions[i]);
		if (node->parent == NO_NODE) {
			*vector_push(&profile->roots) = (struct sample_root){functions[i]};
			continue;
		}
		struct sample_function *parent = &functions[node->parent];
		// A line ran at least as often as it called. llvm-profgen mends only the outermost.
		uint64_t least =
			tree->nodes.items[node->parent].parent == NO_NODE ? node->calls : 0;
		if (node->is_function)
			parent->callees[parent->num_callees++] = functions[i];
		else
			parent->counts[parent->num_counts++] = (struct sample_count){
				node->place, MAX(node->value, least), node->name};
	}
}

void perf_tree_free(struct tree *tree)
{
	vector_free(&tree->nodes);
	table_free(&tree->index);
}
