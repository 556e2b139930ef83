// Properties of random sample profiles.
#include "pipeline/sample/sample.h"
#include "algo/random.h"
#include "algo/sort.h"
#include "reader/sample/sample.h"
#include <criterion/criterion.h>

#define SEEDS 60

// What a profile uses. GCC's format holds the least, and derives the totals.
struct shape {
	bool contexts, probes, vtables, for_gcc;
};

struct maker {
	struct random random;
	struct shape shape;
	struct buffer *out;
};

static unsigned long long pick(struct maker *maker, uint64_t highest)
{
	return random_up_to(&maker->random, highest);
}

static unsigned long long any_count(struct maker *maker)
{
	return pick(maker, UINT64_C(1) << pick(maker, 48));
}

static void put_name(struct maker *maker)
{
	static const char *const stems[] = {"f", "_ZN2ns1gEv", "copy<char *>", "a::b.__uniq.", "é"};
	buffer_put_string(maker->out, stems[pick(maker, COUNT_OF(stems) - 1)]);
	buffer_put_decimal(maker->out, pick(maker, 40));
}

// Few enough that entries repeat. Callees are kept apart from the lines with vtables, which text
// would otherwise hold twice.
static void put_location(struct maker *maker, size_t depth, unsigned first_line)
{
	buffer_put_repeated(maker->out, ' ', depth);
	buffer_put_decimal(maker->out, first_line + pick(maker, 9));
	buffer_printf(maker->out,
	              ".%llu: ", pick(maker, 1) * (maker->shape.for_gcc ? 0xffff : 0xffffffff));
}

static void put_line(struct maker *maker, size_t depth)
{
	struct buffer *out = maker->out;
	size_t start = out->size;
	put_location(maker, depth, 0);
	size_t size = out->size - start;
	buffer_put_decimal(out, any_count(maker));
	for (size_t targets = pick(maker, 3); targets; targets--) {
		buffer_put_char(out, ' ');
		put_name(maker);
		buffer_printf(out, ":%llu", any_count(maker));
	}
	buffer_put_char(out, '\n');
	if (maker->shape.vtables && !pick(maker, 3)) {
		char *copy = buffer_extend(out, size);
		memcpy(copy, out->data + start, size);
		buffer_printf(out, "vtables _ZTV%llu:7\n", pick(maker, 5));
	}
}

static void put_body(struct maker *maker, size_t depth)
{
	for (size_t lines = pick(maker, depth == 1 ? 24 : 4); lines; lines--)
		put_line(maker, depth);
	for (size_t callees = maker->shape.contexts || depth > 4 ? 0 : pick(maker, 2); callees;
	     callees--) {
		put_location(maker, depth, maker->shape.vtables ? 65526 : 0);
		put_name(maker);
		buffer_printf(maker->out, ":%llu\n", any_count(maker));
		put_body(maker, depth + 1);
	}
	if (maker->shape.probes)
		buffer_printf(maker->out, "%*s!CFGChecksum: %zu\n%*s!Attributes: 2\n", (int)depth,
		              "", depth, (int)depth, "");
}

static struct buffer random_text(uint32_t seed, struct shape shape)
{
	struct buffer out = {0};
	struct maker maker = {.shape = shape, .out = &out};
	random_seed(&maker.random, seed);
	for (size_t roots = 1 + pick(&maker, 20); roots; roots--) {
		buffer_put_string(&out, shape.contexts ? "[" : "");
		for (size_t callers = shape.contexts ? pick(&maker, 3) : 0; callers; callers--) {
			put_name(&maker);
			buffer_printf(&out, ":%llu @ ", pick(&maker, 3));
		}
		put_name(&maker);
		buffer_printf(&out, "%s:%llu:3\n", shape.contexts ? "]" : "", any_count(&maker));
		put_body(&maker, 1);
	}
	return out;
}

static struct shape shape_of(uint32_t seed)
{
	return (struct shape){seed % 4 == 1, seed % 3 == 1, seed % 5 == 1, seed % 4 == 0};
}

// Gives no bytes if the merge fails.
static struct buffer merge(const struct buffer *inputs, size_t count, uint64_t weight,
                           struct sample_write_options write)
{
	struct error err = {0};
	struct context context = {0};
	CLEANUP(job_release)
	struct job *job =
		sample_job_new(&(struct sample_job_options){.write = write}, &context, &err);
	for (size_t i = 0; i < count; i++) {
		struct input in = {0};
		cr_assert(input_from_memory(&in, "in", buffer_span(&inputs[i]), &err));
		struct merge_source source = {"in", weight, .opened = &in};
		cr_assert(job_add(job, &source, 1, &(struct merge_tally){0}, &err), "%s",
		          err.cause);
	}
	struct output out = {0};
	output_to_memory(&out);
	if (!job->type->finish(job, &err) || !job->type->write(job, &out, &err))
		buffer_free(&out.pending);
	return out.pending;
}

static struct buffer convert(struct buffer input, struct sample_write_options write)
{
	return merge(&input, 1, 1, write);
}

static const struct sample_write_options as_text = {SAMPLE_TEXT};

static void expect_to_survive(struct buffer profile, struct sample_write_options write,
                              uint32_t seed)
{
	CLEANUP(buffer_free) struct buffer wanted = convert(profile, as_text);
	CLEANUP(buffer_free) struct buffer written = convert(profile, write);
	CLEANUP(buffer_free) struct buffer got = convert(written, as_text);
	cr_expect(wanted.size && span_equal(buffer_span(&got), buffer_span(&wanted)),
	          "seed %u, encoding %d", seed, write.encoding);
}

