#include "model/memprof/memprof.h"

#define COLD_DENSITY 0.05F      // Accesses per byte per second.
#define COLD_LIFETIME 200000.0F // Milliseconds.

bool memprof_is_cold(const struct memprof_context *context)
{
	if (!context->alloc_count)
		return false;
	// Each step is rounded to a float, as in the compiler.
	float count = (float)context->alloc_count;
	float hundredths = (float)context->total_lifetime_density / count;
	float density = hundredths / 100, lifetime = (float)context->total_lifetime / count;
	return density < COLD_DENSITY && lifetime >= COLD_LIFETIME;
}

static void add_site(struct memprof_context *context, const struct memprof_stats *stats)
{
	uint64_t *sums[] = {&context->alloc_count, &context->total_size, &context->total_lifetime,
	                    &context->total_lifetime_density};
	static const enum memprof_field fields[] = {MEMPROF_ALLOC_COUNT, MEMPROF_TOTAL_SIZE,
	                                            MEMPROF_TOTAL_LIFETIME,
	                                            MEMPROF_TOTAL_LIFETIME_DENSITY};
	for (size_t i = 0; i < COUNT_OF(sums); i++)
		*sums[i] = saturating_sum(*sums[i], stats->fields[fields[i]]);
}

// Whether plain, a profile without inline marks, had no such stack yet.
static bool is_new_without_marks(struct memprof_profile *plain,
                                 const struct memprof_profile *profile, uint32_t stack)
{
	size_t length = profile->stacks.items[stack].length, known = plain->stacks.count;
	CLEANUP(memory_release) uint32_t *frames = memory_alloc(length, sizeof *frames);
	for (size_t depth = 0; depth < length; depth++) {
		struct memprof_frame frame = *memprof_frame_at(profile, stack, depth);
		frame.is_inline = false;
		frames[depth] = memprof_intern_frame(plain, &frame);
	}
	return memprof_intern_stack(plain, frames, length) == known;
}

static void count_site(struct memprof_summary *summary, const struct memprof_stats *stats)
{
	struct memprof_context context = {0};
	add_site(&context, stats);
	bool is_cold = memprof_is_cold(&context);
	uint64_t *largest = &summary->fields[is_cold ? MEMPROF_LARGEST_COLD : MEMPROF_LARGEST_WARM];
	*largest = MAX(*largest, context.total_size);
	summary->fields[MEMPROF_ALL_CONTEXTS]++;
	summary->fields[MEMPROF_COLD_CONTEXTS] += is_cold;
}

struct memprof_summary memprof_summarize(const struct memprof_profile *profile,
                                         bool ignores_inlining)
{
	struct memprof_summary summary = {0};
	CLEANUP(memprof_free) struct memprof_profile plain = {0};
	CLEANUP(memory_release) bool *seen = memory_zeroed(profile->stacks.count, sizeof *seen);
	for (size_t r = 0; r < profile->records.count; r++) {
		const struct memprof_record *record = &profile->records.items[r];
		for (size_t i = 0; i < record->alloc_sites.count; i++) {
			const struct memprof_alloc_site *site = &record->alloc_sites.items[i];
			if (!seen[site->stack] &&
			    (!ignores_inlining ||
			     is_new_without_marks(&plain, profile, site->stack)))
				count_site(&summary, site->stats);
			seen[site->stack] = true;
		}
	}
	return summary;
}

// A function that was inlined into itself lists the context once for each level.
static size_t copies_in_record(const struct memprof_profile *profile, uint32_t stack, uint64_t guid)
{
	size_t copies = 0;
	for (size_t depth = 0; depth < profile->stacks.items[stack].length; depth++) {
		const struct memprof_frame *frame = memprof_frame_at(profile, stack, depth);
		copies += frame->function == guid;
		if (!frame->is_inline)
			break;
	}
	return MAX(copies, 1);
}

void memprof_contexts(const struct memprof_profile *profile, memprof_context_list *contexts)
{
	// Only the first record that lists a stack counts for it.
	struct owner {
		size_t record, context, copies, sites;
	};
	CLEANUP(memory_release)
	struct owner *owners = memory_zeroed(profile->stacks.count, sizeof *owners);
	for (size_t r = 0; r < profile->records.count; r++) {
		const struct memprof_record *record = &profile->records.items[r];
		for (size_t i = 0; i < record->alloc_sites.count; i++) {
			const struct memprof_alloc_site *site = &record->alloc_sites.items[i];
			struct owner *owner = &owners[site->stack];
			if (!owner->sites) {
				*owner = (struct owner){
					r, contexts->count,
					copies_in_record(profile, site->stack, record->guid)};
				*vector_push(contexts) = (struct memprof_context){site->stack};
			}
			if (owner->record == r && owner->sites++ % owner->copies == 0)
				add_site(&contexts->items[owner->context], site->stats);
		}
	}
}
