#include "os/internal.h"

#include <aclapi.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC"
#define LONGEST_PLAIN_PATH 200 // MAX_PATH, less room for the names that are made from it.
#define TICKS_BEFORE_1970 UINT64_C(116444736000000000) // Of 100 ns, from 1601.
#define RENAME_ATTEMPTS 20

#define WIDE __attribute__((cleanup(free_wide))) wchar_t *

static void free_wide(wchar_t **text)
{
	free(*text);
}

static wchar_t *join(const wchar_t *first, const wchar_t *second)
{
	wchar_t *both = calloc(wcslen(first) + wcslen(second) + 1, sizeof *both);
	return both ? wcscat(wcscpy(both, first), second) : NULL;
}

// Only a full path with the prefix may be longer than MAX_PATH. Windows refuses the NULL that
// stands for a failure.
static wchar_t *system_path(const char *path)
{
	WIDE given = to_utf16(path);
	DWORD size = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
	WIDE full = calloc(size + 1, sizeof *full);
	if (!size || !full || !GetFullPathNameW(given, size, full, NULL))
		return NULL;
	if (size <= LONGEST_PLAIN_PATH || !wcsncmp(full, LONG_PREFIX, 4))
		return join(L"", full);
	return full[0] == '\\' ? join(LONG_SHARE_PREFIX, full + 1) : join(LONG_PREFIX, full);
}

static HANDLE open_shared(const char *path, DWORD access, DWORD sharing, DWORD creation)
{
	WIDE name = system_path(path);
	// A folder opens only with this flag, but should not be opened for its bytes.
	DWORD flags = access ? FILE_ATTRIBUTE_NORMAL : FILE_FLAG_BACKUP_SEMANTICS;
	HANDLE file = CreateFileW(name, access, sharing, NULL, creation, flags, NULL);
	checked(file != INVALID_HANDLE_VALUE);
	return file;
}

static HANDLE handle_of(int fd)
{
	return (HANDLE)_get_osfhandle(fd);
}

int descriptor_of(HANDLE handle)
{
	if (handle == INVALID_HANDLE_VALUE)
		return -1;
	int fd = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
	if (fd < 0)
		CloseHandle(handle);
	return fd;
}

static wchar_t *final_path(HANDLE file)
{
	DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0);
	WIDE path = calloc(size + 1, sizeof *path);
	return path && checked(size && GetFinalPathNameByHandleW(file, path, size + 1, 0))
	               ? join(L"", path)
	               : NULL;
}

char *os_real_path(const char *path)
{
	HANDLE file = open_shared(path, 0, SHARE_ALL, OPEN_EXISTING);
	if (file == INVALID_HANDLE_VALUE)
		return NULL;
	WIDE real = final_path(file);
	CloseHandle(file);
	if (!real)
		return NULL;
	for (wchar_t *at = real; (at = wcschr(at, '\\'));)
		*at = '/';
	if (wcsncmp(real, L"//?/UNC/", 8) != 0)
		return to_utf8(real + wcslen(LONG_PREFIX));
	real[6] = '/';
	return to_utf8(real + 6);
}

char *os_current_folder(void)
{
	return os_real_path(".");
}

static bool has_attribute(const wchar_t *name, DWORD attribute)
{
	DWORD attributes = GetFileAttributesW(name);
	return attributes != INVALID_FILE_ATTRIBUTES && attributes & attribute;
}

char *os_link_target(const char *path)
{
	WIDE name = system_path(path);
	return has_attribute(name, FILE_ATTRIBUTE_REPARSE_POINT) ? os_real_path(path) : NULL;
}

bool os_names_open_file(const char *path)
{
	(void)path;
	return false;
}

static uint64_t from_halves(DWORD high, DWORD low)
{
	return (uint64_t)high << 32 | low;
}

