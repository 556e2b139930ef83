# What differs between the systems that CC may compile for.

COMMA := ,
TARGET := $(shell $(CC) -dumpmachine 2>/dev/null)
IS_WINDOWS := $(findstring mingw,$(TARGET))$(findstring windows,$(TARGET))
IS_MACOS := $(findstring darwin,$(TARGET))$(findstring macos,$(TARGET))

# elfutils has no build for these two.
WITH_ELF ?= $(if $(IS_WINDOWS)$(IS_MACOS),0,1)
# A static program needs the libraries' archives, which Debian's packages have, and no sanitizer.
HAS_ARCHIVES := $(IS_WINDOWS)$(if $(IS_MACOS),,$(wildcard /etc/debian_version))
LINKAGE ?= $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),shared,$(if $(HAS_ARCHIVES),static,shared))

ifneq ($(IS_WINDOWS),)
EXE := .exe
OTHER_SYSTEM := lib/os/posix
STATIC := -static
# Packed structures must have the same layout as elsewhere.
OWN_CFLAGS += -mno-ms-bitfields
# GCC does not align the stack for AVX there.
OWN_CFLAGS += $(if $(filter x86_64-w64-mingw32,$(TARGET)),-Wa$(COMMA)-muse-unaligned-vector-move)
OWN_LDFLAGS := -Wl,--stack,8388608
# The isfinite of mingw-w64 sets this one off.
WARNINGS += -Wno-float-conversion
else
OTHER_SYSTEM := lib/os/windows
# Still position-independent: the hash tables take their seed from the load address.
STATIC := -static-pie
# One set of objects serves the program and the library. Hidden names keep -fPIC free of cost.
OWN_CFLAGS += -pthread -fPIC -fvisibility=hidden
OWN_LDFLAGS := -pthread
endif

# musl's own malloc hands memory back to the system so eagerly that a merge takes twice as long.
ALLOCATOR ?= $(if $(findstring musl,$(TARGET) $(CC)),-lmimalloc)

# libiberty and libunistring have no file for pkg-config. Of xxHash, only the header is used.
PACKAGES := $(if $(filter-out 0,$(WITH_ELF)),libdw libelf) libdeflate libzstd zlib libmd yaml-0.1
OTHER_LIBS = $(OTHER_FOLDERS:%=-L%/lib) -liberty -lunistring -lm
# With Homebrew, `make deps` builds libiberty, and the compiler must be told where the rest is.
OTHER_FOLDERS = $(shell [ -d build/libiberty ] && echo build/libiberty && brew --prefix 2>/dev/null)
# pkg-config is asked once, and not before `make deps` has installed it.
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $$(patsubst -I%,-isystem %,$$(shell \
	$(PKG_CONFIG) --cflags $(PACKAGES) libxxhash) $(OTHER_FOLDERS:%=-I%/include)))$(LIBRARY_FLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(OTHER_LIBS)
STATIC_LIBS = $(shell $(PKG_CONFIG) --static --libs $(PACKAGES)) $(OTHER_LIBS)
