"""Which modules --count and -pg have patched, from when on, and what the recording says of it."""

import re
import signal
import struct
from collections import namedtuple

import pytest

import cases
from harness import LAUNCHER, PREFIX, SOURCE, need

pytestmark = pytest.mark.runtime
full = pytest.mark.full

PLAIN = "-O2 -g -pthread"
ARCHIVE = str(PREFIX / "lib/libarcprof.a")
LOADER = "/lib64/ld-linux-x86-64.so.2"
MODULE, COUNTED = 2, 15
FORMAT = (SOURCE / "runtime/format_counted.h").read_text()
REASONS = re.findall(r"^    FORMAT_REASON_(\w+)", FORMAT, re.M)

Note = namedtuple("Note", "module functions library_calls")


def notes(*recordings):
    """Each FORMAT_COUNTED chunk: its module's base name, and the two reasons."""
    found = []
    for path in recordings:
        data, offset, names = path.read_bytes(), 0, {}
        while offset < len(data):
            size, _, kind, _, module = struct.unpack_from("5I", data, offset)
            if data.startswith(b"ARCPROF\n", offset):
                size = 256
            elif kind == MODULE:
                names[module] = data[offset + 104 :].split(b"\0", 1)[0].split(b"/")[-1].decode()
            elif kind == COUNTED:
                reasons = struct.unpack_from("2I", data, offset + 36)
                found.append(Note(names[module], *(REASONS[reason] for reason in reasons)))
            offset += size or 64
    return found


def reasons(work):
    """Why the functions of each module with a note were not patched, in the whole run."""
    return {note.module: note.functions for note in notes(*work.recordings())}


def library(work, source, name, flags=""):
    flags = f"{PLAIN} -fPIC -shared -DLIBRARY {flags}"
    return work.compile(source, flags=flags, link=False, output=name)


def build_host(work, plugin_flags="", host_flags="", libs=""):
    library(work, "loads/plugin.c", "libstep.so", plugin_flags)
    library(work, "loads/plugin.c", "libbroken.so", f"{plugin_flags} -DBROKEN")
    return work.compile("loads/host.c", flags=f"{PLAIN} {host_flags}", link=False, libs=libs)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=full)])
@pytest.mark.parametrize("case", cases.CALL_CASES, ids=lambda case: case.stem)
def test_case(work, case, compiler):
    cases.build(work, case, compiler)
    cases.run(work, case)
    report = work.report()
    for function in report.data["functions"]:
        if function["source_name"] == "strlen":  # libc chose a variant for this processor
            report.names[function["id"]] = "strlen"
    cases.check_answers(case, report)


@pytest.mark.parametrize(
    "name",
    [
        "raw_forks.c",
        "early_exits.cc",
        "own_allocator.c",
        pytest.param("signal_calls.c", marks=full),
        pytest.param("exec_timer.c", marks=full),
    ],
)
def test_the_cases_for_pg_have_the_same_counts_without_it(work, name):
    case = cases.DIRECTORY / name
    # With main last, no function of one byte ends the section, where it would have no padding.
    compiler = "gcc -fno-reorder-functions" if name == "raw_forks.c" else "gcc"
    cases.build(work, case, compiler, without="-pg")
    cases.run(work, case, env={"ARCPROF_COUNT": "1"})
    cases.check_answers(case, work.report(), shares=False)


@pytest.mark.alone
def test_an_installed_program(work):
    work.write("lines", "".join(f"{n}\n"[-2::-1] + "\n" for n in range(400000)))
    assert work.launch("--count", "sort", "lines").stdout == work.run("sort", "lines").stdout
    own = [f for f in work.report().data["functions"] if f["module"] == "sort" and f["self"]]
    assert sum(f["self"] for f in own if f["calls"]) >= 0.9 * sum(f["self"] for f in own) > 0


@pytest.mark.parametrize("way", ["launched", "linked", "copies", "through the loader"])
def test_calls_before_the_programs_constructors(work, way):
    early = library(work, "loads/early.c", "libearly.so")
    flags = f"{PLAIN} -rdynamic {'-DCOPIES' if way == 'copies' else ''}"
    program = work.compile("loads/early.c", flags=flags, link=way == "linked", libs=str(early))
    before = {"linked": [], "through the loader": [LAUNCHER, LOADER]}.get(way, [LAUNCHER])
    done = work.run(*before, program, env={"ARCPROF_COUNT": "1,libearly.so"})
    assert (done.stdout, done.stderr) == ("0 1\n", "")
    report = work.report()
    callers = ("before_all", "in_thread", "prepare")
    assert [report.arc(caller, "in_program") for caller in callers] == [300, 20, 1]
    assert report.calls("before_all") == report.calls("prepare") == report.calls("main") == 1
    assert report.data["lost"]["calls"] == 0


