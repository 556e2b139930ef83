// program.c: the names and hashes of the functions that an instrumented program would count.
#include "reader/correlate/internal.h"

#include "hash/md5.h"
#include "reader/instr/instr.h"

struct record_section {
	struct span bytes;
	bool swap;
	span_list names;
	struct table name_by_ref;
};

static bool is_blank(const char *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

// False unless every record of that size has one of the names. The last may lack its padding, and
// on Windows a blank one marks each end.
static bool take_records(struct probe_list *list, const struct record_section *section,
                         struct raw_fields fields)
{
	list->probes.count = 0;
	for (size_t at = 0; at + fields.num_sites <= section->bytes.size; at += fields.size) {
		const char *record = section->bytes.data + at;
		uint64_t name_ref = load_u64(record, section->swap);
		uint32_t name = table_get(&section->name_by_ref, name_ref);
		if (name != TABLE_ABSENT)
			*vector_push(&list->probes) =
				(struct instr_probe){section->names.items[name], name_ref,
			                             load_u64(record + 8, section->swap)};
		else if (!is_blank(record, fields.num_sites))
			return false;
	}
	return list->probes.count;
}

// The program's raw version is in a symbol, which may be stripped. Only the size of a record
// matters here, and the names tell that.
static bool read_records(struct probe_list *list, const struct object *object,
                         const struct object_section *records, const struct object_section *names,
                         struct error *err)
{
	struct record_section section = {records->bytes, object->big_endian != HOST_IS_BIG_ENDIAN};
	struct cursor packed = object_cursor(object, names, err);
	cursor_skip_zeros(&packed);
	bool fits = false;
	instr_name_list_read(packed, &list->arena, &section.names);
	for (uint32_t i = 0; i < section.names.count; i++) {
		section.names.items[i] = arena_copy_span(&list->arena, section.names.items[i]);
		table_intern(&section.name_by_ref, md5_name(section.names.items[i]), i);
	}
	for (uint32_t number = raw_newest_version(); !fits && raw_version(number); number--)
		fits = take_records(list, &section,
		                    raw_fields(raw_version(number), object->is_64_bit ? 8 : 4));
	vector_free(&section.names);
	table_free(&section.name_by_ref);
	return !err->code &&
	       (fits || error_set(err, ERROR_UNSUPPORTED,
	                          "its function records are damaged, or of an unknown version"));
}

bool probes_of_program(struct probe_list *list, const char *path, struct error *err)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	const struct object *object = probes_open(list, &file, path, err);
	if (!object)
		return error_in_file(err, path);
	const struct probe_sections *titles = probe_sections_of(object->format);
	const char *const pairs[][2] = {{titles->loaded_records, titles->loaded_names},
	                                {titles->records, titles->names}};
	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		const struct object_section *records =
			object_find_section(object, pairs[i][0], NULL);
		const struct object_section *names = object_find_section(object, pairs[i][1], NULL);
		if (records && names && records->bytes.size &&
		    !is_blank(records->bytes.data, records->bytes.size))
			return read_records(list, object, records, names, err) ||
			       error_in_file(err, path);
	}
	return probes_from_dwarf(list, path, false, err) || error_in_file(err, path);
}
