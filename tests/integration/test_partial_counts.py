"""Counted, partly counted and uncounted functions, in each view, sum and comparison."""

import gzip
import re

import pytest

import gprof_text
from browser import chromium
from harness import TESTS, need
from page_profiles import read, write_page

MALLOC = "malloc [libc.so.6]"
RELEASED = TESTS / "data/allocators-1.archive"
GATE = "--by=calls", "--fail-above=0"

# Each run's directory: its program, the launcher's options and grow's rounds.
RUNS = {
    "pg": ("allocators", [], 3000),
    "again": ("allocators", [], 3000),
    "more": ("allocators", [], 3001),
    "unpatched": ("allocators", ["--no-patch"], 3000),
    "count": ("plain", ["--count=1,libnone.so"], 3000),
    "sampled": ("plain", [], 3000),
    "forbidden": ("plain", ["--count", "--no-patch"], 3000),
}


@pytest.fixture(scope="module")
def runs(module_work):
    work = module_work
    work.compile("allocators.c", flags="-O2 -g -pg -fno-builtin", link=False)
    work.compile("allocators.c", flags="-O2 -g -fno-builtin", link=False, output="plain")
    for name, (program, options, rounds) in RUNS.items():
        env = {"ARCPROF_DIR": name, "ARCPROF_RATE": "2000"}
        work.launch(*options, f"./{program}", str(rounds), env=env)
    return work


def text(runs, *arguments):
    return runs.gprof_report(*arguments).stdout


def state(row):
    return row["calls"], row["calls_partial"]


def arc(report, caller, callee):
    (found,) = (
        arc
        for arc in report.data["arcs"]
        if (report.names.get(arc["caller"]), report.names[arc["callee"]]) == (caller, callee)
    )
    return found


@pytest.mark.parametrize("run", ["pg", "count"])
@pytest.mark.parametrize("options", ["", "--inlines", "--merge-modules", "--focus=malloc"])
def test_a_library_function_is_partial_and_its_arcs_exact(runs, run, options):
    report = runs.report(run, *options.split())
    assert state(report.function("malloc")) == (3014, True)
    assert state(arc(report, "grow", "malloc")) == (3000, False)


def test_an_archive_keeps_the_states_and_the_header(runs):
    runs.gprof_report("count", "--save=count.archive")
    saved, direct = runs.report("count.archive"), runs.report("count")
    assert saved.data["header"] == direct.data["header"]
    assert state(saved.function("malloc")) == (3014, True)
    assert state(saved.function("label")) == (14, False)


def test_gnu_tables_keep_their_layout(runs):
    tables = text(runs, "pg", "-b", "-z")
    assert gprof_text.flat(tables)[MALLOC].calls is None
    assert gprof_text.flat(tables)["label"].calls == 14
    malloc = gprof_text.graph(tables)[MALLOC]
    assert (malloc.line.calls, malloc.spontaneous) == (None, True)
    assert malloc.parents["grow"].calls == "3000/3014"
    assert re.search(
        r"^Partly counted, only as called from allocators: .* malloc 3014\+", tables, re.M
    )
    assert f"=> {MALLOC}: 3000 calls," in text(runs, "pg", "-b", "-Agrow")


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ("--format=summary --sort=calls", r" 3014\+ +malloc"),  # and no time per call
        ("--format=tree --invert --by=calls", r" 3014\+ malloc.*\n.* 3000  . grow"),
        ("--format=dot --by=calls", r'malloc[^"]*3014\+ calls'),
        ("--format=svg --invert --by=calls --threshold=0", r"malloc[^<]*; 3014\+ calls"),
        ("--group=module", r"\d\+ +libc.so.6"),
        ("--who-calls=malloc", r"3014\+ calls.*\n.*\n *3000 .* grow\n *14 .* label\n"),
        ("--diff=again", r" 3014\+ +3014\+ +malloc"),
        ("--diff=unpatched", r"[ ~%]{8}3014\+ +malloc \[libc.so.6\]\n"),
    ],
)
def test_each_view_marks_a_partial_count(runs, options, pattern):
    assert re.search(pattern, text(runs, "pg", *options.split()))


def test_exports_mark_it_too(runs):
    need("callgrind_annotate")
    runs.gprof_report("pg", "-o", "p.callgrind")
    assert "\nevents: ns Calls Partial\n" in (runs / "p.callgrind").read_text()
    options = "--auto=no --threshold=100 --show-percs=no --show=Calls,Partial --sort=Calls"
    done = runs.run("callgrind_annotate", *options.split(), "--tree=caller", "p.callgrind")
    assert done.stderr == ""
    assert re.search(r"^ *3,000 +3,000 +< \S+:grow ", done.stdout, re.M)
    assert re.search(r"^ *3,014 +3,014 +\* +\S+:malloc ", done.stdout, re.M)
    assert re.search(r"^ *14 +[0.] +\* +\S+:label ", done.stdout, re.M)
    runs.gprof_report("pg", "-o", "p.pprof")
    assert b"partly" in gzip.decompress((runs / "p.pprof").read_bytes())


