// words.h: arguments that come from a response file or the environment.
#pragma once
#include "cli/flags.h"

// Stated limits: how deep response files may name each other, and how many one word may lead to.
#define RESPONSE_FILE_DEPTH 32
#define RESPONSE_FILE_COUNT 10000

// Appends a word; for @FILE, the words in FILE. If FILE does not exist, the word stays as it is.
bool words_add(word_list *words, const char *word, struct arena *arena, struct error *err);

// Splits at white space and adds each word. Quotes group, and a backslash protects what follows.
bool words_split(word_list *words, struct span text, struct arena *arena, struct error *err);
