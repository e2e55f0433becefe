"""The reports of time mode and trace mode, on made-up recordings."""

import random
import re
import struct

import pytest

from made_up import build_program, start
from recording_writer import TIME_MODE, TIMINGS, TRACE, TRACE_MODE, chunk
from timed_reports import arc_times, chrome_trace, function_times, sequence


@pytest.fixture(scope="module")
def program(module_work):
    return build_program(module_work)


@pytest.fixture
def timed(program):
    recording, at = start(program, mode=TIME_MODE)
    worker = recording.ledger("worker", 77)
    recording.timing(at["main"], at["alpha"], 989 * [100_000] + 11 * [10_000_000])
    recording.timing(at["main"], at["beta"], [3_000_000], self_ns=2_000_000, ledger=worker)
    recording.timing(at["beta"], at["alpha"], 1000 * [1000], ledger=worker)
    return recording


def events_of(script, at, ledger=1):
    """In "a( b )", a calls b. Each event takes a microsecond."""
    stack = []
    for word in script.split():
        if word != ")":
            yield at[word.rstrip("(")], len(stack), True, ledger
            stack.append(at[word.rstrip("(")])
        if not word.endswith("("):
            yield stack.pop(), len(stack), False, ledger


def traced(work, program, script, capacity=1024, **fields):
    recording, at = start(program, mode=TRACE_MODE, **fields)
    recording.trace(list(events_of(script, at)), capacity)
    return recording.save(work / "arcprof.data")


def test_functions_sum_their_arcs(work, timed):
    timed.save(work / "arcprof.data")
    report = work.report()
    alpha, arc = function_times(report)["alpha"], arc_times(report)["main", "alpha"]
    assert (alpha["calls"], alpha["total"]) == (2000, pytest.approx(0.2099))
    assert (alpha["min"], alpha["max"]) == (1e-6, 0.01)
    assert (alpha["median"], alpha["p99"]) == pytest.approx((1e-6, 1e-4), rel=0.09)
    assert (arc["median"], arc["p99"]) == pytest.approx((1e-4, 1e-2), rel=0.09)


def test_the_tables_as_text(work, timed):
    timed.save(work / "arcprof.data")
    text = work.gprof_report().stdout
    row = "         1  3.00 ms  2.00 ms  3.00 ms  3.00 ms  3.00 ms  3.00 ms  "
    assert f"{row}beta\n" in text
    assert f"{row}main -> beta\n" in text
    assert " -> beta" not in work.gprof_report("--top=1").stdout
    assert " -> alpha" not in work.gprof_report("-pbeta").stdout


@pytest.mark.parametrize(
    ("option", "calls"),
    [
        ("--thread=worker", {"alpha": 1000, "beta": 1}),
        ("--focus=beta", {"alpha": 1000, "beta": 1}),
        ("--exclude=beta", {"alpha": 1000}),
    ],
)
def test_filters_apply_to_timings(work, timed, option, calls):
    timed.save(work / "arcprof.data")
    rows = function_times(work.report(option))
    assert {name: row["calls"] for name, row in rows.items()} == calls


def test_percentiles_are_within_a_bucket(work, program):
    generator = random.Random(1)
    durations = sorted(round(generator.lognormvariate(10, 2)) for _ in range(5000))
    recording, at = start(program, mode=TIME_MODE)
    recording.timing(at["main"], at["alpha"], durations)
    row = function_times(work.report(recording.save(work.path)))["alpha"]
    assert row["median"] == pytest.approx(durations[2499] / 1e9, rel=0.09)
    assert row["p99"] == pytest.approx(durations[4949] / 1e9, rel=0.09)


def test_archives_keep_timings_and_traces(work, program, timed):
    timed.save(work / "arcprof.data")
    traced(work, program, "main( " + 20 * "alpha( beta ) " + "beta(", capacity=16)
    wanted = ["-b", "--format=json", "--threads", "--call-sequence", "--format=trace"]
    before = [work.gprof_report("--all", option).stdout for option in wanted]
    work.gprof_report("--all", "--save=saved")
    assert [work.gprof_report("saved", option).stdout for option in wanted] == before


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("alpha alpha beta alpha", "alpha x 2|beta|alpha"),
        ("alpha( beta ) alpha( beta beta )", "alpha|  beta|alpha|  beta x 2"),
        (3 * "alpha alpha beta " + "alpha", "3 times:|  alpha x 2|  beta|alpha"),
        (
            2 * "main( alpha beta alpha beta ) beta ",
            "2 times:|  main|    2 times:|      alpha|      beta|  beta",
        ),
    ],
)
def test_repeats_are_folded(work, program, script, expected):
    traced(work, program, script)
    assert sequence(work) == expected.split("|")


