// gcno_read walks the records twice: once to check their framing and count them, once to fill
// arrays of that size.
#include "reader/gcda/gcda.h"

#include "algo/sort.h"
#include "format/encoding.h"
#include "format/gcda/gcda.h"
#include <inttypes.h>

#define TAG_BLOCKS UINT32_C(0x01410000)
#define TAG_ARCS UINT32_C(0x01430000)
#define TAG_LINES UINT32_C(0x01450000)
#define TAG_DECISIONS UINT32_C(0x01470000)
#define FLAGS_OF_FILE (ARC_ON_TREE | ARC_FAKE | ARC_FALLS_THROUGH)
#define MOST_CONDITIONS 64
#define SMALLEST_ARC 8

struct reader {
	const struct gcda_layout *layout;
	struct notes *notes;
	struct notes_function *function;
	struct notes_arc *free_arcs;
	size_t blocks_left; // That a file of this size can have.
	uint32_t last_source;
};

static bool check_release(const struct notes *notes, struct error *err)
{
	struct gcda_release release = gcda_release(notes->version);
	return release.major > 4 || release.minor >= 8 ||
	       error_set(err, ERROR_UNSUPPORTED,
	                 "the version is that of GCC %" PRIu32 ".%" PRIu32
	                 "; the oldest whose lines can be counted is 4.8",
	                 release.major, release.minor);
}

static bool read_header(struct reader *r, struct cursor *c, enum gcno_extent extent)
{
	struct notes *notes = r->notes;
	if (!c->size)
		return error_set(c->err, ERROR_MALFORMED, "it is empty");
	if (!gcda_take_magic(c, MAGIC_GCNO))
		return error_at_offset(c->err, 0, "this is not the magic number of a .gcno file");
	r->layout = gcda_take_version(c, &notes->version);
	if (!r->layout || (extent == GCNO_GRAPHS && !check_release(notes, c->err)))
		return false;
	notes->writer = r->layout->notes_have_flags ? BY_GCC : BY_OLD_GCC;
	notes->stamp = cursor_u32(c, "the stamp");
	if (r->layout->has_checksum)
		cursor_u32(c, "the checksum");
	if (r->layout->notes_have_folder)
		notes->folder = gcda_take_string(c, r->layout, "the folder's name");
	if (r->layout->notes_have_flags)
		notes->marks_unrun_blocks = cursor_u32(c, "the flags");
	return cursor_ok(c);
}

// 0 at the end of the bytes, at an end marker, and on failure.
static inline uint32_t next_record(struct cursor *c, const struct gcda_layout *layout,
                                   struct cursor *body)
{
	const uint8_t *head =
		cursor_left(c) ? cursor_take(c, 2, 4, "a record's tag and length") : NULL;
	if (!head)
		return 0;
	uint64_t size = (uint64_t)load_u32(head + 4, c->swap) * gcda_length_unit(layout);
	*body = cursor_section(c, size, "a record");
	return cursor_ok(c) ? load_u32(head, c->swap) : 0;
}

static bool allocate(struct reader *r, struct cursor c, enum gcno_extent extent)
{
	size_t functions = 0, arcs = 0, end = c.pos;
	struct cursor body;
	for (uint32_t tag; (tag = next_record(&c, r->layout, &body)); end = c.pos) {
		functions += tag == GCDA_TAG_FUNCTION;
		arcs += tag == TAG_ARCS ? cursor_left(&body) / SMALLEST_ARC : 0;
	}
	if (cursor_left(&c))
		error_at_offset(c.err, end, "a record has no tag");
	if (!cursor_ok(&c))
		return false;
	struct notes *notes = r->notes;
	if (end < c.size) // Only clang writes an end marker.
		notes->writer = BY_CLANG;
	notes->functions = ARENA_ARRAY(&notes->arena, struct notes_function, functions);
	table_reserve(&notes->by_ident, functions);
	if (extent == GCNO_GRAPHS)
		r->free_arcs = ARENA_ARRAY(&notes->arena, struct notes_arc, arcs);
	r->blocks_left = c.size / 4;
	return true;
}

static uint32_t intern_source(struct reader *r, struct span name)
{
	struct span_set *sources = &r->notes->sources;
	if (!sources->list.count || !span_equal(sources->list.items[r->last_source], name))
		r->last_source = span_set_intern(sources, name, NULL);
	return r->last_source;
}

