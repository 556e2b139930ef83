#include "symbol/mangled.h"

#include "algo/table.h"

#define MASKED_S '\1'

static size_t count_digits(struct span text, size_t at)
{
	size_t end = at;
	while (end < text.size && text.data[end] >= '0' && text.data[end] <= '9')
		end++;
	return end - at;
}

// The length of what starts the text, if it is one of the codes whose digits begin no identifier.
static size_t numbered_code(struct span text)
{
	char first = text.data[0];
	if (text.size < 2)
		return 1;
	if (first == 'C' || first == 'D')
		return 1 + MIN(count_digits(text, 1), 1);
	if (first == 'T' || first == 'A')
		return 1 + count_digits(text, 1);
	if (first == 'L' && text.data[1] >= 'a' && text.data[1] <= 'z') {
		size_t sign = text.size > 2 && text.data[2] == 'n';
		return 2 + sign + count_digits(text, 2 + sign);
	}
	if (first != 'S' || text.data[1] >= 'a')
		return 1;
	const char *end = memchr(text.data, '_', text.size);
	return end ? (size_t)(end - text.data) : text.size;
}

struct mangled_token mangled_take_token(struct span *text)
{
	struct mangled_token token = {.text = {text->data, count_digits(*text, 0)}};
	uint64_t length;
	if (span_to_decimal(token.text, &length) && length <= text->size - token.text.size)
		token.identifier = (struct span){text->data + token.text.size, (size_t)length};
	token.text.size =
		token.text.size ? token.text.size + token.identifier.size : numbered_code(*text);
	*text = span_from(*text, token.text.size);
	return token;
}

// For a dependent name ("sr"), cplus_demangle_v3_components reads a flag that it never sets. So it
// gets an expression of the same shape, which takes the same back references: "sr TYPE NAME"
// becomes the cast "cc TYPE NAME", and clang's "sr SCOPES E NAME" the member of a list, "dt il
// SCOPES E NAME". Any other "sr", as in an identifier, is masked.
static void put_without_dependent_names(struct buffer *out, struct span text, bool has_scope_lists)
{
	while (text.size) {
		if (span_starts_with(text, span_of("sr"))) {
			text = span_from(text, 2);
			buffer_put_string(out,
			                  has_scope_lists && count_digits(text, 0) ? "dtil" : "cc");
		} else {
			buffer_put_span(out, mangled_take_token(&text).text);
		}
	}
	buffer_string(out);
	for (char *at = out->data; (at = strstr(at, "sr"));)
		*at = MASKED_S;
}

static bool parse(struct mangled *mangled, enum mangled_kind kind, struct span text,
                  bool has_scope_lists)
{
	mangled->text.size = 0;
	buffer_put_string(&mangled->text, kind == MANGLED_ENCODING ? "_Z" : "");
	put_without_dependent_names(&mangled->text, text, has_scope_lists);
	mangled->root = cplus_demangle_v3_components(
		mangled->text.data, DMGL_PARAMS | DMGL_ANSI | DMGL_TYPES, &mangled->nodes);
	for (char *at = mangled->text.data; (at = strchr(at, MASKED_S));)
		*at = 's';
	return mangled->root;
}

bool mangled_parse(struct mangled *mangled, enum mangled_kind kind, struct span text)
{
	if (!text.size || text.size > MANGLED_LIMIT || memchr(text.data, 0, text.size) ||
	    memchr(text.data, MASKED_S, text.size) || text.data[0] == '_')
		return false;
	return parse(mangled, kind, text, true) ||
	       (span_contains(text, span_of("sr")) && parse(mangled, kind, text, false));
}

void mangled_free(struct mangled *mangled)
{
	memory_free(mangled->nodes);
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

struct walk {
	mangled_visit *visit;
	void *shared;
	// Back references make nodes shared, and the paths to them exponentially many.
	struct table index_by_node;
	VECTOR(uint64_t) values;
};

static uint64_t visit_once(struct walk *walk, const struct demangle_component *node)
{
	if (!node)
		return 0;
	uint32_t next = (uint32_t)walk->values.count;
	uint32_t index = table_intern(&walk->index_by_node, (uintptr_t)node, next);
	if (index != next)
		return walk->values.items[index];
	*vector_push(&walk->values) = 0;
	struct children children = children_of(node);
	uint64_t left = visit_once(walk, children.left), right = visit_once(walk, children.right);
	return walk->values.items[index] = walk->visit(walk->shared, node, left, right);
}

uint64_t mangled_walk(const struct mangled *mangled, mangled_visit *visit, void *shared)
{
	struct walk walk = {visit, shared};
	table_reserve(&walk.index_by_node, mangled->text.size);
	uint64_t value = visit_once(&walk, mangled->root);
	table_free(&walk.index_by_node);
	vector_free(&walk.values);
	return value;
}
