#include "io/colour.h"

#include <stdlib.h>

bool colour_is_welcome(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
	return !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
}
