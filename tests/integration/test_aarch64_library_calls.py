"""Calls into libraries on aarch64, under qemu-user."""

import signal

import pytest

from emulation import (
    CLANG,
    GCC,
    ONE_AT_A_TIME,
    PROTECTED,
    QEMU,
    SYSROOT,
    build_runtime,
    link_flags,
)

pytestmark = [pytest.mark.runtime, pytest.mark.full]

ARCS = {
    ("worker", "twice"): 2000,
    ("allocate", "malloc"): 300,
    ("allocate", "free"): 300,
    ("jump_back", "_setjmp"): 1,
    ("look_at_caller", "return_address"): 1,
    ("pass_registers", "take_registers"): 3,
}


@pytest.fixture(scope="module")
def libdir():
    return build_runtime()


@pytest.fixture(scope="module")
def library(module_work, libdir):
    sources = ["aarch64/library.c", "aarch64/registers.S"]
    flags = "-O2 -g -shared -fPIC -DLIBRARY"
    return module_work.compile(*sources, flags=flags, cc=GCC, link=False, output="libcalled.so")


def build_user(work, library, compiler, flags, libs):
    sources = ["aarch64/library_user.c", "aarch64/registers.S"]
    libs = " ".join(map(str, [library, *libs]))
    return work.compile(*sources, flags=f"-O2 -g -pg {flags}", cc=compiler, libs=libs, link=False)


def check_counts(work, *command):
    done = work.run(*command)
    assert (done.stdout, done.stderr) == ("ok\n", "")
    report = work.report(f"--sysroot={SYSROOT}")
    assert {arc: report.arc(*arc) for arc in ARCS} == ARCS
    return report


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        (GCC, f"-Wl,-z,now -fno-pie -no-pie {PROTECTED}"),
        (GCC, "-fuse-ld=gold -Wl,-z,lazy"),
        (CLANG, "-fuse-ld=lld -Wl,-z,lazy -fno-pie -no-pie"),
        (CLANG, f"-fuse-ld=lld -Wl,-z,now {PROTECTED}"),
        (CLANG, "-fuse-ld=mold"),
    ],
)
def test_each_linker_and_binding(work, libdir, library, compiler, flags):
    check_counts(work, *QEMU, build_user(work, library, compiler, flags, link_flags(libdir)))


def test_while_a_thread_is_in_the_plt(work, libdir, library):
    program = build_user(work, library, GCC, "", link_flags(libdir))
    check_counts(work, *QEMU, program, "with another thread")


@pytest.mark.parametrize(("dialect", "lookups"), [("desc", False), ("trad", True)])
def test_from_a_library_with_thread_local_variables(work, libdir, library, dialect, lookups):
    user = build_user(work, library, GCC, f"-shared -fPIC -mtls-dialect={dialect}", [])
    libs = " ".join([str(user), *link_flags(libdir)])
    program = work.compile(work.write("empty.c", ""), cc=GCC, libs=libs, link=False)
    report = check_counts(work, *QEMU, program)
    assert (report.arc("worker", "__tls_get_addr") > 0) == lookups


def header(work):
    return work.gprof_report(f"--sysroot={SYSROOT}", "--brief", "--flat-profile").stdout


def test_calls_past_the_plt_are_owned_up_to(work, libdir, library):
    """library_user.c calls 13 library functions, and gcc loads each one's address."""
    work.run(*QEMU, build_user(work, library, GCC, "-fno-plt", link_flags(libdir)))
    assert "some calls to 13 library functions" in header(work)


def test_count_only_samples_and_a_variant_convention_is_left_alone(work, libdir, library):
    program = build_user(work, library, GCC, "", link_flags(libdir))
    report = check_counts(work, *QEMU, "-E", "ARCPROF_COUNT=1", program)
    assert report.calls("with_vector_convention") == 0
    text = header(work)
    assert "only samples" in text
    assert "some calls to 1 library function " in text
    assert "Only some of the processes" not in text


def test_with_the_archive(work, libdir, library):
    check_counts(work, *QEMU, build_user(work, library, GCC, "", [libdir / "libarcprof.a"]))


@pytest.mark.parametrize(("compiler", "linker"), [(GCC, "bfd"), (CLANG, "lld")])
def test_a_plt_with_bti_and_authentication(work, libdir, library, compiler, linker):
    """glibc signs no slot, and its start files have no bti. So this runs only on a processor that
    has neither check."""
    flags = f"-fuse-ld={linker} -fno-pie -no-pie -Wl,-z,force-bti,-z,pac-plt"
    program = build_user(work, library, compiler, flags, link_flags(libdir))
    check_counts(work, *QEMU, "-cpu", "cortex-a72", program)


@pytest.mark.parametrize(("compiler", "linker"), [(GCC, "bfd"), (CLANG, "lld")])
def test_branch_targets_are_still_checked(work, libdir, compiler, linker):
    flags = f"-O2 -pg -fuse-ld={linker} {PROTECTED} -shared -fPIC -nostartfiles -DLIBRARY"
    guarded = work.compile("aarch64/guarded.c", flags=flags, cc=compiler, link=False, output="g.so")
    libs = " ".join([str(guarded), *link_flags(libdir)])
    program = work.compile("aarch64/guarded.c", cc=compiler, libs=libs, link=False)
    work.run(*QEMU, program)
    assert work.report(f"--sysroot={SYSROOT}").arc("in_library", "getppid") == 100
    work.run(*QEMU, program, "misbehave", status=-signal.SIGILL)


@pytest.mark.alone
def test_signals_at_every_instruction(work, libdir, library):
    libs = " ".join([str(library), *link_flags(libdir)])
    program = work.compile("aarch64/interrupted_calls.c", cc=GCC, libs=libs, link=False)
    calls = int(work.run(*QEMU, program, env=ONE_AT_A_TIME).stdout)
    report = work.report(f"--sysroot={SYSROOT}")
    assert report.arc("call", "twice") == report.calls("call") == calls
    assert report.sum("total", "handle") > 0
    below_loop = work.report(f"--sysroot={SYSROOT}", "--focus=loop")
    assert below_loop.sum("total", "handle") == report.sum("total", "handle")
