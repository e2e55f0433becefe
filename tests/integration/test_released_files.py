"""Files that a release wrote still open, with the figures that it gave. See data/README.md."""

import json
import shutil
import zlib

import pytest

from harness import TESTS

DATA = TESTS / "data"
RECORDED = ["forked", "wall", "time", "trace"]
HEADER_SIZE = 12


def row(item, *keys):
    return " ".join(str(item.get(key)) for key in keys)


def figures(work, path):
    """Of the programs' own functions, as the names in libc depend on the machine."""
    report = work.report("--threads", "--phases", path)
    data = report.data
    system = {m["name"] for m in data["modules"] if not m["path"].startswith("/tmp/kept/")}
    names = {f["id"]: f["symbol"] for f in data["functions"] if f["module"] not in system}
    timed = ("calls", "total", "self", "min", "median", "p99", "max")
    lines = [row(data, "clock", "attribution", "seconds", "samples", "period", "waiting")]
    lines += [row(process, "pid", "ended", "status", "command") for process in data["processes"]]
    lines += [row(part, "name", "seconds", "samples") for part in data["parts"]]
    lines += [
        row(function, "symbol", "self", "total", "calls", "samples", "self_waiting")
        for function in data["functions"]
        if function["id"] in names
    ]
    for kind, arcs, keys in (
        ("arc", data["arcs"], ("calls", "seconds", "self")),
        ("timing", data.get("timings", {}).get("arcs", []), timed),
    ):
        lines += [
            f"{kind} {names[arc['caller']]} {names[arc['callee']]} {row(arc, *keys)}"
            for arc in arcs
            if arc["caller"] in names and arc["callee"] in names
        ]
    if path.stem == "trace":
        events = json.loads(work.gprof_report("--format=trace", path).stdout)["traceEvents"]
        calls = sorted(row(e, "name", "ph", "ts", "dur") for e in events if e["ph"] != "M")
        lines.append(f"{len(calls)} events, checksum {zlib.crc32(str(calls).encode())}")
    return sorted(lines)


def released(run):
    return (DATA / f"figures/{run}.txt").read_text().splitlines()


@pytest.mark.parametrize("run", RECORDED)
def test_recordings(work, run):
    copy = shutil.copytree(DATA / "recording-1" / run, work / run)
    assert figures(work, copy) == released(run)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("run", [*RECORDED, "gmon"])
def test_archives(work, version, run):
    path = DATA / f"archive-{version}/{run}.archive"
    assert path.read_bytes()[8] == version
    assert figures(work, path) == released(run)
    assert "later release" not in str(work.report(path).data["header"])


@pytest.mark.parametrize("option", ["-l", "--inlines", "-z", "--format=callgrind"])
def test_both_versions_of_an_archive_hold_the_same_code(work, option):
    old, new = (DATA / f"archive-{version}/forked.archive" for version in (1, 2))
    assert work.gprof_report(option, old).stdout == work.gprof_report(option, new).stdout


@pytest.mark.parametrize("file", ["counted.arcprof", "counted.archive"])
def test_counts_by_patching(work, file):
    """The recording's program is gone, so its arcs are known by their counts."""
    data = work.report(shutil.copy(DATA / file, work.path)).data
    counts = sorted(arc["calls"] for arc in data["arcs"] if (arc["calls"] or 0) > 2)
    assert counts == [14, 14, 3000, 3000, 3000000, 3000000]
    assert "Counted by patching: 6 functions" in str(data["header"])
    assert "later release" not in str(data["header"])


def name(text):
    return bytes([len(text)]) + text.encode()


def with_table_first(work, table):
    whole = (DATA / "archive-2/time.archive").read_bytes()
    tables = table + zlib.decompress(whole[HEADER_SIZE:])
    return work.write("time.archive", whole[:HEADER_SIZE] + zlib.compress(tables))


def test_a_table_of_a_later_release_is_left_out_and_named(work):
    number, amount, text = b"\0", b"\2", b"\4"
    columns = [name("watts"), amount, b"\1", name("bins"), number, b"\3", name("why"), text, b"\1"]
    heading = name("energy") + b"".join(columns) + name("")

    for values, is_named in (
        (bytes(8) + b"\0\7\0" + b"\1" + name("heat"), True),
        (bytes(12), False),
    ):
        path = with_table_first(work, heading + b"\1" + values)
        assert figures(work, path) == released("time")
        assert ("energy.bins" in str(work.report(path).data["header"])) == is_named


def test_a_column_of_a_later_release_is_stepped_over(work):
    number, string = b"\0\1", b"\4\1"
    heading = name("blocks") + name("count") + number + name("later") + string
    rows = name("location") + b"\1\1" + name("") + b"\1" + b"\x09" + b"\1" + name("x") + b"\1"
    path = with_table_first(work, heading + rows)
    assert figures(work, path) == released("time")
    assert "blocks.later" in str(work.report(path).data["header"])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (name("blocks") + name("count") + b"\0\1" + name("") + b"\0", "a column is missing"),
        (name("later") + name("") + b"\xff\xff\xff\x7f", "a column is missing"),
        (name("later") + name("a") + b"\0\0" + name("") + b"\1", "wrong kind or width"),
        (name("blocks") + name("count") + b"\3\1", "wrong kind or width"),
        (name("later") + name("a") + b"\x09\1", "out of range"),
        (name("later") + (name("a") + b"\0\1") * 300, "more than 256 columns"),
        ((name("notes") + name("text") + b"\3\1" + name("") + b"\0") * 2, "comes twice"),
    ],
)
def test_a_bad_heading_is_refused(work, table, cause):
    done = work.gprof_report(with_table_first(work, table), status=1)
    assert "time.archive: damaged archive" in done.stderr
    assert cause in done.stderr
