"""Each test in a part of Python's own suite ends the same way under --count as alone.

usage: python3 -m soak.python_suite [MODULE...]

It needs Debian's libpython3.11-testsuite, or that of a later Python. None of these modules uses
the network."""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from harness import LAUNCHER, Word, Workspace
from soak.debian import check_that_it_counted

PYTHON = Path("/usr/bin/python3")
EXTENSIONS = "*.cpython-*.so"
MODULES = """
    abc array ast base64 binascii bisect bool builtin bytes bz2 call class cmath code codecs
    collections compile complex contextlib copy coroutines csv ctypes dataclasses decimal deque
    descr dict difflib enum exceptions faulthandler float fork1 format fractions frame fstring
    functools gc generators grammar gzip hash heapq int iter itertools json list long marshal math
    memoryview operator ordered_dict patma pickle queue random range re scope set sort statistics
    string struct sys_setprofile sys_settrace thread threading threading_local threadsignals
    traceback tuple types typing unicode wait4 weakref with xml_etree_c zlib
""".split()  # noqa: SIM905


def outcomes(work: Workspace, launcher: list[Word], modules: list[str]) -> dict[str, list[str]]:
    """For each test, the ways in which it did not pass: none, a skip, a failure or an error."""
    names = [f"test_{module}" for module in modules]
    command = [*launcher, PYTHON, "-m", "test", f"--junit-xml={work / 'results.xml'}", *names]
    done = work.run(*command, status=None, timeout=1800, env={"PYTHONHASHSEED": "0"})
    assert (work / "results.xml").exists(), f"{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    endings = ("skipped", "failure", "error")
    return {"status": [str(done.returncode)]} | {
        case.attrib["name"]: [part.tag for part in case if part.tag in endings]
        for case in ElementTree.parse(work / "results.xml").iter("testcase")
    }


def main(modules: list[str]) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        works = [Workspace(Path(first)), Workspace(Path(second))]
        launchers = [[], [LAUNCHER, f"--count=1,{EXTENSIONS}"]]
        with ThreadPoolExecutor(2) as pool:
            alone, counted = pool.map(outcomes, works, launchers, [modules, modules])
        check_that_it_counted(works[1].report(), [PYTHON.resolve().name])
    differing = sorted(name for name in alone | counted if alone.get(name) != counted.get(name))
    for name in differing:
        print(f"{name}: alone {alone.get(name)}, under --count {counted.get(name)}")
    passed = sum(not endings for endings in counted.values())
    print(
        f"{len(modules)} modules, {len(alone) - 1} tests: {passed} passed under --count, "
        f"and {len(differing)} ended otherwise than alone"
    )
    sys.exit(bool(differing) or not passed)


if __name__ == "__main__":
    main(sys.argv[1:] or MODULES)
