#include "reader/detect.h"

static const char *describe_other_format(struct span bytes)
{
	static const struct {
		const char *start, *cause;
	} formats[] = {
		{LFS_POINTER, "this is a Git LFS pointer, not the profile; run `git lfs pull`"},
		{"\177ELF", "this is an ELF program or library, not a profile"},
		{"oncg", "this is a .gcno notes file; the counts are in the .gcda file"},
		{"\x28\xb5\x2f\xfd", "this is zstd data; pass it as <(zstd -dc FILE)"},
		{"\3757zXZ", "this is xz data; pass it as <(xz -dc FILE)"},
		{"PK\3\4", "this is a zip archive; unpack it first"},
		{"PERFILE2", "this is perf's own recording; convert it with llvm-profgen first"},
	};
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (span_starts_with(bytes, span_of(formats[i].start)))
			return formats[i].cause;
	if (!bytes.size)
		return "the file is empty";
	if (bytes.size < 9)
		return "truncated before the end of any profile's magic number, or not a profile";
	if (!load_u64(bytes.data, false))
		return "not a profile: it starts with zeros, as when a crash keeps data from the "
		       "disk";
	return NULL;
}

bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err)
{
	enum encoding encoding = detect_encoding(bytes);
	enum profile_kind found = detect_kind(encoding);
	const char *other_format = describe_other_format(bytes);
	if (found && encoding != ENCODING_INSTR_TEXT)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "its kind is %s, but %s profiles are expected here",
		                 profile_kind_title(found), profile_kind_title(wanted));
	if (other_format)
		return error_set(err, ERROR_MALFORMED, "%s", other_format);
	if (found || encoding == ENCODING_OTHER_TEXT)
		return error_set(err, ERROR_MALFORMED, "this text is no %s profile",
		                 profile_kind_title(wanted));
	return error_at_offset(err, 0, "not a profile: the first bytes match no known format");
}
