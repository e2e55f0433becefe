"""The programs in programs/cases, each an example of a kind of fault, and the soak."""

import pytest

import cases
from soak import soak

pytestmark = pytest.mark.runtime
full = pytest.mark.full


@pytest.mark.parametrize(
    "case", [pytest.param(case, id=case.stem, marks=cases.marks(case)) for case in cases.CASES]
)
@pytest.mark.parametrize(
    ("compiler", "patch"),
    [
        ("gcc", "1"),
        pytest.param("clang", "1", marks=full),
        pytest.param("gcc -mfentry", "1", marks=full),
        pytest.param("gcc", "0", marks=full),
    ],
)
def test_case(work, case, compiler, patch):
    cases.build(work, case, compiler)
    cases.run(work, case, env={"ARCPROF_PATCH": patch})
    cases.check_answers(case, work.report())


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -fcf-protection -Wl,-z,ibtplt",
        "gcc -fcf-protection -mfentry -fno-plt",
        "gcc -fstack-protector-all -fstack-clash-protection",
        "clang -fcf-protection",
        "clang -mfentry",
        "clang -mcmodel=large",
    ],
)
def test_hot_calls_through_other_prologues(work, compiler):
    case = cases.DIRECTORY / "hot_calls.c"
    cases.build(work, case, compiler)
    cases.run(work, case)
    cases.check_answers(case, work.report())


def test_calls_before_the_runtime_can_start_are_counted_as_lost(work):
    case = cases.DIRECTORY / "start_and_end.c"
    cases.build(work, case, "gcc")
    cases.run(work, case)
    assert work.report().data["lost"]["calls"] == 1  # the IFUNC resolver


@full
def test_soak(work):
    soak(work, rounds=25, seed=1)


@pytest.mark.parametrize("mode", ["count", "time", "trace"])
@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3"])
def test_callers_in_the_source(work, cc, level, mode):
    case = cases.DIRECTORY / "inlined_jumps.cc"
    work.compile(case, cc=cc, flags=f"{level} -finstrument-functions")
    cases.run(work, case, env={"ARCPROF_MODE": mode})
    cases.check_answers(case, work.report())


@full
@pytest.mark.parametrize("mode", ["count", "time", "trace"])
@pytest.mark.parametrize("name", ["raw_forks", "signal_calls", "thread_churn", "tiny_stack"])
def test_other_hooks_do_no_harm(work, name, mode):
    case = cases.DIRECTORY / f"{name}.c"
    work.compile(case, flags="-O2 -finstrument-functions -Wl,-z,now")
    cases.run(work, case, env={"ARCPROF_MODE": mode})
    cases.check_answers(case, work.report())
