"""Builds the unwinder alone, for the programs in programs/unwind that call it directly."""

import shlex
from pathlib import Path

from harness import SOURCE, Workspace

SPECIAL_STACKS = """\
constructor ok
main ok
thread ok
makecontext ok
handler ok
nested-handler-on-its-own-stack ok
"""


def unwinder_flags(machine: str) -> str:
    return shlex.join(
        ["-D_GNU_SOURCE", f"-I{SOURCE}/runtime", f"-I{SOURCE}/runtime/arch/{machine}"]
    )


def build_unwinder(
    work: Workspace, cc: str, machine: str, sources: list[Path] | None = None
) -> Path:
    return work.compile(
        *(sources or SOURCE.glob("runtime/unwind/*.c")),
        flags=f"{unwinder_flags(machine)} -O2 -g -fPIC -mgeneral-regs-only -fno-stack-protector"
        " -r -nostdlib",
        cc=cc,
        link=False,
        output="unwinder.o",
    )
