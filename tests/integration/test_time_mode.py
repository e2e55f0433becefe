"""Time mode and trace mode on real programs, which measure the bounds of their own calls."""

import math
import signal

import pytest

from harness import COMPILERS, REPORT, Report
from timed_reports import arc_times, chrome_trace, function_times, sequence

pytestmark = pytest.mark.runtime

FLAGS = "-O2 -finstrument-functions -pthread"
TIME, TRACE = {"ARCPROF_MODE": "time"}, {"ARCPROF_MODE": "trace"}
BUCKET = 2 ** (1 / 8)


@pytest.fixture(scope="module", params=COMPILERS)
def durations(request, module_work):
    name = f"durations-{request.param}"
    return module_work.compile("timed/durations.cc", flags=FLAGS, cc=request.param, output=name)


@pytest.fixture(scope="module", params=COMPILERS)
def last_calls(request, module_work):
    name = f"last_calls-{request.param}"
    return module_work.compile("timed/last_calls.c", flags=FLAGS, cc=request.param, output=name)


class Scene:
    """A run of durations.cc, and the bounds that it printed."""

    def __init__(self, work, program, name, rounds, env=TIME):
        self.bounds = {}
        for line in work.run(program, name, rounds, env=env).stdout.splitlines():
            watched, low, high = line.split()
            self.bounds.setdefault(watched, []).append((int(low) / 1e9, int(high) / 1e9))
        self.report = work.report()
        self.functions = function_times(self.report)

    def check(self, seconds, watched, statistic=sum, margin=1.0):
        """The clock's rate is known to 1%, and each call's hooks to a few microseconds."""
        low, high = map(statistic, zip(*self.bounds[watched], strict=True))
        assert 0.99 * low / margin - 5e-6 <= seconds <= 1.01 * high * margin + 5e-6


def percentile(percent):
    return lambda values: sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def test_a_rare_slow_call_and_the_usual_one_both_show(work, durations):
    scene = Scene(work, durations, "rare", 1000)
    row = scene.functions["work"]
    assert row["calls"] == 1000
    scene.check(row["total"], "work")
    scene.check(row["min"], "work", min)
    scene.check(row["median"], "work", percentile(50), BUCKET)
    scene.check(row["p99"], "work", percentile(99), BUCKET)
    scene.check(row["max"], "work", max)
    assert row["median"] < 200e-6
    assert row["max"] > 9.9e-3


def test_the_cost_of_the_hooks_is_taken_out(work, durations):
    scene = Scene(work, durations, "empty", 2000)
    with_hooks = min(high for _, high in scene.bounds["only_calls"])
    assert scene.functions["empty"]["calls"] == 200_000
    assert scene.functions["empty"]["median"] < with_hooks / 100 / 2
    assert scene.functions["only_calls"]["min"] < with_hooks / 2
    own = sum(row["self"] for row in scene.functions.values())
    assert own == pytest.approx(scene.functions["main"]["total"], abs=0.3e-3)  # 1 ns a call


def test_self_time_leaves_out_callees(work, durations):
    scene = Scene(work, durations, "self", 10)
    parent, callee = scene.functions["parent"], arc_times(scene.report)["parent", "work"]
    scene.check(parent["total"], "parent")
    scene.check(callee["total"], "work")
    assert parent["self"] == pytest.approx(parent["total"] - callee["total"], abs=1e-6)
    assert parent["self"] >= 0.99 * sum(low for low, _ in scene.bounds["own"])


@pytest.mark.parametrize(("name", "function"), [("recursion", "recurse"), ("cycle", "ping")])
def test_recursion_counts_once(work, durations, name, function):
    scene = Scene(work, durations, name, 10)
    row = scene.functions[function]
    assert row["calls"] == 50
    scene.check(row["total"], function)
    scene.check(row["self"], function)
    scene.check(row["max"], function, max)
    inner = arc_times(scene.report)["pong" if name == "cycle" else function, function]
    assert inner["calls"] == 40
    assert 0.99 * 40 * 200e-6 < inner["total"] < row["total"]


@pytest.mark.parametrize(
    ("name", "function", "inner_calls"), [("cleanup", "guarded", 20), ("signal", "interrupted", 10)]
)
def test_destructors_and_handlers_are_inside_a_call(work, durations, name, function, inner_calls):
    scene = Scene(work, durations, name, 10)
    assert scene.functions["work"]["calls"] == inner_calls
    scene.check(scene.functions[function]["total"], function)
    own = scene.functions[function]["self"]
    assert own + scene.functions["work"]["total"] <= scene.functions[function]["total"] + 1e-5


def test_totals_go_on_after_a_handler_has_jumped_out_of_a_hook(work, durations):
    scene = Scene(work, durations, "timeouts", 1)
    scene.check(scene.functions["work_after_timeouts"]["total"], "work_after_timeouts")
    scene.check(scene.functions["maybe_work"]["total"], "work_after_timeouts")
    arc = arc_times(scene.report)["work_after_timeouts", "maybe_work"]
    scene.check(arc["total"], "work_after_timeouts")
    assert scene.functions["leave"]["total"] > 0.98 * 300e-6


def test_coroutines_keep_their_own_calls(work, durations):
    scene = Scene(work, durations, "coroutines", 1)
    assert scene.functions["yield"]["calls"] == 6
    scene.check(scene.functions["yield"]["min"], "yield", min)
    scene.check(scene.functions["yield"]["max"], "yield", max)


LEAVING = [("longjmp", 10), ("throw", 10), ("pthread_exit", 10), ("exit", 1)]


