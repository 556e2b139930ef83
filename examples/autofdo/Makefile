# Sample-based PGO with clang or GCC: build as usual, record a run, convert, and build again.
# The cpu-clock event needs no hardware counters, so it works in a virtual machine.

PROFTOOL ?= proftool
CFLAGS ?= -O2
SOURCES ?= ../calc/calc.c
TRAIN ?= yes '832040 514229 g 40 ^' | head -n 1000000 | $< >/dev/null
RECORD ?= -e cpu-clock:u
BUILD ?= build/$(notdir $(CC))

ifneq ($(findstring clang,$(shell $(CC) --version)),)
DEBUG := -g -fdebug-info-for-profiling
USE := -fprofile-sample-use=$(BUILD)/app.prof -Rpass-analysis=sample-profile
else
DEBUG := -g
FORMAT := --gcc
USE := -fauto-profile=$(BUILD)/app.prof -fdump-ipa-afdo
endif

.DELETE_ON_ERROR:

# What took counts from the profile is in clang's remarks, and in GCC's *.afdo dumps.
$(BUILD)/app: $(SOURCES) $(BUILD)/app.prof
	$(CC) $(CFLAGS) $(DEBUG) $(USE) $(SOURCES) $(LDLIBS) -o $@ 2>$@.remarks || { cat $@.remarks; false; }

$(BUILD)/app.prof: $(BUILD)/perf.data
	$(PROFTOOL) merge $< --binary=$(BUILD)/plain $(FORMAT) -o $@

$(BUILD)/perf.data: $(BUILD)/plain
	perf record --no-buildid-cache $(RECORD) -o $@ -- sh -c "$(TRAIN)"

$(BUILD)/plain: $(SOURCES)
	mkdir -p $(BUILD)
	$(CC) $(CFLAGS) $(DEBUG) $^ $(LDLIBS) -o $@
