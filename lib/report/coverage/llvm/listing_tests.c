// listing_tests.c: the views that `show` puts below a line for its branches and decisions.
#include "report/coverage/llvm/internal.h"

#include <inttypes.h>

// Cut, and not rounded. The characters gather in a number, as single bytes that are stored and then
// read as one word stall the processor.
struct short_count listing_shorten(uint64_t count)
{
	size_t dropped = 0;
	for (; count >= 1000; count /= 10)
		dropped++;
	uint64_t text = count / 100 | count / 10 % 10 << 8 | count % 10 << 16 | 0x303030;
	size_t size = 1 + (size_t)(count >= 10) + (count >= 100);
	text >>= 8 * (3 - size);
	size_t whole_bits = 8 * (dropped % 3);
	if (whole_bits) {
		uint64_t whole = text & ((UINT64_C(1) << whole_bits) - 1);
		text = whole | (uint64_t)'.' << whole_bits | (text - whole) << 8;
		size++;
	}
	if (dropped)
		text |= (uint64_t)(uint8_t)"kMGTPE"[(dropped - 1) / 3] << 8 * size++;
	struct short_count result = {.size = size};
	store_u64(result.text, text, HOST_IS_BIG_ENDIAN);
	return result;
}

static void put_place(struct buffer *out, uint64_t place)
{
	buffer_put_char(out, '(');
	buffer_put_decimal(out, place_line(place));
	buffer_put_char(out, ':');
	buffer_put_decimal(out, place_column(place));
	buffer_put_char(out, ')');
}

static void put_side(const struct listing *listing, const struct region_branch *branch, size_t side)
{
	struct buffer *out = listing->out;
	uint64_t count = branch->counts[side];
	if (branch->folded[side]) {
		buffer_put_string(out, "Folded");
		return;
	}
	if (side == IF_TRUE)
		buffer_put_string(out, "True: ");
	else
		buffer_put_string(out, "False: ");
	if (listing->options->branches == BRANCHES_AS_PERCENTAGES) {
		// A count that racing threads wrapped below zero would overflow a sum of integers.
		double total = (double)branch->counts[IF_TRUE] + (double)branch->counts[IF_FALSE];
		buffer_printf(out, "%.2f%%", count ? (double)count / total * 100 : 0);
		return;
	}
	struct short_count text =
		listing_shorten(listing->options->counts_are_flags ? count > 0 : count);
	listing_put_short(out, text);
}

void listing_put_branch(const struct listing *listing, const struct region_branch *branch,
                        size_t depth)
{
	struct buffer *out = listing->out;
	listing_put_margin(listing, depth);
	buffer_put_string(out, "  Branch ");
	put_place(out, branch->start);
	buffer_put_string(out, ": [");
	if (branch_is_all_folded(branch)) {
		buffer_put_string(out, "Folded - Ignored");
	} else {
		put_side(listing, branch, IF_TRUE);
		buffer_put_string(out, ", ");
		put_side(listing, branch, IF_FALSE);
	}
	buffer_put_string(out, "]\n");
}

// Ends a line with text, and puts the margin of the next.
static void end_line(const struct listing *listing, const char *text, size_t depth)
{
	buffer_put_string(listing->out, text);
	buffer_put_char(listing->out, '\n');
	listing_put_margin(listing, depth);
}

static void put_vectors(const struct listing *listing, const struct decision *decision,
                        size_t depth)
{
	struct buffer *out = listing->out;
	if (!decision->num_vectors) {
		end_line(listing, "     None.", depth);
		return;
	}
	for (size_t i = 0; i < decision->num_conditions; i++)
		buffer_printf(out, "%sC%zu", i ? ", " : "     ", i + 1);
	end_line(listing, "    Result", depth);
	const uint8_t *value = decision->vectors;
	for (size_t vector = 0; vector < decision->num_vectors; vector++) {
		buffer_printf(out, "  %zu { ", vector + 1);
		for (size_t i = 0; i < decision->num_conditions; i++, value++) {
			buffer_put_string(out, i ? ",  " : "");
			buffer_put(out, decision->conditions[i].is_constant ? "C" : &"FT-"[*value],
			           1);
		}
		buffer_put_string(out, vector < decision->num_false_vectors ? "  = F" : "  = T");
		end_line(listing, "      }", depth);
	}
}

static struct coverage_ratio put_pairs(const struct listing *listing,
                                       const struct decision *decision, size_t depth)
{
	struct coverage_ratio ratio = {0};
	for (size_t i = 0; i < decision->num_conditions; i++) {
		const struct decision_condition *condition = &decision->conditions[i];
		buffer_printf(listing->out, "  C%zu-Pair: ", i + 1);
		if (condition->is_constant)
			buffer_put_string(listing->out, "constant folded");
		else if (condition->has_pair)
			buffer_printf(listing->out, "covered: (%" PRIu32 ",%" PRIu32 ")",
			              condition->false_vector + 1, condition->true_vector + 1);
		else
			buffer_put_string(listing->out, "not covered");
		end_line(listing, "", depth);
		ratio.total += !condition->is_constant;
		ratio.covered += !condition->is_constant && condition->has_pair;
	}
	return ratio;
}

void listing_put_decision(const struct listing *listing, const struct decision *decision,
                          size_t depth)
{
	struct buffer *out = listing->out;
	listing_put_margin(listing, depth);
	buffer_put_string(out, "---> MC/DC Decision Region ");
	put_place(out, decision->start);
	buffer_put_string(out, " to ");
	put_place(out, decision->end);
	end_line(listing, "", depth);
	end_line(listing, "", depth);
	buffer_printf(out, "  Number of Conditions: %" PRIu32, decision->num_conditions);
	end_line(listing, "", depth);
	for (size_t i = 0; i < decision->num_conditions; i++) {
		buffer_printf(out, "     Condition C%zu --> ", i + 1);
		put_place(out, decision->conditions[i].start);
		end_line(listing, "", depth);
	}
	end_line(listing, "", depth);
	end_line(listing, "  Executed MC/DC Test Vectors:", depth);
	end_line(listing, "", depth);
	put_vectors(listing, decision, depth);
	end_line(listing, "", depth);
	double percent = coverage_percent(put_pairs(listing, decision, depth));
	enum text_colour colour = percent < 100 ? TEXT_ON_RED : TEXT_PLAIN;
	buffer_put_string(out, "  MC/DC Coverage for Decision: ");
	style_begin(out, listing->report->table.style, colour);
	buffer_printf(out, "%.2f%%", percent);
	style_end(out, listing->report->table.style, colour);
	end_line(listing, "", depth);
	buffer_put_char(out, '\n');
}
