#include "hash/md5.h"

#include <md5.h>
#ifdef __x86_64__
#include <immintrin.h>
#elif CPU_HAS_NEON
#include <arm_neon.h>
#endif

#define BLOCK ((size_t)64)
// Lanes in a vector. With more than 8, the state would not fit in NEON's registers.
#define WIDTH ((size_t)(CPU_HAS_NEON ? 8 : 16))
// Each step waits for the one before, so independent vectors fill the gaps.
#define GROUPS ((size_t)2)
#define LANES (WIDTH * GROUPS)
// One for names of 1 block, one for 2, and so on; the last takes the rest.
#define BATCHES ((size_t)8)
#define INLINE static inline __attribute__((always_inline))

typedef uint32_t words __attribute__((vector_size(4 * WIDTH)));

// floor(2^32 * |sin(i + 1)|), as RFC 1321 defines them.
static const uint32_t sines[64] = {
	0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
	0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
	0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
	0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
	0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
	0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
	0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
	0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
	0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
	0xeb86d391,
};
static const uint32_t initial_state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
static const struct {
	uint8_t first_word, word_stride, rotations[4];
} rounds[4] = {
	{0, 1, {7, 12, 17, 22}},
	{1, 5, {5, 9, 14, 20}},
	{5, 3, {4, 11, 16, 23}},
	{0, 7, {6, 10, 15, 21}},
};

// Names that are hashed side by side, one in each lane.
struct batch {
	struct span names[LANES];
	size_t indexes[LANES], count;
};

// Fills message with one block of each of WIDTH names, padded but for the length.
typedef void block_loader(const struct span *names, size_t offset, words *message);

void md5_whole(struct span text, uint8_t digest[MD5_BYTES])
{
	MD5_CTX context;
	MD5Init(&context);
	if (text.size)
		MD5Update(&context, (const uint8_t *)text.data, text.size);
	MD5Final(digest, &context);
}

uint64_t md5_name(struct span name)
{
	uint8_t digest[MD5_BYTES];
	md5_whole(name, digest);
	return load_u64(digest, HOST_IS_BIG_ENDIAN);
}

// The state and the message of the names that one vector holds.
struct group {
	words state[4], message[16];
	words last_blocks, low_bits, high_bits; // The length in bits ends the last block.
};

INLINE void compress(struct group *groups, words v[GROUPS][4])
{
#ifndef __SANITIZE_ADDRESS__ // GCC takes minutes to instrument the unrolled steps.
#pragma GCC unroll 64
#endif
	for (uint32_t step = 0; step < 64; step++) {
		uint32_t round = step / 16, by = rounds[round].rotations[step % 4];
		uint32_t word = (rounds[round].first_word + rounds[round].word_stride * step) % 16;
#pragma GCC unroll 4
		for (size_t g = 0; g < GROUPS; g++) {
			words b = v[g][(65 - step) % 4], c = v[g][(66 - step) % 4],
			      d = v[g][(67 - step) % 4];
			words sum = v[g][(64 - step) % 4] + groups[g].message[word] + sines[step];
			if (round == 0)
				sum += d ^ (b & (c ^ d));
			else if (round == 1)
				sum += c ^ (d & (b ^ c));
			else if (round == 2)
				sum += b ^ (c ^ d);
			else
				sum += c ^ (b | ~d);
			v[g][(64 - step) % 4] = b + (sum << by | sum >> (32 - by));
		}
	}
}

// The padding takes a byte, and the length 8 more.
static inline size_t last_block(struct span name)
{
	return (name.size + 8) / BLOCK;
}

// A lane whose name has ended runs on, but no longer changes its state.
INLINE void hash_block(struct group *groups, const struct span *names, uint32_t block,
                       block_loader *load)
{
	for (size_t g = 0; g < GROUPS; g++) {
		load(names + g * WIDTH, block * BLOCK, groups[g].message);
		words is_last = 0 - ((groups[g].last_blocks - block - 1) >> 31);
		groups[g].message[14] |= groups[g].low_bits & is_last;
		groups[g].message[15] |= groups[g].high_bits & is_last;
	}
	words v[GROUPS][4];
#pragma GCC unroll 16
	for (size_t i = 0; i < 4 * GROUPS; i++)
		v[i / 4][i % 4] = groups[i / 4].state[i % 4];
	compress(groups, v);
#pragma GCC unroll 16
	for (size_t i = 0; i < 4 * GROUPS; i++) {
		words goes_on = ((groups[i / 4].last_blocks - block) >> 31) - 1;
		groups[i / 4].state[i % 4] += v[i / 4][i % 4] & goes_on;
	}
}

