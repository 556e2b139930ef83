# `make lint FILES='a.c b.h'` checks only those files.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
FILES ?= $(call below,cmd lib test tools examples,*.[ch])
SCRIPTS = $(shell grep -rlE '^\#(!.*(ba)?sh$$| shellcheck shell=)' .ci scripts test $(wildcard examples))
# A stamp for each file, so that a second run checks only what has changed.
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter-out $(OTHER_SYSTEM)/%,$(filter %.c,$(FILES))))

.PHONY: lint format lint-format lint-types lint-layers lint-scripts lint-man

lint: lint-format lint-types lint-layers lint-scripts lint-man $(TIDY_STAMPS) ## check the code, scripts and man pages

format: ## rewrite the C files in the project's format
	$(CLANG_FORMAT) -i $(FILES)

lint-format: | $(AFTER_DEPS)
	@$(CLANG_FORMAT) --dry-run --Werror $(FILES)

lint-types: | $(AFTER_DEPS)
	@$(MAKE) -s BUILD=$(BUILD)/strict CFLAGS='-O0 -Werror' $(BUILD)/strict/proftool \
		$(BUILD)/strict/write-completions

lint-layers:
	@scripts/check-layers
	@scripts/check-portable

lint-scripts: | $(AFTER_DEPS)
	@shellcheck -x $(SCRIPTS)

# Whether a page that ours refer to is installed depends on the machine. Each page has a run
# of its own, since a longer output is flushed in mid-line, between messages on standard error.
lint-man: | $(AFTER_DEPS)
	@! for page in man/*.1; do mandoc -Tlint $$page; done 2>&1 | \
		grep -v -e 'referenced manual not found' -e 'outdated mandoc.db'

$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@$(CC) $(OWN_CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@$(CLANG_TIDY) --quiet $< -- $(OWN_CPPFLAGS) $(OWN_CFLAGS)
	@touch $@

-include $(TIDY_STAMPS:.ok=.d)
