"""What time mode and trace mode add to each call, beside `uftrace record` on the same build.

Each figure is the time over that with glibc's empty hooks, less that of a run that does no work."""

import platform

from bench.driver import Bench, Command, workloads
from harness import LAUNCHER

CALLS = 1_028_457  # of fib, for each unit of work
MODES = ("time", "trace")
UFTRACE = "uftrace record"
TIMESTAMPS = """
static volatile unsigned long long last;
void __cyg_profile_func_enter(void *function, void *site) { last = __builtin_ia32_rdtsc(); }
void __cyg_profile_func_exit(void *function, void *site) { last = __builtin_ia32_rdtsc(); }
"""


def run(bench: Bench) -> None:
    builds = workloads.build(bench, [workloads.FIB], "gcc", "-finstrument-functions")
    program, size = builds[workloads.FIB].glibc, bench.scaled(10)
    wrappers = {"empty": [], **{mode: [LAUNCHER, f"--mode={mode}"] for mode in MODES}}
    if platform.machine() == "x86_64":
        source = bench.write("floor.c", TIMESTAMPS)
        floor = bench.compile(source, flags="-O2 -fPIC -shared", link=False, output="floor.so")
        wrappers["the floor: two timestamps"] = ["env", f"LD_PRELOAD={floor}"]
    if bench.has("uftrace"):
        wrappers[UFTRACE] = ["uftrace", "record", "--no-libcall"]
    commands = {
        (name, each): Command([*wrapper, program, each])
        for name, wrapper in wrappers.items()
        for each in (0, size)
    }
    costs = bench.interleave(commands, after_each=bench.remove_profiles)
    ns = {
        name: (costs[name, size].seconds - costs[name, 0].seconds) * 1e9 / (size * CALLS)
        for name in wrappers
    }
    empty = ns.pop("empty")
    rows = [
        [name, cost - empty, (cost - empty) / (ns[UFTRACE] - empty) if UFTRACE in ns else None]
        + [0.25 if name in MODES else None]
        for name, cost in ns.items()
    ]
    bench.table("Added to each call", ["mode", "ns", "against uftrace", "at most"], rows)
