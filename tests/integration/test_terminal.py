"""The pager, the tree on a terminal, --sort, --group and --no-header, on made-up profiles."""

import re
import subprocess

import pytest

from harness import LAUNCHER, REPORT
from made_up_stacks import NUMBERED, MadeUp, two_callers
from terminal import screen, table

PAGER = {"PAGER": "sed 's/^/paged:/'"}
SHORT = (100, 5)


def test_long_output_of_our_own_views_is_paged(work, modules):
    two_callers(modules).save(work)
    for view in ("--format=summary", "--format=tree", "--group=file", "--order"):
        text = screen(work, view, size=SHORT, env=PAGER)
        assert text == "".join(f"paged:{line}\n" for line in screen(work, view).splitlines())


def test_nothing_else_is_paged(work, modules):
    two_callers(modules).save(work)
    texts = [screen(work, view, size=SHORT, env=PAGER) for view in ("-b", "--format=json")]
    texts.append(screen(work, env=PAGER))
    texts.append(screen(work, size=SHORT, env=PAGER, stdin=subprocess.DEVNULL))
    texts.append(work.gprof_report("--format=tree", env=PAGER).stdout)
    for text in texts:
        assert "work" in text
        assert "paged:" not in text


def test_a_pager_that_is_missing_or_leaves_early(work, modules):
    MadeUp(modules).samples({f"main {a} {b}": 1 for a in NUMBERED for b in NUMBERED}).save(work)
    options = ["--format=tree", "--threshold=0"]
    assert screen(work, *options, env={"PAGER": "/missing/pager"}).count("\n") > 4000
    assert screen(work, *options, env={"PAGER": "head -n 1"}).count("\n") == 1


def tree_rows(text):
    return [" ".join(re.sub(r"[#|`+]", "", row).split()) for row in table(text, " share  ")]


def test_the_tree_folds_recursion(work, modules):
    made = MadeUp(modules).calls({"main sort": 2, "sort sort": 600, "sort compare": 602})
    made.samples({f"main{' sort' * depth} compare": 0.01 for depth in range(1, 301)})
    made.samples({"main sort sort": 1}).save(work)
    assert tree_rows(screen(work, "--format=tree")) == [
        "100.0% 4.00 s main",
        "100.0% 4.00 s 1.00 s 2 sort (recursive)",
        "75.0% 3.00 s 3.00 s 602 compare",
    ]
    assert tree_rows(screen(work, "--format=tree", "--invert")) == [
        "75.0% 3.00 s 602 compare",
        "75.0% 3.00 s 602 sort",
        "75.0% 3.00 s 2 main",
        "25.0% 1.00 s 602r sort",
        "25.0% 1.00 s 2 main",
    ]
    assert work.gprof_report("--format=tree").stdout.count("sort") > 100


def test_mutual_recursion_keeps_each_function_under_its_true_caller(work, modules):
    stacks = {"main even odd even odd work": 2, "main even odd even compare": 1}
    MadeUp(modules).samples(stacks).save(work)
    text = screen(work, "--format=tree")
    assert re.findall(r"[|`+] .*", text) == [
        "` even (recursive)",
        "+ odd",
        "| ` work",
        "` compare",
    ]


def test_a_terminal_is_told_of_recursion_in_a_count_and_a_pipe_gets_the_number(work, modules):
    for _ in range(2):
        made = MadeUp(modules).calls({"main sort": 2, "sort sort": 600, "main work": 555})
        made.samples({"main sort": 1}).save(work)
    for view in ("--order", "--diff=-2"):
        text = screen(work, view)
        assert re.findall(r"\b\d+r\b", text) == ["602r"]
        assert "r: the count includes recursive calls." in text
        assert "602r" not in work.gprof_report(view).stdout


def flat_names(work, *options):
    return [row.split()[-1] for row in table(work.gprof_report("-bp", *options).stdout, " name")]


