"""--focus, --exclude, --hide, --thread, --pid and --phase, and their parts, through JSON."""

import json
import random
from collections import Counter

import pytest

from disassembly import Code
from harness import Report
from made_up_stacks import NUMBERED, MadeUp, plain_gmon, two_callers, two_threads
from recording_writer import Recording


def table(report):
    """Each function's self time and calls."""
    return {f["name"]: (round(f["self"], 6), f["calls"]) for f in report.data["functions"]}


def parts(work, *options):
    return {part["name"]: Report(json.dumps(part)) for part in work.report(*options).data["parts"]}


def test_focus_keeps_the_counts_that_it_can_know(work, modules):
    two_callers(modules).save(work)
    report = work.report("--focus=seldom")
    assert report.data["seconds"] == pytest.approx(0.9)
    assert table(report) == {
        "lib_start": (0, None),
        "main": (0, None),
        "seldom": (0, 1),
        "work": (0.9, 1),
    }
    assert any("--focus=seldom" in line and "45.0%" in line for line in report.data["header"])


def test_a_count_from_both_sides_is_blank(work, modules):
    two_callers(modules).calls({"work even": 50}).save(work)
    for option in ("--focus=seldom", "--exclude=seldom"):
        assert work.report(option).function("even")["calls"] is None
    assert work.report("--focus=work").calls("even") == 50
    assert work.report("--focus=often", "--focus=sel*").calls("even") == 50


def test_a_gmon_out_gets_no_part_of_a_blank_count(work, modules):
    two_callers(modules).calls({"work even": 50, "seldom even": 7}).save(work)
    whole = work.report("--focus=seldom")
    assert whole.function("even")["calls"] is None
    work.gprof_report("--focus=seldom", "-o", "gmon.part")
    part = work.report(whole.data["modules"][0]["path"], "gmon.part")
    assert (part.calls("work"), part.functions("even")) == (1, [])


def test_exclude(work, modules):
    two_callers(modules).save(work)
    report = work.report("--exclude=seldom")
    assert report.data["seconds"] == pytest.approx(1.1)
    assert not report.functions("seldom")
    assert table(report)["work"] == (0.1, 99)
    assert table(report)["main"] == (0.2, 1)


@pytest.mark.parametrize("module", ["libsort.so.1", "libsort.so", "libsort", "*sort*"])
def test_hide_gives_time_to_callers_and_keeps_a_callback_s_count(work, modules, module):
    two_callers(modules).samples({"lib_start": 0.5}).save(work)
    report = work.report(f"--hide={module}")
    assert table(report) == {
        "<hidden>": (0.5, None),
        "main": (0.204, 1),
        "often": (0, 1),
        "seldom": (0, 1),
        "work": (1, 100),
        "sort": (0.496, 2),
        "compare": (0.3, 5000),
    }
    assert report.arc("sort", "compare", "seconds") == pytest.approx(0.3)
    assert report.arc(None, "compare") == 5000


def test_a_name_that_matches_nothing_is_told(work, modules):
    two_callers(modules).save(work)
    report = work.report("--focus=seldon")
    assert "seldom" in report.warnings
    assert report.data["functions"] == []
    report = work.report("--exclude=seldon", "--hide=libs")
    assert "--hide=libs matches no module" in report.warnings
    assert table(report) == table(work.report())
    for option in ("--thread=nobody", "--pid=99", "--phase=none"):
        assert option.split("=")[1] in work.gprof_report(option, status=1).stderr


def random_run(seed):
    """Every call of a run as its whole stack, and the functions that have no hooks."""
    chance = random.Random(seed)
    names = ["main", *NUMBERED[:11]]
    callees = {name: chance.sample(names[1:], 2) for name in names}
    stacks = [("main",)]
    for stack in stacks:
        if len(stack) < 6:
            stacks += [(*stack, name) for name in callees[stack[-1]] if chance.random() < 0.8]
    return stacks, set(chance.sample(names[1:], seed % 3))