static inline uint32_t take_line(struct cursor *body, const char *what)
{
	uint32_t line = cursor_u32(body, what);
	if (line > GCNO_LINE_LIMIT)
		error_at_offset(body->err, body->pos - 4, "%" PRIu32 " is no line number", line);
	return line;
}

static void read_function(struct reader *r, struct cursor *body)
{
	static const char what[] = "a function";
	struct notes *notes = r->notes;
	struct notes_function *function = r->function = &notes->functions[notes->num_functions];
	*function = (struct notes_function){.arcs = r->free_arcs};
	function->ident = cursor_u32(body, what);
	function->line_checksum = cursor_u32(body, what);
	if (!r->layout->lacks_cfg_checksum)
		function->cfg_checksum = cursor_u32(body, what);
	function->name = gcda_take_string(body, r->layout, "a function's name");
	if (r->layout->notes_have_flags)
		function->is_artificial = cursor_u32(body, what) && notes->writer != BY_CLANG;
	function->source = intern_source(r, gcda_take_string(body, r->layout, "a source's name"));
	function->line = take_line(body, what);
	if (r->layout->notes_have_flags) {
		function->column = cursor_u32(body, what);
		function->end_line = take_line(body, what);
	}
	if (r->layout->notes_have_folder)
		function->end_column = cursor_u32(body, what);
	table_add(&notes->by_ident, function->ident, (uint32_t)notes->num_functions++);
}

static bool read_blocks(struct reader *r, struct cursor *body)
{
	size_t offset = body->pos;
	size_t count = r->layout->notes_have_flags ? cursor_u32(body, "a number of blocks")
	                                           : cursor_left(body) / 4;
	if (r->function->blocks || count <= EXIT_BLOCK || count > r->blocks_left)
		return error_at_offset(body->err, offset, "%.*s cannot have these %zu blocks",
		                       SPAN_ARG(r->function->name), count);
	r->blocks_left -= count;
	r->function->blocks = ARENA_ARRAY(&r->notes->arena, struct notes_block, count);
	r->function->num_blocks = (uint32_t)count;
	for (uint32_t i = 0; i < count; i++)
		r->function->blocks[i] = (struct notes_block){.id = i};
	return true;
}

// NULL on failure.
static inline struct notes_block *take_block(const struct reader *r, struct cursor *body)
{
	uint32_t id = cursor_u32(body, "a block's number");
	if (cursor_ok(body) && id < r->function->num_blocks)
		return &r->function->blocks[id];
	error_at_offset(body->err, body->pos - 4, "%.*s has no block %" PRIu32,
	                SPAN_ARG(r->function->name), id);
	return NULL;
}

static bool refuse_repeat(const struct cursor *body, const char *what)
{
	return error_at_offset(body->err, body->pos - 4, "this block already has its %s", what);
}

static int order_arcs(const void *a, const void *b)
{
	return compare_u64(((const struct notes_arc *)a)->to, ((const struct notes_arc *)b)->to);
}

static bool read_arcs(struct reader *r, struct cursor *body)
{
	struct notes_block *block = take_block(r, body);
	if (!block || block->arcs)
		return refuse_repeat(body, "arcs");
	block->arcs = r->free_arcs;
	while (cursor_left(body)) {
		const struct notes_block *to = take_block(r, body);
		uint32_t flags = cursor_u32(body, "an arc") & FLAGS_OF_FILE;
		if (!to || !cursor_ok(body))
			return false;
		block->arcs[block->num_arcs++] =
			(struct notes_arc){0, block->id, to->id, r->function->num_counters, flags};
		r->function->num_counters += !(flags & ARC_ON_TREE);
	}
	r->free_arcs += block->num_arcs;
	r->function->num_arcs += block->num_arcs;
	if (r->notes->writer != BY_CLANG)
		STABLE_SORT(block->arcs, block->num_arcs, order_arcs);
	return true;
}

typedef VECTOR(struct notes_place) place_list;

