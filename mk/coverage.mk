# proftool reports on itself here. Continuous mode keeps the counts of killed processes.

COVERED := $(BUILD)/coverage
COVERAGE_CC ?= clang-22
COVERAGE_FLAGS := -O1 -fprofile-instr-generate -fcoverage-mapping -fprofile-continuous
COVERAGE_FILE := LLVM_PROFILE_FILE='$(abspath $(COVERED))/runs/%c%m.profraw'

.PHONY: coverage

coverage: $(BUILD)/proftool ## report what the tests of `make test` cover, also in build/coverage-pages
	@$(MAKE) BUILD=$(COVERED) CC=$(COVERAGE_CC) CFLAGS='$(COVERAGE_FLAGS)' \
		$(COVERED)/proftool $(COVERED)/unit-tests
	rm -rf $(COVERED)/runs
	$(COVERAGE_FILE) $(COVERED)/unit-tests
	$(COVERAGE_FILE) test/run $(COVERED)/proftool test/cli
	$(BUILD)/proftool cov report $(COVERED) --include-source='lib/*' --include-source='cmd/*' \
		--html=$(BUILD)/coverage-pages --tab-size=8
