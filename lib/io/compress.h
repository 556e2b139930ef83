// compress.h: zlib streams and gzip and zstd files.
#pragma once
#include "base/buffer.h"
#include "base/error.h"

// Stated limit: what one compressed file, name chunk or section may inflate to.
#define INFLATE_LIMIT (sizeof(size_t) > 4 ? UINT64_C(64) << 30 : UINT64_C(1) << 30)

// Whether packed bytes can inflate to plain_size at all. Ask before allocating.
bool compress_size_is_plausible(uint64_t packed_size, uint64_t plain_size);

// A zeroed inflater is ready. Keep one for many streams; it serves one thread.
struct inflater {
	struct libdeflate_decompressor *state;
};

// False unless packed is a sound zlib stream of exactly plain_size bytes.
bool inflater_run(struct inflater *inflater, struct span packed, char *plain, size_t plain_size);
void inflater_free(struct inflater *inflater);

// Appends a zlib stream. It is zlib's own at level 9, whose bytes LLVM's files hold.
void compress_deflate(struct span plain, struct buffer *out);

// Appends a gzip file, packed for speed.
void compress_gzip(struct span plain, struct buffer *out);

// "gzip data", "zstd data" or NULL.
const char *compress_format_of(struct span bytes);

// Appends the content of either, but stops without an error once out holds `enough` bytes.
bool compress_unpack(struct span packed, uint64_t enough, struct buffer *out, struct error *err);
