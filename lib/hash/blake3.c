#include "hash/blake3.h"

#define BLOCK_SIZE ((size_t)64)
#define CHUNK_SIZE ((size_t)1024)
#define ROUNDS 7

enum { CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8 };

static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static inline uint32_t rotate_right(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static inline void mix(uint32_t v[16], size_t a, size_t b, size_t c, size_t d, const uint32_t *m)
{
	v[a] += v[b] + m[0];
	v[d] = rotate_right(v[d] ^ v[a], 16);
	v[c] += v[d];
	v[b] = rotate_right(v[b] ^ v[c], 12);
	v[a] += v[b] + m[1];
	v[d] = rotate_right(v[d] ^ v[a], 8);
	v[c] += v[d];
	v[b] = rotate_right(v[b] ^ v[c], 7);
}

// It scrambles the block.
static void compress(uint32_t chain[8], uint32_t block[16], uint64_t counter, uint32_t size,
                     uint32_t flags)
{
	static const uint8_t permutation[16] = {2, 6,  3,  10, 7, 0,  4,  13,
	                                        1, 11, 12, 5,  9, 14, 15, 8};
	uint32_t v[16] = {[12] = (uint32_t)counter, (uint32_t)(counter >> 32), size, flags};
	memcpy(v, chain, 8 * sizeof *v);
	memcpy(v + 8, initial, 4 * sizeof *v);
	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < 4; i++)
			mix(v, i, 4 + i, 8 + i, 12 + i, block + 2 * i);
		for (size_t i = 0; i < 4; i++)
			mix(v, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4,
			    block + 8 + 2 * i);
		uint32_t old[16];
		memcpy(old, block, sizeof old);
		for (size_t i = 0; i < 16; i++)
			block[i] = old[permutation[i]];
	}
	for (size_t i = 0; i < 8; i++)
		chain[i] = v[i] ^ v[i + 8];
}

static void hash_chunk(struct span bytes, uint64_t index, uint32_t last_flags, uint32_t chain[8])
{
	uint32_t flags = CHUNK_START;
	do {
		uint32_t block[16] = {0};
		size_t size = MIN(bytes.size, BLOCK_SIZE);
		if (size)
			memcpy(block, bytes.data, size);
		for (size_t i = 0; i < 16; i++)
			block[i] = load_u32(&block[i], HOST_IS_BIG_ENDIAN);
		if (size == bytes.size)
			flags |= CHUNK_END | last_flags;
		compress(chain, block, index, (uint32_t)size, flags);
		flags = 0;
		bytes = size ? span_from(bytes, size) : bytes;
	} while (bytes.size);
}

// The left subtree takes the largest power of two of chunks that leaves something for the right.
static void hash_tree(struct span bytes, uint64_t first_chunk, uint32_t flags, uint32_t chain[8])
{
	memcpy(chain, initial, sizeof initial);
	if (bytes.size <= CHUNK_SIZE) {
		hash_chunk(bytes, first_chunk, flags, chain);
		return;
	}
	size_t left = CHUNK_SIZE;
	while (left < bytes.size - left)
		left *= 2;
	uint32_t children[16];
	hash_tree((struct span){bytes.data, left}, first_chunk, 0, children);
	hash_tree(span_from(bytes, left), first_chunk + left / CHUNK_SIZE, 0, children + 8);
	compress(chain, children, 0, BLOCK_SIZE, PARENT | flags);
}

uint64_t blake3_id(struct span bytes)
{
	uint32_t chain[8];
	hash_tree(bytes, 0, ROOT, chain);
	return (uint64_t)chain[1] << 32 | chain[0];
}
