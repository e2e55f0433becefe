"""Each example runs, and its profile shows what its lesson says."""

import pytest

from harness import PREFIX, SOURCE

pytestmark = pytest.mark.runtime


def run_example(work, name):
    done = work.run(SOURCE / "examples/run", name, env={"ARCPROF_PREFIX": str(PREFIX)})
    assert done.stderr == ""
    assert all(part in done.stdout for part in ("Flat profile", "Call graph", "Lesson: "))
    return work.report()


def test_plugin(work):
    report = run_example(work, "plugin")
    assert report.function("blur_line")["module"] == "blur.so"
    assert report.calls("blur_line") == 2 * (300 * 128 + 3 * 2560)
    assert report.arc("make_posters", "process_image") == 3
    assert report.share("total", "make_posters") > report.share("total", "make_thumbnails")
    assert report.share("total", "filter_apply") > 0.7


def test_allocations(work):
    report = run_example(work, "allocations")
    assert sum(report.share("self", name) for name in ("parse", "transform", "print")) < 0.3
    assert report.share("total", "parse") > report.share("total", "print") > 0


def test_avl(work):
    report = run_example(work, "avl")
    assert report.calls("Tree::add(unsigned int)") == 2 * 400000
    assert 0.5 < report.share("total", "Tree::insert(Node*, unsigned int)") <= 1


def test_pool(work):
    report = run_example(work, "pool")
    assert (report.calls("work"), report.calls("run_big_job")) == (4, 20)
    assert report.calls("count_steps") == (1980 + 20 * 198) * 1000
    assert report.share("total", "run_big_job") > report.share("total", "run_small_job")


def test_an_unknown_example_is_answered_with_the_list(work):
    assert "plugin allocations" in work.run(SOURCE / "examples/run", "nope", status=1).stderr
