// yaml_input.h: reads one YAML document whose shape the caller knows, with a sticky error.
// The caller walks it: it enters a mapping or sequence, and takes keys or items until there are
// none, reading each one's value. After a failure there are no more of anything.
#pragma once
#include "base/error.h"
#include "reader/memprof/yaml_quick.h"

// A zeroed one is safe to close.
struct yaml_input {
	struct yaml_quick quick;
	struct yaml_library *library; // NULL while the quick scanner reads.
	struct error *err;
};

// libyaml reads any style. The quick scanner, several times as fast, reads the usual ones and
// fails on the others without a useful error: then start again without it.
void yaml_input_open(struct yaml_input *in, struct span text, bool quickly, struct error *err);

// Checks that no second document follows.
bool yaml_input_finish(struct yaml_input *in);
void yaml_input_close(struct yaml_input *in);

// what names the value in errors. A missing value is an empty collection.
void yaml_input_enter(struct yaml_input *in, enum yaml_collection sort, const char *what);
bool yaml_input_item(struct yaml_input *in);

// Spans last until the next call.
bool yaml_input_key(struct yaml_input *in, struct span *key);
struct span yaml_input_scalar(struct yaml_input *in, const char *what);

// The line of what was read last.
uint64_t yaml_input_line(const struct yaml_input *in);
