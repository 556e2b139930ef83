"""Uses the page of `show --html` as a reader would. It writes its files to the current folder."""

import os
import subprocess
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path

from browser import Browser

NAMES = "#rows .brief"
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


class PageTest(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(Browser())

    def show(self, profile: bytes, scheme: str = "light") -> None:
        Path("profile").write_bytes(profile)
        command = [os.environ["PROFTOOL"], "show", "--html", "profile", "-o", "page.html"]
        subprocess.run(command, check=True)
        self.browser.open(Path("page.html"), scheme)

    def tearDown(self) -> None:
        self.assertIsNone(self.browser.evaluate("window.hacked"))
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.reported("Log.entryAdded"), [])
        self.assertEqual(len(self.browser.reported("Network.requestWillBeSent")), 1)

    def expect(self, selector: str, *texts: str) -> None:
        self.assertEqual(self.browser.texts(selector), list(texts))

    def expect_ranks(self, *ranks: int) -> None:
        self.expect("#rows td:first-child", *map(str, ranks))

    def expect_boxes(self, *labels: str) -> None:
        self.assertCountEqual(self.browser.texts(".box > span:first-child"), labels)

    def test_summary(self) -> None:
        self.show(instr_text(SHOP))
        self.expect("#ran-share", "85.7%")
        self.expect("#curve-note", "50% of the counts lie in 1 function, 90% in 4 and 99% in 5.")
        self.expect("#calls")

    def test_search(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.fill("#search", "cart::")
        self.expect(NAMES, "shop::Cart::add(int)", "shop::Cart::total()")
        self.expect("mark", "Cart::", "Cart::")
        self.expect("#table-note", "2 functions with 75.0% of the counts.")
        for text, rank in (("add(", 1), ("_ZN2io", 3), ("log.c", 5)):
            self.browser.fill("#search", text)
            self.expect_ranks(rank)
        self.browser.fill("#search", ".*")
        self.expect("#table-note", "No function matches.")

    def test_functions_that_never_ran(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.evaluate("state.value = '0'; state.dispatchEvent(new Event('change'))")
        self.expect(NAMES, "unused")

    def test_sort(self) -> None:
        self.show(instr_text(SHOP))
        self.expect_ranks(1, 2, 3, 4, 5, 6, 7)
        self.browser.click("th button", "Counts")
        self.expect_ranks(7, 6, 5, 4, 3, 2, 1)
        self.browser.click("th button", "Function")
        self.expect_ranks(5, 3, 6, 1, 2, 4, 7)
        self.expect("th[aria-sort=ascending]", "Function")
        self.browser.click("th button", "Non-zero")
        self.expect_ranks(1, 3, 4, 5, 6, 2, 7)

    def test_zoom(self) -> None:
        self.show(instr_text(SHOP))
        self.browser.click(".box", "shop")
        self.expect("#trail button", "All", "shop")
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
        self.expect("#trail button", "All", "shop")
        self.browser.click("#trail button", "All")
        self.assertIn("flush()\n11.0% \u00b7 io", self.browser.texts(".box"))

    def test_flame_graph(self) -> None:
        self.show(INLINED)
        self.expect("[aria-pressed=true]", "Inline tree")
        self.expect_boxes("All", "main", "io::read()", "decode", "idle")
        self.browser.click(".box", "io::read()")
        self.expect("#trail button", "All", "main", "io::read()")
        outer, inner = self.browser.evaluate(
            "[...document.querySelectorAll('.box')].map(n => n.offsetWidth)"
        )
        self.assertAlmostEqual(inner / outer, 60 / 85, delta=0.01)
        self.browser.click("#graph-modes button", "Namespaces")
        self.expect_boxes("main", "idle")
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
        self.expect("#rows .name", "std::map<\u2026>::operator<(\u2026)")
        self.browser.click(NAMES)
        self.expect("#rows .name", name)

    def test_large_counts_are_exact(self) -> None:
        self.show(instr_text({b"a": [2**53], b"b": [2**53 + 1]}))
        self.browser.click("th button", "Counts")
        self.expect("#rows td:nth-child(3)", f"{2**53:,}", f"{2**53 + 1:,}")

    def test_a_profile_without_counts(self) -> None:
        self.show(instr_text({b"idle": [0]}))
        self.expect("#curve-note", "The profile has no counts.")
        self.expect("#graph-section")
        self.expect(NAMES, "idle")

    def test_a_large_profile_is_folded_and_zooms_down_to_functions(self) -> None:
        self.show(instr_text({b"f%d" % i: [1] for i in range(250_000)}))
        self.assertIn("230,000 more functions with 92.0%", self.browser.texts("#folded-note")[0])
        self.assertIn("230,000 of 250,000 boxes are folded", self.browser.texts("#graph-note")[0])
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 2000)
        self.browser.click("#more-rows")
        self.assertEqual(len(self.browser.texts(NAMES)), 220)
        for _ in range(3):
            self.browser.click(".box.rest:not(.end)")
        self.expect(".box.rest")

    def test_light_and_dark(self) -> None:
        for scheme, has_light_text in (("light", False), ("dark", True)):
            self.show(instr_text(SHOP), scheme)
            red = self.browser.evaluate("+getComputedStyle(document.body).color.match(/\\d+/)[0]")
            self.assertEqual(red > 128, has_light_text)


if __name__ == "__main__":
    unittest.main()
