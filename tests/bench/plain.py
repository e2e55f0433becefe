"""The tools that count the calls of a plain build, with gcc.

As in `peers`, each peer's start-up is taken off and its run is shorter; our start-up is left in."""

from bench.driver import Bench, Cell, workloads
from bench.peers import Peer, peer_slowdown, works

PEERS = [
    Peer("uftrace -P .", "uftrace", "plain", "uftrace record -P .", shorter_by=25),
    Peer("callgrind", "valgrind", "plain", "valgrind --tool=callgrind", shorter_by=15),
]


def measure(bench: Bench, builds: workloads.Builds, size: int, peers: list[Peer]) -> list[Cell]:
    counted = [*builds.routes()["--count"], size]
    bench.check_that_it_counts(counted)
    ours = bench.slowdowns([builds.plain, size], counted)
    return [*ours, *(peer_slowdown(bench, builds, size, peer) for peer in peers)]


def run(bench: Bench) -> None:
    peers = [peer for peer in PEERS if works(bench, peer)]
    rows = [
        [workload.source, *measure(bench, builds, bench.scaled(workload.size), peers)]
        for workload, builds in workloads.build(bench, workloads.ALL).items()
    ]
    columns = ["workload", "arcprof --count", *(peer.name for peer in peers)]
    bench.table("Slowdown over the plain build", columns, workloads.with_summary(rows))
