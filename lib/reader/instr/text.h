// text.h: reads the text format.
#pragma once
#include "base/error.h"
#include "model/instr/file.h"

bool instr_text_read(struct span text, struct arena *arena, struct instr_file *file,
                     struct error *err);
