// llvm_load.c: reads the objects while the profiles are summed, decodes each distinct record once,
// and then settles which records count.
#include "pipeline/coverage/llvm.h"

#include "hash/md5.h"
#include "pipeline/instr/load.h"
#include "reader/coverage/mapping.h"
#include <stdatomic.h>

#define RECORDS_PER_TURN ((size_t)256)
#define MOST_MISMATCHES_NAMED 10

struct read_object {
	struct llvm_object *about;
	uint64_t modified_ns;
	struct error err;
};

enum match {
	MATCH_ABSENT,
	MATCH_FOUND,
	MATCH_OTHER_HASH,
	MATCH_TOO_FEW_COUNTERS,
};

// A distinct record, in the order of the objects. It has the function of the same index.
struct candidate {
	const struct mapping_record *record;
	uint64_t key;    // The hash of the name that is shown.
	uint32_t object; // The first that has it.
	enum match match;
	bool is_placeholder; // For a function that was not compiled.
	bool is_dropped;
};

// What one thread decodes.
struct lane {
	struct mapping_decoder decoder;
	size_t faulty_index;
	struct error fault;
};

struct loading {
	const struct llvm_inputs *inputs;
	const struct context *context;
	struct region_coverage *coverage;
	struct mapping_set set;
	VECTOR(struct read_object) objects;
	struct instr_loaded profile;
	struct mapping_counts *counts; // By record, if count_runs gives them.
	struct error profile_err;
	VECTOR(struct candidate) candidates;
	uint32_t *candidate_of; // By record.
	struct span_set paths;  // After the prefix maps.
	struct lane *lanes;
	atomic_size_t num_taken;
	struct arena scratch;
};

// In COFF, a zero byte at each end of the section is not part of the names.
uint64_t llvm_names_key(struct span names)
{
	while (names.size && !names.data[names.size - 1])
		names.size--;
	return table_key_of_bytes(names);
}

static void read_object(void *shared, size_t index)
{
	struct loading *loading = shared;
	struct read_object *object = &loading->objects.items[index];
	struct llvm_object *about = object->about;
	CLEANUP(object_file_close) struct object_file file = {0};
	if (!object_file_open(&file, about->path, about->arch, &object->err))
		return;
	object->modified_ns = file.inputs.items->file.modified_ns;
	for (size_t i = 0; i < file.objects.count && !object->err.code; i++) {
		if (!mapping_is_in(&file.objects.items[i]))
			continue;
		about->has_mapping = true;
		mapping_set_add(&loading->set, &file.objects.items[i], about->path, index,
		                &about->runs, &object->err);
	}
	input_is_intact(file.inputs.items, &object->err);
	if (file.objects.count != 1)
		return;
	about->is_linked = file.objects.items->is_linked && about->has_mapping;
	about->names_key = llvm_names_key(mapping_names_of(file.objects.items));
	os_mutex_lock(&loading->set.lock);
	about->build_id = arena_copy_span(&loading->coverage->arena, file.objects.items->build_id);
	os_mutex_unlock(&loading->set.lock);
}

static void read_profiles(struct loading *loading)
{
	const struct llvm_inputs *inputs = loading->inputs;
	struct instr_loaded *profile = &loading->profile;
	struct error *err = &loading->profile_err;
	if (!inputs->num_profiles)
		return;
	bool is_open = inputs->tally
	                       ? instr_load_sum(profile, inputs->profiles, inputs->num_profiles,
	                                        inputs->tally, loading->context, err)
	                       : instr_load_open(profile, inputs->profiles, inputs->num_profiles,
	                                         LOAD_SUMMED, loading->context, err);
	if (is_open && instr_load_keep(profile, NULL, NULL, err))
		instr_load_index(profile);
}

// Only the profiles' side warns, so the warnings keep their order. The objects go first, which is
// to the main thread: their tables are the larger ones, and its heap has huge pages.
static void read_side(void *shared, size_t side)
{
	struct loading *loading = shared;
	if (side)
		read_profiles(loading);
	else
		pool_for(loading->context->pool, loading->objects.count, read_object, loading);
}