def test_calls_that_differ_below_the_depth_are_folded(work, program):
    traced(work, program, "alpha( beta ) alpha( beta beta )")
    text = work.gprof_report("--call-sequence", "--depth=1").stdout
    assert text.endswith("         2   8.00 us  alpha x 2\n")


def test_folding_loses_no_call(work, program):
    generator = random.Random(2)

    def calls(depth):
        names = generator.choices(["alpha", "beta"], k=generator.randrange(1, 4) if depth else 0)
        return generator.randrange(1, 4) * "".join(f"{n}( {calls(depth - 1)}) " for n in names)

    script = "".join(calls(3) for _ in range(5))
    traced(work, program, script, capacity=1 << 14)
    text = work.gprof_report("--call-sequence").stdout
    counts = re.findall(r"^ +(\d+) +[\d.]+ .s +beta", text, re.M)
    assert sum(map(int, counts)) == script.count("beta") > 2 * len(counts)


@pytest.mark.parametrize("capacity", [1, 2, 4, 8])
@pytest.mark.parametrize("length", [5, 6, 7, 8, 9, 10])
def test_a_ring_may_start_and_end_anywhere(work, program, capacity, length):
    script = [
        "main(",
        "alpha(",
        "beta",
        "alpha(",
        "beta",
        ")",
        ")",
        "alpha(",
        "beta",
        "beta(",
        "alpha",
    ][:length]
    traced(work, program, " ".join(script), capacity)
    stack = []
    for word in script:
        stack = stack[:-1] if word == ")" else stack + re.findall(r"(\w+)\(", word)
    (call,) = chrome_trace(work).values()
    for name in stack:
        call = call.inside[-1]
        assert (call.name, "still open" in call.partial) == (name, True)
    assert not any("still open" in inner.partial for inner in call.inside)


def test_filters_apply_to_calls_that_began_earlier(work, program):
    traced(work, program, "main( alpha( " + 20 * "beta " + ") beta )", capacity=8)
    assert sequence(work, "--focus=alpha") == ["alpha  (began earlier)", "  beta x 2"]
    assert sequence(work, "--exclude=alpha") == ["main  (began earlier)", "  beta"]


def test_a_very_deep_trace(work, program):
    traced(work, program, 30_000 * "alpha( " + "beta(", capacity=1 << 14)
    lines = sequence(work)
    assert max(map(len, lines)) < 130
    assert lines[-4:] == [
        "  beta",
        "  alpha x 16383",
        "  (13361 calls not in the trace)",
        "  alpha x 256",
    ]


def test_processes_with_one_pid_stay_apart(work, program):
    traced(work, program, "main( alpha(", pid=7, host="one", run_id=5)
    traced(work, program, "main( beta(", pid=7, host="two", run_id=5)
    outlines = sorted(root.outline() for root in chrome_trace(work).values())
    assert outlines == ["(main(alpha))", "(main(beta))"]


def ring(written, capacity, ledger=1):
    event = struct.pack("<2Q2I", 1, 0, 1, ledger)
    return chunk(TRACE, struct.pack("<2Q6144x", written, capacity) + 4 * event)


def timing(low=1, kind=1, ledger=1, bucket=1):
    numbers = struct.pack("<8Q2I2Q", 0, 0, 1, 1, 1, 1, low, 1, kind, ledger, bucket, bucket)
    return chunk(TIMINGS, numbers.ljust(2632, b"\0"))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (ring(1, 0), "not a power of two"),
        (ring(1, 3), "not a power of two"),
        (ring(1, 2**62), "does not fit"),
        (ring(2**64 - 1, 4), "claims"),
        (ring(1, 4, ledger=9), "no ledger 9"),
        (timing(low=2), "longer than its longest"),
        (timing(kind=7), "unknown kind"),
        (timing(ledger=9), "no ledger 9"),
        (timing(bucket=2**63), "64 bits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(work, program, bad, cause):
    recording, _ = start(program, mode=TRACE_MODE)
    recording.chunks.append(bad)
    path = recording.save(work.path)
    message = work.gprof_report(path, status=1).stderr
    assert f"{path}: damaged at offset" in message
    assert cause in message


@pytest.mark.parametrize("other", ["--format=json", "--order", "--output=page.html"])
def test_the_sequence_is_text_only(work, other):
    assert "--call-sequence" in work.gprof_report("--call-sequence", other, status=2).stderr
