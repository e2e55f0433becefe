"""Adds up cmocka's TAP files and pytest's JUnit files in a directory, for tests/run.

A file STEP.failed there says that STEP ended badly. If none of its tests accounts for that, as
after a crash or a compile error, it counts as one failure."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def read_junit(path: Path) -> Iterator[tuple[str, str]]:
    for case in ElementTree.parse(path).iter("testcase"):
        marks = {child.tag for child in case}
        outcome = "skipped" if "skipped" in marks else "passed"
        yield case.get("name", ""), "failed" if marks & {"failure", "error"} else outcome


def read_tap(path: Path) -> Iterator[tuple[str, str]]:
    lines = re.findall(r"^(not )?ok \d+ (-|# SKIP) (\S+)", path.read_text(errors="replace"), re.M)
    for failed, mark, name in lines:
        yield name, "skipped" if mark != "-" else "failed" if failed else "passed"


READERS = {".xml": read_junit, ".tap": read_tap}


def outcomes(path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, outcome in READERS[path.suffix](path):
        counts[outcome] += 1
        if outcome == "failed":
            print(f"FAILED {path.stem}: {name}")
    return counts


def main(results: Path) -> int:
    paths = sorted(path for path in results.iterdir() if path.suffix in READERS)
    files = {path.stem: outcomes(path) for path in paths}
    total = sum(files.values(), Counter())
    for step in (path.stem for path in results.glob("*.failed")):
        if not files.get(step, Counter())["failed"]:
            print(f"FAILED {step}")
            total["failed"] += 1
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
