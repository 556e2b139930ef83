// harness.h: runs proftool's commands inside a fuzzer, on files that live in memory.
#pragma once
#include "base/common.h"

// In a command, these words stand for the fuzzer's input and for two files to write to.
#define INPUT "{input}"
#define FIRST "{first}"
#define SECOND "{second}"

void harness_set_input(const uint8_t *data, size_t size);

// Whether the command succeeds. The file after -o is emptied first.
#define RUN(...) harness_run((const char *[]){__VA_ARGS__, NULL})
bool harness_run(const char *const *words);

// The same, but a failure is a find.
#define MUST(...) harness_must((const char *[]){__VA_ARGS__, NULL})
void harness_must(const char *const *words);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
