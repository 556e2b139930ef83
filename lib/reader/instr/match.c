#include "reader/instr/internal.h"

#include "algo/counts.h"
#include "hash/md5.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

void matcher_list_ranges(struct matcher *matcher, size_t begin, size_t end)
{
	const struct dictionary_function *functions = matcher->dictionary->functions;
	for (size_t i = begin; i < end;) {
		uint32_t id = matcher->ids[i];
		struct instr_range range = {.offset = matcher->offsets[i],
		                            .position = matcher->position + (uint32_t)i,
		                            .function = id,
		                            .first_counter = functions[id].first_counter,
		                            .is_irregular = matcher_is_irregular(matcher, i)};
		struct instr_range *last =
			matcher->ranges.count ? &matcher->ranges.items[matcher->ranges.count - 1]
					      : NULL;
		if (last && !last->is_irregular && !range.is_irregular && id % STRIPE_FUNCTIONS &&
		    last->function + last->num_records == id &&
		    last->position + last->num_records == range.position &&
		    last->offset + last->num_counters == range.offset) {
			range = *last;
			matcher->ranges.count--;
		}
		do {
			range.num_counters += matcher->sizes[i];
			range.num_records++;
			i++;
			id++;
		} while (i < end && matcher->ids[i] == id && id % STRIPE_FUNCTIONS &&
		         matcher->offsets[i] == range.offset + range.num_counters &&
		         !range.is_irregular && !matcher_is_irregular(matcher, i));
		matcher->has_irregular |= range.is_irregular;
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pushing allocates.
		*vector_push(&matcher->ranges) = range;
	}
}

// Adds the new functions. MD5 is slow, so a name that was checked before is known by a quicker
// hash.
static const struct instr_record *check_names(struct matcher *matcher,
                                              const struct instr_record *records, size_t count)
{
	struct instr_dictionary *dictionary = matcher->dictionary;
	struct span texts[MATCH_BLOCK];
	uint64_t checksums[MATCH_BLOCK];
	size_t indexes[MATCH_BLOCK], num_new = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t id = matcher->ids[i];
		uint64_t known = id == TABLE_ABSENT ? 0 : dictionary->name_checksums[id];
		checksums[num_new] = XXH3_64bits(records[i].name, records[i].name_size);
		if (known && known == checksums[num_new])
			continue;
		texts[num_new] = instr_name(&records[i]);
		indexes[num_new++] = i;
	}
	if (!num_new)
		return NULL;
	uint64_t refs[MATCH_BLOCK];
	md5_names(texts, num_new, refs);
	for (size_t i = 0; i < num_new; i++)
		if (refs[i] != records[indexes[i]].name_ref)
			return &records[indexes[i]];
	uint32_t names[MATCH_BLOCK];
	dictionary_add_names(dictionary, texts, refs, num_new, names);
	for (size_t i = 0; i < num_new; i++)
		matcher->keys[indexes[i]].name = names[i];
	dictionary_add(dictionary, matcher->keys, count, matcher->ids);
	for (size_t i = 0; i < num_new; i++)
		atomic_store_explicit(&dictionary->name_checksums[matcher->ids[indexes[i]]],
		                      checksums[i], memory_order_relaxed);
	return NULL;
}

struct listed_matching {
	struct matcher matcher;
	struct arena *arena;
	instr_detail_list details;
	VECTOR(uint64_t) counters;
};

static void take_record(struct listed_matching *matching, size_t index,
                        const struct instr_record *record)
{
	struct matcher *matcher = &matching->matcher;
	size_t offset = matcher->offsets[index] = matching->counters.count;
	matcher->sizes[index] = record->num_counters;
	matching->counters.count += record->num_counters;
	vector_reserve(&matching->counters, matching->counters.count);
	memcpy(matching->counters.items + offset, record->counters,
	       record->num_counters * sizeof(uint64_t));
	matcher_list_ranges(matcher, index, index + 1);
	if (!matcher_is_irregular(matcher, index) &&
	    !(record->extras && instr_extras_have_data(record->extras)))
		return;
	struct instr_detail *detail = vector_push(&matching->details);
	*detail = (struct instr_detail){matcher->position + (uint32_t)index, matcher->ids[index]};
	if (record->extras)
		detail->extras = *record->extras;
	instr_extras_own(&detail->extras, record->num_counters, matching->arena);
}

static const struct instr_record *match_block(struct listed_matching *matching,
                                              const struct instr_record *records, size_t count)
{
	struct matcher *matcher = &matching->matcher;
	bool has_data[MATCH_BLOCK];
	for (size_t i = 0; i < count; i++) {
		const struct instr_record *record = &records[i];
		matcher->keys[i] = (struct dictionary_function){
			record->name_ref, record->hash,
			instr_shape(record->num_counters, record->extras)};
		has_data[i] = record->extras && instr_extras_have_data(record->extras);
		has_data[i] |= !instr_is_known_zero(record);
	}
	dictionary_find(matcher->dictionary, matcher->keys, count, matcher->ids, &matcher->guess);
	const struct instr_record *misnamed = check_names(matcher, records, count);
	if (misnamed)
		return misnamed;
	// Whether a record adds anything is a coin toss, so those that do are first listed without
	// a branch.
	size_t taken[MATCH_BLOCK], num_taken = 0;
	for (size_t i = 0; i < count; i++) {
		bool is_needed = matcher->dictionary->stages[matcher->ids[i]] != FUNCTION_SETTLED ||
		                 matcher_is_irregular(matcher, i);
		taken[num_taken] = i;
		num_taken += has_data[i] | is_needed;
	}
	for (size_t i = 0; i < num_taken; i++)
		take_record(matching, taken[i], &records[taken[i]]);
	matcher->position += (uint32_t)count;
	return NULL;
}

const struct instr_record *
instr_part_match(struct instr_part *part, struct instr_dictionary *dictionary, struct arena *arena)
{
	struct listed_matching matching = {.matcher.dictionary = dictionary, .arena = arena};
	vector_reserve(&matching.matcher.ranges, part->num_records);
	vector_reserve(&matching.counters, 8 * part->num_records);
	const struct instr_record *misnamed = NULL;
	dictionary_enter(dictionary);
	for (size_t done = 0; done < part->num_records && !misnamed; done += MATCH_BLOCK)
		misnamed = match_block(&matching, part->records + done,
		                       MIN(MATCH_BLOCK, part->num_records - done));
	dictionary_leave(dictionary);
	part->records = NULL;
	part->is_zero = NULL;
	part->dictionary = dictionary;
	part->ceiling = counts_ceiling(matching.counters.items, matching.counters.count);
	ARENA_TAKE(arena, &matching.counters, &part->counters, &(size_t){0});
	ARENA_TAKE(arena, &matching.matcher.ranges, &part->ranges, &part->num_ranges);
	ARENA_TAKE(arena, &matching.details, &part->details, &part->num_details);
	return misnamed;
}
