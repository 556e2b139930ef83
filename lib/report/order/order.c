#include "report/order/order.h"

#include "algo/sort.h"
#include "io/text.h"
#include "model/instr/names.h"
#include <inttypes.h>

#define FUNCTIONS_PER_PAGE 32
#define CALL_LIMIT (UINT32_C(1) << 30)

// The functions of the training traces.
struct functions {
	VECTOR(uint64_t) name_refs;
	struct table by_ref;
};

struct call_place {
	uint64_t name_ref, place;
};

struct membership {
	uint32_t item, group;
};

typedef VECTOR(struct membership) membership_list;

static void functions_free(struct functions *functions)
{
	vector_free(&functions->name_refs);
	table_free(&functions->by_ref);
}

// Numbers the functions by their earliest place in any trace, and then by name hash.
static void number_functions(struct functions *functions, const struct instr_trace *traces,
                             size_t num_traces)
{
	CLEANUP(table_free) struct table met = {0};
	CLEANUP(vector_free) VECTOR(struct sort_item) items = {0};
	CLEANUP(vector_free) VECTOR(struct call_place) firsts = {0};
	for (const struct instr_trace *trace = traces; trace < traces + num_traces; trace++) {
		for (size_t i = 0; i < trace->length; i++) {
			uint64_t name_ref = trace->name_refs[i];
			uint32_t index = table_intern(&met, name_ref, (uint32_t)firsts.count);
			if (index < firsts.count) {
				firsts.items[index].place = MIN(firsts.items[index].place, i);
				continue;
			}
			*vector_push(&firsts) = (struct call_place){name_ref, i};
			*vector_push(&items) = (struct sort_item){name_ref, index};
		}
	}
	sort_by_key(items.items, items.count);
	for (size_t i = 0; i < items.count; i++)
		items.items[i].key = firsts.items[items.items[i].index].place;
	sort_by_key(items.items, items.count);
	for (uint32_t i = 0; i < items.count; i++) {
		uint64_t name_ref = firsts.items[items.items[i].index].name_ref;
		*vector_push(&functions->name_refs) = name_ref;
		table_add(&functions->by_ref, name_ref, i);
	}
}

// A trace makes a group of each prefix whose length is a power of two, and one of its whole. A
// group of one function says nothing, and neither does one of most functions.
static uint32_t list_memberships(membership_list *list, const struct functions *functions,
                                 const struct instr_trace *traces, size_t num_traces)
{
	size_t count = functions->name_refs.count;
	CLEANUP(memory_release) size_t *last_trace = memory_zeroed(count, sizeof *last_trace);
	CLEANUP(memory_release) uint32_t *called = memory_alloc(count, sizeof *called);
	uint32_t num_groups = 0;
	for (size_t t = 0; t < num_traces; t++) {
		size_t length = 0;
		for (size_t i = 0; i < traces[t].length; i++) {
			uint32_t item = table_get(&functions->by_ref, traces[t].name_refs[i]);
			if (last_trace[item] != t + 1)
				called[length++] = item;
			last_trace[item] = t + 1;
		}
		for (size_t half = 1; half < length && MIN(2 * half, length) <= count / 2;
		     half *= 2) {
			for (size_t i = 0; i < MIN(2 * half, length); i++)
				*vector_push(list) = (struct membership){called[i], num_groups};
			num_groups++;
		}
	}
	return num_groups;
}

static struct memberships group_functions(const struct functions *functions,
                                          const struct instr_trace *traces, size_t num_traces,
                                          struct arena *arena)
{
	CLEANUP(vector_free) membership_list list = {0};
	struct memberships of = {.num_items = (uint32_t)functions->name_refs.count};
	of.num_groups = list_memberships(&list, functions, traces, num_traces);
	of.starts = ARENA_ZEROED(arena, size_t, (size_t)of.num_items + 1);
	of.groups = ARENA_ARRAY(arena, uint32_t, list.count);
	for (size_t i = 0; i < list.count; i++)
		of.starts[list.items[i].item]++;
	for (size_t i = 0; i < of.num_items; i++)
		of.starts[i + 1] += of.starts[i];
	for (size_t i = list.count; i--;)
		of.groups[--of.starts[list.items[i].item]] = list.items[i].group;
	return of;
}

