// file.h: one instrumentation file as it was read: checked, but neither merged nor sorted.
#pragma once
#include "base/arena.h"
#include "model/facts.h"
#include "model/instr/instr.h"

// A reader may point a record whose counters are all zero here, which tells the merge so without
// another look at the file.
#define INSTR_ZEROS 256
extern const uint64_t instr_zeros[INSTR_ZEROS];

// What all runs of one binary share. The reader keeps it; the merge sums the runs in it.
struct instr_layout {
	uint32_t id;                  // Counted from 0 within one reader.
	struct instr_record *records; // They point into cells and bitmap, and have no values.
	size_t num_records;
	uint64_t *cells; // Zero at first.
	size_t num_cells;
	uint8_t *bitmap;
	size_t bitmap_size;
};

// The sites of a record that has at least one value.
struct instr_observation {
	uint32_t record;
	struct instr_site *sites;
};

// One run of a binary: only what differs from run to run.
struct instr_run {
	const struct instr_layout *layout;
	unaligned_u64 *cells;
	uint8_t *bitmap;
	struct instr_observation *observations;
	size_t num_observations;
};

// Consecutive records of a file. They are either listed, or stand as a run of a known layout.
struct instr_part {
	struct instr_record *records;
	size_t num_records;
	const struct instr_run *run;
	uint64_t ceiling;  // No counter exceeds it.
	size_t raw_offset; // In a raw file, where its profile starts.
	bool lacks_values; // A raw profile that declares value sites, but ends before their blocks.
};

// A front-end function hash is a small function's packed control flow, or else an MD5 digest.
// Clang 22 and newer clear the digest's top 4 bits, which makes it narrow.
enum instr_hash_sort { HASH_PACKED, HASH_NARROW, HASH_WIDE, HASH_SORTS };

#define INSTR_NARROW_HASH_BITS 60
#define INSTR_SURE_NARROW_HASHES \
	4 // An older clang gives so many, and no wide one, 1 in 65536 times.

// What the hashes of one front-end input say about its compiler.
struct instr_hash_survey {
	bool has_wide;
	uint32_t num_narrow;
	uint64_t narrow[INSTR_SURE_NARROW_HASHES]; // The first distinct ones.
};

// A record that was left out for a counter that cannot be true.
struct instr_dropped {
	struct span name;
	uint64_t counter;
};

enum instr_encoding { INSTR_EMPTY, INSTR_RAW, INSTR_INDEXED, INSTR_TEXT };

struct instr_file {
	struct instr_profile profile; // It has no records until instr_file_flatten.
	struct instr_part *parts;
	size_t num_parts;
	enum instr_encoding encoding;
	uint32_t version;      // Of its first profile; 0 for text.
	bool marked_front_end; // Text with a ":fe" line.
	bool names_are_kept;   // The records' names last as long as the reader, not just the file.
	bool lacks_records;    // Raw counters whose records are in the binary.
	const char
		*unclaimed; // What a correlated raw profile has that its binary does not describe.
	uint32_t optional_parts;   // The PART_ bits of its records.
	uint64_t memprof_offset;   // Of an indexed file's MemProf section, or 0.
	struct span *target_names; // Text names the call targets that it has no record of, too.
	size_t num_target_names;
	struct instr_dropped *dropped;
	size_t num_dropped;

	// These choose the version of the output.
	uint32_t wanted_version;
	struct instr_hash_survey survey;
	bool has_old_bitmaps, has_new_bitmaps; // LLVM 19 gave the bits another meaning.
};

static inline uint32_t instr_optional_parts(const struct instr_extras *extras)
{
	return (extras->bitmap_size ? PART_BITMAPS : 0u) |
	       (extras->uniformity ? PART_UNIFORMITY : 0u) |
	       (extras->num_sites[VALUE_VTABLE] ? PART_VTABLE_COUNTS : 0u);
}

// The layout's record, but pointing at the run's counters. It shares the layout's extras.
static inline struct instr_record instr_run_record(const struct instr_run *run, size_t index)
{
	struct instr_record record = run->layout->records[index];
	record.counters = run->cells + (record.counters - (unaligned_u64 *)run->layout->cells);
	return record;
}

// Turns a run into listed records.
void instr_part_list(struct instr_part *part, struct arena *arena);

size_t instr_file_count(const struct instr_file *file);

// Gathers the records of all parts in file->profile, in the order of the file.
void instr_file_flatten(struct instr_file *file, struct arena *arena);

enum instr_hash_sort instr_hash_sort(uint64_t hash);
void instr_survey_add(struct instr_hash_survey *survey, uint64_t hash);
void instr_survey_join(struct instr_hash_survey *survey, const struct instr_hash_survey *other);
