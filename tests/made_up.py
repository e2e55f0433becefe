"""A program that is never run, and recordings of it, for tests of the report alone."""

from pathlib import Path
from typing import Any

from harness import Workspace
from recording_writer import Module, Recording

FUNCTIONS = ["alpha", "beta", "gamma_ray", "delta", "epsilon"]


def build_program(work: Workspace, name: str = "prog") -> Path:
    """Each name gives another build."""
    body = "".join(f"void {function}(void) {{ sink++; }}\n" for function in FUNCTIONS)
    main = f"int main(void) {{ return {sum(name.encode())}; }}\n"
    source = work.write("made_up.c", f"volatile int sink;\n{body}{main}")
    return work.compile(source, flags="-O0 -Wl,--build-id", link=False, output=name)


def start(program: Path, **fields: Any) -> tuple[Recording, Module]:
    recording = Recording(**fields)
    return recording, recording.module(program)


def simple(program: Path, calls: int = 1, seconds: float = 1, **fields: Any) -> Recording:
    """main calls alpha, which takes all the time."""
    recording, at = start(program, **fields)
    recording.call(at["main"], at["alpha"], calls)
    recording.sample([at["main"], at["alpha"]], seconds)
    return recording
