.PHONY: deps demo bench

deps: ## install what the build and the tests need, with apt, dnf, apk or Homebrew
	@scripts/deps

demo: $(BUILD)/proftool ## profile a small program, merge its runs, and report on them and on coverage
	@scripts/demo $(BUILD)/proftool $(BUILD)/demo

bench: $(BUILD)/proftool ## race the tools that it replaces (RACES='pgo show' picks some)
	bench/run --tool $< --work $(BUILD)/bench $(RACES)
ifeq ($(wildcard ../shared/bench/race),)
	@echo "Left out, as ../shared is absent: peak memory, the floor of a plain copy, and the races"
	@echo "against gcov, lcov and genhtml."
else ifeq ($(RACES),)
	../shared/bench/race --tool $<
	../shared/bench/race-cov --tool $<
endif
