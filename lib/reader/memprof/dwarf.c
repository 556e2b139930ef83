#include "reader/memprof/memprof.h"

#if WITH_ELF
#include "algo/sort.h"
#include "hash/md5.h"
#include "io/path.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

#define NOTHING UINT32_MAX

struct range {
	uint64_t low, high;
	uint32_t owner;
};

// Once flattened, the ranges are disjoint and ascending.
typedef VECTOR(struct range) range_map;

// A function, or one place where a function was inlined.
struct scope {
	Dwarf_Die die;
	uint32_t caller; // NOTHING for a function.
	bool is_described;
	uint32_t first_line;
	uint64_t guid;
	struct span name;
};

struct unit {
	Dwarf_Die skeleton; // It has the ranges and the line table.
	Dwarf_Die entries;  // The same, unless the debug info is split.
	bool is_indexed;
	struct error *damage; // What indexing met, for each later address.
	VECTOR(struct scope) scopes;
	range_map scope_map;
};

struct memprof_dwarf {
	VECTOR(struct unit) units;
	range_map unit_map;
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

static uint32_t owner_of(const range_map *map, uint64_t address)
{
	size_t begin = 0, end = map->count;
	while (begin < end) {
		size_t middle = begin + (end - begin) / 2;
		if (address < map->items[middle].low)
			end = middle;
		else if (address >= map->items[middle].high)
			begin = middle + 1;
		else
			return map->items[middle].owner;
	}
	return NOTHING;
}

static bool refuse_damage(struct error *err)
{
	return error_set(err, ERROR_MALFORMED, "its debug info is damaged: %s", dwarf_errmsg(-1));
}

// clang writes no .debug_aranges, so libdw's own search by address would find nothing.
struct memprof_dwarf *memprof_dwarf_new(struct elf_file *binary, struct error *err)
{
	Dwarf *handle = elf_file_dwarf(binary, err);
	if (!handle)
		return NULL;
	struct memprof_dwarf *dwarf = memory_zeroed(1, sizeof *dwarf);
	Dwarf_CU *at = NULL;
	Dwarf_Die die;
	uint8_t type;
	int status;
	while (!(status = dwarf_get_units(handle, at, &at, NULL, &type, &die, NULL)))
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			*vector_push(&dwarf->units) =
				(struct unit){.skeleton = die, .entries = die};
	if (status < 0) {
		refuse_damage(err);
		memprof_dwarf_free(dwarf);
		return NULL;
	}
	// Backwards, so that the first of the units that share an inline function gets it.
	for (size_t i = dwarf->units.count; i--;)
		add_ranges(&dwarf->unit_map, &dwarf->units.items[i].skeleton, i);
	flatten(&dwarf->unit_map);
	return dwarf;
}

void memprof_dwarf_free(struct memprof_dwarf *dwarf)
{
	if (!dwarf)
		return;
	for (size_t i = 0; i < dwarf->units.count; i++) {
		vector_free(&dwarf->units.items[i].scopes);
		vector_free(&dwarf->units.items[i].scope_map);
		memory_free(dwarf->units.items[i].damage);
	}
	vector_free(&dwarf->units);
	vector_free(&dwarf->unit_map);
	memory_free(dwarf);
}

// Definitions may be nested in namespaces, types and blocks, so it enters everything.
static bool index_children(struct unit *unit, Dwarf_Die *parent, uint32_t caller, size_t depth,
                           struct error *err)
{
	if (depth > DWARF_NESTING_LIMIT)
		return error_set(err, ERROR_UNSUPPORTED,
		                 "its debug entries nest deeper than the limit of %d",
		                 DWARF_NESTING_LIMIT);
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
		}
		if (!index_children(unit, &die, inner, depth + 1, err))
			return false;
	}
	return status > 0 || refuse_damage(err);
}

// A skeleton without its .dwo file serves only if it has the inlining information itself.
static bool find_split_entries(struct unit *unit, struct error *err)
{
	uint8_t type;
	Dwarf_Die split;
	if (dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return true;
	if (split.addr)
		unit->entries = split;
	if (split.addr || dwarf_haschildren(&unit->skeleton) > 0)
		return true;
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_dwo_name, &attribute));
	if (!name)
		name = dwarf_formstring(
			dwarf_attr(&unit->skeleton, DW_AT_GNU_dwo_name, &attribute));
	return error_set(err, ERROR_INCOMPATIBLE, "its split debug info '%s' is missing or stale",
	                 name ? name : "");
}

static bool index_unit(struct unit *unit, struct error *err)
{
	if (!unit->is_indexed) {
		struct error damage = {0};
		unit->is_indexed = true;
		if (!find_split_entries(unit, &damage) ||
		    !index_children(unit, &unit->entries, NOTHING, 0, &damage)) {
			unit->damage = memory_alloc(1, sizeof damage);
			*unit->damage = damage;
		}
		flatten(&unit->scope_map);
	}
	return !unit->damage || error_copy(err, unit->damage);
}

