"""Programs that state their own answers, one a line, in their first comment:

build: COMMAND        run in order; the last makes the program, and is linked with arcprof
launch: yes|OPTION    leave the program unlinked, and run it under the launcher
dies: SIGNAL          it ends by this signal instead of status 0
calls: FUNCTION N     exact, over all threads and processes
arc: CALLER CALLEE N  exact
self: FUNCTION SHARE  of the run's seconds; likewise total:

Each prints "ok" last if it was not harmed.
"""

import re
import shlex
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path

import pytest

from harness import CXX_OF, LAUNCHER, LINK_FLAGS, PROGRAMS, Report, Workspace, need

DIRECTORY = PROGRAMS / "cases"
# The answers of these need patched code.
CALL_CASES = [DIRECTORY / "library_calls.c", *sorted(DIRECTORY.glob("plain_*.c*"))]
CASES = sorted(set(DIRECTORY.glob("*.c*")) - set(CALL_CASES))


def share_tolerance(report: Report) -> float:
    """Three standard deviations of a share of one half, and a little for start-up."""
    samples = report.data["samples"]
    assert samples >= 25, "with so few samples, nearly any share would pass"
    return 1.5 / samples**0.5 + 0.02


def directives(case: Path) -> list[tuple[str, list[str]]]:
    pattern = r"^ \* (build|launch|dies|calls|arc|self|total): (.*)$"
    return [(key, shlex.split(rest)) for key, rest in re.findall(pattern, case.read_text(), re.M)]


def marks(case: Path) -> list[pytest.MarkDecorator]:
    """own_sigprof counts its own timer's ticks, which a crowded core loses too."""
    by_ticks = {"self", "total"} & dict(directives(case)).keys() or case.stem == "own_sigprof"
    return [pytest.mark.alone] if by_ticks else []


def build(
    work: Workspace, case: Path, cc: str, link_flags: Sequence[str] = LINK_FLAGS, without: str = ""
) -> None:
    for source in (case, *DIRECTORY.glob("*.h")):
        shutil.copy(source, work.path)
    driver, *flags = shlex.split(cc)
    commands = [words for key, words in directives(case) if key == "build"]
    if "launch" not in dict(directives(case)):
        commands[-1] += link_flags
    for language, *words in commands:
        compiler = driver if language == "cc" else CXX_OF[driver]
        need(compiler)
        work.run(compiler, *flags, *(word for word in words if word != without))


def run(
    work: Workspace, case: Path, env: dict[str, str] | None = None, emulator: Sequence[str] = ()
) -> None:
    settings = dict(directives(case))
    launcher = [LAUNCHER, *set(settings["launch"]) - {"yes"}] if "launch" in settings else []
    status = -signal.Signals["SIG" + settings["dies"][0]] if "dies" in settings else 0
    done = work.run(*emulator, *launcher, f"./{case.stem}", status=status, env=env)
    assert done.stdout.split()[-1:] == ["ok"], done.stdout
    assert done.stderr == ""


def check_answers(case: Path, report: Report, shares: bool = True, whole: float = 1) -> None:
    """`whole` is the part of the run that the case's shares are of."""
    assert {"calls", "arc", "self", "total"} & dict(directives(case)).keys(), "it states no answer"
    for key, (*names, wanted) in directives(case):
        if key == "calls":
            assert report.calls(*names) == int(wanted), names
        elif key == "arc":
            assert report.arc(*names) == int(wanted), names
        elif key in ("self", "total") and shares:
            share = report.share(key, *names) / whole
            assert abs(share - float(wanted)) <= share_tolerance(report), names
