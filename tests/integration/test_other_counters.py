"""On real code, our counts are those of callgrind, and GNU gprof finds the same in our
gmon.out as in glibc's."""

import re
from collections import Counter
from pathlib import Path

import pytest

from harness import TESTS, need

pytestmark = [pytest.mark.full, pytest.mark.runtime]

WORKLOADS = TESTS / "bench/workloads"
DUKTAPE = "/usr/share/duktape"
UNINSTRUMENTED = [
    *("_start", "_init", "_fini", "frame_dummy", "__do_global_dtors_aux"),
    *("register_tm_clones", "deregister_tm_clones"),
]


@pytest.fixture(scope="module", params=["script.c", "tree.cc"])
def built(request, module_work):
    """At -O0, since the counters differ by design over clones and calls that became jumps."""
    sources = [WORKLOADS / request.param]
    if request.param == "script.c":
        need(f"{DUKTAPE}/duktape.c")
        # Duktape seeds its hash tables with an address, which would differ between the runs.
        text = Path(DUKTAPE, "duktape.c").read_bytes()
        fixed = text.replace(b"hash_seed = (duk_uint32_t) (duk_uintptr_t) res", b"hash_seed = 1")
        sources.append(module_work.write("duktape.c", fixed))
    options = {"libs": "-lm", "link": False}
    module_work.compile(*sources, flags=f"-O0 -I{DUKTAPE}", output="plain", **options)
    return module_work.compile(*sources, flags=f"-O0 -pg -I{DUKTAPE}", **options)


def our_counts(work, program):
    work.launch(program, 1)
    functions = work.report("--no-demangle").data["functions"]
    return {row["name"]: row["calls"] for row in functions if row["calls"]}


def by_address(work, program, counts):
    """Tools choose differently among aliases, such as a constructor's two names."""
    symbols = [line.split() for line in work.run("nm", program).stdout.splitlines()]
    addresses = {fields[2]: fields[0] for fields in symbols if len(fields) == 3}
    first_names = {address: name for name, address in reversed(addresses.items())}
    return {first_names[addresses[name]]: n for name, n in counts.items() if name in addresses}


def gprof_counts(work, program):
    """Calls, and those from the function itself, of each entry in the call graph."""
    graph = work.run("gprof", "-b", "-q", "--no-demangle", program, "gmon.out").stdout
    entry = r"^\[\d+\]? +[\d.]+ +[\d.]+ +[\d.]+ +([\d+]+) +([^<\s]\S*)"
    return {name: calls for calls, name in re.findall(entry, graph, re.M)}


def test_counts_equal_callgrinds(work, built):
    need("valgrind")
    flags = ["--separate-recs=1", "--demangle=no", "--compress-strings=no"]
    plain = built.with_name("plain")
    work.run("valgrind", "--tool=callgrind", "--callgrind-out-file=out", *flags, plain, 1)
    theirs = Counter()
    for name, calls in re.findall(r"^cfn=(.*)\ncalls=(\d+)", (work / "out").read_text(), re.M):
        theirs[name] += int(calls)
    for name in UNINSTRUMENTED:
        del theirs[name]
    assert len(theirs) > 100
    assert by_address(work, built, our_counts(work, built)) == by_address(work, built, theirs)


def test_gnu_gprof_reads_the_same_counts_as_from_glibc(work, built):
    need("gprof")
    work.run(built, 1)
    theirs = gprof_counts(work, built)
    (work / "gmon.out").unlink()
    work.launch(built, 1)
    assert len(theirs) > 100
    assert gprof_counts(work, built) == theirs
