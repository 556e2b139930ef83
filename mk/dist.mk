# What is handed to others. `scripts/deps build dist` installs what these targets need.

PKG_CONFIG ?= pkg-config
STRIP ?= strip
DEB_MAINTAINER ?= The proftool project
# What elfutils itself links differs from system to system.
STATIC_LIBS = $(LIBS) $(if $(filter -ldw,$(LIBS)),$(shell $(PKG_CONFIG) --static --libs libdw))

.PHONY: static dist deb

static: $(BUILD)/static/proftool ## build build/static/proftool, which needs no other file

$(BUILD)/static/proftool: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -static -o $@ $^ $(STATIC_LIBS) $(LDLIBS)
	$(STRIP) $@

dist: ## pack the last commit into build/proftool-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=proftool-$(VERSION)/ -o $(BUILD)/proftool-$(VERSION).tar.gz HEAD

deb: installable ## build a Debian package in build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/proftool PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH) \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	STRIP='$(STRIP)' scripts/pack-deb $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)
