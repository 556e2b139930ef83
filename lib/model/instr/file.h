// file.h: one instrumentation file as it was read: checked, but neither merged nor sorted.
#pragma once
#include "base/arena.h"
#include "model/facts.h"
#include "model/instr/dictionary.h"

// The dictionary's functions form stripes of this many. One thread at a time adds to a stripe.
#define STRIPE_FUNCTIONS 512

// Consecutive records that are consecutive functions of one stripe, with consecutive counters.
struct instr_range {
	size_t offset;                    // Of its counters in the part's.
	uint32_t position;                // Of its first record in the part.
	uint32_t function, first_counter; // In the dictionary.
	uint32_t num_counters;
	uint16_t num_records;
	bool is_irregular; // It is one record, with a detail, whose shape is not the dictionary's.
};

// The rest of a record that is irregular, or has values, set bits or uniformity.
struct instr_detail {
	uint32_t position, function;
	struct instr_extras extras;
};

typedef VECTOR(struct instr_detail) instr_detail_list;

// Consecutive records of a file. They are either listed, or matched with a dictionary. Ranges and
// details are then in the order of the file, and cover all records of a raw profile. Of other files
// they leave out the records that have only zeros, if the sum has settled their functions.
struct instr_part {
	struct instr_record *records; // If listed.
	size_t num_records;

	struct instr_dictionary *dictionary; // NULL if listed.
	const struct instr_range *ranges;
	struct instr_detail *details;
	size_t num_ranges, num_details;
	unaligned_u64 *counters;
	bool *is_zero;    // May be NULL. For each range, whether all its counters are.
	uint64_t ceiling; // No counter exceeds it.

	// Of a raw profile.
	size_t raw_offset;  // Where it starts in its file.
	uint32_t binary_id; // If not 0, all parts with this id have the same records.
	bool lacks_values;  // It declares value sites, but ends before their blocks.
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

// Whether a regular record with these extras needs a detail.
static inline bool instr_extras_have_data(const struct instr_extras *extras)
{
	uint8_t bits = 0;
	for (size_t i = 0; i < extras->bitmap_size; i++)
		bits |= extras->bitmap[i];
	return extras->sites || extras->uniformity || bits;
}

// Points a record's extras at copies of all that they point at.
void instr_extras_own(struct instr_extras *extras, size_t num_counters, struct arena *arena);

// Goes through the records of a range. The caller has entered the dictionary.
struct instr_range_walk {
	const struct instr_part *part;
	const struct instr_range *range;
	struct instr_detail *detail; // The part's first that has not been passed.
	size_t offset;
	uint32_t done;
	struct instr_extras empty_extras;
};

// Its extras may be the walk's, which last only until the next call.
struct instr_record instr_range_next(struct instr_range_walk *walk);

// Lists the records of a raw profile.
void instr_part_list(struct instr_part *part, struct arena *arena);

size_t instr_file_count(const struct instr_file *file);

// Gathers the records of all parts in file->profile, in the order of the file.
void instr_file_flatten(struct instr_file *file, struct arena *arena);

enum instr_hash_sort instr_hash_sort(uint64_t hash);
void instr_survey_add(struct instr_hash_survey *survey, uint64_t hash);
void instr_survey_join(struct instr_hash_survey *survey, const struct instr_hash_survey *other);
