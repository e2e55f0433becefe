"""--diff and --fail-above, on made-up recordings and across a real rebuild."""

import pytest

from recording_writer import Recording

NAMES = ["steady", "slower", "gone", "fresh"]


@pytest.fixture(scope="module")
def program(module_work):
    source = "".join(f"void {name}(void) {{}}\n" for name in NAMES) + "int main(void) {}\n"
    return module_work.compile(module_work.write("prog.c", source), flags="-O0", link=False)


def record(directory, program, functions, **fields):
    """`functions` gives the seconds and calls of each that main calls."""
    recording = Recording(**fields)
    at = recording.module(program)
    for name, (seconds, calls) in functions.items():
        recording.sample([at["main"], at[name]], seconds)
        if calls:
            recording.call(at["main"], at[name], calls)
    recording.save(directory)
    return recording


@pytest.fixture
def runs(work, program):
    before = {"steady": (8, 1000), "slower": (4, 2000), "gone": (1, 5)}
    after = {"steady": (8.04, 1000), "slower": (6, 2100), "fresh": (0.4, 7)}
    return [record(work / "arcprof.data", program, side) for side in (before, after)]


def changes(report):
    return {row["name"]: row for row in report.data["diff"]["functions"]}


def test_text(work, runs):
    lines = work.gprof_report("--diff=-2").stdout.splitlines()
    assert any("13.000 seconds before, 14.440 after (+11.1%)" in line for line in lines)
    assert [" ".join(line.split()) for line in lines[-5:]] == [
        "4.000 6.000 +50.0% 4.000 6.000 +50.0% 2000 2100 +100 slower",
        "1.000 0.000 -100.0% 1.000 0.000 -100.0% 5 0 -5 gone (vanished)",
        "0.000 0.400 from 0 0.000 0.400 from 0 0 7 +7 fresh (new)",
        "8.000 8.040 +0.5%~ 8.000 8.040 +0.5%~ 1000 1000 steady",
        "0.000 0.000 13.000 14.440 +11.1%~ main",
    ]


def test_json(work, runs):
    report = work.report("--diff=-2")
    rows = changes(report)
    assert list(rows) == ["slower", "gone", "fresh", "steady", "main"]
    assert [row["status"] for row in rows.values()] == ["kept", "vanished", "new", "kept", "kept"]
    assert report.names[rows["slower"]["id"]] == "slower"
    assert rows["gone"]["id"] is None
    assert rows["slower"]["calls"] == {"before": 2000, "after": 2100}
    assert rows["main"]["calls"] == {"before": None, "after": None}
    assert (rows["slower"]["self"]["before"], rows["slower"]["self"]["after"]) == (4, 6)
    assert rows["slower"]["self"]["significant"]
    assert not rows["steady"]["self"]["significant"]


def test_by_calls_and_top(work, runs):
    assert list(changes(work.report("--diff=-2", "--by=calls")))[:3] == ["slower", "fresh", "gone"]
    lines = work.gprof_report("--diff=-2", "--top=1").stdout.splitlines()
    assert lines[-2].endswith("slower")
    assert lines[-1].startswith("4 more functions")


def test_base_is_a_run_an_archive_or_a_directory(work, runs):
    expected = changes(work.report("--diff=-2"))
    work.gprof_report("--run=-2", "--save=base")
    runs[0].save(work / "old")
    for base in (f"{runs[0].run_id:016x}"[:8], "base", "old"):
        assert changes(work.report(f"--diff={base}")) == expected


def test_filters_apply_to_both_sides(work, runs):
    diff = work.report("--diff=-2", "--focus=slower").data["diff"]
    assert (diff["before"]["seconds"], diff["after"]["seconds"]) == (4, 6)


@pytest.mark.parametrize(
    ("options", "failed"),
    [
        ("--fail-above=5", {"slower", "fresh"}),
        ("--fail-above=49%", {"slower"}),
        ("--fail-above=50", set()),
        ("--fail-above=20 --noise=30", set()),
        ("--fail-above=4 --by=calls", {"slower"}),
        ("--fail-above=5 --by=calls", set()),
    ],
)
def test_gate(work, runs, options, failed):
    report = work.report("--diff=-2", *options.split(), status=3 if failed else 0)
    assert {name for name, row in changes(report).items() if row["failed"]} == failed
    assert {name for name in NAMES if name in report.warnings} == failed


def test_a_tripped_gate_keeps_the_report_and_the_archive(work, runs):
    work.gprof_report("--run=-2", "--save=base")
    work.gprof_report("--diff=base", "--fail-above=5", "--save=new", "-o", "out.txt", status=3)
    assert "+50.0%" in (work / "out.txt").read_text()
    assert work.report("new").calls("fresh") == 7


def test_unlike_sides(work, program, runs):
    record(work / "wall", program, {"steady": (1, 1)}, clock="wall")
    assert "clock" in work.gprof_report("--diff=wall", status=1).stderr
    record(work / "uncounted", program, {"steady": (1, 0)})
    done = work.gprof_report("--diff=uncounted", "--fail-above=5", "--by=calls", status=1)
    assert "no call counts" in done.stderr
    assert "2 runs before" in work.gprof_report("--diff=arcprof.data").stderr
    assert "same recording" in work.gprof_report("--diff=-1").stderr
    assert "missing" in work.gprof_report("--diff=missing", status=1).stderr
    work.gprof_report("--diff=-3", status=1)


@pytest.mark.parametrize(
    "options",
    [
        "--fail-above=5",
        "--diff=-2 --fail-above=-1",
        "--diff=-2 --fail-above=nan",
        "--diff=",
        "--save=",
        "--diff=-2 --format=folded",
        "--diff=-2 --order",
        "--diff=-2 --threads --format=json",
    ],
)
def test_bad_usage(work, runs, options):
    assert work.gprof_report(*options.split(), status=2).stdout == ""


def test_run_report_edit_make_run(work):
    for helper, steps in (("old_helper", 100), ("new_helper", 130)):
        source = f"""
            static volatile int sink;
            static void {helper}(void) {{ sink++; }}
            static void step(void) {{ sink--; }}
            int main(void) {{ {helper}(); for (int i = 0; i < {steps}; i++) step(); }}"""
        work.run(work.compile(work.write("prog.c", source), flags="-O0 -g -pg"))
        work.gprof_report()
    for operands in ([], ["./prog"]):
        report = work.report("--diff=-2", "--by=calls", "--fail-above=29", *operands, status=3)
        rows = changes(report)
        assert rows["step"]["calls"] == {"before": 100, "after": 130}
        assert (rows["old_helper"]["status"], rows["new_helper"]["status"]) == ("vanished", "new")


def test_self_and_total_of_a_leaf_get_one_verdict(work, program):
    for seconds in (10, 12):
        record(work / "arcprof.data", program, {"steady": (1, 1), "slower": (seconds, 1)})
    row = changes(work.report("--diff=-2"))["slower"]
    assert row["self"]["significant"]
    assert row["total"] == row["self"]
