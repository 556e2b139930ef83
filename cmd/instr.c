#include "instr.h"

const struct kind instr_kind = {0};
