"""The stubs of --count do what the instructions that they took did, and can be unwound."""

import platform

import pytest

pytestmark = [
    pytest.mark.runtime,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64"),
]

SHORT = ["identity", "clamp", "early_return", "forward", "bit_count", "pick", "widen", "halve"]
FLAGS = ["-O0", "-O2 -fcf-protection", "-Os"]


def plain(work, *sources, **options):
    return work.compile(*(f"runtime/{name}" for name in sources), link=False, **options)


@pytest.mark.parametrize("flags", FLAGS)
def test_short_functions_give_the_same_results(work, cc, flags):
    program = plain(work, "short_calls.c", "short_functions.c", cc=cc, flags=flags)
    assert work.launch("--count", program, 20000).stdout == work.run(program, 20000).stdout
    report = work.report()
    for caller in ("directly", "through_pointers"):
        assert {name: report.arc(caller, name) for name in SHORT} == dict.fromkeys(SHORT, 20000)


def test_hot_calls_into_a_counted_library_count_once(work, cc):
    library = plain(work, "short_functions.c", cc=cc, flags="-O2 -fPIC -shared", output="libs.so")
    program = plain(work, "short_calls.c", cc=cc, flags="-O2", libs=str(library))
    assert work.launch("--count=*", program, 20000).stdout == work.run(program, 20000).stdout
    report = work.report()
    assert {name: report.calls(name) for name in SHORT} == dict.fromkeys(SHORT, 40000)


@pytest.mark.parametrize("flags", FLAGS)
def test_the_programs_unwinder_passes_every_instruction_of_a_stub(work, flags):
    program = plain(work, "single_steps.c", "short_functions.c", flags=flags)
    assert work.run(program).stdout == "1 0\n"
    assert work.launch("--count", program).stdout == "1 0\n"
    assert work.report().calls("call_each") == 20004


@pytest.mark.parametrize("flags", ["", "-static-libgcc -static-libstdc++"])
def test_a_fault_in_a_moved_instruction_can_be_mended_or_thrown(work, flags):
    program = plain(work, "moved_faults.cc", cc="g++", flags=f"-O2 -fnon-call-exceptions {flags}")
    assert work.launch("--count", program).stdout == work.run(program).stdout == "180 240\n"
    report = work.report()
    assert (report.calls("load"), report.calls("load_or_catch")) == (18000, 6000)


@pytest.mark.alone
@pytest.mark.parametrize("flags", ["-O2", "-Os"])
def test_samples_in_a_stub_have_the_functions_own_stack(work, flags):
    program = plain(work, "short_calls.c", "short_functions.c", flags=flags)
    work.launch("--count", program, 4000000, env={"ARCPROF_RATE": "10000"})
    report = work.report()
    callers = {
        report.names.get(arc["caller"])
        for arc in report.data["arcs"]
        if arc["seconds"] and report.names[arc["callee"]] in SHORT
    }
    assert callers == {"directly", "through_pointers"}
    assert report.data["lost"]["truncated_stacks"] == 0
