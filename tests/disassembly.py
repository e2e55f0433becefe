"""What objdump finds in a file, to make up recordings that agree with its code."""

import re
import subprocess
from pathlib import Path

from recording_writer import Recording

CALLS = ("call", "bl", "blr")


def instructions(path: Path, prefix: str = "") -> dict[str, list[tuple[int, str, str]]]:
    """Each function's instructions, as (address, mnemonic, operands)."""
    command = [f"{prefix}objdump", "-d", "--no-show-raw-insn", path]
    functions: dict[str, list[tuple[int, str, str]]] = {}
    current: list[tuple[int, str, str]] = []
    for line in subprocess.check_output(command, text=True).splitlines():
        if heading := re.fullmatch(r"\w+ <(.*)>:", line):
            current = functions.setdefault(heading[1], [])
        elif found := re.fullmatch(r" *(\w+):\t(?:addr32 |bnd )?(\S+)\s*(.*)", line):
            current.append((int(found[1], 16), found[2], found[3]))
    return functions


class Code:
    """A module of a made-up recording, with its real addresses."""

    def __init__(self, recording: Recording, path: Path, prefix: str = "") -> None:
        self.module = recording.module(path)
        self.functions = instructions(path, prefix)

    def start(self, function: str) -> int:
        return self.module.place(self.functions[function][0][0])

    def after_call(self, function: str, operand: str) -> int:
        """The return address of the function's first call whose operand holds that text."""
        code = self.functions[function]
        return next(
            self.module.place(following[0])
            for (_, mnemonic, operands), following in zip(code, code[1:], strict=False)
            if mnemonic in CALLS and operand in operands
        )
