#include "object/symbolizer.h"

#if WITH_ELF
#include "algo/sort.h"
#include "algo/table.h"
#include "base/arena.h"
#include "object/die.h"

#define NOTHING UINT32_MAX
#define ATTRIBUTE_DISCRIMINATOR 0x2136 // GNU's. dwarf.h lacks it.

struct range {
	uint64_t low, high;
	uint32_t owner;
};

// Once flattened, the ranges are disjoint and ascending.
typedef VECTOR(struct range) range_map;

// A function, or one place where a function was inlined.
struct scope {
	Dwarf_Die die;
	uint32_t caller;                      // NOTHING for a function.
	const struct code_function *function; // NULL until it is needed, as is the next.
	const struct code_body *body;
};

struct unit {
	Dwarf_Die skeleton; // It has the ranges and the line table.
	Dwarf_Die entries;  // The same, unless the debug info is split.
	bool is_indexed;
	struct error *damage; // What indexing met, for each later address.
	VECTOR(struct scope) scopes;
	range_map scope_map;
	uint64_t removed_end; // Up to here, its line table also has rows of removed functions.
};

struct symbolizer {
	struct elf_file file;
	VECTOR(struct unit) units;
	range_map unit_map;
	VECTOR(const struct code_spot *) spots;
	struct table spot_by_address;
	struct arena arena;
};

static void add_ranges(range_map *map, Dwarf_Die *die, size_t owner)
{
	Dwarf_Addr base, low, high;
	// Linkers leave the functions that they removed at address 0.
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
		if (low && low < high)
			*vector_push(map) = (struct range){low, high, (uint32_t)owner};
}

// Where ranges overlap, the one that starts later wins, and then the one that was added later.
// That is the innermost scope.
static void flatten(range_map *map)
{
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(map->count, sizeof *order);
	CLEANUP(memory_release) uint32_t *open = memory_alloc(map->count, sizeof *open);
	for (size_t i = 0; i < map->count; i++)
		order[i] = (struct sort_item){map->items[i].low, (uint32_t)i};
	sort_by_key(order, map->count);
	range_map flat = {0};
	uint64_t at = 0;
	for (size_t i = 0, depth = 0; i <= map->count; i++) {
		uint64_t next = i < map->count ? order[i].key : UINT64_MAX;
		while (depth && at < next) {
			const struct range *top = &map->items[open[depth - 1]];
			uint64_t end = MIN(top->high, next);
			if (end > at)
				*vector_push(&flat) = (struct range){at, end, top->owner};
			at = MAX(at, end);
			depth -= top->high <= at;
		}
		at = next;
		if (i < map->count)
			open[depth++] = order[i].index;
	}
	vector_free(map);
	*map = flat;
}

// Lowers *end to where the owner changes.
static uint32_t owner_of(const range_map *map, uint64_t address, uint64_t *end)
{
	size_t first = 0, last = map->count;
	while (first < last) {
		size_t middle = first + (last - first) / 2;
		if (map->items[middle].high <= address)
			first = middle + 1;
		else
			last = middle;
	}
	if (first == map->count)
		return NOTHING;
	const struct range *range = &map->items[first];
	bool is_inside = range->low <= address;
	*end = MIN(*end, is_inside ? range->high : range->low);
	return is_inside ? range->owner : NOTHING;
}

// clang writes no .debug_aranges, so libdw's own search by address would find nothing.
struct symbolizer *symbolizer_open(const struct binary_source *source, struct error *err)
{
	struct symbolizer *symbolizer = memory_zeroed(1, sizeof *symbolizer);
	CLEANUP(vector_free) die_list roots = {0};
	if (!elf_file_open(&symbolizer->file, source->path, err) ||
	    !elf_file_dwarf(&symbolizer->file, &source->debug_folders, err) ||
	    !die_list_units(symbolizer->file.dwarf, &roots, err)) {
		symbolizer_free(symbolizer);
		error_in_file(err, source->path);
		return NULL;
	}
	for (size_t i = 0; i < roots.count; i++)
		*vector_push(&symbolizer->units) = (struct unit){roots.items[i]};
	// Backwards, so that the first of the units that share an inline function gets it.
	for (size_t i = roots.count; i--;)
		add_ranges(&symbolizer->unit_map, &roots.items[i], i);
	flatten(&symbolizer->unit_map);
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	for (size_t i = 0; i < symbolizer->units.count; i++) {
		vector_free(&symbolizer->units.items[i].scopes);
		vector_free(&symbolizer->units.items[i].scope_map);
		memory_free(symbolizer->units.items[i].damage);
	}
	vector_free(&symbolizer->units);
	vector_free(&symbolizer->unit_map);
	vector_free(&symbolizer->spots);
	table_free(&symbolizer->spot_by_address);
	arena_free(&symbolizer->arena);
	elf_file_close(&symbolizer->file);
	memory_free(symbolizer);
}