def test_no_count_is_wrong_on_random_runs(work, modules):
    known = 0
    for seed in range(24):
        stacks, unhooked = random_run(seed)
        hooked = [stack for stack in stacks if stack[-1] not in unhooked]
        sampled = stacks[seed % 4 :: 4]
        made = MadeUp(modules).calls(Counter(" ".join(("?", *stack)[-2:]) for stack in hooked))
        made.samples({" ".join(stack): 1 for stack in sampled}).save(work)
        name = hooked[len(hooked) // 3][-1]
        for option, under in (("--focus", True), ("--exclude", False)):
            report = work.report(f"{option}={name}")
            assert report.data["seconds"] == sum((name in stack) == under for stack in sampled)
            truth = Counter(stack[-1] for stack in hooked if (name in stack) == under)
            for function, (_, calls) in table(report).items():
                assert calls in (None, truth[function]), (seed, option, name, function)
                known += bool(calls)
    assert known > 60, "blank is never wrong, and of no use"


def test_focus_without_stacks_shares_time_by_counts(work):
    operands = plain_gmon(work)
    whole = work.report(*operands)
    for option in ("--focus=often", "--exclude=seldom"):
        report = work.report(option, *operands)
        assert report.calls("work") == whole.arc("often", "work")
        assert report.sum("self", "work") == pytest.approx(0.75 * whole.sum("self", "work"))
        assert report.sum("total", "often") == pytest.approx(whole.sum("total", "often"))


@pytest.mark.parametrize("thread", ["77", "pool;1", "pool*"])
def test_thread(work, modules, thread):
    two_threads(modules).save(work)
    report = work.report(f"--thread={thread}")
    assert table(report) == {"lib_start": (0, None), "worker": (0, 1), "work": (3, 30)}


def test_processes(work, modules):
    two_threads(modules, pid=10, run_id=1).save(work)
    two_callers(modules, pid=11, run_id=1).save(work)
    report = work.report("--pid=11")
    assert [process["pid"] for process in report.data["processes"]] == [11]
    assert table(report)["work"] == (1, 100)
    assert table(work.report("--pid=10", "--thread=main"))["work"] == (1, 10)
    assert {name: table(part)["work"] for name, part in parts(work, "--processes").items()} == {
        "prog (process 10)": (4, 40),
        "prog (process 11)": (1, 100),
    }
    assert {name: part.calls("work") for name, part in parts(work, "--threads").items()} == {
        "main (thread 10 of process 10)": 10,
        "pool;1 (thread 77 of process 10)": 30,
        "main (thread 11 of process 11)": 100,
    }


def test_phases(work, modules):
    made = MadeUp(modules, pid=5).calls({"main often": 1, "often work": 1})
    for phase, calls in (("load", 2), ("solve", 4)):
        ledger = made.recording.ledger("main", 5, phase)
        made.calls({"often work": calls}, ledger).samples({"main often work": calls}, ledger)
    made.save(work)
    assert table(work.report("--phase=solve"))["work"] == (4, 4)
    assert table(work.report("--phase=solve", "--phase=load", "--focus=often"))["work"] == (6, 6)
    assert [(name, part.calls("work")) for name, part in parts(work, "--phases").items()] == [
        ("outside every phase", 1),
        ("phase load", 2),
        ("phase solve", 4),
    ]


@pytest.mark.parametrize("view", ["text", "tree", "svg", "dot", "folded", "callgrind"])
def test_filters_and_parts_reach_every_view(work, modules, view):
    two_threads(modules).save(work)
    assert "worker" in work.gprof_report(f"--format={view}").stdout
    assert "worker" not in work.gprof_report(f"--format={view}", "--thread=main").stdout
    assert "1 (thread 77)" in work.gprof_report(f"--format={view}", "--threads").stdout


def test_a_gmon_out_cannot_hold_parts(work, modules):
    two_threads(modules).save(work)
    done = work.gprof_report("--format=gmon", "-o", "out", "--threads", status=2)
    assert "--thread," in done.stderr
    assert not (work / "out").exists()


def test_a_tree_starts_at_the_focus(work, modules):
    two_callers(modules).save(work)
    text = work.gprof_report("--format=tree", "--focus=work").stdout
    assert text.splitlines()[-1].split() == ["100.0%", "#" * 10, "1.000", "1.000", "100", "work"]
    assert "seldom" in work.gprof_report("--format=tree", "--focus=work", "--invert").stdout


def test_hide_takes_the_stubs_along(work):
    source = work.write("stub.c", "int getpid(void);\nint main(void) { return getpid(); }\n")
    program = work.compile(source, flags="-O0", link=False)
    recording = Recording()
    code = Code(recording, program)
    recording.module(work.run("cc", "-print-file-name=libc.so.6").stdout.strip())
    recording.sample([code.after_call("main", "getpid"), code.start("getpid@plt")], 1)
    recording.save(work / "arcprof.data")
    assert table(work.report())["getpid@plt"] == (1, None)
    assert table(work.report("--hide=libc")) == {"main": (1, None)}


def test_top_shortens_the_json(work, modules):
    two_callers(modules).save(work)
    document = json.loads(work.gprof_report("--format=json", "--top=3", "--order").stdout)
    assert [row["name"] for row in document["functions"]] == ["work", "lib_sort", "compare"]
    assert [(arc["caller"], arc["callee"], arc["calls"]) for arc in document["arcs"]] == [
        (1, 2, 5000)
    ]
    assert (document["seconds"], document["functions_left_out"]) == (2, 6)
    assert [row["id"] for row in document["order"]] == [None] * 3
    assert set(table(work.report("--top=2", "--by=calls"))) == {"compare", "work"}


def test_processes_come_in_the_order_of_their_ranks(work, modules):
    for rank in (2, 0, 1):
        MadeUp(modules, rank=rank, pid=100 + rank, run_id=7).calls({"main work": 1}).save(work)
    assert [part["pid"] for part in work.report("--processes").data["parts"]] == [100, 101, 102]
