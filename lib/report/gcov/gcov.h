// gcov.h: counted notes in the words of gcov: summaries, listings, JSON and the intermediate text.
#pragma once
#include "base/buffer.h"
#include "model/notes/lines.h"

// Stated limit: how far past the end of its source GCC 7's listing has lines without code.
#define GCOV_LINES_PAST_END_LIMIT 100000

// dialect.c

enum gcov_intermediate {
	GCOV_TEXT_BY_SOURCE,
	GCOV_TEXT_BY_OBJECT,
	GCOV_TEXT_WITH_EXTENTS, // Also by object. It has a version, end lines and unrun blocks.
	GCOV_JSON,
};

// What one release of gcov does in its own way.
struct gcov_dialect {
	uint32_t release; // The first that has it.
	enum gcov_intermediate intermediate;
	bool is_llvm;
	bool sums_blocks;             // Without --all-blocks, that sum stands for a line's count.
	bool omits_unlinked;          // Functions that the linker took from another object.
	bool lists_past_end;          // Of the source.
	bool totals_if_several;       // Objects, that is.
	bool rounds_inwards;          // Only none is 0%, and only all is 100%.
	bool has_whole_units;         // 12k, not 12.3k.
	bool has_branches_on_request; // With --branch-probabilities, those of functions have
	                              // branches.
	bool has_total;
	bool names_json_by_stem; // And says that it writes the file.
	bool nests_functions;    // After a lambda, JSON's lines belong to the outer function again.
	bool counts_instances;   // Summaries count a line again for each instance.
	bool describes_unrun_arcs;
	bool has_block_ids; // And JSON is of version 2.
	bool has_branches_of_functions;
	bool lists_last_group; // Of instances, even if it ends after the last line with code.
};

const struct gcov_dialect *gcov_dialect_of(const struct notes *notes);

// What the flags ask to see.
struct gcov_details {
	bool all_blocks, branches, branch_counts, unconditional, conditions, block_ids;
	bool demangles, shortens_counts, colours, hotness;
};

struct gcov_style {
	const struct gcov_dialect *dialect;
	const struct gcov_details *details;
};

void gcov_put_percent(const struct gcov_style *style, uint64_t part, uint64_t whole, int decimals,
                      struct buffer *out);
void gcov_put_name(const struct gcov_style *style, struct span name, struct buffer *out);

static inline uint64_t gcov_line_count(const struct gcov_style *style,
                                       const struct line_entry *line)
{
	return style->dialect->sums_blocks && !style->details->all_blocks ? line->block_sum
	                                                                  : line->count;
}

// Those of its blocks that gcov takes to have run. All are two fewer than num_blocks.
uint32_t gcov_blocks_run(const struct gcov_style *style, const struct notes_function *function);

// summary.c

struct gcov_ratio {
	uint64_t covered, total;
};

struct gcov_summary {
	struct gcov_ratio lines, branches, calls, outcomes;
	uint64_t branches_taken;
};

// whole has the lines of a listing; for JSON, which keeps the instances apart, the shared ones.
struct gcov_summary gcov_summarize(const struct gcov_style *style,
                                   const struct source_lines *source, struct line_entries whole);

void gcov_put_lines_executed(const struct gcov_style *style, struct gcov_ratio lines,
                             struct buffer *out);
void gcov_put_summary(const struct gcov_style *style, struct span source_name,
                      const struct gcov_summary *summary, struct buffer *out);

// The sources are those that were gathered from the objects.
void gcov_put_function_summaries(const struct gcov_style *style,
                                 const struct counted_object *objects, size_t num_objects,
                                 const struct source_lines *sources, size_t num_sources,
                                 struct buffer *out);

// listing.c

struct gcov_listing {
	struct span name, text;
	const struct source_lines *source;
	struct line_entries whole;
	const struct notes *notes;
	const char *notes_path; // NULL if the head is to name no object.
	const char *run_path;   // NULL if there is no such file.
	uint64_t programs;      // Of all objects.
	bool is_text_newer;
};

void gcov_put_listing(const struct gcov_style *style, const struct gcov_listing *listing,
                      struct buffer *out);

// intermediate.c: a document is its start, each source, and its end.

struct gcov_document {
	const struct gcov_style *style;
	enum gcov_intermediate form;
	struct buffer *out;
	const struct notes *notes;
};

void gcov_document_begin(const struct gcov_document *document, struct span operand);
void gcov_document_add(const struct gcov_document *document, struct span path,
                       const struct source_lines *source);
void gcov_document_end(const struct gcov_document *document);
