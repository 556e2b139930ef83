// dwarf.c: finds the probes in debug info. Each is a variable __profc_NAME inside its
// function, with annotations as children.
#include "reader/correlate/internal.h"

#include "object/elf_file.h"
#if WITH_ELF
#include "hash/md5.h"
#include "object/die.h"

#define TAG_LLVM_ANNOTATION 0x6000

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

static const char *keep(struct probe_list *list, const char *text)
{
	return text ? arena_copy_span(&list->arena, span_of(text)).data : NULL;
}

static void read_place(struct probe_list *list, Dwarf_Die *function, struct instr_probe *probe)
{
	probe->linkage_name = keep(list, die_linkage_name(function));
	probe->file = keep(list, die_file(function));
	probe->line = die_number(function, DW_AT_decl_line);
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
	if (!die_check_depth(depth, walk->err))
		return false;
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
	return end > 0 || die_refuse_damage(walk->err);
}

bool probes_from_dwarf(struct probe_list *list, const char *path, bool with_places,
                       struct error *err)
{
	CLEANUP(elf_file_close) struct elf_file file = {0};
	CLEANUP(vector_free) die_list units = {0};
	if (!elf_file_open(&file, path, err) || !elf_file_dwarf(&file, &(word_list){0}, err) ||
	    !die_list_units(file.dwarf, &units, err))
		return false;
	const struct walk walk = {list, with_places, err};
	struct error missing = {0}; // It matters only if no other unit has probes.
	for (size_t i = 0; i < units.count; i++) {
		Dwarf_Die root;
		if (die_find_entries(&units.items[i], &root, &missing) &&
		    !walk_children(&walk, &root, 0))
			return false;
	}
	if (missing.code && !list->probes.count)
		return error_copy(err, &missing);
	return list->probes.count ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "its debug info has no profile records; build with -g -mllvm "
	                 "-profile-correlate=debug-info");
}

#else

bool probes_from_dwarf(struct probe_list *list, const char *path, bool with_places,
                       struct error *err)
{
	(void)list, (void)with_places;
	return elf_file_open(&(struct elf_file){0}, path, err);
}

#endif
