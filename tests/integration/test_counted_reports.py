"""What the report makes of library arcs, and of the functions that --count patched."""

import platform
import re
import struct

import pytest

import recording_writer as writer
from disassembly import Code
from recording_writer import ARC_LIBRARY, PROFILER, UNKNOWN, Recording

needs_count = pytest.mark.skipif(platform.machine() != "x86_64", reason="--count is for x86-64")
NO_ROOM, REFUSED = 64, 4  # reasons

LIBRARY_ARCS = {
    ("release", "free"): 10 + 70,  # at the end of a chain, and called by pointer
    ("release_if", "free"): 11,
    ("left", "free"): 12,
    ("right", "free"): 24,
    ("main", "free"): 0,
    ("main", "srand"): 20,  # either of two functions may have jumped, so it stays as recorded
    ("compare", "strcmp"): 50,
    ("main", "library_apply"): 60,
    ("library_apply", "called_back"): 60,
}
PATCHED_ARCS = {("main", "detour"): 60, ("detour", "target"): 60, ("main", "target"): 30}


def by_source_name(report):
    report.names = {f["id"]: f["source_name"] or f["name"] for f in report.data["functions"]}
    return report


def count_of(report, name):
    function = report.function(name)
    return function["calls"], bool(function["calls_partial"])


@needs_count
@pytest.mark.parametrize(
    ("cc", "flags"),
    [
        ("gcc", "-O2"),
        ("clang", "-Os"),  # makes conditional tail calls
        ("gcc", "-O2 -pg -fno-plt"),
        pytest.param("gcc", "-O2 -fno-plt", marks=pytest.mark.full),
        pytest.param("clang", "-O2 -pg", marks=pytest.mark.full),
        pytest.param("gcc", "-O2 -fno-pie -no-pie -fcf-protection", marks=pytest.mark.full),
    ],
)
def test_tail_calls_into_libraries(work, cc, flags):
    work.write("apply.c", "void library_apply(void (*callback)(void)) { callback(); }")
    library = work.compile("apply.c", flags="-O2 -fPIC -shared", link=False, output="libapply.so")
    program = work.compile(
        "names/patched_jumps.c", cc=cc, flags=f"{flags} -fno-builtin", libs=str(library), link=False
    )
    plain = "-pg" not in flags
    work.launch(*(["--count"] if plain else []), program)
    report = by_source_name(work.report())
    wanted = LIBRARY_ARCS | (PATCHED_ARCS if plain else {})
    assert {arc: report.arc(*arc) for arc in wanted} == wanted
    untraced = {
        (report.names.get(arc["caller"]), report.names[arc["callee"]]): arc["calls_untraced"]
        for arc in report.data["arcs"]
        if "calls_untraced" in arc
    }
    assert {arc: untraced[arc] for arc in wanted if arc in untraced} == {("main", "srand"): 20}


@needs_count
def test_a_function_on_a_cycle_that_ran_once_is_not_marked_recursive(work):
    work.write(
        "main.c",
        """volatile int sink;
        void run(int depth);
        void load(void) { run(1); sink++; }
        void run(int depth) { if (depth == 0) load(); sink++; }
        int main(void) { run(0); }""",
    )
    work.launch("--count", work.compile("main.c", flags="-O0", link=False))
    summary = work.gprof_report("--format=summary", "--by=calls").stdout
    assert dict(re.findall(r" (\d+r?) .*\b(run|load)$", summary, re.M)) == {
        "2r": "run",
        "1": "load",
    }


@needs_count
def test_calls_that_may_be_a_jump_through_a_pointer_are_marked(work):
    work.write(
        "main.c",
        """volatile int sink;
        void target(void) { sink++; }
        void (*volatile next)(void) = target;
        void forward(void) { next(); }
        void (*volatile first[])(void) = {forward, target, target};
        int main(void) { for (int i = 0; i < 30; i++) first[i % 3](); return 0; }""",
    )
    work.launch("--count", work.compile("main.c", flags="-O2 -fno-inline", link=False))
    work.gprof_report("--save=saved")
    report = work.report("saved")
    marked = [arc for arc in report.data["arcs"] if "calls_untraced" in arc]
    assert [(report.names[a["callee"]], a["calls"], a["calls_untraced"]) for a in marked] == [
        ("target", 30, 10)
    ]
    callers = work.gprof_report("--who-calls=target").stdout
    assert "Up to 33.3% of the calls are tail calls" in callers
    assert re.search(r"^ *30\? .* main$", callers, re.M)


