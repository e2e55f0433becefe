"""What the runtime costs besides -pg's counting: samples, threads, other hooks, disk."""

from pathlib import Path

from bench.driver import Bench, Cell, Command, workloads
from ticks import refusing

Row = list[Cell]
DEEP = workloads.Workload("deep.c", 250)


def slowdown(bench: Bench, program: Command | list, base: Command | list) -> float:
    return bench.slowdowns(base, program, rounds=5 * bench.rounds)[0]


def sampling(bench: Bench) -> list[Row]:
    builds, size = workloads.build(bench, [DEEP])[DEEP], bench.scaled(DEEP.size)
    ways = {
        "Sampling 50 frames deep, against the plain build": [],
        "  the same with perf_event_open refused": [refusing(bench)],
    }
    rows: list[Row] = []
    for name, under in ways.items():
        ours, plain = (Command([each, size], under=under) for each in (builds.ours, builds.plain))
        rows.append([name, f"{slowdown(bench, ours, plain):.3f}", 1.03])
    return rows


def threads(bench: Bench) -> list[Row]:
    builds = workloads.build(bench, [workloads.PAIR])[workloads.PAIR]
    size = bench.scaled(workloads.PAIR.size)
    ours, plain = (
        slowdown(bench, [program, size], [program, size, "alone"])
        for program in (builds.ours, builds.plain)
    )
    return [
        ["Two threads against one, time for each call", ours, 1.1],
        ["  the same for the plain build", plain, None],
    ]


def instrument_functions(bench: Bench) -> list[Row]:
    """glibc's own hooks for this flag are empty. Inlined calls count too, so runs are shortened."""
    chosen = [workloads.FIB, workloads.PAIR, workloads.TREE, workloads.SCRIPT]
    rows = []
    for workload, builds in workloads.build(bench, chosen, "gcc", "-finstrument-functions").items():
        size = bench.scaled(workload.size // 3)
        rows.append([workload.source, slowdown(bench, [builds.ours, size], [builds.glibc, size])])
    *_, (_, mean), _ = workloads.with_summary(rows)
    return [
        ["-finstrument-functions against empty hooks, geometric mean", mean, 1.6],
        *([f"  {name}", ratio, None] for name, ratio in rows),
    ]


def recording_size(bench: Bench) -> list[Row]:
    def megabytes(program: Path, size: int) -> float:
        bench.remove_profiles()
        bench.run(program, size)
        return sum(path.stat().st_size for path in bench.recordings()) / 1e6

    rows = []
    for workload, builds in workloads.build(bench, [workloads.SCRIPT]).items():
        size = bench.scaled(workload.size)
        short, long = megabytes(builds.ours, size), megabytes(builds.ours, 10 * size)
        rows += [
            ["Recording of script.c, in MB", short, 4.0],
            ["  growth when it runs ten times as long", long / short, 3.0],
        ]
    return rows


def run(bench: Bench) -> None:
    parts = (sampling, threads, instrument_functions, recording_size)
    rows = [row for part in parts for row in part(bench)]
    bench.table("Costs", ["figure", "measured", "at most"], rows)
