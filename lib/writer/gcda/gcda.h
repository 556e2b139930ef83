// gcda.h: writes a .gcda file as the runtime of its own compiler would.
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "model/gcda/gcda.h"

// Appends nothing for a file without data. It sets out's byte order.
bool gcda_write(const struct gcda_file *file, struct buffer *out, struct error *err);