// Sums, over every call of every trace, the pages that the trace has touched so far.
static uint64_t page_fault_area(const struct functions *functions, const uint32_t *order,
                                const struct instr_trace *traces, size_t num_traces)
{
	size_t count = functions->name_refs.count;
	CLEANUP(memory_release) uint32_t *pages = memory_alloc(count, sizeof *pages);
	CLEANUP(memory_release) size_t *last_trace = memory_zeroed(count, sizeof *last_trace);
	for (uint32_t i = 0; i < count; i++)
		pages[order[i]] = i / FUNCTIONS_PER_PAGE;
	uint64_t area = 0;
	for (size_t t = 0; t < num_traces; t++) {
		uint64_t touched = 0;
		for (size_t i = 0; i < traces[t].length; i++) {
			uint32_t item = table_get(&functions->by_ref, traces[t].name_refs[i]);
			if (item == TABLE_ABSENT)
				continue;
			touched += last_trace[pages[item]] != t + 1;
			last_trace[pages[item]] = t + 1;
			area += touched;
		}
	}
	return area;
}

// A local function is named FILE;SYMBOL, and the linker knows only the symbol.
static void put_name(struct buffer *out, struct span name)
{
	struct span symbol = name, file;
	if (name.size && span_split(&symbol, ';', &file) && symbol.size) {
		if (file.size) {
			buffer_put_string(out, "# ");
			text_put_printable(out, file);
			buffer_put_char(out, '\n');
		}
		name = symbol;
	}
	text_put_printable(out, name);
	buffer_put_char(out, '\n');
}

static void put_names(const struct instr_file *file, const struct functions *functions,
                      const uint32_t *order, const struct context *context, struct output *out)
{
	CLEANUP(instr_names_free) struct instr_names names = {0};
	instr_names_index(&names, &file->profile);
	instr_names_add_others(&names, file->target_names, file->num_target_names);
	size_t nameless = 0;
	for (size_t i = 0; i < functions->name_refs.count; i++) {
		struct span name = instr_names_find(&names, functions->name_refs.items[order[i]]);
		nameless += !name.size;
		put_name(&out->pending, name);
		output_drain(out);
	}
	if (nameless)
		context_warn(context, WARNING_GENERAL, NULL,
		             "%zu of the traced functions have no record, so their lines are empty",
		             nameless);
}

static bool check_traces(const struct instr_profile *profile, uint64_t test_traces,
                         struct error *err)
{
	if (test_traces && test_traces >= profile->num_traces)
		return error_set(err, ERROR_USAGE,
		                 "--num-test-traces=%" PRIu64
		                 " leaves none of its %zu traces to order by",
		                 test_traces, profile->num_traces);
	uint64_t calls = 0;
	for (size_t i = 0; i < profile->num_traces; i++)
		calls += profile->traces[i].length;
	return calls <= CALL_LIMIT ||
	       error_set(err, ERROR_UNSUPPORTED, "its traces hold more than 2^30 calls");
}

bool order_report(const struct instr_file *file, uint64_t test_traces,
                  const struct context *context, struct output *out, struct error *err)
{
	const struct instr_profile *profile = &file->profile;
	if (!check_traces(profile, test_traces, err))
		return false;
	size_t training = profile->num_traces - (size_t)test_traces;
	CLEANUP(arena_free) struct arena arena = {0};
	CLEANUP(functions_free) struct functions functions = {0};
	uint32_t *order = NULL;
	if (training) {
		number_functions(&functions, profile->traces, training);
		struct memberships of =
			group_functions(&functions, profile->traces, training, &arena);
		order = ARENA_ARRAY(&arena, uint32_t, of.num_items);
		order_partition(&of, context->pool, order);
	}
	buffer_printf(&out->pending, "# Ordered %zu functions\n", functions.name_refs.count);
	if (test_traces) {
		uint64_t area = page_fault_area(&functions, order, profile->traces + training,
		                                (size_t)test_traces);
		buffer_printf(&out->pending, "# Total area under the page fault curve: %e\n",
		              (double)(float)area);
	}
	buffer_put_string(&out->pending,
	                  "# Warning: Mach-O may prefix symbols with \"_\" depending on the "
	                  "linkage and this output does not take that into account. Some "
	                  "post-processing may be required before passing to the linker via "
	                  "-order_file.\n");
	put_names(file, &functions, order, context, out);
	return true;
}
