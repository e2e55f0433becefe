"""gprof-report's speed against GNU gprof's, and how its time and memory grow with the input.

The programs are generated and never run. Their profiles are made up: calls mostly to functions
further on, so that there are few cycles, and stacks that follow those calls."""

import random
from pathlib import Path

from bench.driver import Bench, Cell
from gmon_writer import Gmon, Histogram
from harness import REPORT
from recording_writer import Recording

FUNCTIONS = 100_000
FUNCTION_BYTES = 32
DEPTH = 15


def generate_program(bench: Bench, functions: int) -> Path:
    body = "".join(
        f".globl f{i}\n.type f{i},%function\nf{i}: .skip {FUNCTION_BYTES}\n.size f{i},.-f{i}\n"
        for i in range(functions)
    )
    source = bench.write(f"prog{functions}.s", f".text\n{body}")
    return bench.compile(source, flags="-nostdlib -static -Wl,-ef0,-z,noexecstack", link=False)


def pick_arcs(functions: int, count: int) -> list[tuple[int, int]]:
    chance = random.Random(1)
    callers = (i % (functions - 1) for i in range(count))
    return [(caller, chance.randrange(caller + 1, functions)) for caller in callers]


def write_gmon(bench: Bench, program: Path, functions: int) -> Path:
    addresses = Recording().module(program).addresses
    starts = [addresses[f"f{i}"] for i in range(functions)]
    histogram = Histogram.covering(starts[0], starts[-1] + FUNCTION_BYTES)
    for i, start in enumerate(starts):
        histogram.hit(start + 8, i % 5)
    pairs = pick_arcs(functions, 2 * functions)
    arcs = [(starts[caller] + 16, starts[callee] + 4, 1 + callee % 999) for caller, callee in pairs]
    return bench.write("made-up.gmon", Gmon([histogram], arcs).tagged())


def write_recording(bench: Bench, functions: int, arcs: int, stacks: int) -> Path:
    recording = Recording()
    module = recording.module(generate_program(bench, functions))
    places = [module[f"f{i}"] for i in range(functions)]
    callees: dict[int, list[int]] = {}
    for caller, callee in pick_arcs(functions, arcs):
        recording.call(places[caller], places[callee], 1 + callee % 999)
        callees.setdefault(caller, []).append(callee)
    chance = random.Random(2)
    for _ in range(stacks):
        stack = [chance.randrange(functions)]
        while len(stack) < DEPTH and stack[-1] in callees:
            stack.append(chance.choice(callees[stack[-1]]))
        recording.sample([places[function] for function in stack], 0.004)
    return recording.save(bench / f"{functions}-{arcs}-{stacks}")


def against_gnu_gprof(bench: Bench) -> None:
    functions = max(100, bench.scaled(FUNCTIONS))
    program = generate_program(bench, functions)
    operands = ["-b", program, write_gmon(bench, program, functions)]
    commands = {"gprof-report": [REPORT, *operands], "GNU gprof": ["gprof", *operands]}
    costs = bench.interleave(commands, rounds=1)  # GNU gprof takes most of a minute
    bench.table(
        f"One gmon.out of {functions:,} functions (target: 3 times as fast)",
        ["", "seconds", "peak MB", "times as fast"],
        [
            [name, cost.seconds, cost.peak_kb / 1000, costs["GNU gprof"].seconds / cost.seconds]
            for name, cost in costs.items()
        ],
    )


def growth(bench: Bench, name: str, small: dict[str, int], large: dict[str, int]) -> list[Cell]:
    commands = {
        size: [REPORT, "-b", write_recording(bench, **(small | changes))]
        for size, changes in (("small", {}), ("large", large))
    }
    before, after = bench.interleave(commands).values()
    seconds = [before.seconds, after.seconds, after.seconds / before.seconds]
    return [name, *seconds, after.peak_kb / 1000, after.peak_kb / before.peak_kb]


def run(bench: Bench) -> None:
    if bench.has("gprof"):
        against_gnu_gprof(bench)
    n = max(100, bench.scaled(FUNCTIONS // 10))
    small = {"functions": n, "arcs": 2 * n, "stacks": n}
    large = {name: 10 * count for name, count in small.items()}
    rows = [growth(bench, name, small, {name: large[name]}) for name in ("arcs", "stacks")]
    rows.append(growth(bench, "functions, arcs and stacks", small, large))
    bench.table(
        f"From {n:,} functions, {2 * n:,} arcs and {n:,} stacks (target: 13 times at most)",
        ["ten times the", "seconds", "then", "growth", "peak MB", "growth"],
        rows,
    )
