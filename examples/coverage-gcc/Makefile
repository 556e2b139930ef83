# Coverage in shards. In CI, each build/shards/N is a job of the matrix.

GCC ?= gcc
PROFTOOL ?= proftool
SHARDS := 1 2
CASES := $(sort $(wildcard ../calc/cases/*.txt))

.PHONY: report clean-shards

# It exits 2 if a gate is missed. The files are written all the same.
report: $(SHARDS:%=build/shards/%)
	$(PROFTOOL) cov report build/bin build/shards @../coverage.flags --min-inputs=2 \
		--source-root=.. $(if $(PATCH),--patch=$(PATCH)) \
		--lcov-file=build/all.info --markdown-file=build/report.md --html=build/pages

build/shards/%: build/bin/calc clean-shards
	for case in $$(printf '%s\n' $(CASES) | sed -n '$*~$(words $(SHARDS))p'); do \
		GCOV_PREFIX=$@ build/bin/calc <$$case >/dev/null || exit; \
	done

clean-shards:
	rm -rf build/shards

build/bin/calc: ../calc/calc.c
	mkdir -p $(@D)
	$(GCC) --coverage $^ -o $@
