#include "reader/coverage/mapping_internal.h"

#include "hash/md5.h"
#include "io/compress.h"
#include "model/coverage/source_path.h"
#include <inttypes.h>

#define OLD_RECORD_SIZE 20
#define USUAL_RECORD_SIZE 128
#define BATCH_RECORDS 256 // Their bytes stay in the cache until they are copied.
#define PREFETCH_BYTES 2048
#define PREFETCH_RECORDS 6

// By the version in the file, which is one less than LLVM's documents say.
static const struct mapping_version {
	bool is_known, has_own_records, may_pack_table, has_compilation_dir;
} versions[] = {
	[1] = {true, .has_own_records = true},
	[2] = {true, .has_own_records = true},
	[3] = {true, .may_pack_table = true},
	[4] = {true, .may_pack_table = true},
	[5] = {true, .may_pack_table = true, .has_compilation_dir = true},
	[6] = {true, .may_pack_table = true, .has_compilation_dir = true},
};

static const struct section_names {
	const char *units, *records, *names, *unloaded_names;
} usual_sections = {"__llvm_covmap", "__llvm_covfun", "__llvm_prf_names", "__llvm_covnames"},
  coff_sections = {".lcovmap", ".lcovfun", ".lprfn", ".lcovn"};

// One translation unit.
struct unit {
	const struct mapping_version *version;
	struct cursor table, records, mappings; // The last two only if it has its own records.
	struct file_table files;
};

// A record where it lies.
struct found_record {
	uint64_t name_ref, hash;
	struct span regions;
	struct fingerprint print;
	size_t first_file;
	uint32_t num_files;
};

// The reading of one object.
struct scan {
	struct mapping_set *set;
	VECTOR(struct unit) units;
	struct table unit_by_hash;
	VECTOR(struct found_record) batch;
	VECTOR(uint32_t) files; // Of the batch.
	VECTOR(uint32_t) ids;   // In the set, of the records before the batch.
	struct inflater inflater;
	struct buffer plain, joined, path;
};

static const struct section_names *sections_of(const struct object *object)
{
	return object->format == OBJECT_COFF ? &coff_sections : &usual_sections;
}

// Its size is 0 if the object has no such names.
static struct cursor names_in(const struct object *object, const char *name, struct error *err)
{
	const struct object_section *section = object_find_section(object, name, NULL);
	if (!section)
		return (struct cursor){.err = err};
	struct cursor c = object_cursor(object, section, err);
	cursor_skip_zeros(&c); // A COFF image marks the section's start with one.
	return c;
}

static struct cursor find_names(const struct object *object, struct error *err)
{
	struct cursor c = names_in(object, sections_of(object)->names, err);
	return cursor_left(&c) ? c : names_in(object, sections_of(object)->unloaded_names, err);
}

struct span mapping_names_of(const struct object *object)
{
	struct cursor names = find_names(object, &(struct error){0});
	return (struct span){cursor_left(&names) ? (const char *)names.data + names.pos : "",
	                     cursor_left(&names)};
}

bool mapping_is_in(const struct object *object)
{
	const struct object_section *units =
		object_find_section(object, sections_of(object)->units, NULL);
	if (!units || !units->bytes.size)
		return false;
	struct error unused = {0};
	struct cursor names = find_names(object, &unused);
	return cursor_left(&names) > 0;
}

static void skip_padding(struct cursor *c, size_t section_start)
{
	c->pos += MIN(padding_to_8(c->pos - section_start), cursor_left(c));
}

static void find_units(struct scan *scan, struct cursor c)
{
	const char *what = "the coverage mapping's header";
	for (size_t start = c.pos; cursor_left(&c) && cursor_ok(&c); skip_padding(&c, start)) {
		uint64_t num_records = cursor_u32(&c, what);
		uint32_t table_size = cursor_u32(&c, what), mappings_size = cursor_u32(&c, what);
		uint32_t version = cursor_u32(&c, what);
		if (version >= COUNT_OF(versions) || !versions[version].is_known) {
			error_set(c.err, ERROR_UNSUPPORTED,
			          "its coverage mapping has version %" PRIu64
			          ", and this proftool reads 2 to %zu",
			          (uint64_t)version + 1, COUNT_OF(versions));
			return;
		}
		struct unit *unit = vector_push(&scan->units);
		unit->version = &versions[version];
		if (!unit->version->has_own_records && (num_records || mappings_size))
			error_at_offset(c.err, c.pos, "%s is damaged", what);
		unit->records = cursor_section(&c, num_records * OLD_RECORD_SIZE, "the records");
		unit->table = cursor_section(&c, table_size, "a table of source files");
		unit->mappings = cursor_section(&c, mappings_size, "the records");
	}
}

