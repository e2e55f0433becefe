"""For tests of whether samples keep step with the kernel's tick."""

import os
import subprocess
from pathlib import Path

import cases
from harness import Workspace

ON_TICK = "Samples kept to the kernel's tick"
FIRST_SECONDS_ON_TICK = 0.04  # of every run; they may all go to one step
STEPS = ("first", "second", "third", "fourth")


def refusing(work: Workspace) -> Path:
    """A command that runs its arguments with perf_event_open refused."""
    return work.compile("clock/refusing.c", flags="-O2", link=False)


def loader(work: Workspace) -> Path:
    """A source file that denies a program the offbeat timer, by importing dlopen."""
    return work.write("loader.c", "#include <dlfcn.h>\nvoid *(*load)(const char *, int) = dlopen;")


def keep_to_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def header(work: Workspace) -> str:
    return str(work.gprof_report("-b", "-p").stdout)


def check_steps(work: Workspace, done: subprocess.CompletedProcess) -> None:
    """Compares the report with what clock/periodic.c printed."""
    used = [int(word) for word in done.stdout.split()]
    report = work.report()
    steps = [report.function(name) for name in STEPS]
    seen = [step["total"] - step.get("total_waiting", 0) for step in steps]
    tolerance = cases.share_tolerance(report) + FIRST_SECONDS_ON_TICK / sum(seen)
    for seconds, used_ns in zip(seen, used, strict=True):
        assert abs(seconds / sum(seen) - used_ns / sum(used)) <= tolerance
