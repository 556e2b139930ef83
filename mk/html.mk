# The profile page and the coverage page are compiled into the program.

$(BUILD)/generated/html_page.c: scripts/embed-page $(wildcard lib/report/html/page/*)
	@mkdir -p $(@D)
	scripts/embed-page $(filter %.html,$^) >$@

$(BUILD)/generated/html_page.o: $(BUILD)/generated/html_page.c | $(AFTER_DEPS)
	$(call brief,compile)$(COMPILE) -c -o $@ $<