static bool status_of_handle(HANDLE file, struct os_status *status)
{
	*status = (struct os_status){0};
	if (file == INVALID_HANDLE_VALUE)
		return false;
	if (GetFileType(file) != FILE_TYPE_DISK) {
		status->type = OS_OTHER;
		return true;
	}
	BY_HANDLE_FILE_INFORMATION about;
	if (!checked(GetFileInformationByHandle(file, &about)))
		return false;
	status->type = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_REGULAR;
	status->id.volume = about.dwVolumeSerialNumber;
	status->id.number = from_halves(about.nFileIndexHigh, about.nFileIndexLow);
	status->size = from_halves(about.nFileSizeHigh, about.nFileSizeLow);
	FILETIME time = about.ftLastWriteTime;
	status->modified_ns =
		(from_halves(time.dwHighDateTime, time.dwLowDateTime) - TICKS_BEFORE_1970) * 100;
	return true;
}

bool os_status_of(const char *path, struct os_status *status)
{
	HANDLE file = open_shared(path, 0, SHARE_ALL, OPEN_EXISTING);
	bool is_known = status_of_handle(file, status);
	if (file != INVALID_HANDLE_VALUE)
		CloseHandle(file);
	return is_known;
}

bool os_status_of_open(int fd, struct os_status *status)
{
	// A standard stream may be a handle that tells nothing of itself.
	*status = (struct os_status){OS_OTHER};
	return fd <= OS_STDERR || status_of_handle(handle_of(fd), status);
}

bool os_is_own(int fd)
{
	union {
		TOKEN_OWNER token;
		char room[sizeof(TOKEN_OWNER) + SECURITY_MAX_SID_SIZE];
	} user;
	HANDLE token;
	if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
		return false;
	DWORD size;
	PSID owner = NULL;
	PSECURITY_DESCRIPTOR security = NULL;
	bool is_own = GetTokenInformation(token, TokenOwner, &user, sizeof user, &size) &&
	              !GetSecurityInfo(handle_of(fd), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION,
	                               &owner, NULL, NULL, NULL, &security) &&
	              owner && EqualSid(owner, user.token.Owner);
	LocalFree(security);
	CloseHandle(token);
	return is_own;
}

// A file that is open or mapped can be neither replaced nor deleted at once, but it can be renamed.
// So it is moved aside first, under a name that no command takes as an input.
static wchar_t *move_aside(const wchar_t *name)
{
	static atomic_uint serial;
	wchar_t file[64];
	swprintf(file, sizeof file / sizeof *file, L"\\.proftool-%lu-%u.old", GetCurrentProcessId(),
	         atomic_fetch_add(&serial, 1));
	WIDE folder = join(L"", name);
	if (!folder)
		return NULL;
	*wcsrchr(folder, '\\') = 0;
	WIDE aside = join(folder, file);
	return checked(MoveFileExW(name, aside, 0)) ? join(L"", aside) : NULL;
}

static struct leftover {
	struct leftover *next;
	wchar_t *name;
} *leftovers;
static os_mutex leftovers_lock = OS_MUTEX_INIT;

// It takes over the name.
static void delete_when_possible(wchar_t *name)
{
	SetFileAttributesW(name, FILE_ATTRIBUTE_NORMAL);
	struct leftover *leftover = DeleteFileW(name) ? NULL : malloc(sizeof *leftover);
	if (!leftover) {
		free(name);
		return;
	}
	os_mutex_lock(&leftovers_lock);
	*leftover = (struct leftover){leftovers, name};
	leftovers = leftover;
	os_mutex_unlock(&leftovers_lock);
}

void delete_leftovers(void)
{
	os_mutex_lock(&leftovers_lock);
	for (struct leftover *next; leftovers; leftovers = next) {
		next = leftovers->next;
		DeleteFileW(leftovers->name);
		free(leftovers->name);
		free(leftovers);
	}
	os_mutex_unlock(&leftovers_lock);
}

static bool replace(const wchar_t *source, const wchar_t *target)
{
	if (checked(MoveFileExW(source, target,
	                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)))
		return true;
	bool is_in_use = errno == EACCES && has_attribute(target, ~(DWORD)0) &&
	                 !has_attribute(target, FILE_ATTRIBUTE_DIRECTORY);
	wchar_t *old = is_in_use ? move_aside(target) : NULL;
	if (!old)
		return false;
	if (checked(MoveFileExW(source, target, MOVEFILE_WRITE_THROUGH))) {
		delete_when_possible(old);
		return true;
	}
	MoveFileExW(old, target, 0);
	free(old);
	return false;
}