@pytest.mark.parametrize(("name", "rounds"), LEAVING)
def test_calls_end_where_they_are_left(work, durations, name, rounds):
    scene = Scene(work, durations, name, rounds)
    assert scene.functions["descend"]["calls"] == 3 * rounds
    assert arc_times(scene.report)["descend", "leave"]["calls"] == rounds
    scene.check(scene.functions["descend"]["total"], "descend")
    scene.check(scene.functions["leave"]["self"], "descend")
    assert scene.functions["main"]["calls"] == 1


@pytest.mark.parametrize(("name", "rounds"), LEAVING[:3])
def test_traced_calls_end_where_they_are_left(work, durations, name, rounds):
    scene = Scene(work, durations, name, rounds, TRACE)
    calls = [call for root in chrome_trace(work).values() for call in root.find("descend")]
    assert [(call.outline(), call.partial) for call in calls] == rounds * [
        ("descend(descend(descend(leave)))", "")
    ]
    scene.check(sum(call.end_ns - call.start_ns for call in calls) / 1e9, "descend")


@pytest.mark.parametrize(
    ("name", "rounds", "calls"),
    [("threads", 3, 240), ("fork", 1, 4), ("clone", 1, 2), ("pause", 1, 2)],
)
def test_all_tasks_and_phases_add_up(work, durations, name, rounds, calls):
    scene = Scene(work, durations, name, rounds)
    assert scene.functions["work"]["calls"] == calls
    scene.check(scene.functions["work"]["total"], "work")
    scene.check(scene.functions["work"]["max"], "work", max)

    scene = Scene(work, durations, name, rounds, TRACE)
    traced = [call for root in chrome_trace(work).values() for call in root.find("work")]
    assert len(traced) == calls
    scene.check(sum(call.end_ns - call.start_ns for call in traced) / 1e9, "work")


def test_a_thread_whose_events_were_all_overwritten_is_counted(work, durations):
    work.run(durations, "pthread_exit", 50, env=TRACE | {"ARCPROF_TRACE_EVENTS": "16"})
    text = work.gprof_report("--call-sequence").stdout
    lost = int(text.partition("No event is left of ")[2].split()[0])
    assert text.count("\nThread ") + lost == 51


def test_a_trace_shows_an_exit_from_a_deep_call(work, durations):
    work.run(durations, "exit", 1, env=TRACE)
    assert sequence(work)[-3:] == ["  leave", "  descend x 3", "  main"]


def test_a_whole_trace(work, last_calls):
    work.run(last_calls, 1000, "return", env=TRACE)
    assert "overwritten" not in work.gprof_report("--call-sequence").stdout
    assert sequence(work) == [
        "main",
        "  serve",
        "    1000 times:",
        "      parse",
        "        token x 3",
        "      reply",
        "    finish",
    ]
    assert sequence(work, "--depth=2") == ["main", "  serve"]
    assert sequence(work, "--focus=parse") == ["parse x 1000", "  token x 3"]


@pytest.mark.parametrize(("how", "number"), [("crash", signal.SIGSEGV), ("kill", signal.SIGKILL)])
def test_the_last_calls_survive(work, last_calls, how, number):
    """32 events are the entry of `finish`, three requests of ten, and one exit."""
    work.launch("--mode=trace", "--trace-events=32", last_calls, 5000, how, status=-number)
    assert "Earlier events were overwritten" in work.gprof_report("--call-sequence").stdout
    assert sequence(work) == [
        "main  (began earlier, still open)",
        "  serve  (began earlier, still open)",
        "    reply  (began earlier)",
        "    3 times:",
        "      parse",
        "        token x 3",
        "      reply",
        "    finish  (still open)",
        "Open at the end, innermost first:",
        "  finish",
        "  serve",
        "  main",
    ]


def test_a_ring_is_read_while_it_turns(work, last_calls):
    with work.start(last_calls, 0, "never", env=TRACE | {"ARCPROF_TRACE_EVENTS": "4096"}) as server:
        try:
            server.stdout.readline()
            traces = [chrome_trace(work) for _ in range(5)]
        finally:
            server.kill()
    for (root,) in map(dict.values, traces):
        calls = (root.find("serve") or [root])[0].inside
        outlines = " ".join(call.outline() for call in calls[1:-1])
        assert len(calls) > 100
        assert outlines in len(calls) * "parse(token token token) reply "


def test_watching_shows_each_call_once(work, last_calls):
    with work.start(last_calls, 1000, "wait", env=TIME) as server:
        server.stdout.readline()
        with work.start(REPORT, "--watch=0.05", "--format=json") as watch:
            first = watch.stdout.readline()
            server.communicate(7 * "\n")
            texts = (first + watch.stdout.read()).split("\n}\n")[:-1]
    windows = [function_times(Report(text + "}")) for text in texts]
    assert sum(window["parse"]["calls"] for window in windows if "parse" in window) == 7
    assert not any("reply" in window for window in windows)


def test_an_idle_window_shows_the_open_calls(work, last_calls):
    with work.start(last_calls, 10, "wait", env=TRACE) as server:
        server.stdout.readline()
        (root,) = chrome_trace(work, "--window=0.01").values()
        server.communicate("")
    assert root.outline() == "(main(serve(finish)))"


@pytest.mark.parametrize("env", [TIME, TRACE])
def test_a_mode_without_its_hooks_is_pointed_out(work, env):
    work.run(work.compile("timed/last_calls.c", flags="-O1 -pg"), 10, "return", env=env)
    assert f"ARCPROF_MODE={env['ARCPROF_MODE']} had no effect" in work.gprof_report().stdout
    for option in ("--call-sequence", "--format=trace"):
        done = work.gprof_report(option, status=1)
        assert "-finstrument-functions" in done.stderr
        assert done.stdout == ""
