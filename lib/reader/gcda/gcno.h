// gcno.h: the names of functions, from the notes that the compiler writes beside an object.
#pragma once
#include "base/error.h"
#include "model/gcda/gcda.h"

// Gives a name, source file and line to each function whose ident and checksums the notes list.
// Damaged notes name none.
bool gcno_name_functions(struct span notes, struct gcda_file *file, struct error *err);
