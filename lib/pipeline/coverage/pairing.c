#include "pipeline/coverage/internal.h"

#include "format/encoding.h"
#include "model/coverage/source_path.h"
#include "pipeline/notes/notes.h"
#include "pipeline/notes/stem.h"
#include "reader/gcda/gcda.h"

// What is known of a .gcno or .gcda file before it is read.
struct label {
	const char *path;
	struct span stem; // Its absolute path, without the suffix.
	bool wants_stamp, has_stamp;
	uint32_t magic, stamp;
	const struct label *twin; // Notes that are known to be interchangeable with these.
};

struct pairer {
	struct build *build;
	const char *current_folder;
	struct label *notes, *counts;
	struct table notes_by_name, notes_by_stamp;
	struct span_set shards;
	struct pairing *pairings;
};

// Adds to `to` the file with that suffix beside each of `from`. partners, if not NULL, gets their
// indexes.
static void add_partners(struct build *build, const found_list *from, found_list *to,
                         const char *suffix, bool only_of_named, uint32_t *partners)
{
	CLEANUP(table_free) struct table by_path = {0}, by_id = {0};
	for (size_t i = 0; i < to->count; i++) {
		table_add(&by_path, table_key_of_bytes(span_of(to->items[i].path)), (uint32_t)i);
		table_add(&by_id, key_of_file(&to->items[i].status), (uint32_t)i);
	}
	CLEANUP(buffer_free) struct buffer path = {0};
	for (size_t i = 0; i < from->count; i++) {
		struct merge_source file = from->items[i];
		if (only_of_named && file.relative)
			continue;
		path.size = 0;
		buffer_put(&path, file.path, strlen(file.path) - SUFFIX_SIZE);
		buffer_put_string(&path, suffix);
		uint32_t at = table_get(&by_path, table_key_of_bytes(buffer_span(&path)));
		if (at == TABLE_ABSENT && os_status_of(buffer_string(&path), &file.status)) {
			at = table_intern(&by_id, key_of_file(&file.status), (uint32_t)to->count);
			file.path = arena_copy_span(build->arena, buffer_span(&path)).data;
			if (at == to->count)
				*vector_push(to) = (struct merge_source){
					file.path, 1, file.status.size, .root = file.root,
					.status = file.status};
		}
		if (partners)
			partners[i] = at;
	}
}

static struct label *label_files(const struct pairer *pairer, const found_list *files,
                                 uint32_t magic)
{
	struct label *labels = ARENA_ARRAY(pairer->build->arena, struct label, files->count);
	CLEANUP(buffer_free) struct buffer path = {0};
	for (size_t i = 0; i < files->count; i++) {
		path.size = 0;
		source_path_put_joined(&path, span_of(pairer->current_folder),
		                       span_of(files->items[i].path));
		path.size -= SUFFIX_SIZE;
		labels[i] = (struct label){
			files->items[i].path,
			arena_copy_span(pairer->build->arena, buffer_span(&path)), .magic = magic};
	}
	return labels;
}

// A file that cannot be read is reported when it is read for good.
static void read_stamp(void *labels, size_t index)
{
	struct label *label = (struct label *)labels + index;
	CLEANUP(input_close) struct input in = {0};
	label->has_stamp = label->wants_stamp && input_open(&in, label->path, &(struct error){0}) &&
	                   gcda_read_stamp(in.bytes, label->magic, &label->stamp);
}

static uint64_t key_of_name(const struct label *label)
{
	return table_key_of_bytes(stem_name(label->stem));
}

static uint64_t key_of_stamp(const struct label *label)
{
	return table_key_of_pair(key_of_name(label), label->stamp);
}

// Stamps are needed only to choose among notes of one name.
static void index_notes(struct pairer *pairer, size_t num_notes, size_t num_counts)
{
	for (size_t i = 0; i < num_notes; i++)
		table_add(&pairer->notes_by_name, key_of_name(&pairer->notes[i]), (uint32_t)i);
	CLEANUP(table_free) struct table contested = {0};
	for (size_t i = 0; i < num_counts; i++) {
		struct label *label = &pairer->counts[i];
		struct table_probe probe = table_probe(&pairer->notes_by_name, key_of_name(label));
		table_next(&probe);
		label->wants_stamp =
			!pairer->pairings[i].is_beside_notes && table_next(&probe) != TABLE_ABSENT;
		if (label->wants_stamp)
			table_intern(&contested, key_of_name(label), 0);
	}
	for (size_t i = 0; i < num_notes; i++)
		pairer->notes[i].wants_stamp =
			table_get(&contested, key_of_name(&pairer->notes[i])) != TABLE_ABSENT;
	pool_for(pairer->build->context->pool, num_notes, read_stamp, pairer->notes);
	pool_for(pairer->build->context->pool, num_counts, read_stamp, pairer->counts);
	for (size_t i = 0; i < num_notes; i++)
		if (pairer->notes[i].has_stamp)
			table_add(&pairer->notes_by_stamp, key_of_stamp(&pairer->notes[i]),
			          (uint32_t)i);
}

