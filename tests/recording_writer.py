"""Writes made-up recordings, following runtime/format.h.

recording = Recording()
at = recording.module(work / "prog")   # any ELF file; at["f"] is a place inside f
recording.call(at["main"], at["f"], 10)
recording.sample([at["main"], at["f"]], seconds=0.4)
recording.save(work / "arcprof.data")
"""

import functools
import itertools
import math
import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ALIGNMENT = 64
HEADER = struct.Struct("<8sII13Q8Q4i5I36x")
CHUNK = struct.Struct("<5I12x")
PROCESS, MODULE, PHASE, LEDGERS, ARCS, FRAMES, SAMPLES, WAITS, TIMINGS, TRACE = range(1, 11)
ELIDED_SAMPLES, KERNEL_SAMPLES = 11, 13
COUNTED, BINDINGS, COUNT_REQUEST = 15, 16, 17
TIME_MODE, TRACE_MODE = 1, 2
BUCKETS, OPEN_CALLS, ARC_ENTER, ARC_LIBRARY = 320, 256, 1, 3
CLOCKS = ["cpu", "wall", "page-faults", "cycles", "instructions", "cache-misses", "branch-misses"]
STATES = ["open", "exit", "exec"]
FORKED, INCOMPLETE, PATCHED, PATCH_REFUSED, PATCH_DEBUGGER = (1 << bit for bit in range(5))
CLOCK_FALLBACK, HOOKS_BYPASSED, WAS_PAUSED, NO_WRAPPERS = (1 << bit for bit in range(5, 9))
KERNEL_APART = 1 << 14
FRAME_PRESENT, FRAME_CUT, FRAME_ELIDED = 1, 8, 16
UNKNOWN, PROFILER = 0, 1  # places
CUT = -1  # first in a stack: its outer frames are missing
ELIDED = -2  # just before the leaf: frames are missing here
SECOND = 10**9

_serials = itertools.count(1)


