PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/proftool
# The links have a folder of their own, so that they hide the real tools only for those who ask.
LINKDIR ?= $(PREFIX)/libexec/proftool
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETIONS ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

LINKS := llvm-profdata llvm-cov gcov gcov-tool
MAN_PAGES := $(wildcard man/*.1)
DOCS := $(wildcard docs/*.md)
COMPLETIONS := $(addprefix $(BUILD)/completions/proftool.,bash zsh fish)
COMPLETION_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tools/completions/*.c)))

.PHONY: installable install uninstall

installable: $(BUILD)/proftool library $(COMPLETIONS) ## build all that `make install` copies

$(BUILD)/write-completions: $(COMPLETION_OBJECTS) $(filter-out %/main.o,$(CMD_OBJECTS)) $(LIB_OBJECTS)
	$(call brief,link)$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(COMPLETIONS): $(BUILD)/completions/proftool.%: $(BUILD)/write-completions
	@mkdir -p $(@D)
	$(EMULATOR) $< $* >$@

install: installable ## install below PREFIX (default: /usr/local), staged in DESTDIR
	$(INSTALL) -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LINKDIR)" "$(DESTDIR)$(MANDIR)/man1" \
		"$(DESTDIR)$(DOCDIR)" "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" \
		"$(DESTDIR)$(BASH_COMPLETIONS)" "$(DESTDIR)$(ZSH_COMPLETIONS)" "$(DESTDIR)$(FISH_COMPLETIONS)"
	$(INSTALL) -m 755 $(BUILD)/proftool "$(DESTDIR)$(BINDIR)"
	scripts/link-relative "$(DESTDIR)$(BINDIR)/proftool" "$(DESTDIR)$(LINKDIR)" $(LINKS)
	$(INSTALL) -m 644 $(MAN_PAGES) "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -m 644 $(DOCS) "$(DESTDIR)$(DOCDIR)"
	$(INSTALL) -m 644 $(BUILD)/completions/proftool.bash "$(DESTDIR)$(BASH_COMPLETIONS)/proftool"
	$(INSTALL) -m 644 $(BUILD)/completions/proftool.zsh "$(DESTDIR)$(ZSH_COMPLETIONS)/_proftool"
	$(INSTALL) -m 644 $(BUILD)/completions/proftool.fish "$(DESTDIR)$(FISH_COMPLETIONS)"
	$(INSTALL) -m 644 lib/proftool.h "$(DESTDIR)$(INCLUDEDIR)"
	$(INSTALL) -m 644 $(LIBRARIES) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/$(LINK_NAME)"
	sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBS@|$(STATIC_LIBS)|' packaging/proftool.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc"
	$(REFRESH_LOADER)

uninstall: ## remove what `make install` put there
	rm -f "$(DESTDIR)$(BINDIR)/proftool" $(LINKS:%="$(DESTDIR)$(LINKDIR)/%")
	rm -f $(MAN_PAGES:man/%="$(DESTDIR)$(MANDIR)/man1/%") $(DOCS:docs/%="$(DESTDIR)$(DOCDIR)/%")
	rm -f "$(DESTDIR)$(BASH_COMPLETIONS)/proftool" "$(DESTDIR)$(ZSH_COMPLETIONS)/_proftool" \
		"$(DESTDIR)$(FISH_COMPLETIONS)/proftool.fish"
	rm -f "$(DESTDIR)$(INCLUDEDIR)/proftool.h" "$(DESTDIR)$(LIBDIR)/pkgconfig/proftool.pc" \
		$(patsubst %,"$(DESTDIR)$(LIBDIR)/%",$(notdir $(LIBRARIES)) $(LINK_NAME))
	rmdir "$(DESTDIR)$(LINKDIR)" "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true
	$(REFRESH_LOADER)

# The loader finds a library in /usr/local/lib only through its cache, which only root can write.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(filter /usr/%,$(LIBDIR)),ldconfig 2>/dev/null || true))

-include $(COMPLETION_OBJECTS:.o=.d)
