// encodings.h: the reader of each encoding, for sample_read alone.
#pragma once
#include "reader/sample/sample.h"

bool sample_read_text(const struct input *in, struct pool *pool, struct sample_file *file,
                      struct error *err);
bool sample_read_binary(struct span bytes, bool compact, struct sample_file *file,
                        struct error *err);
bool sample_read_extensible(struct span bytes, struct sample_file *file, struct error *err);
bool sample_read_gcc(struct span bytes, struct sample_file *file, struct error *err);

// Sets the root's key from "[main:3 @ f:1.2 @ leaf]". Gives what is wrong with it, or NULL.
const char *sample_parse_context(struct span text, struct sample_names *names, struct arena *arena,
                                 struct sample_root *root);
