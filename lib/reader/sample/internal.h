// internal.h: what the files of this folder share.
#pragma once
#include "base/cursor.h"
#include "io/text.h"
#include "model/sample/names.h"
#include "model/sample/sample.h"
#include "reader/sample/sample.h"

// sample.c: builds ordered inline trees from entries in a file's order.
// The lists of the open functions lie on two stacks, and move to the arena as each one closes.

#define SAMPLE_TOO_DEEP "inlining passes the limit of %d levels"

struct sample_builder {
	struct sample_adder adder;
	sample_count_list counts;
	VECTOR(struct sample_function) callees;
};

// Where an open function's lists start on the stacks. The function itself lies just below its
// callees.
struct sample_list_start {
	size_t counts, callees;
};

static inline struct sample_builder sample_builder_new(struct arena *arena)
{
	return (struct sample_builder){.adder = {arena, SAMPLE_SAME_RUN}};
}

void sample_builder_free(struct sample_builder *builder);

static inline struct sample_list_start sample_builder_open(struct sample_builder *builder,
                                                           const struct sample_name *name,
                                                           uint64_t location, uint64_t total)
{
	*vector_push(&builder->callees) =
		(struct sample_function){.name = name, .location = location, .total = total};
	return (struct sample_list_start){builder->counts.count, builder->callees.count};
}

// Valid until the next function opens.
static inline struct sample_function *sample_builder_function(const struct sample_builder *builder,
                                                              struct sample_list_start start)
{
	return &builder->callees.items[start.callees - 1];
}

static inline void sample_builder_count(struct sample_builder *builder, uint64_t location,
                                        enum sample_role role, const struct sample_name *name,
                                        uint64_t value)
{
	*vector_push(&builder->counts) =
		(struct sample_count){sample_place(location, role), value, name};
}

// Gives the function all that was added since it opened. It stays as a callee of the one before it.
void sample_builder_close(struct sample_builder *builder, struct sample_list_start start);

// Takes the outermost function, once it is closed.
static inline struct sample_function sample_builder_take(struct sample_builder *builder)
{
	return builder->callees.items[--builder->callees.count];
}

// Moves the roots that one thread has read, and their memory, to the end of the file's.
void sample_take_roots(struct sample_profile *profile, struct sample_profile *piece);

// The optional parts that a function's metadata amounts to.
static inline uint32_t sample_metadata_parts(const struct sample_function *function, bool is_callee)
{
	uint32_t parts = (function->checksum ? PART_CHECKSUMS : 0) |
	                 (function->attributes ? PART_ATTRIBUTES : 0);
	return parts && is_callee ? parts | PART_CALLEE_METADATA : parts;
}

// binary.c: the parts that LLVM's raw, compact and extensible encodings share.

enum sample_name_form { NAMES_AS_TEXT, NAMES_AS_ULEB, NAMES_AS_U64 };

struct sample_decoder {
	struct cursor c;
	struct sample_profile *profile;
	// The current tables. They lie in the profile's arena.
	const struct sample_name **names;
	struct sample_root *contexts;
	size_t num_names, num_contexts;
	bool has_vtables;
	bool contexts_are_names; // In brackets, as LLVM 13 writes them.
};

// Passes the magic, and checks and gives the version.
uint64_t sample_decode_start(struct cursor *c);

// A number of items, each of which takes at least a byte of what is left.
size_t sample_decode_length(struct cursor *c, const char *what);

uint64_t sample_decode_location(struct cursor *c);

// NULL on failure.
const struct sample_name *sample_decode_name(struct sample_decoder *decoder);
bool sample_decode_key(struct sample_decoder *decoder, struct sample_root *root);

void sample_decode_summary(struct sample_decoder *decoder);
void sample_decode_names(struct sample_decoder *decoder, enum sample_name_form form);

// Ascending offsets from the cursor at which functions are said to start.
typedef VECTOR(uint64_t) sample_cut_list;

// Reads to the end of the cursor, with a task for each piece between cuts. Roots may share a key.
void sample_decode_functions(struct sample_decoder *decoder, const sample_cut_list *cuts,
                             struct pool *pool);

// The reader of each encoding.

bool sample_read_text(const struct input *in, struct pool *pool, struct sample_file *file,
                      struct error *err);
bool sample_read_binary(struct span bytes, bool compact, struct sample_file *file,
                        struct error *err);
bool sample_read_extensible(struct span bytes, struct pool *pool, struct sample_file *file,
                            struct error *err);
bool sample_read_gcc(struct span bytes, struct sample_file *file, struct error *err);

// Sets the root's key from "[main:3 @ f:1.2 @ leaf]". Gives what is wrong with it, or NULL.
const char *sample_parse_context(struct span text, struct sample_names *names, struct arena *arena,
                                 struct sample_root *root);

// The numbers and locations in text. Each function takes what it names off the front of *rest, or
// returns false.

// Eight characters are examined at once, as one word with the first in its low byte.
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline uint64_t first_word(struct span text)
{
	return load_u64(text.data, HOST_IS_BIG_ENDIAN);
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool take_char(struct span *rest, char wanted)
{
	if (!rest->size || rest->data[0] != wanted)
		return false;
	*rest = span_from(*rest, 1);
	return true;
}

static inline size_t take_spaces(struct span *rest)
{
	uint64_t others = rest->size >= 8 ? first_word(*rest) ^ EACH_BYTE(' ') : 0;
	size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 0;
	while (!others && count < rest->size && rest->data[count] == ' ')
		count++;
	*rest = span_from(*rest, count);
	return count;
}

static inline size_t count_digits(struct span text)
{
	size_t count = 0;
	while (count < text.size && is_digit(text.data[count]))
		count++;
	return count;
}

// Up to seven digits are converted without a branch on their number.
static inline bool take_number(struct span *rest, uint64_t *number)
{
	uint64_t digits = rest->size >= 8 ? first_word(*rest) ^ EACH_BYTE('0') : 0;
	uint64_t others = (digits | (digits + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
	size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : count_digits(*rest);
	struct span text = {rest->data, count};
	*rest = span_from(*rest, count);
	if (!others || !count)
		return span_to_decimal(text, number);
	// Join neighbouring digits into pairs, those into fours, and those into the number.
	digits <<= 64 - 8 * count;
	digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*number = (digits * 10000 + (digits >> 32)) & UINT32_MAX;
	return true;
}

static inline bool take_location(struct span *rest, uint64_t *location)
{
	uint64_t line, discriminator = 0;
	if (!take_number(rest, &line) ||
	    (take_char(rest, '.') && !take_number(rest, &discriminator)))
		return false;
	*location = sample_location(line, (uint32_t)discriminator);
	return line <= SAMPLE_LINE_LIMIT && discriminator <= UINT32_MAX;
}

// Takes ":NUMBER" off the end instead.
static inline bool take_last_number(struct span *rest, uint64_t *number)
{
	size_t start = rest->size;
	while (start && is_digit(rest->data[start - 1]))
		start--;
	struct span digits = span_from(*rest, start);
	if (!start || rest->data[start - 1] != ':' || !take_number(&digits, number))
		return false;
	rest->size = start - 1;
	return true;
}
