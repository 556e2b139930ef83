#include "symbol/remapping.h"

#include "symbol/demangle.h"
#include "symbol/mangled.h"

typedef VECTOR(uint64_t) hash_list;

struct hashing {
	const struct symbol_remapping *remapping;
	hash_list *parts; // If not NULL, it gets the hash of every node.
};

static uint64_t apply_rules(const struct hashing *hashing, uint64_t hash)
{
	// No replacement is itself replaced, since a rule only ever replaces what is new.
	uint32_t rule = table_get(&hashing->remapping->rule_by_hash, hash);
	if (rule != TABLE_ABSENT)
		hash = hashing->remapping->replacements.items[rule];
	if (hashing->parts)
		*vector_push(hashing->parts) = hash;
	return hash;
}

static uint64_t hash_of_name(struct span text)
{
	return table_key_of_pair(DEMANGLE_COMPONENT_NAME, table_key_of_bytes(text));
}

static uint64_t hash_of_text(const char *text, int size)
{
	return hash_of_name((struct span){text, (size_t)size});
}

// What a node holds beside its children.
static uint64_t payload_of(const struct demangle_component *node)
{
	switch (node->type) {
	case DEMANGLE_COMPONENT_BUILTIN_TYPE:
		return (uintptr_t)node->u.s_builtin.type;
	case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
		return (uint64_t)node->u.s_extended_builtin.arg << 16 ^
		       (uint64_t)(uint8_t)node->u.s_extended_builtin.suffix << 48 ^
		       table_key_of_pair((uintptr_t)node->u.s_extended_builtin.type, 0);
	case DEMANGLE_COMPONENT_FIXED_TYPE:
		return (uint64_t)node->u.s_fixed.accum << 16 ^ (uint64_t)node->u.s_fixed.sat;
	case DEMANGLE_COMPONENT_OPERATOR:
		return (uintptr_t)node->u.s_operator.op;
	case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
		return (uint64_t)node->u.s_extended_operator.args;
	case DEMANGLE_COMPONENT_CTOR:
		return node->u.s_ctor.kind;
	case DEMANGLE_COMPONENT_DTOR:
		return node->u.s_dtor.kind;
	case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
	case DEMANGLE_COMPONENT_FUNCTION_PARAM:
	case DEMANGLE_COMPONENT_UNNAMED_TYPE:
	case DEMANGLE_COMPONENT_NUMBER:
		return (uint64_t)node->u.s_number.number;
	case DEMANGLE_COMPONENT_CHARACTER:
		return (uint64_t)node->u.s_character.character;
	case DEMANGLE_COMPONENT_LAMBDA:
	case DEMANGLE_COMPONENT_DEFAULT_ARG:
		return (uint64_t)node->u.s_unary_num.num;
	default:
		return 0;
	}
}

static bool is_builtin_literal(const struct demangle_component *node)
{
	return (node->type == DEMANGLE_COMPONENT_LITERAL ||
	        node->type == DEMANGLE_COMPONENT_LITERAL_NEG) &&
	       node->u.s_binary.left->type == DEMANGLE_COMPONENT_BUILTIN_TYPE;
}

static uint64_t hash_node(void *shared, const struct demangle_component *node, uint64_t left,
                          uint64_t right)
{
	if (node->type == DEMANGLE_COMPONENT_NAME)
		return apply_rules(shared, hash_of_text(node->u.s_name.s, node->u.s_name.len));
	// "St" comes as either sort of node, depending on its place.
	if (node->type == DEMANGLE_COMPONENT_SUB_STD)
		return apply_rules(shared,
		                   hash_of_text(node->u.s_string.string, node->u.s_string.len));
	// For clang, the type of a number is part of the number: `type i l` keeps f<1> from f<1L>.
	if (is_builtin_literal(node))
		left = payload_of(node->u.s_binary.left);
	return apply_rules(shared,
	                   table_key_of_pair(table_key_of_pair(node->type, payload_of(node)),
	                                     table_key_of_pair(left, right)));
}

