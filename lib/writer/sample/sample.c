#include "writer/sample/sample.h"

#include "algo/sort.h"
#include "model/sample/sample.h"
#include "writer/sample/internal.h"
#include <inttypes.h>
#include <math.h>

static const char *const titles[] = {[SAMPLE_EXTENSIBLE] = "extensible binary",
                                     [SAMPLE_TEXT] = "text",
                                     [SAMPLE_BINARY] = "raw binary",
                                     [SAMPLE_GCC] = "GCC",
                                     [SAMPLE_COMPACT] = "compact binary"};

static bool require(bool present, const char *feature, const struct sample_write_options *options,
                    struct error *err)
{
	return present ||
	       error_set(err, ERROR_USAGE, "the sample profiles of LLVM %" PRIu64 " have no %s",
	                 options->llvm, feature);
}

enum sample_encoding sample_default_encoding(uint64_t llvm)
{
	return sample_release(llvm)->prefers_extensible ? SAMPLE_EXTENSIBLE : SAMPLE_BINARY;
}

const char *sample_encoding_title(enum sample_encoding encoding)
{
	return titles[encoding];
}

bool sample_write_check(const struct sample_write_options *options, struct error *err)
{
	const struct sample_release *release = sample_release(options->llvm);
	bool extensible = options->encoding == SAMPLE_EXTENSIBLE;
	if (options->afdo_version && !afdo_layout_of_version(options->afdo_version))
		return error_set(err, ERROR_USAGE,
		                 "--afdo-version takes 1, 2, 3 or 407, not %" PRIu64,
		                 options->afdo_version);
	return !extensible ||
	       (require(release->has_extensible, "extensible format", options, err) &&
	        require(release->has_contexts || !options->split, "split layout", options, err) &&
	        require(release->has_vtables || !options->vtables, "vtables", options, err));
}

static bool check_traits(struct sample_traits traits, const struct sample_write_options *options,
                         struct error *err)
{
	const struct sample_release *release = sample_release(options->llvm);
	bool extensible = options->encoding == SAMPLE_EXTENSIBLE;
	const char *trait = traits.contexts ? "contexts"
	                    : traits.probes ? "pseudo-probes"
	                    : traits.hashed ? "hashed names"
	                                    : NULL;
	if (trait && !extensible && options->encoding != SAMPLE_TEXT)
		return error_set(err, ERROR_USAGE,
		                 "the %s format cannot hold this profile's %s; give --extbinary",
		                 titles[options->encoding], trait);
	if (traits.contexts && extensible && options->split)
		return error_set(err, ERROR_USAGE,
		                 "--split-layout cannot hold this profile's contexts");
	bool hashes = extensible && (traits.hashed || options->hash_names);
	return require(release->has_contexts || !traits.contexts, "contexts", options, err) &&
	       require(release->has_metadata || !traits.probes, "pseudo-probes", options, err) &&
	       require(release->has_hashes || !hashes, "hashed names", options, err) &&
	       require(release->has_context_table || !hashes || !traits.contexts, "hashed contexts",
	               options, err);
}

bool sample_write_keeps_source_files(const struct sample_write_options *options)
{
	return options->encoding == SAMPLE_GCC &&
	       afdo_layout_or_default(options->afdo_version)->has_details;
}

// The optional parts that the output has room for.
static uint32_t parts_written(struct sample_traits traits,
                              const struct sample_write_options *options)
{
	const struct sample_release *release = sample_release(options->llvm);
	// Names that stay text show their suffixes by themselves.
	uint32_t parts = PART_UNIQUE_SUFFIX_MARK | (traits.probes ? PART_CHECKSUMS : 0);
	if (options->encoding == SAMPLE_TEXT)
		return parts | PART_ATTRIBUTES | PART_CALLEE_METADATA |
		       (release->has_vtables ? PART_VTABLE_COUNTS : 0);
	if (options->encoding != SAMPLE_EXTENSIBLE)
		return parts | PART_CALLEE_METADATA |
		       (sample_write_keeps_source_files(options) ? PART_SOURCE_FILES : 0);
	parts |= PART_SYMBOL_LIST | PART_FLOW_SENSITIVE_MARK;
	parts |= options->partial ? PART_PARTIAL_MARK : 0;
	parts |= options->vtables ? PART_VTABLE_COUNTS : 0;
	parts |= sample_writes_attributes(traits, release) ? PART_ATTRIBUTES : 0;
	parts |= sample_writes_callee_metadata(traits, release) ? PART_CALLEE_METADATA : 0;
	if (traits.hashed && !options->unique_mark)
		parts &= ~(uint32_t)PART_UNIQUE_SUFFIX_MARK;
	return parts;
}

static void record_dropped_parts(const struct sample_profile *profile,
                                 const struct sample_write_options *options,
                                 const struct context *context)
{
	static const struct {
		uint32_t part;
		const char *what;
	} rows[] = {
		{PART_SYMBOL_LIST, "the symbol list"},
		{PART_VTABLE_COUNTS, "the vtable counts"},
		{PART_SOURCE_FILES, "the source files and timestamps (--gcc --afdo-version=3 has), "
	                            "so static functions of one name become one"},
		{PART_CHECKSUMS, "the checksums"},
		{PART_ATTRIBUTES, "the functions' attributes"},
		{PART_CALLEE_METADATA, "the checksums and attributes of inlined callees"},
		{PART_PARTIAL_MARK, "the mark of a partial profile"},
		{PART_UNIQUE_SUFFIX_MARK, "the mark of " SAMPLE_UNIQUE_SUFFIX " names"},
		{PART_FLOW_SENSITIVE_MARK, "the mark of flow-sensitive discriminators"},
	};
	uint32_t held = profile->traits.parts | (profile->symbols.count ? PART_SYMBOL_LIST : 0);
	uint32_t dropped = held & ~parts_written(profile->traits, options);
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (dropped & rows[i].part)
			context_lose_parts(context, rows[i].part,
			                   "this %s output has no place for %s",
			                   titles[options->encoding], rows[i].what);
	if (options->encoding == SAMPLE_EXTENSIBLE && options->hash_names &&
	    !profile->traits.hashed)
		context_lose_quietly(context, PART_FUNCTION_NAMES);
}