def test_a_function_has_the_name_that_it_was_called_by(work):
    work.write(
        "main.c",
        """#include <arpa/inet.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/time.h>
        #include <time.h>
        #define TIMES(count) for (int i = 0; i < count; i++) sink = (long)
        volatile long sink;
        int main(int argc, char **argv) {
            struct timeval now;
            TIMES(2) strlen(argv[0]);
            TIMES(3) memmove(&now, &argc, argc);
            TIMES(4) ntohs(argc);
            TIMES(5) time(0);
            TIMES(6) gettimeofday(&now, 0);
            TIMES(7) fopen("", "r"); /* the headers make this fopen64 */
            TIMES(argc - 1) memcpy(&now, &argc, argc);
        }""",
    )
    program = work.compile("main.c", flags="-O0 -pg -w -fno-builtin -D_FILE_OFFSET_BITS=64")
    work.run(program)
    wanted = {"strlen": 2, "memmove": 3, "ntohs": 4, "time": 5, "gettimeofday": 6, "fopen": 7}
    report = by_source_name(work.report())
    assert {name: report.arc("main", name) for name in wanted} == wanted

    work.gprof_report("--save=one.archive")
    work.run(program, "both")
    work.gprof_report("--save=both.archive")
    for operands, moves in ([], 3), (["one.archive", "both.archive"], 6):
        for name, calls in ("memcpy", 1), ("memmove", moves):
            table = work.gprof_report(*operands, f"--who-calls={name}").stdout
            row, count = re.search(r"Callers of (\S+) .*: (\d+)\+ call", table).groups()
            # On some processors the two have code of their own.
            assert (sorted(row.split("/")), int(count)) in [
                (["memcpy", "memmove"], 1 + moves),
                ([name], calls),
            ]


@pytest.mark.parametrize(
    "option", ["--no-gmon", pytest.param("--count=libpick.so", marks=needs_count)]
)
def test_the_choice_of_an_ifunc_in_a_stripped_library(work, option):
    work.write(
        "pick.c",
        """static int chosen(int n) { return n + 1; }
        static void *choose(void) { return chosen; }
        int next(int) __attribute__((ifunc("choose")));""",
    )
    library = work.compile("pick.c", flags="-O0 -fPIC -shared -s", link=False, output="libpick.so")
    work.write("main.c", "int next(int); int main(void) { for (int i = 0; i < 9;) i = next(i); }")
    work.launch(option, work.compile("main.c", libs=f"{library} -Wl,-z,lazy", link=False))
    report = by_source_name(work.report())
    called = [f for f in report.data["functions"] if f["module"] == "libpick.so" and f["calls"]]
    assert [(f["source_name"], f["calls"]) for f in called] == [("next", 9)]
    assert called[0]["calls_partial"] == (option == "--no-gmon")
    assert report.arc("main", "next") == 9


@needs_count
def test_a_stripped_program_s_cold_part_belongs_to_its_function(work):
    work.write(
        "main.c",
        """#include <stdlib.h>
        volatile int sink;
        __attribute__((cold, noipa)) void complain(void) { sink++; }
        __attribute__((noipa)) void check(int n) {
            if (n % 10 == 0) { complain(); srand(n); }
            sink += n;
        }
        int main(void) { for (int i = 0; i < 70; i++) check(i); }""",
    )
    program = work.compile("main.c", flags="-O2", link=False)
    listing = work.run("nm", program).stdout
    name_of = {
        name: f"main+{int(address, 16):#x}"
        for address, name in re.findall(r"^(\w+) [Tt] (\S+)$", listing, re.M)
    }
    work.run("strip", program)
    work.launch("--count", program)
    report = by_source_name(work.report())
    assert count_of(report, name_of["check"]) == (70, False)
    assert report.arc(name_of["check"], "srand") == 7
    assert report.functions(name_of["check.cold"]) == []


@needs_count
@pytest.mark.parametrize("stripped", [False, True])
def test_a_function_that_only_a_conditional_jump_leads_to_is_no_cold_part(work, stripped):
    work.write(
        "main.c",
        """#include <stdlib.h>
        volatile int sink;
        __attribute__((noinline)) static void only(int n) { srand(n); sink++; }
        __attribute__((noinline)) void front(int n) { if (n >= 30) only(n); }
        int main(void) { for (int i = 0; i < 70; i++) front(i); }""",
    )
    program = work.compile("main.c", cc="clang", flags="-Os", link=False)
    name_of = {
        name: f"main+{int(address, 16):#x}" if stripped else name
        for address, name in re.findall(r"^(\w+) [Tt] (\S+)$", work.run("nm", program).stdout, re.M)
    }
    if stripped:
        work.run("strip", program)
    work.launch("--count", program)
    report = by_source_name(work.report())
    assert count_of(report, name_of["front"]) == (70, False)
    assert report.function(name_of["only"])["calls"] is None
    assert report.arc(name_of["only"], "srand") == 40
    assert "1 that only jumps lead to)" in str(report.data["header"])


