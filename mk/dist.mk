# What is handed to others. `scripts/deps build dist` installs what these targets need.

STRIP ?= strip
DEB_MAINTAINER ?= The proftool project

.PHONY: static dist deb

static: $(BUILD)/static/proftool ## build build/static/proftool, which needs no other file

$(BUILD)/static/proftool: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_static)
	$(STRIP) $@

# A package gets its libraries' security fixes only if it loads them.
$(BUILD)/shared/proftool: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_shared)

dist: ## pack the last commit into build/proftool-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=proftool-$(VERSION)/ -o $(BUILD)/proftool-$(VERSION).tar.gz HEAD

deb: installable $(BUILD)/shared/proftool ## build a Debian package in build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/proftool PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH) \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	$(INSTALL) -m 755 $(BUILD)/shared/proftool $(BUILD)/deb/debian/proftool/usr/bin
	STRIP='$(STRIP)' scripts/pack-deb $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)
