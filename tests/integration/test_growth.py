"""Many threads, processes and plugin loads: counts stay exact, and the recording stays small."""

from collections import Counter

import pytest

from harness import PREFIX

pytestmark = pytest.mark.runtime

ARC_SIZE = 32


def disk_use(path):
    return path.stat().st_blocks * 512


@pytest.mark.parametrize(
    ("total", "at_once"),
    [(2000, 2000), (5000, 10), pytest.param(100000, 10, marks=pytest.mark.full)],
)
def test_threads(work, total, at_once):
    work.run(work.compile("runtime/crowds.c"), "threads", total, at_once)
    report = work.report()
    assert (report.calls("work"), report.calls("step")) == (total, 10 * total)
    assert disk_use(work.recordings()[0]) < total * (1024 + 2 * ARC_SIZE)


def test_processes(work):
    work.run(work.compile("runtime/crowds.c"), "processes", 50)
    assert work.report().calls("step") == 500
    assert len(work.recordings()) == 51
    assert max(map(disk_use, work.recordings())) < 64 * 1024
    assert len(list(work.path.glob("gmon.out.*"))) == 50
    assert work.report("crowds", "gmon.out").calls("step") == 500
    assert work.report("crowds", next(work.path.glob("gmon.out.*"))).calls("step") == 10


def reload_plugins(work, threads, cycles, calls, move=0, hooks="-pg", apart=False, **linking):
    for name in ("alpha", "bravo"):
        flags = f"-O2 {hooks} -fPIC -shared -DNAME={name}"
        work.compile("runtime/reloading.c", flags=flags, link=False, output=f"lib{name}.so")
        for thread in range(threads if apart else 0):
            work.write(f"{thread}/lib{name}.so", (work / f"lib{name}.so").read_bytes())
    program = work.compile("runtime/reloading.c", flags=f"-O2 {hooks}", **linking)
    work.run(program, threads, cycles, calls, move)
    report = work.report()
    each = threads * cycles * calls
    assert (report.calls("alpha_step"), report.calls("bravo_step")) == (each, 2 * each)
    modules = {function["id"]: function["module"] for function in report.data["functions"]}
    callbacks = Counter()
    for arc in report.data["arcs"]:
        if report.names[arc["callee"]] == "callback" and arc["calls"]:
            callbacks[modules[arc["caller"]]] += arc["calls"]
    assert callbacks == {"libalpha.so": each, "libbravo.so": 2 * each}
    return report


@pytest.mark.parametrize("hooks", ["-pg", "-finstrument-functions"])
@pytest.mark.parametrize("calls", [3, 9000], ids=["cold", "hot"])
def test_plugins_share_an_address_while_threads_run(work, hooks, calls):
    reload_plugins(work, threads=3, cycles=150, calls=calls, hooks=hooks)


@pytest.mark.full
def test_threads_take_over_the_addresses_of_each_others_hot_plugins(work):
    reload_plugins(work, threads=8, cycles=400, calls=5000, apart=True)


def test_plugins_share_an_address_under_the_archive(work):
    reload_plugins(work, 2, 20, 100, libs=str(PREFIX / "lib/libarcprof.a"), link=False)


@pytest.mark.parametrize(("cycles", "move"), [(5000, 0), (300, 1)], ids=["in-place", "moving"])
def test_loading_again_does_not_grow_the_recording(work, cycles, move):
    report = reload_plugins(work, threads=1, cycles=cycles, calls=1, move=move)
    assert report.calls("alpha_last") == report.calls("bravo_last") == cycles
    # Each new stack takes room, but a load does not.
    assert disk_use(work.recordings()[0]) <= 32 * 1024 + 256 * report.data["samples"]
