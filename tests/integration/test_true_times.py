"""Times that a plain timer gets wrong: periodic work, the kernel's share, libc's own threads."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import LAUNCHER, PREFIX, Workspace
from ticks import ON_TICK, check_steps, header, keep_to_one_core, loader, refusing

pytestmark = pytest.mark.runtime


def need_events(work):
    filtered = "Seccomp:\t0" not in Path("/proc/self/status").read_text()
    if filtered or work.launch("--clock=page-faults", "--dir=probe", "true").stderr:
        pytest.skip("perf_event_open is forbidden here")


@pytest.mark.alone
@pytest.mark.parametrize(
    ("kind", "period_us", "env"),
    [("busy", 4000, {}), ("sleeping", 4000, {}), ("busy", 1000, {"ARCPROF_RATE": "1000"})],
)
def test_samples_do_not_keep_step(work, kind, period_us, env):
    need_events(work)
    program = work.compile("clock/periodic.c")
    check_steps(work, work.run(program, kind, period_us, 900000 // period_us, env=env))
    assert ON_TICK not in header(work)


@pytest.mark.alone
def test_the_header_says_where_they_may(work):
    container, program = refusing(work), work.compile("clock/periodic.c", loader(work))
    work.run(container, program, "sleeping", 3000, 100)
    assert ON_TICK in header(work) and "error margin unknown" in header(work)
    wall = {"ARCPROF_CLOCK": "wall"}
    check_steps(work, work.run(container, program, "busy", 4000, 150, env=wall))
    assert ON_TICK not in header(work)


@pytest.mark.alone
def test_a_handler_that_is_due_at_the_same_tick_gets_no_time(work):
    source = """
        #include <signal.h>
        #include "cases/spin.h"
        static volatile sig_atomic_t ticks;
        KEEP void on_tick(int signal) { ticks++; }
        KEEP void busy(void) { SPIN_MS(250); }
        int main(void) {
            timer_t timer;
            struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
            event._sigev_un._tid = gettid();
            signal(SIGUSR1, on_tick);
            timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
            timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, 0);
            busy();
            return ticks == 0;
        }
    """
    flags = "-O2 -D_GNU_SOURCE -include unistd.h"
    work.launch(refusing(work), work.compile(work.write("own.c", source), flags=flags, link=False))
    assert work.report().share("self", "busy") > 0.85


def check_kernel_shares(report):
    assert report.sum("self_kernel", "computing") <= 0.1 * report.sum("self", "computing")
    assert report.sum("self_kernel", "faulting") > 0.5 * report.sum("self", "faulting")
    assert report.sum("total_kernel", "calling") > 0.9 * report.sum("total", "calling")
    assert report.arc("calling", "read", "self") > 0.9 * report.sum("total", "calling")
    assert report.share("total", "calling") == pytest.approx(1 / 3, abs=0.1)


@pytest.mark.alone
@pytest.mark.parametrize("rate", ["100", "2000"])
def test_time_in_the_kernel_at_any_rate(work, rate):
    work.run(work.compile("clock/in_kernel.c"), env={"ARCPROF_RATE": rate})
    report = work.report()
    check_kernel_shares(report)
    percent = 100 * report.data["kernel"] / report.data["seconds"]
    assert f"In the kernel: {percent:.1f}%" in header(work)
    work.gprof_report("--save=saved")
    assert work.report("saved").data["kernel"] == pytest.approx(report.data["kernel"])


@pytest.mark.alone
@pytest.mark.parametrize("refused", [False, True])
def test_time_in_the_kernel_needs_no_privilege(refused):
    with tempfile.TemporaryDirectory() as directory:
        work = Workspace(Path(directory))
        work.path.chmod(0o777)
        shutil.copy(PREFIX / "lib/libarcprof.so.1", work.path)
        words = [*([refusing(work)] if refused else []), work.compile("clock/in_kernel.c")]
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        work.run(*words, env={"LD_LIBRARY_PATH": directory}, **nobody)
        check_kernel_shares(work.report())


@pytest.mark.parametrize("strip", ["", "-s"])
def test_a_call_keeps_the_time_of_glibcs_helpers_for_cancellation(work, strip):
    """The library is laid out as glibc is from 2.41."""
    library = """
        #include "cases/spin.h"
        static KEEP void __syscall_cancel_arch(void) { SPIN_UNTIL_SAMPLED(); }
        static KEEP void __internal_syscall_cancel(void) {
            __syscall_cancel_arch();
            NO_TAIL_CALL();
        }
        static KEEP void __syscall_cancel(void) { __internal_syscall_cancel(); NO_TAIL_CALL(); }
        void read(void) { __syscall_cancel(); NO_TAIL_CALL(); }
        void pwrite(void) { __internal_syscall_cancel(); NO_TAIL_CALL(); }
    """
    source = """
        #include <dlfcn.h>
        int main(void) {
            void *libc = dlopen("./libc.so.99", RTLD_NOW);
            for (int i = 0; i < 4; i++)
                ((void (*)(void))dlsym(libc, i % 2 ? "read" : "pwrite"))();
        }
    """
    flags = f"-O2 -shared -fPIC {strip}"
    work.compile(work.write("libc.c", library), flags=flags, link=False, output="libc.so.99")
    work.run(work.compile(work.write("prog.c", source)))
    report = work.report()
    for name in ("read", "pwrite"):
        assert report.sum("self", name) == report.sum("total", name) > 0


@pytest.mark.alone
def test_the_header_says_that_much_kernel_time_was_sampled_on_the_tick(work):
    need_events(work)
    source = """
        #include <fcntl.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            static char buffer[1 << 18];
            const int fd = open("/dev/urandom", O_RDONLY);
            while (clock() < CLOCKS_PER_SEC * 8 / 10 && read(fd, buffer, sizeof buffer) > 0) {}
        }
    """
    work.launch(work.compile(work.write("random.c", source), flags="-O2", link=False))
    assert "Time in the kernel is sampled on its tick" in header(work)


def test_the_kernels_share_is_null_where_it_is_unknown(work):
    program = work.compile("clock/periodic.c")
    work.run(program, "busy", 1000, 20, env={"ARCPROF_CLOCK": "wall"})
    assert work.report().function("main")["self_kernel"] is None
    work.run(program, "busy", 1000, 20)
    assert work.report().function("first")["self_kernel"] is not None
    (work / "arcprof.data").rename(work / "elsewhere")
    assert work.report(program, "gmon.out").function("first")["self_kernel"] is None


@pytest.mark.alone
def test_threads_that_libc_starts_are_sampled(work):
    work.launch(work.compile("clock/notified.c", flags="-O2", link=False))
    report = work.report()
    runs = {"on_timer": 1, "on_message": 1, "on_read": 2, "on_list": 1, "on_address": 1}
    for name, count in runs.items():
        assert report.sum("total", name) == pytest.approx(0.06 * count, rel=0.4), name
    assert report.data["lost"]["truncated_stacks"] == 0


@pytest.mark.parametrize(("locked_kb", "rings"), [(512, 8), (128, 2)])
def test_events_show_no_descriptor_and_leave_locked_memory(work, locked_kb, rings):
    need_events(work)
    if os.sysconf("SC_PAGESIZE") != 4096:
        pytest.skip("is written for x86-64")
    done = work.launch(
        work.compile("clock/unseen.c", loader(work), flags="-O2", link=False), locked_kb
    )
    while_working, afterwards = map(int, done.stdout.split())
    assert 0 < while_working <= rings and afterwards <= 1
    assert rings == 8 or ON_TICK in header(work)


@pytest.mark.alone
def test_a_thread_that_switches_all_the_time_goes_back_to_the_tick(work):
    need_events(work)
    source = """
        #include <sys/wait.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            int there[2], back[2];
            char byte;
            pipe(there), pipe(back);
            if (fork() == 0) {
                close(there[1]);
                while (read(there[0], &byte, 1) == 1) write(back[1], "", 1);
                return 0;
            }
            while (clock() < CLOCKS_PER_SEC / 4)
                for (int i = 0; i < 10000; i++) write(there[1], "", 1), read(back[0], &byte, 1);
            close(there[1]);
            wait(NULL);
        }
    """
    program = work.compile(work.write("switching.c", source), flags="-O2 -w", link=False)
    work.launch(program, preexec_fn=keep_to_one_core)
    assert ON_TICK in header(work)


@pytest.mark.parametrize(("threads", "on_tick"), [(3, False), (40, True)])
def test_the_header_says_when_short_threads_stayed_on_the_tick(work, threads, on_tick):
    need_events(work)
    source = """
        #include <pthread.h>
        #include <stdlib.h>
        #include "cases/spin.h"
        static void *step(void *unused) { SPIN_MS(12); return unused; }
        int main(int argc, char **argv) {
            for (int left = atoi(argv[1]); left > 0; left--) {
                pthread_t thread;
                pthread_create(&thread, NULL, step, NULL);
                pthread_join(thread, NULL);
            }
        }
    """
    work.launch(work.compile(work.write("steps.c", source), flags="-O2", link=False), threads)
    assert (f"{ON_TICK} where" in header(work)) == on_tick


@pytest.mark.alone
def test_a_brief_process_has_no_margin(work):
    work.run(work.compile("clock/periodic.c"), "busy", 4000, 7)
    assert f"{ON_TICK} since no thread" in header(work) and "error margin unknown" in header(work)


@pytest.mark.alone
def test_sampling_goes_on_when_the_program_switches_events_off(work):
    need_events(work)
    source = """
        #include <sys/prctl.h>
        #include "cases/spin.h"
        KEEP void after(void) { SPIN_MS(150); }
        int main(void) { SPIN_MS(70); prctl(PR_TASK_PERF_EVENTS_DISABLE); after(); NO_TAIL_CALL(); }
    """
    work.launch(work.compile(work.write("off.c", source), flags="-O2", link=False))
    assert work.report().function("after")["total"] == pytest.approx(0.15, rel=0.3)
    assert ON_TICK in header(work)


def test_a_short_process_sets_up_no_event(work):
    assert "[perf_event]" not in work.launch("cat", "/proc/self/maps").stdout


@pytest.mark.parametrize("way", ["prctl", "seccomp", "raw"])
def test_a_filter_that_comes_after_the_start_is_not_tried(work, way):
    work.launch(work.compile("clock/late_filter.c", flags="-O2", link=False), way)
    assert work.report().sum("self", "work") > 0


@pytest.mark.alone
def test_a_tick_on_the_way_into_a_wait_does_not_swallow_its_interruption(work):
    program = work.compile("clock/late_tick.c", loader(work), flags="-O2 -D_GNU_SOURCE", link=False)
    assert work.run(refusing(work), LAUNCHER, program).stdout == "0\n"