static bool find_object_by_id(struct loading *loading, struct span id, struct error *err)
{
	const struct llvm_inputs *inputs = loading->inputs;
	CLEANUP(buffer_free) struct buffer text = {0};
	for (size_t i = 0; i < inputs->debug_folders.count; i++) {
		text.size = 0;
		object_put_path_by_id(&text, inputs->debug_folders.items[i], id);
		if (os_type_of(buffer_string(&text)) == OS_NO_FILE)
			continue;
		struct llvm_object *about = ARENA_ZEROED(&loading->scratch, struct llvm_object, 1);
		about->path = arena_copy_span(&loading->coverage->arena, buffer_span(&text)).data;
		about->arch = inputs->num_objects ? inputs->objects->arch : NULL;
		*vector_push(&loading->objects) = (struct read_object){about};
		read_object(loading, loading->objects.count - 1);
		return true;
	}
	text.size = 0;
	buffer_put_hex(&text, id);
	return !inputs->requires_all_objects ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "the profile has a run of the binary with build id %.128s, which is not "
	                 "among the objects; add it with -object or -debug-file-directory",
	                 buffer_string(&text));
}

static bool match_build_ids(struct loading *loading, struct error *err)
{
	const struct instr_profile *profile = &loading->profile.file.profile;
	CLEANUP(span_set_free) struct span_set ids = {0};
	for (size_t i = 0; i < profile->num_binary_ids; i++)
		span_set_intern(&ids, profile->binary_ids[i], NULL);
	size_t num_runs = ids.list.count;
	bool *is_present = ARENA_ZEROED(&loading->scratch, bool, num_runs + loading->objects.count);
	for (size_t i = 0; i < loading->objects.count; i++) {
		struct llvm_object *about = loading->objects.items[i].about;
		if (!about->has_mapping || !about->build_id.size)
			continue;
		uint32_t id = span_set_intern(&ids, about->build_id, NULL);
		is_present[id] = true;
	}
	for (size_t i = 0; i < num_runs; i++)
		if (!is_present[i] && !find_object_by_id(loading, ids.list.items[i], err))
			return false;
	return true;
}

static bool check_objects(const struct loading *loading, struct error *err)
{
	bool has_mapping = false;
	for (size_t i = 0; i < loading->objects.count; i++) {
		const struct read_object *object = &loading->objects.items[i];
		if (object->err.code)
			return error_copy(err, &object->err);
		has_mapping |= object->about->has_mapping;
	}
	if (has_mapping)
		return true;
	if (!loading->objects.count)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "no -debug-file-directory holds a binary that the profile names");
	if (loading->objects.count > 1)
		return error_set(err, ERROR_INCOMPATIBLE, "no object has " MAPPING_ADVICE);
	return error_about(err, loading->objects.items->about->path, ERROR_INCOMPATIBLE,
	                   "it lacks " MAPPING_ADVICE);
}

static bool read_inputs(struct loading *loading, struct error *err)
{
	const struct llvm_inputs *inputs = loading->inputs;
	for (size_t i = 0; i < inputs->num_objects; i++)
		*vector_push(&loading->objects) = (struct read_object){&inputs->objects[i]};
	pool_for(loading->context->pool, 2, read_side, loading);
	if (loading->profile_err.code)
		return error_copy(err, &loading->profile_err);
	struct error missing = {0};
	match_build_ids(loading, &missing);
	return check_objects(loading, err) && (!missing.code || error_copy(err, &missing)) &&
	       mapping_set_name_records(&loading->set, err);
}

static void list_candidates(struct loading *loading)
{
	size_t count = loading->set.records.count;
	loading->candidate_of = ARENA_ARRAY(&loading->scratch, uint32_t, count);
	memset(loading->candidate_of, 0xff, count * sizeof(uint32_t));
	vector_reserve(&loading->candidates, count);
	for (uint32_t i = 0; i < loading->objects.count; i++) {
		FOR_EACH_RECORD (id, loading->objects.items[i].about) {
			if (loading->candidate_of[id] != UINT32_MAX)
				continue;
			loading->candidate_of[id] = (uint32_t)loading->candidates.count;
			*vector_push(&loading->candidates) =
				(struct candidate){&loading->set.records.items[id], .object = i};
		}
	}
}

