#include "reader/sample/sample.h"

#include "reader/detect.h"
#include "reader/sample/internal.h"

static bool read_encoding(const struct input *in, struct pool *pool, struct sample_file *file,
                          struct error *err)
{
	switch (detect_encoding(in->bytes)) {
	case ENCODING_SAMPLE_TEXT:
	case ENCODING_OTHER_TEXT:
	case ENCODING_INSTR_TEXT: // Any text, so that a bad first line is reported as such.
		return sample_read_text(in, pool, file, err);
	case ENCODING_SAMPLE_BINARY:
		return sample_read_binary(in->bytes, false, file, err);
	case ENCODING_SAMPLE_COMPACT:
		return sample_read_binary(in->bytes, true, file, err);
	case ENCODING_SAMPLE_EXTENSIBLE:
		return sample_read_extensible(in->bytes, file, err);
	case ENCODING_SAMPLE_GCC:
		return sample_read_gcc(in->bytes, file, err);
	default:
		return detect_refuse(in->bytes, KIND_SAMPLE, err);
	}
}

bool sample_read(const struct input *in, struct pool *pool, struct sample_file *file,
                 struct error *err)
{
	if (!read_encoding(in, pool, file, err))
		return error_in_file(err, in->path);
	file->facts.kind = KIND_SAMPLE;
	file->facts.version = (uint32_t)file->format.version;
	file->facts.functions = file->profile.roots.count;
	return true;
}
