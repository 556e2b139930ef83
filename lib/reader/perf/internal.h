// internal.h: what the files of this folder share.
// A recording is walked twice. The first walk checks it, and learns where each process had the
// binary at each time. The second can then count the samples in any order, and need keep none.
#pragma once
#include "algo/span_set.h"
#include "base/cursor.h"
#include "object/symbolizer.h"
#include "reader/perf/perf.h"

#define RECORD_AGAIN "copy the whole file, or record again"

// The fields of a sample, as bits of an event's sample_type.
enum {
	FIELD_ADDRESS = 1 << 0,
	FIELD_PROCESS = 1 << 1,
	FIELD_TIME = 1 << 2,
	FIELD_DATA_ADDRESS = 1 << 3,
	FIELD_COUNTERS = 1 << 4,
	FIELD_CALL_STACK = 1 << 5,
	FIELD_ID = 1 << 6,
	FIELD_CPU = 1 << 7,
	FIELD_PERIOD = 1 << 8,
	FIELD_STREAM = 1 << 9,
	FIELD_RAW = 1 << 10,
	FIELD_BRANCHES = 1 << 11,
	FIELD_IDENTIFIER = 1 << 16,
};

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_ATTRIBUTE = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_AUXTRACE = 71,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

#define RECORD_HEADER_SIZE 8
#define BUILD_ID_SIZE 20 // perf keeps no more of one.

struct perf_record {
	uint32_t type;
	uint16_t misc;
	uint64_t position; // It grows from each record to the next, compressed or not.
	struct cursor body;
};

// When something happened. Records without times, and ties, go by their position.
struct moment {
	uint64_t time, position;
};

static inline int moment_compare(struct moment a, struct moment b)
{
	return a.time != b.time ? compare_u64(a.time, b.time) : compare_u64(a.position, b.position);
}

struct perf_event {
	uint32_t type;
	uint64_t config, fields, counter_format, branch_format;
	bool has_trailers; // Its other records end in some fields of a sample.
	const char *name;  // May be NULL.
	uint64_t samples, samples_with_branches;
	bool is_used;
};

struct mapping {
	uint64_t start, size, offset;
};

// What a record does to the memory of a process.
struct change {
	struct moment moment;
	enum { CHANGE_MAP, CHANGE_FORK, CHANGE_EXEC } sort;
	uint32_t process, parent;
	uint32_t path; // An index of the recording's paths.
	struct span build_id;
	struct mapping mapping;
};

// Set in and err, and zero the rest.
struct recording {
	const struct input *in;
	struct error *err;
	struct cursor records;
	bool is_unfinished, is_compressed, has_lost_records;
	VECTOR(struct perf_event) events;
	struct table event_by_id;
	struct span_set paths;
	VECTOR(struct span) build_ids;
	struct table build_id_by_path;
	VECTOR(struct change) changes;
	VECTOR(size_t) cuts; // Some offsets at which samples start, unless it is compressed.
	struct arena arena;
};

// header.c: what describes a recording. In pipe mode it arrives as records.

bool perf_read_header(struct recording *recording);
void perf_read_attribute_record(struct recording *recording, struct cursor body);
void perf_read_feature(struct recording *recording, uint64_t number, struct cursor c);
void perf_read_build_id(struct recording *recording, struct perf_record record);

// records.c

// The caller may go on to read the body.
struct perf_record perf_take_record(struct cursor *c);

// Visits the records under the cursor, and those packed into them, until its error is set.
typedef void perf_visitor(void *state, struct perf_record *record);
bool perf_walk(const struct recording *recording, struct cursor c, perf_visitor *visit,
               void *state);

// fields.c: the fields of samples, and those at the end of other records.

#define BRANCH_SIZE 24

struct perf_sample {
	struct perf_event *event;
	struct moment moment;
	uint64_t address;
	uint32_t process;
	const uint8_t *branches; // Newest first. Each starts with its source and its target.
	size_t num_branches;
};

bool perf_read_sample(const struct recording *recording, struct perf_record *record,
                      struct perf_sample *sample);

// Takes the trailer off the body.
struct moment perf_read_trailer(const struct recording *recording, struct perf_record *record);

// Whether its branch records hold every branch that was taken, so that code lies between them.
bool perf_event_has_history(const struct perf_event *event);

// survey.c: the first walk.

bool perf_survey(struct recording *recording);
void perf_recording_free(struct recording *recording);

// processes.c: where each process had the binary, over time.

// The binary's mappings in one process, from a moment on.
struct layout {
	struct moment since;
	const struct mapping *mappings;
	size_t count;
};

typedef VECTOR(struct layout) layout_list;

// A zeroed one is empty.
struct processes {
	VECTOR(layout_list) histories;
	struct table history_by_process;
	bool is_matched_by_name;
	struct arena arena;
};

// It is an error if no process mapped the binary.
bool perf_follow_processes(struct processes *processes, struct recording *recording,
                           const struct elf_file *binary);

// NULL if the process did not have the binary then.
const struct layout *perf_layout_at(const struct processes *processes, uint32_t process,
                                    struct moment moment);

// The file that the recording mapped first, which is usually the program; or an empty span.
struct span perf_first_program(const struct recording *recording);

void perf_processes_free(struct processes *processes);

// tally.c: the second walk. It counts pairs of offsets in the binary's file.

#define OUTSIDE UINT32_MAX

struct pair_count {
	uint32_t from, to;
	uint64_t count;
};

// In the order of first appearance.
struct pair_counts {
	VECTOR(struct pair_count) list;
	struct table index;
};

// A zeroed one is empty.
struct perf_tally {
	struct pair_counts addresses; // Both offsets are the same.
	struct pair_counts ranges;    // From a branch's target to the next one's source.
	struct pair_counts branches;  // The source may be OUTSIDE.
	uint64_t samples, outside;
};

bool perf_count(struct perf_tally *tally, const struct recording *recording,
                const struct processes *processes, bool uses_branches, struct pool *pool);
void perf_tally_free(struct perf_tally *tally);

// tree.c: gathers counts at the places of a profile, in any order.

#define NO_NODE UINT32_MAX

// A function, an inlined callee, a line or a call target.
struct tree_node {
	uint32_t parent; // It comes earlier. NO_NODE for a top-level function.
	bool is_function;
	uint64_t place; // A function's location, or else a sample_place.
	const struct sample_name *name;
	uint64_t value; // A function's total.
	uint64_t calls; // Of a function, or of a line's targets.
};

// A zeroed one is empty.
struct tree {
	VECTOR(struct tree_node) nodes;
	struct table index;
};

// The index of the node with the key's first four fields. It is added if there is none.
uint32_t perf_tree_intern(struct tree *tree, struct tree_node key);
void perf_tree_to_profile(const struct tree *tree, struct sample_profile *profile);
void perf_tree_free(struct tree *tree);

// places.c: from counts at offsets to counts at lines.

// profile->traits says whether the discriminators are flow-sensitive. It sets the account's
// counted and unplaced.
bool perf_place_counts(const struct perf_tally *tally, struct symbolizer *symbolizer,
                       struct sample_profile *profile, struct perf_account *account,
                       struct error *err);

// branch_size.c

// The bytes of the branch instruction that code starts with. machine is ELF's number.
size_t perf_branch_size(uint32_t machine, struct span code);
