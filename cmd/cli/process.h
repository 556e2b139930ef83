// process.h: settings of the whole process, and how it ends when the machine fails it.
#pragma once

void process_prepare(void);
