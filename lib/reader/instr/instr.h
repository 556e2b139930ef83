// instr.h: reads an instrumentation profile in any encoding.
#pragma once
#include "base/pool.h"
#include "io/input.h"
#include "model/facts.h"
#include "model/instr/file.h"

struct instr_read_options {
	struct pool *pool;
	struct correlator *correlator; // Gives raw profiles their records. May be NULL.
	bool finds_runs;         // Parts may be runs of a known layout. It pays with many inputs.
	bool drops_wild_records; // A raw counter above 2^56 costs its record, not the file.
};

// What the inputs of one run share. Threads may read with it side by side.
struct instr_reader;

struct instr_reader *instr_reader_new(const struct instr_read_options *options);
void instr_reader_free(struct instr_reader *reader);

// Frees all that only further reading would need. The records' names stay; the layouts go.
void instr_reader_keep_only_names(struct instr_reader *reader);

// Checks the whole input. The file points into the input, the arena and the reader.
bool instr_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                struct instr_file *file, struct error *err);

struct profile_facts instr_facts(const struct instr_file *file);