// Gives a cursor over the table's names, which follow their count.
static struct cursor unpack_table(struct scan *scan, struct cursor c, const char *what)
{
	size_t start = c.pos;
	uint64_t plain_size = cursor_uleb(&c, what);
	struct span packed = cursor_span(&c, cursor_uleb(&c, what), what);
	if (!packed.size)
		return c;
	scan->plain.size = 0;
	if (!compress_size_is_plausible(packed.size, plain_size) ||
	    !inflater_run(&scan->inflater, packed, buffer_extend(&scan->plain, (size_t)plain_size),
	                  (size_t)plain_size))
		error_at_offset(c.err, start, "%s does not inflate", what);
	return cursor_over(buffer_span(&scan->plain), c.err);
}

// "C:" starts an absolute path only for a compiler that may have run on Windows.
static struct span resolve_path(struct scan *scan, struct span own_folder, struct span name)
{
	const char *other_folder = scan->set->compilation_dir;
	struct span folder = other_folder ? span_of(other_folder) : own_folder;
	if (span_starts_with(own_folder, span_of("/")) ? span_starts_with(name, span_of("/"))
	                                               : source_path_is_absolute(name))
		return name;
	scan->joined.size = scan->path.size = 0;
	buffer_put_span(&scan->joined, folder);
	buffer_put_repeated(&scan->joined, '/', folder.size > 0);
	buffer_put_span(&scan->joined, name);
	source_path_put_clean(&scan->path, buffer_span(&scan->joined));
	return buffer_span(&scan->path);
}

static struct file_table read_table(struct scan *scan, const struct unit *unit)
{
	const char *what = "a table of source files";
	struct mapping_set *set = scan->set;
	struct cursor c = unit->table;
	uint64_t count = cursor_uleb(&c, what);
	if (unit->version->may_pack_table)
		c = unpack_table(scan, c, what);
	if (!count || count > cursor_left(&c))
		error_at_offset(c.err, unit->table.pos, "%s has an impossible length", what);
	if (!cursor_ok(&c))
		return (struct file_table){0};
	uint32_t *files = ARENA_ARRAY(&set->arena, uint32_t, (size_t)count);
	struct span folder = {0};
	for (size_t i = 0; i < count && cursor_ok(&c); i++) {
		struct span name = cursor_span(&c, cursor_uleb(&c, what), what);
		if (!i)
			folder = name;
		else if (unit->version->has_compilation_dir)
			name = resolve_path(scan, folder, name);
		files[i] = span_set_intern(&set->paths, name, &set->arena);
	}
	return (struct file_table){files, (size_t)count};
}

// Records name their unit by the hash of its table, and the set knows the table by that too.
static void read_tables(struct scan *scan, struct error *err)
{
	struct mapping_set *set = scan->set;
	size_t count = scan->units.count;
	CLEANUP(memory_release) struct span *tables = memory_alloc(count, sizeof *tables);
	CLEANUP(memory_release) uint64_t *hashes = memory_alloc(count, sizeof *hashes);
	for (size_t i = 0; i < count; i++) {
		struct cursor c = scan->units.items[i].table;
		tables[i] = cursor_span(&c, cursor_left(&c), "a table of source files");
	}
	md5_names(tables, count, hashes);
	os_mutex_lock(&set->lock);
	for (uint32_t i = 0; i < count; i++) {
		struct unit *unit = &scan->units.items[i];
		table_intern(&scan->unit_by_hash, hashes[i], i);
		uint64_t key = hashes[i] + (uint64_t)(unit->version - versions);
		uint32_t known = table_get(&set->table_index, key);
		unit->files =
			known == TABLE_ABSENT ? read_table(scan, unit) : set->tables.items[known];
		if (err->code)
			break;
		if (known == TABLE_ABSENT) {
			table_add(&set->table_index, key, (uint32_t)set->tables.count);
			*vector_push(&set->tables) = unit->files;
		}
	}
	os_mutex_unlock(&set->lock);
}

// What clang emits for a function that a unit sees but does not use: hash 0, one file, no
// expressions, and one region without a counter.
static bool is_stub(const struct found_record *record)
{
	const uint8_t *bytes = (const uint8_t *)record->regions.data;
	return !record->hash && record->num_files == 1 && record->regions.size > 2 && !bytes[0] &&
	       bytes[1] == 1 && !(bytes[2] & 3);
}

