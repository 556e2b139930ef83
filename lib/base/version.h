// version.h: the one place that holds proftool's version.
#pragma once

#define PROFTOOL_VERSION_STRING "0.1.0"
