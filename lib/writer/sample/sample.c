#include "writer/sample/sample.h"

#include "format/llvm_release.h"
#include "model/sample/summary.h"
#include "writer/sample/internal.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char *const titles[] = {[SAMPLE_EXTENSIBLE] = "extensible binary",
                                     [SAMPLE_TEXT] = "text",
                                     [SAMPLE_BINARY] = "raw binary",
                                     [SAMPLE_GCC] = "GCC"};

static const struct sample_release *release_of(const struct sample_write_options *options)
{
	return sample_release(options->llvm ? options->llvm : LLVM_DEFAULT);
}

static bool require(bool present, const char *feature, const struct sample_write_options *options,
                    struct error *err)
{
	return present ||
	       error_set(err, ERROR_USAGE, "the sample profiles of LLVM %" PRIu64 " have no %s",
	                 options->llvm, feature);
}

enum sample_encoding sample_default_encoding(uint64_t llvm)
{
	return !llvm || sample_release(llvm)->prefers_extensible ? SAMPLE_EXTENSIBLE
	                                                         : SAMPLE_BINARY;
}

bool sample_write_check(const struct sample_write_options *options, const struct context *context,
                        struct error *err)
{
	const struct sample_release *release = release_of(options);
	bool extensible = options->encoding == SAMPLE_EXTENSIBLE;
	const struct {
		bool is_idle;
		const char *flag;
	} flags[] = {
		{options->hash_names && !extensible, "use-md5"},
		{options->compress && !extensible, "compress-all-sections"},
		{options->partial && !extensible, "gen-partial-profile"},
		{options->split && !extensible && options->encoding != SAMPLE_TEXT, "split-layout"},
		{options->afdo_version && options->encoding != SAMPLE_GCC, "afdo-version"},
	};
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (flags[i].is_idle)
			context_warn(context, WARNING_GENERAL, NULL,
			             "--%s does nothing for the %s format", flags[i].flag,
			             titles[options->encoding]);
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
	const struct sample_release *release = release_of(options);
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
	if (roots->count)
		qsort(roots->items, roots->count, sizeof *roots->items, old_root_order);
}

static bool write_once(struct sample_profile *profile, const struct sample_write_options *options,
                       const struct context *context, struct output *out, struct error *err)
{
	enum sample_encoding encoding = options->encoding;
	const struct sample_release *release = release_of(options);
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
	struct sample_writer writer = {&view, options, release, context->pool, vtables};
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
		profile->roots.count = roots_to_keep(profile->roots.count, trial.pending.size,
		                                     options->size_limit);
	} while (profile->roots.count);
	return error_set(err, ERROR_USAGE,
	                 "no function is left within the output size limit of %" PRIu64 " bytes",
	                 options->size_limit);
}

bool sample_write(struct sample_profile *profile, const struct sample_write_options *options,
                  const struct context *context, struct output *out, struct error *err)
{
	if (!check_traits(profile->traits, options, err))
		return false;
	if (profile->symbols.count && options->encoding != SAMPLE_EXTENSIBLE)
		context_warn(context, WARNING_GENERAL, NULL,
		             "the %s format has no place for the symbol list, so it is dropped",
		             titles[options->encoding]);
	return (options->size_limit ? write_within_limit : write_once)(profile, options, context,
	                                                               out, err);
}
