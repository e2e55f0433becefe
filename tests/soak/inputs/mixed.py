"""Threads, exceptions, a signal, a fork and extension modules, with output that never varies."""

import decimal
import hashlib
import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor


def digest(seed):
    text = json.dumps({str(n): [n * seed, str(decimal.Decimal(n) / 7)] for n in range(500)})
    return hashlib.sha256(re.sub(r"(\d)\1", r"\1", text).encode()).hexdigest()


def descend(depth):
    try:
        return descend(depth + 1)
    except RecursionError:
        return depth


with ThreadPoolExecutor(4) as pool:
    print(*pool.map(digest, range(12)), descend(0))
signal.signal(signal.SIGUSR1, lambda number, _: print("signal", number, flush=True))
signal.raise_signal(signal.SIGUSR1)
if os.fork() == 0:
    os._exit(int(digest(1)[0], 16))
print(os.wait()[1])
