# shellcheck shell=bash
# scripts/deps, against stand-ins for the package managers of other systems.
# shellcheck disable=SC2016 # The stand-ins expand their arguments.

# stand_in NAME SCRIPT
stand_in() {
	mkdir -p bin
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# Nothing else is on the PATH, so no real package manager can be reached.
deps() {
	stand_in id 'echo 0'
	ln -sf "$(command -v sed)" "$(command -v grep)" "$(command -v dirname)" bin
	cp -r "$ROOT/scripts" .
	PATH=$PWD/bin scripts/deps "$@"
}

test_dnf_is_asked_only_for_what_is_missing() {
	stand_in rpm '[ "$3" != elfutils-devel ] && [ "$3" != strace ]'
	stand_in dnf 'echo "$@"'
	equal "$(deps)" 'install -y -q elfutils-devel strace'
	refuses "no set 'peers' for dnf" deps peers
}

test_apk_is_asked_only_for_what_is_missing() {
	stand_in apk 'if [ "$1" = info ]; then [ "$3" != yaml-dev ]; else echo "$@"; fi'
	equal "$(deps build)" 'add -q -U yaml-dev'
	equal "$(deps test)" ''
}

test_homebrew_is_asked_only_for_what_is_missing() {
	stand_in brew 'if [ "$1" = list ]; then [ "$3" != libmd ]; else echo "$@"; fi'
	mkdir -p build/libiberty/lib
	touch build/libiberty/lib/libiberty.a
	equal "$(deps)" 'install -q libmd'
}

test_without_a_package_manager_the_packages_are_listed() {
	deps >listed
	contains listed libdeflate-dev
}
