"""The calls that --count finds in each function of a plain build, against callgrind's."""

from bench.driver import Bench, workloads
from callgrind import compare_with_callgrind
from harness import COMPILERS


def run(bench: Bench) -> None:
    rows = []
    for cc in filter(bench.has, COMPILERS):
        for workload, builds in workloads.build(bench, workloads.ALL, cc).items():
            found = compare_with_callgrind(bench, builds.plain, 1)
            rows.append([f"{workload.source}, {cc}", found.ran, found.counted, len(found.wrong)])
    sums = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
    bench.table(
        "Functions (targets: 98% counted, and none that differs)",
        ["workload", "ran", "counted", "differ"],
        [*rows, ["all", *sums]],
    )
