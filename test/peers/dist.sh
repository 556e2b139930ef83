# shellcheck shell=bash
# The tarball, the Debian package, the static program, and completion in real shells.
# shellcheck source=test/install_helpers.sh
source "$ROOT/test/install_helpers.sh"

version() {
	proftool --version | sed -n 's/^proftool //p'
}

test_the_tarball_builds_and_installs_without_git() {
	needs git
	project_make dist
	tar xf "$ROOT/build/proftool-$(version).tar.gz"
	mkdir no-git
	ln -s /bin/false no-git/git
	PATH=$PWD/no-git:$PATH ROOT=$PWD/proftool-$(version) project_make install PREFIX="$PWD/prefix" CFLAGS=-O0
	rm -r proftool-*/
	copy_runs
	merges_and_shows prefix/bin/proftool
}

test_the_formula_is_ruby_and_names_its_tarball() {
	needs git ruby
	project_make formula BUILD="$PWD" DIST_URL=https://example.org/files
	ruby -wc proftool.rb
	contains proftool.rb "url \"https://example.org/files/proftool-$(version).tar.gz\""
	contains proftool.rb "sha256 \"$(sha256sum proftool-*.tar.gz | cut -d ' ' -f 1)\""
}

test_the_debian_packages_work_and_pass_lintian() {
	needs dpkg-buildpackage dh lintian
	DEB_CFLAGS_APPEND=-O1 project_make deb
	local package
	package=$ROOT/build/proftool_$(version)_$(dpkg --print-architecture).deb
	dpkg-deb --field "$package" Depends >depends
	contains depends libdeflate
	for package in "$ROOT"/build/{proftool,libproftool0,libproftool-dev}_"$(version)"_*.deb; do
		dpkg-deb --extract "$package" .
	done
	# The project has no licence yet.
	lintian --fail-on error,warning --suppress-tags no-copyright-file "$ROOT"/build/*_"$(version)"_*.deb
	usr/libexec/proftool/llvm-profdata --version
	ls usr/share/man/man1/proftool.1.gz usr/lib/*/pkgconfig/proftool.pc
	copy_runs
	merges_and_shows usr/bin/proftool
}

test_the_static_program_needs_no_other_file() {
	project_make static
	cp "$ROOT/build/static/proftool" .
	readelf -ldW proftool >segments
	lacks segments INTERP
	lacks segments NEEDED
	copy_runs
	merges_and_shows ./proftool
}

test_fish_completes_commands_flags_and_choices() {
	needs fish
	install_here
	offers() {
		HOME=$PWD fish -c "source prefix/share/fish/vendor_completions.d/proftool.fish
			complete -C 'proftool $1'" | cut -f 1 | xargs
	}
	equal "$(offers mer)" merge
	equal "$(offers 'merge x --failure-mode=w')" --failure-mode=warn
	equal "$(offers 'gcov-tool rewrite --sca')" --scale
	equal "$(offers 'gcov-tool merge --sca')" ''
}

# Zsh completes only on a terminal. It types the line and a tab, and has the result echoed.
zsh_completes() {
	HOME=$PWD timeout 60 zsh -f -s "$1" <<-'END' | tr -d '\r' | sed -n 's/^got proftool //p'
		zmodload zsh/zpty
		zpty shell zsh -f -i
		zpty -w shell 'fpath=(prefix/share/zsh/site-functions $fpath); autoload compinit; compinit -u'
		zpty -w shell 'bindkey -e; echo rea""dy'
		zpty -r shell seen '*ready*'
		zpty -w shell "proftool $1"$'\t\C-aecho got \C-e; echo en""d'
		zpty -r shell seen '*end*'
		print -r -- "$seen"
	END
}

test_zsh_completes_commands_flags_and_choices() {
	needs zsh
	install_here
	equal "$(zsh_completes mer)" merge
	equal "$(zsh_completes 'merge x --failure-mode=w')" 'merge x --failure-mode=warn'
	equal "$(zsh_completes 'show pref')" 'show prefix'
	equal "$(zsh_completes 'gcov-tool overlap --hoto')" 'gcov-tool overlap --hotonly'
}
