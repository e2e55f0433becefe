"""Sampling off the tick without perf events: true shares where that is safe, and no harm."""

import re
import socket
import struct
from pathlib import Path

import pytest

from harness import LAUNCHER, need
from ticks import ON_TICK, check_steps, header, keep_to_one_core, refusing

pytestmark = pytest.mark.runtime


@pytest.fixture
def contained(work):
    """Launches a program with perf_event_open refused."""
    types = {line.split()[2] for line in Path("/proc/self/mounts").read_text().splitlines()}
    types -= {"fusectl", "fuse.gvfsd-fuse", "fuse.portal", "fuse.lxcfs"}
    if any(re.match("fuse|cifs|smb|9p|ceph|lustre|vboxsf", name) for name in types):
        pytest.skip("a file system that signals can interrupt is mounted here")
    container = refusing(work)
    return lambda *words, **options: work.run(container, LAUNCHER, *words, **options)


def unwrapped(work, flags="", **options):
    return work.compile(
        "clock/unwrapped_wait.c", flags=f"-O2 -D_GNU_SOURCE {flags}", link=False, **options
    )


@pytest.mark.alone
@pytest.mark.parametrize(
    ("kind", "libs"), [("busy", ""), ("sleeping", "-Wl,--no-as-needed -lstdc++"), ("waiting", "")]
)
def test_samples_do_not_keep_step(work, contained, kind, libs):
    program = work.compile("clock/periodic.c", libs=libs)
    check_steps(work, contained(program, kind, 4000, 225))
    assert ON_TICK not in header(work)


@pytest.mark.alone
def test_wrapped_waits_run_to_their_end(work, contained):
    contained(work.compile("clock/paused_waits.c", flags="-O2 -D_GNU_SOURCE", link=False))
    assert ON_TICK not in header(work)


@pytest.mark.parametrize(
    "way", ["INSTRUCTION", "SYSCALL", "LOOKED_UP", "GENERATED", "OWN_SOCKET", "LONG_READ", "FILTER"]
)
def test_a_program_that_could_wait_unseen_stays_on_the_tick(work, contained, way):
    contained(unwrapped(work, f"-D{way}"))
    assert ON_TICK in header(work)


OPENMP = """
    #include <omp.h>
    #include "cases/spin.h"
    int main(int count, char **words) {
    #pragma omp parallel num_threads(2)
        { SPIN_UNTIL_SAMPLED(); SPIN_MS(120); }
    #ifdef OFFLOADING
        return count > 1 && omp_get_num_devices();
    #endif
    }
"""


@pytest.mark.alone
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp_programs_leave_the_tick(work, contained, compiler):
    source = work.write("team.c", OPENMP)
    contained(work.compile(source, cc=compiler, flags="-O2 -fopenmp", link=False))
    assert ON_TICK not in header(work)


@pytest.mark.parametrize(
    ("flags", "env"), [("-DOFFLOADING", {}), ("", {"OMP_TOOL_LIBRARIES": "absent.so"})]
)
def test_an_openmp_runtime_that_could_load_more_stays_on_the_tick(work, contained, flags, env):
    source = work.write("team.c", OPENMP)
    contained(work.compile(source, flags=f"-O2 -fopenmp {flags}", link=False), env=env)
    assert ON_TICK in header(work)


@pytest.mark.alone
def test_fortran_programs_leave_the_tick(work, contained):
    need("gfortran")
    source = """
        real(8) :: total = 0
        do i = 1, 12000000
            total = total + sin(real(i, 8))
        end do
        print *, total
        end
    """
    work.run("gfortran", "-O2", work.write("sum.f90", source), "-o", "sum")
    contained("./sum")
    assert work.report().data["samples"] > 0 and ON_TICK not in header(work)


@pytest.mark.alone
def test_threads_that_share_a_core_lose_no_time(work, contained):
    source = """
        #include <pthread.h>
        #include <time.h>
        static void *work(void *unused) {
            while (clock() < CLOCKS_PER_SEC * 8 / 10)
                for (long i = 0; i < 40000000; i++) __asm__ volatile("");
            return unused;
        }
        int main(void) {
            pthread_t threads[3];
            for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, NULL);
            for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
        }
    """
    program = work.compile(work.write("crowd.c", source), flags="-O2", link=False)
    contained(program, preexec_fn=keep_to_one_core)
    assert work.report().share("self", "work") > 0.85 and ON_TICK not in header(work)


def test_libraries_are_looked_through_too(work, contained):
    library = unwrapped(work, "-DINSTRUCTION -Dmain=run -shared -fPIC", output="librun.so")
    source = work.write("user.c", "int run(void); int main(void) { run(); }")
    contained(work.compile(source, flags="-O2", libs=str(library), link=False))


def test_stdio_on_an_inherited_socket_reaches_its_time_out(work, contained):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 0, 20000))
        contained(unwrapped(work, "-DINHERITED_SOCKET"), stdin=theirs)


def test_a_sleeping_thread_is_left_asleep(work, contained):
    contained(unwrapped(work, "-DJOIN"))


@pytest.mark.alone
def test_the_timer_comes_back_after_a_long_wait(work, contained):
    source = """
        #include <stdlib.h>
        #include "cases/spin.h"
        KEEP void after(void) { SPIN_MS(250); }
        int main(void) {
            SPIN_UNTIL_SAMPLED();
            SPIN_MS(50);
            system("sleep 0.1");
            SPIN_UNTIL_SAMPLED();
            after();
            NO_TAIL_CALL();
        }
    """
    contained(work.compile(work.write("long.c", source), flags="-O2 -w", link=False))
    assert work.report().function("after")["total"] == pytest.approx(0.25, rel=0.3)
    assert ON_TICK not in header(work)


@pytest.mark.parametrize("handler", ["early", "late", "threads"])
def test_a_signal_of_the_programs_still_ends_a_restarted_wait(work, contained, handler):
    contained(unwrapped(work, f"-Wl,-z,now '-DINTERRUPTED=\"{handler}\"'"))


def test_a_file_system_that_signals_interrupt_keeps_samples_on_the_tick(work):
    (work / "mounted").mkdir()
    options = "fd=3,rootmode=40000,user_id=0,group_id=0"
    script = f'mount -i -t fuse -o {options} none mounted 3<>/dev/fuse || exit 77; exec "$@"'
    inside = ["unshare", "--mount", "sh", "-c", script, "sh"]
    if work.run(*inside, "true", status=None).returncode != 0:
        pytest.skip("cannot mount here")
    work.run(*inside, refusing(work), LAUNCHER, unwrapped(work))
    assert ON_TICK in header(work)


@pytest.mark.alone
def test_the_bytes_of_a_system_call_inside_a_constant_are_none(work, contained):
    source = """
        #include "cases/spin.h"
        volatile long sink;
        int main(void) { sink = 0x80cd050f; SPIN_MS(100); }
    """
    contained(work.compile(work.write("constant.c", source), flags="-O2", link=False))
    assert ON_TICK not in header(work)


def test_a_thread_with_many_fast_calls_goes_back_to_the_tick(work, contained):
    source = """
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            while (clock() < CLOCKS_PER_SEC / 4)
                for (int i = 0; i < 10000; i++) write(-1, "", 1);
        }
    """
    contained(work.compile(work.write("calls.c", source), flags="-O2 -w", link=False))
    assert ON_TICK in header(work)
