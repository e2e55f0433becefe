"""The pictures and the exports, as the tools that they are for read them."""

import gzip
import json
import re
import resource
from xml.etree import ElementTree

import pytest

from harness import need
from made_up_stacks import (
    MadeUp,
    awkward_names,
    plain_gmon,
    two_callers,
    two_threads,
)

SVG = "{http://www.w3.org/2000/svg}"
FORMATS = ["tree", "svg", "dot", "folded", "callgrind", "pprof"]
SHOWN_NAMES = ["operator<", 'say "hi" & \\N', "new\\x0aline", "</script><b>", "bad\\xffbyte"]


def recursive(modules):
    """Adds direct and mutual recursion, and a function that is both called and outermost."""
    made = two_callers(modules).calls({"main even": 1, "even odd": 9, "odd even": 8, "odd odd": 4})
    return made.samples(
        {"lib_start main even odd even odd odd": 0.5, "lib_start main even": 0.25, "work": 0.125}
    )


def boxes(work, *options):
    """The flame graph's boxes, as (tooltip, x, y, width), and all its text."""
    picture = ElementTree.fromstring(work.gprof_report("--format=svg", *options, text=False).stdout)
    assert {element.tag.removeprefix(SVG) for element in picture.iter()} <= {
        *("svg", "g", "title", "rect", "text", "tspan", "script")
    }
    assert len(picture.findall(f".//{SVG}script")) <= 1
    found = [
        (box.findtext(f"{SVG}title"), *(float(box[1].get(key)) for key in ("x", "y", "width")))
        for box in picture.iter(f"{SVG}g")
    ]
    return found, "".join(picture.itertext())


def test_flame_graph(work, modules):
    two_callers(modules).save(work)
    found, _ = boxes(work)
    places = {tooltip: place for tooltip, *place in found}
    left, bottom, whole = places["all (2.00 s, 100.00%)"]
    seldom = places["seldom (900.0 ms, 45.00%; 1 call)"]
    often = places["often (100.0 ms, 5.00%; 1 call)"]
    work_often = places["work (100.0 ms, 5.00%; self 100.0 ms; 99 calls)"]
    assert (seldom[0], seldom[2]) == pytest.approx((left, 0.45 * whole), abs=1)
    assert often[0] == work_often[0] == pytest.approx(left + 0.848 * whole, abs=1)
    assert work_often[1] < often[1] == seldom[1] < bottom
    inverted, _ = boxes(work, "--invert")
    assert inverted[1][0] == "work (1.00 s, 50.00%; 100 calls)"
    assert inverted[1][2] > inverted[0][2]


def test_awkward_names_stay_text_in_svg(work, modules):
    awkward_names(modules).save(work)
    found, _ = boxes(work, "--threads")
    assert len(found) == 11
    assert set(SHOWN_NAMES) <= {tooltip.rpartition(" (")[0] for tooltip, *_ in found}


@pytest.mark.parametrize(
    ("name", "view"),
    [(f"p.{view}", view) for view in [*FORMATS, "json"]]
    + [("p.pb.gz", "pprof"), ("callgrind.out.1", "callgrind"), ("p.gv", "dot")],
)
def test_the_file_name_picks_the_format(work, modules, name, view):
    two_callers(modules).save(work)
    work.gprof_report("-o", name)
    assert (work / name).read_bytes() == work.gprof_report(f"--format={view}", text=False).stdout


def all_text(done):
    data = gzip.decompress(done.stdout) if done.stdout[:2] == b"\x1f\x8b" else done.stdout
    return (data + done.stderr).decode(errors="replace")


@pytest.mark.parametrize("view", FORMATS)
def test_units_and_profiles_without_samples(work, modules, view):
    def output():
        return all_text(work.gprof_report(f"--format={view}", text=False))

    two_callers(modules, clock="cache-misses", period=1).save(work)
    assert "cache-misses" in output()
    assert "seconds" not in output()
    MadeUp(modules).calls({"main work": 4321}).save(work)
    assert "no samples" in output()
    assert view == "pprof" or "4321" in output()
    MadeUp(modules).save(work)
    assert "no samples" in output()


@pytest.mark.parametrize("view", FORMATS)
def test_a_very_deep_stack_needs_no_deep_stack(work, modules, view):
    made = MadeUp(modules).calls({"main even": 1, "even odd": 8000, "odd even": 7999})
    made.samples({"main" + " even odd" * 8000: 1}).save(work)
    small = 256 * 1024
    for options in ([], ["--invert", "--focus=odd", "--hide=libsort", "--threads"]):
        done = work.gprof_report(
            f"--format={view}",
            *options,
            text=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (small, small)),
        )
        assert "odd" in all_text(done)
        assert len(done.stdout) < 4_000_000


@pytest.mark.parametrize("view", FORMATS)
def test_a_full_disk_is_an_error(work, modules, view):
    two_callers(modules).save(work)
    done = work.gprof_report(f"--format={view}", "-o", "/dev/full", status=1)
    assert "/dev/full" in done.stderr


