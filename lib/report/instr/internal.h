// internal.h: one record as `show` prints it, and the statistics of the sites that it printed.
#pragma once
#include "report/instr/instr.h"

// A zeroed one is empty.
struct site_statistics {
	uint64_t sites, sites_with_values, values;
	VECTOR(uint64_t) sites_by_size; // Element i counts the sites with i + 1 values.
};

struct record_printer {
	const struct instr_show_options *options;
	const struct instr_names *names;
	bool is_ir;
	struct buffer text;
	struct site_statistics statistics[VALUE_KINDS];
};

void record_printer_put(struct record_printer *printer, const struct instr_record *record);
void record_printer_join_statistics(struct record_printer *printer,
                                    const struct record_printer *other);
void record_printer_put_statistics(const struct record_printer *printer, struct buffer *out);
void record_printer_free(struct record_printer *printer);