bool os_rename(const char *from, const char *to)
{
	WIDE source = system_path(from);
	WIDE target = system_path(to);
	// A virus scanner holds a new file for a moment.
	for (int attempt = 1; !replace(source, target); attempt++) {
		if (errno != EACCES || attempt == RENAME_ATTEMPTS)
			return false;
		Sleep(25);
	}
	return true;
}

bool os_remove(const char *path)
{
	WIDE name = system_path(path);
	if (!name || has_attribute(name, FILE_ATTRIBUTE_DIRECTORY)) {
		errno = name ? EISDIR : ENOENT;
		return false;
	}
	wchar_t *aside = move_aside(name);
	if (!aside)
		return false;
	delete_when_possible(aside);
	return true;
}

enum os_writer os_find_writer(const char *path)
{
	HANDLE file = open_shared(path, GENERIC_READ, SHARE_ALL & ~FILE_SHARE_WRITE, OPEN_EXISTING);
	if (file != INVALID_HANDLE_VALUE) {
		CloseHandle(file);
		return OS_NO_WRITER;
	}
	return errno == ENOENT                             ? OS_NO_WRITER
	       : GetLastError() == ERROR_SHARING_VIOLATION ? OS_HAS_WRITER
	                                                   : OS_WRITER_UNKNOWN;
}

bool os_make_folder(const char *path)
{
	WIDE name = system_path(path);
	return checked(CreateDirectoryW(name, NULL));
}

bool os_remove_folder(const char *path)
{
	WIDE name = system_path(path);
	return checked(RemoveDirectoryW(name));
}

bool os_list_folder(const char *path, void (*visit)(void *state, const char *name, bool is_regular),
                    void *state)
{
	WIDE folder = system_path(path);
	WIDE pattern = folder ? join(folder, wcsrchr(folder, '\\')[1] ? L"\\*" : L"*") : NULL;
	WIN32_FIND_DATAW entry;
	HANDLE listing = FindFirstFileW(pattern, &entry);
	if (listing == INVALID_HANDLE_VALUE) // The top of an empty drive has not even ".".
		return checked(GetLastError() == ERROR_FILE_NOT_FOUND);
	bool has_name;
	do {
		char *name = to_utf8(entry.cFileName);
		DWORD unusual = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
		has_name = name;
		if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			visit(state, name, !(entry.dwFileAttributes & unusual));
		free(name);
	} while (has_name && FindNextFileW(listing, &entry));
	bool is_whole = has_name && checked(GetLastError() == ERROR_NO_MORE_FILES);
	FindClose(listing);
	return is_whole;
}

// os_rename has already waited for the disk.
bool os_sync_folder(const char *path)
{
	return os_type_of(path) == OS_FOLDER;
}

struct tree_sync {
	const char *folder;
	bool has_failed;
};

static void sync_entry(void *state, const char *name, bool is_regular)
{
	struct tree_sync *sync = state;
	char *path;
	if (asprintf(&path, "%s/%s", sync->folder, name) < 0) {
		sync->has_failed = true;
		return;
	}
	WIDE wide = system_path(path);
	if (is_regular) {
		int fd = os_open(path, OS_WRITE); // If that is refused, we did not write it.
		sync->has_failed |= fd >= 0 && !(os_sync(fd) & os_close(fd));
	} else if (!has_attribute(wide, FILE_ATTRIBUTE_REPARSE_POINT)) {
		sync->has_failed |= !os_sync_tree(path);
	}
	free(path);
}

bool os_sync_tree(const char *path)
{
	struct tree_sync sync = {path};
	return os_list_folder(path, sync_entry, &sync) && !sync.has_failed;
}

