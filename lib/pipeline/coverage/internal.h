// internal.h: the steps of build_load.
#pragma once
#include "pipeline/coverage/build.h"
#include "pipeline/coverage/llvm.h"

// find.c

enum found_type {
	FOUND_NOTHING,
	FOUND_OBJECT,  // A program or library with LLVM's mapping.
	FOUND_PROFILE, // Raw, indexed or text.
	FOUND_NOTES,   // .gcno
	FOUND_COUNTS,  // .gcda
	FOUND_TRACEFILE,
	FOUND_TYPES
};

typedef VECTOR(struct merge_source) found_list;

// One run of build_load.
struct build {
	const struct build_options *options;
	struct arena *arena;
	const struct context *context;
	found_list found[FOUND_TYPES]; // In the order of the inputs. No file is there twice.
	struct table probe_ids;        // Keys of the build ids of build tools' own programs.
	llvm_patterns ignored_sources, excluded_lines;
	span_list source_names;      // One for each file that is a source.
	struct table source_by_file; // Indexes of those.
	struct merge_tally tally;
	uint64_t runs;        // Profiles, tracefiles and shards of .gcda files that count.
	struct buffer census; // What was found, as ", N things" for each sort.
};

static inline uint64_t key_of_file(const struct os_status *status)
{
	return table_key_of_pair(status->id.volume, status->id.number);
}

bool build_find(struct build *build, struct error *err);
void build_count(struct build *build, uint64_t count, const char *one, const char *many);

// repeats.c: a merged file beside the files that it was merged from must not count again.

// A number such that that of a sum is the sum of the numbers: each count times a hash of its place.
static inline uint64_t digest_term(uint64_t owner, uint64_t place, uint64_t count)
{
	return count ? count * (table_key_of_pair(owner, place) | 1) : 0;
}

struct digested {
	const char *path; // Of a file or a shard's folder.
	uint64_t digest;
	bool may_be_merged; // A merge could have written it, and the user did not name it.
	bool is_run;        // It cannot be a merge. Even one of these can be all that was merged.
	bool is_repeat;     // The result.
};

// Marks, and names in a note, each that equals the sum of the others in its folder, below its
// folder, or everywhere.
void mark_repeats(struct digested *parts, size_t count, const struct context *context);

// Drops the files of the parts that are marked.
void build_drop_repeats(found_list *files, const struct digested *parts);

// pairing.c: which .gcda file belongs to which .gcno file, and to which shard.

#define NO_NOTES TABLE_ABSENT

struct pairing {
	uint32_t notes; // An index in the found notes, or NO_NOTES.
	uint32_t shard;
	bool is_beside_notes;
	bool shares_only_name; // No folder of its path points to those notes.
	bool is_repeat;        // Its shard is the merge of others.
};

// Gives one for each .gcda file, after it has added the partners of named files to those found.
struct pairing *build_pair(struct build *build, const char *current_folder, size_t *num_shards,
                           struct error *err);

// Each of these two adds what was found of its sort. It counts the bad and the empty inputs in the
// tally and the sound runs in runs, and adds to the census.

bool build_add_notes(struct build *build, struct coverage_sum *from_gcc,
                     struct coverage_sum *from_clang, struct error *err);
bool build_add_mappings(struct build *build, struct coverage_sum *sum, struct error *err);

// places.c

// Branches can be matched only within one of these.
enum origin { FROM_GCC, FROM_CLANG_NOTES, FROM_MAPPINGS, FROM_TRACEFILES, ORIGINS };

// Sets where each source lies on disk, and gives the paths of one file one name.
void build_place_sources(struct build *build, struct coverage_sum sums[ORIGINS]);

// The source that is this file, or NULL.
struct coverage_source *build_find_source(const struct build *build,
                                          const struct coverage *coverage,
                                          const struct os_status *status);

// exclusions.c

bool build_compile_patterns(struct build *build, struct error *err);
void build_drop_ignored_sources(const struct build *build, struct coverage *coverage);
void build_exclude_lines(const struct build *build, struct coverage *coverage, bool is_from_notes);

// changes.c

// Applies the patch and the baseline, if there are any.
bool build_mark_changes(const struct build *build, struct coverage *coverage, struct error *err);

// Says a text, and then the first few paths.
void build_name_paths(const struct build *build, enum warning_sort sort, const span_list *paths,
                      const char *text);

static inline void build_warn_of_paths(const struct build *build, const span_list *paths,
                                       const char *text)
{
	build_name_paths(build, WARNING_GENERAL, paths, text);
}
