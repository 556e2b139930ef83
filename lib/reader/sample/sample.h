// sample.h: reads and checks a sample profile in any encoding.
#pragma once
#include "format/sample/sample.h"
#include "io/input.h"
#include "model/facts.h"
#include "model/sample/sample.h"

// Set profile.names and zero the rest. The profile keeps nothing of the input's bytes.
struct sample_file {
	struct sample_profile profile; // Its roots are in the file's order.
	struct profile_facts facts;
	struct sample_format format;
	bool has_unknown_section; // It was passed over.
};

// Free file->profile whatever the result.
bool sample_read(const struct input *in, struct pool *pool, struct sample_file *file,
                 struct error *err);

// Reads no more than the section table. Another sample encoding leaves the list empty.
bool sample_read_section_table(struct span bytes, sample_section_list *sections, struct error *err);
