// intermediate.c: gcov's output for programs: JSON, and the text that came before it.
// The JSON is put in literal pieces, as there is much of it. Each item ends in a comma, which the
// end of its list takes back.
#include "report/gcov/gcov.h"

#include "format/gcda/gcda.h"
#include "io/json.h"
#include "symbol/demangle.h"
#include <inttypes.h>

struct writer {
	const struct gcov_style *style;
	enum gcov_intermediate form;
	struct buffer *out;
	const struct notes_function *named; // The function whose member is in scratch.
	struct buffer scratch;
};

static inline void put_number(struct buffer *out, const char *before, uint64_t number)
{
	buffer_put_string(out, before);
	buffer_put_decimal(out, number);
}

static inline void end_list(struct buffer *out, const char *after)
{
	out->size -= out->data[out->size - 1] == ',';
	buffer_put_string(out, after);
}

static void put_json_function(struct writer *writer, const struct notes_function *function)
{
	struct buffer *out = writer->out;
	buffer_put_string(out, "{\"name\":");
	json_put_quoted(out, function->name);
	buffer_put_string(out, ",\"demangled_name\":");
	writer->scratch.size = 0;
	json_put_quoted(out, demangle_put(&writer->scratch, function->name)
	                             ? buffer_span(&writer->scratch)
	                             : function->name);
	put_number(out, ",\"start_line\":", function->line);
	put_number(out, ",\"start_column\":", function->column);
	put_number(out, ",\"end_line\":", function->end_line);
	put_number(out, ",\"end_column\":", function->end_column);
	put_number(out, ",\"blocks\":", function->num_blocks - 2);
	put_number(out, ",\"blocks_executed\":", gcov_blocks_run(writer->style, function));
	put_number(out, ",\"execution_count\":", notes_function_calls(function));
	buffer_put_string(out, "},");
}

static void put_json_arc(const struct writer *writer, const struct notes_block *block,
                         const struct notes_arc *arc)
{
	struct buffer *out = writer->out;
	if (arc->flags & ARC_CALL) {
		put_number(out, "{\"returned\":", call_returns(block, arc));
	} else {
		put_number(out, "{\"count\":", arc_taken(arc));
		if (arc->flags & ARC_THROW)
			buffer_put_string(out, ",\"throw\":true,\"fallthrough\":false");
		else if (arc->flags & ARC_FALLS_THROUGH)
			buffer_put_string(out, ",\"throw\":false,\"fallthrough\":true");
		else
			buffer_put_string(out, ",\"throw\":false,\"fallthrough\":false");
	}
	if (writer->style->dialect->has_block_ids) {
		put_number(out, ",\"source_block_id\":", arc->from);
		put_number(out, ",\"destination_block_id\":", arc->to);
	}
	buffer_put_string(out, "},");
}

static void put_text_branch(const struct writer *writer, const struct notes_block *block,
                            const struct notes_arc *arc, uint32_t line)
{
	put_number(writer->out, "branch:", line);
	buffer_put_string(writer->out, !block->count ? ",notexec\n"
	                               : arc->count  ? ",taken\n"
	                                             : ",nottaken\n");
}

static inline void put_arcs(const struct writer *writer, const struct line_entry *line,
                            enum arc_flag sort)
{
	for (uint32_t b = 0; writer->style->details->branches && b < line->num_blocks; b++) {
		const struct notes_block *block = line->blocks[b];
		for (uint32_t i = 0; i < block->num_arcs; i++) {
			if (!(block->arcs[i].flags & sort))
				continue;
			if (writer->form == GCOV_JSON)
				put_json_arc(writer, block, &block->arcs[i]);
			else
				put_text_branch(writer, block, &block->arcs[i], line->line);
		}
	}
}

static void put_unseen(struct buffer *out, const char *before, uint64_t seen, uint32_t conditions)
{
	buffer_put_string(out, before);
	for (uint32_t i = 0; i < conditions; i++)
		if (!(seen >> i & 1))
			buffer_printf(out, "%" PRIu32 ",", i);
	end_list(out, "]");
}

static void put_json_decisions(const struct writer *writer, const struct line_entry *line)
{
	struct buffer *out = writer->out;
	for (uint32_t b = 0; writer->style->details->conditions && b < line->num_blocks; b++) {
		const struct notes_decision *decision = line->blocks[b]->decision;
		if (!decision)
			continue;
		put_number(out, "{\"count\":", 2 * (uint64_t)decision->conditions);
		put_number(out, ",\"covered\":", decision_outcomes_seen(decision));
		put_unseen(out, ",\"not_covered_true\":[", decision->true_mask,
		           decision->conditions);
		put_unseen(out, ",\"not_covered_false\":[", decision->false_mask,
		           decision->conditions);
		buffer_put_string(out, "},");
	}
}

