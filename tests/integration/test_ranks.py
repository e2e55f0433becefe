"""--ranks, and how the ranks of a job become one run."""

import pytest

from harness import LAUNCHER, LINK_FLAGS, SOURCE, need
from recording_writer import Recording

SOURCE_TEXT = "void solve(void) {} void save(void) {} void MPI_Barrier(void) {} int main(void) {}"
ON_LOOPBACK = [
    *("--allow-run-as-root", "--oversubscribe", "--host", "localhost:4"),
    *("--mca", "oob_tcp_if_include", "lo", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"),
]


@pytest.fixture(scope="module")
def program(module_work):
    module_work.write("prog.c", SOURCE_TEXT)
    return module_work.compile("prog.c", flags="-O0", link=False)


@pytest.fixture
def job(work, program):
    """All four ranks use five seconds, since three spin while rank 2 works. Rank 0 alone saves."""
    for rank, seconds in ((3, 1), (0, 1), (2, 5), (1, 2)):
        recording = Recording(run_id=77, rank=rank, host=f"node{rank // 2}")
        at = recording.module(program)
        recording.call(at["main"], at["solve"], 10 * seconds)
        recording.sample([at["main"], at["solve"], at["solve"]], seconds)
        if rank == 0:
            recording.call(at["main"], at["save"], 1)
            recording.sample([at["main"], at["save"]], 1)
        if rank != 2:
            recording.sample([at["main"], at["MPI_Barrier"]], 5 - seconds - (rank == 0))
        recording.save(work / "arcprof.data")
        recording.save(work / recording.host)


def by_name(ranks):
    return {row["name"]: row for row in ranks["functions"]}


def test_json(work, job):
    ranks = work.report("--ranks").data["ranks"]
    assert (ranks["count"], ranks["slowest"]) == (4, 2)
    assert [(m["rank"], m["host"], m["seconds"], m["outside_mpi"]) for m in ranks["members"]] == [
        (0, "node0", 5, 2),
        (1, "node0", 5, 2),
        (2, "node1", 5, 5),
        (3, "node1", 5, 1),
    ]
    rows = by_name(ranks)
    assert rows["solve"]["self"] == {"min": 1, "mean": 2.25, "max": 5, "slowest": 2}
    assert rows["solve"]["total"] == rows["solve"]["self"]
    assert rows["solve"]["calls"] == {"min": 10, "mean": 22.5, "max": 50}
    assert rows["save"]["self"] == {"min": 0, "mean": 0.25, "max": 1, "slowest": 0}
    assert rows["save"]["calls"]["min"] == 0


def test_text(work, job):
    text = work.gprof_report("--ranks").stdout
    assert "4 ranks. The slowest is rank 2, on node1: 5.000 seconds outside MPI, 2.00 times" in text
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "1.000 2.250 5.000 2 1.000 2.250 5.000 2 10 22.5 50 solve" in rows


def test_archives_of_each_node_sum_to_the_same(work, job):
    for node in ("node0", "node1"):
        work.gprof_report(f"--save={node}.archive", node)

    def figures(*operands):
        ranks = work.report("--ranks", *operands).data["ranks"]
        return ranks | {"functions": [row | {"id": None} for row in ranks["functions"]]}

    assert figures("node1.archive", "node0.archive") == figures()
    assert figures("node1.archive", "node0") == figures()


def test_processes_that_are_no_rank(work, program):
    launcher = Recording(run_id=5)
    launcher.sample([launcher.module(program)["main"]], 9)
    launcher.save(work / "arcprof.data")
    done = work.gprof_report("--ranks", "--format=json", status=1)
    assert "no process here is a rank" in done.stderr
    assert done.stdout == ""
    for _ in range(2):  # a rank and its child
        rank = Recording(run_id=5, rank=0)
        rank.sample([rank.module(program)["main"]], 1)
        rank.save(work / "arcprof.data")
    assert by_name(work.report("--ranks").data["ranks"])["main"]["self"]["max"] == 2
    assert "left out: 1" in work.gprof_report("--ranks").stdout


@pytest.fixture(scope="module")
def linked(module_work):
    return module_work.compile(module_work.write("linked.c", SOURCE_TEXT))


def ranks_of_last_run(work):
    return sorted(process.get("rank", -1) for process in work.report().data["processes"])


def test_slurm(work, linked):
    batch = {"SLURM_JOB_ID": "41", "SLURM_PROCID": "0"}
    for step, tasks in ((0, 2), (1, 3)):
        for task in range(tasks):
            work.run(linked, env=batch | {"SLURM_STEP_ID": str(step), "SLURM_PROCID": str(task)})
        assert ranks_of_last_run(work) == list(range(tasks))
    for _ in range(2):
        work.run(linked, env=batch)
        assert ranks_of_last_run(work) == [-1]


def test_mpich_hosts_share_only_the_control_port(work, linked):
    work.write("proxy", f"sh -c '{linked}; true'; true")
    for port in (40001, 40002):
        for rank in range(2):
            env = {"PMI_RANK": str(rank), "PMI_SIZE": "2", "MPI_LOCALNRANKS": "1"}
            work.run("sh", "proxy", "--control-port", f"node0:{port}", "--proxy-id", rank, env=env)
        assert ranks_of_last_run(work) == [0, 1]


@pytest.mark.full
@pytest.mark.alone
def test_open_mpi_names_the_straggler(work):
    need("mpicc", "mpirun")
    source = SOURCE / "examples/straggler.c"
    work.run("mpicc", "-O2", "-pg", source, "-o", "linked", *LINK_FLAGS)
    work.run("mpicc", "-O2", "-pg", source, "-o", "plain")
    for command in (["./linked"], [LAUNCHER, "./plain"]):
        work.run("mpirun", *ON_LOOPBACK, "-n", 4, *command)
        report = work.report("--ranks")
        ranks = report.data["ranks"]
        assert (ranks["count"], ranks["slowest"]) == (4, 2)
        relax = by_name(ranks)["relax_row"]
        assert relax["self"]["slowest"] == 2
        assert relax["calls"] == {"min": 2000, "mean": 3500, "max": 8000}
        assert report.calls("main") == 4
    assert len(work.recordings()) == 8
    assert {path.suffix for path in work.path.glob("gmon.out*")} == {".0", ".1", ".2", ".3"}
