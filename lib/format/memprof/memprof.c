#include "format/memprof/memprof.h"

#include "format/llvm_release.h"
#include "hash/blake3.h"

const struct memprof_field_info memprof_fields[MEMPROF_FIELDS_END] = {
	[MEMPROF_ALLOC_COUNT] = {"AllocCount", 4, JOIN_SUM},
	{"TotalAccessCount", 8, JOIN_SUM},
	{"MinAccessCount", 8, JOIN_MIN},
	{"MaxAccessCount", 8, JOIN_MAX},
	{"TotalSize", 8, JOIN_SUM},
	{"MinSize", 4, JOIN_MIN},
	{"MaxSize", 4, JOIN_MAX},
	{"AllocTimestamp", 4, JOIN_REPLACE},
	{"DeallocTimestamp", 4, JOIN_REPLACE},
	{"TotalLifetime", 8, JOIN_SUM},
	{"MinLifetime", 4, JOIN_MIN},
	{"MaxLifetime", 4, JOIN_MAX},
	{"AllocCpuId", 4, JOIN_REPLACE},
	{"DeallocCpuId", 4, JOIN_REPLACE},
	{"NumMigratedCpu", 4, JOIN_KEEP},
	{"NumLifetimeOverlaps", 4, JOIN_KEEP},
	{"NumSameAllocCpu", 4, JOIN_KEEP},
	{"NumSameDeallocCpu", 4, JOIN_KEEP},
	{"DataTypeId", 8, JOIN_KEEP},
	{"TotalAccessDensity", 8, JOIN_SUM},
	{"MinAccessDensity", 4, JOIN_MIN},
	{"MaxAccessDensity", 4, JOIN_MAX},
	{"TotalLifetimeAccessDensity", 8, JOIN_SUM},
	{"MinLifetimeAccessDensity", 4, JOIN_MIN},
	{"MaxLifetimeAccessDensity", 4, JOIN_MAX},
	{"AccessHistogramSize", 4, JOIN_MAX},
	{"AccessHistogram", 8, JOIN_KEEP},
};

static const struct memprof_raw_version raw_versions[MEMPROF_NEWEST_RAW] = {
	{1, "LLVM 14 and 15", MEMPROF_DATA_TYPE, .section = 0, .indexed_version = 8},
	{2, "LLVM 16", MEMPROF_MAX_LIFETIME_DENSITY, .section = 0, .indexed_version = 9},
	{3, "LLVM 17 and 18", MEMPROF_MAX_LIFETIME_DENSITY, .section = 0, .indexed_version = 10,
         .has_build_ids = true},
	{4, "LLVM 19 to 21", MEMPROF_HISTOGRAM_POINTER, .section = 3, .indexed_version = 12,
         .has_build_ids = true, .histogram_width = 8},
	{5, "LLVM 22 and 23", MEMPROF_HISTOGRAM_POINTER, .section = 3, .indexed_version = 12,
         .has_build_ids = true, .histogram_width = 2},
};

static const struct memprof_section_version section_versions[MEMPROF_NEWEST_SECTION + 1] = {
	{0, "LLVM 15 to 19", MEMPROF_OLDEST_LLVM, 19, 8, STACKS_IN_PLACE},
	{1, "LLVM 19", 19, 19, 12, STACKS_IN_PLACE, .has_number = true},
	{2, "LLVM 19 to 22", 19, LLVM_NEWEST, 12, STACKS_IN_TABLE, .has_number = true,
         .has_chosen_schema = true},
	{3, "LLVM 19 to 23", 19, LLVM_NEWEST, 12, STACKS_IN_ARRAY, .has_number = true,
         .has_chosen_schema = true},
	{4, "LLVM 21 to 23", 21, LLVM_NEWEST, 12, STACKS_IN_ARRAY, .has_number = true,
         .has_chosen_schema = true, .has_summary = true, .has_callees = true,
         .has_data_access = true},
};

