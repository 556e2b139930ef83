// process.h: settings of the whole process, and how it ends when the machine fails it.
#pragma once

// Gives main's arguments in UTF-8, with wildcards expanded on every system.
char **process_prepare(char **arguments);
