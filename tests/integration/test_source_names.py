"""Functions that compilers rename, split or inline go by the names in their source."""

import lzma
import platform
import re
import shutil

import pytest

from disassembly import Code
from harness import PROGRAMS
from recording_writer import Recording

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="is written for x86-64")


def sample_everywhere(work, program, *functions):
    """A recording with a sample at each instruction of the functions whose symbols hold a word."""
    recording = Recording()
    code = Code(recording, program)
    for symbol, rows in code.functions.items():
        for address, _, _ in rows if any(word in symbol for word in functions) else []:
            recording.sample([code.module.place(address)], 1)
    recording.save(work / "arcprof.data")


def sampled_rows(work, *arguments):
    return [row for row in work.report(*arguments).data["functions"] if row["total"]]


def source_calls(report):
    """Of the program's own functions. Those of libraries are the partly counted ones."""
    rows = [row for row in report.data["functions"] if row["calls"] and not row["calls_partial"]]
    return {row["source_name"]: row["calls"] for row in rows}


@pytest.mark.parametrize(
    ("cc", "flags"), [("gcc", ""), ("gcc", "-gsplit-dwarf"), ("gcc", "-flto"), ("clang", "")]
)
def test_inlined_functions_are_told_apart_by_scope(work, cc, flags):
    program = work.compile("names/scopes.cc", cc=cc, flags=f"-O1 -g {flags}", link=False)
    sample_everywhere(work, program, "4both", "main")
    lambdas = ["{lambda(int)#1}", "{lambda(int)#2}"] if cc == "gcc" else ["$_0", "$_1"]
    source = (PROGRAMS / "names/scopes.cc").read_text().splitlines()
    rows = [row for row in sampled_rows(work, "--inlines") if "(" in row["name"]]
    declared = {
        "(anonymous namespace)::Reader::step() const": "step() const",
        "io::(anonymous namespace)::Writer::step((anonymous namespace)::Reader*)": "step(Reader",
        "add(unsigned long)": "add(unsigned long",
        "add(char const*)": "add(const char",
        "both(int)": "",  # one row for the inlined copy and the function itself
        f"main::{lambdas[0]}::operator()(int) const": "first =",
        f"main::{lambdas[1]}::operator()(int) const": "second =",
    }
    assert sorted(row["name"] for row in rows) == sorted(declared)
    assert all(declared[row["name"]] in source[row["line"] - 1] for row in rows)


def test_inlined_statics_are_not_given_to_namesakes(work, cc):
    body = "extern volatile int sink; static void helper(void) { sink++; } void %s() { helper(); }"
    work.write("a/util.c", body % "user_a")
    work.write("b/util.c", "\n" + body % "user_b")
    work.write("main.c", "volatile int sink; void helper(void) { sink--; } int main(void) {}")
    program = work.compile("main.c", "a/util.c", "b/util.c", cc=cc, flags="-O2 -g", link=False)
    sample_everywhere(work, program, "user_")
    files = [row["file"] for row in sampled_rows(work, "--inlines") if row["name"] == "helper"]
    assert sorted(files) == [str(work / "a/util.c"), str(work / "b/util.c")]


@pytest.mark.parametrize("options", [[], ["-x"], ["-m", "5"]])
def test_inlined_function_is_never_marked_as_not_run(work, cc, options):
    work.write("hot.h", "extern volatile int sink;\nstatic void hot(void) {\n    sink++;\n}\n")
    work.write("other.c", '#include "hot.h"\nvoid (*pointer)(void) = hot;\n')
    work.write(
        "main.c",
        '#include "hot.h"\nvolatile int sink;\nvoid never(void) { sink = 1; }\n'
        "void warm(void) { sink--; }\n"
        "int main(void) { hot(); warm(); }\n",
    )
    work.run(program := work.compile("main.c", "other.c", cc=cc))
    sample_everywhere(work, program, "main")
    text = work.gprof_report("-A", "--all", *options).stdout
    assert "void warm" in text
    marked = " ".join(line for line in text.splitlines() if "#####" in line)
    assert re.findall(r"void (\w+)|sink\+\+", marked) == ["never"]


COROUTINE = """#include <coroutine>
struct task {
    struct promise_type {
        using Handle = std::coroutine_handle<promise_type>;
        task get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};
__attribute__((noinline)) void reply() { __asm__ volatile(""); }
struct Server {
    __attribute__((noinline)) task serve(int requests) const {
        while (requests--) { reply(); co_await std::suspend_always{}; }
    }
};
int main() {
    for (int i = 0; i < 2; i++) {
        task server = Server().serve(5);
        while (!server.handle.done()) server.handle.resume();
        server.handle.destroy();
    }
}
"""


def test_pieces_of_a_coroutine_are_one_function(work, cc):
    program = work.compile(work.write("prog.cc", COROUTINE), cc=cc, flags="-std=c++20 -O1 -g -pg")
    work.run(program)
    report = work.report()
    serve = "Server::serve(int) const"
    assert (report.calls(serve), report.arc(serve, "reply()")) == (2, 10)
    assert (
        len([name for name in source_calls(work.report("--no-fold-clones")) if "serve" in name]) > 2
    )
    shutil.rmtree(work / "arcprof.data")
    sample_everywhere(work, program, "5serve")
    assert [row["name"] for row in sampled_rows(work) if "serve" in row["name"]] == [serve]


