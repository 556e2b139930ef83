# proftool merges its own profiles here. Continuous mode keeps the counts of killed processes.

COVERED := $(BUILD)/coverage
COVERAGE_CC ?= clang-22
LLVM_COV ?= llvm-cov-22
COVERAGE_FLAGS := -O1 -fprofile-instr-generate -fcoverage-mapping -fprofile-continuous
COVERAGE_FILE := LLVM_PROFILE_FILE='$(abspath $(COVERED))/runs/%c%m.profraw'

.PHONY: coverage

coverage: $(BUILD)/proftool ## report the line coverage of lib/ under the tests of `make test`
	@$(MAKE) BUILD=$(COVERED) CC=$(COVERAGE_CC) CFLAGS='$(COVERAGE_FLAGS)' \
		$(COVERED)/proftool $(COVERED)/unit-tests
	rm -rf $(COVERED)/runs
	$(COVERAGE_FILE) $(COVERED)/unit-tests
	$(COVERAGE_FILE) test/run $(COVERED)/proftool test/cli
	$(BUILD)/proftool merge --llvm=22 $(COVERED)/runs -o $(COVERED)/total.profdata
	$(LLVM_COV) report --show-region-summary=false --show-branch-summary=false \
		--instr-profile=$(COVERED)/total.profdata $(COVERED)/proftool lib