static bool read_lines(struct reader *r, struct cursor *body, place_list *places)
{
	struct notes_block *block = take_block(r, body);
	if (!block || block->places)
		return refuse_repeat(body, "lines");
	places->count = 0;
	for (uint32_t source = 0;;) {
		uint32_t line = take_line(body, "a block's lines");
		if (line && !places->count)
			return error_at_offset(body->err, body->pos - 4,
			                       "this line is in no source");
		if (!line) {
			struct span name = gcda_take_string(body, r->layout, "a source's name");
			if (!name.size)
				break;
			source = intern_source(r, name);
		}
		*vector_push(places) = (struct notes_place){source, line};
	}
	block->places =
		arena_copy(&r->notes->arena, places->items, places->count, sizeof *block->places);
	block->num_places = (uint32_t)places->count;
	return true;
}

static bool read_decisions(struct reader *r, struct cursor *body)
{
	struct notes_function *function = r->function;
	function->num_decisions = (uint32_t)(cursor_left(body) / 8);
	function->decisions =
		ARENA_ZEROED(&r->notes->arena, struct notes_decision, function->num_decisions);
	for (uint32_t i = 0; i < function->num_decisions; i++) {
		struct notes_block *block = take_block(r, body);
		uint32_t conditions = cursor_u32(body, "a decision");
		if (!block || conditions > MOST_CONDITIONS)
			return error_at_offset(body->err, body->pos - 4,
			                       "no decision has %" PRIu32 " conditions",
			                       conditions);
		function->decisions[i].conditions = conditions;
		block->decision = conditions ? &function->decisions[i] : NULL;
	}
	return true;
}

static void read_graph_record(struct reader *r, uint32_t tag, struct cursor *body,
                              place_list *places)
{
	if (!r->function &&
	    (tag == TAG_BLOCKS || tag == TAG_ARCS || tag == TAG_LINES || tag == TAG_DECISIONS))
		error_at_offset(body->err, body->pos - 8, "this record belongs to no function");
	else if (tag == TAG_ARCS)
		read_arcs(r, body);
	else if (tag == TAG_LINES)
		read_lines(r, body, places);
	else if (tag == TAG_BLOCKS)
		read_blocks(r, body);
	else if (tag == TAG_DECISIONS)
		read_decisions(r, body);
}

static bool finish_graphs(struct notes *notes, struct error *err)
{
	for (size_t i = 0; i < notes->num_functions; i++) {
		struct notes_function *function = &notes->functions[i];
		if (!function->num_arcs)
			return error_set(err, ERROR_MALFORMED, "truncated: %.*s has no flow graph",
			                 SPAN_ARG(function->name));
		function->counters = ARENA_ZEROED(&notes->arena, int64_t, function->num_counters);
		notes->most_blocks = MAX(notes->most_blocks, function->num_blocks);
		notes->most_arcs = MAX(notes->most_arcs, function->num_arcs);
	}
	return true;
}

bool gcno_read(struct span bytes, enum gcno_extent extent, struct notes *notes, struct error *err)
{
	struct cursor c = cursor_over(bytes, err), body;
	struct reader r = {.notes = notes};
	if (bytes.size > GCNO_SIZE_LIMIT)
		return error_set(err, ERROR_UNSUPPORTED, "it is larger than the limit of 4 GiB");
	if (!read_header(&r, &c, extent) || !r.layout || !allocate(&r, c, extent))
		return false;
	CLEANUP(vector_free) place_list places = {0};
	for (uint32_t tag; (tag = next_record(&c, r.layout, &body));) {
		if (tag == GCDA_TAG_FUNCTION)
			read_function(&r, &body);
		else if (extent == GCNO_GRAPHS)
			read_graph_record(&r, tag, &body, &places);
	}
	return cursor_ok(&c) && (extent == GCNO_NAMES || finish_graphs(notes, err));
}

bool gcno_name_functions(struct span bytes, struct gcda_file *file, struct error *err)
{
	CLEANUP(notes_free) struct notes notes = {0};
	if (!gcno_read(bytes, GCNO_NAMES, &notes, err))
		return false;
	struct span *sources = ARENA_ARRAY(&notes.arena, struct span, notes.sources.list.count);
	for (size_t i = 0; i < notes.sources.list.count; i++)
		sources[i] = arena_copy_span(&file->arena, notes.sources.list.items[i]);
	for (size_t i = 0; i < file->num_functions; i++) {
		struct gcda_function *function = &file->functions[i];
		const struct notes_function *noted =
			function->counters ? notes_find(&notes, function) : NULL;
		if (!noted)
			continue;
		function->name = arena_copy_span(&file->arena, noted->name);
		function->source = sources[noted->source];
		function->line = noted->line;
	}
	return true;
}
