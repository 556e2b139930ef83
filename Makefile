# `make` builds build/proftool. `make help` lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(JOBS)
endif
MAKEFLAGS += --no-print-directory

# Flag tables name only the leading fields of a row, so the rest are zero on purpose.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
OWN_CPPFLAGS = -Ilib -Icmd -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DWITH_ELF=$(WITH_ELF) $(LIBRARY_FLAGS)
# Fused multiply-adds would round the reports' figures differently from host to host.
OWN_CFLAGS := -std=c11 -ffp-contract=off

include mk/system.mk

# $(call below,FOLDERS,PATTERN): the files at any depth.
below = $(sort $(shell find $(1) -type f -name '$(2)'))
LIB_SOURCES := $(filter-out $(OTHER_SYSTEM)/%,$(call below,lib,*.c))
CMD_SOURCES := $(call below,cmd,*.c)
UNIT_SOURCES := $(call below,test/unit,*.c)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/generated/html_page.o
CMD_OBJECTS := $(CMD_SOURCES:%.c=$(BUILD)/%.o)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/%.o)

COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(OWN_LDFLAGS) $(CFLAGS) $(LDFLAGS)
LINK_shared = $(LINK) -o $@ $^ $(LIBS) $(ALLOCATOR) $(LDLIBS)
LINK_static = $(LINK) $(STATIC) -o $@ $^ $(STATIC_LIBS) $(ALLOCATOR) $(LDLIBS)

# A short line stands for each long command, unless V=1. `make -s` prints neither.
SILENT := $(findstring s,$(filter-out -%,$(firstword $(MAKEFLAGS))))
brief = $(if $(V)$(SILENT),,@echo '$(1) $@';)

# In `make deps test`, nothing may be compiled before the packages are there.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.DELETE_ON_ERROR:
.PHONY: all help clean

all: $(BUILD)/proftool$(EXE) ## build build/proftool, optimized

# Loading ten shared libraries takes longer than a small merge, and some callers start one process
# for each profile. So the program holds its libraries, unless LINKAGE=shared.
$(BUILD)/proftool$(EXE): $(CMD_OBJECTS) $(LIB_OBJECTS)
	$(call brief,link)$(LINK_$(LINKAGE))

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call brief,compile)$(COMPILE) -c -o $@ $<

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(filter-out %.d,$(MAKEFILE_LIST))

clean: ## remove all that was built
	rm -rf $(BUILD)

include $(filter-out mk/system.mk,$(sort $(wildcard mk/*.mk)))
-include $(LIB_OBJECTS:.o=.d) $(CMD_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
