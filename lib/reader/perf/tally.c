#include "reader/perf/internal.h"

// One thread's part of the records.
struct piece {
	const struct recording *recording;
	const struct processes *processes;
	bool uses_branches;
	struct cursor records;
	struct perf_tally tally;
	struct error err;
};

static inline void count_pair(struct pair_counts *counts, uint32_t from, uint32_t to,
                              uint64_t count)
{
	uint32_t index = table_intern(&counts->index, (uint64_t)from << 32 | to,
	                              (uint32_t)counts->list.count);
	if (index == counts->list.count) {
		*vector_push(&counts->list) = (struct pair_count){from, to};
		// Nearly every lookup hits, and in a sparse table it does so at the first slot.
		table_reserve(&counts->index, 4 * counts->list.count);
	}
	counts->list.items[index].count += count;
}

static inline uint32_t offset_of(const struct layout *layout, uint64_t address)
{
	for (size_t i = 0; i < layout->count; i++) {
		const struct mapping *mapping = &layout->mappings[i];
		if (address - mapping->start < mapping->size)
			return (uint32_t)MIN(address - mapping->start + mapping->offset, OUTSIDE);
	}
	return OUTSIDE;
}

// These two say whether any of the sample lay in the binary.

static bool count_address(struct perf_tally *tally, const struct layout *layout,
                          const struct perf_sample *sample)
{
	uint32_t offset = offset_of(layout, sample->address);
	if (offset != OUTSIDE)
		count_pair(&tally->addresses, offset, offset, 1);
	return offset != OUTSIDE;
}

static bool count_branches(struct perf_tally *tally, const struct layout *layout,
                           const struct perf_sample *sample)
{
	bool is_inside = false;
	uint32_t next_source = OUTSIDE;
	for (size_t i = 0; i < sample->num_branches; i++) {
		const uint8_t *branch = sample->branches + i * BRANCH_SIZE;
		uint32_t source = offset_of(layout, load_u64(branch, HOST_IS_BIG_ENDIAN));
		uint32_t target = offset_of(layout, load_u64(branch + 8, HOST_IS_BIG_ENDIAN));
		if (target != OUTSIDE) {
			is_inside = true;
			count_pair(&tally->branches, source, target, 1);
			if (next_source != OUTSIDE)
				count_pair(&tally->ranges, target, next_source, 1);
		}
		next_source = source;
	}
	return is_inside;
}

static void count_record(void *state, struct perf_record *record)
{
	struct piece *piece = state;
	struct perf_sample sample;
	if (record->type != RECORD_SAMPLE || !perf_read_sample(piece->recording, record, &sample) ||
	    !sample.event->is_used)
		return;
	const struct layout *layout =
		perf_layout_at(piece->processes, sample.process, sample.moment);
	bool is_inside =
		layout && (piece->uses_branches ? count_branches(&piece->tally, layout, &sample)
	                                        : count_address(&piece->tally, layout, &sample));
	piece->tally.samples++;
	piece->tally.outside += !is_inside;
}

static void count_piece(void *pieces, size_t index)
{
	struct piece *piece = (struct piece *)pieces + index;
	piece->records.err = &piece->err;
	perf_walk(piece->recording, piece->records, count_record, piece);
}

static void add_counts(struct pair_counts *sum, const struct pair_counts *part)
{
	for (size_t i = 0; i < part->list.count; i++) {
		const struct pair_count *pair = &part->list.items[i];
		count_pair(sum, pair->from, pair->to, pair->count);
	}
}

bool perf_count(struct perf_tally *tally, const struct recording *recording,
                const struct processes *processes, bool uses_branches, struct pool *pool)
{
	size_t stretches = recording->is_compressed ? 1 : recording->cuts.count + 1;
	size_t count = MIN(stretches, pool_threads(pool));
	CLEANUP(memory_release) struct piece *pieces = memory_alloc(count, sizeof *pieces);
	for (size_t i = 0; i < count; i++) {
		pieces[i] = (struct piece){recording, processes, uses_branches, recording->records};
		if (i)
			pieces[i - 1].records.size = pieces[i].records.pos =
				recording->cuts.items[i * stretches / count - 1];
	}
	pool_for(pool, count, count_piece, pieces);
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		add_counts(&tally->addresses, &piece->tally.addresses);
		add_counts(&tally->ranges, &piece->tally.ranges);
		add_counts(&tally->branches, &piece->tally.branches);
		tally->samples += piece->tally.samples;
		tally->outside += piece->tally.outside;
		perf_tally_free(&piece->tally);
		if (piece->err.code)
			error_copy(recording->err, &piece->err);
	}
	return !recording->err->code;
}

static void free_counts(struct pair_counts *counts)
{
	vector_free(&counts->list);
	table_free(&counts->index);
}

void perf_tally_free(struct perf_tally *tally)
{
	free_counts(&tally->addresses);
	free_counts(&tally->ranges);
	free_counts(&tally->branches);
}
