// notes.h: the flow graphs of one object's functions, as its .gcno file gives them, and their
// counts. Add the runs, solve the graphs, and then count the lines (lines.h).
#pragma once
#include "algo/span_set.h"
#include "base/error.h"
#include "model/gcda/gcda.h"

#define NOTES_STALE_ADVICE \
	"the object was compiled again after this run; delete the .gcda file and run again"

enum { ENTRY_BLOCK, EXIT_BLOCK };

enum arc_flag {
	// These three are the file's.
	ARC_ON_TREE = 1, // It has no counter: its count follows from the others.
	ARC_FAKE = 2,    // It stands for a call that does not return once.
	ARC_FALLS_THROUGH = 4,

	ARC_CALL = 8,    // A fake arc out of a call.
	ARC_BRANCH = 16, // One of several ways out of its block.
	ARC_THROW = 32,
	ARC_RETURN = 64, // It leads to a block that only holds the rest of a call's statement.
};

struct notes_arc {
	int64_t count; // Only that of a fake arc can be negative.
	uint32_t from, to;
	uint32_t counter; // Its index in the function's counters.
	uint32_t flags;
};

// A Boolean expression. A bit of a mask is set if that condition was seen to decide the result.
struct notes_decision {
	uint64_t true_mask, false_mask;
	uint32_t conditions;
};

// A block's places come in runs, each in one source. A run starts with line 0.
struct notes_place {
	uint32_t source, line;
};

struct notes_block {
	struct notes_arc *arcs; // Those that leave it, in the order of gcov's reports.
	struct notes_place *places;
	const struct notes_decision *decision; // Or NULL.
	int64_t count, entered;                // They differ only where clang's counts lose track.
	uint32_t id, num_arcs, num_places;
	bool is_exceptional; // Only an exception leads to it.
	bool follows_call;   // An ARC_RETURN leads to it.
};

struct notes_function {
	struct span name;
	uint32_t ident, line_checksum, cfg_checksum;
	uint32_t source, line, column, end_line, end_column;
	bool is_artificial; // The compiler made it up, and no report has it.
	bool has_data;      // A run had linked it.
	struct notes_block *blocks;
	struct notes_arc *arcs;
	struct notes_decision *decisions;
	int64_t *counters;
	uint32_t num_blocks, num_arcs, num_decisions, num_counters;

	struct line_entry *lines; // From notes_count_lines; by source, then line.
	uint32_t num_lines;
};

// They tie blocks to lines in three ways.
enum notes_writer { BY_OLD_GCC, BY_GCC, BY_CLANG };

// Zeroed is empty. Names borrow from the file's bytes.
struct notes {
	uint32_t version, stamp;
	enum notes_writer writer;
	struct span folder; // Where the compiler ran; empty if that is not recorded.
	bool marks_unrun_blocks;
	struct span_set sources;
	struct notes_function *functions;
	size_t num_functions;
	uint32_t most_blocks, most_arcs; // Of one function.
	struct table by_ident;

	uint64_t runs, programs;
	bool has_raced; // The counts contradict each other.
	struct arena arena;
};

// The function that the counters belong to, or NULL.
struct notes_function *notes_find(const struct notes *notes, const struct gcda_function *counters);

// Adds a .gcda file's counts. One that does not fit the notes leaves no trace.
bool notes_add_run(struct notes *notes, const struct gcda_file *run, struct error *err);

void notes_free(struct notes *notes);

// flow.c

// Gives each arc and block its count and its flags.
bool notes_solve(struct notes *notes, struct error *err);

static inline uint32_t decision_outcomes_seen(const struct notes_decision *decision)
{
	return (uint32_t)(__builtin_popcountll(decision->true_mask) +
	                  __builtin_popcountll(decision->false_mask));
}

static inline uint64_t arc_taken(const struct notes_arc *arc)
{
	return (uint64_t)MAX(arc->count, 0);
}

// How often the call that a fake arc leaves has returned.
static inline uint64_t call_returns(const struct notes_block *block, const struct notes_arc *arc)
{
	return (uint64_t)MAX(gcda_subtract(block->count, arc->count), 0);
}

static inline uint64_t notes_function_calls(const struct notes_function *function)
{
	return (uint64_t)function->blocks[ENTRY_BLOCK].count;
}
