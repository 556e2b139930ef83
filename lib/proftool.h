/* proftool.h: read and merge compiler profiles in memory. Build with `pkg-config proftool`.
 *
 * The library never prints, exits or aborts, starts no thread and handles no signal.
 * Any number of threads may share a profile; a merge serves one thread at a time.
 * Pointers must not be NULL unless a comment allows it.
 * Later versions may add functions and enum values, but change none of these. */
#ifndef PROFTOOL_H
#define PROFTOOL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* The library's version, such as "1.2.0". */
const char *proftool_version(void);

/* Errors. Treat a status that you do not know as a failure. */

typedef enum proftool_status {
	PROFTOOL_OK = 0,
	PROFTOOL_ERROR_IO = 1,           /* A file cannot be read or written. */
	PROFTOOL_ERROR_MALFORMED = 2,    /* Damaged, or no profile. */
	PROFTOOL_ERROR_UNSUPPORTED = 3,  /* An unknown version, or past a limit. */
	PROFTOOL_ERROR_INCOMPATIBLE = 4, /* Sound, but it does not fit the earlier inputs. */
	PROFTOOL_ERROR_USAGE = 5,        /* A wrong argument, or a call out of order. */
	/* All that the call took is given back. If it was setting up, adding to or finishing a
	 * merge, the sum is too, and the merge can only be freed. Other handles are unharmed. */
	PROFTOOL_ERROR_MEMORY = 6
} proftool_status;

/* Each function that returns a status also fills one of these, unless it is given NULL. */
typedef struct proftool_error {
	proftool_status status;
	char message[1020]; /* For people: the file, the place and the cause. Empty on success. */
} proftool_error;

/* Profiles. One is checked when it is opened, and never changes. */

typedef struct proftool_profile proftool_profile;

typedef enum proftool_kind {
	PROFTOOL_KIND_INSTR = 1,   /* LLVM instrumentation: raw, indexed or text. */
	PROFTOOL_KIND_SAMPLE = 2,  /* AutoFDO and CSSPGO. */
	PROFTOOL_KIND_MEMPROF = 3, /* LLVM heap profiles. */
	PROFTOOL_KIND_GCDA = 4,    /* One .gcda file. */
	PROFTOOL_KIND_EMPTY = 5    /* No bytes, as a killed program leaves. It has no functions. */
} proftool_kind;

/* Both keep a copy of the bytes. On failure they set *profile to NULL. */
proftool_status proftool_profile_open_path(const char *path, proftool_profile **profile,
                                           proftool_error *error);
proftool_status proftool_profile_open_buffer(const void *data, size_t size,
                                             proftool_profile **profile, proftool_error *error);

/* The same with the path of the program that was profiled, or NULL. A raw MemProf dump and a
 * recording of perf need it, and other MemProf profiles take their names from it. */
proftool_status proftool_profile_open_path_with_binary(const char *path, const char *binary,
                                                       proftool_profile **profile,
                                                       proftool_error *error);
proftool_status proftool_profile_open_buffer_with_binary(const void *data, size_t size,
                                                         const char *binary,
                                                         proftool_profile **profile,
                                                         proftool_error *error);

/* profile may be NULL. */
void proftool_profile_free(proftool_profile *profile);

proftool_kind proftool_profile_kind(const proftool_profile *profile);

typedef enum proftool_instrumentation {
	PROFTOOL_INSTRUMENTATION_NONE = 0,      /* The kind is not PROFTOOL_KIND_INSTR. */
	PROFTOOL_INSTRUMENTATION_FRONT_END = 1, /* -fprofile-instr-generate, and Rust's coverage. */
	PROFTOOL_INSTRUMENTATION_IR = 2         /* -fprofile-generate, and Rust's PGO. */
} proftool_instrumentation;

proftool_instrumentation proftool_profile_instrumentation(const proftool_profile *profile);

/* Functions. They and their names last as long as their profile. */

typedef struct proftool_function proftool_function;

size_t proftool_profile_num_functions(const proftool_profile *profile);

/* In the byte order of the names, and then by hash. NULL past the last one. */
const proftool_function *proftool_profile_function(const proftool_profile *profile, size_t index);

/* The function of that name and hash, or NULL. If hash is NULL, the first of that name. */
const proftool_function *proftool_profile_find(const proftool_profile *profile, const char *name,
                                               const uint64_t *hash);

/* As the profile has it, so usually mangled. */
const char *proftool_function_name(const proftool_function *function);

/* The compiler's checksum of the function's shape; 0 if the profile records none. */
uint64_t proftool_function_hash(const proftool_function *function);

/* 1 if the profile shows that the function ran, or else 0. */
int proftool_function_ran(const proftool_function *function);

/* Sets *count to how often the function was entered, and returns 1. If the profile does not hold
 * that, as most IR profiles do not, it sets *count to 0 and returns 0. */
int proftool_function_entry_count(const proftool_function *function, uint64_t *count);

/* Copies up to capacity counts, and returns how many the function has. The first is not always
 * the entry count.
 * counts may be NULL if capacity is 0. */
size_t proftool_function_counts(const proftool_function *function, uint64_t *counts,
                                size_t capacity);

/* Merges. The result has the bytes that `proftool merge` writes for the same inputs. */

typedef struct proftool_merge proftool_merge;

/* Hears of what a merge drops or clamps. It is called on the caller's thread, must return, and
 * must not use that merge. message lasts until it returns. */
typedef void proftool_warning_handler(void *data, const char *message);

/* handler and data may be NULL. On failure it sets *merge to NULL. */
proftool_status proftool_merge_new(proftool_warning_handler *handler, void *data,
                                   proftool_merge **merge, proftool_error *error);

/* merge may be NULL. */
void proftool_merge_free(proftool_merge *merge);

/* Each is 0 by default, and otherwise does what the flag of its name does. */
typedef enum proftool_option {
	PROFTOOL_OPTION_LLVM = 1,  /* Write what that release of LLVM writes. */
	PROFTOOL_OPTION_TEXT = 2,  /* 1: write text. */
	PROFTOOL_OPTION_SPARSE = 3 /* 1: leave out the functions that never ran. */
} proftool_option;

/* Only before the first input. An input is refused if an option means nothing for its kind. */
proftool_status proftool_merge_set(proftool_merge *merge, proftool_option option, uint64_t value,
                                   proftool_error *error);

/* The program behind raw MemProf dumps or recordings of perf, or NULL. Only before the first input.
 * Without it, a first input that was opened with a binary brings that one. */
proftool_status proftool_merge_set_binary(proftool_merge *merge, const char *path,
                                          proftool_error *error);

/* Both count an input weight times, at least once, and have no need of it afterwards. The first
 * input sets the kind. One that is refused leaves no trace, and the merge goes on.
 * An empty one sets no kind and adds nothing, and the handler is told.
 * Adding a buffer is faster than opening it first. */
proftool_status proftool_merge_add_profile(proftool_merge *merge, const proftool_profile *profile,
                                           uint64_t weight, proftool_error *error);
proftool_status proftool_merge_add_buffer(proftool_merge *merge, const void *data, size_t size,
                                          uint64_t weight, proftool_error *error);

/* Both finish the merge, which needs an input. It can then be written again, but takes no more.
 * A path gets a regular file, which appears whole or not at all. */
proftool_status proftool_merge_write_path(proftool_merge *merge, const char *path,
                                          proftool_error *error);
/* The bytes last as long as the merge. On failure it sets *data to NULL and *size to 0. */
proftool_status proftool_merge_write_buffer(proftool_merge *merge, const void **data, size_t *size,
                                            proftool_error *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
