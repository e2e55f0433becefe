"""Calls from counted code into shared libraries. Every count is known by construction."""

import re
import signal

import pytest

from harness import COMPILERS, LAUNCHER, LINKERS, PROGRAMS, need

pytestmark = pytest.mark.runtime

HERE = PROGRAMS / "library_calls"
HOT = 5000
NEARBY = "-L. -Wl,-rpath,$ORIGIN"
BINDINGS = {
    "lazy": "-Wl,-z,lazy",
    "now": "-Wl,-z,now",
    "no-plt": "-fno-plt",
    "no-pie": "-fno-pie -no-pie",
    "ibt": "-fcf-protection",
    "gaps": "-Wl,-z,max-page-size=0x200000",
}
IBT_PLT = {"bfd": "-Wl,-z,ibtplt", "lld": "-Wl,-z,force-ibt"}
QUICK = {
    ("gcc", "bfd", "lazy"),
    ("clang", "lld", "no-plt"),
    ("clang", "mold", "lazy"),
}
# The compilers differ only in the code for -fno-plt, so elsewhere they take turns.
BUILDS = [
    (compiler, linker, binding)
    for row, linker in enumerate(LINKERS)
    for column, binding in enumerate(BINDINGS)
    for compiler in (COMPILERS if binding == "no-plt" else [COMPILERS[(row + column) % 2]])
]
MATRIX = [pytest.param(*b, marks=[] if b in QUICK else [pytest.mark.full]) for b in BUILDS]


def library(work, source, output, flags="", libs=""):
    flags = f"-O2 -fPIC -shared {flags}"
    return work.compile(HERE / source, flags=flags, link=False, libs=libs, output=output)


@pytest.fixture(scope="module")
def plain(module_work):
    """What links a program with libplain.so, which has no hooks."""
    library(module_work, "plain.c", "libplain.so")
    return f"-L{module_work.path} -Wl,-rpath,{module_work.path} -lplain"


def module_of(report, name):
    return report.function(name)["module"].rsplit("/", 1)[-1]


def expect_kinds(report):
    expected = {
        ("early", "plain_next"): 1,
        ("loop", "plain_next"): 4 * 2 * HOT,
        ("allocate", "malloc"): HOT,
        ("allocate", "free"): HOT,
        ("arguments", "plain_sum"): HOT,
        ("arguments", "plain_mixed"): HOT,
        ("look_back", "plain_caller"): HOT,
        ("once", "chosen_version"): 1,
        ("main", "pthread_create"): 4,
        ("main", "pthread_join"): 4,
    }
    assert {arc: report.arc(*arc) for arc in expected} == expected
    assert report.calls("plain_twice_next") == HOT


@pytest.mark.parametrize(("compiler", "linker", "binding"), MATRIX)
def test_each_linker_and_binding(work, plain, compiler, linker, binding):
    need(f"ld.{linker}")
    flags = f"-O2 -pg -pthread -fuse-ld={linker} {BINDINGS[binding]}"
    if binding == "ibt":
        flags += " " + IBT_PLT.get(linker, "")
    work.launch(work.compile(HERE / "kinds.c", flags=flags, cc=compiler, link=False, libs=plain))
    report = work.report()
    expect_kinds(report)
    # The library's own calls are seen only where they are bound to the program's PLT entry.
    assert report.arc("plain_twice_next", "plain_next") == (2 * HOT if binding == "no-pie" else 0)
    assert report.function("plain_next")["calls_partial"]


@pytest.mark.parametrize("flags", ["", pytest.param("-fno-plt", marks=pytest.mark.full)])
def test_a_library_with_hooks_counts_once(work, flags):
    library(work, "plain.c", "libplain.so", f"-pg {flags}")
    work.run(work.compile(HERE / "kinds.c", flags=f"-O2 -pg {flags}", libs=f"{NEARBY} -lplain"))
    report = work.report()
    expect_kinds(report)
    assert report.arc("plain_twice_next", "plain_next") == 2 * HOT
    assert not report.function("plain_next")["calls_partial"]


