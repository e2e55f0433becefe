"""What the benchmarks share: interleaved runs, medians and tables.

A benchmark is a file tests/bench/NAME.py with a docstring and `def run(bench: Bench) -> None`."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from harness import Word, Workspace

Key = TypeVar("Key")
Cell = str | int | float | None

_shared = tempfile.TemporaryDirectory(prefix="arcprof-bench-")


@dataclass
class Command:
    words: Sequence[Word]
    env: dict[str, str] = field(default_factory=dict)
    times: int = 1  # for a program too short to time alone
    under: Sequence[Word] = ()  # a wrapper whose own start and end are not timed


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_kb: int


class Bench(Workspace):
    """A scratch directory in which to build and time things."""

    scale = float(os.environ.get("SCALE") or 1)
    rounds = int(os.environ.get("ROUNDS") or 5)

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def has(self, tool: str) -> bool:
        """Whether a peer is there; says so if not. harness.need skips the whole benchmark."""
        found = os.path.exists(tool) if os.path.isabs(tool) else shutil.which(tool) is not None
        if not found:
            self.skip(f"{tool} is not installed")
        return found

    def skip(self, reason: str) -> None:
        print(f"skipped: {reason}", flush=True)

    def cost(self, command: Command | Sequence[Word]) -> Cost:
        """Runs a command here, with its output thrown away."""
        if not isinstance(command, Command):
            command = Command(command)
        words = [*command.under, _stopwatch(), command.times, *command.words]
        done = self.run(*words, env=command.env, timeout=None)
        seconds, cpu_seconds, peak_kb = done.stdout.split()
        return Cost(float(seconds), float(cpu_seconds), int(peak_kb))

    def take_turns(
        self,
        commands: Mapping[Key, Command | Sequence[Word]],
        rounds: int | None = None,
        after_each: Callable[[], None] = lambda: None,
    ) -> dict[Key, list[Cost]]:
        """Runs all commands in turn, round after round, so that drift touches them alike."""
        costs: dict[Key, list[Cost]] = {key: [] for key in commands}
        for _ in range(rounds or self.rounds):
            for key, command in commands.items():
                costs[key].append(self.cost(command))
                after_each()
        return costs

    def interleave(
        self,
        commands: Mapping[Key, Command | Sequence[Word]],
        rounds: int | None = None,
        after_each: Callable[[], None] = lambda: None,
    ) -> dict[Key, Cost]:
        """Each command's median cost."""
        costs = self.take_turns(commands, rounds, after_each)
        return {key: median_cost(runs) for key, runs in costs.items()}

    def slowdowns(
        self,
        base: Command | Sequence[Word],
        *others: Command | Sequence[Word],
        rounds: int | None = None,
    ) -> list[float]:
        """Each elapsed time as a multiple of the base's in the same round: the median of those.

        A shared machine changes speed for seconds at a time, which a ratio of two medians would
        take for a difference between the commands."""
        commands = list(others)
        middle = len(others) // 2  # where the base is nearest in time to the others
        commands.insert(middle, base)
        turns = self.take_turns(dict(enumerate(commands)), rounds, self.remove_profiles)
        base_runs = turns.pop(middle)
        return [
            statistics.median(a.seconds / b.seconds for a, b in zip(runs, base_runs, strict=True))
            for runs in turns.values()
        ]

    def check_that_it_counts(self, command: Sequence[Word]) -> None:
        """A run that could not be patched is only sampled, and would pass for a quick one."""
        self.remove_profiles()
        self.run(*command)
        functions = self.report().data["functions"]
        modules = {row["module"] for row in functions if row["calls"]}
        assert len(modules) > 1, f"{command} did not count both its own and its library calls"
        self.remove_profiles()

    def remove_profiles(self) -> None:
        """Removes what profilers have written here."""
        for path in [*self.path.glob("*.data*"), *self.path.glob("*.out*")]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def table(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """Prints Markdown that reads well as plain text too."""
        lines = [list(columns), *([format_cell(cell) for cell in row] for row in rows)]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        print(f"\n{title}\n")
        for first, *rest in lines:
            cells = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
            print("|", " | ".join([first.ljust(widths[0]), *cells]), "|", flush=True)


def lasting_workspace() -> Workspace:
    """A directory for what later benchmarks will use again."""
    return Workspace(Path(tempfile.mkdtemp(dir=_shared.name)))


@cache
def _stopwatch() -> Path:
    """Static, so that a command's LD_PRELOAD does not reach it."""
    source = Path(__file__).with_name("stopwatch.c")
    return lasting_workspace().compile(source, flags="-O2 -static -D_GNU_SOURCE", link=False)


def median_cost(runs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        statistics.median_low(run.peak_kb for run in runs),
    )


def format_cell(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return f"{cell:,}" if isinstance(cell, int) else cell