static uint32_t add_to_set(struct scan *scan, const struct found_record *found)
{
	struct mapping_set *set = scan->set;
	uint32_t id = (uint32_t)set->records.count;
	table_add(&set->record_index, found->print.low, id);
	*vector_push(&set->keys) = (struct record_key){
		found->print, table_intern(&set->name_index, found->name_ref, id),
		.is_stub = is_stub(found)};
	size_t size = found->regions.size;
	const uint32_t *files = arena_copy(&set->arena, scan->files.items + found->first_file,
	                                   found->num_files, sizeof *files);
	char *regions = arena_alloc(&set->arena, size + sizeof(uint64_t), 1);
	store_u64(regions + size, 0, false);
	*vector_push(&set->records) = (struct mapping_record){
		.name_ref = found->name_ref,
		.hash = found->hash,
		.regions = {memcpy(regions, found->regions.data, size), size},
		.files = files,
		.num_files = found->num_files,
	};
	return id;
}

static bool is_record(const struct mapping_set *set, uint32_t id, const struct found_record *found)
{
	return id < set->keys.count && set->keys.items[id].print.low == found->print.low &&
	       set->keys.items[id].print.high == found->print.high;
}

static uint32_t intern_record(struct scan *scan, const struct found_record *found)
{
	struct table_probe probe = table_probe(&scan->set->record_index, found->print.low);
	for (uint32_t id; (id = table_next(&probe)) != TABLE_ABSENT;)
		if (is_record(scan->set, id, found))
			return id;
	return add_to_set(scan, found);
}

static void prefetch_slots(const struct scan *scan, size_t index)
{
	const struct found_record *found = &scan->batch.items[MIN(index, scan->batch.count - 1)];
	table_prefetch(&scan->set->record_index, found->print.low);
	table_prefetch(&scan->set->name_index, found->name_ref);
}

// Shared code mostly comes in the same order, so the record after the last is tried first.
static void intern_batch(struct scan *scan)
{
	uint32_t id = scan->ids.count ? scan->ids.items[scan->ids.count - 1] : 0;
	os_mutex_lock(&scan->set->lock);
	for (size_t i = 0; i < scan->batch.count; i++) {
		const struct found_record *found = &scan->batch.items[i];
		if (is_record(scan->set, id + 1, found)) {
			id++;
		} else {
			prefetch_slots(scan, i + PREFETCH_RECORDS);
			id = intern_record(scan, found);
		}
		*vector_push(&scan->ids) = id;
	}
	os_mutex_unlock(&scan->set->lock);
	scan->batch.count = scan->files.count = 0;
}

