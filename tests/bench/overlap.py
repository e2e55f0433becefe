"""How much of a profile agrees with perf's of the plain build.

Overlap is the sum, over functions, of the smaller of two shares of self time: 1 is the same
profile. All shared libraries are one row, with the PLT, and clones count for their function."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pytest

from bench.driver import Bench, workloads
from harness import need

LIBRARIES = "shared libraries"
PERF_RECORD = ["perf", "record", "-q", "-N", "-operf.data", "-ecpu-clock:u", "-F5000"]
RUNS = 10  # of four times the usual length: about 3,000 of our samples

Shares = dict[str, float]


def shares(bench: Bench, weights: Iterable[tuple[str, float]]) -> Shares:
    """From mangled names. Demangling joins a constructor's aliases."""
    symbols, amounts = zip(*weights, strict=True)
    stems = [LIBRARIES if name.endswith("@plt") else name.partition(".")[0] for name in symbols]
    names = bench.run("c++filt", input="\n".join(stems) + "\n").stdout.splitlines()
    totals: Counter[str] = Counter()
    for name, amount in zip(names, amounts, strict=True):
        totals[name] += amount
    return {name: amount / (sum(amounts) or 1) for name, amount in totals.items()}


def by_perf(bench: Bench, program: Path, size: int) -> Shares:
    weights: Counter[str] = Counter()
    for _ in range(max(1, bench.scaled(RUNS) // 4)):
        if bench.run(*PERF_RECORD, program, size, status=None).returncode:
            pytest.skip("perf record is not allowed here")
        samples = bench.run(
            "perf", "script", "-iperf.data", "--no-demangle", "-F", "ip,sym,dso"
        ).stdout
        for name, module in re.findall(r"^ *\w+ (.*) \((.*)\)$", samples, re.M):
            weights[name if module == str(program) else LIBRARIES] += 1
    return shares(bench, weights.items())


def by_arcprof(bench: Bench, program: Path, size: int) -> Shares:
    for _ in range(bench.scaled(RUNS)):
        bench.run(program, size)
    weights = [
        (row["name"] if row["module"] == program.name else LIBRARIES, row["self"])
        for row in bench.report("--no-demangle", "arcprof.data").data["functions"]
        if row["name"] not in ("<profiler>", "<unsampled>")
    ]
    return shares(bench, weights)


def by_gprof(bench: Bench, program: Path, size: int) -> Shares:
    for _ in range(max(1, bench.scaled(RUNS) // 2)):
        bench.run(program, size, env={"GMON_OUT_PREFIX": "glibc.out"})
    files = bench.path.glob("glibc.out.*")
    flat = bench.run("gprof", "-b", "-p", "--no-demangle", program, *files).stdout
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) .* (\S+)$", flat, re.M)
    return shares(bench, [(name, float(seconds)) for seconds, name in rows])


def overlap(one: Shares, other: Shares) -> float:
    return sum(min(share, other.get(name, 0)) for name, share in one.items())


def run(bench: Bench) -> None:
    need("perf", "gprof", "c++filt")
    chosen = [workloads.TREE, workloads.SCRIPT, workloads.JSON, workloads.TOML]
    rows = []
    for workload, builds in workloads.build(bench, chosen).items():
        size = 4 * workload.size
        bench.remove_profiles()
        truth = by_perf(bench, builds.plain, size)
        profiles = [
            by_arcprof(bench, builds.ours, size),
            by_gprof(bench, builds.glibc, size),
            by_perf(bench, builds.plain, size),
        ]
        rows.append([workload.source, *(overlap(truth, profile) for profile in profiles)])
    means = [statistics.mean(column) for column in list(zip(*rows, strict=True))[1:]]
    bench.table(
        "Overlap with perf (target: a mean of 0.85)",
        ["workload", "arcprof", "GNU gprof", "perf again"],
        [*rows, ["mean", *means]],
    )
