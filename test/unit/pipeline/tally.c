// Which sources the account of losses makes partial.
#include "pipeline/sources.h"

#include <criterion/criterion.h>

// Gives a letter for each of the total, a run with bitmaps and a plain run: w(hole) or p(artial).
static const char *outcomes_after(const struct losses *losses)
{
	static char letters[4];
	struct merge_source files[] = {
		{.path = "total", .is_total = true, .outcome = SOURCE_WHOLE},
		{.path = "bitmaps", .parts = PART_BITMAPS, .outcome = SOURCE_WHOLE},
		{.path = "plain", .outcome = SOURCE_WHOLE},
	};
	struct sources sources = {.files = {.items = files, .count = COUNT_OF(files)}};
	merge_tally_losses(&(struct merge_tally){0}, losses, &sources);
	for (size_t i = 0; i < COUNT_OF(files); i++)
		letters[i] = files[i].outcome == SOURCE_WHOLE ? 'w' : 'p';
	return letters;
}

Test(tally, a_loss_falls_on_the_input_that_it_names_without_any_listener)
{
	struct losses losses = {0};
	const struct context context = {.losses = &losses};
	context_lose(&context, WARNING_OVERFLOW, "bitmaps", "overflow");
	cr_expect_str_eq(outcomes_after(&losses), "www");
	context_lose(&context, WARNING_HASH_MISMATCH, "plain", "mismatch");
	cr_expect_str_eq(outcomes_after(&losses), "wwp");
	vector_free(&losses.paths);
}

Test(tally, a_lost_part_falls_on_the_inputs_that_have_it_or_else_on_all)
{
	cr_expect_str_eq(outcomes_after(&(struct losses){.parts = PART_BITMAPS}), "wpw");
	cr_expect_str_eq(outcomes_after(&(struct losses){.parts = PART_TRACES}), "ppp");
}

Test(tally, a_mismatch_of_unknown_inputs_falls_on_the_total_too_but_a_filter_does_not)
{
	cr_expect_str_eq(outcomes_after(&(struct losses){.by_mismatch = true}), "ppp");
	cr_expect_str_eq(outcomes_after(&(struct losses){.by_option = true}), "wpp");
}
