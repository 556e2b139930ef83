// data_access.h: reads the part of a MemProf section that says which globals were touched.
#pragma once
#include "base/cursor.h"
#include "model/memprof/memprof.h"

bool memprof_data_access_read(struct cursor *c, struct memprof_profile *profile);
