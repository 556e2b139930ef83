"""Uses the coverage pages as a reader would. It writes its files to the current folder."""

import difflib
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from browser import PageTest

INDEX = Path("pages/index.html")
NAMES = "td.name a"
CHOSEN = ".line.chosen > a"
OUTCOMES = ".outcomes span"

PARSE = """int parse(int n)
{
\tif (n > 9)
\t\treturn 9;
\treturn n;
}
void unused(void)
{
\tabort();
}
int debug; // LCOV_EXCL_LINE
"""
PARSE_RECORDS = """FN:1,parse FNDA:3,parse FN:7,unused FNDA:0,unused BRDA:3,0,0,0 BRDA:3,0,1,3
DA:1,3 DA:3,3 DA:4,0 DA:5,3 DA:7,0 DA:9,0 DA:11,0"""

TEMPLATES = """template <class T> T twice(T x) { return x + x; }
int main(int count, char **) {
  const char *mark = "\u00e9\U0001f600"; int n = count > 5 ? mark[0] : 1;
  if (count > 0 &&
      n > 0)
    n = twice(n);
  if (count > 7)
    return twice(0.5);
#define LARGER(a, b) (a > b ? a : b)
  return LARGER(count, 9) - 9;
}
"""

HOSTILE = [
    "</script><script>hacked=1</script>",
    '"]});hacked=1;//',
    "<img src=x onerror=hacked=1><!--",
    "`${hacked=1}` \\ &amp; \u2028 %41 +",
]


