// data_access.h: writes the part of a MemProf section that says which globals were touched.
#pragma once
#include "base/buffer.h"
#include "model/memprof/memprof.h"

void memprof_data_access_write(const struct memprof_data_access *data, struct buffer *out);
