"""The instructions that counting adds to a call on aarch64, beside glibc's hooks.

qemu-user logs each instruction. A figure is the median between two calls of a marker, less that of
the plain build. It includes the compiler's call of the hook, and the PLT entry on the way."""

import statistics
from itertools import pairwise
from pathlib import Path

from bench.driver import Bench
from emulation import GCC, ONE_AT_A_TIME, QEMU, build_runtime, link_flags

SOURCE = """
#include <stdlib.h>
#define APART __attribute__((noipa))
APART __attribute__((no_instrument_function)) void marker(void) {}
APART int own(int n) { return n; }
int main(void)
{
    for (volatile int i = 0; i < 50; i++) {
        marker();
        CALLEE(i);
    }
}
"""
ROWS = {
    "-pg": ("own", "-pg"),
    "-pg, a call into a library": ("toascii", "-pg"),
    "-finstrument-functions": ("own", "-finstrument-functions"),
}


def instructions_in_a_round(bench: Bench, callee: str, flag: str, libdir: Path | None) -> int:
    source = bench.write("calls.c", f"int {callee}(int);\n{SOURCE}")
    flags = f"-O2 -fno-builtin -DCALLEE={callee} {flag}"
    libs = " ".join(link_flags(libdir)) if libdir else ""
    program = bench.compile(source, flags=flags, cc=GCC, libs=libs, link=False)
    # With each instruction logged, a sample takes longer than a tick.
    env = ONE_AT_A_TIME | {"ARCPROF_RATE": "1"}
    bench.run(*QEMU, "-d", "exec,nochain", "-D", "log", program, env=env, timeout=60)
    with (bench / "log").open() as log:
        executed = (line for line in log if line.startswith("Trace"))
        marks = [number for number, line in enumerate(executed) if line.endswith(" marker\n")]
    return statistics.median_low(later - earlier for earlier, later in pairwise(marks))


def run(bench: Bench) -> None:
    libdir = build_runtime("aarch64-bench", "-O2")
    rows = []
    for name, (callee, flag) in ROWS.items():
        plain = instructions_in_a_round(bench, callee, "", None)
        added = [
            instructions_in_a_round(bench, callee, flag, each) - plain for each in (libdir, None)
        ]
        rows.append([name, *added])
    bench.table("Instructions added to a call", ["build", "arcprof", "glibc"], rows)
    print("\nglibc counts only in the first row.")
