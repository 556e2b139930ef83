// values.h: writes the value block that raw and indexed files share.
#pragma once
#include "base/buffer.h"
#include "model/instr/instr.h"

// extras may be NULL. Only the kinds below value_kinds count, and no site may pass the limit.
size_t instr_values_size(const struct instr_extras *extras, enum instr_value_kind value_kinds);

// In the buffer's byte order.
void instr_values_put(struct buffer *out, const struct instr_extras *extras,
                      enum instr_value_kind value_kinds);
