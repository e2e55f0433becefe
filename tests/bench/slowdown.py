"""Elapsed time, start to exit, as a multiple of the plain build's, by each route to counts.

Both count the calls into libraries, and sample at the default rate."""

from bench.driver import Bench, workloads
from harness import COMPILERS


def measure(bench: Bench, builds: workloads.Builds, size: int) -> list[float]:
    commands = [[*route, size] for route in builds.routes().values()]
    for command in commands:
        bench.check_that_it_counts(command)
    return bench.slowdowns([builds.plain, size], *commands, rounds=5 * bench.rounds)


def run(bench: Bench) -> None:
    rows = [
        [f"{workload.source}, {cc}", *measure(bench, builds, bench.scaled(workload.size))]
        for cc in filter(bench.has, COMPILERS)
        for workload, builds in workloads.build(bench, workloads.ALL, cc).items()
    ]
    bench.table(
        "Slowdown (targets: a mean of 1.15, or 1.10 for the faster route, and 1.30 at worst)",
        ["workload", *workloads.ROUTES],
        workloads.with_summary(rows),
    )
