"""What the other figures improve on: -pg with no rewriting, and with glibc's runtime."""

import re
import statistics
from pathlib import Path

from bench import overlap
from bench.driver import Bench, Command, workloads
from harness import COMPILERS, need


def slowdowns(bench: Bench, builds: workloads.Builds, size: int) -> list[float]:
    first_tier = Command([builds.ours, size], {"ARCPROF_PATCH": "0"})
    return bench.slowdowns([builds.plain, size], first_tier, [builds.glibc, size])


def by_gprof(bench: Bench, program: Path, size: int) -> overlap.Shares:
    bench.remove_profiles()
    for _ in range(max(1, bench.scaled(overlap.RUNS) // 2)):
        bench.run(program, size, env={"GMON_OUT_PREFIX": "glibc.out"})
    files = bench.path.glob("glibc.out.*")
    flat = bench.run("gprof", "-b", "-p", "--no-demangle", program, *files).stdout
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) .* (\S+)$", flat, re.M)
    return overlap.shares(bench, [(name, float(seconds)) for seconds, name in rows])


def gprof_overlap(bench: Bench, builds: workloads.Builds, size: int) -> float:
    truth = overlap.by_perf(bench, builds.plain, size, bench.scaled(overlap.RUNS))
    return overlap.overlap(truth, by_gprof(bench, builds.glibc, size))


def run(bench: Bench) -> None:
    rows = [
        [f"{workload.source}, {cc}", *slowdowns(bench, builds, bench.scaled(workload.size))]
        for cc in filter(bench.has, COMPILERS)
        for workload, builds in workloads.build(bench, workloads.ALL, cc).items()
    ]
    columns = ["workload", "ARCPROF_PATCH=0", "glibc"]
    bench.table("Slowdown over the plain build", columns, workloads.with_summary(rows))

    need("perf", "gprof", "c++filt")
    rows = [
        [workload.source, gprof_overlap(bench, builds, overlap.LONGER_BY * workload.size)]
        for workload, builds in workloads.build(bench, workloads.REAL).items()
    ]
    mean = statistics.mean(figure for _, figure in rows)
    bench.table("Overlap with perf, with gcc", ["workload", "GNU gprof"], [*rows, ["mean", mean]])
