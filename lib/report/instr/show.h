// show.h: llvm-profdata's text report on one instrumentation profile.
// The records come in pieces, which threads may feed side by side; the report joins them in order.
#pragma once
#include "base/error.h"
#include "io/output.h"
#include "model/instr/file.h"
#include "model/instr/names.h"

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
