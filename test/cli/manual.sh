# shellcheck shell=bash
# Holds the man pages to the flag tables, which --help prints.

commands() {
	proftool --help | sed -n 's/^  \([a-z-]*\)  .*/\1/p'
}

# Each spelling in the tables, without its dashes.
flags_of_command() {
	local help=--help-all
	[ "$1" != gcov-tool ] || help=--help
	proftool "$1" "$help" | grep -oE '^  (--?[[:alnum:]_-]+(, )?)+' | tr -s ', ' '\n' |
		sed -n 's/^--\?//p' | sort -u
}

# Each spelling that heads an entry of the page.
flags_of_page() {
	sed '/^\.It .*Xo$/,/^\.Xc/s/^\.\(It \)\?/.It /' "$ROOT/man/$1.1" | grep '^\.It ' |
		{ grep -oE '(Fl -?|, -)[[:alnum:]][[:alnum:]_-]*' || true; } | sed 's/.* -\?//' | sort -u
}

test_every_command_has_a_page_and_every_page_a_command() {
	commands | sed 's/.*/proftool-&.1/' | sort >wanted
	contains wanted proftool-merge.1
	(cd "$ROOT/man" && printf '%s\n' proftool-*.1) | sort | diff wanted -
}

test_the_main_page_refers_to_every_command() {
	for command in $(commands); do
		grep -qE "Xr proftool-$command 1" "$ROOT/man/proftool.1" || fail "proftool.1 lacks $command"
	done
}

# The flags that all commands share are in proftool.1.
test_the_pages_list_every_flag() {
	for command in $(commands); do
		flags_of_command "$command" >flags
		test -s flags
		comm -23 flags <(flags_of_page "proftool-$command") | comm -23 - <(flags_of_page proftool) |
			sed "s/^/proftool-$command.1 lacks --/"
	done >missing
	equal "$(cat missing)" ''
}

test_the_pages_list_no_flag_that_is_not_there() {
	for command in $(commands); do
		# gcov-tool takes --help too, but does not list it.
		(flags_of_command "$command" && echo help) | sort -u | tee -a all >flags
		comm -13 flags <(flags_of_page "proftool-$command") | sed "s/^/$command has no --/"
	done >stale
	sort -u all | comm -13 - <(flags_of_page proftool) | sed 's/^/no command has --/' >>stale
	equal "$(cat stale)" ''
}
