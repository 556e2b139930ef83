# libproftool is linked from the program's own objects.

VERSION := $(shell sed -n 's/.*PROFTOOL_VERSION_STRING "\(.*\)"/\1/p' lib/base/common.h)
# The number changes only if proftool.h breaks a promise.
SONAME := libproftool.$(if $(IS_MACOS),0.dylib,so.0)
LINK_NAME := libproftool.$(if $(IS_MACOS),dylib,so)
OBJCOPY ?= objcopy
API_OBJECTS := $(filter $(BUILD)/lib/api/%,$(LIB_OBJECTS))
LIBRARIES := $(BUILD)/libproftool.a $(BUILD)/$(SONAME)

# With -flto, the partial link has to be told to make machine code, and GCC twice.
PARTIAL_LTO = $(if $(filter -flto%,$(CFLAGS)),$(CFLAGS) $(shell \
	$(CC) -flinker-output=nolto-rel -E -x c /dev/null >/dev/null 2>&1 && echo -flinker-output=nolto-rel))

ifdef IS_MACOS
SHARED_FLAGS = -dynamiclib -install_name $(LIBDIR)/$(SONAME) -Wl,-exported_symbol,'_proftool_*'
else
SHARED_FLAGS = -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL,--as-needed
endif

.PHONY: library

library: $(LIBRARIES) ## build libproftool, static and shared

$(BUILD)/internal.a: $(filter-out $(API_OBJECTS),$(LIB_OBJECTS))
	$(call brief,archive)rm -f $@ && $(AR) qcs $@ $^

# One object with all that the API reaches, in which only the API's names are still global.
# Apple's linker makes the hidden names local by itself.
$(BUILD)/libproftool.o: $(API_OBJECTS) $(BUILD)/internal.a
	$(CC) $(filter -m% --target=%,$(CFLAGS)) $(PARTIAL_LTO) -r -nostdlib -o $@ $^
ifndef IS_MACOS
	$(OBJCOPY) --wildcard --keep-global-symbol='proftool_*' --remove-section=.group $@
endif

$(BUILD)/libproftool.a: $(BUILD)/libproftool.o
	rm -f $@
	$(AR) qcs $@ $<

$(BUILD)/$(SONAME): $(BUILD)/libproftool.o
	$(LINK) $(SHARED_FLAGS) -o $@ $< $(LIBS) $(LDLIBS)
