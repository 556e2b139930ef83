#include "reader/memprof/internal.h"

#include "algo/span_set.h"
#include "format/instr/instr.h"
#include "format/memprof/memprof.h"
#include "hash/md5.h"
#include <inttypes.h>

struct reader {
	struct yaml_input in;
	struct memprof_profile *profile;
	uint32_t schema;         // The fields that any block has, as bits.
	VECTOR(uint32_t) frames; // Of the stack being read.
	const char *field_names[MEMPROF_FIELDS_END];
	bool drops_data;
};

static void reader_free(struct reader *r)
{
	memory_unguard(&r->in);
	yaml_input_close(&r->in);
	vector_free(&r->frames);
}

#define REFUSE(r, ...) error_at_line((r)->in.err, yaml_input_line(&(r)->in), __VA_ARGS__)

// A mapping being read. Its first `required` keys must appear.
struct mapping {
	const char *what;
	const char *const *keys; // Ends with NULL.
	size_t required;
	size_t key; // The index of the current one.
	uint32_t seen;
	uint64_t line;
};

static struct mapping enter(struct reader *r, const char *what, const char *const *keys,
                            size_t required)
{
	yaml_input_enter(&r->in, COLLECTION_MAPPING, what);
	return (struct mapping){what, keys, required, .line = yaml_input_line(&r->in)};
}

static bool find_key(struct mapping *m, struct span key)
{
	for (m->key = 0; m->keys[m->key]; m->key++)
		if (span_equal(key, span_of(m->keys[m->key])))
			return true;
	return false;
}

static bool next_key(struct reader *r, struct mapping *m)
{
	struct span key;
	if (!yaml_input_key(&r->in, &key)) {
		size_t missing = (size_t)__builtin_ctz(~m->seen);
		if (missing < m->required)
			error_at_line(r->in.err, m->line, "%s lacks the key %s", m->what,
			              m->keys[missing]);
		return false;
	}
	if (!find_key(m, key))
		return REFUSE(r, "%s has the unknown key '%.*s'", m->what, SPAN_ARG(key));
	if (m->seen >> m->key & 1)
		return REFUSE(r, "%s has the key %s twice", m->what, m->keys[m->key]);
	m->seen |= UINT32_C(1) << m->key;
	return true;
}

static const char *key_name(const struct mapping *m)
{
	return m->keys[m->key];
}

static uint64_t read_number(struct reader *r, const char *what, uint64_t largest)
{
	struct span text = yaml_input_scalar(&r->in, what);
	uint64_t value = 0;
	if (!span_to_integer(text, &value) || value > largest)
		REFUSE(r, "%s must be a number from 0 to %" PRIu64 ", not '%.*s'", what, largest,
		       SPAN_ARG(text));
	return value;
}