const struct elf_file *symbolizer_file(const struct symbolizer *symbolizer)
{
	return &symbolizer->file;
}

// Definitions may be nested in namespaces, types and blocks, so it enters everything.
static bool index_children(struct unit *unit, Dwarf_Die *parent, uint32_t caller, size_t depth,
                           struct error *err)
{
	if (!die_check_depth(depth, err))
		return false;
	Dwarf_Die die;
	int status = dwarf_child(parent, &die);
	for (; !status; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		uint32_t inner = caller;
		if (tag == DW_TAG_subprogram ||
		    (tag == DW_TAG_inlined_subroutine && caller != NOTHING)) {
			inner = (uint32_t)unit->scopes.count;
			*vector_push(&unit->scopes) =
				(struct scope){die, tag == DW_TAG_subprogram ? NOTHING : caller};
			add_ranges(&unit->scope_map, &die, inner);
			Dwarf_Addr low, high;
			if (!dwarf_lowpc(&die, &low) && !low && !dwarf_highpc(&die, &high))
				unit->removed_end = MAX(unit->removed_end, high);
		}
		if (!index_children(unit, &die, inner, depth + 1, err))
			return false;
	}
	return status > 0 || die_refuse_damage(err);
}

static bool index_unit(struct unit *unit, struct error *err)
{
	if (!unit->is_indexed) {
		struct error damage = {0};
		unit->is_indexed = true;
		if (!die_find_entries(&unit->skeleton, &unit->entries, &damage) ||
		    !index_children(unit, &unit->entries, NOTHING, 0, &damage)) {
			unit->damage = memory_alloc(1, sizeof damage);
			*unit->damage = damage;
		}
		flatten(&unit->scope_map);
	}
	return !unit->damage || error_copy(err, unit->damage);
}

static const struct code_function *function_of(struct scope *scope, struct arena *arena)
{
	if (!scope->function) {
		const char *name = die_linkage_name(&scope->die);
		const struct code_function function = {span_of(name ? name : ""),
		                                       die_file(&scope->die),
		                                       die_number(&scope->die, DW_AT_decl_line)};
		scope->function = arena_copy(arena, &function, 1, sizeof function);
	}
	return scope->function;
}

static const struct code_body *body_of(struct unit *unit, struct scope *scope, struct arena *arena)
{
	if (scope->body)
		return scope->body;
	CLEANUP(vector_free) range_map map = {0};
	add_ranges(&map, &scope->die, 0);
	struct code_range *ranges = ARENA_ARRAY(arena, struct code_range, map.count);
	for (size_t i = 0; i < map.count; i++)
		ranges[i] = (struct code_range){map.items[i].low, map.items[i].high};
	const char *producer = die_string(&unit->entries, DW_AT_producer);
	const struct code_body body = {
		ranges, map.count,
		producer && span_starts_with(span_of(producer), span_of("GNU "))};
	return scope->body = arena_copy(arena, &body, 1, sizeof body);
}

