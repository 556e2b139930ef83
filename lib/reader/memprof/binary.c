#include "reader/memprof/memprof.h"

#include "base/buffer.h"
#include "format/memprof/memprof.h"
#include "hash/md5.h"
#include "io/path.h"
#include "object/symbolizer.h"
#include "os/os.h"

struct memprof_binary {
	struct binary_source source;
	os_mutex lock;
	struct symbolizer *symbolizer;
	struct error failure;            // Why it cannot be used.
	VECTOR(struct code_place) known; // With the binary's own addresses.
	struct table known_index;
	struct arena arena;
};

struct memprof_binary *memprof_binary_new(const struct binary_source *source)
{
	struct memprof_binary *binary = memory_zeroed(1, sizeof *binary);
	binary->source = *source;
	binary->lock = OS_MUTEX_INIT;
	return binary;
}

void memprof_binary_free(struct memprof_binary *binary)
{
	if (!binary)
		return;
	symbolizer_free(binary->symbolizer);
	vector_free(&binary->known);
	table_free(&binary->known_index);
	arena_free(&binary->arena);
	memory_free(binary);
}

static bool open_once(struct memprof_binary *binary, struct error *err)
{
	if (!binary->symbolizer && !binary->failure.code)
		binary->symbolizer = symbolizer_open(&binary->source, &binary->failure);
	return binary->symbolizer || error_copy(err, &binary->failure);
}

// Where the binary's code lay in the process, and where it lies in the file.
struct placement {
	uint64_t start, end, address;
};

static bool find_placement(const struct elf_file *elf, const struct memprof_file *file,
                           struct placement *placement, struct error *err)
{
	size_t code_segments = elf->code.count, matches = 0;
	placement->address = code_segments ? elf->code.items->address : 0;
	if (!memprof_raw_version(file->version)->has_build_ids)
		return !elf->is_position_independent ||
		       error_set(err, ERROR_INCOMPATIBLE,
		                 "a dump of this age does not say where it was loaded, so it must "
		                 "be linked with -no-pie");
	if (!elf->build_id.size)
		return error_set(
			err, ERROR_INCOMPATIBLE,
			"it has no build id; link it with -Wl,--build-id and run it again");
	for (size_t i = 0; i < file->num_segments; i++) {
		if (span_equal(file->segments[i].build_id, elf->build_id)) {
			placement->start = file->segments[i].start;
			placement->end = file->segments[i].end;
			matches++;
		}
	}
	CLEANUP(buffer_free) struct buffer id = {0};
	buffer_put_hex(&id, elf->build_id);
	if (!matches)
		return error_set(err, ERROR_INCOMPATIBLE, "its build id is %.64s",
		                 buffer_string(&id));
	if (code_segments != 1 || matches != 1)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"it must have exactly one executable segment, but has %zu, and %zu "
			"in the dump",
			code_segments, matches);
	return true;
}

static struct memprof_name name_of(const struct code_function *function)
{
	struct span name = memprof_canonical_name(function->name);
	return (struct memprof_name){
		md5_name(name),
		name,
		{span_of(function->file ? function->file : ""), function->first_line}};
}

static bool is_in_runtime(const struct code_spot *spot)
{
	const char *name = spot->file ? path_file_name(spot->file) : "";
	return !strcmp(name, "memprof_malloc_linux.cpp") ||
	       !strcmp(name, "memprof_interceptors.cpp") || !strcmp(name, "memprof_new_delete.cpp");
}

static struct code_place place_of(const struct code_spot *spot, struct arena *arena)
{
	size_t count = spot->num_frames;
	if (!count || !spot->frames->function->name.size || is_in_runtime(spot))
		return (struct code_place){0};
	struct named_frame *frames = ARENA_ARRAY(arena, struct named_frame, count);
	struct memprof_name *names = ARENA_ARRAY(arena, struct memprof_name, count);
	for (size_t i = 0; i < count; i++) {
		const struct code_frame *frame = &spot->frames[i];
		names[i] = name_of(frame->function);
		frames[i] = (struct named_frame){{names[i].guid, frame->line - names[i].start.line,
		                                  frame->column, i + 1 < count},
		                                 &names[i]};
	}
	return (struct code_place){.frames = frames, .num_frames = count};
}