int os_open(const char *path, enum os_open_mode mode)
{
	static const struct {
		DWORD access, creation;
	} modes[] = {
		[OS_READ] = {GENERIC_READ, OPEN_EXISTING},
		[OS_READ_NO_WAIT] = {GENERIC_READ, OPEN_EXISTING},
		[OS_CREATE] = {GENERIC_WRITE, CREATE_NEW},
		[OS_WRITE] = {GENERIC_WRITE, OPEN_EXISTING},
		[OS_APPEND] = {FILE_APPEND_DATA, OPEN_EXISTING},
		[OS_LOCK_FILE] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS},
	};
	int fd = descriptor_of(
		open_shared(path, modes[mode].access, SHARE_ALL, modes[mode].creation));
	if (fd >= 0 || errno != EACCES)
		return fd;
	if (mode == OS_LOCK_FILE)
		fd = os_open(path, OS_READ);
	errno = os_type_of(path) == OS_FOLDER ? EISDIR : EACCES;
	return fd;
}

bool os_close(int fd)
{
	return !_close(fd);
}

static OVERLAPPED at_offset(uint64_t offset)
{
	return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static ptrdiff_t read_some(int fd, void *bytes, size_t size, OVERLAPPED *place)
{
	DWORD got;
	if (checked(ReadFile(handle_of(fd), bytes, (DWORD)one_transfer(size), &got, place)))
		return (ptrdiff_t)got;
	return errno == EPIPE || GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
}

ptrdiff_t os_read(int fd, void *bytes, size_t size)
{
	return read_some(fd, bytes, size, NULL);
}

ptrdiff_t os_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	OVERLAPPED place = at_offset(offset);
	return read_some(fd, bytes, size, &place);
}

static bool write_all(int fd, const char *bytes, size_t size, const uint64_t *offset)
{
	DWORD put;
	for (size_t done = 0; done < size; done += put) {
		OVERLAPPED place = at_offset(offset ? *offset + done : 0);
		if (!checked(WriteFile(handle_of(fd), bytes + done,
		                       (DWORD)one_transfer(size - done), &put,
		                       offset ? &place : NULL)))
			return false;
	}
	return true;
}

bool os_write(int fd, const void *bytes, size_t size)
{
	return write_all(fd, bytes, size, NULL);
}

bool os_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	return write_all(fd, bytes, size, &offset);
}

bool os_resize(int fd, uint64_t size)
{
	FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
	return checked(
		SetFileInformationByHandle(handle_of(fd), FileEndOfFileInfo, &end, sizeof end));
}

bool os_sync(int fd)
{
	return checked(FlushFileBuffers(handle_of(fd)));
}

void os_copy_access(int fd, const char *path)
{
	WIDE from = system_path(path);
	WIDE to = final_path(handle_of(fd));
	DWORD size = 0;
	GetFileSecurityW(from, DACL_SECURITY_INFORMATION, NULL, 0, &size);
	PSECURITY_DESCRIPTOR security = malloc(size);
	if (security && GetFileSecurityW(from, DACL_SECURITY_INFORMATION, security, size, &size))
		SetFileSecurityW(to, DACL_SECURITY_INFORMATION, security);
	free(security);
}

// Locked bytes cannot be read by others, so the lock is on one that the file will never have.
bool os_lock(int fd)
{
	OVERLAPPED place = at_offset(UINT64_C(1) << 62);
	return checked(LockFileEx(handle_of(fd), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place));
}

bool os_is_terminal(int fd)
{
	DWORD mode;
	return GetConsoleMode(handle_of(fd), &mode);
}

const void *os_map(int fd, size_t size)
{
	HANDLE mapping = CreateFileMappingW(handle_of(fd), NULL, PAGE_READONLY, 0, 0, NULL);
	if (!checked(mapping))
		return NULL;
	const void *start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
	checked(start);
	CloseHandle(mapping);
	return start;
}

void os_unmap(const void *start, size_t size)
{
	(void)size;
	UnmapViewOfFile(start);
}

// Unlocking pages that are not locked takes them out of the working set.
void os_evict(const void *start, size_t size)
{
	VirtualUnlock((void *)start, size);
}
