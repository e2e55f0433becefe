"""The programs that the benchmarks measure, each compiled once however many benchmarks use it."""

import os
import statistics
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.driver import Bench, Cell, lasting_workspace
from harness import CXX_OF, LINK_FLAGS, TESTS

DIRECTORY = TESTS / "bench/workloads"
DUKTAPE = Path("/usr/share/duktape")


@dataclass(frozen=True)
class Workload:
    source: str
    size: int  # the argument for which the plain build runs about a third of a second
    flags: str = "-O2"
    library: Path | None = None  # a header that must be there, or a C file to compile with it


@dataclass(frozen=True)
class Builds:
    """One workload's executables."""

    plain: Path
    glibc: Path  # instrumented, with glibc's hooks
    ours: Path


FIB = Workload("fib.c", 150)
PAIR = Workload("pair.c", 100)
TREE = Workload("tree.cc", 110, "-O0")
SCRIPT = Workload("script.c", 14, f"-O2 -I{DUKTAPE}", DUKTAPE / "duktape.c")
JSON = Workload("json.cc", 70, "-O2 -std=c++17", Path("/usr/include/nlohmann/json.hpp"))
TOML = Workload("toml.cc", 100, "-O2 -std=c++17", Path("/usr/include/toml++/toml.h"))
ALL = [FIB, PAIR, TREE, SCRIPT, JSON, TOML]


def _driver(workload: Workload, cc: str) -> str:
    return CXX_OF[cc] if workload.source.endswith(".cc") else cc


@cache
def _compile(workload: Workload, cc: str, hook_flag: str) -> list[Path]:
    work = lasting_workspace()
    sources = [DIRECTORY / workload.source]
    if workload.library and workload.library.suffix == ".c":
        sources.append(workload.library)
    flags = f"{workload.flags} {hook_flag}".split()
    work.run(_driver(workload, cc), "-c", *flags, *sources, timeout=900)
    return sorted(work.path.glob("*.o"))


def _link(bench: Bench, workload: Workload, cc: str, hook_flag: str) -> Builds:
    def link(kind: str, flag: str, *libraries: str) -> Path:
        program = bench / f"{Path(workload.source).stem}-{cc}{flag}-{kind}"
        words = [_driver(workload, cc), *flag.split(), *_compile(workload, cc, flag)]
        bench.run(*words, "-o", program, "-lm", *libraries)
        return program

    return Builds(link("plain", ""), link("glibc", hook_flag), link("ours", hook_flag, *LINK_FLAGS))


def build(
    bench: Bench, workloads: Iterable[Workload], cc: str = "gcc", hook_flag: str = "-pg"
) -> dict[Workload, Builds]:
    """Builds those whose library is installed."""
    present = [each for each in workloads if not each.library or bench.has(str(each.library))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [(each, cc, flag) for each in present for flag in ("", hook_flag)]
        list(pool.map(lambda job: _compile(*job), jobs))
    return {each: _link(bench, each, cc, hook_flag) for each in present}


def with_summary(rows: Sequence[Sequence[Cell]]) -> list[Sequence[Cell]]:
    """Rows of a name and ratios, followed by each column's geometric mean and its worst."""
    columns = [[cell for cell in column if cell] for column in list(zip(*rows, strict=True))[1:]]
    means = [statistics.geometric_mean(column) if column else None for column in columns]
    worst = [max(column, default=None) for column in columns]
    return [*rows, ["geometric mean", *means], ["worst", *worst]]
