// gcda.h: merges single .gcda files, the runs of one object, into one. gcda_tree.h has folders.
#pragma once
#include "model/gcda/gcda.h"
#include "pipeline/job.h"

struct gcda_job {
	struct job job;
	struct gcda_file sum;
};

// In the facts that it reads, the version is GCC's major release.
struct job *gcda_job_new(const struct context *context);
