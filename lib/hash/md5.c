#include "hash/md5.h"

#include "base/cpu.h"
#include <md5.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define BLOCK 64
#define WIDTH 8  // Lanes in a vector.
#define GROUPS 2 // Each step waits for the one before, so independent vectors fill the gaps.
#define LANES ((size_t)WIDTH * GROUPS)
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

struct lane {
	size_t name, whole_blocks, tail_blocks;
	const uint8_t *next;
	uint8_t tail[2 * BLOCK]; // The last bytes of the name, the padding and the length.
};

struct hasher {
	words state[GROUPS][4], message[GROUPS][16];
	const uint8_t *blocks[LANES];
	struct lane lanes[LANES];
};

uint64_t md5_name(struct span name)
{
	MD5_CTX context;
	uint8_t digest[MD5_DIGEST_LENGTH];
	MD5Init(&context);
	if (name.size)
		MD5Update(&context, (const uint8_t *)name.data, name.size);
	MD5Final(digest, &context);
	return load_u64(digest, HOST_IS_BIG_ENDIAN);
}

INLINE void compress(struct hasher *h)
{
	words v[GROUPS][4];
	memcpy(v, h->state, sizeof v);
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
			words sum = v[g][(64 - step) % 4] + h->message[g][word] + sines[step];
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
	for (size_t g = 0; g < GROUPS; g++)
		for (size_t i = 0; i < 4; i++)
			h->state[g][i] += v[g][i];
}

INLINE void start_lane(struct hasher *h, size_t index, size_t name, struct span text)
{
	struct lane *lane = &h->lanes[index];
	size_t rest = text.size % BLOCK;
	lane->name = name;
	lane->whole_blocks = text.size / BLOCK;
	lane->tail_blocks = rest < BLOCK - 8 ? 1 : 2;
	lane->next = lane->whole_blocks ? (const uint8_t *)text.data : lane->tail;
	memset(lane->tail, 0, BLOCK);
	memset(lane->tail + BLOCK, 0, BLOCK);
	if (rest)
		memcpy(lane->tail, text.data + text.size - rest, rest);
	lane->tail[rest] = 0x80;
	store_u64(lane->tail + lane->tail_blocks * BLOCK - 8, (uint64_t)text.size * 8,
	          HOST_IS_BIG_ENDIAN);
	for (size_t i = 0; i < 4; i++)
		h->state[index / WIDTH][i][index % WIDTH] = initial_state[i];
}

// Moves past the block just hashed. True when it was the name's last.
INLINE bool advance_lane(struct lane *lane)
{
	lane->next += BLOCK;
	if (!lane->whole_blocks)
		return !--lane->tail_blocks;
	if (!--lane->whole_blocks)
		lane->next = lane->tail;
	return false;
}

// A lane takes the next name as soon as it has finished one, so lengths need not match.
INLINE void hash_all(const struct span *names, size_t count, uint64_t *hashes,
                     void (*gather)(struct hasher *))
{
	struct hasher h = {0};
	size_t started = 0, finished = 0;
	for (; started < MIN(count, LANES); started++)
		start_lane(&h, started, started, names[started]);
	while (finished < count) {
		for (size_t i = 0; i < LANES; i++)
			h.blocks[i] = h.lanes[i].tail_blocks ? h.lanes[i].next : h.lanes[i].tail;
		gather(&h);
		compress(&h);
		uint32_t done = 0;
		for (size_t i = 0; i < LANES; i++)
			done |= (uint32_t)(h.lanes[i].tail_blocks && advance_lane(&h.lanes[i]))
			        << i;
		for (; done; done &= done - 1, finished++) {
			size_t i = (size_t)__builtin_ctz(done);
			const words *state = h.state[i / WIDTH];
			hashes[h.lanes[i].name] =
				(uint64_t)state[1][i % WIDTH] << 32 | state[0][i % WIDTH];
			if (started < count) {
				start_lane(&h, i, started, names[started]);
				started++;
			}
		}
	}
}

INLINE void gather_portable(struct hasher *h)
{
	for (size_t i = 0; i < LANES; i++)
		for (size_t word = 0; word < 16; word++)
			h->message[i / WIDTH][word][i % WIDTH] =
				load_u32(h->blocks[i] + 4 * word, HOST_IS_BIG_ENDIAN);
}

void md5_names_portable(const struct span *names, size_t count, uint64_t *hashes)
{
	hash_all(names, count, hashes, gather_portable);
}

#ifdef __x86_64__
// Transposes four words of eight blocks at a time.
__attribute__((target("avx2"))) INLINE void gather_avx2(struct hasher *h)
{
	for (size_t g = 0; g < GROUPS; g++) {
		const uint8_t *const *blocks = &h->blocks[g * WIDTH];
		for (size_t word = 0; word < 16; word += 4) {
			__m256i rows[4];
#pragma GCC unroll 4
			for (size_t i = 0; i < 4; i++)
				rows[i] = _mm256_loadu2_m128i(
					(const void *)(blocks[i + 4] + 4 * word),
					(const void *)(blocks[i] + 4 * word));
			__m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
			__m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
			__m256i high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
			__m256i high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
			h->message[g][word] = (words)_mm256_unpacklo_epi64(low01, low23);
			h->message[g][word + 1] = (words)_mm256_unpackhi_epi64(low01, low23);
			h->message[g][word + 2] = (words)_mm256_unpacklo_epi64(high01, high23);
			h->message[g][word + 3] = (words)_mm256_unpackhi_epi64(high01, high23);
		}
	}
}

__attribute__((target("avx2"))) static void md5_names_avx2(const struct span *names, size_t count,
                                                           uint64_t *hashes)
{
	hash_all(names, count, hashes, gather_avx2);
}
#endif

void md5_names(const struct span *names, size_t count, uint64_t *hashes)
{
#ifdef __x86_64__
	if (cpu_has_avx2()) {
		md5_names_avx2(names, count, hashes);
		return;
	}
#endif
	md5_names_portable(names, count, hashes);
}
