#include "gcda.h"

const struct kind gcda_kind = {0};
