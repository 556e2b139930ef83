#include "fold.h"

#include "cli/messages.h"
#include "fold_removal.h"
#include "merge.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool refuse_output(const struct fold *fold, struct error *err)
{
	return error_set(err, ERROR_USAGE, "%s needs -o with a regular file or a folder",
	                 fold->appends ? "--append" : "--remove-inputs");
}

static bool complete_killed_call(struct fold *fold, struct error *err)
{
	CLEANUP(vector_free) removals pending = {0};
	CLEANUP(buffer_free) struct buffer note = {0};
	if (!fold_lock_read_note(&fold->lock, &note, err))
		return false;
	if (!note.size)
		return true;
	enum removal_verdict verdict =
		fold->lock.is_foreign ? REMOVALS_UNKNOWN
				      : removals_from_note(buffer_span(&note), fold->output,
	                                                   fold->sources->arena, &pending);
	if (verdict == REMOVALS_UNKNOWN)
		context_warn(&fold->call->context, WARNING_GENERAL, fold->output,
		             "an earlier call was killed; any inputs that it had added but not yet "
		             "deleted will count twice");
	if (verdict == REMOVALS_DUE && !removals_run(&pending, &fold->call->context, err))
		return false;
	return fold_lock_write_note(&fold->lock, (struct span){0}, err);
}

bool fold_begin(struct fold *fold, struct call *call, struct sources *sources, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	bool writes = !args->dump_input_file_list;
	*fold = (struct fold){call, sources, args->output, writes && args->append,
	                      writes && args->remove_inputs};
	if (!fold->appends && !fold->removes)
		return true;
	if (fold->removes && args->shard)
		return error_set(err, ERROR_USAGE,
		                 "--remove-inputs would shift the parts of --shard; give only one");
	struct stat total;
	if (!strcmp(fold->output, "-") ||
	    (!stat(fold->output, &total) && !S_ISREG(total.st_mode) && !S_ISDIR(total.st_mode)))
		return refuse_output(fold, err);
	if (!fold->appends)
		return true;
	if (!fold_lock_take(&fold->lock, fold->output, err) || !complete_killed_call(fold, err))
		return false;
	fold->has_total = !stat(fold->output, &total) || errno != ENOENT;
	if (fold->has_total && !sources_add(sources, fold->output, 1, err))
		return false;
	sources->takes_missing = fold->removes;
	return true;
}

size_t fold_count_totals(const struct fold *fold)
{
	size_t count = 0;
	while (fold->has_total && count < fold->sources->files.count &&
	       !fold->sources->files.items[count].root)
		count++;
	return count;
}

// A set of files, which a link or another spelling of the path does not escape.
struct file_set {
	VECTOR(struct stat) files;
	struct table by_identity;
};

static void file_set_add(struct file_set *set, const char *path)
{
	struct stat status;
	if (stat(path, &status))
		return;
	table_add(&set->by_identity, table_key_of_pair(status.st_dev, status.st_ino),
	          (uint32_t)set->files.count);
	*vector_push(&set->files) = status;
}

static bool file_set_has(const struct file_set *set, const struct stat *file)
{
	struct table_probe probe =
		table_probe(&set->by_identity, table_key_of_pair(file->st_dev, file->st_ino));
	for (uint32_t index; (index = table_next(&probe)) != TABLE_ABSENT;)
		if (is_same_file(&set->files.items[index], file))
			return true;
	return false;
}

static void file_set_free(struct file_set *set)
{
	vector_free(&set->files);
	table_free(&set->by_identity);
}

struct picking {
	const struct fold *fold;
	struct file_set totals;
	bool has_content;
	struct error *err;
};

static bool is_foldable(void *state, const struct merge_source *file)
{
	struct picking *picking = state;
	const struct fold *fold = picking->fold;
	const struct context *context = &fold->call->context;
	struct stat status = {0};
	if (strcmp(file->path, "-") != 0 && stat(file->path, &status) && errno == ENOENT) {
		context_warn(context, WARNING_GENERAL, file->path,
		             "no such file; another call may have added and deleted it");
		return false;
	}
	if (file_set_has(&picking->totals, &status)) {
		if (!file->relative && file->weight != 1)
			error_set(picking->err, ERROR_USAGE,
			          "--append counts the output once; it cannot have a weight");
		return false;
	}
	if (fold->removes && S_ISREG(status.st_mode) && removal_has_writer(file->path)) {
		context_warn(context, WARNING_GENERAL, file->path,
		             "a program is still writing it, so it is left for a later call");
		return false;
	}
	picking->has_content |= status.st_size || !S_ISREG(status.st_mode);
	return true;
}