// Whether counts give the same report with either.
static bool are_interchangeable(const struct pairer *pairer, const struct label *first,
                                struct label *second)
{
	if (second->twin == first)
		return true;
	CLEANUP(notes_file_close) struct notes_file a = {0}, b = {0};
	struct error err = {0};
	if (!notes_file_open(&a, first->path, &err) || !notes_file_open(&b, second->path, &err) ||
	    !span_equal(a.input.bytes, b.input.bytes))
		return false;
	const struct capture_folders folders = {pairer->current_folder,
	                                        pairer->build->options->compilation_folder};
	CLEANUP(buffer_free) struct buffer in_a = {0}, in_b = {0};
	for (size_t i = 0; i < a.notes.sources.list.count; i++) {
		notes_file_source_path(&a, i, &folders, &in_a);
		notes_file_source_path(&b, i, &folders, &in_b);
		if (!span_equal(buffer_span(&in_a), buffer_span(&in_b)))
			return false;
	}
	second->twin = first;
	return true;
}

// The first of the candidates whose path shares the longest end with the stem.
static uint32_t nearest_notes(const struct pairer *pairer, struct table_probe candidates,
                              struct span stem, struct shared_end *longest)
{
	uint32_t best = NO_NOTES;
	*longest = (struct shared_end){0};
	for (uint32_t at; (at = table_next(&candidates)) != TABLE_ABSENT;) {
		struct shared_end end = stem_shared_end(stem, pairer->notes[at].stem);
		if (end.parts > longest->parts ||
		    (end.parts && end.parts == longest->parts && at < best)) {
			best = at;
			*longest = end;
		}
	}
	return best;
}

static bool check_ties(const struct pairer *pairer, const struct label *counts, uint32_t best,
                       size_t parts, struct error *err)
{
	uint32_t rival = NO_NOTES;
	struct table_probe probe = table_probe(&pairer->notes_by_stamp, key_of_stamp(counts));
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;)
		if (at != best && at < rival &&
		    stem_shared_end(counts->stem, pairer->notes[at].stem).parts == parts &&
		    !are_interchangeable(pairer, &pairer->notes[best], &pairer->notes[at]))
			rival = at;
	return rival == NO_NOTES ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "it fits %.*s as well as %.*s; lower GCOV_PREFIX_STRIP, so that its path "
	                 "tells",
	                 SPAN_ARG(span_of(pairer->notes[best].path)),
	                 SPAN_ARG(span_of(pairer->notes[rival].path))) ||
	       error_in_file(err, counts->path);
}

// Without notes of its stamp it gets those of its name, for the message that it is stale.
static bool pair_moved(struct pairer *pairer, size_t index, struct error *err)
{
	const struct label *counts = &pairer->counts[index];
	struct pairing *pairing = &pairer->pairings[index];
	struct shared_end end = {0};
	if (counts->has_stamp)
		pairing->notes = nearest_notes(
			pairer, table_probe(&pairer->notes_by_stamp, key_of_stamp(counts)),
			counts->stem, &end);
	if (pairing->notes == NO_NOTES)
		pairing->notes = nearest_notes(
			pairer, table_probe(&pairer->notes_by_name, key_of_name(counts)),
			counts->stem, &end);
	else if (!check_ties(pairer, counts, pairing->notes, end.parts, err))
		return false;
	if (pairing->notes == NO_NOTES)
		return true;
	pairing->shares_only_name = end.parts == 1;
	struct span shard = {counts->stem.data, counts->stem.size - end.size};
	pairing->shard = span_set_intern(&pairer->shards, shard, pairer->build->arena);
	return true;
}

