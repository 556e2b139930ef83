// remapping.h: which Itanium symbols count as equal under clang's -fprofile-remapping-file.
// Each symbol is parsed, and its tree is hashed from the leaves up. A rule replaces one hash with
// another wherever it turns up, so symbols that differ only by the rules end in the same hash.
#pragma once
#include "algo/table.h"
#include "base/memory.h"

enum fragment_kind { FRAGMENT_NAME, FRAGMENT_TYPE, FRAGMENT_ENCODING, FRAGMENT_KINDS };

// A zeroed one has no rules.
struct symbol_remapping {
	struct table rule_by_hash;
	VECTOR(uint64_t) replacements;
	struct table mentioned; // Every part of the rules so far.
};

enum rule_verdict {
	RULE_ADDED,
	RULE_BAD_FIRST, // That fragment does not parse as its kind.
	RULE_BAD_SECOND,
	RULE_TOO_LATE, // Earlier rules hold both fragments, and would no longer apply.
};

enum rule_verdict symbol_remapping_add(struct symbol_remapping *remapping, enum fragment_kind kind,
                                       struct span first, struct span second);

// Equal for the names that count as equal. It differs from run to run. Threads may share the rules.
uint64_t symbol_remapping_key(const struct symbol_remapping *remapping, struct span name);

void symbol_remapping_free(struct symbol_remapping *remapping);