static bool read_bool(struct reader *r, const char *what)
{
	static const char *const words[][2] = {
		{"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}, {"no", "yes"},
		{"No", "Yes"},     {"NO", "YES"},     {"off", "on"},     {"Off", "On"},
		{"OFF", "ON"},     {"n", "y"},        {"N", "Y"}};
	struct span text = yaml_input_scalar(&r->in, what);
	for (size_t i = 0; i < 2 * COUNT_OF(words); i++)
		if (span_equal(text, span_of(words[i / 2][i % 2])))
			return i % 2;
	return REFUSE(r, "%s must be true or false, not '%.*s'", what, SPAN_ARG(text));
}

static uint64_t read_guid(struct reader *r, const char *what)
{
	struct span text = yaml_input_scalar(&r->in, what);
	uint64_t guid = 0;
	if (text.size >= 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x') {
		if (!span_to_integer(text, &guid))
			REFUSE(r, "%s has the bad hex number '%.*s'", what, SPAN_ARG(text));
		return guid;
	}
	size_t digits = 0;
	while (digits < text.size && text.data[digits] >= '0' && text.data[digits] <= '9')
		digits++;
	if (digits == text.size)
		REFUSE(r, "%s must be a function's name, or a GUID in hex after 0x, not '%.*s'",
		       what, SPAN_ARG(text));
	struct span name = memprof_canonical_name(text);
	guid = md5_name(name);
	memprof_set_name(r->profile, (struct memprof_name){guid, name});
	return guid;
}

static uint32_t read_frame(struct reader *r)
{
	enum { FUNCTION, LINE_OFFSET, COLUMN, IS_INLINE, KEYS };
	static const char *const keys[] = {"Function", "LineOffset", "Column", "IsInlineFrame",
	                                   NULL};
	struct memprof_frame frame = {0};
	for (struct mapping m = enter(r, "a frame", keys, KEYS); next_key(r, &m);) {
		if (m.key == FUNCTION)
			frame.function = read_guid(r, key_name(&m));
		else if (m.key == LINE_OFFSET)
			frame.line_offset = (uint32_t)read_number(r, key_name(&m), UINT32_MAX);
		else if (m.key == COLUMN)
			frame.column = (uint32_t)read_number(r, key_name(&m), UINT32_MAX);
		else
			frame.is_inline = read_bool(r, key_name(&m));
	}
	return memprof_intern_frame(r->profile, &frame);
}

static uint32_t read_stack(struct reader *r, const char *what)
{
	r->frames.count = 0;
	for (yaml_input_enter(&r->in, COLLECTION_SEQUENCE, what); yaml_input_item(&r->in);) {
		if (r->frames.count == MEMPROF_DEPTH_LIMIT)
			REFUSE(r, "a call stack is deeper than the limit of %d frames",
			       MEMPROF_DEPTH_LIMIT);
		*vector_push(&r->frames) = read_frame(r);
	}
	return memprof_intern_stack(r->profile, r->frames.items, r->frames.count);
}

static const struct memprof_stats *read_stats(struct reader *r, const char *what)
{
	struct memprof_stats *stats = ARENA_ZEROED(&r->profile->arena, struct memprof_stats, 1);
	for (struct mapping m = enter(r, what, r->field_names, 0); next_key(r, &m);) {
		size_t id = MEMPROF_ALLOC_COUNT + m.key;
		r->schema |= UINT32_C(1) << id;
		uint64_t value = read_number(r, key_name(&m), UINT64_MAX);
		stats->fields[id] = memprof_cut_to_width(id, value);
		r->drops_data |= stats->fields[id] != value;
	}
	return stats;
}

static struct memprof_alloc_site read_alloc_site(struct reader *r)
{
	enum { CALLSTACK, BLOCK, KEYS };
	static const char *const keys[] = {"Callstack", "MemInfoBlock", NULL};
	struct memprof_alloc_site site = {0};
	for (struct mapping m = enter(r, "an allocation site", keys, KEYS); next_key(r, &m);) {
		if (m.key == CALLSTACK)
			site.stack = read_stack(r, key_name(&m));
		else
			site.stats = read_stats(r, key_name(&m));
	}
	return site;
}

static struct memprof_call_site read_call_site(struct reader *r)
{
	enum { FRAMES, CALLEES };
	static const char *const keys[] = {"Frames", "CalleeGuids", NULL};
	struct memprof_call_site site = {0};
	for (struct mapping m = enter(r, "a call site", keys, 1); next_key(r, &m);) {
		if (m.key == FRAMES) {
			site.stack = read_stack(r, key_name(&m));
			continue;
		}
		yaml_input_enter(&r->in, COLLECTION_SEQUENCE, key_name(&m));
		while (yaml_input_item(&r->in))
			*vector_push(&site.callees) = read_guid(r, "a callee");
	}
	return site;
}

// Of two records with one GUID, the first is kept.
static void read_record(struct reader *r)
{
	enum { GUID, ALLOC_SITES, CALL_SITES };
	static const char *const keys[] = {"GUID", "AllocSites", "CallSites", NULL};
	struct memprof_record record = {0};
	for (struct mapping m = enter(r, "a record", keys, 1); next_key(r, &m);) {
		if (m.key == GUID) {
			record.guid = read_guid(r, key_name(&m));
			continue;
		}
		yaml_input_enter(&r->in, COLLECTION_SEQUENCE, key_name(&m));
		while (yaml_input_item(&r->in)) {
			if (m.key == ALLOC_SITES)
				*vector_push(&record.alloc_sites) = read_alloc_site(r);
			else
				*vector_push(&record.call_sites) = read_call_site(r);
		}
	}
	size_t known = r->profile->records.count;
	if (memprof_intern_record(r->profile, record.guid) == known) {
		r->profile->records.items[known] = record;
		return;
	}
	r->drops_data = true;
	memprof_record_free(&record);
}

// Files keep these names in a list that has no room for an empty one, or for its separator.
static struct span read_listed_name(struct reader *r, const char *what)
{
	struct span name = yaml_input_scalar(&r->in, what);
	if (!name.size || memchr(name.data, NAME_LIST_SEPARATOR, name.size))
		REFUSE(r, "%s must not be empty, nor hold the byte 1", what);
	return arena_copy_span(&r->profile->arena, name);
}

// A data symbol ends at its first dot, but keeps a `.__uniq.N`.
static struct span read_symbol(struct reader *r, const char *what)
{
	static const char unique[] = ".__uniq.";
	struct span name = read_listed_name(r, what);
	const char *mark = span_find(name, span_of(unique));
	const char *from = mark ? mark + strlen(unique) : name.data;
	const char *dot = memchr(from, '.', name.size - (size_t)(from - name.data));
	if (dot && dot != name.data)
		name.size = (size_t)(dot - name.data);
	return name;
}

static void read_locations(struct reader *r, const char *what, struct memprof_datum *datum)
{
	enum { FILE_NAME, LINE };
	static const char *const keys[] = {"FileName", "Line", NULL};
	for (yaml_input_enter(&r->in, COLLECTION_SEQUENCE, what); yaml_input_item(&r->in);) {
		struct memprof_location location = {0};
		for (struct mapping m = enter(r, "a location", keys, 1); next_key(r, &m);) {
			if (m.key == FILE_NAME)
				location.file = read_listed_name(r, key_name(&m));
			else
				location.line = (uint32_t)read_number(r, key_name(&m), UINT32_MAX);
		}
		*vector_push(&datum->locations) = location;
	}
}

static void read_datum(struct reader *r)
{
	enum { ACCESS_COUNT, SYMBOL, HASH, LOCATIONS };
	static const char *const keys[] = {"AccessCount", "Symbol", "Hash", "Locations", NULL};
	struct memprof_datum datum = {0};
	struct mapping m = enter(r, "a sampled record", keys, 1);
	while (next_key(r, &m)) {
		if (m.key == ACCESS_COUNT)
			datum.access_count = read_number(r, key_name(&m), UINT64_MAX);
		else if (m.key == SYMBOL)
			datum.symbol = read_symbol(r, key_name(&m));
		else if (m.key == HASH)
			datum.hash = read_number(r, key_name(&m), UINT64_MAX);
		else
			read_locations(r, key_name(&m), &datum);
	}
	datum.is_literal = !datum.symbol.size;
	datum.hash = datum.is_literal ? datum.hash : 0;
	if (!memprof_add_datum(&r->profile->data_access, &datum))
		error_at_line(r->in.err, m.line, "an earlier sampled record has the same %s",
		              keys[datum.is_literal ? HASH : SYMBOL]);
}

static void read_cold_symbol(struct reader *r)
{
	span_set_intern(&r->profile->data_access.cold_symbols, read_symbol(r, "a cold symbol"),
	                NULL);
}

static void read_cold_hash(struct reader *r)
{
	memprof_add_cold_hash(&r->profile->data_access, read_number(r, "a cold hash", UINT64_MAX));
}

static void read_each(struct reader *r, const char *what, void (*read_item)(struct reader *r))
{
	for (yaml_input_enter(&r->in, COLLECTION_SEQUENCE, what); yaml_input_item(&r->in);)
		read_item(r);
}

static void read_data_access(struct reader *r, const char *what)
{
	enum { SAMPLED, COLD_SYMBOLS };
	static const char *const keys[] = {"SampledRecords", "KnownColdSymbols",
	                                   "KnownColdStrHashes", NULL};
	for (struct mapping m = enter(r, what, keys, 0); next_key(r, &m);) {
		if (m.key == SAMPLED)
			read_each(r, key_name(&m), read_datum);
		else
			read_each(r, key_name(&m),
			          m.key == COLD_SYMBOLS ? read_cold_symbol : read_cold_hash);
	}
}

bool memprof_yaml_read(struct span text, struct memprof_file *file, struct error *err)
{
	enum { RECORDS, DATA_ACCESS };
	static const char *const keys[] = {"HeapProfileRecords", "DataAccessProfiles", NULL};
	CLEANUP(reader_free) struct reader r = {.profile = &file->profile};
	for (size_t id = MEMPROF_ALLOC_COUNT; id < MEMPROF_FIELDS_END; id++)
		r.field_names[id - MEMPROF_ALLOC_COUNT] = memprof_fields[id].name;
	file->encoding = MEMPROF_YAML;
	yaml_input_open(&r.in, text, err);
	for (struct mapping m = enter(&r, "a MemProf document", keys, 0); next_key(&r, &m);) {
		if (m.key == RECORDS)
			read_each(&r, key_name(&m), read_record);
		else
			read_data_access(&r, key_name(&m));
	}
	file->schema = r.schema;
	file->is_partly_read = r.drops_data;
	if (!yaml_input_finish(&r.in))
		return false;
	return file->profile.records.count || memprof_has_data_access(&file->profile) ||
	       error_set(err, ERROR_MALFORMED, "this YAML has no data");
}