// The files that lie beside their notes are one shard for each folder that was named.
static uint32_t shard_in_place(struct pairer *pairer, const struct merge_source *file)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	const char *root = file->relative ? pairer->build->options->inputs.items[file->root] : "";
	source_path_put_joined(&folder, span_of(pairer->current_folder), span_of(root));
	return span_set_intern(&pairer->shards, buffer_span(&folder), pairer->build->arena);
}

struct survey {
	const struct pairer *pairer;
	uint64_t *digests;
};

static void digest_counts(void *shared, size_t index)
{
	const struct survey *survey = shared;
	const struct label *label = &survey->pairer->counts[index];
	CLEANUP(input_close) struct input in = {0};
	CLEANUP(gcda_file_free) struct gcda_file file = {0};
	struct error err = {0};
	if (!input_open(&in, label->path, &err) || !gcda_read(in.bytes, &file, &err))
		return;
	uint64_t object = table_key_of_pair(key_of_name(label), file.stamp), digest = 0;
	for (size_t f = 0; f < file.num_functions; f++) {
		uint64_t owner = table_key_of_pair(object, file.functions[f].ident);
		struct gcda_counters arcs = gcda_arcs(&file, &file.functions[f]);
		for (size_t i = 0; arcs.values && i < arcs.count; i++)
			digest += digest_term(owner, i, (uint64_t)arcs.values[i]);
	}
	survey->digests[index] = digest;
}

// A file that was named always counts. Those after num_given are only partners of named notes.
static void mark_merged_shards(const struct pairer *pairer, size_t num_counts, size_t num_given)
{
	struct build *build = pairer->build;
	size_t num_shards = pairer->shards.list.count;
	struct survey survey = {pairer, ARENA_ZEROED(build->arena, uint64_t, num_counts)};
	pool_for(build->context->pool, num_counts, digest_counts, &survey);
	struct digested *shards = ARENA_ARRAY(build->arena, struct digested, num_shards);
	for (size_t i = 0; i < num_shards; i++)
		shards[i] =
			(struct digested){pairer->shards.list.items[i].data, .may_be_merged = true};
	for (size_t i = 0; i < num_counts; i++) {
		if (pairer->pairings[i].notes == NO_NOTES)
			continue;
		struct digested *shard = &shards[pairer->pairings[i].shard];
		shard->digest += survey.digests[i];
		if (i < num_given && !build->found[FOUND_COUNTS].items[i].relative)
			shard->may_be_merged = false;
	}
	mark_repeats(shards, num_shards, build->context);
	for (size_t i = 0; i < num_counts; i++)
		if (pairer->pairings[i].notes != NO_NOTES)
			pairer->pairings[i].is_repeat = shards[pairer->pairings[i].shard].is_repeat;
}

static bool pair_all(struct pairer *pairer, struct error *err)
{
	struct build *build = pairer->build;
	found_list *notes = &build->found[FOUND_NOTES], *counts = &build->found[FOUND_COUNTS];
	size_t num_given = counts->count;
	add_partners(build, notes, counts, ".gcda", true, NULL);
	uint32_t *beside = ARENA_ARRAY(build->arena, uint32_t, counts->count);
	add_partners(build, counts, notes, ".gcno", false, beside);
	pairer->pairings = ARENA_ARRAY(build->arena, struct pairing, counts->count);
	for (size_t i = 0; i < counts->count; i++)
		pairer->pairings[i] =
			(struct pairing){beside[i], .is_beside_notes = beside[i] != NO_NOTES};
	pairer->notes = label_files(pairer, notes, MAGIC_GCNO);
	pairer->counts = label_files(pairer, counts, MAGIC_GCDA);
	index_notes(pairer, notes->count, counts->count);
	for (size_t i = 0; i < counts->count; i++) {
		if (pairer->pairings[i].is_beside_notes)
			pairer->pairings[i].shard = shard_in_place(pairer, &counts->items[i]);
		else if (!pair_moved(pairer, i, err))
			return false;
	}
	if (pairer->shards.list.count >= 3)
		mark_merged_shards(pairer, counts->count, num_given);
	return true;
}

struct pairing *build_pair(struct build *build, const char *current_folder, size_t *num_shards,
                           struct error *err)
{
	struct pairer pairer = {build, current_folder};
	bool ok = pair_all(&pairer, err);
	*num_shards = pairer.shards.list.count;
	table_free(&pairer.notes_by_name);
	table_free(&pairer.notes_by_stamp);
	span_set_free(&pairer.shards);
	return ok ? pairer.pairings : NULL;
}
