"""How often the shares of periodic programs lie within the margin that the header states."""

import re

from bench.driver import Bench
from harness import LAUNCHER, Word
from ticks import STEPS, loader

PERIODS_US = (1000, 2000, 4000, 5000, 10000)
RUNS = 20  # of each kind of program, each way
RUN_US = 1_200_000


def one_run(bench: Bench, words: list[Word]) -> int | None:
    """How many of the steps' shares are within the margin; None if the header states none."""
    used = [int(word) for word in bench.run(*words).stdout.split()]
    report, header = bench.report(), bench.gprof_report("-b", "-p").stdout
    bench.remove_profiles()
    stated = re.search(r"margin of a share: ([\d.e+]+) points", header)
    if not stated:
        return None
    margin = float(stated[1]) / 100
    errors = [
        abs(report.share("total", name) - part / 1e9 / report.data["seconds"])
        for name, part in zip(STEPS, used, strict=True)
    ]
    return sum(error <= margin for error in errors)


def run(bench: Bench) -> None:
    program = bench.compile("clock/periodic.c", flags="-O2", link=False)
    loading = bench.compile(
        "clock/periodic.c", loader(bench), flags="-O2", link=False, output="loading"
    )
    refusing = bench.compile("clock/refusing.c", flags="-O2", link=False)
    runs = bench.scaled(RUNS)
    rows = []
    ways: dict[str, list[Word]] = {
        "allowed": [LAUNCHER, program],
        "refused": [refusing, LAUNCHER, program],
        "refused, program imports dlopen": [refusing, LAUNCHER, loading],
    }
    for way, command in ways.items():
        for kind in ("busy", "sleeping"):
            periods = (PERIODS_US[i % len(PERIODS_US)] for i in range(runs))
            results = [
                one_run(bench, [*command, kind, period, RUN_US // period]) for period in periods
            ]
            counts = [count for count in results if count is not None]
            within = sum(counts) / (len(counts) * len(STEPS)) if counts else "-"
            rows.append([way, kind, runs, runs - len(counts), within, 0.9])
    columns = ["perf_event_open", "program", "runs", "with no margin", "within", "target"]
    bench.table("Shares within the header's margin", columns, rows)
