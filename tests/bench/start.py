"""What profiling adds to the start and the end of a process."""

import statistics
from pathlib import Path

from bench.driver import Bench, Cell, Command, workloads
from harness import LAUNCHER

PYTHON = "/usr/bin/python3"


def linked_with_floor(bench: Bench, name: str, flags: str = "") -> Path:
    source = workloads.DIRECTORY / "floor.c"
    flags = f"-O2 -fPIC -shared -Wl,-z,now {flags}"
    bench.compile(source, flags=flags, link=False, output=f"lib{name}.so")
    libs = f"-L{bench.path} -Wl,-rpath,{bench.path},--no-as-needed -l{name}"
    return bench.compile("empty.c", flags="-O2", link=False, libs=libs, output=name)


def empty_program(bench: Bench) -> list[list[Cell]]:
    bench.write("empty.c", "int main(void) { return 0; }\n")
    plain = bench.compile("empty.c", flags="-O2", link=False, output="plain")
    programs = [
        [plain],
        [bench.compile("empty.c", flags="-O2 -pg", output="ours")],
        [LAUNCHER, plain],
        [LAUNCHER, "--count", plain],
        [bench.compile("empty.c", flags="-O2 -pg", link=False, output="glibc")],
        [linked_with_floor(bench, "nothing")],
        [linked_with_floor(bench, "files", "-DFILES")],
    ]
    commands = [Command(words, times=bench.scaled(100)) for words in programs]
    ours, launched, counted, glibc, nothing, files = bench.slowdowns(
        *commands, rounds=3 * bench.rounds
    )
    return [
        ["An empty program, linked, against its plain build", ours, 1.6],
        ["  the plain build under the launcher", launched, None],
        ["  the plain build under --count", counted, None],
        ["  with glibc's runtime", glibc, None],
        ["  the floor: linked with an empty library", nothing, None],
        ["  the floor: and that makes a recording's file and a gmon.out", files, None],
    ]


def python(bench: Bench) -> list[list[Cell]]:
    if not bench.has(PYTHON):
        return []
    plain = [PYTHON, "-c", "pass"]
    commands = {"plain": plain, "counted": [LAUNCHER, "--count", *plain]}
    bench.check_that_it_counts(commands["counted"])
    runs = bench.take_turns(commands, 5 * bench.rounds, bench.remove_profiles)
    pairs = zip(runs["plain"], runs["counted"], strict=True)
    added = statistics.median(counted.seconds - alone.seconds for alone, counted in pairs)
    alone = statistics.median(run.seconds for run in runs["plain"])
    return [
        ["Milliseconds that --count adds to python3 -c pass", round(1000 * added), 70],
        ["  which takes alone", round(1000 * alone), None],
    ]


def run(bench: Bench) -> None:
    rows = [*empty_program(bench), *python(bench)]
    bench.table("Start to exit", ["figure", "measured", "at most"], rows)