bool fold_pick_inputs(struct fold *fold, struct error *err)
{
	if (!fold->appends)
		return true;
	struct picking picking = {.fold = fold, .err = err};
	size_t totals = fold_count_totals(fold);
	for (size_t i = 0; i < totals; i++)
		file_set_add(&picking.totals, fold->sources->files.items[i].path);
	bool has_counts =
		totals > 1 || (picking.totals.files.count && picking.totals.files.items[0].st_size);
	sources_filter(fold->sources, totals, is_foldable, &picking);
	file_set_free(&picking.totals);
	if (err->code || has_counts || picking.has_content)
		return !err->code && fold->sources->files.count > totals;
	// An empty profile would fix a kind and a version before any input has shown them.
	context_warn(&fold->call->context, WARNING_GENERAL, fold->output,
	             "not written, as no input holds a profile yet");
	return false;
}

static bool check_total_is_whole(const struct fold *fold, struct error *err)
{
	if (!fold->has_total || !messages_lost_counts_of(fold->call, fold->output))
		return true;
	error_set(err, ERROR_INCOMPATIBLE, "nothing was added, as it would lose counts of its own");
	return error_in_file(err, fold->output);
}

static void list_removals(const struct fold *fold, const struct file_set *outputs, removals *list)
{
	for (size_t i = fold_count_totals(fold); i < fold->sources->files.count; i++) {
		const struct merge_source *file = &fold->sources->files.items[i];
		if (file->outcome != SOURCE_SKIPPED && S_ISREG(file->status.st_mode) &&
		    strcmp(file->path, "-") != 0 && !file_set_has(outputs, &file->status))
			*vector_push(list) =
				removal_of(file->path, &file->status,
			                   messages_lost_counts_of(fold->call, file->path));
	}
}

// From here until the note is cleared, the next holder of the lock can complete this call.
static bool leave_note(struct fold *fold, const removals *list, const char *witness,
                       struct error *err)
{
	CLEANUP(buffer_free) struct buffer note = {0};
	return !fold->appends || (removals_to_note(list, fold->output, witness, &note, err) &&
	                          fold_lock_write_note(&fold->lock, buffer_span(&note), err));
}

static bool clear_note(struct fold *fold, struct error *err)
{
	return !fold->appends || fold_lock_write_note(&fold->lock, (struct span){0}, err);
}

bool fold_commit_file(struct fold *fold, struct output *out, struct error *err)
{
	out->durable = fold->appends || fold->removes;
	if (out->durable && out->mode != OUTPUT_RENAME)
		return refuse_output(fold, err);
	if (!check_total_is_whole(fold, err))
		return false;
	if (!fold->removes)
		return output_commit(out, err);
	CLEANUP(vector_free) removals list = {0};
	CLEANUP(file_set_free) struct file_set outputs = {0};
	file_set_add(&outputs, fold->output);
	list_removals(fold, &outputs, &list);
	return output_stage(out, err) && leave_note(fold, &list, out->temporary->path, err) &&
	       output_commit(out, err) && removals_run(&list, &fold->call->context, err) &&
	       clear_note(fold, err);
}

static bool sync_folder(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || syncfs(fd))
		error_from_errno(err, path, "sync the folder");
	if (fd >= 0)
		close(fd);
	return !err->code;
}

// A folder is replaced a file at a time, so a kill in between leaves nothing to go by.
bool fold_into_folder(struct fold *fold, const struct kind *kind, struct merge_tally *tally,
                      struct error *err)
{
	if (!fold->removes)
		return kind->merge(fold->call, fold->sources, tally, err);
	CLEANUP(file_set_free) struct file_set outputs = {0};
	CLEANUP(buffer_free) struct buffer path = {0};
	for (size_t i = 0; i < fold->sources->files.count; i++) {
		path.size = 0;
		const char *relative = fold->sources->files.items[i].relative;
		buffer_printf(&path, "%s/%s", fold->output, relative ? relative : "");
		file_set_add(&outputs, buffer_string(&path));
	}
	CLEANUP(vector_free) removals list = {0};
	if (!leave_note(fold, &list, NULL, err))
		return false;
	if (!kind->merge(fold->call, fold->sources, tally, err)) {
		if (err->code != ERROR_IO) // Then no file was replaced.
			clear_note(fold, err);
		return false;
	}
	list_removals(fold, &outputs, &list);
	return sync_folder(fold->output, err) && leave_note(fold, &list, fold->output, err) &&
	       removals_run(&list, &fold->call->context, err) && clear_note(fold, err);
}

void fold_end(struct fold *fold)
{
	fold_lock_release(&fold->lock);
}
