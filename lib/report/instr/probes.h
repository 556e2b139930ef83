// probes.h: what show --debug-info prints of a binary's probes.
#pragma once
#include "io/output.h"
#include "model/instr/probe.h"

struct probes_show_options {
	bool yaml; // Every probe, repeats included, and nothing else.
	bool names, section_size;
};

void probes_show(const struct instr_probe *probes, size_t count, uint64_t section_size,
                 const struct probes_show_options *options, struct output *out);
