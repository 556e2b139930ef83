#include "reader/sample/internal.h"

void sample_builder_free(struct sample_builder *builder)
{
	vector_free(&builder->counts);
	vector_free(&builder->callees);
}

void sample_builder_close(struct sample_builder *builder, struct sample_mark mark,
                          struct sample_function *function)
{
	struct arena *arena = builder->folder.arena;
	size_t num_counts = builder->counts.count - mark.counts;
	size_t num_callees = builder->callees.count - mark.callees;
	struct sample_count *counts =
		ARENA_ARRAY(arena, struct sample_count, sample_room(num_counts));
	struct sample_function *callees =
		ARENA_ARRAY(arena, struct sample_function, sample_room(num_callees));
	bool settled = true;
	for (size_t i = 0; i < num_counts; i++) {
		const struct sample_count *count = &builder->counts.items[mark.counts + i];
		counts[i] = *count;
		settled = settled && (!i || sample_count_order(count - 1, count) < 0);
	}
	for (size_t i = 0; i < num_callees; i++) {
		const struct sample_function *callee = &builder->callees.items[mark.callees + i];
		callees[i] = *callee;
		settled = settled && (!i || sample_callee_order(callee - 1, callee) < 0);
	}
	builder->counts.count = mark.counts;
	builder->callees.count = mark.callees;
	function->counts = counts;
	function->num_counts = (uint32_t)num_counts;
	function->callees = callees;
	function->num_callees = (uint32_t)num_callees;
	if (!settled)
		sample_settle(&builder->folder, function);
}
