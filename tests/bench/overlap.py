"""How much of a profile agrees with perf's of the plain build.

Overlap is the sum, over functions, of the smaller of two shares of self time: 1 is the same
profile. All shared libraries are one row, with the PLT, and clones count for their function.
Both sides leave out time in the kernel. Sampling alone shows what chance takes off the figure."""

import os
import re
import statistics
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bench.driver import Bench, lasting_workspace, workloads
from harness import COMPILERS, LAUNCHER, Word, Workspace, need

LIBRARIES = "shared libraries"
PERF_RECORD = ["perf", "record", "-q", "-N", "-operf.data", "-ecpu-clock:u", "-F5000"]
RUNS = 16
LONGER_BY = 8  # than the usual run: the runs then give about as many samples as perf takes in one

Shares = dict[str, float]


def shares(work: Workspace, weights: Iterable[tuple[str, float]]) -> Shares:
    """From mangled names. Demangling joins a constructor's aliases."""
    symbols, amounts = zip(*weights, strict=True)
    stems = [LIBRARIES if name.endswith("@plt") else name.partition(".")[0] for name in symbols]
    names = work.run("c++filt", input="\n".join(stems) + "\n").stdout.splitlines()
    totals: Counter[str] = Counter()
    for name, amount in zip(names, amounts, strict=True):
        totals[name] += amount
    return {name: amount / (sum(amounts) or 1) for name, amount in totals.items()}


def by_perf(work: Workspace, program: Path, size: int, runs: int) -> Shares:
    """perf samples twenty times as often as we do, so an eighth of the runs is plenty."""
    weights: Counter[str] = Counter()
    for _ in range(max(1, runs // 8)):
        if work.run(*PERF_RECORD, program, size, status=None).returncode:
            pytest.skip("perf record is not allowed here")
        samples = work.run(
            "perf", "script", "-iperf.data", "--no-demangle", "-F", "ip,sym,dso"
        ).stdout
        for name, module in re.findall(r"^ *\w+ (.*) \((.*)\)$", samples, re.M):
            weights[name if module == str(program) else LIBRARIES] += 1
    return shares(work, weights.items())


def by_arcprof(work: Workspace, route: list[Word], size: int, runs: int) -> Shares:
    for _ in range(runs):
        work.run(*route, size)
    weights = [
        (
            row["name"] if row["module"] == Path(route[-1]).name else LIBRARIES,
            row["self"] - (row["self_kernel"] or 0),
        )
        for row in work.report("--no-demangle", "arcprof.data").data["functions"]
        if row["name"] not in ("<profiler>", "<unsampled>")
    ]
    return shares(work, weights)


def overlap(one: Shares, other: Shares) -> float:
    return sum(min(share, other.get(name, 0)) for name, share in one.items())


def measure(bench: Bench, builds: workloads.Builds, size: int) -> list[float]:
    """Two run at once, each on a core of its own: shares of CPU time do not depend on that."""
    runs = bench.scaled(RUNS)

    def by_route(route: list[Word]) -> Shares:
        return by_arcprof(lasting_workspace(), route, size, runs)

    def of_plain(program: Path) -> Shares:
        return by_perf(lasting_workspace(), program, size, runs)

    for route in builds.routes().values():
        bench.check_that_it_counts([*route, 1])
    with ThreadPoolExecutor(min(2, len(os.sched_getaffinity(0)))) as pool:
        truth, again = pool.map(of_plain, 2 * [builds.plain])
        ours = list(pool.map(by_route, [*builds.routes().values(), [LAUNCHER, builds.plain]]))
    return [overlap(truth, profile) for profile in (*ours, again)]


def run(bench: Bench) -> None:
    need("perf", "c++filt")
    rows = [
        [f"{workload.source}, {cc}", *measure(bench, builds, LONGER_BY * workload.size)]
        for cc in filter(bench.has, COMPILERS)
        for workload, builds in workloads.build(bench, workloads.REAL, cc).items()
    ]
    means = [statistics.mean(column) for column in list(zip(*rows, strict=True))[1:]]
    bench.table(
        "Overlap with perf (target: a mean of 0.94 by the faster route)",
        ["workload", *workloads.ROUTES, "sampling alone", "perf again"],
        [*rows, ["mean", *means]],
    )
