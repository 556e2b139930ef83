# Coverage in shards, and a gate that fails when the tests stop running what they used to.
# In CI, each build/shard-N.profdata is a job of the matrix, and the only file that it uploads.

CLANG ?= clang
PROFTOOL ?= proftool
SHARDS := 1 2
CASES ?= $(sort $(wildcard ../calc/cases/*.txt))
BASELINE ?= build/baseline.profdata

.DELETE_ON_ERROR:
.PHONY: gate baseline always

# diff exits 2 past a limit. Its report is written all the same, for a comment on the change.
gate: build/total.profdata
	$(PROFTOOL) diff --min-overlap=90 --max-stale=10 --markdown $(BASELINE) $< -o build/report.md

baseline: build/total.profdata
	cp $< $(BASELINE)

build/total.profdata: $(SHARDS:%=build/shard-%.profdata)
	$(PROFTOOL) merge --sparse $^ -o $@

build/shard-%.profdata: build/calc always
	rm -rf build/runs-$*
	for case in $$(printf '%s\n' $(CASES) | sed -n '$*~$(words $(SHARDS))p'); do \
		LLVM_PROFILE_FILE=build/runs-$*/%p.profraw build/calc <$$case >/dev/null || exit; \
	done
	$(PROFTOOL) merge build/runs-$* -o $@

build/calc: ../calc/calc.c
	mkdir -p build
	$(CLANG) -fprofile-instr-generate -fcoverage-mapping $^ -o $@
