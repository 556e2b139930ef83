// os.h: every call to the operating system. posix/ and windows/ implement it.
// Paths are UTF-8 and files are binary. A call that fails sets errno. A string that a call returns
// is the caller's to free.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifndef _WIN32
#include <pthread.h>
#endif

// Windows' own printf knows nothing of C99, so mingw-w64 brings another.
#if defined __MINGW32__ && !defined __clang__
#define OS_PRINTF_DIALECT gnu_printf
#else
#define OS_PRINTF_DIALECT printf
#endif

// Paths

#ifdef _WIN32
#define OS_IS_WINDOWS true
#else
#define OS_IS_WINDOWS false
#endif

static inline bool os_is_separator(char c)
{
	return c == '/' || (OS_IS_WINDOWS && c == '\\');
}

// The length of the leading "/" or, on Windows, "C:/". It is 0 for a relative path.
static inline size_t os_root_length(const char *path)
{
	if (OS_IS_WINDOWS && path[0] && path[1] == ':' && os_is_separator(path[2]))
		return 3;
	return os_is_separator(path[0]);
}

// These two give absolute paths without links, with forward slashes on every system.
char *os_current_folder(void);
char *os_real_path(const char *path);

// Where a symbolic link points, or NULL if path is none.
char *os_link_target(const char *path);

// Whether the path is one such as /dev/stdout, which stands for a file that is already open.
bool os_names_open_file(const char *path);

// Files by name

enum os_file_type { OS_NO_FILE, OS_REGULAR, OS_FOLDER, OS_OTHER };

// The same for all the names of one file.
struct os_file_id {
	uint64_t volume, number;
};

struct os_status {
	enum os_file_type type;
	struct os_file_id id;
	uint64_t size, modified_ns; // The time counts from 1970.
};

static inline bool os_same_file(struct os_file_id a, struct os_file_id b)
{
	return a.volume == b.volume && a.number == b.number;
}

// Follows links. On failure the status is zeroed.
bool os_status_of(const char *path, struct os_status *status);

// OS_NO_FILE if it cannot be reached, and errno then says why.
static inline enum os_file_type os_type_of(const char *path)
{
	struct os_status status;
	os_status_of(path, &status);
	return status.type;
}

// Replaces to in one step. EBUSY means that it cannot be replaced, being a mount point.
bool os_rename(const char *from, const char *to);
bool os_remove(const char *path); // Safe in a signal handler.

enum os_writer { OS_NO_WRITER, OS_HAS_WRITER, OS_WRITER_UNKNOWN };

// Whether some process has the file open or mapped for writing. It is unknown if none was seen
// but some are hidden, as are those of other users and machines.
enum os_writer os_find_writer(const char *path);

// Folders

bool os_make_folder(const char *path);
bool os_remove_folder(const char *path); // It must be empty.

// Visits each entry but "." and "..", in no order. is_regular may be false for a regular file too:
// it only saves a call to os_status_of.
bool os_list_folder(const char *path, void (*visit)(void *state, const char *name, bool is_regular),
                    void *state);

// Waits until the folder's list of names is on disk.
bool os_sync_folder(const char *path);

// Waits until everything below the folder is on disk, which is faster than a sync of each file.
bool os_sync_tree(const char *path);

// Open files

enum { OS_STDIN, OS_STDOUT, OS_STDERR };

enum os_open_mode {
	OS_READ,
	OS_READ_NO_WAIT, // Does not wait for a named pipe to get a writer.
	OS_CREATE,       // For writing. EEXIST if the name is taken.
	OS_WRITE,        // A file that exists, from its start.
	OS_APPEND,       // A file that exists, at its end.
	OS_LOCK_FILE,    // Creates it if need be. Another user's is opened for reading only.
};

// A descriptor, or -1. Other processes may still rename and delete the file.
int os_open(const char *path, enum os_open_mode mode);
bool os_close(int fd);
bool os_status_of_open(int fd, struct os_status *status);
bool os_is_own(int fd); // Whether the file belongs to this process's user.

// The number of bytes read, which is 0 at the end, or -1.
ptrdiff_t os_read(int fd, void *bytes, size_t size);
ptrdiff_t os_read_at(int fd, void *bytes, size_t size, uint64_t offset);

// Both write everything or fail. Threads may share os_write_at; do not mix the two on one file.
bool os_write(int fd, const void *bytes, size_t size); // Safe in a signal handler.
bool os_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

