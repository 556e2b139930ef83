// capture.c: one object's counted lines as records of the coverage model.
#include "pipeline/notes/notes.h"

#include "io/path.h"
#include "model/coverage/source_path.h"

// GCC 7, GCC 8 and clang do not say where they ran.
static void put_path_near(struct buffer *out, struct span name, const char *notes_path,
                          const char *current_folder)
{
	CLEANUP(buffer_free) struct buffer start = {0};
	source_path_put_joined(&start, span_of(current_folder), span_of(notes_path));
	struct span folder = buffer_span(&start);
	for (const char *slash; (slash = span_find_last(folder, '/'));) {
		folder.size = (size_t)(slash - folder.data);
		source_path_put_joined(out, (struct span){folder.data, folder.size + 1}, name);
		if (os_type_of(buffer_string(out)) == OS_REGULAR)
			return;
		out->size = 0;
	}
	source_path_put_joined(out, span_of(current_folder), name);
}

void notes_file_source_path(const struct notes_file *file, size_t source,
                            const struct capture_folders *folders, struct buffer *out)
{
	struct span name = file->notes.sources.list.items[source];
	struct span folder =
		folders->compilation ? span_of(folders->compilation) : file->notes.folder;
	out->size = 0;
	if (folders->compilation || source_path_is_absolute(folder) ||
	    source_path_is_absolute(name))
		source_path_put_joined(out, folder, name);
	else
		put_path_near(out, name, file->input.path, folders->current);
}

static void add_decision(struct coverage_source *to, uint32_t line,
                         const struct notes_decision *decision)
{
	for (uint32_t i = 0; i < 2 * decision->conditions; i++) {
		bool outcome = i % 2 == 0;
		uint64_t mask = outcome ? decision->true_mask : decision->false_mask;
		*vector_push(&to->conditions) =
			(struct coverage_condition){line, decision->conditions, i / 2,
		                                    .outcome = outcome, .count = mask >> i / 2 & 1};
	}
}

static void add_lines(struct coverage_source *to, struct line_entries lines)
{
	vector_reserve(&to->lines, to->lines.count + lines.count);
	for (const struct line_entry *line = lines.items; line < lines.items + lines.count;
	     line++) {
		*vector_push(&to->lines) = (struct coverage_line){line->line, line->count};
		uint32_t id = 0;
		for (uint32_t b = 0; b < line->num_blocks; b++) {
			const struct notes_block *block = line->blocks[b];
			for (uint32_t i = 0; i < block->num_arcs; i++) {
				const struct notes_arc *arc = &block->arcs[i];
				if (!(arc->flags & ARC_BRANCH))
					continue;
				uint64_t count = arc_taken(arc);
				int flags = (arc->flags & ARC_THROW ? BRANCH_EXCEPTION : 0) |
				            (line->count || count ? 0 : BRANCH_UNREACHED);
				*vector_push(&to->branches) = (struct coverage_branch){
					line->line, .id = id++, .flags = (uint16_t)flags,
					.count = count};
			}
			if (block->decision)
				add_decision(to, line->line, block->decision);
		}
	}
}

static void add_source(struct coverage_source *to, const struct source_lines *source,
                       struct arena *names)
{
	add_lines(to, source->shared);
	for (size_t i = 0; i < source->num_functions; i++) {
		const struct notes_function *function = source->functions[i].function;
		add_lines(to, source->functions[i].own);
		if (function->line) // Clang's initializers have none.
			*vector_push(&to->functions) =
				(struct coverage_function){function->line, function->end_line,
			                                   arena_copy_span(names, function->name),
			                                   notes_function_calls(function)};
	}
	coverage_source_sort(to);
}

void notes_file_capture(struct notes_file *file, const struct capture_folders *folders,
                        struct coverage *coverage)
{
	struct notes *notes = &file->notes;
	CLEANUP(buffer_free) struct buffer path = {0};
	uint32_t *indexes = ARENA_ARRAY(&notes->arena, uint32_t, notes->sources.list.count);
	for (size_t i = 0; i < notes->sources.list.count; i++) {
		notes_file_source_path(file, i, folders, &path);
		struct coverage_source *source =
			coverage_source_for(coverage, span_of(""), buffer_span(&path));
		source->built_ns = file->input.file.modified_ns;
		indexes[i] = (uint32_t)(source - coverage->sources.items);
	}
	const struct source_lines *sources =
		source_lines_gather(&(struct counted_object){notes, indexes}, 1,
	                            coverage->sources.count, &notes->arena);
	for (size_t i = 0; i < coverage->sources.count; i++)
		add_source(&coverage->sources.items[i], &sources[i], &coverage->arena);
}