static uint64_t address_of_row(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;
	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

// Takes the position of the innermost frame from the last row at or below the address.
static bool read_row(struct unit *unit, uint64_t address, struct code_spot *spot,
                     struct code_frame *frame, struct error *err)
{
	Dwarf_Lines *rows = NULL;
	size_t count = 0, next = 0;
	if (dwarf_hasattr(&unit->skeleton, DW_AT_stmt_list) &&
	    dwarf_getsrclines(&unit->skeleton, &rows, &count))
		return die_refuse_damage(err);
	for (size_t last = count; next < last;) {
		size_t middle = next + (last - next) / 2;
		if (address_of_row(rows, middle) <= address)
			next = middle + 1;
		else
			last = middle;
	}
	if (next < count)
		spot->end = MIN(spot->end, address_of_row(rows, next));
	Dwarf_Line *row = next ? dwarf_onesrcline(rows, next - 1) : NULL;
	bool ends_code = true;
	if (dwarf_lineendsequence(row, &ends_code) || ends_code)
		return true;
	int line = 0, column = 0;
	dwarf_lineno(row, &line);
	dwarf_linecol(row, &column);
	dwarf_linediscriminator(row, &frame->discriminator);
	frame->line = (uint32_t)line;
	frame->column = (uint32_t)column;
	spot->file = dwarf_linesrc(row, NULL, NULL);
	return true;
}

static bool find_frames(struct symbolizer *symbolizer, uint64_t address, struct code_spot *spot,
                        struct error *err)
{
	uint32_t index = owner_of(&symbolizer->unit_map, address, &spot->end);
	if (index == NOTHING)
		return true;
	struct unit *unit = &symbolizer->units.items[index];
	if (!index_unit(unit, err))
		return false;
	struct scope *scopes = unit->scopes.items;
	index = owner_of(&unit->scope_map, address, &spot->end);
	if (index == NOTHING)
		return true;
	spot->is_doubtful = address < unit->removed_end;
	struct code_frame frame = {0};
	if (!read_row(unit, address, spot, &frame, err))
		return false;
	for (uint32_t at = index; at != NOTHING; at = scopes[at].caller)
		spot->num_frames++;
	struct code_frame *next =
		ARENA_ARRAY(&symbolizer->arena, struct code_frame, spot->num_frames);
	spot->frames = next;
	for (;; index = scopes[index].caller) {
		struct scope *scope = &scopes[index];
		frame.function = function_of(scope, &symbolizer->arena);
		*next++ = frame;
		if (scope->caller == NOTHING)
			break;
		frame.line = die_number(&scope->die, DW_AT_call_line);
		frame.column = die_number(&scope->die, DW_AT_call_column);
		frame.discriminator = die_number(&scope->die, ATTRIBUTE_DISCRIMINATOR);
	}
	spot->body = body_of(unit, &scopes[index], &symbolizer->arena);
	return true;
}

const struct code_spot *symbolizer_look_up(struct symbolizer *symbolizer, uint64_t address,
                                           struct error *err)
{
	uint32_t known = table_get(&symbolizer->spot_by_address, address);
	if (known != TABLE_ABSENT)
		return symbolizer->spots.items[known];
	struct code_spot spot = {.end = UINT64_MAX};
	if (!find_frames(symbolizer, address, &spot, err))
		return NULL;
	table_add(&symbolizer->spot_by_address, address, (uint32_t)symbolizer->spots.count);
	const struct code_spot *kept = arena_copy(&symbolizer->arena, &spot, 1, sizeof spot);
	*vector_push(&symbolizer->spots) = kept;
	return kept;
}

bool symbolizer_each_function(struct symbolizer *symbolizer,
                              void (*visit)(void *state, const struct code_function *function),
                              void *state, struct error *err)
{
	for (size_t u = 0; u < symbolizer->units.count; u++) {
		struct unit *unit = &symbolizer->units.items[u];
		if (!index_unit(unit, err))
			return false;
		struct scope *scopes = unit->scopes.items;
		for (size_t i = 0; i < unit->scope_map.count; i++)
			for (uint32_t at = unit->scope_map.items[i].owner; at != NOTHING;
			     at = scopes[at].caller)
				visit(state, function_of(&scopes[at], &symbolizer->arena));
	}
	return true;
}

#else

// No binary opens, so nothing past the constructor is reached.
struct symbolizer *symbolizer_open(const struct binary_source *source, struct error *err)
{
	elf_file_open(&(struct elf_file){0}, source->path, err);
	return NULL;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	(void)symbolizer;
}

const struct elf_file *symbolizer_file(const struct symbolizer *symbolizer)
{
	(void)symbolizer;
	return NULL;
}

const struct code_spot *symbolizer_look_up(struct symbolizer *symbolizer, uint64_t address,
                                           struct error *err)
{
	(void)symbolizer, (void)address, (void)err;
	return NULL;
}

bool symbolizer_each_function(struct symbolizer *symbolizer,
                              void (*visit)(void *state, const struct code_function *function),
                              void *state, struct error *err)
{
	(void)symbolizer, (void)visit, (void)state, (void)err;
	return false;
}

#endif