INLINE void hash_batch(const struct batch *batch, uint64_t *hashes, block_loader *load)
{
	struct group groups[GROUPS];
	size_t longest = 0;
	for (size_t i = 0; i < LANES; i++) {
		struct group *group = &groups[i / WIDTH];
		group->last_blocks[i % WIDTH] = (uint32_t)last_block(batch->names[i]);
		group->low_bits[i % WIDTH] = (uint32_t)(batch->names[i].size << 3);
		group->high_bits[i % WIDTH] = (uint32_t)(batch->names[i].size >> 29);
		longest = MAX(longest, last_block(batch->names[i]));
	}
	for (size_t i = 0; i < 4 * GROUPS; i++)
		groups[i / 4].state[i % 4] = (words){0} + initial_state[i % 4];
	for (uint32_t block = 0; block <= longest; block++)
		hash_block(groups, batch->names, block, load);
	for (size_t i = 0; i < batch->count; i++) {
		const words *state = groups[i / WIDTH].state;
		hashes[batch->indexes[i]] =
			(uint64_t)state[1][i % WIDTH] << 32 | state[0][i % WIDTH];
	}
}

// The block where it lies if the name fills it, or else a padded copy in room.
static inline const uint8_t *block_at(struct span name, size_t offset, uint8_t *room)
{
	if (name.size >= offset + BLOCK)
		return (const uint8_t *)name.data + offset;
	memset(room, 0, BLOCK);
	if (name.size > offset)
		memcpy(room, name.data + offset, name.size - offset);
	if (name.size >= offset)
		room[name.size - offset] = 0x80;
	return room;
}

INLINE void load_portable(const struct span *names, size_t offset, words *message)
{
	for (size_t i = 0; i < WIDTH; i++) {
		uint8_t room[BLOCK];
		const uint8_t *block = block_at(names[i], offset, room);
		for (size_t word = 0; word < 16; word++)
			message[word][i] = load_u32(block + 4 * word, HOST_IS_BIG_ENDIAN);
	}
}

