#include "pipeline/instr/instr.h"

#include "symbol/demangle.h"

struct listing {
	const struct instr_loaded *loaded;
	struct instr_show *show;
};

static void show_piece(void *show, size_t index, struct instr_piece piece)
{
	instr_show_piece(show, index, piece.records, piece.count);
}

// The records keep the hashes of their old names, by which values and traces find them.
static void demangle_names(const struct instr_profile *profile, struct instr_names *names,
                           struct arena *arena, struct pool *pool)
{
	CLEANUP(memory_release) struct span *texts = instr_names_texts(profile);
	demangle_all(pool, arena, texts, profile->num_records, sizeof *texts);
	for (size_t i = 0; i < profile->num_records; i++) {
		profile->records[i].name = texts[i].data;
		profile->records[i].name_size = (uint32_t)texts[i].size;
	}
	demangle_all(pool, arena, names->others.items, names->others.count, sizeof *texts);
}

static void show_listed_piece(void *shared, size_t index)
{
	const struct listing *listing = shared;
	show_piece(listing->show, index, listing->loaded->pieces[index]);
}

// For a report that needs all names before its first record.
static bool show_listed(struct instr_loaded *loaded, const struct instr_show_options *options,
                        struct output *out, struct error *err)
{
	const struct instr_file *file = &loaded->file;
	if (!instr_load_list(loaded, err))
		return false;
	CLEANUP(instr_names_free) struct instr_names names = {0};
	if (instr_show_needs_names(options)) {
		instr_names_index(&names, &file->profile);
		instr_names_add_others(&names, file->target_names, file->num_target_names);
	}
	if (options->demangle)
		demangle_names(&file->profile, &names, &loaded->arena, loaded->pool);
	CLEANUP(instr_show_release)
	struct instr_show *show = instr_show_new(options, file, &names, loaded->num_pieces);
	pool_for(loaded->pool, loaded->num_pieces, show_listed_piece,
	         &(struct listing){loaded, show});
	return instr_show_finish(show, out, err);
}

bool instr_show_sources(struct merge_source *sources, size_t count,
                        const struct instr_show_options *options, const struct context *context,
                        struct output *out, struct error *err)
{
	CLEANUP(instr_loaded_free) struct instr_loaded loaded = {0};
	if (!instr_load_open(&loaded, sources, count, LOAD_AS_STORED, context, err))
		return false;
	if (instr_show_needs_names(options) || options->demangle)
		return show_listed(&loaded, options, out, err);
	CLEANUP(instr_show_release)
	struct instr_show *show = instr_show_new(options, &loaded.file, NULL, loaded.num_pieces);
	return instr_load_stream(&loaded, show_piece, show, err) &&
	       instr_show_finish(show, out, err);
}
