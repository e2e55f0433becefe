"""Each address gets the name of the function that the programmer wrote, or no name."""

import re
from pathlib import Path

import pytest

from disassembly import Code
from harness import PROGRAMS, need
from recording_writer import Recording

LIBC = Path("/usr/lib/x86_64-linux-gnu/libc.so.6")
STATIC_HELPER = """
static volatile int sink;
static __attribute__((noinline)) void helper(int step) { sink += step * %d; }
void %s(int count) { while (count--) helper(3); sink++; }
"""
CALLS_BOTH = "void first(int), second(int);\nint main(void) { first(3); second(5); }"


def sampled(work, path, *addresses, arguments=()):
    """The functions of a recording with one sample at each address, in that order."""
    recording = Recording()
    module = recording.module(path)
    for index, address in enumerate(addresses):
        recording.sample([module.place(address)], 2.0**-index)
    functions = work.report(recording.save(work / "made"), *arguments).data["functions"]
    return [row["name"] for row in sorted(functions, key=lambda row: -row["self"]) if row["self"]]


def symbols(work, path, *flags):
    """Address and size by name, from nm."""
    rows = re.findall(r"^(\w+) (\w+) . ([^@\n]+)", work.run("nm", "-S", *flags, path).stdout, re.M)
    return {name: (int(address, 16), int(size, 16)) for address, size, name in rows}


@pytest.mark.parametrize("link", [True, False], ids=["recording", "gmon.out"])
@pytest.mark.parametrize("flags", ["", "-fno-optimize-sibling-calls"])
def test_split_function_counts_once(work, flags, link):
    program = work.compile("names/split.c", flags=f"-O2 -pg {flags}", link=link)
    work.run(program)
    report = work.report(program)
    assert (report.calls("guarded"), report.arc("guarded", "guarded")) == (700, 0)
    assert (report.calls("walk"), report.arc("walk", "walk")) == (31, 30)
    raw = work.report(program, "--no-fold-clones")
    assert [raw.calls(name) for name in ("guarded", "guarded.part.0")] == [700, 100]
    assert [raw.calls(name) for name in ("walk", "walk.part.0")] == [31, 15]


def test_split_function_is_one_frame(work):
    recording = Recording()
    path = work.compile("names/split.c", flags="-O2 -fno-optimize-sibling-calls", link=False)
    code = Code(recording, path)
    head, tail = code.after_call("walk", "walk.part.0"), code.after_call("walk.part.0", "*")
    recording.sample([code.after_call("main", "*"), head, tail, head, code.start("walk.part.0")], 1)
    recording.save(work / "arcprof.data")
    assert work.gprof_report("--format=folded").stdout.split()[0] == "main;walk;walk"


@pytest.mark.parametrize(
    ("files", "cc", "flags", "shown"),
    [
        (["a.c", "b.c"], "gcc", "-O0", ["a.c", "b.c"]),
        (["a.c", "b.c"], "gcc", "-O2", ["a.c", "b.c"]),  # only clones are left
        (["a/x.c", "b/x.c"], "gcc", "-O2 -g", ["a/x.c", "b/x.c"]),
        (["a/x.c", "b/x.c"], "clang", "-O0", ["x.c#1", "x.c#2"]),
        (["a.c", "b.c"], "gcc", "-O1 -g -flto", ["a.c", "b.c"]),
        (["a.c", "b.c"], "gcc", "-O2 -g -flto", ["a.c", "b.c"]),
        pytest.param(
            ["a.c", "b.c"],
            "clang",
            "-O2 -g -flto=thin -fuse-ld=lld",
            ["a.c", "b.c"],
            marks=pytest.mark.full,
        ),
    ],
)
def test_statics_with_one_name_stay_apart(work, files, cc, flags, shown):
    need(*(["ld.lld"] if "lld" in flags else []))
    work.write(files[0], STATIC_HELPER % (7, "first"))
    work.write(files[1], STATIC_HELPER % (11, "second"))
    work.write("main.c", CALLS_BOTH)
    work.run(work.compile("main.c", *files, cc=cc, flags=f"-pg {flags}"))
    helpers = work.report().functions("helper")
    assert {row["file"]: row["calls"] for row in helpers} == {shown[0]: 3, shown[1]: 5}
    text = work.gprof_report("-b", "-p").stdout
    assert all(f"helper ({file})" in text for file in shown)


