// outcome.c: messages and files that wait for their turn. Of two files of one name, the later wins.
#include "pipeline/gcov/internal.h"

#include <errno.h>
#include <stdio.h>

struct remark {
	struct buffer path;
	struct error what; // Without a code, it is a warning.
};

struct product {
	struct buffer path;
	struct output file;
	bool is_removal;
};

static void keep_error(void *listener, const struct error *err)
{
	struct outcome *outcome = listener;
	struct remark remark = {.what = *err};
	if (err->path) {
		buffer_put_string(&remark.path, err->path);
		remark.what.path = buffer_string(&remark.path);
	}
	*vector_push(&outcome->remarks) = remark;
}

static void keep_warning(void *listener, enum warning_sort sort, const char *path, const char *text)
{
	(void)sort;
	struct error warning = {.path = path};
	snprintf(warning.cause, sizeof warning.cause, "%s", text);
	keep_error(listener, &warning);
}

struct context outcome_context(struct outcome *outcome)
{
	return (struct context){
		.listen = keep_warning, .on_error = keep_error, .listener = outcome};
}

static void product_free(struct product *product)
{
	output_discard(&product->file);
	buffer_free(&product->path);
}

void outcome_add_file(struct outcome *outcome, const char *path, const struct span *content)
{
	struct product product = {.is_removal = !content};
	struct error err = {0};
	buffer_put_string(&product.path, path);
	if (content && output_open(&product.file, buffer_string(&product.path), &err)) {
		output_write(&product.file, *content);
		output_stage(&product.file, &err);
	}
	if (err.code) {
		keep_error(outcome, &err);
		product_free(&product);
	} else {
		*vector_push(&outcome->products) = product;
	}
}

bool outcome_settle(struct outcome *outcome, const struct context *context)
{
	for (size_t i = 0; i < outcome->products.count; i++) {
		struct product *product = &outcome->products.items[i];
		struct error err = {0};
		if (!product->is_removal)
			output_commit(&product->file, &err);
		else if (!os_remove(buffer_string(&product->path)) && errno != ENOENT)
			error_from_errno(&err, product->path.data, "remove");
		if (err.code)
			keep_error(outcome, &err);
		product_free(product);
	}
	bool ok = true;
	for (size_t i = 0; i < outcome->remarks.count; i++) {
		struct remark *remark = &outcome->remarks.items[i];
		const struct error *what = &remark->what;
		if (what->code)
			context_error(context, what);
		else
			context_warn(context, WARNING_GENERAL, what->path, "%s", what->cause);
		ok &= !what->code;
		buffer_free(&remark->path);
	}
	vector_free(&outcome->products);
	vector_free(&outcome->remarks);
	return ok;
}
