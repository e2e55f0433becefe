"""The HTML page for 200,000 distinct stacks, and for a tenth of that. It must stay under 10 MB.

The stacks are random walks, 12 to 30 frames deep, over 2,000 functions with four callees each.
An action's time runs from its event until the next frame has been painted."""

import random
import statistics
from pathlib import Path

from bench.driver import Bench, Cell
from browser import Page, chromium
from harness import REPORT
from recording_writer import Recording

FUNCTIONS = 2000
CALLEES = 4
THREADS = 8
STACKS = 200_000

TIME_NEXT_CLICK = """
    window.clickTook = new Promise((resolve) => addEventListener("click", () => {
        const start = performance.now();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }, { capture: true, once: true }));
"""
ACTIONS = {
    "zoom": lambda page: page.point_at_flame(0.05, 3, clicks=1),
    "reset": lambda page: page.click("#reset"),
    "invert": lambda page: page.click("#invert"),
    "callee map": lambda page: page.click("#show-map"),
}


def record(program: Path, stack_count: int, directory: Path) -> None:
    chance = random.Random(1)
    recording = Recording(arguments=[program.name])
    module = recording.module(program)
    places = [module[f"function_{i}"] for i in range(FUNCTIONS)]
    callees = {place: chance.sample(places, CALLEES) for place in places}
    ledgers = [recording.ledger("worker", 2 + i) for i in range(THREADS)]
    for caller in places:
        for callee in callees[caller]:
            recording.call(caller, callee, chance.randrange(1, 10**7))
    seen: set[tuple[int, ...]] = set()
    while len(seen) < stack_count:
        stack = places[:1]
        for _ in range(chance.randrange(11, 30)):
            stack.append(chance.choice(callees[stack[-1]]))
        seen.add(tuple(stack))
        recording.sample(stack, 0.004 * chance.randrange(1, 4), ledger=chance.choice(ledgers))
    recording.save(directory)


def time_page(page: Page, path: Path) -> list[float]:
    times = [page.open(path)]
    for act in ACTIONS.values():
        page.driver.execute_script(TIME_NEXT_CLICK)
        act(page)
        times.append(page.driver.execute_async_script("window.clickTook.then(arguments[0])"))
    assert page.console() == []
    return times


def run(bench: Bench) -> None:
    functions = "".join(f"void function_{i}(void) {{}}\n" for i in range(FUNCTIONS))
    bench.write("many.c", functions + "int main(void) {}\n")
    program = bench.compile("many.c", flags="-O0 -g", link=False)
    rows: list[list[Cell]] = []
    with chromium() as page:
        for count in (bench.scaled(STACKS // 10), bench.scaled(STACKS)):
            data, path = bench / f"data{count}", bench / f"page{count}.html"
            record(program, count, data)
            seconds = bench.cost([REPORT, "-o", path, data]).seconds
            rounds = [time_page(page, path) for _ in range(bench.rounds)]
            medians = [round(statistics.median(times)) for times in zip(*rounds, strict=True)]
            rows.append([count, path.stat().st_size / 1e6, seconds, *medians])
    columns = ["stacks", "MB", "report, s", *(f"{name}, ms" for name in ["load", *ACTIONS])]
    bench.table("The page in headless Chromium", columns, rows)