static uint64_t mix(uint64_t seed, uint64_t value)
{
	seed = (seed ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return seed ^ seed >> 32;
}

// Units number their files differently, so the fingerprint takes the set's numbers.
static inline void add_record(struct scan *scan, uint64_t name_ref, uint64_t hash,
                              const struct unit *unit, struct cursor c)
{
	const char *what = "a function's list of files";
	struct found_record record = {name_ref, hash, .first_file = scan->files.count};
	uint64_t seed = mix(mix(0, name_ref), hash);
	for (uint64_t left = cursor_uleb(&c, what); left && cursor_ok(&c); left--) {
		uint64_t index = cursor_uleb(&c, what);
		if (index >= unit->files.count) {
			error_at_offset(c.err, c.pos,
			                "a function names a file past its table's end");
			return;
		}
		*vector_push(&scan->files) = unit->files.files[index];
		seed = mix(seed, unit->files.files[index] + 1);
		record.num_files++;
	}
	record.regions = cursor_span(&c, cursor_left(&c), what);
	if (!cursor_ok(&c))
		return;
	record.print = fingerprint_of(record.regions.data, record.regions.size, 0);
	record.print.low ^= seed;
	record.print.high += name_ref;
	*vector_push(&scan->batch) = record;
	if (scan->batch.count == BATCH_RECORDS)
		intern_batch(scan);
}

static void read_own_records(struct scan *scan, struct unit *unit)
{
	const char *what = "a function's record";
	for (struct cursor *c = &unit->records; cursor_left(c) && cursor_ok(c);) {
		uint64_t name_ref = cursor_u64(c, what);
		uint32_t size = cursor_u32(c, what);
		uint64_t hash = cursor_u64(c, what);
		add_record(scan, name_ref, hash, unit, cursor_section(&unit->mappings, size, what));
	}
}

static void read_records(struct scan *scan, struct cursor c)
{
	const char *what = "a function's record";
	size_t fetched = c.pos; // Each record says where the next starts, so no load can run ahead.
	for (size_t start = c.pos; cursor_left(&c) && cursor_ok(&c); skip_padding(&c, start)) {
		for (; fetched < MIN(c.pos + PREFETCH_BYTES, c.size); fetched += CACHE_LINE)
			prefetch(c.data + fetched);
		uint64_t name_ref = cursor_u64(&c, what);
		uint32_t size = cursor_u32(&c, what);
		uint64_t hash = cursor_u64(&c, what);
		uint32_t unit = table_get(&scan->unit_by_hash, cursor_u64(&c, what));
		if (unit == TABLE_ABSENT)
			error_at_offset(c.err, c.pos,
			                "a function's record names no table of source files");
		else
			add_record(scan, name_ref, hash, &scan->units.items[unit],
			           cursor_section(&c, size, what));
	}
}

// The first record of a name counts, unless it is a stub and a later one is not.
static void list_records(struct scan *scan, record_runs *runs)
{
	struct mapping_set *set = scan->set;
	uint32_t *ids = scan->ids.items, count = 0;
	os_mutex_lock(&set->lock);
	struct record_key *keys = set->keys.items;
	uint32_t object = ++set->num_objects;
	for (size_t i = 0; i < scan->ids.count; i++) {
		struct record_key *name = &keys[keys[ids[i]].first_of_name];
		if (name->object != object) {
			name->object = object;
			name->position = count;
			ids[count++] = ids[i];
		} else if (keys[ids[name->position]].is_stub && !keys[ids[i]].is_stub) {
			ids[name->position] = ids[i];
		}
	}
	os_mutex_unlock(&set->lock);
	for (size_t i = 0; i < count; i++) {
		if (!i || ids[i] != ids[i - 1] + 1)
			*vector_push(runs) = (struct record_run){ids[i]};
		runs->items[runs->count - 1].count++;
	}
}

static void scan_free(struct scan *scan)
{
	vector_free(&scan->units);
	table_free(&scan->unit_by_hash);
	vector_free(&scan->batch);
	vector_free(&scan->ids);
	vector_free(&scan->files);
	inflater_free(&scan->inflater);
	buffer_free(&scan->plain);
	buffer_free(&scan->joined);
	buffer_free(&scan->path);
}

// Growing the set step by step would touch twice the memory.
static void reserve_records(struct mapping_set *set, const struct object *object)
{
	const struct object_section *section =
		object_find_section(object, sections_of(object)->records, NULL);
	size_t guess = section ? section->bytes.size / USUAL_RECORD_SIZE : 0;
	os_mutex_lock(&set->lock);
	vector_reserve(&set->records, guess);
	vector_reserve(&set->keys, guess);
	table_reserve(&set->record_index, guess);
	table_reserve(&set->name_index, guess);
	os_mutex_unlock(&set->lock);
}

static void scan_records(struct scan *scan, const struct object *object, record_runs *runs,
                         struct error *err)
{
	const struct section_names *names = sections_of(object);
	const struct object_section *section = NULL;
	while ((section = object_find_section(object, names->units, section)))
		find_units(scan, object_cursor(object, section, err));
	if (!err->code)
		read_tables(scan, err);
	reserve_records(scan->set, object);
	for (size_t i = 0; i < scan->units.count; i++)
		read_own_records(scan, &scan->units.items[i]);
	while ((section = object_find_section(object, names->records, section)))
		read_records(scan, object_cursor(object, section, err));
	if (err->code)
		return;
	intern_batch(scan);
	list_records(scan, runs);
}

struct adding {
	struct mapping_set *set;
	const struct object *object;
	const char *path;
	size_t rank;
	record_runs *runs;
	struct error records_err, names_err;
};

static void add_side(void *shared, size_t side)
{
	struct adding *adding = shared;
	CLEANUP(scan_free) struct scan scan = {.set = adding->set};
	if (!side)
		scan_records(&scan, adding->object, adding->runs, &adding->records_err);
	else
		mapping_add_names(adding->set, find_names(adding->object, &adding->names_err),
		                  adding->path, adding->rank);
}

bool mapping_set_add(struct mapping_set *set, const struct object *object, const char *path,
                     size_t rank, record_runs *runs, struct error *err)
{
	struct adding adding = {set, object, path, rank, runs};
	pool_for(set->pool, 2, add_side, &adding);
	const struct error *fault =
		adding.records_err.code ? &adding.records_err : &adding.names_err;
	return !fault->code || error_copy(err, fault) || error_in_file(err, path);
}

void mapping_set_init(struct mapping_set *set, const char *compilation_dir, struct pool *pool)
{
	*set = (struct mapping_set){
		.names.lock = OS_MUTEX_INIT, .pool = pool, .lock = OS_MUTEX_INIT};
	if (compilation_dir && *compilation_dir)
		set->compilation_dir = compilation_dir;
}

void mapping_set_free(struct mapping_set *set)
{
	vector_free(&set->records);
	span_set_free(&set->paths);
	mapping_names_free(&set->names);
	table_free(&set->record_index);
	table_free(&set->name_index);
	vector_free(&set->keys);
	table_free(&set->table_index);
	vector_free(&set->tables);
	arena_free(&set->arena);
}
