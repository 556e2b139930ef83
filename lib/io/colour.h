// colour.h: the few terminal colours that reports and messages use.
#pragma once
#include "base/common.h"

#define COLOUR_OFF "\033[0m"
#define COLOUR_BOLD "\033[1m"
#define COLOUR_RED "\033[1;31m"
#define COLOUR_GREEN "\033[1;32m"
#define COLOUR_YELLOW "\033[1;33m"
#define COLOUR_MAGENTA "\033[1;35m"
#define COLOUR_CYAN "\033[1;36m"

// False under NO_COLOR, and for a terminal that cannot show any.
bool colour_is_welcome(void);

static inline const char *colour_if(bool wanted, const char *colour)
{
	return wanted ? colour : "";
}
