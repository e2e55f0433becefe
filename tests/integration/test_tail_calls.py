"""Functions that left by a jump are put back, and only where the code proves it."""

import re
from collections import Counter

import pytest

from disassembly import CALLS, Code, instructions
from harness import need
from recording_writer import Recording

CROSS = "aarch64-linux-gnu-"
ARCS = {
    ("main", "chain_start"): 10,
    ("chain_start", "chain_middle"): 10,
    ("chain_middle", "chain_end"): 10,
    ("main", "chain_end"): 0,
    ("choose", "odd_end"): 10,
    ("choose", "even_end"): 11,
    ("diamond", "left"): 15,
    ("main", "joined"): 30,  # two chains lead there, so it stays as recorded
    ("to_library", "library_forward"): 40,
    ("main", "library_forward"): 50,
    ("library_forward", "library_target"): 90,
    ("main", "pointed_at"): 60,  # no direct jump leads there
}


def build_jumps(work, cc, flags, link):
    library = work.compile(
        "names/jumps_library.c", cc=cc, flags=f"{flags} -fPIC -shared", link=False, output="libj.so"
    )
    program = work.compile("names/jumps.c", cc=cc, flags=flags, libs=str(library), link=link)
    return program, library


def folded(work, *arguments):
    lines = work.gprof_report("--format=folded", *arguments).stdout.splitlines()
    return {re.sub(r" ?\[\S+\]| \d+$", "", line) for line in lines}


@pytest.mark.parametrize(
    ("cc", "flags"),
    [
        ("gcc", ""),
        ("clang", ""),
        ("gcc", "-fno-plt -mfentry"),
        ("gcc", "-fcf-protection -Wl,-z,ibtplt -no-pie"),
    ],
)
def test_arcs(work, cc, flags):
    work.run(build_jumps(work, cc, f"-O2 -pg {flags}", link=True)[0])
    report = work.report()
    assert {arc: report.arc(*arc) for arc in ARCS} == ARCS


@pytest.mark.parametrize(
    ("prefix", "flags"),
    [
        ("", ""),
        pytest.param("", "-fuse-ld=lld", marks=pytest.mark.full),
        pytest.param(CROSS, "", marks=pytest.mark.full),
        pytest.param(CROSS, "-mbranch-protection=standard -Wl,-z,pac-plt", marks=pytest.mark.full),
    ],
)
def test_stacks(work, prefix, flags):
    need(f"{prefix}objdump", *(["ld.lld"] if "lld" in flags else []))
    recording = Recording()
    paths = build_jumps(work, f"{prefix}gcc", f"-O2 {flags}", link=False)
    program, library = (Code(recording, path, prefix) for path in paths)
    for called, entered in [
        ("chain_start", program.start("chain_end")),
        ("diamond", program.start("joined")),
        ("to_library", library.start("library_target")),
        ("to_library", program.start("library_forward@plt")),
        ("library_forward", library.start("library_forward")),
    ]:
        recording.sample([program.after_call("main", called), entered], 0.1)
    recording.save(work / "arcprof.data")
    assert folded(work) == {
        "main;chain_start;chain_middle;chain_end",
        "main;joined",
        "main;to_library;library_forward;library_target",
        "main;to_library;library_forward@plt",
        "main;library_forward",
    }


@pytest.mark.parametrize("flags", ["", "-static"])
@pytest.mark.alone
def test_jump_to_the_code_that_a_resolver_picked(work, flags):
    work.write(
        "main.c",
        "#include <string.h>\n#include <time.h>\n"
        "char bytes[1 << 22];\nvolatile int size = 1 << 22;\n"
        "__attribute__((noipa)) void fill(void) { memset(bytes, 1, size); }\n"
        "int main(void) { while (clock() < 150000) fill(); }",
    )
    work.run(work.compile("main.c", flags=f"-O2 -pg {flags}"))
    filling = [stack for stack in folded(work) if re.search(r";main;.*memset", stack)]
    assert filling
    assert [stack for stack in filling if ";main;fill;" not in stack] == []


def test_bytes_that_only_look_like_branches(work):
    recording = Recording()
    path = work.compile("names/lookalikes.s", flags="", link=False)
    at = recording.module(path)
    for count, offset in enumerate([5, 10, 15, 21]):  # after each of main's calls
        recording.call(at.place(at.addresses["main"] + offset), at["target"] - 1, 10**count)
    recording.save(work / "arcprof.data")
    report = work.report()
    assert (report.arc("main", "target"), report.arc("forward", "target")) == (1011, 100)


@pytest.mark.parametrize("prefix", ["", pytest.param(CROSS, marks=pytest.mark.full)])
def test_decoder_finds_the_calls_that_objdump_does(work, prefix):
    """In all of a static glibc, with its vector instructions and hand-written code."""
    work.write("main.c", '#include <stdio.h>\nint main(int n) { return printf("%d", n); }')
    program = work.compile("main.c", cc=f"{prefix}gcc", flags="-O2 -w -static", link=False)
    recording = Recording()
    at = recording.module(program)
    recording.call(0, at["main"], 1)
    recording.save(work / "arcprof.data")
    report = work.report("-c", "-z", "--no-fold-clones")

    # objdump may pick another alias, and merges namesakes: compare by address.
    listing = work.run(f"{prefix}nm", "-S", program).stdout
    symbols = re.findall(r"^(\w+) \w+ [TtWi] (\S+)$", listing, re.M)
    uses = Counter(name for _, name in symbols)
    address_of = {name: int(address, 16) for address, name in symbols if uses[name] == 1}
    known = set(address_of.values())
    expected = {
        (address_of[name], int(operands.split()[0], 16))
        for name, code in instructions(program, prefix).items()
        for _, mnemonic, operands in code
        if name in address_of and mnemonic in CALLS and re.match(r"\w+ <", operands)
    }
    found = {
        (
            address_of.get(report.names.get(arc["caller"])),
            address_of.get(report.names[arc["callee"]]),
        )
        for arc in report.data["arcs"]
    }
    assert len(expected) > 2000
    assert {arc for arc in found if None not in arc} == {arc for arc in expected if arc[1] in known}
