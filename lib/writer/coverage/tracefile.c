// tracefile.c: lcov 1 misreads what lcov 2 added, in silence, so dialect 1 leaves all that out.
#include "writer/coverage/coverage.h"

#include "model/facts.h"

struct writing {
	const struct coverage *coverage;
	const struct tracefile_options *options;
	bool is_lcov2;
};

static void put_field(struct buffer *out, uint64_t number, char end)
{
	buffer_put_decimal(out, number);
	buffer_put_char(out, end);
}

static void put_last_field(struct buffer *out, struct span text)
{
	buffer_put_span(out, text);
	buffer_put_char(out, '\n');
}

static void put_totals(struct buffer *out, const char *word, struct coverage_ratio ratio)
{
	buffer_printf(out, "%sF:", word);
	put_field(out, ratio.total, '\n');
	buffer_printf(out, "%sH:", word);
	put_field(out, ratio.covered, '\n');
}

static void put_functions(const struct coverage_source *source, bool is_lcov2, struct buffer *out)
{
	CLEANUP(memory_release)
	const struct coverage_function **functions = coverage_functions_by_line(source);
	for (size_t i = 0; i < source->functions.count; i++) {
		buffer_put_string(out, "FN:");
		put_field(out, functions[i]->line, ',');
		if (is_lcov2 && functions[i]->end_line)
			put_field(out, functions[i]->end_line, ',');
		put_last_field(out, functions[i]->name);
	}
	for (size_t i = 0; i < source->functions.count; i++) {
		buffer_put_string(out, "FNDA:");
		put_field(out, functions[i]->count, ',');
		put_last_field(out, functions[i]->name);
	}
}

static void put_branch_flags(uint16_t flags, struct buffer *out)
{
	if (flags & (BRANCH_EXCEPTION | BRANCH_FALL_THROUGH))
		buffer_put_char(out, flags & BRANCH_EXCEPTION ? 'e' : 'f');
	if (flags & BRANCH_IGNORED)
		buffer_put_char(out, 'U');
}

static void put_branches(const struct coverage_source *source, bool is_lcov2, struct buffer *out)
{
	uint64_t next_id =
		0; // For a label, in dialect 1. Labels follow the numbers of their block.
	for (size_t i = 0; i < source->branches.count; i++) {
		const struct coverage_branch *branch = &source->branches.items[i];
		if (i && (branch[-1].line != branch->line || branch[-1].block != branch->block))
			next_id = 0;
		uint64_t id = branch->label ? next_id : branch->id;
		next_id = id + 1;
		if (!is_lcov2 && branch->flags & BRANCH_IGNORED)
			continue;
		buffer_put_string(out, "BRDA:");
		put_field(out, branch->line, ',');
		if (is_lcov2)
			put_branch_flags(branch->flags, out);
		put_field(out, branch->block, ',');
		if (is_lcov2 && branch->label)
			buffer_printf(out, "%s,", branch->label);
		else
			put_field(out, id, ',');
		if (branch->flags & BRANCH_UNREACHED && !branch->count)
			buffer_put_string(out, "-\n");
		else
			put_field(out, branch->count, '\n');
	}
}

static void put_conditions(const struct coverage_source *source, struct buffer *out)
{
	for (size_t i = 0; i < source->conditions.count; i++) {
		const struct coverage_condition *condition = &source->conditions.items[i];
		buffer_printf(out, "MCDC:%u,%s%u,%c,", condition->line,
		              condition->ignored ? "U" : "", condition->size,
		              condition->outcome ? 't' : 'f');
		put_field(out, condition->count, ',');
		put_field(out, condition->index, ',');
		if (condition->label)
			put_last_field(out, span_of(condition->label));
		else
			put_field(out, condition->index, '\n');
	}
}

static void put_lines(const struct coverage_source *source, struct buffer *out)
{
	const struct coverage_checksum *checksums = source->checksums.items;
	for (size_t i = 0, next = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		while (next < source->checksums.count && checksums[next].line < line->line)
			next++;
		bool has_checksum =
			next < source->checksums.count && checksums[next].line == line->line;
		buffer_put_string(out, "DA:");
		put_field(out, line->line, ',');
		put_field(out, line->count, has_checksum ? ',' : '\n');
		if (has_checksum)
			put_last_field(out, checksums[next].digest);
	}
}

static void put_section(void *shared, size_t index, struct buffer *out)
{
	const struct writing *writing = shared;
	const struct tracefile_options *options = writing->options;
	const struct coverage_source *source = &writing->coverage->sources.items[index];
	if (!coverage_source_has_records(source))
		return;
	struct coverage_totals totals = coverage_source_totals(source, false);
	buffer_printf(out, "TN:%s\nSF:%s\n", source->test.data, source->path.data);
	if (!options->only_totals && !options->skips_functions)
		put_functions(source, writing->is_lcov2, out);
	put_totals(out, "FN", totals.of[MEASURE_INSTANTIATIONS]);
	if (source->branches.count && !options->skips_branches) {
		if (!options->only_totals)
			put_branches(source, writing->is_lcov2, out);
		put_totals(out, "BR", totals.of[MEASURE_BRANCHES]);
	}
	if (source->conditions.count && writing->is_lcov2) {
		if (!options->only_totals)
			put_conditions(source, out);
		put_totals(out, "MC", totals.of[MEASURE_MCDC]);
	}
	if (!options->only_totals)
		put_lines(source, out);
	put_totals(out, "L", totals.of[MEASURE_LINES]);
	buffer_put_string(out, "end_of_record\n");
}

// A line's end in a name would let it pass for more records.
static bool check_name(struct span name, struct error *err)
{
	return !name.size || !memchr(name.data, '\n', name.size) ||
	       error_set(err, ERROR_UNSUPPORTED,
	                 "a tracefile cannot hold the name '%.*s', which has a line break",
	                 SPAN_ARG(name));
}

static bool check_names(const struct coverage_source *source, struct error *err)
{
	for (size_t i = 0; i < source->functions.count; i++)
		if (!check_name(source->functions.items[i].name, err))
			return false;
	return check_name(source->path, err);
}

bool tracefile_write(const struct coverage *coverage, const struct tracefile_options *options,
                     const struct context *context, struct output *out, struct error *err)
{
	bool has_conditions = false;
	for (size_t i = 0; i < coverage->sources.count; i++) {
		if (!check_names(&coverage->sources.items[i], err))
			return false;
		has_conditions |= coverage->sources.items[i].conditions.count != 0;
	}
	bool needs_lcov2 = coverage->is_lcov2 || has_conditions;
	struct writing writing = {coverage, options,
	                          options->dialect ? options->dialect == 2 : needs_lcov2};
	if (has_conditions && !writing.is_lcov2)
		context_lose_parts(context, PART_LCOV2,
		                   "lcov 1 has no MC/DC records, so they are left out");
	else if (needs_lcov2 && !writing.is_lcov2)
		context_lose_quietly(context, PART_LCOV2);
	output_pieces(out, context->pool, coverage->sources.count, put_section, &writing);
	return true;
}