def test_a_call_through_two_slots_counts_once(work, plain):
    """The program gives plain_next the address of its PLT entry, and the plugin is bound there."""
    library(work, "plugin.c", "libplugin.so", "-pg -fno-plt")
    work.write(
        "main.c",
        """int plain_next(int), plugin_work(int);
        int (*volatile taken)(int);
        int main(void) { taken = plain_next; return plugin_work(5000) != 10000; }""",
    )
    libs = f"{NEARBY} -lplugin {plain}"
    work.run(work.compile("main.c", flags="-O2 -pg -fno-pie -no-pie", libs=libs))
    report = work.report()
    assert report.arc("plugin_step", "plain_next") == HOT
    callees = {a["callee"] for a in report.data["arcs"] if a["calls"] and a["calls"] >= HOT}
    assert sorted(map(report.names.get, callees)) == ["__tls_get_addr", "plain_next", "plugin_step"]


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", ""),
        pytest.param("gcc", "-fno-plt", marks=pytest.mark.full),
        pytest.param("clang", "-fuse-ld=mold", marks=pytest.mark.full),
        pytest.param("clang", "-fno-plt", marks=pytest.mark.full),
    ],
)
def test_functions_that_do_not_simply_return(work, plain, compiler, flags):
    (work / "plugins").mkdir()
    library(work, "plugin.c", "plugins/plugin.so", f"-pg {flags}", plain)
    flags = f"-O2 -pg -rdynamic -U_FORTIFY_SOURCE -Wl,-rpath,$ORIGIN/plugins {flags}"
    work.launch(work.compile(HERE / "hazards.cc", flags=flags, cc=compiler, link=False))
    report = work.report()
    expected = {
        ("throwing", "std::__throw_out_of_range(char const*)"): 3000,
        ("jumping", "__sigsetjmp"): 3000,
        ("jumping", "longjmp"): 3000,  # glibc has one function under both names
        ("switching", "getcontext"): 1,
        ("switching", "setcontext"): 3000,
        ("borrowing", "vfork"): 3,
        ("forking", "fork"): 3,
        ("forking", "getppid"): 6,
        ("forking", "exit"): 3,
        ("looking_back", "backtrace"): 3000,
        ("opening", "dlopen"): 2,
        ("opening", "dlsym"): 3,
        ("plugin_step", "plain_next"): 3000,
        ("plugin_step", "__tls_get_addr"): 3000,
        ("leaving", "pthread_exit"): 1,
        ("ending", "quick_exit"): 1,
    }
    assert {arc: report.arc(*arc) for arc in expected} == expected
    for wrapped in ["sigaction", "nanosleep", "execl", "pthread_create"]:
        assert (report.arc("wrapped", wrapped), module_of(report, wrapped)) == (1, "libc.so.6")


def test_a_loaded_slot_is_counted_only_if_its_value_is_never_seen(work, plain, cc):
    sources = [HERE / "loaded.cc", HERE / "loaded.S"]
    work.run(work.compile(*sources, flags="-O2 -pg -fno-plt", cc=cc, libs=plain))
    report = work.report()
    assert report.arc("only_calls", "plain_next") == 3000
    assert report.arc("calls_a_copy", "plain_next") == 2
    assert report.arc("compiled_loop", "plain_twice_next") == 3000
    assert "some calls to 1 library function from" in work.gprof_report().stdout


def test_a_count_beside_a_load_that_was_left_alone_is_partial(work, plain):
    source = """int plain_next(int);
        int (*volatile kept)(int);
        __attribute__((noinline)) int whole(void) { return plain_next(0) + plain_next(1); }
        __attribute__((noinline)) int part(void) {
            int (*next)(int) = plain_next;
            __asm__("" : "+r"(next));
            kept = next;
            return next(0) + plain_next(1);
        }
        int main(void) { return whole() + part() == 0; }"""
    for run, text in ("base", source), ("later", source.replace("kept = next;", "")):
        work.write("main.c", text)
        program = work.compile("main.c", flags="-O2 -pg -fno-plt", libs=plain)
        work.run(program, env={"ARCPROF_DIR": run})
    for run, wanted in ("base", (1, True)), ("later", (2, False)):
        report = work.report(run)
        assert {
            report.names[arc["caller"]]: (arc["calls"], arc["calls_partial"])
            for arc in report.data["arcs"]
            if report.names[arc["callee"]] == "plain_next"
        } == {"whole": (2, False), "part": wanted}
    work.gprof_report("later", "--diff=base", "--by=calls", "--fail-above=0")


