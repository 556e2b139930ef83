# What is handed to others. `scripts/deps build dist` installs what these targets need.

STRIP ?= strip
DEB_MAINTAINER ?= The proftool project <proftool@maintainer.invalid>
TARBALL = $(BUILD)/proftool-$(VERSION).tar.gz
# Where the formula fetches the tarball from.
DIST_URL ?= file://$(abspath $(BUILD))
DEB_SOURCE = $(BUILD)/deb/proftool-$(VERSION)

.PHONY: static dist deb formula

static: $(BUILD)/static/proftool ## build build/static/proftool, which needs no other file

$(BUILD)/static/proftool: $(CMD_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(call brief,link)$(LINK_static)
	$(STRIP) $@

dist: ## pack the last commit into build/proftool-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=proftool-$(VERSION)/ -o $(TARBALL) HEAD

formula: dist ## write build/proftool.rb, the Homebrew formula for that tarball
	sed -e 's|@URL@|$(DIST_URL)/$(notdir $(TARBALL))|' \
		-e "s|@SHA256@|$$(shasum -a 256 $(TARBALL) | cut -d ' ' -f 1)|" \
		packaging/proftool.rb.in >$(BUILD)/proftool.rb

deb: ## build the Debian packages in build/
	rm -rf $(BUILD)/deb
	mkdir -p $(DEB_SOURCE)
	cp -Rp Makefile README.md CHANGELOG.md cmd docs lib man mk packaging packaging/debian scripts tools $(DEB_SOURCE)
	sed -i 's|@MAINTAINER@|$(DEB_MAINTAINER)|' $(DEB_SOURCE)/debian/control
	printf 'proftool (%s) unstable; urgency=medium\n\n  * Release.\n\n -- %s  %s\n' \
		$(VERSION) '$(DEB_MAINTAINER)' "$$(date -R)" >$(DEB_SOURCE)/debian/changelog
	cd $(DEB_SOURCE) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	mv $(BUILD)/deb/*.deb $(BUILD)
