#include "format/gcda/gcda.h"

#include <inttypes.h>
#include <stdio.h>

#define VERSION_OF_GCC_11 UINT32_C(0x4231312a)

static const struct gcda_kind kinds_of_4[] = {
	{0, "arcs", GCDA_ADD},    {1, "interval", GCDA_ADD},
	{2, "pow2", GCDA_ADD},    {3, "single", GCDA_SINGLE},
	{4, "delta", GCDA_DELTA}, {5, "indirect_call", GCDA_SINGLE},
	{6, "average", GCDA_ADD}, {7, "ior", GCDA_IOR},
	{8, "time", GCDA_TIME},   {9, "indirect_call_topn", GCDA_CALL_TOPN},
};

static const struct gcda_kind kinds_of_google[] = {
	{0, "arcs", GCDA_ADD},
	{1, "interval", GCDA_ADD},
	{2, "pow2", GCDA_ADD},
	{3, "single", GCDA_SINGLE},
	{4, "delta", GCDA_DELTA},
	{5, "indirect_call", GCDA_SINGLE},
	{6, "average", GCDA_ADD},
	{7, "ior", GCDA_IOR},
	{8, "indirect_call_topn", GCDA_CALL_TOPN},
	{9, "time", GCDA_TIME},
	{10, "direct_call", GCDA_DIRECT_CALL},
};

static const struct gcda_kind kinds_of_7[] = {
	{0, "arcs", GCDA_ADD},
	{1, "interval", GCDA_ADD},
	{2, "pow2", GCDA_ADD},
	{3, "single", GCDA_SINGLE},
	{4, "indirect_call", GCDA_SINGLE},
	{5, "average", GCDA_ADD},
	{6, "ior", GCDA_IOR},
	{7, "time", GCDA_TIME},
	{8, "indirect_call_topn", GCDA_CALL_TOPN},
};

static const struct gcda_kind kinds_of_10[] = {
	{0, "arcs", GCDA_ADD},
	{1, "interval", GCDA_ADD},
	{2, "pow2", GCDA_ADD},
	{3, "topn", GCDA_FIXED_TOPN},
	{4, "indirect_call", GCDA_FIXED_TOPN},
	{5, "average", GCDA_ADD},
	{6, "ior", GCDA_IOR},
	{7, "time", GCDA_TIME},
};

static const struct gcda_kind kinds_of_11[] = {
	{0, "arcs", GCDA_ADD},
	{1, "interval", GCDA_ADD},
	{2, "pow2", GCDA_ADD},
	{3, "topn", GCDA_LISTED_TOPN},
	{4, "indirect_call", GCDA_LISTED_TOPN},
	{5, "average", GCDA_ADD},
	{6, "ior", GCDA_IOR},
	{7, "time", GCDA_TIME},
	{8, "conditions", GCDA_IOR},
	{9, "paths", GCDA_IOR},
};

static const struct gcda_layout google_layout = {4, 9, kinds_of_google, 11};

#define SINCE_8 .notes_have_flags = true
#define SINCE_9 SINCE_8, .has_object_summary = true, .notes_have_folder = true
#define SINCE_11 SINCE_9, .omits_zeros = true
#define SINCE_12 SINCE_11, .has_checksum = true, .counts_bytes = true

// Newest first.
static const struct gcda_layout layouts[] = {
	{15, 0, kinds_of_11, 10, SINCE_12},
	{14, 0, kinds_of_11, 9, SINCE_12},
	{12, 0, kinds_of_11, 8, SINCE_12},
	{11, 0, kinds_of_11, 8, SINCE_11},
	{10, 0, kinds_of_10, 8, SINCE_9},
	{9, 0, kinds_of_7, 9, SINCE_9},
	{8, 0, kinds_of_7, 9, SINCE_8},
	{7, 0, kinds_of_7, 9},
	{5, 0, kinds_of_4, 10},
	{4, 9, kinds_of_4, 9, .branch = &google_layout},
	{4, 7, kinds_of_4, 8},
	{4, 2, kinds_of_4, 8, .lacks_cfg_checksum = true, .ends_with_summaries = true},
};

// "409*" is 4.9, and "B22*" is 12.2. The last character tells releases from snapshots.
struct gcda_release gcda_release(uint32_t version)
{
	uint32_t first = version >> 24;
	uint32_t second = (version >> 16 & 0xff) - '0', third = (version >> 8 & 0xff) - '0';
	if (second <= 9 && third <= 9 && first >= '0' && first <= '9')
		return (struct gcda_release){first - '0', second * 10 + third};
	if (second <= 9 && third <= 9 && first >= 'A' && first <= 'Z')
		return (struct gcda_release){(first - 'A') * 10 + second, third};
	return (struct gcda_release){0};
}

const struct gcda_layout *gcda_layout(uint32_t version)
{
	struct gcda_release release = gcda_release(version);
	for (const struct gcda_layout *row = layouts; row < layouts + COUNT_OF(layouts); row++)
		if (release.major > row->major ||
		    (release.major == row->major && release.minor >= row->minor))
			return row;
	return NULL;
}

const struct gcda_layout *gcda_file_layout(const struct gcda_file *file)
{
	return gcda_layout(file->has_gcc_11_layout ? VERSION_OF_GCC_11 : file->version);
}

struct gcda_producer gcda_producer(const struct gcda_file *file)
{
	struct gcda_release release = gcda_release(file->version);
	struct gcda_producer producer;
	snprintf(producer.text, sizeof producer.text, "%sGCC %" PRIu32 ".%" PRIu32,
	         file->from_clang ? "clang, as " : "", release.major, release.minor);
	return producer;
}

bool gcda_take_magic(struct cursor *c, uint32_t magic)
{
	uint32_t word = cursor_u32(c, "the magic number");
	if (word == __builtin_bswap32(magic))
		c->swap = !c->swap;
	return word == magic || word == __builtin_bswap32(magic);
}

struct span gcda_take_string(struct cursor *c, const struct gcda_layout *layout, const char *what)
{
	uint64_t size = (uint64_t)cursor_u32(c, what) * gcda_length_unit(layout);
	struct span text = cursor_span(c, size, what);
	text.size = text.size ? strnlen(text.data, text.size) : 0;
	return text;
}

const struct gcda_layout *gcda_take_version(struct cursor *c, uint32_t *version)
{
	*version = cursor_u32(c, "the version");
	const struct gcda_layout *layout = gcda_layout(*version);
	if (layout || !cursor_ok(c))
		return layout;
	struct gcda_release release = gcda_release(*version);
	if (release.major)
		error_set(c->err, ERROR_UNSUPPORTED,
		          "the version is that of GCC %" PRIu32 ".%" PRIu32
		          "; the oldest that can be read is 4.2",
		          release.major, release.minor);
	else if (c->size < 16) // Up to there, an AutoFDO file looks the same.
		error_at_offset(c->err, c->size, "truncated inside the header");
	else
		error_at_offset(c->err, c->pos - 4, "0x%08" PRIx32 " is no version of GCC",
		                *version);
	return NULL;
}
