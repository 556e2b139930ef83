#include "writer/instr/instr.h"

#include "format/instr/instr.h"
#include "io/compress.h"

void instr_name_list_write(const struct span *names, size_t count, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer plain = {0};
	CLEANUP(buffer_free) struct buffer packed = {0};
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_put_char(&plain, NAME_LIST_SEPARATOR);
		buffer_put_span(&plain, names[i]);
	}
	size_t start = out->size;
	buffer_put_u64(out, 0);
	if (!plain.size)
		return;
	compress_deflate(buffer_span(&plain), &packed);
	buffer_put_uleb(out, plain.size);
	buffer_put_uleb(out, packed.size);
	buffer_put_span(out, buffer_span(&packed));
	buffer_patch_u64(out, start, out->size - start - 8);
	buffer_put_repeated(out, 0, padding_to_8(out->size - start));
}
