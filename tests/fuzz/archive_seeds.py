"""Writes the kept archive to the directory given, as it is and with its tables unpacked."""

import sys
import zlib
from pathlib import Path

from harness import TESTS

HEADER_SIZE = 12

archive = (TESTS / "data/version-1.archive").read_bytes()
Path(sys.argv[1], "whole").write_bytes(archive)
Path(sys.argv[1], "tables").write_bytes(zlib.decompress(archive[HEADER_SIZE:]))
