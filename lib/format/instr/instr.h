// instr.h: the layouts of instrumentation profiles, version by version.
#pragma once
#include "algo/table.h"
#include "base/buffer.h"
#include "base/common.h"
#include "base/cursor.h"
#include "hash/fingerprint.h"
#include "model/instr/instr.h"
#include "model/instr/names.h"

// versions.c: the versions of indexed files.

#define INDEXED_NEWEST 14
#define INDEXED_OLDEST_WRITTEN 4
#define INDEXED_PREVIOUS 11 // What --write-prev-version means, in every release that has it.
#define INDEXED_SUMMARY_FIELDS 6
#define INDEXED_ENTRY_HEADER 24  // The name's hash, its size, and the size of its records.
#define NAME_LIST_SEPARATOR '\1' // Raw files and MemProf sections have such lists too.

struct indexed_version {
	uint32_t number;
	const char *producers;
	bool has_record_lists, has_values, has_summary, has_memprof, has_binary_ids, has_traces;
	bool has_bitmaps, has_vtable_names, packs_bitmaps;
};

// NULL for a version that we do not know.
const struct indexed_version *indexed_version(uint64_t number);

size_t indexed_header_size(const struct indexed_version *version);

// Most functions never ran. The reader of indexed files points their counters here, which spares
// every later pass a look at the file.
#define INDEXED_ZEROS 256
extern const uint64_t indexed_zeros[INDEXED_ZEROS];

// If false, the counters may still be all zero.
static inline bool instr_is_known_zero(const struct instr_record *record)
{
	return (const void *)record->counters == indexed_zeros;
}

// versions.c: the versions of raw files, and the shape of one profile.

// LLVM takes a raw count above this for damage.
#define RAW_COUNTER_LIMIT (UINT64_C(1) << 56)

struct raw_version {
	uint32_t number, value_kinds;
	uint32_t indexed_version; // The one that all its producers read rightly.
	const char *producers;
	bool has_padding, ids_size_last, ids_size_first, ids_are_padded;
	bool relative_pointers, has_bitmaps, has_vtables, has_uniform;
	bool entry_first_needs_7, temporal_needs_10, needs_hash_survey, old_bitmaps;
	const struct raw_version
		*relative_variant; // The same number with relative pointers, or NULL.
};

// NULL for a version that we do not know.
const struct raw_version *raw_version(uint64_t number);
uint32_t raw_oldest_version(void);
uint32_t raw_newest_version(void);

// The offsets of a data record's fields. Name hash and function hash are at 0 and 8.
struct raw_fields {
	size_t counters, uniform, bitmap, address, values, num_counters, num_sites, bitmap_size;
	size_t size;
};

struct raw_fields raw_fields(const struct raw_version *version, size_t pointer_size);

// One profile of a raw file, up to its value blocks. Each cursor covers just its section.
struct raw_module {
	const struct raw_version *version;
	uint64_t flags;
	bool swap;
	size_t pointer_size;
	struct raw_fields fields;
	size_t begin; // The offset of its header.
	size_t num_records, num_cells, num_vtables;
	uint64_t counters_delta, bitmap_delta, uniform_delta;
	struct cursor ids, records, counters, bitmap, uniform, names, vtables, vtable_names;
	const char *unclaimed; // After correlation: what it has that no record describes, or NULL.
};

static inline uint8_t *raw_section(const struct cursor *section)
{
	return (uint8_t *)section->data + section->pos;
}

static inline const uint8_t *raw_record(const struct raw_module *module, size_t index)
{
	return raw_section(&module->records) + index * module->fields.size;
}

static inline uint64_t raw_pointer(const struct raw_module *module, const uint8_t *at)
{
	return module->pointer_size == 8 ? load_u64(at, module->swap) : load_u32(at, module->swap);
}

// 0 if the compiler recorded none.
static inline uint64_t raw_function_address(const struct raw_module *module, size_t index)
{
	return raw_pointer(module, raw_record(module, index) + module->fields.address);
}

// Narrows the counter section to the whole cells after lead bytes, which are fewer than 8.
static inline void raw_skip_counter_padding(struct raw_module *module, size_t lead)
{
	if (!lead)
		return;
	module->counters.pos += lead;
	module->counters.size -= 8 - lead;
	module->num_cells--;
}

static inline void raw_store_pointer(const struct raw_module *module, uint8_t *at, uint64_t value)
{
	if (module->pointer_size == 8)
		store_u64(at, value, module->swap);
	else
		store_u32(at, (uint32_t)value, module->swap);
}

// Address arithmetic wraps at the target's pointer width.
static inline uint64_t raw_wrap(const struct raw_module *module, uint64_t address)
{
	return module->pointer_size == 8 ? address : (uint32_t)address;
}

static inline size_t raw_vtable_size(const struct raw_module *module)
{
	return module->pointer_size == 8 ? 24 : 16;
}

struct raw_vtable {
	uint64_t name_ref, address, size;
};

// Of the version, flags and section sizes, which all runs of one binary share.
struct fingerprint raw_sizes_fingerprint(const struct raw_module *module);

struct raw_vtable raw_vtable_at(const struct raw_module *module, size_t index);

// Maps the name hash of each vtable that has an address to its index.
void raw_index_vtables(const struct raw_module *module, struct table *vtables);

// A probe is a binary's record of one function, for raw profiles that hold only counters.
struct instr_probe {
	struct span name;
	uint64_t name_ref, hash;
	uint64_t offset;         // In bytes, within the counter section.
	uint64_t bitmap_address; // Debug info tells of no bitmaps.
	uint32_t num_counters, bitmap_size;
	bool is_repeat; // An earlier probe has that offset, as inline functions do in every unit.

	// The function's place in the source. Each may be absent.
	const char *linkage_name, *file;
	uint64_t line;
};

// text.c: a record in the text format, which both merge --text and show --text print.

#define TEXT_UNKNOWN_TARGET "** External Symbol **"

// Only the value kinds below value_kinds are put.
void instr_text_put_record(struct buffer *out, const struct instr_record *record,
                           const struct instr_names *names, enum instr_value_kind value_kinds);
