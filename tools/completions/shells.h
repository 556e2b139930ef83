// shells.h: each shell's completion script.
#pragma once
#include "syntax.h"

void bash_put_script(const struct syntax *program, struct buffer *out);
void zsh_put_script(const struct syntax *program, struct buffer *out);
void fish_put_script(const struct syntax *program, struct buffer *out);
