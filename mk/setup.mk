.PHONY: deps demo bench

deps: ## install the Debian packages that the build and the tests need
	@scripts/deps

demo: $(BUILD)/proftool ## profile a small program, merge its runs and show the hottest functions
	@scripts/demo $(BUILD)/proftool $(BUILD)/demo

bench: $(BUILD)/proftool ## race llvm-profdata and gcov-tool (needs ../shared)
	@test -x ../shared/bench/race || { echo "The races need ../shared/bench." >&2; exit 1; }
	../shared/bench/race --tool $(BUILD)/proftool $(RACES)
