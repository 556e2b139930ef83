#include "base/common.h"

#if WITH_ELF
#include "object/die.h"

bool die_refuse_damage(struct error *err)
{
	return error_set(err, ERROR_MALFORMED, "its debug info is damaged: %s", dwarf_errmsg(-1));
}

bool die_check_depth(size_t depth, struct error *err)
{
	return depth <= DWARF_NESTING_LIMIT ||
	       error_set(err, ERROR_UNSUPPORTED,
	                 "its debug entries nest deeper than the limit of %d", DWARF_NESTING_LIMIT);
}

bool die_list_units(Dwarf *dwarf, die_list *units, struct error *err)
{
	Dwarf_CU *at = NULL;
	Dwarf_Die root;
	uint8_t type;
	int status;
	while (!(status = dwarf_get_units(dwarf, at, &at, NULL, &type, &root, NULL)))
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			*vector_push(units) = root;
	return status > 0 || die_refuse_damage(err);
}

// A skeleton without its .dwo file serves only if it has the inlining information itself.
bool die_find_entries(Dwarf_Die *unit, Dwarf_Die *entries, struct error *err)
{
	uint8_t type;
	Dwarf_Die split;
	*entries = *unit;
	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return true;
	if (split.addr)
		*entries = split;
	if (split.addr || dwarf_haschildren(unit) > 0)
		return true;
	const char *name = die_string(unit, DW_AT_dwo_name);
	name = name ? name : die_string(unit, DW_AT_GNU_dwo_name);
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "its split debug info '%s' is missing or stale; put the .dwo files back, "
	                 "or build without -gsplit-dwarf",
	                 name ? name : "");
}

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

uint32_t die_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value)
	               ? 0
	               : (uint32_t)value;
}

const char *die_linkage_name(Dwarf_Die *function)
{
	const char *name = die_string(function, DW_AT_linkage_name);
	name = name ? name : die_string(function, DW_AT_MIPS_linkage_name);
	return name ? name : die_string(function, DW_AT_name);
}

// Not dwarf_decl_file, which takes DWARF 5's file 0 for "none".
const char *die_file(Dwarf_Die *function)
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
	const char *folder = die_string(&unit, DW_AT_comp_dir);
	size_t size = folder ? strlen(folder) : 0;
	// libdw puts the compilation folder in front.
	return path && size && !strncmp(path, folder, size) && path[size] == '/' ? path + size + 1
	                                                                         : path;
}

#endif
