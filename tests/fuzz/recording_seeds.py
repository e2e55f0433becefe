"""Writes seeds for the recording fuzzer into the directory that it is given."""

import shutil
import sys
from pathlib import Path

from harness import TESTS
from recording_writer import (
    ARC_LIBRARY,
    COUNT_REQUEST,
    CUT,
    ELIDED,
    INCOMPLETE,
    PROFILER,
    TIME_MODE,
    TRACE_MODE,
    UNKNOWN,
    Recording,
    chunk,
)


def fill(recording: Recording) -> Recording:
    program, library = recording.module("/made/up/prog"), recording.module("/made/up/lib.so")
    main, work, leaf = program.place(0x1100), program.place(0x1200), library.place(0x2100)
    worker = recording.ledger("worker", 77, phase="load")
    recording.call(UNKNOWN, main, 1)
    recording.call(main, work, 2**40, kind=1)
    recording.call(work, leaf, 7, ledger=worker, kind=2)
    recording.sample([main, work, work, leaf], 0.4)
    recording.sample([CUT, leaf], 0.1, ledger=worker, waiting=recording.clock == "wall")
    recording.sample([main, ELIDED, leaf], 0.3)
    recording.elided([main], {work: 0.1, leaf: 0.3})
    recording.sample([PROFILER], 0.02)
    if recording.mode == TIME_MODE:
        recording.timing(main, work, [0, 900, 10**9], self_ns=5)
    if recording.mode == TRACE_MODE:
        leaves = 6 * [(leaf, 2, True, worker), (leaf, 2, False, worker)]
        around = [(main, 0, True, worker), (work, 1, True, worker), (work, 1, False, worker)]
        recording.trace([*around[:2], *leaves, around[2], (leaf, 0, True, 1)], capacity=8)
    return recording


def fill_patched(recording: Recording) -> Recording:
    program, library = recording.module("/made/up/prog"), recording.module("/made/up/lib.so")
    recording.chunks.append(chunk(COUNT_REQUEST, b"1,lib*,absent\0"))
    recording.counted(program, left_alone={0x1300: 64, 0x1400: 69})
    recording.counted(library, reason=2)
    site, leaf = program.place(0x1100), library.place(0x2100)
    recording.call(site, program.place(0x1201), 9)
    recording.call(site, leaf + 9, 2)
    for number, targets in enumerate([[], [leaf], [leaf, leaf + 0x100], [PROFILER]]):
        slot = program.place(0x4000 + 8 * number)
        recording.call(site, slot, 2, kind=ARC_LIBRARY)
        for target in targets:
            recording.bind(slot, target)
    recording.sample([site, program.place(0x1300), leaf], 0.4)
    return recording


corpus = Path(sys.argv[1])
fill(Recording(cpu_end_ns=10**9)).save(corpus)
fill(Recording(clock="wall", state="open", lost=[1, 2, 3, 4])).save(corpus)
fill(Recording(clock="page-faults", flags=INCOMPLETE)).save(corpus)
fill(Recording(mode=TIME_MODE)).save(corpus)
fill(Recording(mode=TRACE_MODE)).save(corpus)
fill_patched(Recording()).save(corpus)
for kept in TESTS.glob("data/*.arcprof"):
    shutil.copy(kept, corpus)