def test_names(work):
    real = library(work, "loads/first_call.c", "libreal.so.1.2", "-Wl,-soname,libso.so.1")
    (work / "libloaded.so").symlink_to("libbetween.so")
    (work / "libbetween.so").symlink_to(real)
    work.write(
        "prog.c", '#include <dlfcn.h>\nint main(void) { return !dlopen("./libloaded.so", 2); }'
    )
    (work / "link").symlink_to(work.compile("prog.c", flags=PLAIN, link=False))
    both = {"prog", real.name}
    for items, chosen in {
        "1": {"prog"},
        "link": {"prog"},
        "./prog": {"prog"},
        "libloaded.so": {real.name},
        "libso.so.1": {real.name},
        "libreal.so.1.2": {real.name},
        " prog , ,\tlibre*\r\n": both,
        "[o-q]r?g,lib[!a-k]o*d.*o": both,
    }.items():
        done = work.launch(f"--count={items}", "./link")
        assert (reasons(work), done.stderr) == (dict.fromkeys(chosen, "NONE"), ""), items
        for path in work.recordings():
            path.unlink()
    done = work.launch("--count=libreal,pro,[!p]rog,1,*.2", "./link")
    assert re.findall(r"no module called '(.*)'", done.stderr) == ["libreal", "pro", "[!p]rog"]


def test_the_options_of_the_launcher(work):
    show = ("sh", "-c", "echo $ARCPROF_COUNT $ARCPROF_CLOCK")
    assert work.launch("--co", "--c", "wall", *show).stdout == "1 wall\n"
    assert "the list is empty" in work.launch("--count= ,", *show, status=125).stderr


def test_a_static_program_is_named(work):
    work.write("prog.c", "int main(void) { return 0; }")
    done = work.launch("--count", work.compile("prog.c", flags="-static", link=False))
    assert "neither counted nor sampled" in done.stderr


def test_a_script_is_not_warned_of_what_its_child_loads_and_idle_children_leave_no_file(work):
    work.write("prog.c", "int main(void) { return 0; }")
    work.write("unused.c", "void unused(void) {}")
    unused = library(work, "unused.c", "libunused.so")
    work.compile("prog.c", flags=PLAIN, link=False, libs=f"-Wl,--no-as-needed {unused}")
    script = "for i in 1 2 3 4 5 6 7 8 9 10; do ./prog; done; true"
    assert work.launch("--count=libunused.so,absent", "sh", "-c", script).stderr == ""
    assert reasons(work) == {"libunused.so": "NONE"}
    # A child keeps its file if it took a sample, which is unlikely for each.
    assert Note("libunused.so", "NONE", "NONE") in notes(*work.path.glob("arcprof.data/idle.*"))
    report = work.gprof_report("-b").stdout
    assert re.findall(r"Not counted: (.*), as no such module", report) == ["absent"]


def test_the_commands_of_a_script_leave_no_gmon_out(work):
    work.launch("--count", "sh", "-ec", "mkdir empty; (cd empty; ls); rmdir empty")
    assert len(work.recordings()) >= 4 and not list(work.path.glob("gmon.out.*"))


def test_a_plugin_from_its_constructor_on_and_after_reloading(work):
    host = build_host(work)
    done = work.launch("--count=host,libstep.so,libbroken.so", host, 1, 30, 100)
    assert (done.stdout, done.stderr) == ("ok\n", "")
    report = work.report()
    assert report.arc("use", "step") == report.arc("step", "getppid") == 31 * 100
    assert report.calls("inner") == 31 * (5 + 10 * 100 + 1)
    each_once = [Note(name, "NONE", "NONE") for name in ("host", "libbroken.so", "libstep.so")]
    assert [notes(path) for path in work.recordings()] == [each_once, each_once]


def test_a_name_that_has_matched_chooses_a_later_namesake_too(work):
    (work / "plugins").mkdir()
    linked = library(work, "loads/plugin.c", "libstep.so")
    library(work, "loads/plugin.c", "plugins/libstep.so")
    work.write(
        "prog.c",
        """#include <dlfcn.h>
        void step(void);
        int main(void) {
            step();
            ((void (*)(void))dlsym(dlopen("plugins/libstep.so", RTLD_NOW), "step"))();
        }""",
    )
    program = work.compile("prog.c", flags=PLAIN, link=False, libs=str(linked))
    work.launch("--count=libstep.so", program)
    assert sum(row["calls"] for row in work.report().functions("step")) == 2


@pytest.mark.parametrize("route", ["--count", "-pg", "both"])
def test_threads_that_load_and_unload_one_plugin(work, route):
    host = build_host(work, "" if route == "--count" else "-pg")
    count = [] if route == "-pg" else ["--count=libstep.so,libbroken.so"]
    assert work.launch(*count, host, 4, 40, 60).stdout == "ok\n"
    report = work.report()
    steps = (4 * 40 + 1) * 60
    assert report.calls("step") == report.arc("step", "getppid") == steps
    assert report.arc("step", "inner") == 10 * steps


