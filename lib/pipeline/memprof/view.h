// view.h: heap profiles as a view. Its functions are those that call the allocator. Each
// has a count for each call stack: the bytes allocated there.
#pragma once
#include "model/memprof/file.h"
#include "model/view.h"

// It takes over the file. A function whose name is unknown goes by its GUID.
void memprof_view(struct view *view, struct memprof_file *file, struct view_pairing pairing);
