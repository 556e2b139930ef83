// writers.c: finds out whether a program is still writing a file.
#include "os/os.h"

#ifdef __linux__
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>

// Reading /proc takes a system call for each open file of each process, so one reading serves many
// questions.
#define READING_LIFE_NS 200000000

static struct {
	struct os_file_id *files;
	size_t count;
	uint64_t expiry_ns;
} written;
static os_mutex written_lock = PTHREAD_MUTEX_INITIALIZER;

static void read_proc(void)
{
	glob_t links = {0};
	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links);
	free(written.files);
	written.files = calloc(links.gl_pathc + 1, sizeof *written.files);
	written.count = 0;
	for (size_t i = 0; written.files && i < links.gl_pathc; i++) {
		struct stat link; // Its permissions are the mode in which the file was opened.
		struct os_status file;
		if (!lstat(links.gl_pathv[i], &link) && link.st_mode & S_IWUSR &&
		    os_status_of(links.gl_pathv[i], &file))
			written.files[written.count++] = file.id;
	}
	globfree(&links);
	written.expiry_ns = os_wall_ns() + READING_LIFE_NS;
}

static enum os_writer ask_proc(const char *path)
{
	struct os_status file;
	if (!os_status_of(path, &file))
		return errno == ENOENT ? OS_NO_WRITER : OS_WRITER_UNKNOWN;
	os_mutex_lock(&written_lock);
	if (os_wall_ns() >= written.expiry_ns)
		read_proc();
	bool is_found = false;
	for (size_t i = 0; i < written.count; i++)
		is_found |= os_same_file(written.files[i], file.id);
	os_mutex_unlock(&written_lock);
	return is_found ? OS_HAS_WRITER : OS_WRITER_UNKNOWN;
}

// These file systems refuse a lease for other reasons than a writer.
static bool is_on_network(int fd)
{
	const uint32_t nfs = 0x6969, cifs = 0xff534d42, smb2 = 0xfe534d42;
	struct statfs system;
	if (fstatfs(fd, &system))
		return true;
	uint32_t type = (uint32_t)system.f_type;
	return type == nfs || type == cifs || type == smb2;
}

// A read lease is refused while there is a writer. That also finds a program in continuous mode,
// whose counts change in a mapping and leave the file's time as it was.
static enum os_writer ask_for_lease(int fd)
{
	// A writer that comes before the close sends a signal. SIGURG is ignored by default.
	if (is_on_network(fd) || fcntl(fd, F_SETSIG, SIGURG))
		return OS_WRITER_UNKNOWN;
	if (!fcntl(fd, F_SETLEASE, F_RDLCK))
		return OS_NO_WRITER;
	return errno == EAGAIN ? OS_HAS_WRITER : OS_WRITER_UNKNOWN;
}

enum os_writer os_find_writer(const char *path)
{
	enum os_writer answer = OS_WRITER_UNKNOWN;
	int fd = os_open(path, OS_READ_NO_WAIT);
	if (fd >= 0) {
		answer = ask_for_lease(fd);
		os_close(fd);
	}
	return answer == OS_WRITER_UNKNOWN ? ask_proc(path) : answer;
}
#else
enum os_writer os_find_writer(const char *path)
{
	(void)path;
	return OS_WRITER_UNKNOWN;
}
#endif
