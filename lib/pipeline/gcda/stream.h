// stream.h: merges the stream that a program built with -fprofile-info-section emits.
#pragma once
#include "base/context.h"
#include "io/input.h"
#include "model/gcda/gcda.h"

struct gcda_stream_weights {
	uint64_t on_disk, in_stream;
};

// Adds each entry to the file that it names, if there is one. Nothing is written: the tree holds
// the results, under those names and in the stream's order. Their paths live in the arena.
bool gcda_stream_merge(const struct context *context, const struct input *stream,
                       struct gcda_stream_weights weights, struct arena *paths,
                       struct gcda_tree *tree, struct error *err);
