"""--order, on programs whose order of first calls is known."""

import pytest

from harness import need

SOURCE_TEXT = """
#define KEEP __attribute__((noinline))
static volatile int sink;
KEEP void zebra(void) { sink += 1; }
KEEP void never(void) { sink += 2; }
KEEP void apple(void) { sink += 3; }
KEEP void tail_called(void) { sink += 4; }
KEEP void jumper(void) { sink += 5; tail_called(); }
KEEP static void mango(int step) { apple(); zebra(); sink += step; }
KEEP __attribute__((constructor)) void prepare(void) { sink += 6; }
int main(int argc, char **argv)
{
    zebra();
    for (int i = 0; i < 5000 * argc; i++)
        mango(7);
    apple();
    jumper();
    return argv == 0;
}
"""
EXPECTED = [
    ("prepare", 1, None),
    ("main", 1, None),
    ("zebra", 5001, "main"),
    ("mango", 5000, "main"),
    ("apple", 5001, "mango"),
    ("jumper", 1, "main"),
    ("tail_called", 1, "jumper"),
]
NAMES = [name for name, _, _ in EXPECTED]


def build_and_run(work, **options):
    work.run(work.compile(work.write("prog.c", SOURCE_TEXT), **options))


@pytest.mark.parametrize("flags", ["-O0 -pg", "-O2 -pg", "-O2 -finstrument-functions"])
def test_json(work, cc, flags):
    build_and_run(work, cc=cc, flags=f"-g {flags}")
    report = work.report("--order")
    rows = report.data["order"]
    callers = [report.names.get(row["first_caller"]) for row in rows]
    assert [
        (row["name"], row["calls"], caller if caller in NAMES else None)
        for row, caller in zip(rows, callers, strict=True)
    ] == EXPECTED
    assert all(row["file"].endswith("/prog.c") for row in rows)


def test_text(work):
    build_and_run(work)
    rows = [line.split() for line in work.gprof_report("--order").stdout.splitlines()[1:]]
    assert [row[3] for row in rows] == NAMES
    assert rows[4] == ["5", "5001", "prog.c", "apple", "<-", "mango"]


def test_lld_lays_out_the_functions_in_that_order(work):
    need("ld.lld")
    build_and_run(work, flags="-O3 -pg")
    symbols = work.gprof_report("--order", "-b").stdout
    assert [symbol.split(".")[0] for symbol in symbols.split()] == NAMES
    work.write("order.txt", symbols)
    linking = ["-fuse-ld=lld", "-Wl,--fatal-warnings,--symbol-ordering-file=order.txt"]
    work.run("gcc", "-O3", "-ffunction-sections", "prog.c", "-o", "ordered", *linking)
    laid_out = work.run("nm", "-n", "--format=just-symbols", "ordered").stdout.split()
    assert [symbol for symbol in laid_out if symbol in symbols.split()] == symbols.split()


def test_a_linker_gets_mangled_names(work):
    work.write("prog.cc", "namespace n { int f(int x) { return x; } } int main() { n::f(0); }")
    work.run(work.compile("prog.cc", flags="-O0 -pg"))
    assert work.gprof_report("--order", "-b").stdout == "main\n_ZN1n1fEi\n"
    assert "n::f(int)" in work.gprof_report("--order").stdout


def test_without_an_order_it_says_what_to_do(work):
    build_and_run(work, link=False)
    assert "plain gmon.out" in work.gprof_report("--order", "prog", status=1).stderr
    work.launch(work.compile("prog.c", flags="-O2", link=False))
    assert "-pg" in work.gprof_report("--order", status=1).stderr
