"""Writes the unwind tables and the code of a small program, built in several ways."""

import sys
import tempfile
from pathlib import Path

from harness import COMPILERS, Workspace

PARTS = {"tables": ["-j.eh_frame_hdr", "-j.eh_frame"], "code": ["-j.text"]}


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        work = Workspace(Path(directory))
        for cc in COMPILERS:
            for level in ("-O0", "-O2"):
                flags = f"{level} -shared -fPIC"
                library = work.compile("unwind/subject.c", flags=flags, cc=cc, link=False)
                for part, sections in PARTS.items():
                    seed = corpus / f"{part}-{cc}{level}"
                    work.run("objcopy", "-Obinary", *sections, library, seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
