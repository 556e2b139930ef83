#include "reader/memprof/memprof.h"
#include "algo/random.h"
#include "hash/blake3.h"
#include "hash/md5.h"
#include "io/input.h"
#include "writer/memprof/memprof.h"

#include <criterion/criterion.h>

// The inputs of BLAKE3's published vectors: byte i is i modulo 251.
Test(blake3, matches_the_reference_within_a_chunk_and_across_several)
{
	static const struct {
		size_t size;
		uint64_t id;
	} vectors[] = {
		{0, 0xa6a1f9f5b94913af},      {1, 0xf1611bf1dfde3a2d},
		{64, 0xd45c4aea4171ed4e},     {65, 0x6ddf70bea05f1ede},
		{1023, 0xb93edaee70891010},   {1024, 0x06a495f039472142},
		{1025, 0xb327eb47ae7802d0},   {2048, 0x2ad27c8c02b676e7},
		{2049, 0x825f7a0df4724d5f},   {3072, 0x03be2336ffb08cb9},
		{3073, 0x812f010195b42471},   {4097, 0xc85f1c8fb352409b},
		{8193, 0xf48cceb89cc0b6ba},   {31744, 0xc1bc441a0e96b662},
		{102400, 0x066b14a1413d3ebc},
	};
	static char bytes[102400];
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (char)(i % 251);
	for (size_t i = 0; i < COUNT_OF(vectors); i++)
		cr_expect_eq(blake3_id((struct span){bytes, vectors[i].size}), vectors[i].id,
		             "%zu bytes", vectors[i].size);
}

Test(memprof, has_the_ids_of_llvm)
{
	char id[8];
	store_u64(id, memprof_frame_id(&(struct memprof_frame){md5_name(span_of("main")), 4, 3}),
	          HOST_IS_BIG_ENDIAN);
	cr_expect_eq(load_u64(id, HOST_IS_BIG_ENDIAN), 0x4fc1a97085fe2cbe);
	cr_expect_eq(blake3_id((struct span){id, 8}), 0x8af3c830943d719e);
}

Test(memprof, counts_a_function_inlined_into_itself_once)
{
	CLEANUP(memprof_free) struct memprof_profile profile = {0};
	uint32_t frames[] = {
		memprof_intern_frame(&profile, &(struct memprof_frame){7, 1, 1, true}),
		memprof_intern_frame(&profile, &(struct memprof_frame){7, 2, 1, false})};
	struct memprof_stats stats = {.fields[MEMPROF_TOTAL_SIZE] = 10};
	struct memprof_alloc_site site = {memprof_intern_stack(&profile, frames, 2), &stats};
	memprof_intern_record(&profile, 7);
	for (size_t i = 0; i < 2 * 3; i++) // Two levels, three runs.
		*vector_push(&profile.records.items[0].alloc_sites) = site;
	CLEANUP(vector_free) memprof_context_list contexts = {0};
	memprof_contexts(&profile, &contexts);
	cr_assert_eq(contexts.count, 1);
	cr_expect_eq(contexts.items[0].total_size, 30);
}

// Few distinct frames, so that stacks share their ends, and some are the outer parts of others.
static uint32_t random_stack(struct memprof_profile *profile, struct random *random)
{
	uint32_t frames[200];
	size_t length = random_up_to(random, random_up_to(random, 20) ? 6 : COUNT_OF(frames));
	for (size_t i = 0; i < length; i++)
		frames[i] = memprof_intern_frame(
			profile, &(struct memprof_frame){1, random_next(random) % (i < 2 ? 300 : 3),
		                                         2, i == 0});
	return memprof_intern_stack(profile, frames, length);
}

static void fill_at_random(struct memprof_profile *profile, struct random *random, size_t sites)
{
	while (sites--) {
		uint32_t index = memprof_intern_record(profile, random_up_to(random, 99) * 48);
		struct memprof_record *record = &profile->records.items[index];
		struct memprof_stats *stats =
			ARENA_ZEROED(&profile->arena, struct memprof_stats, 1);
		for (size_t id = MEMPROF_ALLOC_COUNT; id < MEMPROF_FIELDS_END; id++)
			stats->fields[id] = random_next(random);
		*vector_push(&record->alloc_sites) =
			(struct memprof_alloc_site){random_stack(profile, random), stats};
		*vector_push(&record->call_sites) =
			(struct memprof_call_site){random_stack(profile, random)};
	}
}

#define SECTION_AT 67

// The section, behind bytes that stand for the rest of a file.
static struct buffer section_of(const struct memprof_profile *profile, uint32_t version)
{
	struct memprof_section_options options = {memprof_section_version(version),
	                                          memprof_schema_up_to(MEMPROF_HISTOGRAM_POINTER),
	                                          SECTION_AT};
	CLEANUP(buffer_free) struct buffer section = {0};
	cr_assert(memprof_section_write(profile, &options, &section, &(struct error){0}));
	struct buffer file = {0};
	buffer_put_repeated(&file, 0, SECTION_AT);
	buffer_put_span(&file, buffer_span(&section));
	return file;
}