@pytest.fixture(scope="module")
def files(module_work):
    """A program that calls `serve`, and two libraries that each define it."""
    work = module_work
    work.write(
        "main.c",
        """void serve(void);
        void idle(void) {}
        void awkward(void) {}
        void split(void) {}
        void clone_of_split(void) __asm__("split.constprop.0");
        void clone_of_split(void) {}
        int main(void) { serve(); }""",
    )
    libraries = []
    for name in ("one", "two"):
        work.write("serve.c", f"void serve(void) {{}} void {name}(void) {{}}")
        flags = "-O0 -fPIC -shared -Wl,--build-id"
        libraries.append(work.compile("serve.c", flags=flags, link=False, output=f"lib{name}.so"))
    program = work.compile("main.c", flags="-O0 -Wl,--build-id", libs=str(libraries[0]), link=False)
    slot = re.search(r"^(\w+) .* serve\b", work.run("readelf", "-rW", program).stdout, re.M)[1]
    return program, int(slot, 16), *libraries


class Served:
    """A made-up recording in which main calls through the slot of `serve` 5 times."""

    def __init__(self, files, library_count=1):
        self.recording = Recording()
        self.program = Code(self.recording, files[0])
        self.libraries = [Code(self.recording, path) for path in files[2 : 2 + library_count]]
        self.slot = self.program.module.place(files[1])
        self.site = self.program.after_call("main", "serve")
        self.recording.counted(self.program.module, functions=False)
        self.recording.call(self.site, self.slot, 5, kind=ARC_LIBRARY)

    def bind(self, index):
        self.recording.bind(self.slot, self.libraries[index].start("serve"))
        return self

    def count_in(self, index, count):
        library = self.libraries[index]
        self.recording.counted(library.module)
        self.recording.call(self.site, library.start("serve") + 1, count)
        return self

    def save(self, work):
        return self.recording.save(work / "arcprof.data")


def rows_of_serve(report):
    return [(f["module"], f["calls"], f["calls_partial"]) for f in report.functions("serve")]


@pytest.mark.parametrize(
    ("library_count", "bindings", "module"),
    [
        (2, [1], "libtwo.so"),
        (2, [1, 1], "libtwo.so"),
        (1, [], "libone.so"),
        (2, [], "<unknown>"),
        (0, [], "<unknown>"),
        (2, [0, 1], "<unknown>"),
    ],
)
def test_a_slot_names_a_module_only_if_that_is_certain(
    work, files, library_count, bindings, module
):
    served = Served(files, library_count)
    for index in bindings:
        served.bind(index)
    report = work.report(served.save(work))
    assert rows_of_serve(report) == [(module, 5, True)]
    assert report.arc("main", "serve") == 5


def test_a_slot_of_a_file_that_is_gone_keeps_its_count(work):
    recording = Recording()
    at = recording.module("/gone/prog")
    recording.call(at.place(0x1100), at.place(0x4018), 5, kind=ARC_LIBRARY)
    report = work.report(recording.save(work / "arcprof.data"))
    assert count_of(report, "prog+0x4018@got") == (5, True)


def test_a_file_that_is_gone_is_not_said_to_lack_unwind_entries(work):
    recording = Recording()
    at = recording.module("/gone/prog")
    counted = struct.pack("<6IQ", 3, 0, 0, 20, 0, 0, 1)
    recording.chunks.append(writer.chunk(writer.COUNTED, counted, at.id))
    recording.sample([at.place(0x1100)], 1)
    header = work.report(recording.save(work / "arcprof.data")).data["header"]
    assert "Counted by patching: 20 functions of prog." in header


def test_a_call_that_was_seen_twice_counts_once(work, files):
    twice = Served(files).bind(0).count_in(0, 5).save(work)
    assert rows_of_serve(work.report(twice)) == [("libone.so", 5, False)]

    once = Served(files).bind(0).save(work)
    for paths in ([once, twice], [twice, once]):
        assert rows_of_serve(work.report(*paths)) == [("libone.so", 10, True)]

    unbound = Served(files).count_in(0, 5).save(work)
    assert rows_of_serve(work.report(unbound)) == [("libone.so", 5, False)]

    reloaded = Served(files, 2).bind(0).bind(1).count_in(0, 2).count_in(1, 3).save(work)
    assert work.report(reloaded).calls("serve") == 5

    to_a_plt = Served(files)
    to_a_plt.recording.bind(to_a_plt.slot, PROFILER)
    assert work.report(to_a_plt.save(work)).calls("serve") == 0