@pytest.fixture(scope="module")
def reloading(module_work):
    """A command that binds a plugin to each library that is named after it, in turn."""
    library(module_work, "plain.c", "first.so")
    library(module_work, "plain.c", "second.so", "-O0")
    plugin = library(module_work, "plugin.c", "plugin.so", "-pg")
    return [module_work.compile(HERE / "reloading.c"), plugin]


def test_a_plugin_that_is_reloaded(work, module_work, reloading):
    work.run(*reloading, *[module_work / "first.so"] * 3)
    report = work.report()
    assert report.arc("plugin_step", "plain_next") == 3002
    assert module_of(report, "plain_next") == "first.so"


def test_a_plugin_that_is_bound_otherwise_when_reloaded(work, module_work, reloading):
    work.run(*reloading, module_work / "first.so", module_work / "second.so")
    report = work.report()
    assert report.arc("plugin_step", "plain_next") == 3001
    for function in report.functions("plain_next"):
        for name, calls in [("first.so", 3000), ("second.so", 1)]:
            assert not (function["module"] or "").endswith(name) or function["calls"] == calls


def test_a_kill_loses_no_call(work, plain):
    """The last slot is still unbound when its call is counted, and nothing comes after."""
    work.write(
        "killed.c",
        """#include <signal.h>
        int plain_next(int);
        int main(void) { return raise(plain_next(SIGKILL - 1)) + 1; }""",
    )
    work.run(work.compile("killed.c", libs=plain), status=-signal.SIGKILL)
    report = work.report()
    assert (report.arc("main", "plain_next"), report.arc("main", "raise")) == (1, 1)
    assert module_of(report, "plain_next") == "libplain.so"


def test_threads_that_are_summed_keep_their_calls(work):
    work.write(
        "many.c",
        """#include <pthread.h>
        #include <unistd.h>
        void *run(void *unused) { return getppid() > 0 ? unused : 0; }
        int main(void) {
            pthread_t thread;
            for (int i = 0; i < 600; i++)
                pthread_create(&thread, 0, run, 0), pthread_join(thread, 0);
        }""",
    )
    work.run(work.compile("many.c", flags="-O0 -pg"))
    assert work.report().arc("run", "getppid") == 600


@pytest.mark.full
def test_a_wrapped_openmp_function_keeps_its_name(work):
    work.write(
        "region.c",
        """int main(void) {
            for (int i = 0; i < 7; i++) {
                #pragma omp parallel num_threads(2)
                __asm__ volatile("");
            }
        }""",
    )
    work.launch(work.compile("region.c", flags="-O2 -pg -fopenmp", link=False))
    report = work.report()
    assert report.arc("main", "GOMP_parallel") == 7
    assert module_of(report, "GOMP_parallel").startswith("libgomp")


def test_an_ifunc_of_the_program_counts_once(work):
    work.write(
        "own.c",
        """static int version(void) { return 0; }
        __attribute__((no_instrument_function)) static void *choose(void) { return version; }
        static int chosen(void) __attribute__((ifunc("choose")));
        int main(void) { return chosen() + chosen(); }""",
    )
    work.run(work.compile("own.c", flags="-O0 -pg"))
    assert work.report().calls("version") == 2


def test_a_retpoline_plt_is_left_alone(work, plain):
    need("ld.lld")
    flags = "-O2 -pg -fuse-ld=lld -Wl,-z,retpolineplt"
    work.run(work.compile(HERE / "kinds.c", flags=flags, libs=plain))
    report = work.report()
    assert (report.calls("loop"), report.calls("plain_sum")) == (4, 0)
    assert "the PLT is of a kind that cannot be patched" in work.gprof_report().stdout


@pytest.mark.parametrize(("flags", "options"), [("-pg", []), ("", ["--count"])])
def test_gmon_out_has_only_the_programs_own_functions(work, plain, flags, options):
    need("gprof")
    program = work.compile(HERE / "kinds.c", flags=f"-O2 {flags}", link=False, libs=plain)
    work.run(LAUNCHER, *options, program)
    flat = work.run("gprof", "-bp", program).stdout
    rows = re.findall(r"^(?: +[\d.]+){3} +(\d+)(?: +[\d.]+){2} +(\w+)$", flat, re.M)
    calls = {name: int(count) for count, name in rows}
    once = ["allocate", "through_tail", "once", "take_address", "arguments", "look_back"]
    assert [calls.pop(name) for name in ["tail", *once]] == [HOT] + [1] * len(once)
    assert calls.pop("wide", HOT) == HOT
    assert calls == {}
