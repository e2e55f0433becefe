"""Elapsed time of a -pg build, start to exit, as a multiple of the plain build's."""

import statistics

from bench.driver import Bench, Command, workloads
from harness import COMPILERS

SMALLEST_SHARE = 0.01  # keeps a workload that we do not slow at all from deciding the mean


def measure(bench: Bench, builds: workloads.Builds, size: int) -> list[float]:
    """Ours is the quickest to run and the headline, so it gets more rounds."""
    plain = [builds.plain, size]
    first_tier = Command([builds.ours, size], {"ARCPROF_PATCH": "0"})
    return [
        *bench.slowdowns(plain, [builds.ours, size], rounds=5 * bench.rounds),
        *bench.slowdowns(plain, first_tier, [builds.glibc, size]),
    ]


def run(bench: Bench) -> None:
    rows = [
        [f"{workload.source}, {cc}", *measure(bench, builds, bench.scaled(workload.size))]
        for cc in filter(bench.has, COMPILERS)
        for workload, builds in workloads.build(bench, workloads.ALL, cc).items()
    ]
    bench.table(
        "Slowdown (targets: a mean of 1.25, and 1.5 at worst)",
        ["workload", "arcprof", "ARCPROF_PATCH=0", "glibc"],
        workloads.with_summary(rows),
    )

    def added_share(column: int) -> float:
        shares = [(row[column] - 1) / max(row[3] - 1, SMALLEST_SHARE) for row in rows]
        return statistics.geometric_mean(max(share, SMALLEST_SHARE) for share in shares)

    bench.table(
        "Time added, as a share of what glibc adds (target: 0.5)",
        ["", "arcprof", "ARCPROF_PATCH=0"],
        [["geometric mean", added_share(1), added_share(2)]],
    )