def test_clone_of_a_static_is_not_given_to_a_global_namesake(work):
    work.write("a.c", STATIC_HELPER % (7, "first"))
    work.write("b.c", (STATIC_HELPER % (11, "second")).replace("static __", "__"))
    work.write("main.c", CALLS_BOTH)
    work.run(work.compile("main.c", "a.c", "b.c"))
    assert sorted(row["calls"] for row in work.report().functions("helper")) == [3, 5]


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_clones_of_one_inline_function_in_two_files_are_one(work, linker):
    source = (
        "extern volatile int sink;\n"
        "inline __attribute__((noinline)) void shared(int step, int) { sink += step; }\n"
        'extern "C" void %s(int count) { while (count--) shared(3, count); sink++; }'
    )
    work.write("a.cc", source % "first")
    work.write("b.cc", source % "second")
    work.write("main.cc", f'volatile int sink;\nextern "C" {CALLS_BOTH}')
    work.run(work.compile("main.cc", "a.cc", "b.cc", flags=f"-O3 -pg -fuse-ld={linker}"))
    assert work.run("nm", "main").stdout.count("_Z6sharedii.") == 2
    assert work.report().function("shared(int, int)")["calls"] == 8


def test_code_outside_every_symbol_is_not_its_neighbours(work):
    program = work.compile("names/split.c", flags="-O0", link=False)
    table = symbols(work, program)
    work.run("objcopy", "--strip-symbol=guarded_twice", program)
    start, size = table["guarded_twice"]
    names = sampled(work, program, start - 1, start + 1, start + size - 1, start + size)
    assert names == ["guarded", f"split+{start:#x}", "walk"]


def test_stripped_module_has_a_row_for_each_function(work):
    program = work.compile("names/split.c", flags="-O0 -pg")
    table = symbols(work, program)
    work.run("strip", program)
    work.run(program)
    report = work.report()
    assert report.calls(f"split+{table['guarded'][0]:#x}") == 700
    assert report.arc(*[f"split+{table['walk'][0]:#x}"] * 2) == 30


