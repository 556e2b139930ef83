#include "symbol/mangled.h"

#include "algo/table.h"
#include <stdlib.h>

// cplus_demangle_v3_components never sets the local flag that chooses between two grammars for
// dependent names ("sr"). Any value but 0 chooses clang's, so leave such values where it will lie.
__attribute__((noinline, no_sanitize_address)) static void prime_stack(void)
{
	volatile uint32_t words[128];
	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = 1;
}

bool mangled_parse(struct mangled *mangled, enum mangled_kind kind, struct span text)
{
	if (!text.size || text.size > MANGLED_LIMIT || memchr(text.data, 0, text.size) ||
	    text.data[0] == '_')
		return false;
	buffer_put_string(&mangled->text, kind == MANGLED_ENCODING ? "_Z" : "");
	buffer_put_span(&mangled->text, text);
	const char *symbol = buffer_string(&mangled->text);
	prime_stack();
	mangled->root = cplus_demangle_v3_components(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_TYPES,
	                                             &mangled->nodes);
	return mangled->root;
}

void mangled_free(struct mangled *mangled)
{
	free(mangled->nodes);
	buffer_free(&mangled->text);
	*mangled = (struct mangled){0};
}

struct children {
	const struct demangle_component *left, *right;
};

static struct children children_of(const struct demangle_component *node)
{
	switch (node->type) {
	case DEMANGLE_COMPONENT_NAME:
	case DEMANGLE_COMPONENT_SUB_STD:
	case DEMANGLE_COMPONENT_BUILTIN_TYPE:
	case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
	case DEMANGLE_COMPONENT_OPERATOR:
	case DEMANGLE_COMPONENT_CTOR:
	case DEMANGLE_COMPONENT_DTOR:
	case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
	case DEMANGLE_COMPONENT_FUNCTION_PARAM:
	case DEMANGLE_COMPONENT_UNNAMED_TYPE:
	case DEMANGLE_COMPONENT_NUMBER:
	case DEMANGLE_COMPONENT_CHARACTER:
		return (struct children){0};
	case DEMANGLE_COMPONENT_FIXED_TYPE:
		return (struct children){node->u.s_fixed.length};
	case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
		return (struct children){node->u.s_extended_operator.name};
	case DEMANGLE_COMPONENT_LAMBDA:
	case DEMANGLE_COMPONENT_DEFAULT_ARG:
		return (struct children){node->u.s_unary_num.sub};
	default:
		return (struct children){node->u.s_binary.left, node->u.s_binary.right};
	}
}

struct folding {
	mangled_visit *visit;
	void *shared;
	// Back references make nodes shared, and the paths to them exponentially many.
	struct table index_by_node;
	VECTOR(uint64_t) values;
};

static uint64_t fold(struct folding *folding, const struct demangle_component *node)
{
	if (!node)
		return 0;
	uint32_t next = (uint32_t)folding->values.count;
	uint32_t index = table_intern(&folding->index_by_node, (uintptr_t)node, next);
	if (index != next)
		return folding->values.items[index];
	*vector_push(&folding->values) = 0;
	struct children children = children_of(node);
	uint64_t left = fold(folding, children.left), right = fold(folding, children.right);
	return folding->values.items[index] = folding->visit(folding->shared, node, left, right);
}

uint64_t mangled_fold(const struct mangled *mangled, mangled_visit *visit, void *shared)
{
	struct folding folding = {visit, shared};
	table_reserve(&folding.index_by_node, mangled->text.size);
	uint64_t value = fold(&folding, mangled->root);
	table_free(&folding.index_by_node);
	vector_free(&folding.values);
	return value;
}
