// raw.h: the job that sums raw instrumentation profiles into a raw one.
#pragma once
#include "pipeline/job.h"

struct job *instr_raw_job_new(const struct context *context);
