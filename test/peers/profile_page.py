"""Uses the page of `show --html` as a reader would. It writes its files to the current folder."""

import os
import subprocess
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path

from browser import PageTest

NAMES = "#functions .brief"
DATA = Path(__file__).parents[2] / "testdata"
SHOP = {
    b"_ZN4shop4Cart3addEi": [500, 100],
    b"_ZN4shop4Cart5totalEv": [150, 0],
    b"_ZN4shop3payEv": [100],
    b"_ZN2io5flushEv": [110],
    b"src/log.c;append": [39],
    b"main": [1],
    b"unused": [0, 0],
}
INLINED = b"""main:100:1
 1: 10
 2: 5 _Z4fastv:4 _Z4slowv:1
 3: _ZN2io4readEv:85
  1: 25
  2: decode:60
   1: 60
idle:100:1
 1: 100
"""
HEAP = b"""---
HeapProfileRecords:
  - GUID: 0x1
    AllocSites:
      - Callstack:
          - { Function: 0x1, LineOffset: 1, Column: 2, IsInlineFrame: false }
          - { Function: 0x2, LineOffset: 3, Column: 4, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 100, TotalLifetime: 900000, TotalLifetimeAccessDensity: 0 }
      - Callstack:
          - { Function: 0x1, LineOffset: 1, Column: 2, IsInlineFrame: false }
          - { Function: 0x3, LineOffset: 5, Column: 6, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 400, TotalLifetime: 5, TotalLifetimeAccessDensity: 900 }
    CallSites: []
...
"""
# Each name in the profile, and how it is to be shown.
ODD_NAMES = {
    b"</script><script>hacked=1</script>": "</script><script>hacked=1</script>",
    b"<img src=x onerror=hacked=1>": "<img src=x onerror=hacked=1>",
    b"<!--<script>": "<!--<script>",
    b"\"double\" 'single' `back` \\ &amp;": "\"double\" 'single' `back` \\ &amp;",
    b"bad\xff\xc3(bytes\x1b": "bad\ufffd\ufffd(bytes\\x1b",
    b"__proto__": "__proto__",
}


def instr_text(functions: Mapping[bytes, Sequence[int]]) -> bytes:
    return b"".join(
        b"%s\n1\n%d\n%s\n" % (name, len(counts), b"".join(b"%d\n" % count for count in counts))
        for name, counts in functions.items()
    )


