"""How the time and memory of --ranks grow from 1,000 made-up ranks to 10,000."""

from pathlib import Path

from bench.driver import Bench
from harness import REPORT
from recording_writer import Recording

FUNCTIONS = 40
RANKS_PER_HOST = 64


def write_job(program: Path, directory: Path, ranks: int) -> None:
    for rank in range(ranks):
        recording = Recording(run_id=ranks, rank=rank, host=f"node{rank // RANKS_PER_HOST}")
        at = recording.module(program)
        for i in range(FUNCTIONS):
            stack = [at["main"], at[f"f{i % 5}"], at[f"f{i}"]]
            recording.call(stack[1], stack[2], 1000 + rank)
            recording.sample(stack, seconds=0.004 * (1 + (rank + i) % 50))
        recording.save(directory)


def run(bench: Bench) -> None:
    functions = "".join(f"void f{i}(void) {{}}\n" for i in range(FUNCTIONS))
    program = bench.compile(bench.write("job.c", functions + "int main(void) {}\n"), flags="-O0")
    few = bench.scaled(1000)
    commands = {}
    for ranks in (few, 10 * few):
        write_job(program, bench / str(ranks), ranks)
        assert bench.report("--ranks", str(ranks)).data["ranks"]["count"] == ranks
        commands[ranks] = [REPORT, "--ranks", str(ranks)]
    costs = bench.interleave(commands)
    bench.table(
        "gprof-report --ranks (target: at most 12 times for ten times the ranks)",
        ["ranks", "milliseconds", "times", "peak KB"],
        [
            [ranks, 1000 * cost.seconds, cost.seconds / costs[few].seconds, cost.peak_kb]
            for ranks, cost in costs.items()
        ],
    )