FORTRAN = """module solver
contains
#ifdef MORE
  subroutine unused()
    call rhs()
  contains
    subroutine rhs(); print *, 1; end subroutine
  end subroutine
#endif
  subroutine coarse()
    do i = 1, 10; call rhs(); end do
  contains
    subroutine rhs(); call random_number(x); end subroutine
  end subroutine
  subroutine fine()
    do i = 1, 20; call rhs(); end do
  contains
    subroutine rhs()
      !$omp parallel num_threads(2)
      call random_number(y)
      !$omp end parallel
    end subroutine
  end subroutine
end module
subroutine Setup()
  call random_number(x)
entry restart()
  call random_number(x)
end
subroutine bound() bind(c, name="from_c_")
end
program heat
  use solver
  interface
    subroutine bound() bind(c, name="from_c_")
    end
  end interface
  call setup(); call restart(); call restart(); call coarse(); call fine(); call bound()
  call report(); call in_c()
contains
  subroutine report(); end subroutine
end
"""


def run_fortran(work, flags):
    work.write("prog.F90", FORTRAN)
    work.write("in_c.c", "void in_c_(void) {}")
    work.run(work.compile("prog.F90", "in_c.c", cc="gfortran", flags=f"-pg -fopenmp {flags}"))


@pytest.mark.full
def test_fortran_source_names(work):
    run_fortran(work, "-g")
    report = work.report()
    assert source_calls(report) == {
        "main": 1,
        "heat": 1,
        "heat::report": 1,
        "setup": 1,
        "restart": 2,
        "setup [entries]": 3,
        "bound": 1,
        "in_c_": 1,
        "solver::coarse": 1,
        "solver::coarse::rhs": 10,
        "solver::fine": 1,
        "solver::fine::rhs": 20,
        "solver::fine::rhs [parallel 0]": 40,
    }
    assert (report.calls("MAIN__"), report.calls("restart_")) == (1, 2)
    assert len(report.functions("rhs")) == 2
    work.gprof_report("--save=saved")
    assert source_calls(work.report("saved")) == source_calls(report)
    assert " heat" in work.gprof_report("--format=dot", "--by=calls").stdout.replace('"', " ")


@pytest.mark.full
def test_fortran_names_without_debug_information(work):
    run_fortran(work, "")
    calls = source_calls(work.report())
    assert (calls["restart"], calls["solver::fine"], calls["MAIN__"]) == (2, 1, 1)


@pytest.mark.full
def test_another_internal_procedure_changes_no_identity(work):
    gate = ["--diff=base", "--by=calls", "--fail-above=0"]
    run_fortran(work, "-g")
    work.gprof_report("--save=base")
    shutil.rmtree(work / "arcprof.data")
    run_fortran(work, "-g -DMORE")
    work.gprof_report(*gate)
    summed = work.report("base", "arcprof.data").functions("rhs")
    assert {row["source_name"]: row["calls"] for row in summed} == {
        "solver::coarse::rhs": 20,
        "solver::fine::rhs": 40,
    }
    run_fortran(work, "")  # the hosts are unknown, so the namesakes are numbered
    work.gprof_report(*gate)


@pytest.mark.parametrize("stripped", [False, True])
def test_function_chosen_by_an_ifunc(work, stripped):
    work.write(
        "library.c",
        """static volatile int wide;
        static int sum_wide(void) { return 1; }
        static int sum_narrow(void) { return 2; }
        static void *choose(void) { return wide ? sum_wide : sum_narrow; }
        int sum(void) __attribute__((ifunc("choose")));""",
    )
    library = work.compile("library.c", flags="-O1 -fPIC -shared", link=False)
    sample_everywhere(work, library, "sum_wide")
    if stripped:
        work.run("strip", library)
    (row,) = sampled_rows(work)
    assert row["source_name"] == "sum"
    assert row["name"].startswith("library+0x" if stripped else "sum_wide")
    assert " sum" in work.gprof_report("--format=tree").stdout.replace("sum_wide", "")


@x86_only
def test_assembly_with_no_size(work):
    work.write(
        "prog.s",
        """.globl main, untyped
        .type main, @function
        main: inc %eax; main.loop: inc %eax; ret
        untyped: inc %eax; inc %eax; ret
        .cfi_startproc; inc %eax; inc %eax; inc %eax; ret; .cfi_endproc
        .section .note.GNU-stack, "", @progbits
        """,
    )
    program = work.compile("prog.s", flags="", link=False)
    recording = Recording()
    module = recording.module(program)
    start = module.addresses["main"]
    for offset in range(17):
        recording.sample([module.place(start + offset)], 1)
    recording.save(work / "arcprof.data")
    seconds = {row["name"]: row["self"] for row in sampled_rows(work)}
    assert seconds == {"main": 5, "untyped": 5, f"prog+{start + 10:#x}": 7}


def test_names_in_gnu_debugdata(work):
    work.write("library.c", "static void inner(void) {}\nvoid exported(void) { inner(); }")
    library = work.compile("library.c", flags="-O0 -fPIC -shared", link=False)
    recording = Recording()
    at = recording.module(library)
    recording.sample([at["exported"], at["inner"]], 1)
    recording.save(work / "arcprof.data")
    work.run("objcopy", "--only-keep-debug", library, "names")
    work.run("objcopy", "--strip-all", "--keep-symbol=inner", "names")
    packed = lzma.compress((work / "names").read_bytes())
    work.run("strip", library, "-o", "bare")

    def report_with(section):
        work.write("section", section)
        work.run("objcopy", "--add-section", ".gnu_debugdata=section", "bare", library)
        return work.report()

    assert report_with(packed).arc("exported", "inner", "seconds") == 1
    damaged = report_with(packed[:-40])
    assert ".gnu_debugdata" in damaged.warnings
    assert (damaged.sum("total", "exported"), damaged.functions("inner")) == (1, [])
