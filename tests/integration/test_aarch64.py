"""The runtime for aarch64, cross-compiled and run under qemu-user, and read natively."""

import pytest

import cases
from emulation import CLANG, GCC, PROTECTED, QEMU, SYSROOT, build_runtime, link_flags
from harness import need
from timed_reports import function_times
from unwinder import (
    SPECIAL_STACKS,
    STACK_SHAPES,
    build_unwinder,
    check_stack_shape,
    unwinder_flags,
)

pytestmark = [pytest.mark.runtime, pytest.mark.full]

COMPILERS = [GCC, f"{GCC} {PROTECTED}", CLANG, f"{CLANG} {PROTECTED}"]

FOR_EVERY_COMPILER = {"arg_registers", "callers", "inlined", "plugin", "start_and_end", "tail_call"}
LEFT_OUT = {
    "launched_library",  # qemu-user cannot exec a foreign program
    "raw_forks",  # it refuses this use of clone
    "shared_clone",  # likewise
    "thread_churn",  # it grows with each thread by itself
}
# Emulated calls, and the emulator's start, are so slow that they take a share of the time.
COUNTS_ONLY = {"foreign_sigprof", "green_threads", "threads"}


@pytest.fixture(scope="module")
def libdir():
    return build_runtime()


@pytest.mark.parametrize(
    ("case", "compiler"),
    [
        pytest.param(case, compiler, id=f"{case.stem}-{compiler}", marks=cases.marks(case))
        for number, case in enumerate(cases.CASES)
        for compiler in COMPILERS
        if case.stem not in LEFT_OUT
        if case.stem in FOR_EVERY_COMPILER or compiler == COMPILERS[number % len(COMPILERS)]
    ],
)
def test_case(work, libdir, case, compiler):
    cases.build(work, case, compiler, link_flags(libdir))
    cases.run(work, case, emulator=QEMU)
    report = work.report(f"--sysroot={SYSROOT}")
    # The emulator's start is unsampled, and it makes counting slow. The shares leave both out.
    has_shares = bool({"self", "total"} & dict(cases.directives(case)).keys())
    shares = has_shares and case.stem not in COUNTS_ONLY
    whole = 1 - sum(report.share("self", name) for name in ("<unsampled>", "<profiler>"))
    assert not shares or whole > 0.5
    cases.check_answers(case, report, shares, whole)


@pytest.mark.parametrize("kind", STACK_SHAPES)
@pytest.mark.parametrize("compiler", [f"{GCC} {PROTECTED} -static", f"{CLANG} {PROTECTED}"])
@pytest.mark.alone
def test_stack_is_whole(work, libdir, compiler, kind):
    libs = " ".join(link_flags(libdir))
    work.run(*QEMU, work.compile("unwind/stacks.c", cc=compiler, libs=libs, link=False), kind)
    check_stack_shape(work, kind)


@pytest.fixture(scope="module")
def unwinder(module_work):
    need(GCC, QEMU[0], f"{SYSROOT}/include/stdio.h")
    return build_unwinder(module_work, GCC, "aarch64")


@pytest.mark.parametrize("compiler", [GCC, CLANG])
@pytest.mark.parametrize(
    "flags",
    [
        "-fomit-frame-pointer",
        "-mbranch-protection=pac-ret+leaf+b-key",
        f"{PROTECTED} -fno-asynchronous-unwind-tables -fno-unwind-tables",
    ],
)
def test_unwinder_alone(work, unwinder, compiler, flags):
    flags = f"{unwinder_flags('aarch64')} -O2 {flags}"
    program = work.compile(
        "unwind/special_stacks.c", unwinder, flags=flags, cc=compiler, link=False
    )
    done = work.run(*QEMU, program)
    assert done.stdout == SPECIAL_STACKS, done.stderr[:2000]


def test_unwinder_in_the_lazy_resolver(work, unwinder):
    """With LD_BIND_NOT, every call into libc goes through it."""
    flags = f"{unwinder_flags('aarch64')} -O2 -fomit-frame-pointer"
    program = work.compile("unwind/special_stacks.c", unwinder, flags=flags, cc=CLANG, link=False)
    done = work.run(*QEMU, "-E", "LD_BIND_NOT=1", program)
    assert done.stdout == SPECIAL_STACKS, done.stderr[:2000]


def test_branch_protection_survives_linking_with_the_runtime(work, libdir):
    notes = work.run("readelf", "--notes", libdir / "libarcprof.a").stdout
    assert "BTI, PAC" in notes


@pytest.mark.parametrize("mode", ["time", "trace"])
def test_calls_are_timed_and_traced(work, libdir, mode):
    """The entry hook is in C here, and in assembly on x86-64."""
    source = work.write(
        "calls.c", "void leaf(void) {} int main(void) { for (int i = 0; i < 100; i++) leaf(); }"
    )
    libs = " ".join(link_flags(libdir))
    program = work.compile(source, flags="-finstrument-functions", cc=GCC, libs=libs, link=False)
    work.run(*QEMU, program, env={"ARCPROF_MODE": mode})
    report = work.report()
    assert report.arc("main", "leaf") == 100
    if mode == "time":
        assert function_times(report)["leaf"]["calls"] == 100
    else:
        assert "leaf x 100" in work.gprof_report("--call-sequence").stdout