def test_sort(work, modules):
    made = MadeUp(modules).calls({"main sort": 2, "sort compare": 50, "main work": 7})
    made.samples({"main sort compare": 2, "main sort": 1.5, "main work": 3}).save(work)
    orders = {
        "self": ["work", "compare", "sort"],
        "total": ["main", "sort", "work", "compare"],
        "calls": ["compare", "work", "sort"],
        "name": ["compare", "sort", "work"],
    }
    for key, names in orders.items():
        assert flat_names(work, f"--sort={key}") == names
        assert [row.split()[-1] for row in table(screen(work, f"--sort={key}"), "Most ")] == names
    assert flat_names(work, "--sort=name", "--top=2")[:2] == ["compare", "work"]
    assert "self|total|calls|name" in work.gprof_report("--sort=size", status=2).stderr
    assert "--sort has no effect" in work.gprof_report("--sort=self", "--format=svg").stderr


def groups(work, key, *options):
    return table(work.gprof_report(f"--group={key}", *options).stdout, f"  {key}")


def test_group_by_module_and_by_file(work, modules):
    two_callers(modules).save(work)
    assert groups(work, "module") == [
        "75.0% 1.50 s 100.0% 5105 prog",
        "25.0% 500 ms 100.0% libsort.so.1",
    ]
    assert groups(work, "module", "--sort=name")[0].endswith("libsort.so.1")
    assert groups(work, "file") == [
        f"75.0% 1.50 s 100.0% 5105 {modules / 'prog.c'}",
        f"25.0% 500 ms 100.0% {modules / 'sort.c'}",
    ]
    assert work.report("--group=module").data["groups"][0] == pytest.approx(
        {"name": "prog", "self": 1.5, "total": 2, "calls": 5105, "calls_partial": False}
    )
    work.gprof_report("--group=module", "--format=svg", status=2)


def test_a_groups_total_counts_a_sample_once(work, modules):
    stacks = {"main lib_sort compare lib_copy": 1, "main lib_sort compare": 1, "main": 2}
    MadeUp(modules).samples(stacks).save(work)
    assert groups(work, "module") == [
        "75.0% 3.00 s 100.0% prog",
        "25.0% 1.00 s 50.0% libsort.so.1",
    ]


def test_group_by_thread(work, modules):
    made = MadeUp(modules)
    for tid, name in enumerate(["pool-1", "pool-12", "pool 3", "io2", "42"], 100):
        ledger = made.recording.ledger(name, tid)
        made.calls({"worker work": 10}, ledger).samples({"worker work": 1}, ledger)
    made.save(work)
    assert groups(work, "thread") == [
        "60.0% 3.00 s 30 3 pool",
        "20.0% 1.00 s 10 1 42",
        "20.0% 1.00 s 10 1 io",
    ]


def test_no_header_leaves_gnu_gprofs_five_lines(work, modules):
    two_callers(modules).save(work)
    text = work.gprof_report("-b", "--no-header").stdout
    assert text.startswith("Flat profile:\n")
    assert text.splitlines()[5].endswith(" work")
    assert work.gprof_report("-b").stdout.endswith("\n\n" + text)


RELEASED = {
    LAUNCHER: "clock rate mode trace-events paused no-patch dir report help version",
    REPORT: """
        all all-lines annotated-source brief by call-sequence debug debug-dir demangle depth
        diff directory-path disassemble display-unused-functions estimate exclude exec-counts
        external-symbol-table fail-above file-format file-info file-ordering flat-profile focus
        format full-names function-ordering graph help hide ignore-non-functions
        inline-file-names inlines invert line list merge-modules min-count module
        no-annotated-source no-demangle no-exec-counts no-flat-profile no-fold-clones no-graph
        no-source no-static no-time noise order output phase phases pid print-path processes
        prune ranks run save separate-files skip-bad static-call-graph sum sysroot table-length
        thread threads threshold time top traditional version watch width window""",
}


@pytest.mark.runtime
@pytest.mark.parametrize("command", RELEASED, ids=lambda command: command.name)
def test_a_released_abbreviation_keeps_its_meaning(work, command):
    """A new option can only make a word ambiguous, and the shortest word is the first to suffer."""
    names = RELEASED[command].split()
    for name in names:
        starts = (name[:length] for length in range(1, len(name)))
        unique = [word for word in starts if sum(n.startswith(word) for n in names) == 1]
        for word in unique[:1]:
            assert "ambiguous" not in work.run(command, f"--{word}", status=None).stderr, word
