#include "memprof.h"

const struct kind memprof_kind = {0};
