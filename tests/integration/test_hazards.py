"""Whatever happens to the program or its files, it goes on unharmed and its counts are kept."""

import os
import resource
import shutil
import signal
import tempfile

import pytest

from harness import LINK_FLAGS, need

pytestmark = pytest.mark.runtime
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

STATUS, CALLS, NOBODY = 7, 2000, 65534


@pytest.fixture(scope="module")
def hazards(module_work):
    return module_work.compile("runtime/hazards.c")


def endings(report):
    return [process["ended"] for process in report.data["processes"]]


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.mark.parametrize(
    ("how", "status", "ended"),
    [
        ("return", STATUS, "exit"),
        ("thread-exit", STATUS, "exit"),
        ("pthread_exit", 0, "exit"),
        ("_exit", STATUS, "exit"),
        ("exit_group", STATUS, "exit"),
        ("quick_exit", STATUS, "exit"),
        ("exec", STATUS, "exec"),
        ("failed-exec", -signal.SIGABRT, "abruptly"),
        ("abort", -signal.SIGABRT, "abruptly"),
        ("segv", -signal.SIGSEGV, "abruptly"),
        ("term", -signal.SIGTERM, "abruptly"),
        ("kill", -signal.SIGKILL, "abruptly"),
    ],
)
def test_every_ending_keeps_the_counts(work, hazards, how, status, ended):
    assert work.run(hazards, "none", how, status=status).stderr == ""
    report = work.report()
    assert (report.calls("step"), endings(report)) == (CALLS, [ended])


def test_a_running_process_can_be_read(work, hazards):
    with work.start(hazards, "wait") as running:
        running.stdout.readline()
        report = work.report()
        assert (report.calls("step"), endings(report)) == (CALLS // 2, ["running"])
        running.communicate("\n")
    assert (running.returncode, work.report().calls("step")) == (STATUS, CALLS)


def test_recording_deleted_in_mid_run(work, hazards):
    with work.start(hazards, "wait", stderr=-1) as running:
        running.stdout.readline()
        shutil.rmtree(work / "arcprof.data")
        _, warnings = running.communicate("\n")
    assert running.returncode == STATUS
    assert warnings.count("\n") == 1 and "arcprof.data" in warnings
    assert work.report().calls("step") == CALLS


@pytest.mark.parametrize("size", [0, 20000])
def test_file_size_limit(work, hazards, size):
    done = work.run(hazards, status=STATUS, preexec_fn=limit(resource.RLIMIT_FSIZE, size))
    assert done.stderr.count("\n") == 1 and "File too large" in done.stderr
    if size:
        assert work.report().calls("step") >= CALLS // 2
        assert "incomplete" in work.gprof_report("-b").stdout


def test_a_warning_goes_neither_into_the_programs_file_nor_down_a_closed_pipe(work, hazards):
    work.run(hazards, "stderr-reused", status=STATUS)
    assert (work / "own-data").read_text() == ""
    reader, writer = os.pipe()
    os.close(reader)
    options = {"stderr": writer, "env": {"ARCPROF_MODE": "unknown"}}
    with work.start(hazards, **options) as running:
        assert running.wait() == STATUS
    os.close(writer)


@as_root
@pytest.mark.parametrize(
    ("options", "cause"), [("size=1m", "100 MB"), ("ro", "Read-only")], ids=["full", "read-only"]
)
def test_disk_that_takes_nothing(work, hazards, options, cause):
    need("unshare", "mount")
    (work / "disk").mkdir()
    mount = f"mount -t tmpfs -o {options} none disk"
    if work.run("unshare", "-m", "sh", "-c", mount, status=None).returncode != 0:
        pytest.skip("cannot mount here")
    done = work.run("unshare", "-m", "sh", "-c", f"{mount} && cd disk && {hazards}", status=STATUS)
    assert done.stderr.count("\n") == 1 and cause in done.stderr


@as_root
def test_planted_links_are_not_followed(work, hazards):
    victim = work.write("elsewhere/victim", "precious")
    for name, target in (("arcprof.data", victim.parent), ("gmon.out", victim)):
        (work / name).symlink_to(target)
        os.lchown(work / name, NOBODY, NOBODY)
    assert "symbolic link" in work.run(hazards, status=STATUS).stderr
    assert list(victim.parent.iterdir()) == [victim] and victim.read_text() == "precious"


def test_the_users_own_link_is_followed(work, hazards):
    (work / "scratch").mkdir()
    (work / "arcprof.data").symlink_to("scratch")
    assert work.run(hazards, status=STATUS).stderr == ""
    assert work.report("scratch").calls("step") == CALLS


@as_root
@pytest.mark.parametrize(("hazard", "status"), [("worker", STATUS), ("chroot", -signal.SIGKILL)])
def test_killed_after_giving_up_the_file(work, hazards, hazard, status):
    (work / "jail").mkdir()
    assert work.run(hazards, hazard, "kill", status=status).stderr == ""
    assert work.report().calls("step") == CALLS


@as_root
def test_a_worker_forked_after_root_was_given_up(work, hazards):
    with tempfile.TemporaryDirectory(dir="/tmp") as reachable:
        os.chmod(reachable, 0o755)
        env = {"ARCPROF_DIR": reachable}
        work.run(hazards, "late-worker", "kill", status=STATUS, env=env, umask=0o022)
        assert work.report(env=env).calls("step") == CALLS


@as_root
def test_a_set_uid_program_records_nothing(work):
    program = work.compile("runtime/hazards.c", flags="-O2 -pg -static")
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o4755)
    work.path.chmod(0o777)
    work.run(program, status=STATUS)
    assert list(work.path.iterdir()) == [program]


