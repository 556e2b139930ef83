# shellcheck shell=bash

test_the_output_has_the_same_bytes_as_on_linux() {
	[ -n "${LINUX_DIGESTS:-}" ] || skip 'LINUX_DIGESTS names no output of test/ports/digests'
	"$ROOT/test/ports/digests" "$PROFTOOL" | diff "$LINUX_DIGESTS" -
}