Test(sample, survives_each_encoding_that_can_hold_it)
{
	static const uint64_t afdo_versions[] = {1, 2, 3, 407};
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct shape shape = shape_of(seed);
		CLEANUP(buffer_free) struct buffer text = random_text(seed, shape);
		struct sample_write_options extensible = {.vtables = shape.vtables,
		                                          .compress = seed % 7 < 3,
		                                          .split = !shape.contexts && seed % 2};
		expect_to_survive(text, as_text, seed);
		expect_to_survive(text, extensible, seed);
		extensible.hash_names = true;
		CLEANUP(buffer_free) struct buffer hashed = convert(text, extensible);
		expect_to_survive(hashed, extensible, seed);
		if (shape.contexts || shape.probes || shape.vtables)
			continue;
		expect_to_survive(text, (struct sample_write_options){SAMPLE_BINARY}, seed);
		if (!shape.for_gcc)
			continue;
		CLEANUP(buffer_free)
		struct buffer with_derived_totals =
			convert(text, (struct sample_write_options){SAMPLE_GCC});
		for (size_t i = 0; i < COUNT_OF(afdo_versions); i++)
			expect_to_survive(with_derived_totals,
			                  (struct sample_write_options){
						  SAMPLE_GCC, .afdo_version = afdo_versions[i]},
			                  seed);
	}
}

// Adding input to input works in place, and repeats within one input are sorted together.
Test(sample, adds_inputs_as_it_adds_repeats)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct buffer texts[6];
		CLEANUP(buffer_free) struct buffer joined = {0};
		uint64_t weight = 1 + seed % 2;
		for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
			texts[i] = random_text(seed * 100 + i, shape_of(seed));
			for (uint64_t k = 0; k < weight; k++)
				buffer_put_span(&joined, buffer_span(&texts[i]));
		}
		CLEANUP(buffer_free)
		struct buffer sum = merge(texts, COUNT_OF(texts), weight, as_text);
		CLEANUP(buffer_free) struct buffer wanted = convert(joined, as_text);
		cr_expect(sum.size && span_equal(buffer_span(&sum), buffer_span(&wanted)),
		          "seed %u", seed);
		for (size_t i = 0; i < COUNT_OF(texts); i++)
			buffer_free(&texts[i]);
	}
}

Test(sample, never_passes_its_size_limit)
{
	size_t shrunk = 0;
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		CLEANUP(buffer_free)
		struct buffer text = random_text(seed, (struct shape){.for_gcc = true});
		struct sample_write_options write = {seed % 4, .compress = seed % 8 == 0};
		CLEANUP(buffer_free) struct buffer whole = convert(text, write);
		for (size_t fifths = 1; fifths <= 5; fifths++) {
			write.size_limit = whole.size * fifths / 5;
			CLEANUP(buffer_free) struct buffer limited = convert(text, write);
			cr_expect_leq(limited.size, write.size_limit);
			cr_expect_eq(limited.size == whole.size, fifths == 5);
			shrunk += limited.size && fifths < 5;
		}
	}
	cr_expect_gt(shrunk, SEEDS);
}

static bool reads(struct span bytes)
{
	struct error err = {0};
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	struct sample_file file = {.profile.names = names};
	bool ok = sample_read(&(struct input){"in", bytes}, NULL, &file, &err);
	sample_profile_free(&file.profile);
	cr_assert_eq(ok, !err.code);
	return ok;
}

Test(sample, refuses_cut_files_and_outlives_changed_bytes)
{
	for (uint32_t seed = 0; seed < 16; seed++) {
		struct sample_write_options write = {seed < 8 ? SAMPLE_EXTENSIBLE : seed % 4,
		                                     .vtables = true, .compress = seed == 7};
		CLEANUP(buffer_free)
		struct buffer text = random_text(seed, seed < 8 ? shape_of(seed)
		                                                : (struct shape){.for_gcc = true});
		CLEANUP(buffer_free) struct buffer file = convert(text, write);
		bool marks_its_end =
			write.encoding == SAMPLE_EXTENSIBLE || write.encoding == SAMPLE_BINARY;
		for (size_t at = 0; at < file.size; at += 1 + at / 32) {
			cr_expect(!reads((struct span){file.data, at}) || !marks_its_end,
			          "seed %u, cut at %zu", seed, at);
			file.data[at] = (char)~file.data[at];
			reads(buffer_span(&file));
			file.data[at] = (char)~file.data[at];
		}
	}
}

static int by_key(const void *a, const void *b)
{
	return compare_u64(((const struct sort_item *)a)->key, ((const struct sort_item *)b)->key);
}

Test(stable_sort, keeps_equal_items_in_order)
{
	struct random random;
	random_seed(&random, 1);
	for (uint32_t count = 0; count < 150; count++) {
		struct sort_item items[150], wanted[150];
		for (uint32_t i = 0; i < count; i++)
			items[i] = wanted[i] = (struct sort_item){random_up_to(&random, 20), i};
		STABLE_SORT(items, count, by_key);
		sort_by_key(wanted, count);
		for (size_t i = 0; i < count; i++)
			cr_assert_eq(items[i].index, wanted[i].index);
	}
}
