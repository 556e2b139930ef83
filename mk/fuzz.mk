# `make fuzz FUZZ_TARGETS=gcda FUZZ_LIMIT=-max_total_time=600` runs one target for ten minutes.
# A find is saved as build/fuzz/TARGET-crash-*; pass it to build/fuzz/fuzz-TARGET to see it again.

FUZZ_CC ?= clang-22
FUZZ_TARGETS ?= $(filter-out harness,$(basename $(notdir $(wildcard test/fuzz/*.c))))
FUZZ_LIMIT ?= -max_total_time=60
FUZZED := $(BUILD)/fuzz
FUZZ_OPTIONS := -seed=1 -timeout=10 -malloc_limit_mb=512 -close_fd_mask=3 \
	-verbosity=0 -print_final_stats=1
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/fuzz/*.c))

.PHONY: fuzz fuzzers

fuzzers: | $(AFTER_DEPS)
	@$(MAKE) BUILD=$(FUZZED) CC=$(FUZZ_CC) CFLAGS='$(SANITIZE)' \
		FUZZ_GUIDANCE=-fsanitize=fuzzer-no-link $(FUZZ_TARGETS:%=$(FUZZED)/fuzz-%)

fuzz: fuzzers ## fuzz each kind's readers and writers for a minute, seeded from testdata/
	@set -e; for target in $(FUZZ_TARGETS); do \
		echo "Fuzzing $$target"; \
		mkdir -p $(FUZZED)/corpus/$$target; \
		case $$target in mapping|perf) length=40000;; *) length=8192;; esac; \
		$(FUZZED)/fuzz-$$target $(FUZZ_OPTIONS) -max_len=$$length $(FUZZ_LIMIT) \
			-artifact_prefix=$(FUZZED)/$$target- $(FUZZED)/corpus/$$target testdata/$$target; \
	done

# Following the flag parser would only slow the fuzzer down.
$(LIB_OBJECTS): OWN_CFLAGS += $(FUZZ_GUIDANCE)
.SECONDARY: $(FUZZ_OBJECTS)

$(BUILD)/fuzz-%: $(BUILD)/test/fuzz/%.o $(BUILD)/test/fuzz/harness.o \
		$(filter-out %/main.o,$(CMD_OBJECTS)) $(LIB_OBJECTS)
	$(call brief,link)$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS) $(LDLIBS)

-include $(FUZZ_OBJECTS:.o=.d)
