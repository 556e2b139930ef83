#include "pipeline/coverage/internal.h"

#include "io/path.h"

enum scope { IN_ITS_FOLDER, BELOW_ITS_FOLDER, EVERYWHERE, SCOPES };

// Of the parts that count and are in the scope of one folder.
struct folder_sum {
	uint64_t of_all, of_runs;
	size_t terms, runs;
};

struct folder_sums {
	struct table by_path;
	VECTOR(struct folder_sum) list;
};

static struct span folder_of(const struct digested *part, enum scope scope)
{
	size_t size = (size_t)(path_file_name(part->path) - part->path);
	return (struct span){part->path, scope == EVERYWHERE ? 0 : size};
}

static struct folder_sum *sum_of(struct folder_sums *sums, struct span folder)
{
	uint32_t at = table_intern(&sums->by_path, table_key_of_bytes(folder),
	                           (uint32_t)sums->list.count);
	if (at == sums->list.count)
		*vector_push(&sums->list) = (struct folder_sum){0};
	return &sums->list.items[at];
}

// With a sign of -1, takes the part out again.
static void add_to_folders(struct folder_sums *sums, enum scope scope, const struct digested *part,
                           int sign)
{
	struct span folder = folder_of(part, scope);
	size_t size = scope == BELOW_ITS_FOLDER ? 0 : folder.size;
	for (; size <= folder.size && !part->is_repeat; size++) {
		if (size && !os_is_separator(folder.data[size - 1]))
			continue;
		struct folder_sum *sum = sum_of(sums, (struct span){folder.data, size});
		sum->of_all += (uint64_t)sign * part->digest;
		sum->of_runs += (uint64_t)sign * part->digest * part->is_run;
		sum->terms += (size_t)sign;
		sum->runs += (size_t)sign * part->is_run;
	}
}

// Two merged files that are equal may be two shards that ran the same tests.
static bool is_sum_of(const struct folder_sum *others, uint64_t digest)
{
	return (others->runs && others->of_runs == digest) ||
	       (others->terms > 1 && others->of_all == digest);
}

void mark_repeats(struct digested *parts, size_t count, const struct context *context)
{
	// The merges of shards come first: a total equals the rest only once those are out.
	for (enum scope scope = 0; scope < SCOPES; scope++) {
		struct folder_sums sums = {0};
		for (size_t i = 0; i < count; i++)
			if (parts[i].digest)
				add_to_folders(&sums, scope, &parts[i], 1);
		for (struct digested *part = parts; part < parts + count; part++) {
			if (!part->may_be_merged || !part->digest || part->is_repeat)
				continue;
			add_to_folders(&sums, scope, part, -1);
			part->is_repeat =
				is_sum_of(sum_of(&sums, folder_of(part, scope)), part->digest);
			add_to_folders(&sums, scope, part, 1);
			if (part->is_repeat)
				context_warn(context, WARNING_NOTE, part->path,
				             "passed over, as it is the sum of other inputs");
		}
		table_free(&sums.by_path);
		vector_free(&sums.list);
	}
}

void build_drop_repeats(found_list *files, const struct digested *parts)
{
	size_t kept = 0;
	for (size_t i = 0; i < files->count; i++)
		if (!parts[i].is_repeat)
			files->items[kept++] = files->items[i];
	files->count = kept;
}
