"""Usage: json_counts.py PROFTOOL FILE...

Checks that Python and jq parse each profile's JSON, and that the counts of an instrumentation
profile are those of `merge --text`. Prints how many files of each kind it checked.
"""

import json
import subprocess
import sys
from collections import Counter

Record = tuple[str, int, list[int]]


def text_records(text: bytes) -> list[Record]:
    lines = text.decode(errors="replace").split("\n")
    records = []
    for at, line in enumerate(lines):
        if line == "# Func Hash:":
            counts = lines[at + 5 : at + 5 + int(lines[at + 3])]
            records.append((lines[at - 1], int(lines[at + 1]), [int(n) for n in counts]))
    return sorted(records)


def check(proftool: str, path: str) -> str:
    shown = subprocess.run([proftool, "show", "--json", path], capture_output=True, check=False)
    if shown.returncode:
        text = subprocess.run([proftool, "show", path], capture_output=True, check=False)
        # Of a profile that needs its binary, the text is LLVM's, with a warning.
        assert text.returncode == 1 or b"are in the binary" in text.stderr, (path, shown.stderr)
        assert shown.returncode == 1, (path, shown.stderr)
        return "refused"
    report = json.loads(shown.stdout.decode())
    subprocess.run(["jq", "empty"], input=shown.stdout, check=True)
    if isinstance(report, list):
        return "sample"
    assert len(report["functions"]) == report["summary"]["functions"], path
    if report["kind"] == "instr" and report["functions"]:
        merged = subprocess.run(
            [proftool, "merge", "--text", path, "-o", "-"], capture_output=True, check=True
        )
        listed = [(f["name"], int(f["hash"], 16), f["counts"]) for f in report["functions"]]
        assert sorted(listed) == text_records(merged.stdout), path
    return str(report["kind"])


if __name__ == "__main__":
    for kind, count in sorted(Counter(check(sys.argv[1], path) for path in sys.argv[2:]).items()):
        print(kind, count)