def drawn(work, *options):
    """Graphviz's reading of the graph: the lines drawn in each node, and those on each edge."""
    need("dot")
    work.gprof_report("-o", "graph.dot", *options)
    done = work.run("dot", "-Tjson", "graph.dot")
    assert done.stderr == ""
    graph = json.loads(done.stdout)

    def lines(item):
        return [step["text"].strip() for step in item.get("_ldraw_", []) if step["op"] == "T"]

    nodes = {item["_gvid"]: lines(item) for item in graph["objects"] if "nodes" not in item}
    edges = [(nodes[e["tail"]][0], nodes[e["head"]][0], *lines(e)) for e in graph["edges"]]
    return list(nodes.values()), edges, graph


@pytest.mark.full
def test_dot(work, modules):
    two_callers(modules).save(work)
    nodes, edges, graph = drawn(work)
    assert ["work", "total 50.0% (1.00 s)", "self 50.0%", "100 calls"] in nodes
    assert {("seldom", "work", "45.0%", "1 call"), ("often", "work", "5.0%", "99 calls")} < {*edges}
    assert ("sort", "lib_sort [libsort.so.1]", "39.8%") in edges
    colours = {item["tooltip"]: bytes.fromhex(item["fillcolor"][1:]) for item in graph["objects"]}
    assert colours["main"][2] < colours["seldom"][2] < colours["often"][2], "less blue when hot"

    nodes, _, graph = drawn(work, "--threshold=10")
    assert len(nodes) == 7
    assert "Left out: 2 functions and 4 arcs, by --threshold=10." in graph["label"]
    assert len(drawn(work, "--top=3")[0]) == len(drawn(work, "--depth=2")[0]) + 1 == 3
    nodes, edges, _ = drawn(work, "--by=calls")
    assert ["work", "100 calls"] in nodes
    assert len(edges) == 7


@pytest.mark.full
def test_dot_with_awkward_names_and_threads(work, modules):
    awkward_names(modules).save(work)
    assert set(SHOWN_NAMES) < {lines[0] for lines in drawn(work, "--threads")[0]}
    ElementTree.fromstring(work.run("dot", "-Tsvg", "graph.dot", text=False).stdout)
    two_threads(modules).save(work)
    counts = sorted(lines[-1] for lines in drawn(work, "--threads")[0] if lines[0] == "work")
    assert counts == ["10 calls", "30 calls"]


def annotate(work, *options):
    need("callgrind_annotate")
    # It shortens paths under its own directory, but only some, which splits a function in two.
    (work / "elsewhere").mkdir(exist_ok=True)
    done = work.run(
        "callgrind_annotate",
        *("--auto=no", "--threshold=100", "--show-percs=no", "--show=ns", *options),
        work / "p.callgrind",
        cwd=work / "elsewhere",
    )
    assert done.stderr == ""
    return re.sub(r"(?<=\d),(?=\d)", "", done.stdout)


def callgrind_costs(work, *options):
    found = re.findall(r"^ *(\d+) +[^:\n]*:(.*?)(?: \[.*\])?$", annotate(work, *options), re.M)
    return {name: int(cost) / 1e9 for cost, name in found if int(cost) and name != "<spontaneous>"}


def callgrind_calls(work):
    calls = {}
    for name, count in re.findall(r"> +[^:]*:(.*) \((\d+)x\)", annotate(work, "--tree=calling")):
        calls[name] = calls.get(name, 0) + int(count)
    return calls


def figures(report, key):
    return {f["name"]: pytest.approx(f[key], abs=1e-6) for f in report.data["functions"] if f[key]}


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--hide=libsort"], ["--focus=even"]])
def test_callgrind_totals_are_the_json_s(work, modules, options):
    recursive(modules).save(work)
    work.gprof_report("-o", "p.callgrind", *options)
    report = work.report(*options)
    assert f"{round(report.data['seconds'] * 1e9)}  PROGRAM TOTALS" in annotate(work)
    assert callgrind_costs(work) == figures(report, "self")
    assert callgrind_costs(work, "--inclusive=yes") == figures(report, "total")
    calls = callgrind_calls(work)
    for name in ("even", "odd", "compare", "often"):
        assert calls.get(name, 0) == report.calls(name)


@pytest.mark.full
def test_callgrind_has_lines_and_addresses(work, modules):
    made = two_callers(modules).save(work)
    work.gprof_report("-o", "p.callgrind")
    assert re.search(r"^ *1000000000 +int work\(void\)", annotate(work, "--auto=yes"), re.M)
    address = made.program.addresses["work"] + 1
    assert f"\n{address:#x} 4 1000000000\n" in (work / "p.callgrind").read_text()


def pprof(work, *options):
    need("go")
    done = work.run("go", "tool", "pprof", "-symbolize=none", *options, "p.pprof")
    assert done.stderr == ""
    return done.stdout


