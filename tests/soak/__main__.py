"""usage: python3 -m soak ROUNDS"""

import random
import sys
import tempfile
from pathlib import Path

from harness import Workspace
from soak import soak

rounds, seed = int(sys.argv[1]), random.randrange(1 << 32)
print(f"Soaking for {rounds} rounds, with seed {seed}", flush=True)
with tempfile.TemporaryDirectory() as directory:
    soak(Workspace(Path(directory)), rounds, seed)
print(f"{rounds} passed, 0 failed")
