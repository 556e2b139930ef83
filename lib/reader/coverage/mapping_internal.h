// mapping_internal.h: what the parts of the mapping reader share.
#pragma once
#include "hash/fingerprint.h"
#include "reader/coverage/mapping.h"

// The files of one translation unit, as indexes into the set's paths.
struct file_table {
	const uint32_t *files;
	size_t count;
};

// What the set knows of a record, apart, since it is needed for each object that has the record.
struct record_key {
	struct fingerprint print;
	uint32_t first_of_name; // The first record with this name.
	// For that first one: the latest object that had the name, and where among its records.
	uint32_t object, position;
	bool is_stub;
};

// Unpacks the chunks of names that the set has not seen. A chunk that is damaged inside is
// reported only by mapping_set_name_records, when all its holders are known.
void mapping_add_names(struct mapping_set *set, struct cursor c, const char *path, size_t rank);
void mapping_names_free(struct mapping_names *names);

// A region that bears on MC/DC, in the order of the record.
struct decision_event {
	enum { EVENT_DECISION, EVENT_CONDITION, EVENT_EXPANSION } kind;
	uint64_t start, end;
	uint32_t part;
	uint32_t target;              // Of an expansion.
	uint32_t bitmap_index, size;  // Of a decision.
	uint32_t id, next_ids[SIDES]; // Of a condition. After the last comes DECISION_ENDS.
	bool is_constant;
};

#define DECISION_ENDS UINT32_MAX

// Gives the function its decisions.
bool mapping_decide(const struct decision_event *events, size_t count,
                    const struct mapping_counts *counts, struct region_function *function,
                    struct arena *arena, struct error *err);
