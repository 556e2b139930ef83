// detect.h: what to tell the user about a file that a reader cannot take.
#pragma once
#include "base/error.h"
#include "format/encoding.h"

// Says what bytes are, given that they are no profile of the wanted kind. Returns false.
bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err);
