// internal.h: the writer of each encoding and what they share, for sample_write alone.
#pragma once
#include "writer/sample/sample.h"

struct sample_writer {
	const struct sample_profile *profile;
	const struct sample_write_options *options;
	const struct sample_release *release;
	const struct context *context;
	bool vtables;           // They are written.
	sample_name_list names; // Those that the output uses, in order.
	uint32_t *positions;    // By a name's index: its place in names.
	VECTOR(const struct sample_root *)
	contexts;                    // The roots in order of key, for a context table.
	uint32_t *context_positions; // By a root's position: its place in contexts.
};

// Fills in the last four.
void sample_writer_build_tables(struct sample_writer *writer);
void sample_writer_free(struct sample_writer *writer);

static inline uint32_t sample_writer_position(const struct sample_writer *writer,
                                              const struct sample_name *name)
{
	return writer->positions[name->index];
}

// The index that stands for a root's key in the binary encodings.
static inline uint32_t sample_writer_key(const struct sample_writer *writer,
                                         const struct sample_root *root)
{
	return writer->context_positions
	               ? writer->context_positions[root - writer->profile->roots.items]
	               : sample_writer_position(writer, root->function.name);
}

// What the metadata section of the extensible encoding has room for.
static inline bool sample_writes_attributes(struct sample_traits traits,
                                            const struct sample_release *release)
{
	return traits.contexts || (traits.preinlined && release->has_context_table);
}

static inline bool sample_writes_callee_metadata(struct sample_traits traits,
                                                 const struct sample_release *release)
{
	return !traits.contexts && release->has_context_table;
}

void sample_write_text(const struct sample_writer *writer, struct output *out);
void sample_write_binary(const struct sample_writer *writer, struct output *out);
void sample_write_extensible(const struct sample_writer *writer, struct output *out);
bool sample_write_gcc(const struct sample_writer *writer, struct output *out, struct error *err);

// Parts of both of LLVM's binary encodings.
void sample_encode_start(const struct sample_writer *writer, uint64_t magic, struct buffer *out);
void sample_encode_summary(const struct sample_summary *summary, struct buffer *out);
void sample_encode_strings(const sample_name_list *names, struct buffer *out);
void sample_encode_location(uint64_t location, struct buffer *out);

enum sample_selection { ALL_ROOTS, ROOTS_WITH_CALLEES, FLAT_ROOTS };

static inline bool sample_selects(enum sample_selection selection, const struct sample_root *root)
{
	return selection == ALL_ROOTS || (selection == FLAT_ROOTS) == !root->function.num_callees;
}

// sizes gets the bytes that each root took, and may be NULL.
void sample_encode_functions(const struct sample_writer *writer, enum sample_selection selection,
                             uint64_t *sizes, struct output *out);
