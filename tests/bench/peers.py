"""Other profilers' slowdown beside ours for -pg, with gcc.

Each peer's time on a run that does no work is taken off, so that its start-up does not decide its
figure; ours is left in. uftrace gets a shorter run. See `plain` for callgrind."""

import statistics
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field

from bench.driver import Bench, Command, workloads

GPERFTOOLS = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libprofiler.so.0"


@dataclass
class Peer:
    name: str
    needs: str
    build: str  # a field of Builds
    wrapper: str = ""
    env: dict[str, str] = field(default_factory=dict)
    shorter_by: int = 1
    timed_inside: bool = False  # perf takes a whole number of seconds, whatever it runs


PEERS = [
    Peer("glibc", "gprof", "glibc"),
    Peer("uftrace record", "uftrace", "glibc", "uftrace record --no-libcall", shorter_by=25),
    Peer(
        "gperftools (no counts)",
        GPERFTOOLS,
        "plain",
        env={"LD_PRELOAD": GPERFTOOLS, "CPUPROFILE": "gperftools.out"},
    ),
    Peer(
        "perf record -g (no counts)",
        "perf",
        "plain",
        "perf record -q -N -B -g -o perf.data",
        timed_inside=True,
    ),
]


def works(bench: Bench, peer: Peer) -> bool:
    if not bench.has(peer.needs):
        return False
    if peer.needs == "perf" and bench.run(*peer.wrapper.split(), "true", status=None).returncode:
        bench.skip("perf record is not allowed here")
        return False
    return True


def peer_slowdown(bench: Bench, builds: workloads.Builds, size: int, peer: Peer) -> float | None:
    """None if the peer breaks the program, or noise has drowned the work."""
    size = max(1, size // peer.shorter_by)

    def profiled(each: int) -> Command:
        wrapper, words = peer.wrapper.split(), [getattr(builds, peer.build), each]
        if peer.timed_inside:
            return Command(words, peer.env, under=wrapper)
        return Command([*wrapper, *words], peer.env)

    trial = profiled(size)
    if bench.run(*trial.under, *trial.words, env=trial.env, status=None, timeout=None).returncode:
        bench.skip(f"{builds.plain.name} fails under {peer.name}")
        return None
    commands = {
        "plain, idle": Command([builds.plain, 0], times=peer.shorter_by),
        "plain": Command([builds.plain, size], times=peer.shorter_by),
        "peer": profiled(size),
        "peer, idle": profiled(0),
    }
    runs = bench.take_turns(commands, after_each=bench.remove_profiles).values()
    ratio = statistics.median(
        (theirs.seconds - their_start.seconds) * peer.shorter_by / (plain.seconds - start.seconds)
        for start, plain, theirs, their_start in zip(*runs, strict=True)
    )
    return ratio if ratio > 0 else None


def tabulate(
    bench: Bench, heading: str, command: Callable[[workloads.Builds, int], list], peers: list[Peer]
) -> None:
    """Our slowdown and each peer's, on every workload. `command` gives our words for a size."""
    peers = [peer for peer in peers if works(bench, peer)]
    rows = []
    for workload, builds in workloads.build(bench, workloads.ALL).items():
        size = bench.scaled(workload.size)
        ours = bench.slowdowns([builds.plain, size], command(builds, size))
        theirs = [peer_slowdown(bench, builds, size, peer) for peer in peers]
        rows.append([workload.source, *ours, *theirs])
    columns = ["workload", heading, *(peer.name for peer in peers)]
    bench.table("Slowdown over the plain build", columns, workloads.with_summary(rows))


def run(bench: Bench) -> None:
    tabulate(bench, "arcprof", lambda builds, size: [builds.ours, size], PEERS)
