// error.h: why something was refused, and where.
#pragma once
#include "base/common.h"

enum error_code {
	ERROR_NONE,
	ERROR_IO,           // The machine's fault. It fails a merge in every failure mode.
	ERROR_MALFORMED,    // Damaged, or no profile.
	ERROR_UNSUPPORTED,  // An unknown version, or past a stated limit.
	ERROR_INCOMPATIBLE, // Sound, but it does not fit the other inputs.
	ERROR_USAGE,        // The request itself is wrong.
};

enum error_place { PLACE_NONE, PLACE_OFFSET, PLACE_LINE };

// A zeroed error is "none". Each setter keeps the first error, since later ones follow from it,
// and returns false.
struct error {
	enum error_code code;
	enum error_place place;
	uint64_t position;
	int system_code;  // The errno behind an ERROR_IO, if there is one.
	const char *path; // Borrowed; may be NULL.
	char cause[480];
};

PRINTF_LIKE(3, 4) __attribute__((cold)) bool error_set(struct error *err, enum error_code code,
                                                       const char *format, ...);

// The same, about the file at path.
PRINTF_LIKE(4, 5) __attribute__((cold)) bool
error_about(struct error *err, const char *path, enum error_code code, const char *format, ...);

// ERROR_MALFORMED, at a byte offset or at a line counted from 1.
PRINTF_LIKE(3, 4) __attribute__((cold)) bool error_at_offset(struct error *err, uint64_t offset,
                                                             const char *format, ...);
PRINTF_LIKE(3, 4) __attribute__((cold)) bool error_at_line(struct error *err, uint64_t line,
                                                           const char *format, ...);

// ERROR_IO from errno: "cannot ACTION: REASON".
bool error_from_errno(struct error *err, const char *path, const char *action);

// Names the file, unless the error already names one.
bool error_in_file(struct error *err, const char *path);

// Takes over an error that another thread or step met.
bool error_copy(struct error *err, const struct error *from);

struct buffer;

// Appends "PATH: offset N: CAUSE" or "PATH:LINE: CAUSE", leaving out the parts that are unknown.
void error_describe(const struct error *err, struct buffer *out);