def test_no_descriptor_to_spare(work, hazards):
    done = work.run(hazards, "no-descriptors", "kill", status=-signal.SIGKILL, umask=0o022)
    assert (done.stderr, work.report().calls("step")) == ("", CALLS)
    done = work.run(hazards, "no-descriptors", status=STATUS)
    assert done.stderr.count("\n") == 1 and "gmon.out" in done.stderr


def test_refused_timers_cost_only_samples(work, hazards):
    work.run(hazards, "no-timers", status=STATUS)
    assert work.report().calls("step") == CALLS
    assert "40 threads" in work.gprof_report("-b").stdout
    work.run(hazards, status=STATUS, preexec_fn=limit(resource.RLIMIT_SIGPENDING, 0))
    report = work.report()
    assert (report.calls("step"), report.data["samples"]) == (CALLS, 0)
    assert report.share("self", "<unsampled>") == pytest.approx(1)


@pytest.mark.parametrize("name", ["CLOCK", "MODE", "RATE", "PAUSED", "PATCH"])
def test_unknown_setting(work, hazards, name):
    done = work.run(hazards, status=STATUS, env={f"ARCPROF_{name}": "odd\x1b"})
    assert done.stderr.startswith(f"arcprof: ARCPROF_{name}=odd?") and done.stderr.count("\n") == 1
    assert work.report().calls("step") == CALLS


def test_runtime_linked_into_a_library_only(work):
    library = work.compile(
        "runtime/hazards.c", flags="-pg -fPIC -shared -Dmain=run", output="libr.so"
    )
    work.write("host.c", "int run(int, char **); int main(void) { return run(0, 0); }")
    host = work.compile("host.c", flags=LINK_FLAGS[1], libs=str(library), link=False)
    assert "arcprof host" in work.run(host, status=STATUS).stderr
    assert work.launch(host, status=STATUS).stderr == ""
    assert work.report().calls("step") == CALLS


def test_where_the_files_go(work, hazards):
    work.run(hazards, status=STATUS, env={"ARCPROF_DIR": "a b/é", "GMON_OUT_PREFIX": "own"})
    (recording,) = work.path.glob("a b/é/*.arcprof")
    pid = recording.name.split(".")[-3]
    assert {path.name for path in work.path.iterdir()} == {"a b", f"own.{pid}"}
    assert (recording.parent / ".gitignore").read_text() == "*\n"


@pytest.mark.full
@pytest.mark.parametrize("linked", [True, False], ids=["linked", "launched"])
@pytest.mark.parametrize(("compiler", "kind"), [("gcc", "thread"), ("clang", "memory")])
def test_other_sanitizers(work, compiler, kind, linked):
    source, cc = "runtime/sanitized.c", f"{compiler} -fsanitize={kind}"
    program = work.compile(source, cc=cc, link=linked)
    alone = work.compile(source, cc=cc, flags="", link=False, output="alone")
    if work.run(alone, status=None).returncode != 0:
        pytest.skip("this sanitizer does not run on this kernel")
    assert (work.run if linked else work.launch)(program).stderr == ""
    assert work.report().calls("step") == 40000


SCRIPTS = {
    "bash": "trap 'echo got' PROF; kill -PROF $$; for i in 1 2 3; do (echo $i) | sort & wait; done;"
    " i=0; while ((i < 30000)); do ((i++)); done; ls /proc/self/fd; grep Sig[BI] /proc/self/status;"
    " exit 3",
    "/usr/bin/python3": "import concurrent.futures as c, ctypes, faulthandler, signal, subprocess\n"
    "faulthandler.enable(); print(signal.getsignal(signal.SIGPROF), ctypes.CDLL(None).abs(-4))\n"
    "for pool in c.ThreadPoolExecutor, c.ProcessPoolExecutor:\n"
    "    with pool(2) as p: print(list(p.map(sum, [range(10**6)] * 4)))\n"
    "print(subprocess.check_output(['grep', 'Sig[BI]', '/proc/self/status'])); raise SystemExit(4)",
    "sh": "rm -rf r; git init -q r && cd r && seq 50000 >f && git add f && git write-tree &&"
    " git gc -q && git grep -c 7 && git show nothing",
}


@pytest.mark.parametrize("interpreter", SCRIPTS, ids=["bash", "python3", "git"])
@pytest.mark.alone
def test_real_programs_behave_as_they_do_alone(work, interpreter):
    need(interpreter, "git")
    command = (interpreter, "-c", SCRIPTS[interpreter])
    alone = work.run(*command, status=None)
    launched = work.launch(*command, status=alone.returncode)
    assert (launched.stdout, launched.stderr) == (alone.stdout, alone.stderr)
    assert alone.stdout and work.report().data["samples"] > 0