@pytest.mark.parametrize(
    ("reason", "wanted"),
    [
        (0, {"idle": (0, False), "awkward": (None, False), "split": (3, True)}),
        (REFUSED, {"idle": (None, False), "awkward": (None, False), "split": (None, False)}),
    ],
)
def test_what_was_left_alone_has_no_count(work, files, reason, wanted):
    recording = Recording()
    at = recording.module(files[0])
    left_alone = {at.addresses[name]: NO_ROOM for name in ("awkward", "split.constprop.0")}
    recording.counted(at, reason=reason, left_alone={} if reason else left_alone)
    if not reason:
        recording.call(UNKNOWN, at["split"], 3)
    for name in wanted:
        recording.sample([at[name]], 0.1)
    report = work.report(recording.save(work / "arcprof.data"))
    assert {name: count_of(report, name) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (2, "a debugger or tracer was attached"),
        (3, "it ran under Valgrind"),
        (REFUSED, "the system forbids changing code"),
        (6, "--count patches only x86-64 code, and elsewhere only samples"),
        (63, "the code could not be patched"),  # from a later release
    ],
)
def test_the_header_says_why_a_module_was_not_counted(work, files, reason, cause):
    recording = Recording(flags=writer.PATCH_DEBUGGER)
    at = recording.module(files[0])
    recording.counted(at, reason=reason)
    recording.sample([at["idle"]], 0.1)
    header = work.report(recording.save(work / "arcprof.data")).data["header"]
    told = f"Not counted: the functions and library calls of main, as {cause}."
    assert told in header
    assert "were counted by" not in str(header)

    recording.call(UNKNOWN, at["idle"], 3)
    header = work.report(recording.save(work / "arcprof.data")).data["header"]
    assert f"{told} The counts of -pg and -finstrument-functions remain." in header
    assert "were counted by the slower first tier" in str(header)


@pytest.mark.parametrize(("seconds", "explained"), [(0.02, True), (0.001, False), (5, False)])
def test_the_header_blames_patching_for_a_short_run_s_overhead(work, files, seconds, explained):
    recording = Recording()
    at = recording.module(files[0])
    recording.counted(at)
    recording.sample([at["idle"]], 0.1)
    recording.sample([PROFILER], seconds)
    header = work.report(recording.save(work / "arcprof.data")).data["header"]
    assert ("That includes patching" in str(header)) == explained


@pytest.mark.parametrize(
    ("kind", "payload", "module", "cause"),
    [
        (writer.COUNTED, struct.pack("<6IQ", 1, 0, 0, 1, 9, 0, 0), 1, "does not fit its chunk"),
        (writer.COUNTED, struct.pack("<6IQ16x", 1, 0, 0, 1, 1, 0, 0), 1, "for no reason"),
        (writer.COUNTED, bytes(32), 7, "no module 7"),
        (writer.BINDINGS, struct.pack("<2Q", 1 << 48, 7 << 48), 0, "no module 7"),
        (writer.COUNT_REQUEST, 32 * b"x", 0, "does not fit its chunk"),
    ],
    ids=["long list", "no reason", "no module", "no target", "endless request"],
)
def test_damaged_chunks_are_refused(work, files, kind, payload, module, cause):
    served = Served(files)
    served.recording.chunks.append(writer.chunk(kind, payload, module))
    path = served.save(work)
    message = work.gprof_report(path, status=1).stderr
    assert path.name in message
    assert cause in message


@needs_count
def test_stacks_show_the_caller_that_the_arcs_prove(work):
    work.write(
        "main.c",
        """#include <stdlib.h>
        void callback(void) { rand(); }
        void forward(void) { callback(); }
        void (*volatile pointer)(void) = forward;
        int main(void) { pointer(); return 1; }""",
    )
    recording = Recording()
    code = Code(recording, work.compile("main.c", flags="-O2 -fno-inline", link=False))
    site = code.after_call("main", "*")
    recording.counted(code.module)
    for function in ("forward", "callback"):
        recording.call(site, code.start(function) + 1, 4)
    recording.sample([site, code.start("callback")], 1)
    path = recording.save(work / "arcprof.data")
    assert work.gprof_report("--format=folded", path).stdout.split()[0] == "main;forward;callback"
