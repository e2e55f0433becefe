"""Runs the benchmarks named on the command line, or all of them. `make bench` calls this."""

import importlib
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import pytest

from bench.driver import Bench
from harness import TESTS


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"Linux {platform.release()}, load {os.getloadavg()[0]:.1f}; "
        f"SCALE={Bench.scale:g} ROUNDS={Bench.rounds}"
    )


def run_one(name: str) -> bool:
    print(f"\n## {name}\n", flush=True)
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="arcprof-bench-") as directory:
        bench = Bench(Path(directory))
        try:
            module = importlib.import_module(f"bench.{name}")
            print(module.__doc__.strip(), flush=True)
            module.run(bench)
        except pytest.skip.Exception as reason:
            bench.skip(str(reason))
        except Exception:
            traceback.print_exc()
            return False
    print(f"\n({name} took {time.monotonic() - start:.0f} s)")
    return True


def main(names: list[str]) -> None:
    known = sorted(path.stem for path in (TESTS / "bench").glob("*.py"))
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no benchmark is called {unknown[0]}; there are: {' '.join(known)}")
    print(describe_machine())
    if failed := [name for name in names or known if not run_one(name)]:
        sys.exit(f"failed: {' '.join(failed)}")


main(sys.argv[1:])