// A byte that ends a name in the output would turn the rest of the name into something else.
static bool check_names(const sample_name_list *names, enum sample_encoding encoding,
                        struct error *err)
{
	for (size_t i = 0; i < names->count; i++) {
		struct span text = names->items[i]->text;
		if (memchr(text.data, encoding == SAMPLE_TEXT ? '\n' : '\0', text.size))
			return error_set(err, ERROR_UNSUPPORTED,
			                 "%.*s: the %s format cannot hold a name with a %s",
			                 SPAN_ARG(text), titles[encoding],
			                 encoding == SAMPLE_TEXT ? "line break" : "NUL byte");
	}
	return true;
}

static int old_root_order(const void *first, const void *second)
{
	const struct sample_function *a = &((const struct sample_root *)first)->function;
	const struct sample_function *b = &((const struct sample_root *)second)->function;
	int order = compare_u64(b->total, a->total);
	return order ? order : -sample_key_order(first, second);
}

// The roots as releases without a context table have them.
static void make_old_roots(const struct sample_profile *profile, bool name_contexts,
                           sample_root_list *roots)
{
	CLEANUP(buffer_free) struct buffer key = {0};
	for (size_t i = 0; i < profile->roots.count; i++) {
		struct sample_root *root = vector_push(roots);
		*root = profile->roots.items[i];
		if (!name_contexts)
			continue;
		key.size = 0;
		buffer_put_char(&key, '[');
		sample_put_key(&key, root);
		buffer_put_char(&key, ']');
		root->function.name = sample_names_intern(profile->names, buffer_span(&key));
		root->num_callers = 0;
	}
	STABLE_SORT(roots->items, roots->count, old_root_order);
}

static bool write_once(struct sample_profile *profile, const struct sample_write_options *options,
                       const struct context *context, struct output *out, struct error *err)
{
	enum sample_encoding encoding = options->encoding;
	const struct sample_release *release = sample_release(options->llvm);
	if (encoding != SAMPLE_TEXT)
		sample_summarize(profile, options->summary_per_context, context->pool);
	struct sample_profile view = *profile;
	CLEANUP(vector_free) sample_root_list old_roots = {0};
	if (!release->has_context_table && encoding != SAMPLE_GCC) {
		make_old_roots(profile, profile->traits.contexts && encoding != SAMPLE_TEXT,
		               &old_roots);
		view.roots = old_roots;
	}
	bool vtables = encoding == SAMPLE_TEXT ? release->has_vtables
	                                       : encoding == SAMPLE_EXTENSIBLE && options->vtables;
	CLEANUP(sample_writer_free)
	struct sample_writer writer = {&view, options, release, context, vtables};
	sample_writer_build_tables(&writer);
	if (!check_names(&writer.names, encoding, err) ||
	    (encoding == SAMPLE_EXTENSIBLE && !check_names(&profile->symbols, encoding, err)))
		return false;
	if (encoding == SAMPLE_GCC)
		return sample_write_gcc(&writer, out, err);
	if (encoding == SAMPLE_TEXT)
		sample_write_text(&writer, out);
	else if (encoding == SAMPLE_BINARY)
		sample_write_binary(&writer, out);
	else
		sample_write_extensible(&writer, out);
	return true;
}

// The hottest functions are the largest too, hence the square. These are LLVM's steps, so that
// the same functions stay.
static size_t roots_to_keep(size_t count, uint64_t size, uint64_t limit)
{
	double share = (double)limit / (double)size;
	return count ? MIN((size_t)round((double)count * share * share), count - 1) : 0;
}

static bool write_within_limit(struct sample_profile *profile,
                               const struct sample_write_options *options,
                               const struct context *context, struct output *out, struct error *err)
{
	do {
		CLEANUP(output_discard) struct output trial = {0};
		output_to_memory(&trial);
		if (!write_once(profile, options, context, &trial, err))
			return false;
		if (trial.pending.size <= options->size_limit) {
			output_write(out, buffer_span(&trial.pending));
			return true;
		}
		size_t kept = roots_to_keep(profile->roots.count, trial.pending.size,
		                            options->size_limit);
		while (profile->roots.count > kept)
			sample_lose_root(context, &profile->roots.items[--profile->roots.count]);
	} while (profile->roots.count);
	return error_set(err, ERROR_USAGE,
	                 "no function is left within the output size limit of %" PRIu64 " bytes",
	                 options->size_limit);
}

bool sample_write(struct sample_profile *profile, const struct sample_write_options *options,
                  const struct context *context, struct output *out, struct error *err)
{
	if (!sample_write_check(options, err) || !check_traits(profile->traits, options, err))
		return false;
	record_dropped_parts(profile, options, context);
	return (options->size_limit ? write_within_limit : write_once)(profile, options, context,
	                                                               out, err);
}