static struct mapping_counts find_counts(const struct loading *loading, struct candidate *candidate)
{
	if (loading->counts)
		return loading->counts[candidate->record - loading->set.records.items];
	const struct instr_file *file = &loading->profile.file;
	bool has_name = false;
	const struct instr_record *found =
		loading->inputs->num_profiles
			? instr_load_find(&loading->profile, candidate->record->name_ref,
	                                  candidate->record->hash, &has_name)
			: NULL;
	candidate->match = found ? MATCH_FOUND : has_name ? MATCH_OTHER_HASH : MATCH_ABSENT;
	if (!found)
		return (struct mapping_counts){0};
	return (struct mapping_counts){found->counters,
	                               found->num_counters,
	                               {found->extras ? (const char *)found->extras->bitmap : NULL,
	                                instr_bitmap_size(found)},
	                               file->has_old_bitmaps && !file->has_new_bitmaps};
}

static bool decode_candidate(struct loading *loading, size_t index, struct mapping_counts counts,
                             struct mapping_decoder *decoder, struct error *err)
{
	struct candidate *candidate = &loading->candidates.items[index];
	const struct mapping_record *record = candidate->record;
	struct region_function *function = &loading->coverage->functions[index];
	struct mapping_findings findings;
	if (!mapping_decode(decoder, record, &counts, function, &findings, err))
		return false;
	candidate->is_placeholder = !record->hash && !findings.has_counters;
	// Another object has the real record of this function, which ran.
	candidate->is_dropped = findings.is_one_region && !findings.has_counters &&
	                        counts.counters && counts.counters[0];
	if (findings.lacks_counter) {
		candidate->match = MATCH_TOO_FEW_COUNTERS;
		candidate->is_dropped = !loading->counts;
		mapping_decode(decoder, record, &(struct mapping_counts){0}, function, &findings,
		               err);
	}
	struct span path = loading->set.paths.list.items[record->files[0]];
	candidate->key = record->name_ref;
	if (path.size && function->name.size > path.size &&
	    span_starts_with(function->name, path)) {
		function->name = span_from(function->name, path.size + 1);
		candidate->key = md5_name(function->name);
	}
	return true;
}

// The look-ups go first, so that their cache misses overlap.
static void decode_turn(struct loading *loading, struct lane *lane, size_t first, size_t count)
{
	struct mapping_counts counts[RECORDS_PER_TURN];
	for (size_t i = 0; i < count; i++) {
		counts[i] = find_counts(loading, &loading->candidates.items[first + i]);
		prefetch(loading->candidates.items[first + i].record->name.data);
	}
	for (size_t i = 0; i < count && !lane->fault.code; i++) {
		const struct mapping_counts *next = &counts[MIN(i + 1, count - 1)];
		for (size_t at = 0; at < next->num_counters; at += CACHE_LINE / sizeof(uint64_t))
			prefetch(next->counters + at);
		if (!decode_candidate(loading, first + i, counts[i], &lane->decoder, &lane->fault))
			lane->faulty_index = first + i;
	}
}

static void decode_lane(void *shared, size_t index)
{
	struct loading *loading = shared;
	struct lane lane = {.faulty_index = SIZE_MAX};
	size_t count = loading->candidates.count;
	while (!lane.fault.code) {
		size_t first = atomic_fetch_add(&loading->num_taken, RECORDS_PER_TURN);
		if (first >= count)
			break;
		decode_turn(loading, &lane, first, MIN(RECORDS_PER_TURN, count - first));
	}
	loading->lanes[index] = lane;
}

static bool decode_candidates(struct loading *loading, struct error *err)
{
	struct region_coverage *coverage = loading->coverage;
	size_t count = loading->candidates.count;
	size_t num_lanes = MIN(pool_threads(loading->context->pool), count / RECORDS_PER_TURN + 1);
	coverage->functions = ARENA_ARRAY(&coverage->arena, struct region_function, count);
	loading->lanes = ARENA_ARRAY(&loading->scratch, struct lane, num_lanes);
	pool_for(loading->context->pool, num_lanes, decode_lane, loading);
	const struct lane *first = loading->lanes;
	for (struct lane *lane = loading->lanes; lane < loading->lanes + num_lanes; lane++) {
		mapping_decoder_hand_over(&lane->decoder, &coverage->arena);
		mapping_decoder_free(&lane->decoder);
		first = lane->faulty_index < first->faulty_index ? lane : first;
	}
	if (!first->fault.code)
		return true;
	const struct candidate *culprit = &loading->candidates.items[first->faulty_index];
	error_copy(err, &first->fault);
	return error_in_file(err, loading->objects.items[culprit->object].about->path);
}