static void hash_portable(const struct batch *batch, uint64_t *hashes)
{
	hash_batch(batch, hashes, load_portable);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw")))

// Transposes four words of eight blocks at a time.
AVX2 INLINE void load_avx2(const struct span *names, size_t offset, words *message)
{
	uint8_t rooms[WIDTH][BLOCK];
	const uint8_t *blocks[WIDTH];
	for (size_t i = 0; i < WIDTH; i++)
		blocks[i] = block_at(names[i], offset, rooms[i]);
	for (size_t half = 0; half < 2; half++) {
		for (size_t word = 0; word < 16; word += 4) {
			__m256i rows[4], *out = (__m256i *)&message[word] + half;
#pragma GCC unroll 4
			for (size_t i = 0; i < 4; i++)
				rows[i] = _mm256_loadu2_m128i(
					(const void *)(blocks[8 * half + i + 4] + 4 * word),
					(const void *)(blocks[8 * half + i] + 4 * word));
			__m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
			__m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
			__m256i high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
			__m256i high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
			out[0] = _mm256_unpacklo_epi64(low01, low23);
			out[2] = _mm256_unpackhi_epi64(low01, low23);
			out[4] = _mm256_unpacklo_epi64(high01, high23);
			out[6] = _mm256_unpackhi_epi64(high01, high23);
		}
	}
}

AVX2 static void hash_avx2(const struct batch *batch, uint64_t *hashes)
{
	hash_batch(batch, hashes, load_avx2);
}

// A masked load reads no byte past the name, so its end needs no copy.
AVX512 INLINE __m512i load_block(struct span name, size_t offset)
{
	size_t start = MIN(offset, name.size), left = name.size - start;
	uint64_t end = (uint64_t)(left < BLOCK) << left % BLOCK;
	__m512i padding = _mm512_maskz_set1_epi8(end & -(uint64_t)(start == offset), -128);
	return _mm512_mask_loadu_epi8(padding, end - 1, name.data + start);
}

// Transposes within the 128-bit quarters first, and then the quarters themselves.
AVX512 INLINE void load_avx512(const struct span *names, size_t offset, words *message)
{
	__m512i columns[4][4];
#pragma GCC unroll 4
	for (size_t i = 0; i < 4; i++) {
		__m512i rows[4];
#pragma GCC unroll 4
		for (size_t k = 0; k < 4; k++)
			rows[k] = load_block(names[4 * i + k], offset);
		__m512i low01 = _mm512_unpacklo_epi32(rows[0], rows[1]);
		__m512i low23 = _mm512_unpacklo_epi32(rows[2], rows[3]);
		__m512i high01 = _mm512_unpackhi_epi32(rows[0], rows[1]);
		__m512i high23 = _mm512_unpackhi_epi32(rows[2], rows[3]);
		columns[0][i] = _mm512_unpacklo_epi64(low01, low23);
		columns[1][i] = _mm512_unpackhi_epi64(low01, low23);
		columns[2][i] = _mm512_unpacklo_epi64(high01, high23);
		columns[3][i] = _mm512_unpackhi_epi64(high01, high23);
	}
#pragma GCC unroll 4
	for (size_t word = 0; word < 4; word++) {
		__m512i even01 = _mm512_shuffle_i32x4(columns[word][0], columns[word][1], 0x88);
		__m512i even23 = _mm512_shuffle_i32x4(columns[word][2], columns[word][3], 0x88);
		__m512i odd01 = _mm512_shuffle_i32x4(columns[word][0], columns[word][1], 0xdd);
		__m512i odd23 = _mm512_shuffle_i32x4(columns[word][2], columns[word][3], 0xdd);
		message[word] = (words)_mm512_shuffle_i32x4(even01, even23, 0x88);
		message[word + 4] = (words)_mm512_shuffle_i32x4(odd01, odd23, 0x88);
		message[word + 8] = (words)_mm512_shuffle_i32x4(even01, even23, 0xdd);
		message[word + 12] = (words)_mm512_shuffle_i32x4(odd01, odd23, 0xdd);
	}
}

AVX512 static void hash_avx512(const struct batch *batch, uint64_t *hashes)
{
	hash_batch(batch, hashes, load_avx512);
}
#elif CPU_HAS_NEON
// Transposes four words of four blocks at a time.
INLINE void load_neon(const struct span *names, size_t offset, words *message)
{
	for (size_t first = 0; first < WIDTH; first += 4) {
		uint8_t rooms[4][BLOCK];
		const uint8_t *blocks[4];
		for (size_t i = 0; i < 4; i++)
			blocks[i] = block_at(names[first + i], offset, rooms[i]);
		for (size_t word = 0; word < 16; word += 4) {
			uint32x4_t rows[4];
#pragma GCC unroll 4
			for (size_t i = 0; i < 4; i++)
				rows[i] = vreinterpretq_u32_u8(vld1q_u8(blocks[i] + 4 * word));
			uint32x4x2_t even = vzipq_u32(rows[0], rows[2]);
			uint32x4x2_t odd = vzipq_u32(rows[1], rows[3]);
#pragma GCC unroll 2
			for (size_t half = 0; half < 2; half++) {
				uint32x4x2_t columns = vzipq_u32(even.val[half], odd.val[half]);
				words *pair = &message[word + 2 * half];
				vst1q_u32((uint32_t *)&pair[0] + first, columns.val[0]);
				vst1q_u32((uint32_t *)&pair[1] + first, columns.val[1]);
			}
		}
	}
}

static void hash_neon(const struct batch *batch, uint64_t *hashes)
{
	hash_batch(batch, hashes, load_neon);
}
#endif

static void (*const methods[])(const struct batch *, uint64_t *) = {
	[MD5_PORTABLE] = hash_portable,
#ifdef __x86_64__
	[MD5_AVX2] = hash_avx2,
	[MD5_AVX512] = hash_avx512,
#elif CPU_HAS_NEON
	[MD5_NEON] = hash_neon,
#endif
};

enum md5_method md5_best_method(void)
{
	if (CPU_HAS_NEON)
		return MD5_NEON;
	return cpu_has_avx512() ? MD5_AVX512 : cpu_has_avx2() ? MD5_AVX2 : MD5_PORTABLE;
}

static inline void add_name(enum md5_method method, struct batch *batch, struct span name,
                            size_t index, uint64_t *hashes)
{
	batch->names[batch->count] = name;
	batch->indexes[batch->count++] = index;
	if (batch->count < LANES)
		return;
	methods[method](batch, hashes);
	batch->count = 0;
}

void md5_names_by(enum md5_method method, const struct span *names, size_t count, uint64_t *hashes)
{
	struct batch batches[BATCHES], rest = {0};
	for (size_t i = 0; i < BATCHES; i++)
		batches[i].count = 0;
	for (size_t i = 0; i < count; i++)
		add_name(method, &batches[MIN(last_block(names[i]), BATCHES - 1)], names[i], i,
		         hashes);
	for (const struct batch *batch = batches; batch < batches + BATCHES; batch++)
		for (size_t i = 0; i < batch->count; i++)
			add_name(method, &rest, batch->names[i], batch->indexes[i], hashes);
	if (!rest.count)
		return;
	for (size_t i = rest.count; i < LANES; i++)
		rest.names[i] = span_of("");
	methods[method](&rest, hashes);
}

void md5_names(const struct span *names, size_t count, uint64_t *hashes)
{
	md5_names_by(md5_best_method(), names, count, hashes);
}