static bool look_up(struct memprof_binary *binary, uint64_t address, struct code_place *place,
                    struct error *err)
{
	uint32_t index = table_get(&binary->known_index, address);
	if (index == TABLE_ABSENT) {
		const struct code_spot *spot = symbolizer_look_up(binary->symbolizer, address, err);
		if (!spot)
			return false;
		index = (uint32_t)binary->known.count;
		table_add(&binary->known_index, address, index);
		*vector_push(&binary->known) = place_of(spot, &binary->arena);
	}
	place->frames = binary->known.items[index].frames;
	place->num_frames = binary->known.items[index].num_frames;
	return true;
}

static bool resolve(struct memprof_binary *binary, const struct memprof_file *file,
                    struct code_place *places, size_t count, struct error *err)
{
	struct placement code = {0};
	if (!open_once(binary, err) ||
	    !find_placement(symbolizer_file(binary->symbolizer), file, &code, err))
		return false;
	bool found_any = false;
	for (size_t i = 0; i < count; i++) {
		uint64_t address = places[i].address;
		if (address > code.start && address <= code.end)
			address = address - code.start + code.address;
		if (!look_up(binary, address, &places[i], err))
			return false;
		found_any |= places[i].num_frames != 0;
	}
	return found_any || !count ||
	       error_set(
		       err, ERROR_INCOMPATIBLE,
		       "its debug info covers none of the call stacks; build it with -gmlt or -g");
}

// The first segment is the program's.
static void describe_wanted(const struct memprof_file *file, struct buffer *out)
{
	buffer_put_string(out, "the unstripped program that wrote this dump");
	if (file->num_segments && file->segments[0].build_id.size) {
		buffer_put_string(out, ", with build id ");
		buffer_put_hex(out, file->segments[0].build_id);
	}
}

static bool ask_for_binary(const struct memprof_file *file, struct error *err)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	describe_wanted(file, &text);
	const char *lead = "; its libraries have ";
	for (size_t i = 1; i < file->num_segments; i++) {
		struct span id = file->segments[i].build_id;
		if (!id.size)
			continue;
		buffer_put_string(&text, lead);
		lead = ", ";
		if (text.size + 2 * id.size > sizeof err->cause * 3 / 4) {
			buffer_put_string(&text, "...");
			break;
		}
		buffer_put_hex(&text, id);
	}
	return error_set(err, ERROR_USAGE, "a raw MemProf file needs --profiled-binary=FILE: %s",
	                 buffer_string(&text));
}

bool memprof_binary_resolve(struct memprof_binary *binary, const struct memprof_file *file,
                            struct code_place *places, size_t count, struct error *err)
{
	if (!binary->source.path)
		return ask_for_binary(file, err);
	struct error cause = {0};
	os_mutex_lock(&binary->lock);
	bool ok = resolve(binary, file, places, count, &cause), is_usable = binary->symbolizer;
	os_mutex_unlock(&binary->lock);
	if (ok)
		return true;
	CLEANUP(buffer_free) struct buffer wanted = {0};
	describe_wanted(file, &wanted);
	// A binary that can serve no input is the request's fault, and no failure mode excuses it.
	return error_set(err, is_usable ? cause.code : ERROR_USAGE,
	                 "--profiled-binary must be %s; %s does not serve: %s",
	                 buffer_string(&wanted), binary->source.path, cause.cause);
}

static void name_function(void *profile, const struct code_function *function)
{
	memprof_set_name(profile, name_of(function));
}

bool memprof_binary_name_all(struct memprof_binary *binary, struct memprof_profile *profile,
                             struct error *err)
{
	if (!binary->source.path)
		return true;
	os_mutex_lock(&binary->lock);
	bool ok = open_once(binary, err) &&
	          symbolizer_each_function(binary->symbolizer, name_function, profile, err);
	os_mutex_unlock(&binary->lock);
	return ok || error_in_file(err, binary->source.path);
}
