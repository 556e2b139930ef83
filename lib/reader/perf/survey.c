#include "reader/perf/internal.h"

#define CUT_STEP (4 * MIB)

// What a bit of misc means depends on the record's type.
enum { MISC_COMM_IS_EXEC = 1 << 13, MISC_FORK_IS_MADE_UP = 1 << 13, MISC_MMAP_HAS_ID = 1 << 14 };

static void note_sample(struct recording *recording, struct perf_record *record)
{
	if (record->position / CUT_STEP > recording->cuts.count)
		*vector_push(&recording->cuts) = (size_t)record->position;
	struct perf_sample sample;
	if (!perf_read_sample(recording, record, &sample))
		return;
	sample.event->samples++;
	sample.event->samples_with_branches += sample.num_branches > 0;
}

static void note_mapping(struct recording *recording, struct perf_record *record)
{
	struct change change = {perf_read_trailer(recording, record), CHANGE_MAP};
	struct cursor *c = &record->body;
	change.process = (uint32_t)cursor_u64(c, "a mapping");
	change.mapping.start = cursor_u64(c, "a mapping");
	change.mapping.size = cursor_u64(c, "a mapping");
	change.mapping.size = MIN(change.mapping.size, UINT64_MAX - change.mapping.start);
	change.mapping.offset = cursor_u64(c, "a mapping");
	if (record->type == RECORD_MMAP2) {
		uint8_t size = (uint8_t)cursor_u32(c, "a mapping");
		struct span id = cursor_span(c, BUILD_ID_SIZE, "a mapping");
		id.size = MIN(id.size, size);
		if (record->misc & MISC_MMAP_HAS_ID)
			change.build_id = arena_copy_span(&recording->arena, id);
		cursor_u64(c, "a mapping");
	}
	struct span path = cursor_string(c, "a mapping's path");
	if (!cursor_ok(c))
		return;
	change.path = span_set_intern(&recording->paths, path, &recording->arena);
	*vector_push(&recording->changes) = change;
}

static void note_process(struct recording *recording, struct perf_record *record)
{
	bool is_fork = record->type == RECORD_FORK;
	struct change change = {perf_read_trailer(recording, record),
	                        is_fork ? CHANGE_FORK : CHANGE_EXEC};
	change.process = cursor_u32(&record->body, "a process");
	change.parent = cursor_u32(&record->body, "a process");
	if (!is_fork || change.process != change.parent) // Otherwise it is a thread.
		*vector_push(&recording->changes) = change;
}

static void note_record(void *state, struct perf_record *record)
{
	struct recording *recording = state;
	struct cursor *c = &record->body;
	switch (record->type) {
	case RECORD_SAMPLE:
		note_sample(recording, record);
		break;
	case RECORD_MMAP:
	case RECORD_MMAP2:
		note_mapping(recording, record);
		break;
	case RECORD_COMM:
		if (record->misc & MISC_COMM_IS_EXEC)
			note_process(recording, record);
		break;
	case RECORD_FORK: // A process that was there before perf has its own list of mappings.
		if (!(record->misc & MISC_FORK_IS_MADE_UP))
			note_process(recording, record);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		cursor_take(c, record->type == RECORD_LOST, 8, "a count of lost records");
		recording->has_lost_records |= cursor_u64(c, "a count of lost records") > 0;
		break;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		recording->is_compressed = true;
		break;
	case RECORD_ATTRIBUTE:
		perf_read_attribute_record(recording, *c);
		break;
	case RECORD_BUILD_ID:
		perf_read_build_id(recording, *record);
		break;
	case RECORD_FEATURE: {
		uint64_t number = cursor_u64(c, "a feature");
		perf_read_feature(recording, number, *c);
		break;
	}
	default:
		break;
	}
}

bool perf_survey(struct recording *recording)
{
	return perf_read_header(recording) &&
	       perf_walk(recording, recording->records, note_record, recording);
}

void perf_recording_free(struct recording *recording)
{
	vector_free(&recording->events);
	table_free(&recording->event_by_id);
	span_set_free(&recording->paths);
	vector_free(&recording->build_ids);
	table_free(&recording->build_id_by_path);
	vector_free(&recording->changes);
	vector_free(&recording->cuts);
	arena_free(&recording->arena);
}