bool os_resize(int fd, uint64_t size);
bool os_sync(int fd);

// Gives the file the permissions, owner and group of the one at path, as far as this user may.
void os_copy_access(int fd, const char *path);

// Waits for an exclusive lock, which ends when the file is closed or the process dies.
bool os_lock(int fd);

bool os_is_terminal(int fd);

// Memory

// The file's first size bytes, read-only, or NULL. The mapping outlives the descriptor.
const void *os_map(int fd, size_t size);
void os_unmap(const void *start, size_t size);

// Lets the system take back the whole pages in a part of a mapping. They return when touched.
void os_evict(const void *start, size_t size);

// Like malloc, but on a huge page's boundary where the system has such pages.
void *os_alloc_huge(size_t size);
void os_advise_huge(void *start, size_t size);

// Threads

// Initialise these with OS_MUTEX_INIT and OS_CONDITION_INIT. They need no release.
#ifdef _WIN32
typedef void *os_mutex, *os_condition, *os_thread;
#define OS_MUTEX_INIT NULL
#define OS_CONDITION_INIT NULL
#else
typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_t os_thread;
#define OS_MUTEX_INIT ((os_mutex)PTHREAD_MUTEX_INITIALIZER)
#define OS_CONDITION_INIT ((os_condition)PTHREAD_COND_INITIALIZER)
#endif

#ifdef __GLIBC__
// After dlopen, glibc would otherwise allocate the variable on first use, and abort if it cannot.
#define OS_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define OS_THREAD_LOCAL _Thread_local
#endif

void os_mutex_lock(os_mutex *mutex);
void os_mutex_unlock(os_mutex *mutex);
void os_condition_wait(os_condition *condition, os_mutex *mutex);
void os_condition_wake_all(os_condition *condition);

// Each thread gets a stack of 8 MiB.
bool os_thread_start(os_thread *thread, void *(*run)(void *state), void *state);
void os_thread_join(os_thread thread);
void os_yield(void);

// The CPUs that this process may be scheduled on; at least 1.
size_t os_cpu_count(void);

// Time

uint64_t os_wall_ns(void); // From some fixed moment. It never goes back.
uint64_t os_cpu_ns(void);  // Used by all threads of this process.
uint64_t os_thread_cpu_ns(void);

// The process

struct os_handlers {
	// A signal or Ctrl-C ends the process once this returns. It may not allocate or use stdio.
	void (*stopped)(const char *signal_name);
	// A page of a mapped file could not be read. It must not return.
	void (*page_lost)(const void *address);
};

// For a program, not a library: prepares the standard streams and catches fatal signals. A write to
// a closed pipe then fails with EPIPE. It gives main's arguments in UTF-8.
char **os_start_program(char **arguments, const struct os_handlers *handlers);

// Keeps the handlers off this thread for a moment. The pairs do not nest.
void os_block_signals(void);
void os_unblock_signals(void);

// For a thread that must not go on while another ends the process.
_Noreturn void os_sleep_forever(void);

// Ends without a word, as SIGPIPE ends other programs.
_Noreturn void os_end_on_closed_pipe(void);

uint64_t os_process_id(void);
char *os_variable(const char *name); // From the environment, or NULL.

// Runs the program words[0], found along PATH, with input on its standard input, and passes what it
// prints to take. words ends with NULL. The result is its exit status (128 or more after a signal),
// or -1 if it could not start; errno is ENOENT if there is no such program.
int os_run(const char *const *words, const void *input, size_t size,
           void (*take)(void *state, const char *bytes, size_t size), void *state);

// Patterns

// The first place of part in text, or NULL.
const char *os_find_bytes(const char *text, size_t size, const char *part, size_t part_size);

struct os_regex;

#define OS_REGEX_REASON_SIZE 100

// A POSIX extended expression. If it is invalid, the result is NULL, errno is EINVAL and reason
// says why. With ENOMEM, memory ran out.
struct os_regex *os_regex_new(const char *pattern, char reason[OS_REGEX_REASON_SIZE]);

// Anywhere in the text. Threads may share the expression, but then take turns.
bool os_regex_matches(const struct os_regex *regex, const char *text);
void os_regex_free(struct os_regex *regex); // NULL is allowed.

// The whole text, against a shell pattern in which * and ? match slashes too.
bool os_glob_matches(const char *pattern, const char *text);