static uint64_t name_in_set(uint64_t name_ref, uint64_t hash)
{
	return name_ref ^ (hash >> 60 & 1);
}

// Bit 60 of a hash marks a second set of records in profiles of another sort. llvm-cov heeds it
// here too: a function whose name is only in the other set is shown as never run.
static void drop_mismatches(struct loading *loading)
{
	struct candidate *candidates = loading->candidates.items;
	CLEANUP(table_free) struct table suspects = {0};
	for (uint32_t i = 0; i < loading->candidates.count; i++)
		if (candidates[i].match == MATCH_OTHER_HASH)
			table_add(&suspects,
			          name_in_set(candidates[i].record->name_ref,
			                      candidates[i].record->hash),
			          i);
	for (size_t i = 0; i < loading->profile.num_pieces && suspects.count; i++) {
		const struct instr_piece *piece = &loading->profile.pieces[i];
		for (const struct instr_record *record = piece->records;
		     record < piece->records + piece->count; record++) {
			struct table_probe probe =
				table_probe(&suspects, name_in_set(record->name_ref, record->hash));
			// Candidates of one name are dropped together, so the first tells of all.
			for (uint32_t next; (next = table_next(&probe)) != TABLE_ABSENT &&
			                    !candidates[next].is_dropped;)
				candidates[next].is_dropped = true;
		}
	}
}

static void drop_needless_placeholders(struct loading *loading)
{
	CLEANUP(table_free) struct table compiled = {0};
	for (int is_placeholder = 0; is_placeholder < 2; is_placeholder++) {
		for (size_t i = 0; i < loading->candidates.count; i++) {
			struct candidate *candidate = &loading->candidates.items[i];
			uint64_t key = candidate->record->name_ref +
			               loading->coverage->functions[i].parts->file;
			if (candidate->is_placeholder != is_placeholder)
				continue;
			if (is_placeholder)
				candidate->is_dropped = table_get(&compiled, key) != TABLE_ABSENT;
			else if (!candidate->is_dropped)
				table_intern(&compiled, key, 0);
		}
	}
}

// Paths that a prefix map makes equal become one file.
static void map_paths(struct loading *loading)
{
	const span_list *old = &loading->set.paths.list;
	const struct source_rules *rules = loading->inputs->rules;
	uint32_t *new_index = ARENA_ARRAY(&loading->scratch, uint32_t, old->count);
	CLEANUP(buffer_free) struct buffer text = {0};
	for (size_t i = 0; i < old->count; i++) {
		struct span path =
			rules ? source_rules_map(rules, old->items[i], &text) : old->items[i];
		new_index[i] = span_set_intern(&loading->paths, path, &loading->scratch);
	}
	for (size_t i = 0; i < loading->candidates.count && loading->paths.list.count < old->count;
	     i++) {
		struct region_function *function = &loading->coverage->functions[i];
		for (size_t part = 0; part < function->num_parts; part++)
			function->parts[part].file = new_index[function->parts[part].file];
	}
}

static bool is_same_function(const struct region_function *a, const struct region_function *b)
{
	if (a->num_parts != b->num_parts || !span_equal(a->name, b->name))
		return false;
	for (size_t i = 0; i < a->num_parts; i++)
		if (a->parts[i].file != b->parts[i].file)
			return false;
	return true;
}

// Of the functions with one name and one list of files, the first counts.
static void drop_repeats(struct loading *loading)
{
	const struct region_function *functions = loading->coverage->functions;
	struct candidate *candidates = loading->candidates.items;
	CLEANUP(table_free) struct table kept = {0};
	table_reserve(&kept, loading->candidates.count);
	for (uint32_t i = 0; i < loading->candidates.count; i++) {
		if (candidates[i].is_dropped)
			continue;
		uint64_t key = candidates[i].key + functions[i].parts->file;
		struct table_probe probe = table_probe(&kept, key);
		for (uint32_t other; (other = table_next(&probe)) != TABLE_ABSENT;)
			candidates[i].is_dropped |=
				is_same_function(&functions[other], &functions[i]);
		if (!candidates[i].is_dropped)
			table_add(&kept, key, i);
	}
}

static bool is_mismatch(const struct candidate *candidate)
{
	return candidate->match >= MATCH_OTHER_HASH && !candidate->is_placeholder;
}

