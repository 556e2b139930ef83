// order.h: a function order for the linker, with which the traced runs touch few pages early.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "model/instr/file.h"

// The last test_traces traces do not shape the order, but score it.
bool order_report(const struct instr_file *file, uint64_t test_traces,
                  const struct context *context, struct output *out, struct error *err);
