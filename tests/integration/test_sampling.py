"""All CPU time is accounted for, and goes to the function that used it."""

import os

import pytest

from cases import share_tolerance

pytestmark = pytest.mark.runtime


@pytest.mark.alone
def test_time_adds_up(work):
    with work.start(work.compile("runtime/cpu_time.c")) as running:
        _, _, usage = os.wait4(running.pid, 0)
    report = work.report()
    used = usage.ru_utime + usage.ru_stime
    assert report.data["seconds"] == pytest.approx(used, abs=0.02)
    assert sum(row["self"] for row in report.data["functions"]) == pytest.approx(used, abs=0.02)

    third = pytest.approx(0.4 / used, abs=share_tolerance(report))
    assert report.share("total", "long_lived") == third
    assert report.share("total", "in_kernel") == third
    assert report.share("self", "read") == third
    # On a crowded core a short thread starts just after a tick, and is missed: but never charged
    # to another function.
    assert report.share("total", "short_lived") <= 0.4 / used + share_tolerance(report)
    missed = report.share("self", "<unsampled>")
    assert report.share("total", "short_lived") + missed >= 0.4 / used - share_tolerance(report)


@pytest.mark.alone
def test_a_lower_rate_keeps_the_time(work):
    work.run(work.compile("cases/callers.c"), env={"ARCPROF_RATE": "50"})
    report = work.report()
    assert report.data["samples"] <= 55
    assert report.sum("total", "seldom") == pytest.approx(0.9, abs=0.1)
