#include "io/compress.h"

#include <libdeflate.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define DEFLATE_BEST_RATIO 1032
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define UNPACK_STEP (64 * KIB)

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
	uLong plain_size = (uLong)plain.size; // It has 32 bits on Windows.
	if (plain.size > ULONG_MAX / 2)
		memory_exhausted();
	uLongf bound = compressBound(plain_size), size = bound;
	Bytef *packed = (Bytef *)buffer_extend(out, bound);
	if (compress2(packed, &size, (const Bytef *)plain.data, plain_size, Z_BEST_COMPRESSION) !=
	    Z_OK)
		memory_exhausted();
	out->size -= bound - size;
}

void compress_gzip(struct span plain, struct buffer *out)
{
	size_t bound = libdeflate_gzip_compress_bound(NULL, plain.size);
	char *packed = buffer_extend(out, bound);
	struct libdeflate_compressor *state = libdeflate_alloc_compressor(1);
	if (!state)
		memory_exhausted();
	out->size -= bound - libdeflate_gzip_compress(state, plain.data, plain.size, packed, bound);
	libdeflate_free_compressor(state);
}

static int gunzip_step(z_stream *stream, struct span *rest, struct buffer *out)
{
	uInt offered = (uInt)MIN(rest->size, MIB);
	stream->next_in = (const Bytef *)rest->data;
	stream->avail_in = offered;
	stream->next_out = (Bytef *)buffer_extend(out, UNPACK_STEP);
	stream->avail_out = UNPACK_STEP;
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

static void gunzip(struct span packed, uint64_t enough, struct buffer *out, struct error *err)
{
	z_stream stream = {0};
	if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
		memory_exhausted();
	memory_guard(end_inflating, &stream);
	struct span rest = packed;
	int status = Z_OK;
	while (status == Z_OK && out->size < enough)
		status = gunzip_step(&stream, &rest, out);
	if (status == Z_BUF_ERROR)
		error_at_offset(err, packed.size, "truncated inside the gzip data");
	else if (status != Z_OK && status != Z_STREAM_END)
		error_at_offset(err, packed.size - rest.size, "damaged gzip data (%s)",
		                stream.msg ? stream.msg : "unknown cause");
	memory_unguard(&stream);
	end_inflating(&stream);
}

static void free_zstd(void *stream)
{
	ZSTD_freeDCtx(stream);
}

static void unzstd(struct span packed, uint64_t enough, struct buffer *out, struct error *err)
{
	ZSTD_DCtx *stream = ZSTD_createDCtx();
	if (!stream)
		memory_exhausted();
	memory_guard(free_zstd, stream);
	// `zstd --long` needs a larger window than is allowed by default.
	ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax,
	                       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	ZSTD_inBuffer in = {packed.data, packed.size};
	for (size_t status = 1; (status || in.pos < in.size) && out->size < enough && !err->code;) {
		ZSTD_outBuffer step = {buffer_extend(out, UNPACK_STEP), UNPACK_STEP};
		status = ZSTD_decompressStream(stream, &step, &in);
		out->size -= step.size - step.pos;
		if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
			memory_exhausted();
		if (ZSTD_isError(status))
			error_at_offset(err, in.pos, "damaged zstd data (%s)",
			                ZSTD_getErrorName(status));
		else if (status && in.pos == in.size && step.pos < step.size)
			error_at_offset(err, packed.size, "truncated inside the zstd data");
	}
	memory_unguard(stream);
	free_zstd(stream);
}

static bool is_gzip(struct span bytes)
{
	return span_starts_with(bytes, span_of("\x1f\x8b\x08"));
}

const char *compress_format_of(struct span bytes)
{
	uint32_t magic = bytes.size >= 4 ? load_u32(bytes.data, HOST_IS_BIG_ENDIAN) : 0;
	// pzstd starts with a frame that is to be skipped.
	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return "zstd data";
	return is_gzip(bytes) ? "gzip data" : NULL;
}

bool compress_unpack(struct span packed, uint64_t enough, struct buffer *out, struct error *err)
{
	(is_gzip(packed) ? gunzip : unzstd)(packed, MIN(enough, INFLATE_LIMIT + 1), out, err);
	if (out->size > INFLATE_LIMIT)
		error_set(err, ERROR_UNSUPPORTED, "the %s inflates past the limit of %d GiB",
		          compress_format_of(packed), (int)(INFLATE_LIMIT >> 30));
	return !err->code;
}
