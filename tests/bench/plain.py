"""The tools that count the calls of a plain build, with gcc.

As in `peers`, each peer's start-up is taken off and its run is shorter; our start-up is left in."""

from bench.driver import Bench, workloads
from bench.peers import Peer, tabulate

PEERS = [
    Peer("uftrace -P .", "uftrace", "plain", "uftrace record -P .", shorter_by=25),
    Peer("callgrind", "valgrind", "plain", "valgrind --tool=callgrind", shorter_by=15),
]


def run(bench: Bench) -> None:
    def command(builds: workloads.Builds, size: int) -> list:
        counted = [*builds.routes()["--count"], size]
        bench.check_that_it_counts(counted)
        return counted

    tabulate(bench, "arcprof --count", command, PEERS)
