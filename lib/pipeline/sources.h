// sources.h: the input files of a command, and what became of each.
#pragma once
#include "base/arena.h"
#include "base/context.h"
#include "io/input.h"
#include "model/facts.h"
#include "os/os.h"

enum source_outcome {
	SOURCE_UNREAD,
	SOURCE_WHOLE,
	SOURCE_PARTIAL, // The output lacks some of its data.
	SOURCE_EMPTY,   // It has no content, as when its program was killed.
	SOURCE_SKIPPED, // It is damaged, or does not fit the others.
};

struct merge_source {
	const char *path;
	uint64_t weight;
	uint64_t size; // On disk; 0 if not known yet.
	// If not NULL, the content. Whoever reads the source closes it, but does not free it.
	struct input *opened;
	struct error *failure;  // If not NULL, why a stream could not be opened.
	const char *relative;   // The path below the folder that it was found in, or NULL.
	size_t root;            // Which argument it came from.
	enum profile_kind kind; // Of a file in a folder, by its name or else by its content.
	bool is_total; // The output so far, under --append. It is added before any other is read.
	bool needs_status; // It may be deleted or replaced. Otherwise status may stay zeroed.

	enum source_outcome outcome;
	uint32_t parts;          // As in its facts.
	struct os_status status; // When it was read.
};

// sources.c

// An input as it was named.
struct source_root {
	const char *path;
	uint64_t weight;
	bool is_folder;
};

// Set arena, and zero the rest.
struct sources {
	VECTOR(struct source_root) roots;
	VECTOR(struct merge_source) files; // With each folder replaced by the files below it.
	struct arena *arena;               // Holds the paths, which errors borrow.
	struct pool *pool;                 // May be NULL. Its threads list several folders at once.
	word_list includes; // Borrowed. If there are any, a folder gives only the files that match.
	const char *output; // If not NULL, a file or folder that is left out of folders above it.
	bool met_output;    // A folder held it.
	bool takes_missing; // A path that does not exist becomes a file that fails to open.
};

void sources_free(struct sources *sources);

// A file, a folder, or "-".
bool sources_add(struct sources *sources, const char *path, uint64_t weight, struct error *err);

// Each with weight 1.
bool sources_add_all(struct sources *sources, const word_list *paths, struct error *err);

// "WEIGHT,PATH".
bool sources_add_weighted(struct sources *sources, const char *text, struct error *err);

// A file with a line "PATH" or "WEIGHT,PATH" for each input.
bool sources_add_list(struct sources *sources, const char *list, struct error *err);

// A pattern with a slash is matched against the path below the folder, any other against the name.
bool sources_includes(const word_list *includes, const char *relative);

// Keeps the files that keeps() accepts, in their order.
void sources_filter(struct sources *sources,
                    bool (*keeps)(void *state, const struct merge_source *file), void *state);

// Opens a file ahead of its reader, since a pipe cannot be read twice. Sets opened or failure.
void sources_open_early(struct sources *sources, struct merge_source *file);

// Opens a source, or takes over its content if it is open already.
bool merge_source_open(struct merge_source *source, struct input *in, struct error *err);

// Sets the outcome, once the content has been used. err is what went wrong so far, if anything.
void merge_source_record(struct merge_source *source, const struct input *in, struct error *err);

// tally.c: counts the outcomes, and says whether they fail the command.

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, FAIL_NEVER };

// Set the rules, and zero the rest. The total so far is no input, and no mode skips it.
struct merge_tally {
	enum failure_mode mode;
	bool has_limit; // Whatever the mode, more than limit bad or empty inputs are too many.
	uint64_t limit;
	uint64_t min_inputs;
	bool counts_folders; // min_inputs counts the roots, not the files.
	// Chooses the wording of the verdict. A check names the bad and the empty inputs itself.
	enum { TALLY_FOR_MERGE, TALLY_FOR_REPORT, TALLY_FOR_CHECK } purpose;

	uint64_t inputs, bad_inputs, empty_inputs, partial_inputs, bytes, bad_bytes;
	uint64_t merged; // As min_inputs counts.
	uint32_t parts;  // Of all sources.
	size_t last_merged_root;
	struct error first_error;
	bool has_bad_total;
	bool has_failed; // The command goes on only to name the other bad inputs.
};

// Counts a recorded source, and names it if it is bad or empty. Call it in input order.
void merge_tally_input(struct merge_tally *tally, const struct context *context,
                       const struct merge_source *source, const struct error *err);

// Whether the command may go on to write its output.
bool merge_tally_verdict(const struct merge_tally *tally, const struct context *context,
                         struct error *err);

// Marks the sources that lost something as SOURCE_PARTIAL. losses->by_option does not mark the
// total, which has usually been through the same options before.
void merge_tally_losses(struct merge_tally *tally, const struct losses *losses,
                        struct sources *sources);

// Says how many inputs are not whole in the output, if any.
void merge_tally_report(const struct merge_tally *tally, const struct context *context);
