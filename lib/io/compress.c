#include "io/compress.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#define DEFLATE_BEST_RATIO 1032
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define GUNZIP_STEP (64 * KIB)

bool compress_size_is_plausible(uint64_t packed_size, uint64_t plain_size)
{
	return plain_size <= INFLATE_LIMIT && plain_size / DEFLATE_BEST_RATIO <= packed_size;
}

static void free_decompressor(void *state)
{
	libdeflate_free_decompressor(state);
}

bool inflater_run(struct inflater *inflater, struct span packed, char *plain, size_t plain_size)
{
	if (!inflater->state) {
		inflater->state = libdeflate_alloc_decompressor();
		if (!inflater->state)
			memory_exhausted();
		memory_guard(free_decompressor, inflater->state);
	}
	return libdeflate_zlib_decompress(inflater->state, packed.data, packed.size, plain,
	                                  plain_size, NULL) == LIBDEFLATE_SUCCESS;
}

void inflater_free(struct inflater *inflater)
{
	memory_unguard(inflater->state);
	free_decompressor(inflater->state);
	inflater->state = NULL;
}

void compress_deflate(struct span plain, struct buffer *out)
{
	uLongf bound = compressBound(plain.size), size = bound;
	Bytef *packed = (Bytef *)buffer_extend(out, bound);
	if (compress2(packed, &size, (const Bytef *)plain.data, plain.size, Z_BEST_COMPRESSION) !=
	    Z_OK)
		memory_exhausted();
	out->size -= bound - size;
}

bool compress_is_gzip(struct span bytes)
{
	return span_starts_with(bytes, span_of("\x1f\x8b\x08"));
}

static int gunzip_step(z_stream *stream, struct span *rest, struct buffer *out)
{
	uInt offered = (uInt)MIN(rest->size, MIB);
	stream->next_in = (const Bytef *)rest->data;
	stream->avail_in = offered;
	stream->next_out = (Bytef *)buffer_extend(out, GUNZIP_STEP);
	stream->avail_out = GUNZIP_STEP;
	int status = inflate(stream, Z_NO_FLUSH);
	out->size -= stream->avail_out;
	*rest = span_from(*rest, offered - stream->avail_in);
	if (status == Z_MEM_ERROR)
		memory_exhausted();
	if (status != Z_STREAM_END)
		return status;
	while (rest->size && !rest->data[0]) // Padding to a block, which gzip allows too.
		*rest = span_from(*rest, 1);
	return rest->size ? inflateReset(stream) : Z_STREAM_END;
}

static void end_inflating(void *stream)
{
	inflateEnd(stream);
}

bool compress_gunzip(struct span packed, uint64_t enough, struct buffer *out, struct error *err)
{
	z_stream stream = {0};
	if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
		memory_exhausted();
	memory_guard(end_inflating, &stream);
	struct span rest = packed;
	int status = Z_OK;
	while (status == Z_OK && out->size < enough && out->size <= INFLATE_LIMIT)
		status = gunzip_step(&stream, &rest, out);
	if (out->size > INFLATE_LIMIT)
		error_set(err, ERROR_UNSUPPORTED, "the gzip data inflates past the limit of %d GiB",
		          (int)(INFLATE_LIMIT >> 30));
	else if (status == Z_BUF_ERROR)
		error_at_offset(err, packed.size, "truncated inside the gzip data");
	else if (status != Z_OK && status != Z_STREAM_END)
		error_at_offset(err, packed.size - rest.size, "damaged gzip data (%s)",
		                stream.msg ? stream.msg : "unknown cause");
	memory_unguard(&stream);
	end_inflating(&stream);
	return !err->code;
}
