#include "reader/memprof/memprof.h"

#include "format/encoding.h"
#include "reader/memprof/internal.h"

bool memprof_is_all_of(struct span bytes)
{
	return detect_kind(detect_encoding(bytes)) == KIND_MEMPROF;
}

bool memprof_read(struct span bytes, uint64_t section, struct memprof_binary *binary,
                  struct memprof_file *file, struct error *err)
{
	if (section)
		return memprof_section_read(bytes, section, file, err);
	if (detect_encoding(bytes) == ENCODING_MEMPROF_RAW)
		return memprof_raw_read(bytes, binary, file, err);
	return memprof_yaml_read(bytes, file, err);
}
