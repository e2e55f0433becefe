"""CPU time as a multiple of the plain build's, with all variants running at once on one core.

They then meet the same changes in the machine's speed, so this is steadier than `slowdown`. They
also share the core's caches, which no real run does."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor

from bench.driver import Bench, Command, workloads
from harness import COMPILERS, LAUNCHER

LONGER_BY = 3  # than the usual run


def measure(bench: Bench, builds: workloads.Builds, size: int) -> list[float]:
    one_core = ["taskset", "-c", max(os.sched_getaffinity(0))]
    variants = [[builds.plain], [LAUNCHER, builds.plain], *builds.routes().values()]
    commands = [Command([*words, size], under=one_core) for words in variants]
    for route in builds.routes().values():
        bench.check_that_it_counts([*route, 1])
    rounds = []
    with ThreadPoolExecutor(len(commands)) as pool:
        for _ in range(bench.rounds):
            plain, *others = pool.map(bench.cost, commands)
            rounds.append([cost.cpu_seconds / plain.cpu_seconds for cost in others])
            bench.remove_profiles()
    return [statistics.median(ratios) for ratios in zip(*rounds, strict=True)]


def run(bench: Bench) -> None:
    rows = [
        [
            f"{workload.source}, {cc}",
            *measure(bench, builds, bench.scaled(LONGER_BY * workload.size)),
        ]
        for cc in filter(bench.has, COMPILERS)
        for workload, builds in workloads.build(bench, workloads.ALL, cc).items()
    ]
    columns = ["workload", "sampling alone", *workloads.ROUTES]
    bench.table("Slowdown on a shared core", columns, workloads.with_summary(rows))
