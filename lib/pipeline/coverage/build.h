// build.h: from build folders, runs and tracefiles of any compilers to one sum of coverage.
#pragma once
#include "merge/coverage/coverage.h"
#include "pipeline/merge.h"

enum marker_choice { MARKERS_FOR_NOTES, MARKERS_FOR_ALL, MARKERS_FOR_NONE };

// Everything is borrowed, and each string may be NULL.
struct build_options {
	word_list inputs;
	word_list includes;  // If there are any, a folder gives only the files that match.
	word_list own_files; // What this run writes or compares with. No folder gives them.
	struct input_limits limits;
	uint64_t earlier_runs; // Those that the coverage already holds.
	struct source_rules rules;
	const char *compilation_folder;
	word_list path_equivalences; // "FROM,TO".

	enum marker_choice markers;
	word_list ignored_sources, excluded_lines; // Regular expressions.
	bool excludes_rust_tests;

	const char *patch, *baseline;
	bool names_all_paths; // In messages that list some.
};

// Whether a first argument asks for this, being a folder, a tracefile or one of GCC's files.
bool build_takes(const char *path);

// Gives sorted sources, of which at least one has records. arena holds what errors borrow.
// coverage may already hold the sources of LLVM's objects.
bool build_load(struct coverage *coverage, const struct build_options *options, struct arena *arena,
                const struct context *context, struct error *err);
