#include "report/html/internal.h"

// The position of the first such text outside all brackets, or text.size.
static size_t find_outside(struct span text, const char *wanted)
{
	size_t depth = 0;
	for (size_t at = 0; at < text.size; at++) {
		char c = text.data[at];
		if (!depth && c == *wanted &&
		    span_starts_with(span_from(text, at), span_of(wanted)))
			return at;
		bool is_arrow = c == '>' && at && text.data[at - 1] == '-';
		if (c == '<' || c == '(' || c == '[' || c == '{')
			depth++;
		else if (depth && !is_arrow && (c == '>' || c == ')' || c == ']' || c == '}'))
			depth--;
	}
	return text.size;
}

static struct span before(struct span text, const char *wanted)
{
	return (struct span){text.data, find_outside(text, wanted)};
}

// Its signs, and the type of a conversion, would pass for brackets and scopes.
static bool is_operator(struct span text)
{
	const struct span word = span_of("operator");
	return span_starts_with(text, word) && text.size > word.size && text.data[word.size] &&
	       strchr(" \"!%&(*+,-/<=>[^|~", text.data[word.size]);
}

static void add_scope(struct scopes *scopes, struct span scope)
{
	struct span bare = before(before(scope, "<"), "(");
	scopes->parts[scopes->count++] = bare.size ? bare : scope;
}

// Adds the scopes of a path, and gives what follows them.
static struct span take_scopes(struct scopes *scopes, struct span rest)
{
	size_t first = scopes->count;
	bool past_parameters = false;
	while (scopes->count < SCOPES_LIMIT && !is_operator(rest)) {
		struct span scope = before(rest, "::"), word = before(scope, " ");
		past_parameters |= !span_starts_with(word, span_of("(")) &&
		                   find_outside(word, "(") < word.size;
		if (!past_parameters && word.size + 1 < scope.size) { // A return type, or "&mut".
			scopes->count = first;
			rest = span_from(rest, word.size + 1);
			continue;
		}
		if (!scope.size || scope.size + 2 >= rest.size)
			break;
		struct span next = span_from(rest, scope.size + 2);
		// Rust puts "::" before a function's type arguments.
		if (next.data[0] == '<' && find_outside(next, "::") == next.size)
			break;
		add_scope(scopes, scope);
		rest = next;
	}
	return rest;
}

static struct span take_path(struct scopes *scopes, struct span path, size_t depth);

// For "<Type as Trait>" and "<Type>". A type without a path says less than its trait.
static void take_implementer(struct scopes *scopes, struct span inside, size_t depth)
{
	struct span type = before(inside, " as ");
	if (type.size < inside.size && find_outside(type, "::") == type.size)
		type = span_from(inside, type.size + strlen(" as "));
	while (span_starts_with(type, span_of("&")))
		type = span_from(type, 1);
	struct span last = take_path(scopes, type, depth + 1);
	if (scopes->count < SCOPES_LIMIT)
		add_scope(scopes, last);
}

static struct span take_path(struct scopes *scopes, struct span path, size_t depth)
{
	struct span head = before(path, "::");
	if (depth < SCOPES_LIMIT && head.size > 2 && head.size + 2 < path.size &&
	    head.data[0] == '<') {
		take_implementer(scopes, (struct span){head.data + 1, head.size - 2}, depth);
		path = span_from(path, head.size + 2);
	}
	return take_scopes(scopes, path);
}

struct scopes scopes_of(struct span name)
{
	struct scopes scopes = {0};
	struct span function = take_path(&scopes, name, 0);
	scopes.parts[scopes.count++] = function;
	return scopes;
}
