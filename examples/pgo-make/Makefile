# Profile-guided optimization with clang: instrument, train, merge, and build again.

CLANG ?= clang
PROFTOOL ?= proftool
CFLAGS ?= -O2
SOURCES := ../calc/calc.c
CASES := $(wildcard ../calc/cases/*.txt)
RUNS := $(CASES:../calc/cases/%.txt=build/%.profraw)

.DELETE_ON_ERROR:

# The warning tells of a profile that no longer fits the code.
build/calc: $(SOURCES) build/calc.profdata
	$(CLANG) $(CFLAGS) -fprofile-use=build/calc.profdata -Werror=backend-plugin $(SOURCES) -o $@

# proftool writes the version that this clang reads, whichever release it is.
build/calc.profdata: $(RUNS)
	$(PROFTOOL) merge $^ -o $@

build/%.profraw: ../calc/cases/%.txt build/calc-instrumented
	LLVM_PROFILE_FILE=$@ build/calc-instrumented <$< >/dev/null

build/calc-instrumented: $(SOURCES)
	mkdir -p build
	$(CLANG) $(CFLAGS) -fprofile-generate $^ -o $@
