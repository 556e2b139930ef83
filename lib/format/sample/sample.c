#include "format/sample/sample.h"

const struct sample_section_flag sample_section_flags[] = {
	{0, SECTION_COMPRESSED, "compressed"},
	{0, SECTION_FLAT, "flat"},
	{SECTION_SUMMARY, SUMMARY_PARTIAL, "partial"},
	{SECTION_SUMMARY, SUMMARY_CONTEXTS, "context"},
	{SECTION_SUMMARY, SUMMARY_PREINLINED, "preInlined"},
	{SECTION_SUMMARY, SUMMARY_FLOW_SENSITIVE, "fs-discriminator"},
	{SECTION_SUMMARY, SUMMARY_VTABLES, NULL},
	{SECTION_NAMES, NAMES_FIXED_WIDTH, "fixlenmd5"},
	{SECTION_NAMES, NAMES_HASHED, "md5"},
	{SECTION_NAMES, NAMES_UNIQUE_SUFFIX, "uniq"},
	{SECTION_OFFSETS, OFFSETS_ORDERED, "ordered"},
	{SECTION_METADATA, METADATA_CHECKSUMS, "probe"},
	{SECTION_METADATA, METADATA_ATTRIBUTES, "attr"},
	{0},
};

// Each release has all that the one before it has.
static const struct sample_release releases[] = {
	{9},
	{10, true},
	{11, true, true},
	{12, true, true, true},
	{13, true, true, true, true},
	{14, true, true, true, true, true},
	{17, true, true, true, true, true, true},
	{18, true, true, true, true, true, true, true},
	{22, true, true, true, true, true, true, true, true},
};

const struct sample_release *sample_release(uint64_t llvm)
{
	size_t row = COUNT_OF(releases) - 1;
	while (llvm && row && releases[row].since > llvm)
		row--;
	return &releases[row];
}

static const struct afdo_layout afdo_layouts[] = {
	{AFDO_VERSION_OF_LLVM, 0x3430372a, .pads_strings = true}, // LLVM reads only this one.
	{1, 1, .pads_strings = true},                             // GCC 7 to 11.
	{2, 2},                                                   // GCC 12 to 15.
	{3, 3, .has_details = true},                              // GCC 16.
};

const struct afdo_layout *afdo_layout_of_version(uint64_t version)
{
	for (size_t i = 0; i < COUNT_OF(afdo_layouts); i++)
		if (afdo_layouts[i].version == version)
			return &afdo_layouts[i];
	return NULL;
}

const struct afdo_layout *afdo_layout_of_word(uint32_t word)
{
	for (size_t i = 0; i < COUNT_OF(afdo_layouts); i++)
		if (afdo_layouts[i].word == word)
			return &afdo_layouts[i];
	return NULL;
}