def proftool(*arguments: str) -> str:
    command = [os.environ["PROFTOOL"], *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def source(path: str, text: str | None, records: str) -> str:
    """Writes a source, and gives its section of a tracefile."""
    if text is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")
    return "\n".join([f"SF:{Path(path).resolve()}", *records.split(), "end_of_record\n"])


def project() -> str:
    return (
        source("src/lib/parse.c", PARSE, PARSE_RECORDS)
        + source("src/lib/print.c", "a();\nb();\n", "FN:1,_Z5printi FNDA:1,_Z5printi DA:1,1 DA:2,0")
        + source("src/main.c", "main();\n", "FN:1,main FNDA:1,main DA:1,1")
    )


class CoveragePages(PageTest):
    def setUp(self) -> None:
        shutil.rmtree("src", ignore_errors=True)

    def show(self, tracefile: str, *flags: str, address: str = "") -> None:
        Path("all.info").write_text(tracefile, encoding="utf-8")
        outputs = ("--html=pages", "--json-file=all.json")
        proftool("cov", "report", "all.info", "--markers", *outputs, *flags)
        self.open(address)

    def open(self, address: str, scheme: str = "light", width: int = 1280) -> None:
        self.browser.open(INDEX, scheme, width, address)
        self.settle()

    def settle(self) -> None:
        self.browser.wait_for("#content :is(.source, .status, .notice.bad)")

    def choose(self, selector: str, text: str = "") -> None:
        self.browser.click(selector, text)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.browser.press(key)
            self.settle()

    def search(self, text: str) -> None:
        self.browser.fill("#search", text)
        self.browser.wait_for("#content > :nth-child(4) .status")

    def expect_tile(self, title: str, counts: str) -> None:
        titles = self.browser.texts("#totals h2")
        self.assertEqual(self.browser.texts("#totals p > :first-child")[titles.index(title)], counts)

    def test_the_totals_are_those_of_the_report(self) -> None:
        self.show(project())
        totals = json.loads(Path("all.json").read_text(encoding="utf-8"))["data"][0]["totals"]
        for name, counts in (("lines", "5 of 9"), ("functions", "3 of 4"), ("branches", "1 of 2")):
            self.expect_tile(name.capitalize(), counts)
            self.assertEqual(f"{totals[name]['covered']} of {totals[name]['count']}", counts)

    def test_the_most_unrun_code_comes_first(self) -> None:
        self.show(project())
        self.expect(NAMES, "lib/", "main.c")
        self.choose(NAMES, "lib/")
        self.expect(NAMES, "parse.c", "print.c")
        self.expect(".missed", "3", "1")
        self.expect_tile("Lines", "4 of 8")
        self.choose("th button", "Missed")
        self.expect(NAMES, "print.c", "parse.c")
        self.choose("#views a", "Functions")
        self.expect(NAMES, "unused", "parse", "print(int)")
        self.choose(NAMES, "unused")
        self.expect(CHOSEN, "7")

    def test_a_chain_of_folders_is_one_step(self) -> None:
        self.show(project() + source("src/usr/include/c++/vector", "a();\n", "DA:1,1"))
        self.choose(NAMES, "usr/include/c++/")
        self.expect(NAMES, "vector")
        self.press("u")
        self.expect("#trail > *", "All files")

    def test_search_finds_files_and_functions(self) -> None:
        self.show(project(), address="#view=functions")
        self.search("print")
        self.expect(NAMES, "lib/print.c", "print(int)")
        self.search("unused parse.c")
        self.expect(NAMES, "unused")
        self.search("main")
        self.choose(NAMES, "main.c")
        self.expect(".line > .text", "main();")

    def test_each_state_of_a_line_has_a_sign(self) -> None:
        self.show(project(), address="#file=lib/parse.c&line=3")
        self.assertEqual("".join(self.browser.texts(".sign")), "\u25d0\u2717\u2717\u2717\u2013")
        self.expect(".remark", "1 of 2 branches missed", "never called", "excluded")
        self.expect(
            OUTCOMES, "\u2717", "branch 1", "never taken", "\u2713", "branch 2", "taken 3 times"
        )

    def test_the_keyboard_alone(self) -> None:
        self.show(project())
        self.press("/", "p", "a", "r", "s", "e", "Enter", "Enter")
        self.expect("#trail > *", "All files", "lib", "parse.c")
        for key, line, gap in (("n", 3, 1), ("n", 4, 2), ("n", 7, 3), ("n", 3, 1), ("p", 7, 3)):
            self.press(key)
            self.expect(CHOSEN, str(line))
            self.expect("#gap-note", f"Gap {gap} of 3")
        self.press("u", "ArrowDown", "Enter")
        self.expect("#trail > *", "All files", "lib", "print.c")

    def test_every_view_has_an_address(self) -> None:
        self.show(project())
        self.choose("#views a", "Files")
        self.choose("th button", "Name")
        self.choose(NAMES, "lib/parse.c")
        self.choose(".line > a", "4")
        self.browser.reload()
        self.settle()
        self.expect(CHOSEN, "4")
        address = self.browser.evaluate("location.hash")
        self.browser.travel(-2)
        self.expect("th[aria-sort]", "Name")
        self.expect(NAMES, "lib/parse.c", "lib/print.c", "main.c")
        self.open(address)
        self.expect(CHOSEN, "4")
        self.open("#file=gone.c&sort=x&line=y&view=z")
        self.expect(".notice", "This report has no such file or folder.")

    def test_changes_come_first(self) -> None:
        before = PARSE.replace("return 9", "return 8")
        paths = ("a/src/lib/parse.c", "b/src/lib/parse.c")
        patch = difflib.unified_diff(before.splitlines(True), PARSE.splitlines(True), *paths)
        Path("patch").write_text("".join(patch), encoding="utf-8")
        Path("old.info").write_text(project().replace("DA:2,0", "DA:2,1"), encoding="utf-8")
        self.show(project(), "--patch=patch", "--baseline=old.info")
        self.expect_tile("Changed lines", "0 of 1")
        self.expect(".places", "changed, not run: 4", "lost: 2")
        self.choose(".places a", "4")
        self.expect("#gap-note", "Gap 1 of 1 in the changes")
        self.expect(".changed > .change", "+")
        self.choose("#views a", "Source")
        self.expect("#gap-note", "Gap 2 of 3")
        self.open("#file=lib/print.c")
        self.expect(".remark", "ran in the baseline")

    def test_regions_conditions_and_instantiations(self) -> None:
        source("src/twice.cpp", TEMPLATES, "")
        flags = ["-fprofile-instr-generate=run.profraw", "-fcoverage-mapping", "-fcoverage-mcdc"]
        subprocess.run(["clang++-22", *flags, "src/twice.cpp", "-o", "twice"], check=True)
        subprocess.run(["./twice"], check=True)
        inputs = ("twice", "-instr-profile=run.profraw")
        proftool("cov", "show", *inputs, "-format=html", "-output-dir=pages", "-project-title=Two")
        self.open("#file=twice.cpp&line=1")
        self.expect("h1", "Two")
        row = proftool("cov", "report", *inputs).split("TOTAL")[1].split()
        for title, at in (("Regions", 0), ("Functions", 3), ("Lines", 6), ("Branches", 9)):
            self.expect_tile(title, f"{int(row[at]) - int(row[at + 1])} of {row[at]}")
        self.expect(".unrun", "mark[0]", "a")
        self.expect(".outcomes .bad:nth-child(3n)", "never called")
        self.assertIn("double twice<double>(double)", self.browser.texts(OUTCOMES))
        self.choose(".line > a", "4")
        self.expect(".explanation h3", "Branches", "MC/DC")
        self.assertEqual(self.browser.texts(OUTCOMES)[3:6], ["\u2717", "count > 0", "never false"])
        self.assertIn("C2 n > 0", self.browser.texts(".outcomes:last-child span"))
        self.choose(".line > a", "10")
        self.expect(".chosen .remark", "1 of 2 branches missed in a macro")
        self.assertEqual(self.browser.texts(OUTCOMES)[:3], ["\u2717", "inside LARGER", "never true"])

    def test_gcc_and_a_tracefile_share_the_pages(self) -> None:
        source("src/gcc.c", "int main(int n)\n{\n\tif (n > 1)\n\t\treturn 1;\n\treturn 0;\n}\n", "")
        subprocess.run(["gcc", "--coverage", "src/gcc.c", "-o", "src/program"], check=True)
        subprocess.run(["src/program"], check=True)
        self.show(project(), "src", address="#file=gcc.c")
        self.expect_tile("Lines", "3 of 4")
        self.expect(".remark", "1 of 2 branches missed")
        self.press("u")
        self.expect_tile("Lines", "8 of 13")

    def test_hostile_text_stays_text(self) -> None:
        paths = [text.replace("/", "|").replace("\\", "|") + "#&=?.c" for text in HOSTILE]
        name = "</script><img/src=x/onerror=hacked=1>"
        records = f"FN:1,{name} FNDA:0,{name} DA:1,0"
        self.show("".join(source(f"src/{path}", "\n".join(HOSTILE), records) for path in paths))
        self.assertCountEqual(self.browser.evaluate(contents(NAMES)), paths)
        for path in paths:
            self.choose(NAMES, path)
            self.browser.reload()
            self.settle()
            texts = self.browser.evaluate(contents(".line > .text"))
            self.assertEqual(texts, [HOSTILE[0] + "never called", *HOSTILE[1:]])
            self.press("n")
            self.expect(OUTCOMES, "\u2717", name, "never called")
            self.press("u")
        self.search(name)
        self.assertEqual(self.browser.texts(NAMES), [name] * len(paths))
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_a_missing_or_changed_source_says_so(self) -> None:
        gone = source("src/gone.c", None, f"DA:2,{2**64 - 1} DA:4000000000,0")
        self.show(gone + source("src/cut.c", "a();\n", "DA:1,1 DA:9,1"), address="#file=gone.c")
        self.assertIn("cannot be shown", self.browser.texts(".notice")[0])
        self.expect(".line > a", "2", "4000000000")
        self.open("#file=cut.c")
        self.assertIn("has changed since the build", self.browser.texts(".notice")[0])

    def test_many_files_and_a_long_source_are_drawn_in_parts(self) -> None:
        lines = range(1, 50_001)
        text = "".join(f"call({line});\n" for line in lines)
        long = source("src/long.c", text, " ".join(f"DA:{n},{int(n != 49_000)}" for n in lines))
        many = "".join(source(f"src/f{i}.c", None, "DA:1,1") for i in range(5000))
        elements = "document.querySelectorAll('*').length"
        self.show(long + many)
        self.assertLess(self.browser.evaluate(elements), 3000)
        self.choose(NAMES, "long.c")
        self.press("n")
        self.expect(".line.chosen > .text", "call(49000);")
        top = self.browser.evaluate("document.querySelector('.chosen').getBoundingClientRect().top")
        self.assertTrue(50 < top < 850, top)
        self.assertLess(self.browser.evaluate(elements), 12_000)
        self.assertTrue(self.browser.evaluate("find('call(25000)', true, false, true)"))

    def test_light_dark_and_narrow(self) -> None:
        self.show(project())
        for scheme, width in (("light", 1280), ("dark", 1280), ("dark", 390)):
            for address in ("", "#view=functions", "#file=lib/parse.c&line=3"):
                self.open(address, scheme, width)
                self.expect_readable()


def contents(selector: str) -> str:
    """A script for the exact text of each match, which innerText would tidy."""
    return f"[...document.querySelectorAll({json.dumps(selector)})].map(n => n.textContent)"


if __name__ == "__main__":
    unittest.main()