def chunk(kind: int, payload: bytes, id_or_count: int = 0, required: bool = False) -> bytes:
    size = -(-(CHUNK.size + len(payload)) // ALIGNMENT) * ALIGNMENT
    header = CHUNK.pack(size, size ^ 0xA2C9F0F5, kind, required, id_or_count)
    return (header + payload).ljust(size, b"\0")


def _text(*strings: str) -> bytes:
    return b"".join(string.encode(errors="surrogateescape") + b"\0" for string in strings)


@cache
def _inspect(path: Path, _mtime_ns: int) -> tuple[bytes, dict[str, int]]:
    """An ELF file's build id and the addresses of its functions."""
    listing = subprocess.check_output(["readelf", "-nsW", path], errors="surrogateescape")
    build_id = re.search(r"Build ID: (\w+)", listing)
    functions = re.findall(r"^ *\d+: (\w+) +\w+ FUNC +\w+ +\w+ +\d+ (.*)$", listing, re.M)
    addresses = {name: int(address, 16) for address, name in functions}
    return bytes.fromhex(build_id[1] if build_id else ""), addresses


@dataclass
class Module:
    id: int
    addresses: dict[str, int]

    def __getitem__(self, symbol: str) -> int:
        """One byte into the function, which serves both as a pc and as a return address."""
        return self.place(self.addresses[symbol] + 1)

    def place(self, address: int) -> int:
        return self.id << 48 | address


@dataclass
class Recording:
    """By default, a run of its own, later than all made before it, that exited."""

    serial: int = field(default_factory=lambda: next(_serials))
    run_id: int | None = None
    family_id: int = 0
    pid: int | None = None
    rank: int = -1
    host: str = "host"
    executable: str = ""  # else the first module
    directory: str = "/"
    arguments: Sequence[str] = ("./prog",)
    state: str = "exit"
    exit_status: int = 0
    flags: int = 0
    clock: str = "cpu"
    mode: int = 0
    period: int = 4_000_000
    start_ticks: int = 0
    cpu_start_ns: int = 0
    cpu_end_ns: int = 0  # 0 lets the weights stand, with no <unsampled>
    cpu_paused_ns: int = 0
    lost: Sequence[int] = ()  # calls, samples, stacks, timers
    chunks: list[bytes] = field(default_factory=list)  # modules, phases and any of the test's own

    def __post_init__(self) -> None:
        self.id = self.serial * 0x9E3779B97F4A7C15 % 2**64
        self.run_id = self.run_id or self.id
        self.pid = self.pid or 1000 + self.serial
        self.start_ns = (1_600_000_000 + self.serial) * SECOND
        self.entries: dict[int, list[bytes]] = {kind: [] for kind in range(LEDGERS, TRACE)}
        self._module_count = 0
        self._phases: dict[str, int] = {}
        self._frames: dict[tuple[int, int], int] = {}
        self._threads: dict[int, int] = {}
        self.ledger("main", self.pid)

    def module(self, path: Path | str) -> Module:
        """The first is the executable. A file that does not exist has no symbols."""
        path = Path(path)
        size, mtime_ns, build_id, addresses = 0, 0, b"", {}
        if path.exists():
            size, mtime_ns = path.stat().st_size, path.stat().st_mtime_ns
            build_id, addresses = _inspect(path, mtime_ns)
        self._module_count += 1
        self.executable = self.executable or str(path)
        first = self._module_count == 1
        identity = struct.pack("<3Q2I40s", size, mtime_ns, 0, first, len(build_id), build_id)
        self.chunks.append(chunk(MODULE, identity + _text(str(path)), self._module_count))
        return Module(self._module_count, addresses)

    def ledger(self, name: str, tid: int, phase: str | None = None) -> int:
        """A thread in a phase, for `call` and `sample`. Ledger 1 is the main thread."""
        if phase is not None and phase not in self._phases:
            self._phases[phase] = len(self._phases) + 1
            self.chunks.append(chunk(PHASE, _text(phase), self._phases[phase]))
        ledger = len(self.entries[LEDGERS]) + 1
        thread = self._threads.setdefault(tid, ledger)
        phase_id = 0 if phase is None else self._phases[phase]
        self.entries[LEDGERS].append(struct.pack("<IIi4x16s", thread, phase_id, tid, _text(name)))
        return ledger

    def call(self, caller: int, callee: int, count: int, ledger: int = 1, kind: int = 0) -> None:
        tag = (len(self.entries[ARCS]) + 1) << 2 | kind
        self.entries[ARCS].append(struct.pack("<3Q2I", count, caller, callee, tag, ledger))

    def counted(
        self,
        module: Module,
        functions: bool = True,
        reason: int = 0,
        left_alone: dict[int, int] | None = None,
    ) -> None:
        """Says that a module's library calls, and perhaps its functions, were to be counted.

        `reason` is why they were not; `left_alone` has reasons by the addresses of functions."""
        entries = [struct.pack("<Q2I", at, 1, why) for at, why in (left_alone or {}).items()]
        patched = len(module.addresses) if functions and not reason else 0
        numbers = (2 | functions, reason, reason, patched, len(entries), 0, functions)
        self.chunks.append(
            chunk(COUNTED, b"".join([struct.pack("<6IQ", *numbers), *entries]), module.id)
        )

    def bind(self, slot: int, target: int) -> None:
        self.chunks.append(chunk(BINDINGS, struct.pack("<2Q", slot, target)))

    def sample(
        self,
        stack: Sequence[int],
        seconds: float,
        signals: int | None = None,
        ledger: int = 1,
        waiting: bool = False,
    ) -> None:
        """`stack` has the outermost place first. With an event clock, `seconds` are events."""
        weight = round(seconds * (SECOND if self.clock in ("cpu", "wall") else 1))
        signals = max(1, weight // self.period) if signals is None else signals
        parent = functools.reduce(self._frame, stack[:-1], 0)
        entry = struct.pack("<3Q2I", weight, signals, stack[-1], parent, ledger)
        self.entries[WAITS if waiting else SAMPLES].append(entry)

    def elided(self, outer: Sequence[int], seconds_of: dict[int, float]) -> None:
        """The time of each function in the main thread's samples of [*outer, ELIDED, leaf]."""
        parent = functools.reduce(self._frame, [*outer, ELIDED], 0)
        entries = [
            struct.pack("<3Q2I", round(seconds * SECOND), 0, function, parent, 1)
            for function, seconds in seconds_of.items()
        ]
        self.chunks.append(chunk(ELIDED_SAMPLES, b"".join(entries), required=True))

    def timing(
        self,
        caller: int,
        callee: int,
        durations_ns: Sequence[int],
        self_ns: int | None = None,
        ledger: int = 1,
    ) -> None:
        """Calls that do not recurse, with their arc."""
        self.call(caller, callee, len(durations_ns), ledger, ARC_ENTER)
        buckets = [0] * BUCKETS
        for duration in durations_ns:
            buckets[int(8 * math.log2(max(duration, 1)))] += 1
        total = sum(durations_ns)
        sums = (len(durations_ns), total, total, total if self_ns is None else self_ns)
        numbers = (caller, callee, *sums, min(durations_ns), max(durations_ns), ARC_ENTER, ledger)
        self.entries[TIMINGS].append(struct.pack(f"<8Q2I{BUCKETS}Q", *numbers, *buckets))

    def trace(self, events: Sequence[tuple[int, int, bool, int]], capacity: int) -> None:
        """A ring that has seen each (place, depth, entry, ledger), a microsecond apart."""
        ring, running = [bytes(24)] * capacity, [bytes(24)] * OPEN_CALLS
        for number, (place, depth, entry, ledger) in enumerate(events):
            tag = (number // capacity % 4096) << 20 | depth << 1 | entry
            event = struct.pack("<2Q2I", self.start_ns + 1000 * number, place, tag, ledger)
            ring[number % capacity] = event
            if depth < OPEN_CALLS:
                running[depth] = event if entry else bytes(24)
        counts = struct.pack("<2Q", len(events), capacity)
        self.chunks.append(chunk(TRACE, b"".join([counts, *running, *ring])))

    def all_chunks(self) -> list[bytes]:
        process = _text(self.host, self.executable, self.directory, *self.arguments)
        arrays = [
            chunk(kind, b"".join(entries), int(kind in (LEDGERS, FRAMES)))
            for kind, entries in self.entries.items()
            if entries
        ]
        return [chunk(PROCESS, process, len(self.arguments)), *self.chunks, *arrays]

    def to_bytes(self, chunks: Sequence[bytes] | None = None) -> bytes:
        body = b"".join(self.all_chunks() if chunks is None else chunks)
        end_ns = 0 if self.state == "open" else self.start_ns + SECOND // 2
        header = HEADER.pack(
            *(b"ARCPROF\n", 1, HEADER.size, HEADER.size + len(body)),
            *(self.id, self.run_id, self.family_id),
            *(self.start_ns, self.start_ns, end_ns, self.start_ticks),
            *(self.cpu_start_ns, self.cpu_end_ns, self.cpu_paused_ns, self.period, 0),
            *[*self.lost, *[0] * 8][:8],
            *(self.pid, 1, self.rank, self.exit_status),
            *(STATES.index(self.state), self.flags, CLOCKS.index(self.clock), self.mode, 62),
        )
        return header + body

    def save(self, directory: Path) -> Path:
        directory.mkdir(parents=True, exist_ok=True)
        path = directory / f"prog.{self.host}.{self.pid}.{self.id:016x}.arcprof"
        path.write_bytes(self.to_bytes())
        return path

    def _frame(self, parent: int, place: int) -> int:
        if (parent, place) not in self._frames:
            flags = FRAME_PRESENT | {CUT: FRAME_CUT, ELIDED: FRAME_ELIDED}.get(place, 0)
            self.entries[FRAMES].append(struct.pack("<QII", max(place, 0), parent, flags))
            self._frames[parent, place] = len(self.entries[FRAMES])
        return self._frames[parent, place]
