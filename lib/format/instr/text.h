// text.h: a record in the text format, which both merge --text and show --text print.
#pragma once
#include "base/buffer.h"
#include "model/instr/names.h"

#define TEXT_UNKNOWN_TARGET "** External Symbol **"

// Only the value kinds below value_kinds are put.
void instr_text_put_record(struct buffer *out, const struct instr_record *record,
                           const struct instr_names *names, enum instr_value_kind value_kinds);
