// programs.h: which program a run belongs to, and which records of the mappings that program holds.
#pragma once
#include "model/instr/file.h"
#include "pipeline/coverage/llvm.h"

struct program {
	const struct llvm_object *object;
	uint32_t original; // Its own index, or that of the program that it is a copy of.
	bool has_run;
};

// Threads may share all but has_run.
struct programs {
	const struct mapping_set *set;
	struct program *list; // One for each object, archives too.
	size_t count;
	bool some_lack_ids;
	struct table by_id, by_names; // Of the originals.
	struct table records_by_name;
	struct table shared_names; // Those that several records have.
	struct table holders; // For each record that shares its name, the originals that hold it.
};

void programs_init(struct programs *programs, const struct llvm_mappings *mappings);
void programs_free(struct programs *programs);

static inline bool programs_share_name(const struct programs *programs, uint64_t name_ref)
{
	return table_get(&programs->shared_names, name_ref) != TABLE_ABSENT;
}

// These two give TABLE_ABSENT if there is no such program.

uint32_t programs_find_id(const struct programs *programs, struct span build_id);

// For a module of a raw profile: by its build id, or where either side has none, by its section of
// names and its records. It is an error if several programs fit.
uint32_t programs_match(const struct programs *programs, struct span build_id, struct span names,
                        const struct instr_part *records, struct error *err);

// Goes through the records of one name. If there are several, only through those that one of the
// given programs holds; with no programs, through all.
struct record_search {
	const struct programs *programs;
	struct table_probe probe;
	const uint32_t *holders;
	size_t num_holders;
};

struct record_search programs_search(const struct programs *programs, uint64_t name_ref,
                                     const uint32_t *holders, size_t num_holders);
uint32_t record_search_next(struct record_search *search);

// For profiles without build ids: a program ran, unless it has code of its own and none of that
// ran.
void programs_infer_runs(struct programs *programs, const struct mapping_counts *counts);
