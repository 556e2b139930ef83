#include "report/view/view.h"

#include "algo/sort.h"
#include "io/text.h"

#define NO_NODE UINT32_MAX

// Children are linked in the order of their names, so that the input's order leaves no trace.
struct links {
	uint32_t first_child, next_sibling;
	size_t start; // Where its frame begins in the stack's text.
	bool selected;
};

// Gives the first root.
static uint32_t link_nodes(const struct view_tree *tree, struct links *links, struct pool *pool)
{
	size_t count = tree->nodes.count;
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(count, sizeof *items);
	CLEANUP(memory_release) struct span *names = memory_alloc(count, sizeof *names);
	for (uint32_t i = 0; i < count; i++) {
		items[i].index = i;
		names[i] = tree->nodes.items[i].name;
		links[i].first_child = NO_NODE;
	}
	sort_by_name(pool, items, count, names);
	uint32_t first_root = NO_NODE;
	for (size_t i = count; i--;) {
		uint32_t node = items[i].index, parent = tree->nodes.items[node].parent;
		uint32_t *first =
			parent == VIEW_NO_PARENT ? &first_root : &links[parent].first_child;
		links[node].next_sibling = *first;
		*first = node;
	}
	return first_root;
}

// The format has no way to escape the separator, which static functions and Rust's arrays hold.
static void put_frame(struct buffer *stack, struct span name)
{
	size_t start = stack->size;
	text_put_printable(stack, name.size ? name : span_of("?"));
	for (size_t i = start; i < stack->size; i++)
		if (stack->data[i] == ';')
			stack->data[i] = ':';
}

void folded_write(const struct view *view, const char *part, struct pool *pool, struct output *out)
{
	CLEANUP(view_tree_free) struct view_tree tree = {0};
	view_grow_tree(view, &tree, pool);
	const struct view_node *nodes = tree.nodes.items;
	CLEANUP(memory_release) struct links *links = memory_alloc(tree.nodes.count, sizeof *links);
	CLEANUP(buffer_free) struct buffer stack = {0};
	for (uint32_t at = link_nodes(&tree, links, pool); at != NO_NODE;) {
		bool is_root = nodes[at].parent == VIEW_NO_PARENT;
		links[at].start = stack.size;
		links[at].selected = !part || (!is_root && links[nodes[at].parent].selected) ||
		                     span_contains(nodes[at].name, span_of(part));
		if (!is_root)
			buffer_put_char(&stack, ';');
		put_frame(&stack, nodes[at].name);
		if (nodes[at].self && links[at].selected) {
			buffer_put_span(&out->pending, buffer_span(&stack));
			buffer_put_char(&out->pending, ' ');
			buffer_put_decimal(&out->pending, nodes[at].self);
			buffer_put_char(&out->pending, '\n');
			output_drain(out);
		}
		if (links[at].first_child != NO_NODE) {
			at = links[at].first_child;
			continue;
		}
		while (links[at].next_sibling == NO_NODE && nodes[at].parent != VIEW_NO_PARENT)
			at = nodes[at].parent;
		stack.size = links[at].start;
		at = links[at].next_sibling;
	}
}