static void warn_of_mismatches(const struct loading *loading)
{
	size_t total = 0, found = 0, mismatched = 0;
	CLEANUP(buffer_free) struct buffer names = {0};
	for (size_t i = 0; i < loading->candidates.count; i++) {
		const struct candidate *candidate = &loading->candidates.items[i];
		total += !candidate->is_placeholder;
		found += candidate->match == MATCH_FOUND;
		if (!is_mismatch(candidate))
			continue;
		if (loading->inputs->names_all_mismatches)
			context_warn(loading->context, WARNING_NOTE,
			             loading->objects.items[candidate->object].about->path,
			             "%.*s does not match the profile",
			             SPAN_ARG(candidate->record->name));
		if (mismatched++ < MOST_MISMATCHES_NAMED)
			buffer_printf(&names, names.size ? ", %.*s" : "%.*s",
			              SPAN_ARG(candidate->record->name));
	}
	if (mismatched > MOST_MISMATCHES_NAMED)
		buffer_put_string(&names, " and more, which -dump lists");
	if (mismatched)
		context_warn(
			loading->context, WARNING_GENERAL, NULL,
			"%zu of %zu functions have mismatched data, and get no counts: %s; the "
			"profile is from another build, or another program has functions of these "
			"names",
			mismatched, total, buffer_string(&names));
	else if (total && !found && loading->inputs->num_profiles)
		context_warn(loading->context, WARNING_GENERAL, NULL,
		             "the profile has none of the objects' %zu functions, so all show as "
		             "never run; is it from another program?",
		             total);
}

static void keep_functions(struct loading *loading)
{
	struct region_coverage *coverage = loading->coverage;
	const span_list *paths = &loading->paths.list;
	struct region_file *files =
		ARENA_ARRAY(&loading->scratch, struct region_file, paths->count);
	for (size_t i = 0; i < paths->count; i++)
		files[i] = (struct region_file){paths->items[i], .built_ns = UINT64_MAX};
	for (size_t i = 0; i < loading->candidates.count; i++) {
		const struct candidate *candidate = &loading->candidates.items[i];
		if (candidate->is_dropped)
			continue;
		coverage->functions[coverage->num_functions++] = coverage->functions[i];
		uint64_t modified_ns = loading->objects.items[candidate->object].modified_ns;
		for (size_t part = 0; part < candidate->record->num_files; part++) {
			struct region_file *file = &files[coverage->functions[i].parts[part].file];
			file->built_ns = MIN(file->built_ns, modified_ns);
		}
	}
	region_coverage_index(coverage, files, paths->count);
	arena_adopt(&coverage->arena, &loading->set.names.texts);
	coverage->counts_are_flags = loading->profile.file.profile.flags & INSTR_BYTE_COVERAGE;
}

static void loading_free(struct loading *loading)
{
	for (size_t i = 0; i < loading->objects.count; i++)
		vector_free(&loading->objects.items[i].about->runs);
	vector_free(&loading->objects);
	vector_free(&loading->candidates);
	span_set_free(&loading->paths);
	mapping_set_free(&loading->set);
	instr_loaded_free(&loading->profile);
	arena_free(&loading->scratch);
}

bool llvm_load(struct region_coverage *coverage, const struct llvm_inputs *inputs,
               const struct context *context, struct error *err)
{
	CLEANUP(loading_free) struct loading loading = {inputs, context, coverage};
	mapping_set_init(&loading.set, inputs->compilation_dir, context->pool);
	if (!read_inputs(&loading, err))
		return false;
	if (inputs->count_runs) {
		const struct llvm_mappings mappings = {&loading.set, inputs->objects,
		                                       inputs->num_objects};
		loading.counts = ARENA_ZEROED(&loading.scratch, struct mapping_counts,
		                              loading.set.records.count);
		if (!inputs->count_runs(inputs->state, &mappings, loading.counts, &loading.scratch,
		                        err))
			return false;
	}
	list_candidates(&loading);
	if (!decode_candidates(&loading, err))
		return false;
	map_paths(&loading);
	if (inputs->count_runs) {
		drop_needless_placeholders(&loading);
	} else {
		drop_mismatches(&loading);
		warn_of_mismatches(&loading);
		drop_repeats(&loading);
	}
	keep_functions(&loading);
	return true;
}
