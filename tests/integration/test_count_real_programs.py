"""--count on real code: the counts are callgrind's, and Debian's programs come to no harm."""

import platform

import pytest

from bench.driver import workloads
from callgrind import compare_with_callgrind
from harness import need
from soak import debian

pytestmark = [
    pytest.mark.full,
    pytest.mark.runtime,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64"),
]

# These take long to compile, so each gets one compiler. `make bench BENCH=agreement` tries both.
BY_CLANG = [workloads.PAIR, workloads.LUA, workloads.TOML]


@pytest.mark.parametrize("workload", workloads.ALL, ids=lambda workload: workload.source)
def test_counts_equal_callgrinds(work, workload):
    cc = "clang" if workload in BY_CLANG else "gcc"
    need(workload.driver(cc), str(workload.library or workloads.DIRECTORY))
    found = compare_with_callgrind(work, workloads.build_plain(work, workload, cc), 1)
    assert found.wrong == {}
    assert found.counted >= 0.98 * found.ran > 0, found.uncounted


@pytest.fixture(scope="module")
def inputs(module_work):
    debian.prepare(module_work)
    return module_work


@pytest.mark.parametrize("name", ["python3", "perl", "git-threads", "xz", "bash"])
def test_debians_programs_do_as_they_do_alone(inputs, name):
    debian.compare(inputs, debian.PROGRAMS[name], rounds=1)
