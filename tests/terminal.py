"""Runs a command on a terminal of a given size."""

import fcntl
import os
import pty
import struct
import termios
from typing import Any

from harness import REPORT, Word, Workspace, read_screen


def screen(
    work: Workspace,
    *arguments: Word,
    command: Word = REPORT,
    size: tuple[int, int] = (100, 40),
    env: dict[str, str] | None = None,
    **streams: Any,
) -> str:
    """What the command shows. Each standard stream is the terminal, unless `streams` names it."""
    display, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    env = {"NO_COLOR": "1", "PAGER": "", "LC_ALL": "C"} | (env or {})
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal) | streams
    child = work.start(command, *arguments, env=env, **streams)
    os.close(terminal)
    return read_screen(display, child).replace("\r", "")


def table(text: str, heading: str) -> list[str]:
    """The rows under the line that holds `heading`, with their cells one space apart."""
    lines = text.partition(heading)[2].partition("\n\n")[0].splitlines()[1:]
    return [" ".join(line.split()) for line in lines]
