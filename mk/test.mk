# The tests run under AddressSanitizer and UndefinedBehaviorSanitizer, in a build of their own.

SANITIZED := $(BUILD)/asan
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# Without abort_on_error, Criterion passes a test that leaks.
SANITIZER_OPTIONS := ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1

.PHONY: test test-cli sanitized

sanitized: | $(AFTER_DEPS)
	@$(MAKE) BUILD=$(SANITIZED) CFLAGS='$(SANITIZE)' $(SANITIZED)/proftool $(SANITIZED)/unit-tests

test: sanitized installable ## run the unit and command-line tests under ASan and UBSan
	$(SANITIZER_OPTIONS) $(SANITIZED)/unit-tests
	$(SANITIZER_OPTIONS) test/run $(SANITIZED)/proftool test/cli

test-cli: installable ## run the command-line tests on build/proftool; needs no sanitizer or Criterion
	test/run $(BUILD)/proftool test/cli

$(UNIT_OBJECTS): WARNINGS := -Wall -Wno-missing-field-initializers

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/main.o,$(CMD_OBJECTS)) $(LIB_OBJECTS)
	$(call brief,link)$(LINK) -o $@ $^ -lcriterion $(LIBS) $(LDLIBS)
