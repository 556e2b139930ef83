// yaml.h: reads the YAML form of a heap profile.
#pragma once
#include "base/error.h"
#include "model/memprof/file.h"

bool memprof_yaml_read(struct span text, struct memprof_file *file, struct error *err);

// One attempt, with the quick scanner or with libyaml. The tests hold the two equal.
bool memprof_yaml_read_with(struct span text, bool quickly, struct memprof_file *file,
                            struct error *err);
