"""The HTML page, mostly in a browser. The profiles are made up, so each number is known."""

import base64
import json
import re
import zlib

import pytest

from browser import chromium
from harness import TESTS
from page_profiles import SOURCE, build_program, read, record, write_page
from recording_writer import Recording

ODD_NAMES = [
    "operator<",
    'it\'s "quoted"; &amp;',
    "two\nlines",
    "</script><script>document.write('run')</script>",
    "<!--<script>",
    "bad\udcffbyte",
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """Every test also shows that the page logs nothing and asks for nothing."""
    yield browser
    assert browser.console() == []
    asked = [url for url in browser.requests() if not url.startswith(("data:", "chrome:"))]
    assert {re.sub(r"^file:.*/|\?\d+$", "", url) for url in asked} == {"page.html"}


@pytest.fixture(scope="module")
def program(module_work):
    return build_program(module_work)


@pytest.fixture
def path(work, program):
    record(program).save(work / "arcprof.data")
    return write_page(work)


def shown(seconds, whole):
    amount = "<1" if seconds < 0.0005 else f"{seconds * 1000:,.0f}"
    return f"{amount} {100 * seconds / whole:.1f}%" if seconds else ""


def counted(calls):
    return "n/a" if calls is None else f"{calls:,}"


def colour_of(page, selector, css_property):
    colour = page.find(selector).value_of_css_property(css_property)
    return [int(part) for part in re.findall(r"\d+", colour)[:3]]


def assert_table_equals(page, report):
    whole = report.data["seconds"]
    assert read(page, "functions", "self", "total", "calls") == {
        f["name"]: (shown(f["self"], whole), shown(f["total"], whole), counted(f["calls"]))
        for f in report.data["functions"]
    }


def assert_arcs_equal(page, report):
    names = report.names | {None: "unknown"}
    labels = {label.split()[0]: label for label in page.names("functions")}
    for function, name in report.names.items():
        page.click_row("functions", labels[name])
        for pane, near, far in [("callers", "callee", "caller"), ("callees", "caller", "callee")]:
            assert read(page, pane, "total", "calls") == {
                names[a[far]]: (shown(a["seconds"], report.data["seconds"]), counted(a["calls"]))
                for a in report.data["arcs"]
                if a[near] == function
            }


def test_page_refers_to_nothing_outside_itself(path):
    text = path.read_text()
    assert re.findall(r"""(?:src|href)=["'](?!data:)|url\(|https?:|^import """, text, re.M) == []
    assert text.lower().count("</script") == 2


def test_no_source_leaves_the_text_out(work, path):
    assert "a private remark" in path.read_text()
    assert "a private remark" not in write_page(work, "--no-source").read_text()


def test_source_far_from_the_profile_is_left_out(work):
    work.write("far.c", "/* far away */\n" + "\n" * 40 + "int main(void) {} /* near by */\n")
    recording = Recording()
    at = recording.module(work.compile("far.c", flags="-g", link=False))
    recording.sample([at["main"]], 1)
    text = write_page(work, recording.save(work.path)).read_text()
    assert "near by" in text
    assert "far away" not in text


def test_large_data_is_compressed(work, program):
    recording = Recording()
    at = recording.module(program)
    for tid in range(2, 15_000):
        recording.sample([at["main"]], 1, ledger=recording.ledger("worker", tid))
    record(program).save(work / "old")
    text = write_page(work, "--diff=old", recording.save(work / "new")).read_text()
    data = json.loads(zlib.decompress(base64.b64decode(re.search(r'"deflate">([^<]*)', text)[1])))
    assert sum(data["samples"]["amount"]) == 14_998
    assert data["base"] == {"name": "old", "amount": 2}
    threads = data["headings"][-1]
    assert (threads["count"], len(threads["parts"])) == (14_998, 2000)


@pytest.mark.full
class TestInBrowser:
    def test_numbers_are_the_jsons(self, work, page, path):
        page.open(path)
        report = work.report()
        assert_table_equals(page, report)
        assert_arcs_equal(page, report)
        assert page.text("#trust") == "".join(report.data["header"])

    def test_real_run_is_the_jsons(self, work, page):
        work.run(work.compile(TESTS / "bench/workloads/tree.cc", flags="-O0 -g -pg"), 100)
        page.open(write_page(work, "--full-names"), "sort=total")
        rows = page.rows("functions")
        functions = sorted(work.report().data["functions"], key=lambda f: -f["total"])
        assert page.text("#function-count") == str(len(functions))
        totals = [float(re.sub(r"[<,]| .*", "", row["total"]) or 0) for row in rows]
        assert totals == pytest.approx([1000 * f["total"] for f in functions[: len(rows)]], abs=1)
        page.click("#functions th[data-key=calls] button")
        calls = {
            name: counted(f["calls"]) + "+" * f["calls_partial"]
            for f in functions
            for name in (f["name"], f"{f['source_name']} {f['module']}")  # a library's has a tag
        }
        assert [row for row in page.rows("functions") if row["calls"] != calls[row["name"]]] == []

    def test_filters_leave_counts_unknown(self, work, page, path):
        for option in ["--focus=walk", "--exclude=parse", "--hide=libplugin.so"]:
            page.open(write_page(work, option))
            assert_table_equals(page, work.report(option))

    def test_sorting(self, page, path):
        page.open(path)
        assert page.names("functions")[:3] == ["leaf", "decode libplugin.so", "walk"]
        for key, first in [("total", "main"), ("calls", "leaf"), ("name", "decode libplugin.so")]:
            page.click(f"#functions th[data-key={key}] button")
            assert page.names("functions")[0] == first
        page.click("#functions th[data-key=name] button")
        assert page.names("functions")[0] == "worker"
        page.click("#functions th[data-key=per-call] button")
        per_call = [row["per-call"] for row in page.rows("functions")]
        assert per_call[:5] == ["1.50 s", "500 ms", "250 ms", "10.0 ms", "0.260 ns"]

    def test_threads_become_roots(self, work, page, path):
        page.open(write_page(work, "--threads"))
        page.point_at_flame(0.9, 1)
        assert "helper" in page.text("#tooltip .name")
        assert page.facts("tooltip")["This box"] == "500 ms (25.0%)"

    def test_top_shortens_the_table(self, work, page, path):
        page.open(write_page(work, "--top=2"))
        assert page.names("functions") == ["leaf", "decode libplugin.so"]
        assert page.text("#function-count") == "2 of 7"

    def test_search_filters_the_table_and_marks_the_graph(self, page, path):
        page.open(path)
        page.press("/", "WAL")
        assert page.names("functions") == ["walk"]
        assert page.text("#matched") == "1,000 ms (50.0%) under matches"
        red, green, blue, _ = page.flame_colour(0.4, 3)
        assert min(red, blue) > green + 50
        assert page.flame_colour(0.4, 2) == page.flame_colour(0.4, 0)
        page.click("#reset")
        assert len(page.names("functions")) == 7

    def test_flame_graph_zooms_and_resets(self, page, path):
        page.open(path)
        page.point_at_flame(0.6, 2)
        assert page.text("#tooltip .name") == "decode"
        page.point_at_flame(0.3, 2)
        assert page.facts("tooltip") == {
            "This box": "1,000 ms (50.0%)",
            "Total": "1,000 ms (50.0%)",
            "Self": "0 ms (0.0%)",
            "Calls": "4",
            "Per call": "250 ms",
            "This arc": "4 calls from main",
        }
        page.point_at_flame(0.3, 2, clicks=1)
        assert page.text("#caption") == "Zoomed to parse: 1,000 ms (50.0%)"
        assert page.text("#subject-name") == "parse"
        page.point_at_flame(0.95, 2)
        assert page.text("#tooltip .name") == "parse"
        page.click("#reset")
        page.point_at_flame(0.95, 2)
        assert page.text("#tooltip .name") == "leaf"

    def test_inverted_flame_graph_starts_from_self_time(self, page, path):
        page.open(path)
        page.click("#invert")
        for across, depth, name, amount in [
            (0.1, 1, "leaf", "1,300 ms (65.0%)"),
            (0.1, 2, "walk", "800 ms (40.0%)"),
            (0.5, 2, "worker", "500 ms (25.0%)"),
        ]:
            page.point_at_flame(across, depth)
            assert page.text("#tooltip .name") == name
            assert page.facts("tooltip")["This box"] == amount

    def test_callee_map_shows_the_selected_function(self, page, path):
        page.open(path, "view=map&function=worker")
        assert page.text("#caption") == "Under worker: 500 ms (25.0%)"
        page.point("map", 0.5, 0.5, clicks=1)
        assert page.text("#subject-name") == "leaf"
        page.point("map", 0.5, 0.5, clicks=2)
        assert page.text("#caption") == "Under leaf: 1,300 ms (65.0%)"

    def test_call_tree_collapses_and_reveals_the_selection(self, page, path):
        page.open(path, "view=tree")
        assert read(page, "tree", "total", "self", "calls")["parse"] == ("1,000 50.0%", "", "4")
        page.click_row("tree", "main", ".twisty")
        assert page.names("tree") == ["main", "worker", "leaf"]
        page.click_row("functions", "decode libplugin.so")
        assert page.text("#tree tr[aria-selected=true] .name") == "decode"

    def test_tree_by_calls_has_what_no_sample_saw(self, work, page, path):
        page.open(write_page(work, "--by=calls"))
        assert [(row["name"], row["calls"]) for row in page.rows("tree")] == [
            ("main", "1"),
            ("idle", "7"),
            ("parse", "4"),
            ("walk", "10"),
            ("leaf", "1,000"),
            ("walk recursive", "90"),
            ("worker", "1"),
            ("leaf", "5,000,000,000"),
        ]

    def test_source_has_time_and_calls(self, page, path):
        page.open(path, "function=walk")
        rows = page.rows("source")
        at = next(i for i, row in enumerate(rows) if row["line"] == "3")
        assert rows[at] == {"line": "3", "self": "200 10.0%", "text": SOURCE.splitlines()[2]}
        assert [row["text"] for row in rows[at + 1 : at + 3]] == [
            "920 ms (46.0%) · 90 calls walk",
            "800 ms (40.0%) · 1,000 calls leaf",
        ]
        assert rows[at - 1]["text"] == SOURCE.splitlines()[1]

    def test_source_as_windows_saves_it(self, work, page):
        work.write("dos.c", b"\xef\xbb\xbfint main(void)\r\n{\r\n}")
        recording = Recording()
        at = recording.module(work.compile("dos.c", flags="-g", link=False))
        recording.sample([at["main"]], 1)
        page.open(write_page(work, recording.save(work.path)))
        assert [row["text"] for row in page.rows("source")] == ["int main(void)", "{", "}"]

    def test_selector_equals_the_filters(self, work, page, program):
        first = record(program)
        child = Recording(pid=80, run_id=first.run_id)
        at = child.module(program)
        child.call(at["main"], at["leaf"], 3)
        child.sample([at["main"], at["leaf"]], 0.6)
        for recording in (first, child):
            recording.save(work / "arcprof.data")
        page.open(write_page(work))
        for label, option in [
            ("helper (thread 71", "--thread=71"),
            ("prog (process 80", "--pid=80"),
        ]:
            page.driver.find_element("xpath", f"//option[starts-with(., '{label}')]").click()
            assert_table_equals(page, work.report(option))

    def test_fragment_keeps_the_selection(self, page, path):
        page.open(path)
        page.point_at_flame(0.3, 2, clicks=1)
        page.click_row("callees", "walk")
        assert page.text("#functions tr[aria-selected=true] .name") == "walk"
        page.driver.refresh()
        page.settle()
        assert page.text("#subject-name") == "walk"
        assert page.text("#caption").startswith("Zoomed to parse")
        page.driver.back()
        page.settle()
        assert page.text("#subject-name") == "parse"
        page.open(path, "function=%ff&zoom=x.-7.1e9&view=__proto__&scope=none&sort=-&theme=")
        assert len(page.names("functions")) == 7

    def test_keyboard_alone(self, page, path):
        def tab_to(label):
            for _ in range(30):
                page.press("TAB")
                if page.driver.switch_to.active_element.accessible_name.startswith(label):
                    return
            pytest.fail(f"Tab does not reach {label}")

        page.open(path)
        tab_to("Functions")
        page.press("ARROW_DOWN")
        assert page.text("#subject-name") == "decode"
        tab_to("Calls")
        page.press("ENTER")
        assert page.names("functions")[:2] == ["leaf", "walk"]
        tab_to("Width of the table")
        width = page.find("#flat").size["width"]
        page.press("ARROW_RIGHT")
        assert page.find("#flat").size["width"] > width
        tab_to("Flame graph. ")
        page.press("ARROW_DOWN", "ARROW_DOWN", "ARROW_RIGHT", "ENTER")
        assert page.text("#caption").startswith("Zoomed to worker")
        page.press("ESCAPE")
        assert page.text("#caption") == ""
        page.press("3", "HOME", "ARROW_LEFT")
        assert page.names("tree") == ["main", "worker", "leaf"]

    def test_dark_follows_the_system_and_the_button(self, page, path):
        def brightness():
            return max(colour_of(page, "body", "background-color"))

        def prefer(scheme):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

        prefer("dark")
        page.open(path)
        dark = brightness()
        page.click("#theme")
        light = brightness()
        prefer("light")
        assert dark < 50 < 200 < light

    def test_diff_is_red_and_blue(self, work, page, program):
        for directory, seconds in [("old", (1, 3, 2, 1)), ("new", (4, 1, 2.004, 0))]:
            recording = Recording()
            at = recording.module(program)
            for name, amount in zip(["parse", "walk", "leaf", "idle"], seconds, strict=True):
                if amount:
                    recording.call(at["main"], at[name], round(amount) * 10)
                    recording.sample([at["main"], at[name]], amount)
            recording.save(work / directory)
        page.open(write_page(work, "--diff=old", "new"))
        rows = [(r["name"], r["self-change"], r["calls-change"]) for r in page.rows("functions")]
        assert rows[:4] == [
            ("parse", "+3,000", "+30"),
            ("walk", "\N{MINUS SIGN}2,000", "\N{MINUS SIGN}20"),
            ("idle vanished", "\N{MINUS SIGN}1,000", "\N{MINUS SIGN}10"),
            ("leaf", "~ +4", ""),
        ]
        red, _, blue = colour_of(page, "#functions .slower", "color")
        assert red > blue + 50
        assert "The base, old, had 7,000 ms." in page.text("#trust")
        slower, same, faster = (page.flame_colour(across, 2) for across in (0.5, 0.8, 0.98))
        assert slower[0] > slower[2] + 50
        assert faster[2] > faster[0] + 50
        assert same == page.flame_colour(0.5, 0)

    def test_wall_clock_shows_waiting_apart(self, work, page, program):
        page.open(write_page(work, record(program, clock="wall").save(work.path)))
        leaf = page.rows("functions")[0]
        assert (leaf["total"], leaf["waiting"]) == ("1,300 65.0%", "500 25.0%")
        page.click("option[value=waiting]")
        assert page.rows("functions")[0]["total"] == "500 100.0%"
        page.click("option[value=running]")
        assert page.rows("functions")[0]["total"] == "800 53.3%"

    def test_event_clock_names_its_unit(self, work, page, program):
        recording = record(program, scale=10_020, clock="page-faults", period=100)
        page.open(write_page(work, recording.save(work.path)), "function=parse")
        assert page.text("#functions th[data-key=self]") == "Self, page-faults"
        facts = page.facts("subject-facts")
        assert facts["Total"] == "10,020 page-faults (50.0%)"
        assert facts["Per call"] == "2,505 page-faults"

    def test_estimate_is_the_jsons(self, work, page, path):
        page.open(write_page(work, "--estimate"))
        report = work.report("--estimate")
        assert_table_equals(page, report)
        assert_arcs_equal(page, report)

    def test_plain_gmon_has_a_sentence_for_the_flame_graph(self, work, page):
        work.write("plain.c", "void f(void) {}\nint main(void) { f(); f(); f(); }\n")
        work.run(work.compile("plain.c", flags="-O0 -g -pg", link=False))
        page.open(write_page(work, "plain", "gmon.out"))
        assert read(page, "tree", "calls") == {"main": ("n/a",), "f": ("3",)}
        page.click("#show-flame")
        assert "so there is no flame graph" in page.text("#flame .absence")

    def test_run_too_short_for_a_sample_opens_by_calls(self, work, page, program):
        recording = Recording(cpu_end_ns=1_000_000)
        at = recording.module(program)
        recording.call(at["main"], at["leaf"], 2)
        page.open(write_page(work, recording.save(work.path)))
        assert read(page, "tree", "calls") == {"main": ("n/a",), "leaf": ("2",)}
        page.click("#show-flame")
        assert page.text("#flame .absence").startswith("There are no samples")

    def test_empty_profile(self, work, page):
        page.open(write_page(work, Recording().save(work.path)))
        assert page.text("#functions .absence") == "Nothing was recorded."
        for view in ["flame", "map", "tree"]:
            page.click(f"#show-{view}")
            assert page.find(f"#{view} .absence").is_displayed()

    def test_names_stay_text(self, work, page):
        work.write("odd.c", "".join(f"void f{i}(void) {{}}\n" for i in range(len(ODD_NAMES))))
        plain = work.compile("odd.c", flags="-g -shared -fPIC", link=False)
        addresses = Recording().module(plain).addresses
        odd = work / "<b>'odd\" \udcff"
        renames = [f"--redefine-sym=f{i}={name}" for i, name in enumerate(ODD_NAMES)]
        work.run("objcopy", *renames, "--remove-section=.dynsym", plain, odd)
        recording = Recording(arguments=["</title>", "<img src=x>"])
        at = recording.module(odd)
        thread = recording.ledger("</select>", 5)
        for i in range(len(ODD_NAMES)):
            recording.sample([at.place(addresses[f"f{i}"] + 1)], 9 - i, ledger=thread if i else 1)
        page.open(write_page(work, "--full-names", recording.save(work.path)))
        expected = [name.replace("\udcff", "\ufffd") for name in ODD_NAMES]
        assert page.names("functions") == expected
        assert page.driver.title == "</title> <img src=x> · arcprof"
        assert "</select> (thread 5)" in page.text("#scope")
        page.click_row("functions", expected[3])
        page.driver.refresh()
        page.settle()
        assert page.text("#subject-name") == expected[3]

    def test_deep_and_compressed(self, work, page, program):
        recording = Recording()
        at = recording.module(program)
        for outer in ["main", "worker", "idle"]:
            for depth in (1, 35_000):
                recording.sample([at[outer], *[at["walk"], at["parse"]] * depth, at["leaf"]], 1)
        path = write_page(work, recording.save(work / "arcprof.data"))
        assert path.stat().st_size < 200_000
        page.open(path)
        assert_table_equals(page, work.report())
        for control in ["#invert", "#show-map", "#show-tree"]:
            page.click(control)
