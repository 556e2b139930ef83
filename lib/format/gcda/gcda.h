// gcda.h: the tags of .gcda and .gcno files, and what each release of GCC puts in them.
#pragma once
#include "base/cursor.h"
#include "model/gcda/gcda.h"

#define GCDA_TAG_FUNCTION UINT32_C(0x01000000)
#define GCDA_TAG_FIRST_COUNTERS UINT32_C(0x01a10000)
#define GCDA_TAG_COUNTERS_END UINT32_C(0x02000000)
#define GCDA_TAG_COUNTERS_STEP (UINT32_C(1) << 17)
#define GCDA_TAG_OBJECT_SUMMARY UINT32_C(0xa1000000)
#define GCDA_TAG_PROGRAM_SUMMARY UINT32_C(0xa3000000)
#define GCDA_BUCKET_MASK_WORDS 8

struct gcda_layout {
	uint32_t major, minor; // The first release that has it.
	const struct gcda_kind *kinds;
	size_t num_kinds;
	// A branch with the same version word, known by its use of kinds past num_kinds; or NULL.
	const struct gcda_layout *branch;
	bool lacks_cfg_checksum;
	bool ends_with_summaries;
	bool has_object_summary; // Of two words, in place of program summaries.
	bool omits_zeros;        // A negative length stands for counters that are all zero.
	bool has_checksum;
	bool counts_bytes; // Lengths count bytes, not words, and strings have no padding.
	bool notes_have_flags, notes_have_folder;
};

// Such as 12.2. major is 0 if the word is no version.
struct gcda_release {
	uint32_t major, minor;
};

struct gcda_release gcda_release(uint32_t version);

// NULL for a version that is too old, or no version. Future ones get the newest layout.
const struct gcda_layout *gcda_layout(uint32_t version);

// That of its version, unless the file was found to have an older one.
const struct gcda_layout *gcda_file_layout(const struct gcda_file *file);

// The bytes that a record's length counts in.
static inline uint32_t gcda_length_unit(const struct gcda_layout *layout)
{
	return layout->counts_bytes ? 1 : 4;
}

// Such as "GCC 12.2".
struct gcda_producer {
	char text[48];
};

struct gcda_producer gcda_producer(const struct gcda_file *file);

// Takes a magic number, and sets the cursor's byte order by it. False, with no error of its own,
// if another word is there.
bool gcda_take_magic(struct cursor *c, uint32_t magic);

// Takes a length and a text. The span leaves out the NUL and the padding.
struct span gcda_take_string(struct cursor *c, const struct gcda_layout *layout, const char *what);

// Takes a version word. NULL with an error if no layout fits it.
const struct gcda_layout *gcda_take_version(struct cursor *c, uint32_t *version);
