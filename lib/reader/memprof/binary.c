#include "reader/memprof/memprof.h"

#include "base/buffer.h"
#include "format/memprof/memprof.h"
#include "os/os.h"

struct memprof_binary {
	const char *path;
	os_mutex lock;
	struct elf_file elf;
	struct memprof_dwarf *dwarf;
	struct error failure;            // Why it cannot be used.
	VECTOR(struct code_place) known; // With the binary's own addresses.
	struct table known_index;
	struct arena arena;
};

struct memprof_binary *memprof_binary_new(const char *path)
{
	struct memprof_binary *binary = memory_zeroed(1, sizeof *binary);
	binary->path = path;
	binary->lock = OS_MUTEX_INIT;
	return binary;
}

void memprof_binary_free(struct memprof_binary *binary)
{
	if (!binary)
		return;
	memprof_dwarf_free(binary->dwarf);
	elf_file_close(&binary->elf);
	vector_free(&binary->known);
	table_free(&binary->known_index);
	arena_free(&binary->arena);
	memory_free(binary);
}

static bool open_once(struct memprof_binary *binary, struct error *err)
{
	if (!binary->dwarf && !binary->failure.code &&
	    elf_file_open(&binary->elf, binary->path, &binary->failure))
		binary->dwarf = memprof_dwarf_new(&binary->elf, &binary->failure);
	return binary->dwarf || error_copy(err, &binary->failure);
}

// Where the binary's code lay in the process, and where it lies in the file.
struct placement {
	uint64_t start, end, address;
};

static bool find_placement(const struct elf_file *elf, const struct memprof_file *file,
                           struct placement *placement, struct error *err)
{
	size_t code_segments = elf_file_code_segments(elf, &placement->address), matches = 0;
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

static bool look_up(struct memprof_binary *binary, uint64_t address, struct code_place *place,
                    struct error *err)
{
	uint32_t index = table_get(&binary->known_index, address);
	if (index == TABLE_ABSENT) {
		CLEANUP(vector_free) named_frame_list frames = {0};
		if (!memprof_dwarf_frames(binary->dwarf, address, &frames, err))
			return false;
		index = (uint32_t)binary->known.count;
		table_add(&binary->known_index, address, index);
		*vector_push(&binary->known) =
			(struct code_place){address,
		                            arena_copy(&binary->arena, frames.items, frames.count,
		                                       sizeof *frames.items),
		                            frames.count};
	}
	place->frames = binary->known.items[index].frames;
	place->num_frames = binary->known.items[index].num_frames;
	return true;
}

static bool resolve(struct memprof_binary *binary, const struct memprof_file *file,
                    struct code_place *places, size_t count, struct error *err)
{
	struct placement code = {0};
	if (!open_once(binary, err) || !find_placement(&binary->elf, file, &code, err))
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
	if (!binary->path)
		return ask_for_binary(file, err);
	struct error cause = {0};
	os_mutex_lock(&binary->lock);
	bool ok = resolve(binary, file, places, count, &cause), is_usable = binary->dwarf;
	os_mutex_unlock(&binary->lock);
	if (ok)
		return true;
	CLEANUP(buffer_free) struct buffer wanted = {0};
	describe_wanted(file, &wanted);
	// A binary that can serve no input is the request's fault, and no failure mode excuses it.
	return error_set(err, is_usable ? cause.code : ERROR_USAGE,
	                 "--profiled-binary must be %s; %s does not serve: %s",
	                 buffer_string(&wanted), binary->path, cause.cause);
}

bool memprof_binary_name_all(struct memprof_binary *binary, struct memprof_profile *profile,
                             struct error *err)
{
	if (!binary->path)
		return true;
	os_mutex_lock(&binary->lock);
	bool ok = open_once(binary, err) && memprof_dwarf_name_all(binary->dwarf, profile, err);
	os_mutex_unlock(&binary->lock);
	return ok || error_in_file(err, binary->path);
}
