// dwarf.c: finds the probes in debug info. Each is a variable __profc_NAME inside its
// function, with annotations as children.
#include "reader/correlate/internal.h"

#include "object/elf_file.h"
#if WITH_ELF
#include "hash/md5.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

#define TAG_LLVM_ANNOTATION 0x6000
#define PROBE_NESTING_LIMIT 256 // Stated limit: how deep the entries of debug info may nest.

struct walk {
	struct probe_list *list;
	bool with_places;
	struct error *err;
};

struct annotations {
	const char *name;
	Dwarf_Word hash, num_counters;
	bool has_hash;
};

static bool refuse_damage(struct error *err)
{
	return error_set(err, ERROR_MALFORMED, "its debug info is damaged: %s", dwarf_errmsg(-1));
}

static struct annotations read_annotations(Dwarf_Die *variable)
{
	struct annotations found = {0};
	Dwarf_Die child;
	for (int end = dwarf_child(variable, &child); !end; end = dwarf_siblingof(&child, &child)) {
		Dwarf_Attribute value;
		const char *key = dwarf_diename(&child);
		if (dwarf_tag(&child) != TAG_LLVM_ANNOTATION || !key ||
		    !dwarf_attr(&child, DW_AT_const_value, &value))
			continue;
		if (!strcmp(key, "Function Name"))
			found.name = dwarf_formstring(&value);
		else if (!strcmp(key, "CFG Hash"))
			found.has_hash = !dwarf_formudata(&value, &found.hash);
		else if (!strcmp(key, "Num Counters") &&
		         dwarf_formudata(&value, &found.num_counters))
			found.num_counters = 0;
	}
	return found;
}

static bool read_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *steps;
	size_t count;
	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &steps, &count) || !count)
		return false;
	*address = steps->number;
	if (steps->atom != DW_OP_addrx)
		return steps->atom == DW_OP_addr;
	return !dwarf_getlocation_attr(&location, steps, &indexed) &&
	       !dwarf_formaddr(&indexed, address);
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

// Not dwarf_decl_file, which takes DWARF 5's file 0 for "none".
static const char *file_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Die unit;
	Dwarf_Half version;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	const char *path = dwarf_filesrc(files, (size_t)number, NULL, NULL);
	const char *folder = string_of(&unit, DW_AT_comp_dir);
	size_t size = folder ? strlen(folder) : 0;
	// libdw puts the compilation folder in front.
	return path && size && !strncmp(path, folder, size) && path[size] == '/' ? path + size + 1
	                                                                         : path;
}

static const char *keep(struct probe_list *list, const char *text)
{
	return text ? arena_copy_span(&list->arena, span_of(text)).data : NULL;
}

static void read_place(struct probe_list *list, Dwarf_Die *function, struct instr_probe *probe)
{
	const char *name = string_of(function, DW_AT_linkage_name);
	name = name ? name : string_of(function, DW_AT_MIPS_linkage_name);
	probe->linkage_name = keep(list, name ? name : string_of(function, DW_AT_name));
	probe->file = keep(list, file_of(function));
	Dwarf_Attribute attribute;
	Dwarf_Word line;
	if (!dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_line, &attribute), &line))
		probe->line = line;
}

static void read_probe(const struct walk *walk, Dwarf_Die *function, Dwarf_Die *variable)
{
	const char *symbol = dwarf_diename(variable);
	if (!symbol || !span_starts_with(span_of(symbol), span_of("__profc_")))
		return;
	struct annotations found = read_annotations(variable);
	Dwarf_Addr address;
	// A name list could hold neither an empty name nor its own separator.
	if (!found.name || !*found.name || strchr(found.name, '\1') || !found.has_hash ||
	    !found.num_counters || found.num_counters > UINT32_MAX ||
	    !read_address(variable, &address)) {
		probes_skip(walk->list,
		            "%.200s: left out, as its debug info lacks the name, hash, number of "
		            "counters or address",
		            symbol);
		return;
	}
	struct instr_probe probe = {.name = span_of(found.name),
	                            .name_ref = md5_name(span_of(found.name)),
	                            .hash = found.hash,
	                            .num_counters = (uint32_t)found.num_counters};
	struct instr_probe *stored = probes_add(walk->list, probe, address);
	if (stored && walk->with_places)
		read_place(walk->list, function, stored);
}

static bool walk_children(const struct walk *walk, Dwarf_Die *parent, size_t depth)
{
	if (depth > PROBE_NESTING_LIMIT)
		return error_set(walk->err, ERROR_UNSUPPORTED,
		                 "its debug info nests more than %d deep", PROBE_NESTING_LIMIT);
	bool is_function = dwarf_tag(parent) == DW_TAG_subprogram;
	Dwarf_Die child;
	int end = dwarf_child(parent, &child);
	for (; !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haschildren(&child) <= 0)
			continue;
		if (is_function && dwarf_tag(&child) == DW_TAG_variable)
			read_probe(walk, parent, &child);
		else if (!walk_children(walk, &child, depth + 1))
			return false;
	}
	return end > 0 || refuse_damage(walk->err);
}

bool probes_from_dwarf(struct probe_list *list, const char *path, bool with_places,
                       struct error *err)
{
	CLEANUP(elf_file_close) struct elf_file file = {0};
	Dwarf *dwarf = elf_file_open(&file, path, err) ? elf_file_dwarf(&file, err) : NULL;
	if (!dwarf)
		return false;
	const struct walk walk = {list, with_places, err};
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	int end;
	while (!(end = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL)))
		if (root.addr && !walk_children(&walk, &root, 0))
			return false;
	if (end < 0)
		return refuse_damage(err);
	return list->probes.count ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "its debug info has no profile records; build with -g -mllvm "
	                 "-profile-correlate=debug-info, and without -gsplit-dwarf");
}

#else

bool probes_from_dwarf(struct probe_list *list, const char *path, bool with_places,
                       struct error *err)
{
	(void)list, (void)with_places;
	return elf_file_open(&(struct elf_file){0}, path, err);
}

#endif
