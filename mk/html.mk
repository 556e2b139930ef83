# The page that `show --html` fills in is compiled into the program.

$(BUILD)/generated/html_page.c: scripts/embed-page $(wildcard lib/report/html/page/*)
	@mkdir -p $(@D)
	scripts/embed-page lib/report/html/page/page.html >$@

$(BUILD)/generated/html_page.o: $(BUILD)/generated/html_page.c | $(AFTER_DEPS)
	$(COMPILE) -c -o $@ $<
