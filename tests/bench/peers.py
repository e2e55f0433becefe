"""Other profilers' slowdown beside ours, with gcc.

Each peer's time on a run that does no work is taken off, so that its start-up does not decide its
figure; ours is left in. The two slowest peers get a shorter run."""

import sysconfig
from dataclasses import dataclass, field

from bench.driver import Bench, Cell, Command, workloads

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
    Peer("callgrind", "valgrind", "plain", "valgrind --tool=callgrind", shorter_by=15),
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


def measure(bench: Bench, builds: workloads.Builds, size: int, peers: list[Peer]) -> list[Cell]:
    commands = {("arcprof", size): Command([builds.ours, size])}
    sizes = {peer.name: max(1, size // peer.shorter_by) for peer in peers}
    for each in {0, size, *sizes.values()}:
        commands["plain", each] = Command([builds.plain, each], times=1 if each == size else 10)
    for peer in peers:
        for each in (0, sizes[peer.name]):
            wrapper, words = peer.wrapper.split(), [getattr(builds, peer.build), each]
            commands[peer.name, each] = (
                Command(words, peer.env, under=wrapper)
                if peer.timed_inside
                else Command([*wrapper, *words], peer.env)
            )
    costs = bench.interleave(commands, min(bench.rounds, 3), bench.remove_profiles)
    seconds = {key: cost.seconds / commands[key].times for key, cost in costs.items()}

    def slowdown(name: str, each: int) -> float | None:
        """None if noise has drowned the work."""
        theirs, plain = (seconds[who, each] - seconds[who, 0] for who in (name, "plain"))
        return theirs / plain if min(theirs, plain) > 0 else None

    ours = seconds["arcprof", size] / seconds["plain", size]
    return [ours, *(slowdown(name, each) for name, each in sizes.items())]


def run(bench: Bench) -> None:
    peers = [peer for peer in PEERS if works(bench, peer)]
    rows = [
        [workload.source, *measure(bench, builds, bench.scaled(workload.size), peers)]
        for workload, builds in workloads.build(bench, workloads.ALL).items()
    ]
    columns = ["workload", "arcprof", *(peer.name for peer in peers)]
    bench.table("Slowdown over the plain build", columns, workloads.with_summary(rows))
