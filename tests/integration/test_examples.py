"""Each example runs, and its profile shows what its lesson says."""

import re

import pytest

from harness import PREFIX, SOURCE, need

pytestmark = pytest.mark.runtime


def output_of(work, name, *options):
    done = work.run(SOURCE / "examples/run", name, *options, env={"ARCPROF_PREFIX": str(PREFIX)})
    assert "gprof-report: " not in done.stderr
    assert "Lesson: " in done.stdout
    return done.stdout


def run_example(work, name):
    output = output_of(work, name)
    assert "Flat profile" in output and "Call graph" in output
    return work.report()


@pytest.mark.alone
def test_plugin(work):
    report = run_example(work, "plugin")
    assert report.function("blur_line")["module"] == "blur.so"
    assert report.calls("blur_line") == 2 * (300 * 128 + 3 * 2560)
    assert report.arc("make_posters", "process_image") == 3
    assert report.share("total", "make_posters") > report.share("total", "make_thumbnails")
    assert report.share("total", "filter_apply") > 0.7


@pytest.mark.alone
def test_allocations(work):
    report = run_example(work, "allocations")
    assert sum(report.share("self", name) for name in ("parse", "transform", "print")) < 0.3
    assert report.share("total", "parse") > report.share("total", "print") > 0


@pytest.mark.alone
def test_avl(work):
    report = run_example(work, "avl")
    assert report.calls("Tree::add(unsigned int)") == 2 * 400000
    assert 0.5 < report.share("total", "Tree::insert(Node*, unsigned int)") <= 1


@pytest.mark.alone
def test_pool(work):
    report = run_example(work, "pool")
    assert (report.calls("work"), report.calls("run_big_job")) == (4, 20)
    assert report.calls("count_steps") == (1980 + 20 * 198) * 1000
    assert report.share("total", "run_big_job") > report.share("total", "run_small_job")


@pytest.mark.alone
def test_waiting(work):
    output_of(work, "waiting")
    assert work.report("--run=-2", "--focus=main").share("total", "checksum") > 0.7
    wall = work.report()
    assert wall.sum("total_waiting", "ask_helper") > 0.6
    assert wall.sum("total_waiting", "back_off") > 0.3


def test_faults(work):
    output_of(work, "faults")
    report = work.report()
    if report.data["clock"] == "cpu":
        pytest.skip("perf_event_open is forbidden here")
    assert report.share("total", "draw_in_fresh_buffer") > 0.95


def test_phases(work):
    output_of(work, "phases")
    roomy, crowded = work.report("--phase=roomy"), work.report("--phase=crowded")
    assert roomy.calls("insert") == crowded.calls("insert") == 2000000
    assert round(crowded.calls("probe") / roomy.calls("probe")) == 14
    assert work.report().functions("make_keys") == []


@pytest.mark.alone
def test_daemon(work):
    so_far, watched = output_of(work, "daemon").split("Lesson: ")[0].split("--watch")
    assert "build_table" in so_far and "build_table" not in watched
    assert "calls/s" in watched
    assert work.report().calls("serve_request") > 0


def test_latency(work):
    assert "p99" in output_of(work, "latency")
    report = work.report()
    rows = {report.names[row["function"]]: row for row in report.data["timings"]["functions"]}
    assert (rows["handle_request"]["calls"], rows["compact"]["calls"]) == (5000, 5)
    assert rows["handle_request"]["max"] > 20 * rows["handle_request"]["median"]


def test_crash(work):
    sequence = output_of(work, "crash").split("--call-sequence")[1].split("Open at the end")[0]
    calls = re.findall(r"\w+_(?:log|record)(?: x \d+)?", sequence)
    assert calls == ["open_log", "write_record x 12", "rotate_log", "close_log", "write_record"]


def test_startup_with_an_option_for_the_report(work):
    order = output_of(work, "startup", "--top=3")
    assert "fill_primes  <- load_builtins" in order and "is_prime" not in order


@pytest.mark.full
def test_straggler(work):
    need("mpicc", "mpirun")
    assert "The slowest is rank 2" in output_of(work, "straggler")


def test_an_unknown_example_is_answered_with_the_list(work):
    assert "plugin allocations" in work.run(SOURCE / "examples/run", "nope", status=1).stderr