@pytest.mark.runtime
def test_the_page_marks_it(runs):
    with chromium() as page:
        page.open(write_page(runs, "pg"))
        rows = read(page, "functions", "calls", "per-call")
        assert rows["malloc"] == ("3,014+", "")
        assert rows["label"][0] == "14"
        page.click_row("functions", page.names("functions")[list(rows).index("malloc")])
        assert read(page, "callers", "calls")["grow"] == ("3,000",)
        assert page.console() == []


def test_an_estimate_gives_a_partly_counted_function_to_no_caller(runs):
    report = runs.report("pg", "--estimate")
    assert report.sum("self", "malloc") + report.sum("self", "free") > 0
    for caller in "grow", "copy":
        assert report.sum("total", caller) == report.sum("self", caller)
    assert "cycle" not in report.function("sort")  # through qsort


def test_a_filter_does_not_take_counted_callers_for_all(runs):
    """qsort may also have run under `grow`, from a module that is not counted."""
    assert runs.report("pg", "--exclude=grow").function("order")["calls"] is None


def test_a_linker_gets_no_library_symbols(runs):
    assert text(runs, "pg", "--order", "-b") == "main\ngrow\nlabel\ncopy\nsort\norder\n"


def test_a_sum_with_uncounted_library_calls_is_partial(runs):
    report = runs.report("pg", "unpatched")
    assert state(report.function("label")) == (28, False)
    assert state(arc(report, "grow", "malloc")) == (3000, True)


def test_an_archive_of_the_release_counted_no_library_calls(runs):
    report = runs.report("pg", RELEASED, "--merge-modules")
    assert state(report.function("label")) == (28, False)
    assert state(arc(report, "grow", "malloc")) == (3000, True)


def test_a_sum_with_a_run_without_count_is_partial(runs):
    report = runs.report("count", "sampled")
    assert state(report.function("label")) == (14, True)
    assert state(arc(report, "grow", "malloc")) == (3000, True)
    assert "Only some of the processes counted the functions of plain" in str(report.data["header"])


@pytest.mark.parametrize(
    ("run", "line"),
    [
        ("count", r"Counted by patching: \d+ functions of plain\."),
        ("count", r"Not counted: libnone.so, as no such module was loaded\."),
        ("unpatched", r"Not counted: the library calls of allocators, as --no-patch"),
        ("forbidden", r"Not counted: the functions and library calls of plain, as --no-patch"),
        ("sampled", r"No calls were counted\. For counts, run under 'arcprof --count'"),
    ],
)
def test_the_header_says_what_was_counted(runs, run, line):
    report = runs.report(run)
    assert re.search(line, "\n".join(report.data["header"]))
    assert ("--count=libnone.so" in report.warnings) == (run == "count")


@pytest.mark.parametrize("pair", [("pg", "again"), ("pg", "unpatched"), ("pg", RELEASED)])
def test_counts_that_one_side_lacks_trip_no_gate(runs, pair):
    for base, run in pair, pair[::-1]:
        runs.gprof_report(run, f"--diff={base}", *GATE)


def test_only_the_base_may_have_no_counts(runs):
    assert "no call was judged" in runs.gprof_report("count", "--diff=sampled", *GATE).stderr
    for run in "sampled", "forbidden":
        done = runs.gprof_report(run, "--diff=count", *GATE, status=1)
        assert "the profile has no call counts to judge" in done.stderr


def test_who_calls_speaks_of_its_own_option(runs):
    assert "Filtered by --who-calls=malloc" in text(runs, "pg", "--who-calls=malloc")
    assert (
        "--who-calls: 'mallok' matches no" in runs.gprof_report("pg", "--who-calls=mallok").stderr
    )


def test_a_count_that_the_base_lacks_was_unknown(runs):
    for run, base, name in ("pg", RELEASED, "qsort"), ("count", "sampled", "label"):
        changes = runs.report(run, f"--diff={base}").data["diff"]["functions"]
        (change,) = (change for change in changes if change["name"] == name)
        assert change["calls"]["before"] is None
        assert change["status"] != "new"


def test_one_more_call_to_malloc_trips_the_gate(runs):
    done = runs.gprof_report("more", "--diff=pg", *GATE, status=3)
    assert "malloc: calls from counted modules grew from 3014 to 3015" in done.stderr


def test_a_function_that_was_left_alone_has_no_count_and_its_share_is_told(work):
    work.write(
        "alone.c",
        r"""
        /* `loop` leads back into the first five bytes, where a patch would put its jump. */
        __asm__(".text; .globl hard; .type hard, @function; hard: .cfi_startproc;"
                "mov %rdi, %rcx; 1: loop 1b; ret; .cfi_endproc; .size hard, . - hard");
        void hard(long rounds);
        int main(void) { for (int i = 0; i < 50; i++) hard(2000000); }
        """,
    )
    work.launch("--count", work.compile("alone.c", flags="-O2 -g", link=False))
    report = work.report()
    assert state(report.function("hard")) == (None, False)
    assert arc(report, "main", "hard")["calls"] is None
    told = re.search(r"no count: 1, with (.*)% of the time \(1 with", str(report.data["header"]))
    assert float(told[1]) == pytest.approx(100 * report.share("self", "hard"), abs=0.06)
    assert "(hard:" not in work.gprof_report("-C", "-z").stdout
