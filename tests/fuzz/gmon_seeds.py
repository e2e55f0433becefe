"""Writes a gmon.out of each layout, for the functions that gmon.c names."""

import sys
from pathlib import Path

from gmon_writer import Gmon, Histogram

ARCS = [(0x2010, 0x2048, 3), (0x2050, 0x2088, 5), (0x2090, 0x2048, 2), (0, 0x2008, 1)]

for order in "<>":
    for word in "QI":
        histogram = Histogram.covering(0x2000, 0x2100, 16).hit(0x2050, 7).hit(0x2090, 9)
        gmon = Gmon([histogram], ARCS, [(0x2050, 4)], order, word)
        seeds = {"tagged": gmon.tagged(), "bsd": gmon.bsd(False), "bsd44": gmon.bsd(True)}
        for layout, data in seeds.items():
            Path(sys.argv[1], f"{layout}-{word}-{ord(order)}").write_bytes(data)