static uint32_t number_or_zero(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;
	return attribute && !dwarf_formudata(attribute, &value) ? (uint32_t)value : 0;
}

static void describe(struct scope *scope)
{
	static const unsigned sources[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
	if (scope->is_described)
		return;
	Dwarf_Attribute attribute;
	const char *name = NULL;
	for (size_t i = 0; !name && i < COUNT_OF(sources); i++)
		name = dwarf_formstring(dwarf_attr_integrate(&scope->die, sources[i], &attribute));
	scope->name = memprof_canonical_name(span_of(name ? name : ""));
	scope->guid = md5_name(scope->name);
	scope->first_line =
		number_or_zero(dwarf_attr_integrate(&scope->die, DW_AT_decl_line, &attribute));
	scope->is_described = true;
}

static bool is_in_runtime(Dwarf_Line *row)
{
	const char *path = dwarf_linesrc(row, NULL, NULL);
	const char *name = path ? path_file_name(path) : NULL;
	return name && (!strcmp(name, "memprof_malloc_linux.cpp") ||
	                !strcmp(name, "memprof_interceptors.cpp") ||
	                !strcmp(name, "memprof_new_delete.cpp"));
}

static void append_chain(struct unit *unit, uint32_t index, Dwarf_Line *row,
                         named_frame_list *frames)
{
	int row_line = 0, row_column = 0;
	dwarf_lineno(row, &row_line);
	dwarf_linecol(row, &row_column);
	uint32_t line = (uint32_t)row_line, column = (uint32_t)row_column;
	while (index != NOTHING) {
		struct scope *scope = &unit->scopes.items[index];
		describe(scope);
		*vector_push(frames) = (struct named_frame){
			{scope->guid, line - scope->first_line, column, scope->caller != NOTHING},
			scope->name};
		Dwarf_Attribute attribute;
		line = number_or_zero(dwarf_attr(&scope->die, DW_AT_call_line, &attribute));
		column = number_or_zero(dwarf_attr(&scope->die, DW_AT_call_column, &attribute));
		index = scope->caller;
	}
}

bool memprof_dwarf_frames(struct memprof_dwarf *dwarf, uint64_t address, named_frame_list *frames,
                          struct error *err)
{
	uint32_t index = owner_of(&dwarf->unit_map, address);
	if (index == NOTHING)
		return true;
	struct unit *unit = &dwarf->units.items[index];
	if (!index_unit(unit, err))
		return false;
	index = owner_of(&unit->scope_map, address);
	if (index == NOTHING)
		return true;
	describe(&unit->scopes.items[index]);
	Dwarf_Lines *rows;
	size_t num_rows;
	if (dwarf_hasattr(&unit->skeleton, DW_AT_stmt_list) &&
	    dwarf_getsrclines(&unit->skeleton, &rows, &num_rows))
		return refuse_damage(err);
	Dwarf_Line *row = dwarf_getsrc_die(&unit->skeleton, address);
	if (unit->scopes.items[index].name.size && !is_in_runtime(row))
		append_chain(unit, index, row, frames);
	return true;
}

bool memprof_dwarf_name_all(struct memprof_dwarf *dwarf, struct memprof_profile *profile,
                            struct error *err)
{
	for (size_t u = 0; u < dwarf->units.count; u++) {
		struct unit *unit = &dwarf->units.items[u];
		if (!index_unit(unit, err))
			return false;
		for (size_t i = 0; i < unit->scope_map.count; i++) {
			for (uint32_t at = unit->scope_map.items[i].owner; at != NOTHING;) {
				struct scope *scope = &unit->scopes.items[at];
				describe(scope);
				memprof_set_name(profile, scope->guid, scope->name);
				at = scope->caller;
			}
		}
	}
	return true;
}

#else

// No binary opens, so nothing past the constructor is reached.
struct memprof_dwarf *memprof_dwarf_new(struct elf_file *binary, struct error *err)
{
	elf_file_dwarf(binary, err);
	return NULL;
}

void memprof_dwarf_free(struct memprof_dwarf *dwarf)
{
	(void)dwarf;
}

bool memprof_dwarf_frames(struct memprof_dwarf *dwarf, uint64_t address, named_frame_list *frames,
                          struct error *err)
{
	(void)dwarf, (void)address, (void)frames, (void)err;
	return false;
}

bool memprof_dwarf_name_all(struct memprof_dwarf *dwarf, struct memprof_profile *profile,
                            struct error *err)
{
	(void)dwarf, (void)profile, (void)err;
	return false;
}

#endif
