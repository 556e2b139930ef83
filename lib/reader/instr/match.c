#include "reader/instr/internal.h"

#include "algo/counts.h"
#include "hash/md5.h"

void matcher_list_ranges(struct matcher *matcher, size_t count)
{
	const struct dictionary_function *functions = matcher->dictionary->functions;
	for (size_t i = 0; i < count;) {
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
		    last->offset + last->num_counters == range.offset) {
			range = *last;
			matcher->ranges.count--;
		}
		do {
			range.num_counters += instr_shape_counters(matcher->keys[i].shape);
			range.num_records++;
		} while (++i < count && matcher->ids[i] == ++id && id % STRIPE_FUNCTIONS &&
		         matcher->offsets[i] == range.offset + range.num_counters &&
		         !range.is_irregular && !matcher_is_irregular(matcher, i));
		matcher->has_irregular |= range.is_irregular;
		*vector_push(&matcher->ranges) = range;
	}
	matcher->position += (uint32_t)count;
}

// Gives new functions their names. A name is hashed unless its function is known by the same text.
static const struct instr_record *check_names(struct matcher *matcher,
                                              const struct instr_record *records, size_t count)
{
	struct instr_dictionary *dictionary = matcher->dictionary;
	const struct span *known[MATCH_BLOCK];
	for (size_t i = 0; i < count; i++) {
		uint32_t id = matcher->ids[i];
		known[i] = id == TABLE_ABSENT
		                   ? NULL
		                   : &dictionary->names[dictionary->functions[id].name].text;
		prefetch(known[i]);
	}
	struct span texts[MATCH_BLOCK];
	size_t indexes[MATCH_BLOCK], num_new = 0;
	for (size_t i = 0; i < count; i++) {
		if (i + 8 < count && known[i + 8]) {
			prefetch(known[i + 8]->data);
			prefetch(known[i + 8]->data + known[i + 8]->size);
		}
		if (known[i] && span_equal(*known[i], instr_name(&records[i])))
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
	return NULL;
}

struct listed_matching {
	struct matcher matcher;
	instr_detail_list details;
	uint64_t *counters;
	size_t num_counters;
};

static const struct instr_record *match_block(struct listed_matching *matching,
                                              const struct instr_record *records, size_t count)
{
	struct matcher *matcher = &matching->matcher;
	for (size_t i = 0; i < count; i++) {
		const struct instr_record *record = &records[i];
		matcher->keys[i] = (struct dictionary_function){
			record->name_ref, record->hash,
			instr_shape(record->num_counters, record->extras)};
		matcher->offsets[i] = matching->num_counters;
		memcpy(matching->counters + matching->num_counters, record->counters,
		       record->num_counters * sizeof(uint64_t));
		matching->num_counters += record->num_counters;
	}
	dictionary_find(matcher->dictionary, matcher->keys, count, matcher->ids, &matcher->guess);
	const struct instr_record *misnamed = check_names(matcher, records, count);
	if (misnamed)
		return misnamed;
	for (size_t i = 0; i < count; i++) {
		const struct instr_extras *extras = records[i].extras;
		if (matcher_is_irregular(matcher, i) || (extras && instr_extras_have_data(extras)))
			*vector_push(&matching->details) =
				(struct instr_detail){matcher->position + (uint32_t)i,
			                              matcher->ids[i], records[i].num_counters,
			                              extras ? *extras : (struct instr_extras){0}};
	}
	matcher_list_ranges(matcher, count);
	return NULL;
}

const struct instr_record *
instr_part_match(struct instr_part *part, struct instr_dictionary *dictionary, struct arena *arena)
{
	size_t num_counters = 0;
	for (size_t i = 0; i < part->num_records; i++)
		num_counters += part->records[i].num_counters;
	struct listed_matching matching = {.matcher.dictionary = dictionary,
	                                   .counters = ARENA_ARRAY(arena, uint64_t, num_counters)};
	const struct instr_record *misnamed = NULL;
	dictionary_enter(dictionary);
	for (size_t done = 0; done < part->num_records && !misnamed; done += MATCH_BLOCK)
		misnamed = match_block(&matching, part->records + done,
		                       MIN(MATCH_BLOCK, part->num_records - done));
	dictionary_leave(dictionary);
	part->records = NULL;
	part->dictionary = dictionary;
	part->counters = matching.counters;
	part->ceiling = counts_ceiling(matching.counters, matching.num_counters);
	ARENA_TAKE(arena, &matching.matcher.ranges, &part->ranges, &part->num_ranges);
	ARENA_TAKE(arena, &matching.details, &part->details, &part->num_details);
	for (size_t i = 0; i < part->num_details; i++)
		instr_extras_own(&part->details[i].extras, part->details[i].num_counters, arena);
	return misnamed;
}