const struct memprof_raw_version *memprof_raw_version(uint64_t number)
{
	return number && number <= COUNT_OF(raw_versions) ? &raw_versions[number - 1] : NULL;
}

const struct memprof_section_version *memprof_section_version(uint64_t number)
{
	return number < COUNT_OF(section_versions) ? &section_versions[number] : NULL;
}

uint32_t memprof_section_of_llvm(uint32_t release)
{
	return release <= section_versions[0].last_llvm ? 0 : MEMPROF_DEFAULT_SECTION;
}

enum memprof_field memprof_last_field(uint32_t indexed_version)
{
	size_t row = COUNT_OF(raw_versions) - 1;
	while (row && raw_versions[row].indexed_version > indexed_version)
		row--;
	return raw_versions[row].last_field;
}

void memprof_schema_add(struct memprof_schema *schema, enum memprof_field field)
{
	schema->ids[schema->count++] = (uint8_t)field;
	schema->size += memprof_fields[field].width;
	schema->bits |= UINT32_C(1) << field;
}

struct memprof_schema memprof_schema_of_bits(uint32_t bits)
{
	struct memprof_schema schema = {0};
	for (enum memprof_field field = MEMPROF_ALLOC_COUNT; field < MEMPROF_FIELDS_END; field++)
		if (bits >> field & 1)
			memprof_schema_add(&schema, field);
	return schema;
}

struct memprof_schema memprof_schema_up_to(enum memprof_field last)
{
	return memprof_schema_of_bits((UINT32_C(2) << last) - 1);
}

struct memprof_schema memprof_schema_default(void)
{
	return memprof_schema_of_bits(1U << MEMPROF_ALLOC_COUNT | 1U << MEMPROF_TOTAL_SIZE |
	                              1U << MEMPROF_TOTAL_LIFETIME |
	                              1U << MEMPROF_TOTAL_LIFETIME_DENSITY);
}

void memprof_stats_load(const struct memprof_schema *schema, const uint8_t *bytes,
                        struct memprof_stats *stats)
{
	*stats = (struct memprof_stats){0};
	for (size_t i = 0; i < schema->count; i++) {
		size_t id = schema->ids[i], width = memprof_fields[id].width;
		stats->fields[id] = width == 4 ? load_u32(bytes, HOST_IS_BIG_ENDIAN)
		                               : load_u64(bytes, HOST_IS_BIG_ENDIAN);
		bytes += width;
	}
}

void memprof_stats_store(const struct memprof_schema *schema, const struct memprof_stats *stats,
                         char *bytes)
{
	for (size_t i = 0; i < schema->count; i++) {
		size_t id = schema->ids[i], width = memprof_fields[id].width;
		if (width == 4)
			store_u32(bytes, (uint32_t)stats->fields[id], HOST_IS_BIG_ENDIAN);
		else
			store_u64(bytes, stats->fields[id], HOST_IS_BIG_ENDIAN);
		bytes += width;
	}
}

struct memprof_frame memprof_frame_load(const uint8_t bytes[MEMPROF_FRAME_SIZE])
{
	return (struct memprof_frame){load_u64(bytes, HOST_IS_BIG_ENDIAN),
	                              load_u32(bytes + 8, HOST_IS_BIG_ENDIAN),
	                              load_u32(bytes + 12, HOST_IS_BIG_ENDIAN), bytes[16] != 0};
}

void memprof_frame_store(const struct memprof_frame *frame, char bytes[MEMPROF_FRAME_SIZE])
{
	store_u64(bytes, frame->function, HOST_IS_BIG_ENDIAN);
	store_u32(bytes + 8, frame->line_offset, HOST_IS_BIG_ENDIAN);
	store_u32(bytes + 12, frame->column, HOST_IS_BIG_ENDIAN);
	bytes[16] = (char)frame->is_inline;
}

uint64_t memprof_frame_id(const struct memprof_frame *frame)
{
	char bytes[MEMPROF_FRAME_SIZE];
	memprof_frame_store(frame, bytes);
	return blake3_id((struct span){bytes, sizeof bytes});
}
