"""Writes made-up gmon.out files, and reads back the records of real ones."""

import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Arc = tuple[int, int, int]  # caller, callee, count


@dataclass
class Histogram:
    low: int
    high: int
    bins: list[int]
    rate: int = 100
    unit: bytes = b"seconds"

    @classmethod
    def covering(cls, low: int, high: int, bin_size: int = 4, rate: int = 100) -> "Histogram":
        """Empty bins over whole pages of 256 bytes."""
        low, high = low // 256 * 256, -(-high // 256) * 256
        return cls(low, high, [0] * ((high - low) // bin_size), rate)

    def hit(self, address: int, count: int) -> "Histogram":
        self.bins[(address - self.low) * len(self.bins) // (self.high - self.low)] += count
        return self


@dataclass
class Gmon:
    histograms: list[Histogram] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    blocks: Sequence[tuple[int, int]] = ()  # address, count
    order: str = "<"
    word: str = "Q"

    def pack(self, layout: str, *values: int | bytes) -> bytes:
        """As struct.pack, with P for an address."""
        return struct.pack(self.order + layout.replace("P", self.word), *values)

    def tagged(self) -> bytes:
        parts = [b"gmon", self.pack("I12x", 1)]
        for it in self.histograms:
            header = (0, it.low, it.high, len(it.bins), it.rate, it.unit, it.unit[:1])
            parts.append(self.pack(f"BPPII15sc{len(it.bins)}H", *header, *it.bins))
        parts += [self.pack("BPPI", 1, *arc) for arc in self.arcs]
        if self.blocks:
            parts.append(self.pack("BI", 2, len(self.blocks)))
            parts += [self.pack("PP", *block) for block in self.blocks]
        return b"".join(parts)

    def bsd(self, versioned: bool) -> bytes:
        (it,) = self.histograms
        rest = self.pack("II12x", 0x51879, it.rate) if versioned else b""
        rest += self.pack(f"{len(it.bins)}H", *it.bins)
        size = len(self.pack("PPI", 0, 0, 0)) + len(rest)
        arcs = b"".join(self.pack("PPP", *arc) for arc in self.arcs)
        return self.pack("PPI", it.low, it.high, size) + rest + arcs

    @classmethod
    def parse(cls, data: bytes) -> "Gmon":
        """A 64-bit little-endian file with no basic blocks."""
        gmon, offset = cls(), 20
        while offset < len(data):
            if data[offset] == 1:
                gmon.arcs.append(struct.unpack_from("<QQI", data, offset + 1))
                offset += 21
                continue
            assert data[offset] == 0
            low, high, count, rate, unit = struct.unpack_from("<QQII15s", data, offset + 1)
            bins = list(struct.unpack_from(f"<{count}H", data, offset + 41))
            gmon.histograms.append(Histogram(low, high, bins, rate, unit.rstrip(b"\0")))
            offset += 41 + 2 * count
        return gmon


def function_ranges(program: Path) -> dict[str, range]:
    """The addresses of each symbol in the code that has a size."""
    lines = subprocess.check_output(["nm", "-S", program], text=True).splitlines()
    return {
        words[3]: range(int(words[0], 16), int(words[0], 16) + int(words[1], 16))
        for words in map(str.split, lines)
        if len(words) == 4 and words[2] in "TtW"
    }