class ProfilePage(PageTest):
    def show(self, profile: bytes, *flags: str, scheme: str = "light", width: int = 1280) -> None:
        Path("profile").write_bytes(profile)
        command = [os.environ["PROFTOOL"], "show", "--html", "profile", "-o", "page.html", *flags]
        subprocess.run(command, check=True)
        self.browser.open(Path("page.html"), scheme, width)

    def expect_ranks(self, *ranks: int) -> None:
        self.expect("#functions .item td:first-child", *map(str, ranks))

    def expect_boxes(self, *labels: str) -> None:
        self.assertCountEqual(self.browser.texts(".box > span:first-child"), labels)

    def test_summary(self) -> None:
        self.show(instr_text(SHOP))
        self.expect("#headline", "85.7% of the functions ran")
        self.expect("#curve-note", "50% of the counts lie in 1 function, 90% in 4 and 99% in 5.")
        self.expect("#calls")

    def test_search(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.fill("#search", "cart::")
        self.expect(NAMES, "shop::Cart::add(int)", "shop::Cart::total()")
        self.expect("mark", "Cart::", "Cart::")
        self.expect("#functions .status", "2 functions with 75.0% of the counts.")
        for text, rank in (("add(", 1), ("_ZN2io", 3), ("log.c", 5)):
            self.browser.fill("#search", text)
            self.expect_ranks(rank)
        self.browser.fill("#search", ".*")
        self.expect("#functions .status", "No function matches.")

    def test_functions_that_never_ran(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.click("#states a", "Never ran")
        self.expect(NAMES, "unused")

    def test_sort(self) -> None:
        self.show(instr_text(SHOP))
        self.expect_ranks(1, 2, 3, 4, 5, 6, 7)
        self.browser.click("th button", "Total counts")
        self.expect_ranks(7, 6, 5, 4, 3, 2, 1)
        self.browser.click("th button", "Function")
        self.expect_ranks(5, 3, 6, 1, 2, 4, 7)
        self.expect("th[aria-sort=ascending]", "Function")
        self.browser.click("th button", "Non-zero")
        self.expect_ranks(1, 3, 4, 5, 6, 2, 7)

    def test_zoom(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.click(".box", "shop")
        self.expect("#trail > *", "All", "shop")
        self.expect_boxes("Cart", "add(int)", "total()", "pay()")
        self.browser.click(".box", "Cart")
        self.expect_boxes("add(int)", "total()")
        areas = self.browser.evaluate(
            "[...document.querySelectorAll('.box')].map(n => n.offsetWidth * n.offsetHeight)"
        )
        self.assertAlmostEqual(areas[0] / areas[1], 600 / 150, delta=0.05)
        self.browser.point_at(".box", "total()")
        self.expect("#tip div", "shop::Cart::total()", "150 counts, 15.0% of all")
        self.browser.press("Escape")
        self.expect("#trail > *", "All", "shop")
        self.browser.click("#trail a", "All")
        self.assertIn("flush()\n11.0% \u00b7 io", self.browser.texts(".box"))

    def test_flame_graph(self) -> None:
        self.show(INLINED)
        self.expect("#graph-modes [aria-current]", "Inline tree")
        self.expect_boxes("All", "main", "io::read()", "decode", "idle")
        self.browser.click(".box", "io::read()")
        self.expect("#trail > *", "All", "main", "io::read()")
        outer, inner = self.browser.evaluate(
            "[...document.querySelectorAll('.box')].map(n => n.offsetWidth)"
        )
        self.assertAlmostEqual(inner / outer, 60 / 85, delta=0.01)
        self.browser.click("#graph-modes a", "Namespaces")
        self.expect_boxes("main", "idle")
        self.expect("#headline", "50.0% of the samples are in the hottest function")
        self.expect("#calls .brief", "main", "fast()", "slow()")

    def test_a_deep_stack_is_drawn_in_parts(self) -> None:
        frames = b"".join(b"%s1: f%d:1\n" % (b" " * depth, depth) for depth in range(1, 50))
        self.show(b"f0:1:1\n" + frames + b" " * 50 + b"1: 1\n")
        self.assertEqual(self.browser.texts(".box")[-1], "f30")
        self.browser.click(".box", "f30")
        self.assertEqual(self.browser.texts(".box")[-1], "f49")

    def test_odd_names_stay_text(self) -> None:
        first, *others = ODD_NAMES
        targets = b"".join(b"%s:5\n" % name for name in others[:4])
        caller = b"%s\n1\n1\n5\n1\n0\n1\n4\n%s\n" % (first, targets)
        self.show(caller + instr_text({name: [5] for name in others}))
        shown = list(ODD_NAMES.values())
        self.assertCountEqual(self.browser.texts(NAMES), shown)
        self.assertCountEqual(self.browser.texts("#calls .brief"), shown[:5])
        self.browser.point_at(".box", "</script>")
        self.expect("#tip .code", shown[0])
        self.browser.fill("#search", "</script>")
        self.expect(NAMES, shown[0])
        self.assertEqual(self.browser.evaluate("document.scripts.length"), 2)
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_a_long_name_is_shortened_until_clicked(self) -> None:
        name = f"std::map<{'long_type, ' * 12}int>::operator<(int)"
        self.show(instr_text({name.encode(): [1]}))
        self.expect(NAMES, "std::map<\u2026>::operator<(\u2026)")
        self.browser.click(NAMES)
        self.expect(".details .code", name)
        self.browser.fill("#search", "std::map<\u2026>::operator<(\u2026)")
        self.expect_ranks(1)

    def test_large_counts_are_exact(self) -> None:
        self.show(instr_text({b"a": [2**53], b"b": [2**53 + 1]}))
        self.browser.click("th button", "Total counts")
        self.expect("#functions td:nth-child(3)", f"{2**53:,}", f"{2**53 + 1:,}")

    def test_a_profile_without_counts(self) -> None:
        self.show(instr_text({b"idle": [0]}))
        self.expect("#curve-note", "The profile has no counts.")
        self.expect("#graph-section")
        self.expect(NAMES, "idle")

    def test_a_large_profile_lists_all_and_zooms_down_to_functions(self) -> None:
        self.show(instr_text({b"f%d" % i: [i % 2] for i in range(60_000)}))
        self.assertIn("10,000 of 30,000 boxes are folded", self.browser.texts("#graph-note")[0])
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 2000)
        self.browser.click("#functions .note button")
        self.assertEqual(len(self.browser.texts(NAMES)), 520)
        while self.browser.texts(".box.rest:not([aria-pressed])"):
            self.browser.click(".box.rest:not([aria-pressed])")
        boxes = self.browser.texts(".box")
        self.browser.reload()
        self.expect(".box", *boxes)
        self.browser.click("#states a", "Never ran")
        self.assertIn("30,000 functions", self.browser.texts("#functions .status")[0])
        self.browser.fill("#search", "f59998")
        self.expect(NAMES, "f59998")

    def test_back_forward_and_reload_keep_the_view(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.click(".box", "shop")
        self.browser.fill("#search", "cart")
        self.browser.reload()
        self.expect("#trail > *", "All", "shop")
        self.expect_ranks(1, 2)
        self.browser.travel(-1)
        self.expect_ranks(1, 2, 3, 4, 5, 6, 7)
        self.assertEqual(self.browser.evaluate("search.value"), "")
        self.browser.travel(-1)
        self.expect("#trail > *", "All")
        self.browser.travel(2)
        self.expect_ranks(1, 2)
        self.assertEqual(self.browser.evaluate("search.value"), "cart")

    def test_search_takes_words_and_finds_inlined_functions(self) -> None:
        self.show(instr_text(SHOP))
        for text, rank in (("total shop", 2), ("append  src/log.c", 5), ("src/log.c: append", 5)):
            self.browser.fill("#search", text)
            self.expect_ranks(rank)
        self.show(INLINED)
        self.browser.fill("#search", "decode")
        self.expect(NAMES, "inlined decode")
        self.expect("#functions td:nth-child(3)", "60")

    def test_the_keyboard_alone(self) -> None:
        self.show(instr_text(SHOP))
        for key in ("Tab", "c", "a", "r", "t", "Enter", "ArrowDown", "Enter"):
            self.browser.press(key)
        self.expect(".details .code", "shop::Cart::total()", "_ZN4shop4Cart5totalEv")
        for key in ("ArrowUp", "Enter"):
            self.browser.press(key)
        self.expect(".details .code", "shop::Cart::add(int)", "_ZN4shop4Cart3addEi")

    def test_a_leaf_has_details(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.click(".box", "total()")
        self.expect("#picked div", "shop::Cart::total()", "150 counts, 15.0% of all")
        self.browser.click("#picked a")
        self.expect_ranks(2)

    def test_the_ranking_is_named(self) -> None:
        profile = instr_text({b"broad": [6, 6, 6], b"peak": [10]})
        self.show(profile)
        self.expect("#function-title", "Functions, ranked by their total counts")
        self.expect(NAMES, "broad", "peak")
        self.show(profile, "--top-n=2")
        self.expect("#function-title", "Functions, ranked by their largest count")
        self.expect(NAMES, "peak", "broad")

    def test_allocation_contexts(self) -> None:
        self.show(HEAP)
        self.expect("#headline", "20.0% of the bytes are cold")
        self.expect("#contexts td:nth-child(2)", "not cold", "cold")
        self.expect("#contexts td:nth-child(3)", "400", "100")
        self.browser.click("#contexts .item")
        self.expect(".stack li", "0x1 +1:2", "0x3 +5:6")

    def test_numbers_come_with_a_hint(self) -> None:
        self.show((DATA / "gcda/notes/gcc-12.gcda").read_bytes())
        self.assertIn("-ftest-coverage", self.browser.texts("#subtitle")[0])

    def test_light_dark_and_narrow(self) -> None:
        for scheme, width in (("light", 1280), ("dark", 1280), ("dark", 390)):
            for profile in (instr_text(SHOP), INLINED, HEAP):
                self.show(profile, scheme=scheme, width=width)
                self.browser.click(".item")
                self.expect_readable()


if __name__ == "__main__":
    unittest.main()
