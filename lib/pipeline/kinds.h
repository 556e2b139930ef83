// kinds.h: the table of the kinds of profile, and the one rule for the kind of an input.
#pragma once
#include "model/view.h"
#include "object/elf_file.h"
#include "pipeline/job.h"

// What a caller may choose without knowing the kind. Zeroed gives a plain merge.
struct kind_options {
	uint64_t llvm; // 0, or the release whose output to write.
	bool text, sparse;
	struct binary_source binary; // Of raw MemProf dumps, and of recordings of perf.
	bool only_checks;            // The job will read inputs, but add none.
};

struct sample_read_options;

// The files whose sum a view shows, and what the report needs of it.
struct view_request {
	struct merge_source *files;
	size_t num_files;
	bool context_sensitive; // Of a profile with two sets of records, take the second.
	bool every_record;      // ... or both.
	bool lists_sites;       // Otherwise call targets and vtables get no names.
	struct view_pairing pairing;
	word_list notes_folders;                   // Where else the .gcno files may be.
	struct binary_source binary;               // As in kind_options.
	const struct sample_read_options *samples; // NULL takes the files as they are.
};

// The caller frees the view, also after a failure.
typedef bool view_loader(struct view *view, const struct view_request *request,
                         const struct context *context, struct error *err);

// Each is in KIND/view.c, which says what a function and its weight are in that kind.
view_loader instr_view_load, sample_view_load, memprof_view_load, gcda_view_load;

struct merge_run;

struct kind_row {
	const char *suffixes[3]; // Of the file names that its tools give.
	// NULL with an error if the options are wrong.
	struct job *(*new_job)(const struct kind_options *options, const struct context *context,
	                       struct error *err);
	view_loader *load_view;
	// If not NULL, folders merge into a folder, by this and without a job.
	bool (*merge_folders)(struct merge_run *run, struct error *err);
};

extern const struct kind_row kind_rows[KIND_COUNT];

// Both give KIND_UNKNOWN for what is no profile. Names count only where the content tells nothing,
// and for .gcda files in folders.
enum profile_kind kind_of_content(struct span bytes);
enum profile_kind kind_of_name(const char *path);

// The kind of profile that a build would write, if the path is a build and no profile: instr for a
// program or library, and gcda for a .gcno file or a folder with such files and no profiles.
enum profile_kind kind_of_build(const char *path);

// Drops the files of folders that are no profiles, by content and by name. With includes, the
// user has already chosen.
void sources_keep_profiles(struct sources *sources, enum profile_kind asked,
                           const struct context *context);

// Does that, and gives the kind: the one that was asked for; else gcda if a folder holds a *.gcda;
// else that of the first profile; else instr. KIND_UNKNOWN with an error if folders hold both
// .gcda files and other profiles.
enum profile_kind sources_settle_kind(struct sources *sources, enum profile_kind asked,
                                      const struct context *context, struct error *err);

// check.c

// Reads each source as a merge of its kind would, or of the asked one, and passes it to report.
// The facts of a bad source hold at most its kind. The result is the tally's verdict.
bool sources_check(struct sources *sources, enum profile_kind asked,
                   const struct binary_source *binary,
                   void (*report)(void *state, const struct merge_item *item), void *state,
                   struct merge_tally *tally, const struct context *context, struct error *err);