static void put_json_line(struct writer *writer, const struct line_entry *line,
                          const struct notes_function *owner)
{
	struct buffer *out = writer->out;
	put_number(out, "{\"line_number\":", line->line);
	if (owner && owner != writer->named) {
		writer->named = owner;
		writer->scratch.size = 0;
		buffer_put_string(&writer->scratch, ",\"function_name\":");
		json_put_quoted(&writer->scratch, owner->name);
	}
	if (owner)
		buffer_put_span(out, buffer_span(&writer->scratch));
	put_number(out, ",\"count\":", line->count);
	if (line->has_unrun_block)
		buffer_put_string(out, ",\"unexecuted_block\":true,\"branches\":[");
	else
		buffer_put_string(out, ",\"unexecuted_block\":false,\"branches\":[");
	put_arcs(writer, line, ARC_BRANCH);
	if (writer->style->dialect->has_block_ids) {
		end_list(out, "],\"block_ids\":[");
		for (uint32_t b = 0; b < line->num_blocks; b++) {
			buffer_put_decimal(out, line->blocks[b]->id);
			buffer_put_char(out, ',');
		}
		end_list(out, "],\"calls\":[");
		put_arcs(writer, line, ARC_CALL);
		end_list(out, "],\"conditions\":[");
		put_json_decisions(writer, line);
	}
	end_list(out, "]},");
}

static void put_line(struct writer *writer, const struct line_entry *line,
                     const struct notes_function *owner)
{
	if (writer->form == GCOV_JSON) {
		put_json_line(writer, line, owner);
		return;
	}
	put_number(writer->out, "lcount:", line->line);
	put_number(writer->out, ",", gcov_line_count(writer->style, line));
	if (writer->form == GCOV_TEXT_WITH_EXTENTS)
		put_number(writer->out, ",", line->has_unrun_block);
	buffer_put_char(writer->out, '\n');
	put_arcs(writer, line, ARC_BRANCH);
}

// An instance's lines come where it starts. Any other line belongs to the innermost function that
// has started and not ended.
static void put_lines(struct writer *writer, const struct source_lines *source)
{
	CLEANUP(vector_free) VECTOR(const struct notes_function *) open = {0};
	for (size_t next_function = 0, next_line = 0, number = 0;
	     next_function < source->num_functions || next_line < source->shared.count;) {
		size_t end = open.count ? open.items[open.count - 1]->end_line : 0;
		number = end > number ? end : SIZE_MAX;
		if (next_line < source->shared.count)
			number = MIN(number, source->shared.items[next_line].line);
		for (; next_function < source->num_functions &&
		       source->functions[next_function].function->line <= number;
		     next_function++) {
			const struct source_function *each = &source->functions[next_function];
			number = each->function->line;
			if (!each->is_instance)
				*vector_push(&open) = each->function;
			for (size_t i = 0; i < each->own.count; i++)
				put_line(writer, &each->own.items[i], each->function);
		}
		const struct notes_function *owner = open.count ? open.items[open.count - 1] : NULL;
		if (next_line < source->shared.count &&
		    source->shared.items[next_line].line == number)
			put_line(writer, &source->shared.items[next_line++], owner);
		open.count -= owner && owner->end_line == number &&
		              writer->style->dialect->nests_functions;
	}
}

static void put_text_function(const struct writer *writer, const struct notes_function *function)
{
	put_number(writer->out, "function:", function->line);
	if (writer->form == GCOV_TEXT_WITH_EXTENTS)
		put_number(writer->out, ",", function->end_line);
	put_number(writer->out, ",", notes_function_calls(function));
	buffer_put_char(writer->out, ',');
	gcov_put_name(writer->style, function->name, writer->out);
	buffer_put_char(writer->out, '\n');
}

void gcov_document_add(const struct gcov_document *document, struct span path,
                       const struct source_lines *source)
{
	struct buffer *out = document->out;
	struct writer writer = {document->style, document->form, out};
	if (document->form == GCOV_JSON) {
		buffer_put_string(out, "{\"file\":");
		json_put_quoted(out, path);
		buffer_put_string(out, ",\"functions\":[");
		for (size_t i = 0; i < source->num_functions; i++)
			put_json_function(&writer, source->functions[i].function);
		end_list(out, "],\"lines\":[");
		put_lines(&writer, source);
		end_list(out, "]},");
	} else {
		struct gcda_release release = gcda_release(document->notes->version);
		if (document->form == GCOV_TEXT_WITH_EXTENTS)
			buffer_printf(out, "version:%" PRIu32 ".%" PRIu32 ".0\n", release.major,
			              release.minor);
		buffer_put_string(out, "file:");
		buffer_put_span(out, path);
		buffer_put_char(out, '\n');
		for (size_t i = 0; i < source->num_functions; i++)
			put_text_function(&writer, source->functions[i].function);
		put_lines(&writer, source);
	}
	buffer_free(&writer.scratch);
}

void gcov_document_begin(const struct gcov_document *document, struct span operand)
{
	const struct notes *notes = document->notes;
	struct buffer *out = document->out;
	struct gcda_release release = gcda_release(notes->version);
	if (document->form != GCOV_JSON)
		return;
	buffer_printf(
		out, "{\"format_version\":\"%d\",\"gcc_version\":\"%" PRIu32 ".%" PRIu32 ".0\"",
		document->style->dialect->has_block_ids ? 2 : 1, release.major, release.minor);
	if (notes->folder.size) {
		buffer_put_string(out, ",\"current_working_directory\":");
		json_put_quoted(out, notes->folder);
	}
	buffer_put_string(out, ",\"data_file\":");
	json_put_quoted(out, operand);
	buffer_put_string(out, ",\"files\":[");
}

void gcov_document_end(const struct gcov_document *document)
{
	if (document->form == GCOV_JSON)
		end_list(document->out, "]}\n");
}
