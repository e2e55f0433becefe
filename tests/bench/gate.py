"""How often --fail-above=5 trips on an unchanged program, and on one with a slower third."""

from bench.driver import Bench

TRIES = 20
ROUNDS = 11000  # about six seconds


def run(bench: Bench) -> None:
    program = bench.compile("thirds.c")
    tries = max(2, bench.scaled(TRIES))
    # Each run is the base of the next try, so that the runs of a pair are close in time.
    for attempt in range(tries + 1):
        children = [
            bench.start(program, ROUNDS, percent, env={"ARCPROF_DIR": f"{percent}.{attempt}"})
            for percent in (100, 130)
        ]
        for child in children:
            child.communicate()
            assert child.returncode == 0

    def trips(percent: int) -> int:
        statuses = [
            bench.gprof_report(
                f"--diff=100.{attempt}", "--fail-above=5", f"{percent}.{attempt + 1}", status=None
            ).returncode
            for attempt in range(tries)
        ]
        assert set(statuses) <= {0, 3}
        return statuses.count(3)

    base = bench.report("100.0").data
    bench.table(
        f"--fail-above=5 on runs of {base['seconds']:.1f} seconds and {base['samples']} samples",
        ["program", "tries", "tripped", "target"],
        [
            ["unchanged", tries, trips(100), "at most 1 in 20"],
            ["a third of it 30% slower", tries, trips(130), "at least 19 in 20"],
        ],
    )
