#include "harness.h"

#include "cli/cli.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct memory_file {
	const char *word;
	int fd;
	char path[32];
} files[] = {{INPUT}, {FIRST}, {SECOND}};

static struct memory_file *file_for(const char *word)
{
	for (struct memory_file *file = files; file < files + COUNT_OF(files); file++) {
		if (strcmp(file->word, word) != 0)
			continue;
		if (!file->path[0]) {
			file->fd = memfd_create(word, 0);
			snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
		}
		return file;
	}
	return NULL;
}

static void fill(const struct memory_file *file, const uint8_t *data, size_t size)
{
	if (ftruncate(file->fd, 0) || pwrite(file->fd, data, size, 0) != (ssize_t)size)
		abort();
}

void harness_set_input(const uint8_t *data, size_t size)
{
	fill(file_for(INPUT), data, size);
}

static const struct command *find_command(const struct command *const *list, const char *name)
{
	const struct command *found = NULL;
	for (; list && *list && !found; list++)
		found = strcmp((*list)->name, name) ? find_command((*list)->subcommands, name)
		                                    : *list;
	return found;
}

bool harness_run(const char *const *words)
{
	const struct command *command = find_command(commands, words[0]);
	CLEANUP(vector_free) word_list arguments = {0};
	for (size_t i = 1; words[i]; i++) {
		const struct memory_file *file = file_for(words[i]);
		if (file && !strcmp(words[i - 1], "-o"))
			fill(file, (const uint8_t *)"", 0);
		*vector_push(&arguments) = file ? file->path : words[i];
	}
	*vector_push(&arguments) = "--num-threads=1";
	CLEANUP(messages_free) struct messages messages = {0};
	CLEANUP(call_free) struct call call;
	call_init(&call, command);
	call.context = messages_context(&messages);
	struct error err = {0};
	if (!call_parse(&call, arguments.items, arguments.count, false, &err)) {
		messages_error(&err);
		abort(); // The target itself is wrong.
	}
	int status = command->run(&call, &err);
	if (err.code)
		messages_error(&err);
	return !status && !err.code;
}

void harness_must(const char *const *words)
{
	if (!harness_run(words))
		abort();
}
