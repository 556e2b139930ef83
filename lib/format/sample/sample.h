// sample.h: the constants and layouts of the binary encodings of sample profiles.
#pragma once
#include "base/memory.h"

#define SAMPLE_VERSION 103
#define SAMPLE_NEWEST_VERSION 104 // LLVM 23 writes it on request, in the same layout.
#define SAMPLE_UNIQUE_SUFFIX ".__uniq."

enum sample_encoding { SAMPLE_EXTENSIBLE, SAMPLE_TEXT, SAMPLE_BINARY, SAMPLE_GCC, SAMPLE_COMPACT };

// How a file holds its profile.
struct sample_format {
	enum sample_encoding encoding;
	uint64_t version; // LLVM's, or AutoFDO's as users name it. Text has none.
	uint64_t llvm;    // A release that writes this layout; 0 for the newest.
	bool compressed;
	bool split; // The roots without callees are set apart.
};

// The extensible encoding is a table of sections.
enum sample_section_type {
	SECTION_SUMMARY = 1,
	SECTION_NAMES = 2,
	SECTION_SYMBOLS = 3,
	SECTION_OFFSETS = 4,
	SECTION_METADATA = 5,
	SECTION_CONTEXTS = 6,
	SECTION_FUNCTIONS = 32,
};

struct sample_section {
	uint64_t type, flags, offset, size;
};

typedef VECTOR(struct sample_section) sample_section_list;

#define SECTION_ENTRY_SIZE 32 // In the table.

// The first two flags are for any section, and the rest for the type in their name.
#define SECTION_COMPRESSED (UINT64_C(1) << 0)
#define SECTION_FLAT (UINT64_C(1) << 1)
#define SUMMARY_PARTIAL (UINT64_C(1) << 32)
#define SUMMARY_CONTEXTS (UINT64_C(1) << 33)
#define SUMMARY_FLOW_SENSITIVE (UINT64_C(1) << 34)
#define SUMMARY_PREINLINED (UINT64_C(1) << 36)
#define SUMMARY_VTABLES (UINT64_C(1) << 37)
#define NAMES_HASHED (UINT64_C(1) << 32)
#define NAMES_FIXED_WIDTH (UINT64_C(1) << 33)
#define NAMES_UNIQUE_SUFFIX (UINT64_C(1) << 34)
#define OFFSETS_ORDERED (UINT64_C(1) << 32)
#define METADATA_CHECKSUMS (UINT64_C(1) << 32)
#define METADATA_ATTRIBUTES (UINT64_C(1) << 33)

// A flag, and its word in `show --show-sec-info-only`.
struct sample_section_flag {
	uint64_t type, flag; // Type 0 stands for any.
	const char *word;    // NULL if it has none.
};

// Every known flag, in the order of that report. A row without a flag ends it.
extern const struct sample_section_flag sample_section_flags[];

static inline bool sample_section_has(const struct sample_section *section,
                                      const struct sample_section_flag *row)
{
	return section->flags & row->flag && (!row->type || row->type == section->type);
}

// What the LLVM releases from `since` on read and write.
struct sample_release {
	uint32_t since;
	bool has_extensible, has_hashes;
	bool has_metadata; // Also probes, and hashes of a fixed width.
	bool has_contexts;
	// Before it, a context is one name in brackets, callees have no metadata, and roots of
	// equal total go by descending name.
	bool has_context_table;
	bool prefers_extensible;
	bool hashes_lose_unique_mark;
	bool has_vtables;
};

// 0 stands for the newest.
const struct sample_release *sample_release(uint64_t llvm);

// GCC's AutoFDO encoding.
#define AFDO_TAG_SUMMARY UINT32_C(0xa8000000)
#define AFDO_TAG_NAMES UINT32_C(0xaa000000)
#define AFDO_TAG_FUNCTIONS UINT32_C(0xac000000)
#define AFDO_TAG_MODULES UINT32_C(0xae000000)
#define AFDO_TAG_WORKING_SET UINT32_C(0xaf000000)
#define AFDO_WORKING_SET_SIZE ((size_t)128 * 12)
#define AFDO_CALL_TARGET 7
#define AFDO_NO_FILE UINT32_MAX
#define AFDO_DEFAULT_VERSION 2
#define AFDO_VERSION_OF_LLVM 407

struct afdo_layout {
	uint32_t version, word; // As users name it, and as the file does.
	bool pads_strings;      // Their lengths count words, not bytes.
	bool has_details;       // A summary, source files and timestamps.
};

// NULL if it is unknown.
const struct afdo_layout *afdo_layout_of_version(uint64_t version);
const struct afdo_layout *afdo_layout_of_word(uint32_t word);

static inline const struct afdo_layout *afdo_layout_or_default(uint64_t version)
{
	return afdo_layout_of_version(version ? version : AFDO_DEFAULT_VERSION);
}
