#include "sample.h"

const struct kind sample_kind = {0};
