// exclusions.h: finds the lines of a source's text that are not to be counted.
#pragma once
#include "model/coverage/coverage.h"

// Appends the ranges of the LCOV_EXCL_ and GCOVR_EXCL_ markers. Gives the line of a start that is
// never stopped, or 0.
uint32_t markers_read(struct span text, struct coverage_exclusions *exclusions);

// Appends the Rust items that are compiled only for tests: those under #[cfg(test)] or #[test].
void rust_tests_read(struct span text, line_ranges *lines);

// Whether Rust text has "mod NAME;" among those items.
bool rust_tests_declare(struct span text, struct span name);
