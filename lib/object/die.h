// die.h: what the readers of debug info ask of libdw's units and entries. Only for WITH_ELF.
#pragma once
#include "object/elf_file.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

// Stated limit: how deep debug entries may nest.
#define DWARF_NESTING_LIMIT 1000

typedef VECTOR(Dwarf_Die) die_list;

// Appends the root of each unit that may hold code. Of split debug info, that is the skeleton.
bool die_list_units(Dwarf *dwarf, die_list *units, struct error *err);

// The root of a unit's entries: the unit itself, or the one in its .dwo file.
bool die_find_entries(Dwarf_Die *unit, Dwarf_Die *entries, struct error *err);

// These also look at the entries that die completes or is an instance of. They give NULL or 0 for
// what is absent.
const char *die_string(Dwarf_Die *die, unsigned attribute);
uint32_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_linkage_name(Dwarf_Die *function); // Or else its plain name.
const char *die_file(Dwarf_Die *function);         // Relative to where it was compiled.

// False with an error if that is past the limit.
bool die_check_depth(size_t depth, struct error *err);

// Reports libdw's last error. Returns false.
bool die_refuse_damage(struct error *err);
