"""What time mode and trace mode add to each call, beside `uftrace record` on the same build.

Each figure is the time over that with glibc's empty hooks, less that of a run that does no work."""

from bench.driver import Bench, Command, workloads
from harness import LAUNCHER

CALLS = 1_028_457  # of fib, for each unit of work
UFTRACE = "uftrace record"


def run(bench: Bench) -> None:
    builds = workloads.build(bench, [workloads.FIB], "gcc", "-finstrument-functions")
    program, size = builds[workloads.FIB].glibc, bench.scaled(10)
    wrappers = {"empty": [], **{mode: [LAUNCHER, f"--mode={mode}"] for mode in ("time", "trace")}}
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
        + [None if name == UFTRACE else 0.25]
        for name, cost in ns.items()
    ]
    bench.table("Added to each call", ["mode", "ns", "against uftrace", "at most"], rows)
