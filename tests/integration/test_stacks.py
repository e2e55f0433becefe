"""Whole stacks, from the running program to the report."""

import os
import platform

import pytest

from cases import share_tolerance
from harness import TESTS, need
from unwinder import STACK_SHAPES, check_stack_shape, stacks_through

pytestmark = pytest.mark.runtime

WORKLOADS = TESTS / "bench/workloads"


@pytest.fixture(scope="module")
def program(module_work):
    return module_work.compile("unwind/stacks.c")


@pytest.mark.parametrize("kind", STACK_SHAPES)
@pytest.mark.alone
def test_stack_is_whole(work, program, kind):
    work.run(program, kind)
    check_stack_shape(work, kind)


@pytest.mark.parametrize("kind", STACK_SHAPES)
@pytest.mark.alone
def test_stack_is_whole_in_a_static_program(work, kind):
    work.run(work.compile("unwind/stacks.c", flags="-O2 -g -pg -static"), kind)
    check_stack_shape(work, kind)


@pytest.mark.alone
def test_deeper_stack_keeps_its_innermost_frames_and_is_counted(work, program):
    work.run(program, 30000)
    report = work.report()
    assert report.data["samples"] / 2 < report.data["lost"]["truncated_stacks"]
    for stack in stacks_through(work, "busy"):
        assert stack[:2] == ["<truncated>", "descend"]
        assert stack.count("descend") > 10000


@pytest.mark.alone
def test_stacks_lead_out_of_the_vdso(work, program):
    work.run(program, "vdso")
    report = work.report()
    in_vdso = sum(row["self"] for row in report.data["functions"] if "vdso" in str(row["module"]))
    assert in_vdso > 0
    assert report.data["lost"]["truncated_stacks"] == 0
    assert report.arc("main", "read_clock", "seconds") >= in_vdso


@pytest.mark.full
@pytest.mark.parametrize("hooks", ["-pg", "-finstrument-functions"])
def test_samples_of_the_workloads_reach_the_first_frame(work, hooks):
    need("/usr/include/duktape.h")
    programs = [
        (work.compile(WORKLOADS / name, flags=f"-O2 {hooks} -pthread", libs="-lduktape"), size)
        for name, size in {"fib.c": 40, "pair.c": 20, "tree.cc": 80, "script.c": 20}.items()
    ]
    samples = cut = 0
    while samples < 2000:
        for program, size in programs:
            work.run(program, size, env={"ARCPROF_RATE": "1000"})
            data = work.report().data
            samples += data["samples"]
            cut += data["lost"]["truncated_stacks"]
    assert cut <= samples / 1000


@pytest.mark.full
@pytest.mark.alone
def test_callers_of_openblas_kernels(work):
    library = f"/usr/lib/{platform.machine()}-linux-gnu/openblas-serial/libopenblas.so.0"
    need(library)
    libs = f"{library} -Wl,-rpath,{os.path.dirname(library)}"
    work.run(work.compile("unwind/two_blas_callers.c", libs=libs))
    report = work.report()
    assert report.share("total", "<truncated>") < 0.02
    for caller, share in ("often", 0.75), ("seldom", 0.25):
        assert report.share("total", caller) == pytest.approx(share, abs=share_tolerance(report))
