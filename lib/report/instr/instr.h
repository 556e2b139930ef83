// instr.h: reports on instrumentation profiles.
#pragma once
#include "algo/sort.h"
#include "base/error.h"
#include "format/instr/instr.h"
#include "io/output.h"
#include "model/instr/file.h"
#include "model/instr/instr.h"
#include "model/instr/names.h"

// overlap.c: how alike two instrumentation profiles are.
// The test profile is scored in pieces, on any thread. Their figures are added in order, so the
// rounding does not depend on the number of threads.

struct instr_overlap_options {
	const char *function;  // Report the functions whose name holds this. May be NULL.
	uint64_t value_cutoff; // Also those with a counter that reaches this.
	bool context_sensitive;
};

// One figure for the counters, and one for each kind of value.
struct instr_measures {
	double edges, values[VALUE_KINDS];
};

void instr_measures_add_record(struct instr_measures *sums, const struct instr_record *record);
void instr_measures_join(struct instr_measures *sums, const struct instr_measures *more);

// Whether each sum is so small that no order of adding could have rounded it.
bool instr_measures_are_exact(const struct instr_measures *sums);

struct instr_overlap {
	const struct instr_overlap_options *options;
	const char *base_path, *test_path;
	struct instr_measures base_sums, test_sums;
};

struct instr_overlap_class {
	uint64_t functions;
	struct instr_measures share;
};

// A zeroed piece is empty.
struct instr_overlap_piece {
	struct instr_overlap_class overlapping, mismatched, unique;
	struct buffer text; // The reports on single functions.
	VECTOR(struct sort_item) base_values, test_values;
};

// Takes a test record whose name the base lacks.
void instr_overlap_add_unique(const struct instr_overlap *overlap,
                              struct instr_overlap_piece *piece, const struct instr_record *test);

// Takes any other. base is the record of the same name and hash if it has the same numbers of
// counters and sites, or else NULL. It does not matter if the test never ran.
void instr_overlap_add_pair(const struct instr_overlap *overlap, struct instr_overlap_piece *piece,
                            const struct instr_record *base, const struct instr_record *test);

void instr_overlap_piece_free(struct instr_overlap_piece *piece);

// If a profile has no counts to compare, this says so in place of a report and returns true.
bool instr_overlap_put_if_empty(const struct instr_overlap *overlap, struct output *out);

void instr_overlap_put(const struct instr_overlap *overlap,
                       const struct instr_overlap_piece *pieces, size_t count, struct output *out);

// probes.c: what show --debug-info prints of a binary's probes.

struct probes_show_options {
	bool yaml; // Every probe, repeats included, and nothing else.
	bool names, section_size;
};

void probes_show(const struct instr_probe *probes, size_t count, uint64_t section_size,
                 const struct probes_show_options *options, struct output *out);

// show.c: llvm-profdata's text report on one instrumentation profile.
// The records come in pieces, which threads may feed side by side; the report joins them in order.

struct instr_show_options {
	const char *function; // Selects the names that contain it. May be NULL.
	bool all_functions, counts, demangle;
	bool value_kinds[VALUE_KINDS];
	bool context_sensitive, list_below_cutoff, covered, as_text;
	bool hot_functions, detailed_summary, binary_ids, profile_version, traces;
	uint64_t value_cutoff, top_n;
	const uint32_t *cutoffs; // Ascending millionths.
	size_t num_cutoffs;
};

// Whether the report prints name hashes, and so needs all names before the first record.
bool instr_show_needs_names(const struct instr_show_options *options);

struct instr_show;

// It borrows its arguments. names may be NULL if they are not needed.
struct instr_show *instr_show_new(const struct instr_show_options *options,
                                  const struct instr_file *file, const struct instr_names *names,
                                  size_t num_pieces);

// It keeps nothing of the records but their names' addresses.
void instr_show_piece(struct instr_show *show, size_t index, const struct instr_record *records,
                      size_t count);

bool instr_show_finish(struct instr_show *show, struct output *out, struct error *err);
void instr_show_release(struct instr_show **show);