static bool hash_fragment(struct hashing *hashing, enum fragment_kind kind, struct span text,
                          uint64_t *hash)
{
	// A substitution such as "St" or "Sa" is no name by the grammar, but stands for one.
	if (kind == FRAGMENT_NAME && span_equal(text, span_of("St")))
		text = span_of("3std");
	bool as_type = kind == FRAGMENT_TYPE ||
	               (kind == FRAGMENT_NAME && span_starts_with(text, span_of("S")));
	CLEANUP(mangled_free) struct mangled mangled = {0};
	if (!mangled_parse(&mangled, as_type ? MANGLED_TYPE : MANGLED_ENCODING, text) ||
	    (kind == FRAGMENT_NAME && mangled.root->type == DEMANGLE_COMPONENT_TYPED_NAME))
		return false;
	*hash = mangled_walk(&mangled, hash_node, hashing);
	return true;
}

static bool is_mentioned(const struct symbol_remapping *remapping, uint64_t hash)
{
	return table_get(&remapping->mentioned, hash) != TABLE_ABSENT;
}

static void mention(struct symbol_remapping *remapping, const hash_list *parts)
{
	for (size_t i = 0; i < parts->count; i++)
		table_intern(&remapping->mentioned, parts->items[i], 0);
}

enum rule_verdict symbol_remapping_add(struct symbol_remapping *remapping, enum fragment_kind kind,
                                       struct span first, struct span second)
{
	CLEANUP(vector_free) hash_list first_parts = {0}, second_parts = {0};
	uint64_t a, b;
	if (!hash_fragment(&(struct hashing){remapping, &first_parts}, kind, first, &a))
		return RULE_BAD_FIRST;
	if (!hash_fragment(&(struct hashing){remapping, &second_parts}, kind, second, &b))
		return RULE_BAD_SECOND;
	// Only a hash that went into no other can be replaced.
	bool first_is_free = !is_mentioned(remapping, a);
	for (size_t i = 0; i < second_parts.count; i++)
		first_is_free &= second_parts.items[i] != a;
	mention(remapping, &first_parts);
	bool second_is_free = !is_mentioned(remapping, b);
	mention(remapping, &second_parts);
	if (a == b)
		return RULE_ADDED;
	if (!first_is_free && !second_is_free)
		return RULE_TOO_LATE;
	table_add(&remapping->rule_by_hash, first_is_free ? a : b,
	          (uint32_t)remapping->replacements.count);
	*vector_push(&remapping->replacements) = first_is_free ? b : a;
	return RULE_ADDED;
}

// For a symbol that libiberty cannot parse, as happens with the newest manglings: only the rules
// between single identifiers apply.
static uint64_t hash_by_identifiers(const struct hashing *hashing, struct span text)
{
	uint64_t hash = 0;
	while (text.size) {
		struct mangled_token token = mangled_take_token(&text);
		hash = table_key_of_pair(
			hash, token.identifier.size
				      ? apply_rules(hashing, hash_of_name(token.identifier))
				      : table_key_of_bytes(token.text));
	}
	return hash;
}

uint64_t symbol_remapping_key(const struct symbol_remapping *remapping, struct span name)
{
	struct hashing hashing = {remapping};
	struct span symbol = demangle_find_symbol(name);
	struct span file = {name.data, name.size - symbol.size};
	// A C function counts as a name that stands alone. So does "FILE:SYMBOL", a static function
	// of a front-end profile, since clang looks for a symbol only after a semicolon.
	if (!span_starts_with(symbol, span_of("_Z")) || span_ends_with(file, span_of(":")))
		return apply_rules(&hashing, hash_of_name(name));
	uint64_t hash;
	if (!hash_fragment(&hashing, FRAGMENT_ENCODING, span_from(symbol, 2), &hash))
		hash = hash_by_identifiers(&hashing, symbol);
	return file.size ? table_key_of_pair(table_key_of_bytes(file), hash) : hash;
}

void symbol_remapping_free(struct symbol_remapping *remapping)
{
	table_free(&remapping->rule_by_hash);
	table_free(&remapping->mentioned);
	vector_free(&remapping->replacements);
}
