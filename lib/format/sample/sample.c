#include "format/sample/sample.h"

// Each release has all that the one before it has.
static const struct sample_release releases[] = {
	{9},
	{10, true},
	{11, true, true},
	{12, true, true, true},
	{13, true, true, true, true},
	{14, true, true, true, true, true},
	{17, true, true, true, true, true, true},
	{22, true, true, true, true, true, true, true},
};

const struct sample_release *sample_release(uint64_t llvm)
{
	size_t row = COUNT_OF(releases) - 1;
	while (row && releases[row].since > llvm)
		row--;
	return &releases[row];
}

static const struct afdo_layout afdo_layouts[] = {
	{407, 0x3430372a, .pads_strings = true}, // LLVM reads only this one.
	{1, 1, .pads_strings = true},            // GCC 7 to 11.
	{2, 2},                                  // GCC 12 to 15.
	{3, 3, .has_summary = true},             // GCC 16.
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