@pytest.mark.parametrize("debug_file", [True, False])
def test_aliases_in_libc(work, debug_file):
    need(str(LIBC))
    wanted = ["malloc", "free", "read", "open", "puts", "fopen", "raise", "strtol", "qsort"]
    table = symbols(work, LIBC, "-D")
    library = LIBC
    if not debug_file:
        library = work / "libc.so.6"
        work.run("objcopy", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", LIBC, library)
    assert sampled(work, library, *(table[name][0] + 1 for name in wanted)) == wanted


def test_plt_stubs(work):
    work.write("main.cc", "#include <cstdio>\nint main() { std::puts((char *)new int()); }")
    recording = Recording()
    path = work.compile("main.cc", flags="-O0 -pg -fno-pie -no-pie", link=False)
    stubs = Code(recording, path).functions
    addresses = [stubs[f"{name}@plt"][0][0] for name in ("puts", "_Znwm", "mcount")]
    expected = ["puts@plt", "operator new(unsigned long)@plt", "<profiler>"]
    assert sampled(work, path, *addresses) == expected


@pytest.mark.alone
def test_vdso(work):
    work.write(
        "main.c",
        "#include <time.h>\n"
        "int main(void) { while (clock() < 200000) for (int i = 0; i < 100000; i++) time(0); }",
    )
    work.launch(work.compile("main.c", flags="-O2", link=False))
    row = work.report().function("time")
    assert (row["module"], row["self"] > 0) == ("linux-vdso.so.1", True)


def test_both_hooks_count_once(work, cc):
    work.run(work.compile("names/split.c", cc=cc, flags="-O0 -pg -finstrument-functions"))
    report = work.report()
    assert (report.calls("guarded"), report.calls("walk")) == (700, 31)


def test_library_function_entered_by_its_plt_address(work):
    work.write("library.c", "void f(void) {}")
    work.write("main.c", "void f(void), (*volatile p)(void);\nint main(void) { p = f; p(); f(); }")
    flags = "-finstrument-functions"
    library = work.compile("library.c", flags=f"{flags} -fPIC -shared", link=False, output="l.so")
    work.run(work.compile("main.c", flags=f"{flags} -fno-pie -no-pie", libs=str(library)))
    report = work.report()
    assert (report.function("f")["module"], report.arc("main", "f")) == ("l.so", 2)


def test_signal_handler_has_no_caller(work):
    work.write(
        "main.c",
        "#include <signal.h>\nvoid handle(int number) {}\n"
        "int main(void) { signal(SIGUSR1, handle); raise(SIGUSR1); raise(SIGUSR1); }",
    )
    work.run(work.compile("main.c", flags="-O0 -pg"))
    assert work.report().arc(None, "handle") == 2


@pytest.mark.alone
def test_frames_that_no_call_made(work):
    """A signal's trampoline, and the return address that makecontext plants."""
    work.write(
        "main.c",
        "#include <signal.h>\n#include <time.h>\n#include <ucontext.h>\n"
        "ucontext_t outer, inner;\nchar stack[1 << 16];\n"
        "void handle(int number) { while (clock() < 100000) continue; }\n"
        "void body(void) { raise(SIGUSR1); }\n"
        "int main(void) { signal(SIGUSR1, handle); getcontext(&inner); inner.uc_link = &outer;\n"
        "inner.uc_stack = (stack_t){stack, 0, sizeof stack}; makecontext(&inner, body, 0);\n"
        "swapcontext(&outer, &inner); }",
    )
    work.run(work.compile("main.c", flags="-O0 -pg -static"))
    report = work.report()
    assert report.arc("<signal>", "handle", "seconds") > 0
    assert report.arc("__start_context", "body") == 1


def test_function_that_never_ran_has_zero_calls(work, cc):
    work.run(work.compile("names/split.c", cc=cc, flags="-O0 -pg"))
    report = work.report("-z")
    assert [report.function(name)["calls"] for name in ("walk_twice", "_start")] == [0, None]


def test_call_at_the_very_end_of_its_function(work):
    work.write(
        "main.c",
        "#include <stdlib.h>\n_Noreturn void die(void) { exit(0); }\n"
        "void last(void) { die(); }\nint main(void) { last(); }",
    )
    for link in (False, True):
        program = work.compile("main.c", flags="-O0 -pg", link=link)
        work.run(program)
        assert work.report(program).arc("last", "die") == 1


def test_callers_that_glibc_rounded_into_a_neighbour(work):
    """Unaligned functions, each with an indirect call as near its start as can be."""
    names = [f"f{index}" for index in range(16)]
    functions = "".join(
        f'void {name}(void (*p)(void)) {{ p(); __asm__(".skip {index + 17}, 0x90"); }}\n'
        for index, name in enumerate(names)
    )
    calls = "".join(f"{name}(leaf); " for name in names)
    work.write(
        "main.c", f'void leaf(void) {{ __asm__(""); }}\n{functions}int main(void) {{ {calls}}}'
    )
    program = work.compile("main.c", flags="-O1 -fno-inline -pg", link=False)
    work.run(program)
    report = work.report(program)
    assert [report.arc(name, "leaf") for name in names] == [1] * 16


@pytest.mark.alone
def test_openmp_bodies_are_under_their_function(work):
    program = work.compile("names/parallel.c", flags="-O2 -pg -fopenmp")
    work.run(program, env={"OMP_WAIT_POLICY": "passive"})
    report = work.report()
    for name in ("region", "jumping_region"):
        body = f"{name} [parallel 0]"
        assert (report.arc(name, body), report.arc(body, "work")) == (3, 3)
        assert report.sum("total", name) >= report.sum("total", body) > 0
    regions = report.sum("total", "region") + report.sum("total", "jumping_region")
    assert regions >= report.sum("self", "work") - 1e-6


@pytest.mark.full
def test_fortran_module_procedures(work):
    work.write(
        "main.f90",
        "module heat\ncontains\nsubroutine step\n!$omp parallel num_threads(2)\nprint *\n"
        "!$omp end parallel\nend\nend\nuse heat\ncall step\nend\n",
    )
    work.run(work.compile("main.f90", cc="gfortran", flags="-O0 -pg -fopenmp"))
    assert work.report().arc("heat::step", "heat::step [parallel 0]") == 2
    assert work.report("--no-demangle").calls("__heat_MOD_step") == 1


def test_inlined_functions(work, cc):
    recording = Recording()
    path = work.compile("names/inlines.c", cc=cc, flags="-O2 -gdwarf-4", link=False)
    code = Code(recording, path)
    stack = [code.after_call("main", "outer"), code.after_call("outer", "leaf"), code.start("leaf")]
    recording.sample(stack, 1)
    recording.call(stack[1], stack[2], 4)
    recording.save(work / "arcprof.data")
    assert work.gprof_report("--format=folded").stdout.split()[0] == "main;outer;leaf"
    rows = work.gprof_report("--format=folded", "--inlines").stdout.split()[0]
    assert rows == "main;outer;middle;inner;leaf"
    assert work.report("--inlines").arc("inner", "leaf") == 4


def test_lines_in_a_library(work, cc):
    recording = Recording()
    recording.module(work.compile("names/split.c", flags="", link=False))
    path = work.compile("names/inlines.c", cc=cc, flags="-O2 -g -fPIC -shared", link=False)
    recording.sample([Code(recording, path).after_call("outer", "leaf") - 1], 1)
    recording.save(work / "arcprof.data")
    source = (PROGRAMS / "names/inlines.c").read_text()
    line = source[: source.index("the call of leaf")].count("\n") + 1
    assert f"inlines.c:{line}" in work.gprof_report("-b", "-p", "-l").stdout


@pytest.mark.parametrize("flags", ["-gdwarf-3", "-gdwarf-5 -gz", "-g -gsplit-dwarf"])
def test_lines_of_a_header_stay_in_it(work, cc, flags):
    work.write("include/inner.h", "\n\nstatic int triple(int x) { return 3 * x; }\n")
    work.write("main.c", '#include "inner.h"\nint main(void) { return triple(0); }\n')
    command = [cc, "-pg", "-ffunction-sections", "-Iinclude", *flags.split(), "main.c"]
    work.run(*command, "-o", "main")
    work.launch("./main")
    row = work.report("-l").function("triple")
    assert (row["file"], row["line"]) == (str(work / "include/inner.h"), 3)


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5 -gz", "-g -x c++ -w"])
def test_function_that_is_also_inlined(work, cc, flags):
    work.run(work.compile("names/inlines.c", cc=cc, flags=f"-O2 -pg {flags}"))
    rows = work.report().data["functions"]
    assert [row["name"].removesuffix("()") for row in rows if row["also_inlined"]] == ["both"]


def test_merge_modules(work):
    work.write("shared.c", "void shared(void) {}")
    for name in ("one", "two"):
        body = f"void shared(void);\nvoid {name}(void) {{ shared(); }}\n"
        work.write(f"{name}.c", f"{body}int main(void) {{ {name}(); }}")
        work.run(work.compile(f"{name}.c", "shared.c", flags="-O0 -pg"))
    assert len(work.report("--all").functions("shared")) == 2
    merged = work.report("--all", "--merge-modules")
    assert (merged.function("shared")["calls"], merged.arc("two", "shared")) == (2, 1)
    assert merged.function("one")["module"] == "one"


def test_merge_modules_leaves_out_stripped_programs(work):
    for name in ("ours", "tool"):
        work.write(f"{name}.c", "void yyparse(void) {}\nint main(void) { yyparse(); }")
    work.run(work.compile("ours.c", flags="-O0 -pg"))
    work.run(work.compile("tool.c", flags="-O0 -pg -rdynamic -s"))
    rows = work.report("--all", "--merge-modules").functions("yyparse")
    assert sorted((row["module"], row["calls"]) for row in rows) == [("ours", 1), ("tool", 1)]


@pytest.mark.parametrize("form", ["plain", "sizes", "saved on Windows"])
@pytest.mark.parametrize("link", [True, False], ids=["recording", "gmon.out"])
def test_symbols_from_text(work, form, link):
    program = work.compile("names/split.c", flags="-O0 -pg", link=link)
    work.run(program)
    text = work.run("nm", *(["-S"] if form == "sizes" else []), program).stdout
    if form == "saved on Windows":
        text = "\ufeff" + "\r\n".join(sorted(text.splitlines(), key=lambda row: "walk" not in row))
    work.run("strip", program)
    report = work.report("-S", work.write("symbols", text), program, "gmon.out")
    assert (report.calls("guarded"), report.arc("walk", "walk")) == (700, 30)


def test_openmp_workers_are_shared_among_the_callers_of_their_region(work):
    source = """
        void GOMP_parallel(void (*body)(void)) { body(); }
        void start_thread(void) {} void gomp_thread_start(void) {} void work(void) {}
        void body(void) __asm__("solve._omp_fn.0"); void body(void) {}
        void other(void) __asm__("solve._omp_fn.1"); void other(void) {}
        void solve(void) {} void big(void) {} void small(void) {} int main(void) {}
    """
    recording = Recording()
    at = recording.module(work.compile(work.write("prog.c", source), flags="-O0", link=False))
    worker = recording.ledger("worker", 2)
    for stack, seconds, ledger in [
        ("start_thread gomp_thread_start solve._omp_fn.0 work", 8, worker),
        ("start_thread gomp_thread_start solve._omp_fn.1", 5, worker),
        ("main big solve GOMP_parallel solve._omp_fn.0 work", 3, 1),
        ("main small GOMP_parallel solve._omp_fn.0", 1, 1),  # solve was inlined
    ]:
        recording.sample([at[name] for name in stack.split()], seconds, ledger=ledger)
    recording.save(work / "arcprof.data")
    report = work.report()
    totals = {name: report.sum("total", name) for name in ("main", "big", "small", "solve", "work")}
    assert totals == {"main": 12, "big": 9, "small": 3, "solve": 17, "work": 11}
    assert (report.data["seconds"], report.data["samples"]) == (17, 17 * 250)