static bool same_stack(const struct memprof_profile *a, uint32_t in_a,
                       const struct memprof_profile *b, uint32_t in_b)
{
	bool same = a->stacks.items[in_a].length == b->stacks.items[in_b].length;
	for (size_t i = 0; same && i < a->stacks.items[in_a].length; i++)
		same = memprof_frame_id(memprof_frame_at(a, in_a, i)) ==
		       memprof_frame_id(memprof_frame_at(b, in_b, i));
	return same;
}

static bool same_record(const struct memprof_profile *a, const struct memprof_record *x,
                        const struct memprof_profile *b)
{
	const struct memprof_record *y = &b->records.items[table_get(&b->record_index, x->guid)];
	bool same = x->alloc_sites.count == y->alloc_sites.count &&
	            x->call_sites.count == y->call_sites.count;
	for (size_t i = 0; same && i < x->alloc_sites.count; i++) {
		const struct memprof_alloc_site *p = &x->alloc_sites.items[i],
						*q = &y->alloc_sites.items[i];
		same = same_stack(a, p->stack, b, q->stack) &&
		       !memcmp(p->stats->fields, q->stats->fields, sizeof p->stats->fields);
	}
	for (size_t i = 0; same && i < x->call_sites.count; i++)
		same = same_stack(a, x->call_sites.items[i].stack, b, y->call_sites.items[i].stack);
	return same;
}

Test(memprof, reads_back_random_profiles_in_every_version)
{
	struct random random;
	random_seed(&random, 1);
	for (size_t sites = 0; sites < 1000; sites = 3 * sites + 1) {
		CLEANUP(memprof_free) struct memprof_profile profile = {0};
		fill_at_random(&profile, &random, sites);
		for (uint32_t version = 0; version <= MEMPROF_NEWEST_SECTION; version++) {
			CLEANUP(buffer_free) struct buffer bytes = section_of(&profile, version);
			CLEANUP(memprof_file_free) struct memprof_file file = {0};
			struct error err = {0};
			cr_assert(
				memprof_section_read(buffer_span(&bytes), SECTION_AT, &file, &err),
				"%s", err.cause);
			cr_assert_eq(file.version, version);
			cr_assert_eq(file.profile.records.count, profile.records.count);
			for (size_t i = 0; i < profile.records.count; i++)
				cr_assert(same_record(&profile, &profile.records.items[i],
				                      &file.profile));
		}
	}
}

static struct buffer test_file(const char *path)
{
	CLEANUP(input_close) struct input in = {0};
	cr_assert(input_open(&in, path, &(struct error){0}), "%s", path);
	struct buffer bytes = {0};
	buffer_put_span(&bytes, in.bytes);
	return bytes;
}

// What is accepted must also be fit to write.
static bool accepts(struct span bytes, struct memprof_binary *binary)
{
	CLEANUP(memprof_file_free) struct memprof_file file = {0};
	struct error err = {0};
	bool ok = binary ? memprof_raw_read(bytes, binary, NULL, &file, &err)
	                 : memprof_section_read(bytes, SECTION_AT, &file, &err);
	cr_assert_eq(ok, !err.code);
	CLEANUP(buffer_free)
	struct buffer written = ok ? section_of(&file.profile, 4) : (struct buffer){0};
	return ok;
}

static void damage_everywhere(struct buffer *bytes, struct memprof_binary *binary)
{
	cr_assert(accepts(buffer_span(bytes), binary));
	for (size_t at = 0; at < bytes->size; at += 3) {
		cr_assert_not(accepts((struct span){bytes->data, at}, binary), "cut at %zu", at);
		bytes->data[at] ^= (char)(1 << at % 8);
		accepts(buffer_span(bytes), binary);
		bytes->data[at] ^= (char)(1 << at % 8);
	}
}

Test(memprof, refuses_every_cut_section_and_survives_flipped_bits)
{
	CLEANUP(buffer_free) struct buffer text = test_file("testdata/memprof/data-access.yaml");
	CLEANUP(memprof_file_free) struct memprof_file file = {0};
	cr_assert(memprof_yaml_read(buffer_span(&text), &file, &(struct error){0}));
	struct random random;
	random_seed(&random, 2);
	fill_at_random(&file.profile, &random, 2);
	for (uint32_t version = 0; version <= MEMPROF_NEWEST_SECTION; version++) {
		CLEANUP(buffer_free) struct buffer bytes = section_of(&file.profile, version);
		damage_everywhere(&bytes, NULL);
	}
}

#if WITH_ELF
Test(memprof, refuses_every_cut_dump_and_survives_flipped_bits)
{
	CLEANUP(buffer_free)
	struct buffer bytes = test_file("testdata/memprof/variants/pool-histogram.memprofraw");
	struct memprof_binary *binary = memprof_binary_new(
		&(struct binary_source){"testdata/memprof/variants/pool-histogram"});
	damage_everywhere(&bytes, binary);
	memprof_binary_free(binary);
}
#endif
