// internal.h: what the functions of proftool.h share.
#pragma once
#include "pipeline/kinds.h"
#include "proftool.h"

#define API_BUFFER_NAME "buffer" // Stands in for a path in messages.

// It keeps its bytes, which a merge reads again.
struct proftool_profile {
	proftool_kind kind;
	const char *binary; // May be NULL.
	struct input input;
	struct view view;
	struct proftool_function *functions; // One for each of the view's, in order.
	struct arena arena;
	struct context context;
	struct memory_ledger ledger;
};

// KIND_UNKNOWN with an error if the library cannot take the input, which must not be empty.
enum profile_kind api_kind_of(const struct input *in, const char *binary, struct error *err);

// Runs work, which sets err if it fails. If memory runs out, all that the ledger holds is released.
// A context that work uses must have no pool, since the ledger serves one thread.
proftool_status api_run(struct memory_ledger *ledger, void (*work)(void *state, struct error *err),
                        void *state, proftool_error *error);

// Both fill error, unless it is NULL, and return the status. Neither allocates.
PRINTF_LIKE(3, 4) proftool_status api_report(proftool_error *error, proftool_status status,
                                             const char *format, ...);
proftool_status api_out_of_memory(proftool_error *error);
