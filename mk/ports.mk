# Builds for other systems, on Debian. Each installs what it needs.

PARITY := $(wildcard ../shared/parity/parity)
GROUPS_WITHOUT_ELF := 'instr-*' 'sample-*' 'gcda-*' 'cov-*' gcov-errors gcov-json gcov-text tracefile \
	memprof-indexed field order upstream

.PHONY: check-musl check-windows check-macos check-arm64 check-workflows

check-musl: ## build with musl, and run the command-line tests
	scripts/test-on musl
	$(if $(PARITY),$(PARITY) --tool $(BUILD)/cross/musl/proftool $(GROUPS_WITHOUT_ELF))

check-windows: ## build with mingw-w64, and run the command-line tests under wine
	scripts/test-on windows

check-macos: ## compile and link for macOS on arm64 and x86-64
	scripts/test-on macos-arm64
	scripts/test-on macos-x86_64

check-arm64: ## build for Linux on arm64, and test its NEON code under qemu
	scripts/test-on arm64 test/ports/same_bytes.sh

check-workflows: ## check .github/workflows with actionlint, from conda-forge
	@PATH="$$PATH:$(BUILD)/actionlint/bin"; command -v actionlint >/dev/null || \
		micromamba create -q -y -p $(abspath $(BUILD))/actionlint -c conda-forge actionlint; \
	actionlint .github/workflows/*.yml

$(BUILD)/vector-test: $(BUILD)/test/ports/vectors.o $(LIB_OBJECTS)
	$(LINK_shared)
