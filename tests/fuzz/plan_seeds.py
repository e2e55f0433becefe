"""Writes small programs with every hazard of patching, linked in several ways."""

import platform
import sys
import tempfile
from pathlib import Path

from harness import Workspace

# With no gaps between the sections, more of the changes to a seed fall on something that is read.
SMALL = "-O2 -s -Wl,-z,noseparate-code,-z,norelro"
LINKS = {
    "pie": "-fPIE -pie -rdynamic",
    "fixed": "-fno-PIE -no-pie -Wl,--hash-style=sysv",
    "packed": "-fPIE -pie -fno-plt -Wl,-z,pack-relative-relocs",
    "hooks": "-fPIE -pie -pg -fcf-protection -Wl,-z,ibtplt",
}


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        work = Workspace(Path(directory))
        for name, flags in LINKS.items():
            sources = ["plan/hazards.S"] if platform.machine() == "x86_64" else []
            flags += f" {SMALL} -Wl,--unresolved-symbols=ignore-all"
            program = work.compile(*sources, "plan/hazards_main.c", flags=flags, link=False)
            (corpus / name).write_bytes(program.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
