#include "os/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

#define COMMAND_LINE_LIMIT 32768

static const struct os_handlers *handlers;

bool checked(bool succeeded)
{
	static const struct {
		DWORD code;
		int reason;
	} reasons[] = {
		{ERROR_FILE_NOT_FOUND, ENOENT},
		{ERROR_PATH_NOT_FOUND, ENOENT},
		{ERROR_INVALID_NAME, ENOENT},
		{ERROR_INVALID_DRIVE, ENOENT},
		{ERROR_BAD_NETPATH, ENOENT},
		{ERROR_ACCESS_DENIED, EACCES},
		{ERROR_SHARING_VIOLATION, EACCES},
		{ERROR_USER_MAPPED_FILE, EACCES},
		{ERROR_FILE_EXISTS, EEXIST},
		{ERROR_ALREADY_EXISTS, EEXIST},
		{ERROR_DIRECTORY, ENOTDIR},
		{ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
		{ERROR_DISK_FULL, ENOSPC},
		{ERROR_HANDLE_DISK_FULL, ENOSPC},
		{ERROR_BROKEN_PIPE, EPIPE},
		{ERROR_NO_DATA, EPIPE},
		{ERROR_PIPE_NOT_CONNECTED, EPIPE},
		{ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
		{ERROR_TOO_MANY_OPEN_FILES, EMFILE},
		{ERROR_INVALID_HANDLE, EBADF},
		{ERROR_NOT_SAME_DEVICE, EXDEV},
		{ERROR_WRITE_PROTECT, EROFS},
		{ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
		{ERROR_BAD_EXE_FORMAT, ENOEXEC},
	};
	if (succeeded)
		return true;
	errno = EIO;
	for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++)
		if (reasons[i].code == GetLastError())
			errno = reasons[i].reason;
	return false;
}

wchar_t *to_utf16(const char *text)
{
	int size = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
	wchar_t *wide = calloc((size_t)size + 1, sizeof *wide);
	if (wide)
		MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
	return wide;
}

char *to_utf8(const wchar_t *text)
{
	int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
	char *narrow = calloc((size_t)size + 1, 1);
	if (narrow)
		WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
	return narrow;
}

void *os_alloc_huge(size_t size)
{
	return malloc(size);
}

// Large pages need a privilege that users do not have.
void os_advise_huge(void *start, size_t size)
{
	(void)start;
	(void)size;
}

const char *os_find_bytes(const char *text, size_t size, const char *part, size_t part_size)
{
	for (size_t at = 0; at + part_size <= size; at++)
		if (!part_size || (text[at] == part[0] && !memcmp(text + at, part, part_size)))
			return text + at;
	return NULL;
}

void os_mutex_lock(os_mutex *mutex)
{
	AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_mutex_unlock(os_mutex *mutex)
{
	ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_condition_wait(os_condition *condition, os_mutex *mutex)
{
	SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void os_condition_wake_all(os_condition *condition)
{
	WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

struct thread_start {
	void *(*run)(void *state);
	void *state;
};

static DWORD WINAPI run_thread(void *shared)
{
	struct thread_start start = *(struct thread_start *)shared;
	free(shared);
	start.run(start.state);
	return 0;
}

bool os_thread_start(os_thread *thread, void *(*run)(void *state), void *state)
{
	struct thread_start *start = malloc(sizeof *start);
	if (!start)
		return false;
	*start = (struct thread_start){run, state};
	*thread = CreateThread(NULL, THREAD_STACK, run_thread, start,
	                       STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
	if (checked(*thread))
		return true;
	free(start);
	return false;
}

void os_thread_join(os_thread thread)
{
	WaitForSingleObject(thread, INFINITE);
	CloseHandle(thread);
}

void os_yield(void)
{
	SwitchToThread();
}

size_t os_cpu_count(void)
{
	// The mask is 0 if the process may use several groups of 64 CPUs.
	DWORD_PTR allowed = 0, all;
	GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
	return allowed ? (size_t)__builtin_popcountll(allowed)
	               : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t os_wall_ns(void)
{
	LARGE_INTEGER ticks, each_second;
	QueryPerformanceCounter(&ticks);
	QueryPerformanceFrequency(&each_second);
	return (uint64_t)((double)ticks.QuadPart * 1e9 / (double)each_second.QuadPart);
}

static uint64_t nanoseconds(FILETIME time)
{
	return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

uint64_t os_cpu_ns(void)
{
	FILETIME start, end, kernel = {0}, user = {0};
	GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user);
	return nanoseconds(kernel) + nanoseconds(user);
}

uint64_t os_thread_cpu_ns(void)
{
	FILETIME start, end, kernel = {0}, user = {0};
	GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
	return nanoseconds(kernel) + nanoseconds(user);
}

static BOOL WINAPI on_console_event(DWORD event)
{
	handlers->stopped(event == CTRL_C_EVENT       ? "SIGINT"
	                  : event == CTRL_BREAK_EVENT ? "SIGBREAK"
	                                              : "the console's closing");
	return FALSE; // The default handler then ends the process.
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
	const EXCEPTION_RECORD *record = exception->ExceptionRecord;
	if (record->ExceptionCode == EXCEPTION_IN_PAGE_ERROR)
		handlers->page_lost((const void *)record->ExceptionInformation[1]);
	handlers->stopped("a crash");
	return EXCEPTION_EXECUTE_HANDLER;
}

static UINT old_code_page;

static void restore_console(void)
{
	SetConsoleOutputCP(old_code_page);
}

static void prepare_streams(void)
{
	for (int fd = OS_STDIN; fd <= OS_STDERR; fd++) {
		_setmode(fd, _O_BINARY);
		HANDLE stream = (HANDLE)_get_osfhandle(fd);
		DWORD mode;
		if (fd != OS_STDIN && GetConsoleMode(stream, &mode))
			SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
	}
	old_code_page = GetConsoleOutputCP();
	if (old_code_page && SetConsoleOutputCP(CP_UTF8))
		atexit(restore_console);
}

char **os_start_program(char **arguments, const struct os_handlers *program_handlers)
{
	handlers = program_handlers;
	prepare_streams();
	SetConsoleCtrlHandler(on_console_event, TRUE);
	SetUnhandledExceptionFilter(on_exception);
	atexit(delete_leftovers);
	// main's own arguments are in the system's code page, which cannot spell every path.
	int count = 0;
	wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
	arguments = calloc((size_t)count + 1, sizeof *arguments);
	for (int i = 0; i < count; i++)
		if (!arguments || !(arguments[i] = to_utf8(wide[i])))
			abort();
	LocalFree(wide);
	return arguments;
}

// The handlers run on a thread of their own.
void os_block_signals(void)
{
}

void os_unblock_signals(void)
{
}

void os_sleep_forever(void)
{
	for (;;)
		Sleep(INFINITE);
}

void os_end_on_closed_pipe(void)
{
	exit(141); // What a POSIX shell reports for SIGPIPE.
}

uint64_t os_process_id(void)
{
	return GetCurrentProcessId();
}

char *os_variable(const char *name)
{
	wchar_t *wide = to_utf16(name);
	const wchar_t *value = wide ? _wgetenv(wide) : NULL;
	free(wide);
	return value ? to_utf8(value) : NULL;
}

// Each word goes in quotes. Backslashes are doubled only where a quote follows them.
static wchar_t *command_line_of(const char *const *words)
{
	char line[COMMAND_LINE_LIMIT], *end = line;
	for (; *words; words++) {
		if ((size_t)(end - line) + 2 * strlen(*words) + 4 > sizeof line)
			return NULL;
		*end++ = '"';
		for (const char *at = *words; *at; at++) {
			char next = at[strspn(at, "\\")];
			if (*at == '"' || (*at == '\\' && (next == '"' || !next)))
				*end++ = '\\';
			*end++ = *at;
		}
		*end++ = '"';
		*end++ = ' ';
	}
	*end = 0;
	return to_utf16(line);
}

bool child_start(struct child *child, const char *const *words)
{
	HANDLE input = INVALID_HANDLE_VALUE, output = INVALID_HANDLE_VALUE;
	STARTUPINFOW start = {.cb = sizeof start,
	                      .dwFlags = STARTF_USESTDHANDLES,
	                      .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
	PROCESS_INFORMATION process = {0};
	wchar_t *line = command_line_of(words);
	const DWORD inherit = HANDLE_FLAG_INHERIT;
	bool has_started = checked(
		CreatePipe(&start.hStdInput, &input, NULL, 0) &&
		CreatePipe(&output, &start.hStdOutput, NULL, 0) &&
		SetHandleInformation(start.hStdInput, inherit, inherit) &&
		SetHandleInformation(start.hStdOutput, inherit, inherit) &&
		CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &process));
	free(line);
	CloseHandle(start.hStdInput);
	CloseHandle(start.hStdOutput);
	if (!has_started) {
		CloseHandle(input);
		CloseHandle(output);
		return false;
	}
	CloseHandle(process.hThread);
	*child = (struct child){(intptr_t)process.hProcess, descriptor_of(input),
	                        descriptor_of(output)};
	return true;
}

int child_wait(const struct child *child)
{
	HANDLE process = (HANDLE)child->process;
	DWORD status = 1;
	WaitForSingleObject(process, INFINITE);
	GetExitCodeProcess(process, &status);
	CloseHandle(process);
	return status < 256 ? (int)status : 255;
}