def pprof_top(work, *options):
    """Flat and cumulative values by function, in nanoseconds or as counts."""
    text = pprof(work, "-top", "-unit=ns", "-nodefraction=0", "-nodecount=999", *options)
    found = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", text, re.M)
    return [{row[2]: int(row[column]) for row in found if int(row[column])} for column in (0, 1)]


def in_seconds(values):
    return {name: value / 1e9 for name, value in values.items()}


@pytest.mark.full
def test_pprof_totals_are_the_json_s(work, modules):
    recursive(modules).save(work)
    work.gprof_report("-o", "p.pprof")
    report = work.report()
    flat, cumulative = pprof_top(work)
    assert in_seconds(flat) == figures(report, "self")
    assert in_seconds(cumulative) == figures(report, "total")
    assert pprof_top(work, "-sample_index=calls")[0] == figures(report, "calls")


@pytest.mark.full
def test_pprof_has_thread_labels(work, modules):
    two_threads(modules).save(work)
    work.gprof_report("-o", "p.pprof")
    assert pprof_top(work, "-tagfocus=thread=pool")[0] == {"work": 3 * 10**9}
    assert pprof_top(work, "-tagignore=tid=^77$", "-sample_index=calls")[0]["work"] == 10


@pytest.mark.full
def test_pprof_tells_waiting_apart(work, modules):
    made = MadeUp(modules, clock="wall").samples({"main work": 1})
    made.recording.sample([made.place("main"), made.place("sort")], 2, waiting=True)
    made.save(work)
    work.gprof_report("-o", "p.pprof")
    assert in_seconds(pprof_top(work)[0]) == {"work": 1, "sort": 2}
    assert in_seconds(pprof_top(work, "-sample_index=waiting")[0]) == {"sort": 2}


@pytest.mark.full
def test_exports_with_awkward_names(work, modules):
    awkward_names(modules).save(work)
    work.gprof_report("-o", "p.callgrind")
    work.gprof_report("-o", "p.pprof")
    for costs in (callgrind_costs(work), in_seconds(pprof_top(work)[0])):
        assert list(costs.values()) == [0.25] * 8
        assert set(SHOWN_NAMES) < set(costs)


@pytest.mark.full
def test_exports_without_stacks(work):
    operands = plain_gmon(work)
    report = work.report(*operands)
    for name in ("p.callgrind", "p.pprof"):
        work.gprof_report("-o", name, *operands)
    assert callgrind_costs(work, "--inclusive=yes") == figures(report, "total")
    assert callgrind_calls(work) == figures(report, "calls")
    assert in_seconds(pprof_top(work)[0]) == figures(report, "self")
    assert "no stacks" in boxes(work, *operands)[1]
    assert any(edge[:2] == ("often", "work") for edge in drawn(work, *operands)[1])


@pytest.mark.full
@pytest.mark.alone
def test_real_callers_keep_their_true_split(work):
    work.run(work.compile("cases/callers.c"))
    report = work.report()
    for name in ("p.callgrind", "p.pprof"):
        work.gprof_report("-o", name)
    totals = figures(report, "total")
    for costs in (
        callgrind_costs(work, "--inclusive=yes"),
        in_seconds(pprof_top(work, "-noinlines")[1]),
    ):
        assert all(costs[name] == totals[name] for name in ("main", "seldom", "often", "work"))
    assert callgrind_calls(work)["work"] == 100

    # A call's cost belongs at the first byte of its instruction, or KCachegrind cannot show it.
    listing = work.run("objdump", "-d", "callers").stdout
    sites = re.findall(r"^ *(\w+):.*\t(?:call|bl) .*<(?:often|seldom|work)>", listing, re.M)
    exported = re.findall(r"^calls=.*\n0x(\w+) ", (work / "p.callgrind").read_text(), re.M)
    assert len(sites) == 4
    assert set(sites) < set(exported)

    need("gprof2dot")
    done = work.run("gprof2dot", "-f", "callgrind", "p.callgrind")
    assert done.stderr == ""
    for caller, share, calls in (("seldom", 90, 1), ("often", 10, 99)):
        label = re.search(rf'{caller} -> work .*label="([\d.]+)%\\n(\d+)×', done.stdout)
        assert (float(label[1]), int(label[2])) == (pytest.approx(share, abs=7), calls)


@pytest.mark.full
@pytest.mark.alone
def test_inlined_code_is_a_frame_in_pprof_and_a_line_in_callgrind(work):
    work.write(
        "inner.h",
        '#include "cases/spin.h"\n'
        "static inline __attribute__((always_inline)) void inner(void) { SPIN_MS(100); }\n",
    )
    work.write("outer.c", '#include "inner.h"\nint main(void) {\n    inner();\n}\n')
    work.run(work.compile("outer.c"))
    report = work.report()
    for name in ("p.callgrind", "p.pprof"):
        work.gprof_report("-o", name)
    assert re.search(r"inner \(inline\)\n +main\n", pprof(work, "-traces"))
    assert callgrind_costs(work)["main"] == figures(report, "self")["main"]
    assert re.search(r"^ *[1-9]\d+ +inner\(\);", annotate(work, "--auto=yes"), re.M)
