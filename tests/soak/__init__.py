"""Kills soak.c at random moments, and compares each recording with the program's own counters."""

import os
import random
import shutil
import signal
import struct
from pathlib import Path

from harness import Workspace

SOURCE = Path(__file__).with_name("soak.c")
# In the order of the counters: how many threads can be between the hook and their own count.
IN_FLIGHT = {"in_thread": 3, "in_handler": 7, "in_child": 1, "alpha": 2, "bravo": 2}
BUILDS = [
    ("gcc", "-pg", "1"),
    ("clang", "-pg", "1"),
    ("gcc", "-pg -mfentry", "1"),
    ("gcc", "-finstrument-functions", "1"),
    ("gcc", "-pg", "0"),
]


def build(work: Workspace, cc: str, hooks: str) -> None:
    flags = f"-O2 -g -pthread {hooks}"
    for slot, name in ((3, "alpha"), (4, "bravo")):
        plugin = f"{flags} -fPIC -shared -DSLOT={slot} -DNAME={name}"
        work.compile(SOURCE, cc=cc, flags=plugin, link=False, output=f"lib{name}.so")
    work.compile(SOURCE, cc=cc, flags=flags)


def kill_once(work: Workspace, seconds: float, patch: str) -> None:
    shutil.rmtree(work / "arcprof.data", ignore_errors=True)
    counters = work.write("counters", bytes(4096))
    settings = {"env": {"ARCPROF_PATCH": patch}, "start_new_session": True}
    with work.start("./soak", counters, **settings) as program:
        assert program.stdout.readline() == "\n"
        signal.sigtimedwait([], seconds)
        os.killpg(program.pid, signal.SIGKILL)
        # The end of the output comes once the last child is gone too.
        assert program.stdout.read() == ""
    assert program.returncode == -signal.SIGKILL

    report = work.report()
    own = dict(zip(IN_FLIGHT, struct.unpack_from("5q", counters.read_bytes()), strict=True))
    for name, limit in IN_FLIGHT.items():
        assert 0 <= report.calls(name) - own[name] <= limit, (name, report.calls(name), own[name])
    assert report.data["lost"]["calls"] == 0


def soak(work: Workspace, rounds: int, seed: int) -> None:
    moments = random.Random(seed)
    for cc, hooks, patch in BUILDS:
        build(work, cc, hooks)
        for _ in range(-(-rounds // len(BUILDS))):
            kill_once(work, moments.uniform(0, 0.15), patch)
