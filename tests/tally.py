"""Adds up the JUnit files that cmocka and pytest left in a directory, for tests/run.

A file STEP.failed there says that STEP ended badly. If none of its tests accounts for that, as
after a crash or a compile error, it counts as one failure."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcomes(path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(path).iter("testcase"):
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            print(f"FAILED {path.stem}: {case.get('name')}")
            counts["failed"] += 1
        else:
            counts["skipped" if "skipped" in marks else "passed"] += 1
    return counts


def main(results: Path) -> int:
    files = {path.stem: outcomes(path) for path in sorted(results.glob("*.xml"))}
    total = sum(files.values(), Counter())
    for step in (path.stem for path in results.glob("*.failed")):
        if not any(name.startswith(step) and counts["failed"] for name, counts in files.items()):
            print(f"FAILED {step}")
            total["failed"] += 1
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
