// internal.h: what llvm-cov's reports share.
#pragma once
#include "algo/sort.h"
#include "io/input.h"
#include "report/coverage/llvm/llvm.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares name.
#define FOR_EACH_USE(name, file)                                                                 \
	for (const struct part_use *name = (file)->uses; name < (file)->uses + (file)->num_uses; \
	     name++)
// NOLINTEND(bugprone-macro-parentheses)

static inline size_t function_index(const struct llvm_report *report,
                                    const struct region_function *function)
{
	return (size_t)(function - report->coverage->functions);
}

static inline struct span shown_name(const struct llvm_report *report,
                                     const struct region_function *function)
{
	return report->shown_names ? report->shown_names[function_index(report, function)]
	                           : function->name;
}

static inline bool is_chosen(const struct llvm_report *report,
                             const struct region_function *function)
{
	return !report->is_chosen || report->is_chosen[function_index(report, function)];
}

// Decisions are listed by function, so a view takes them at the first of each function's parts.
// Gives the next one from *index on that lies in the file, or NULL.
static inline const struct decision *next_decision(const struct region_file *file,
                                                   const struct part_use *use, size_t *index)
{
	const struct region_function *function = use->function;
	if (!function->num_decisions || (use > file->uses && use[-1].function == function))
		return NULL;
	while (*index < function->num_decisions) {
		const struct decision *decision = &function->decisions[(*index)++];
		if (function->parts[decision->part].file == function->parts[use->part].file)
			return decision;
	}
	return NULL;
}

// totals.c

// The functions whose main part is in the file. An item's index is that of its use, and its key
// the function's start: the instances of a template stand together.
typedef VECTOR(struct sort_item) instance_list;
void llvm_list_instances(const struct region_file *file, instance_list *instances);

// Of the chosen functions.
struct coverage_totals llvm_file_totals(const struct llvm_report *report,
                                        const struct region_file *file, struct segments *scratch);

// summary.c: the tables of `show -output-dir`.

bool llvm_write_indexes(struct llvm_report *report, const struct llvm_show_options *options,
                        struct error *err);

// Writes FOLDER/coverage/PATH.txt.
bool llvm_write_page(const char *folder, struct span path, struct span text, struct error *err);

// listing.c: one source with its counts and its nested views.

struct source_text {
	struct input input;
	VECTOR(struct span) lines;
	bool is_wanted, is_read;
};

struct listing {
	const struct llvm_report *report;
	const struct llvm_show_options *options;
	const struct source_text *texts; // By index among all files.
	struct buffer *out;
};

// name, a colon and a line feed.
void listing_put_title(const struct listing *listing, struct span name);

// These two put nothing if the source was not read.
void listing_put_file(const struct listing *listing, const struct region_file *file);
void listing_put_function(const struct listing *listing, const struct region_function *function);

// listing_tests.c: the views of branches and decisions.

static inline void listing_put_margin(const struct listing *listing, size_t depth)
{
	while (depth--)
		buffer_put(listing->out, "  |", 3);
}

// At most three digits and a letter.
struct short_count {
	char text[8];
	size_t size;
};

struct short_count listing_shorten(uint64_t count);

static inline void listing_put_short(struct buffer *out, struct short_count count)
{
	buffer_put(out, count.text, sizeof count.text);
	out->size -= sizeof count.text - count.size;
}

void listing_put_branch(const struct listing *listing, const struct region_branch *branch,
                        size_t depth);
void listing_put_decision(const struct listing *listing, const struct decision *decision,
                          size_t depth);
