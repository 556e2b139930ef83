PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
# The links have a folder of their own, so that they hide the real tools only for those who ask.
LINKDIR ?= $(PREFIX)/libexec/proftool
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETIONS ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

LINKS := llvm-profdata gcov-tool
MAN_PAGES := $(wildcard man/*.1)
COMPLETIONS := $(addprefix $(BUILD)/completions/proftool.,bash zsh fish)
COMPLETION_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tools/completions/*.c)))

.PHONY: installable install uninstall

installable: $(BUILD)/proftool library $(COMPLETIONS) ## build all that `make install` copies

$(BUILD)/write-completions: $(COMPLETION_OBJECTS) $(filter-out %/main.o,$(CMD_OBJECTS)) $(LIB_OBJECTS)
	$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(COMPLETIONS): $(BUILD)/completions/proftool.%: $(BUILD)/write-completions
	@mkdir -p $(@D)
	$(EMULATOR) $< $* >$@

install: installable ## install below PREFIX (default: /usr/local), staged in DESTDIR
	$(INSTALL) -D -m 755 $(BUILD)/proftool "$(DESTDIR)$(BINDIR)/proftool"
	$(INSTALL) -d "$(DESTDIR)$(LINKDIR)" "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	for link in $(LINKS); do ln -sf "$(BINDIR)/proftool" "$(DESTDIR)$(LINKDIR)/$$link" || exit; done
	$(INSTALL) -m 644 $(MAN_PAGES) "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -D -m 644 $(BUILD)/completions/proftool.bash "$(DESTDIR)$(BASH_COMPLETIONS)/proftool"
	$(INSTALL) -D -m 644 $(BUILD)/completions/proftool.zsh "$(DESTDIR)$(ZSH_COMPLETIONS)/_proftool"
	$(INSTALL) -D -m 644 $(BUILD)/completions/proftool.fish "$(DESTDIR)$(FISH_COMPLETIONS)/proftool.fish"
	$(INSTALL) -D -m 644 lib/proftool.h "$(DESTDIR)$(INCLUDEDIR)/proftool.h"
	$(INSTALL) -m 644 $(LIBRARIES) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libproftool.so"
	sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBS@|$(LIBS)|' packaging/proftool.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc"
	$(REFRESH_LOADER)

uninstall: ## remove what `make install` put there
	rm -f "$(DESTDIR)$(BINDIR)/proftool" $(LINKS:%="$(DESTDIR)$(LINKDIR)/%")
	rm -f $(MAN_PAGES:man/%="$(DESTDIR)$(MANDIR)/man1/%")
	rm -f "$(DESTDIR)$(BASH_COMPLETIONS)/proftool" "$(DESTDIR)$(ZSH_COMPLETIONS)/_proftool" \
		"$(DESTDIR)$(FISH_COMPLETIONS)/proftool.fish"
	rm -f "$(DESTDIR)$(INCLUDEDIR)/proftool.h" "$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc" \
		$(patsubst %,"$(DESTDIR)$(LIBDIR)/%",$(notdir $(LIBRARIES)) libproftool.so)
	rmdir "$(DESTDIR)$(LINKDIR)" 2>/dev/null || true
	$(REFRESH_LOADER)

# The loader finds a library in /usr/local/lib only through its cache, which only root can write.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(filter /usr/%,$(LIBDIR)),ldconfig 2>/dev/null || true))

-include $(COMPLETION_OBJECTS:.o=.d)