def test_library_calls_with_the_static_library(work):
    host = build_host(work, "-pg", "-pg", libs=ARCHIVE)
    assert work.run(host, 1, 3, 10, env={"ARCPROF_COUNT": "1"}).stdout == "ok\n"
    report = work.report("arcprof.data")
    assert report.arc("step", "getppid") == 4 * 10
    assert report.arc("reload", "dlclose") == 3
    assert report.data["lost"]["calls"] == 0
    assert "ARCHIVE" in {note.functions for note in notes(*work.recordings())}


def test_threads_wait_for_the_first_call_to_patch(work):
    entered = library(work, "loads/first_call.c", "libentered.so", "-pg")
    program = work.compile("loads/first_call.c", flags=PLAIN, libs=str(entered))
    for _ in range(10):
        work.run(program)
    assert work.report("--all").arc("enter", "getppid") == 10 * 8


@pytest.mark.parametrize("route", ["--count", "-pg"])
def test_pauses_phases_live_reading_and_kill(work, route):
    flags, options = (f"{PLAIN} -pg", []) if route == "-pg" else (PLAIN, [route])
    program = work.compile("loads/phased.c", flags=flags, link=False)

    def check():
        for phase, calls in (("one", 5000), ("two", 70)):
            report = work.report(f"--phase={phase}", "arcprof.data")
            assert report.calls("leaf") == report.arc("leaf", "getppid") == calls
        assert work.report("arcprof.data").calls("leaf") == 5070

    with work.start(LAUNCHER, "--paused", *options, program) as child:
        assert child.stdout.readline() == "ready\n"
        check()
        child.kill()
        assert child.wait() == -signal.SIGKILL
    check()


@pytest.mark.parametrize(
    "reason", ["NO_PATCH", "REFUSED", "DEBUGGER", pytest.param("VALGRIND", marks=full)]
)
def test_where_nothing_is_patched_the_hooks_still_count(work, reason):
    host = build_host(
        work,
        "-pg",
        libs=f"{PREFIX}/lib/libarcprof.so.1 -Wl,-rpath,{PREFIX}/lib",
        host_flags="-Wl,--no-as-needed",
    )
    if reason == "REFUSED":
        before = [work.compile("loads/no_new_code.c", flags="", link=False)]
        if work.run(*before, "true", status=None).returncode == 77:
            pytest.skip("this kernel has no PR_SET_MDWE")
    else:
        before = {
            "NO_PATCH": ["env", "ARCPROF_PATCH=0"],
            "DEBUGGER": ["gdb", "-nx", "-batch", "-ex", "run", "--args"],
            "VALGRIND": ["valgrind", "-q", "--tool=none"],
        }[reason]
        need(before[0])
    done = work.run(*before, host, 1, 2, 10, env={"ARCPROF_COUNT": "1,libstep.so"})
    assert "ok\n" in done.stdout and "arcprof:" not in done.stderr
    report = work.report("arcprof.data")
    assert report.arc("step", "inner") == 3 * 10 * 10
    (told,) = (line for line in report.data["header"] if line.startswith("Not counted"))
    assert "the functions and library calls of host and libstep.so" in told
    cause = {"NO_PATCH": "--no-patch", "REFUSED": "forbids"}.get(reason, reason)
    assert cause.lower() in told.lower()
    assert set(notes(*work.recordings())) >= {
        Note("host", reason, reason),
        Note("libstep.so", "NONE", reason),
    }


def test_a_filter_that_comes_later_leaves_only_the_plugin_alone(work):
    library(work, "loads/plugin.c", "libstep.so", "-Wl,-z,norelro")
    program = work.compile("loads/locked_down.c", flags=PLAIN, link=False)
    work.launch("--count=1,libstep.so", program)
    assert reasons(work) == {"locked_down": "NONE", "libstep.so": "REFUSED"}
    assert work.report().arc("main", "dlsym") == 5000


def test_modules_that_are_always_left_alone(work):
    library(work, "loads/plugin.c", "libstep.so")
    work.write(
        "prog.c",
        """#define _GNU_SOURCE
        #include <dlfcn.h>
        int main(void) {
            void *plugin = dlmopen(LM_ID_NEWLM, "./libstep.so", RTLD_NOW);
            ((void (*)(void))dlsym(plugin, "step"))();
            return dlclose(plugin) || dlmopen(LM_ID_NEWLM, "./absent.so", RTLD_NOW);
        }""",
    )
    work.launch("--count=*", work.compile("prog.c", flags=PLAIN, link=False))
    found = reasons(work)
    assert (found.pop("prog"), found.pop("libstep.so")) == ("NONE", "NAMESPACE")
    assert len(found) == 4 and set(found.values()) <= {"SYSTEM", "NAMESPACE"}, found


def test_a_runtime_that_comes_late_patches_nothing_that_runs(work):
    work.write(
        "prog.c", "#include <dlfcn.h>\nint main(int n, char **w) { return !dlopen(w[1], 2); }"
    )
    program = work.compile("prog.c", flags=PLAIN, link=False)
    work.run(program, PREFIX / "lib/libarcprof.so.1", env={"ARCPROF_COUNT": "1"})
    assert reasons(work) == {"prog": "RUNNING"}
