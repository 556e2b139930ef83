// raw.h: reads a raw file, which is one or more profiles as programs write them.
#pragma once
#include "reader/instr/instr.h"
#include "reader/instr/raw_known.h"

struct instr_reader {
	struct instr_read_options options;
	struct name_cache names;
	struct known_binaries binaries;
};

bool instr_raw_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                    struct instr_file *file, struct error *err);
