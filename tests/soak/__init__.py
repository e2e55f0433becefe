"""Kills soak.c at random moments, and compares each recording with the program's own counters."""

import os
import random
import shutil
import signal
import struct
from pathlib import Path

from harness import LAUNCHER, Word, Workspace

SOURCE = Path(__file__).with_name("soak.c")
# In the order of the counters: how many threads can be between the hook and their own count.
IN_FLIGHT = {
    "in_thread": 3,
    "in_handler": 7,
    "in_child": 1,
    "alpha": 2,
    "bravo": 2,
    "in_library": 12,
}
BUILDS = [  # the compiler, its flags, and the launcher's options if it is used
    ("gcc", "-pg", []),
    ("clang", "-pg", []),
    ("gcc", "-pg -mfentry -fno-plt", []),
    ("gcc", "-finstrument-functions", []),
    ("gcc", "-pg", ["--no-patch"]),
    ("gcc", "", ["--count=1,libalpha.so,libbravo.so"]),
    ("clang", "-Wl,-z,now", ["--count=1,libalpha.so,libbravo.so,libshared.so"]),
]


def build(work: Workspace, cc: str, hooks: str, link: bool) -> None:
    library = "-O2 -g -fPIC -shared"
    work.compile(SOURCE, cc=cc, flags=f"{library} -DLIBRARY", link=False, output="libshared.so")
    options = {"cc": cc, "libs": f"-L. -lshared -Wl,-rpath,{work.path}"}
    for slot, name in ((3, "alpha"), (4, "bravo")):
        plugin = f"{library} {hooks} -DSLOT={slot} -DNAME={name}"
        work.compile(SOURCE, flags=plugin, link=False, output=f"lib{name}.so", **options)
    work.compile(SOURCE, flags=f"-O2 -g -pthread {hooks}", link=link, **options)


def kill_once(work: Workspace, seconds: float, launcher: list[Word], names: list[str]) -> None:
    shutil.rmtree(work / "arcprof.data", ignore_errors=True)
    counters = work.write("counters", bytes(4096))
    with work.start(*launcher, "./soak", counters, start_new_session=True) as program:
        assert program.stdout.readline() == "\n"
        signal.sigtimedwait([], seconds)
        os.killpg(program.pid, signal.SIGKILL)
        # The end of the output comes once the last child is gone too.
        assert program.stdout.read() == ""
    assert program.returncode == -signal.SIGKILL

    report = work.report()
    own = dict(zip(IN_FLIGHT, struct.unpack_from("6q", counters.read_bytes()), strict=True))
    for name in names:
        counted = report.calls(name)
        assert 0 <= counted - own[name] <= IN_FLIGHT[name], (name, counted, own[name])
    assert report.data["lost"]["calls"] == 0


def soak(work: Workspace, rounds: int, seed: int) -> None:
    moments = random.Random(seed)
    for cc, hooks, options in BUILDS:
        build(work, cc, hooks, link=not options)
        launcher = [LAUNCHER, *options] if options else []
        counts_library_calls = "--no-patch" not in options and "instrument" not in hooks
        names = [name for name in IN_FLIGHT if name != "in_library" or counts_library_calls]
        for _ in range(-(-rounds // len(BUILDS))):
            kill_once(work, moments.uniform(0, 0.15), launcher, names)
