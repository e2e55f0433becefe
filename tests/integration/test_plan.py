"""What --count patches and what it leaves alone: hand-written hazards, and system binaries."""

import bisect
import platform
import re
from dataclasses import dataclass, field

import pytest

from harness import PROGRAMS, SOURCE, need

pytestmark = [
    pytest.mark.runtime,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86 libraries"),
]

WAYS = ["jump", "hop", "call"]
REASON_NAMES = ["no_room", "unmovable", "loop", "not_decoded", "not_called", "part", "perhaps_part"]
REASONS = dict(enumerate(REASON_NAMES, 64))
NO_TABLES, OWN_CODE, INSTRUMENTED = 9, 10, 12


@dataclass
class Entry:
    way: str
    kept: int
    moved: int
    hop: int
    detours: dict[int, int] = field(default_factory=dict)  # the hop of each


@dataclass
class Plan:
    reason: int = 0
    entries: dict[int, Entry] = field(default_factory=dict)
    left_alone: dict[int, str] = field(default_factory=dict)

    def outcome(self, address):
        if entry := self.entries.get(address):
            return entry.way + "+detour" * bool(entry.detours)
        return self.left_alone.get(address)


@pytest.fixture(scope="module")
def plan_of(module_work):
    runtime = SOURCE / "runtime"
    patterns = ["plan/*.c", "plan/x86_64/*.c", "x86/*.c", "base/system.c", "base/checked_copy.c"]
    patterns += [f"unwind/{name}.c" for name in ("eh_frame", "memory", "rule_from_entry")]
    printer = module_work.compile(
        "plan/print_plan.c",
        *(path for pattern in patterns for path in runtime.glob(pattern)),
        flags=f"-fPIE -pie -D_GNU_SOURCE -I{runtime} -I{runtime}/base/x86_64"
        f" -I{runtime}/unwind/x86_64",
        link=False,
    )

    def plan_of(path):
        plan = Plan()
        for kind, *words in map(str.split, module_work.run(printer, path).stdout.splitlines()):
            first, *rest = map(int, words)
            if kind == "module":
                plan.reason = first
            elif kind == "entry":
                plan.entries[first] = Entry(WAYS[rest[0]], *rest[1:])
            elif kind == "detour":
                plan.entries[first].detours[rest[0]] = rest[1]
            else:
                plan.left_alone[first] = REASONS[rest[0]]
        return plan

    return plan_of


def addresses_in(work, program):
    lines = work.run("nm", "--defined-only", program).stdout.splitlines()
    return {name: int(address, 16) for address, _, name in map(str.split, lines)}


@pytest.mark.parametrize(
    "flags",
    ["-fPIE -pie", "-fPIE -pie -Wl,-z,pack-relative-relocs", "-fno-PIE -no-pie -fuse-ld=gold"],
)
def test_hand_written_hazards(work, plan_of, flags):
    program = work.compile(
        "plan/hazards.S", "plan/hazards_main.c", flags=f"-O2 -rdynamic {flags}", link=False
    )
    source = (PROGRAMS / "plan/hazards.S").read_text()
    expected = re.findall(r"^// expect (\S+) (\S+) ?(\d*)$", source, re.MULTILINE)
    plan, addresses = plan_of(program), addresses_in(work, program)
    assert {name: plan.outcome(addresses[name]) for name, _, _ in expected} == {
        name: outcome for name, outcome, _ in expected
    }

    assert work.launch("--count", program).stdout == work.run(program).stdout
    counts = {function["name"]: function["calls"] for function in work.report().data["functions"]}
    calls = {name: int(n or 100) for name, _, n in expected if addresses[name] in plan.entries}
    assert {name: counts.get(name, 0) for name in calls} == calls


@pytest.mark.parametrize(
    "flags",
    [
        "-pg",
        "-pg -mfentry -fno-plt",
        "-pg -fno-PIE -no-pie -fcf-protection -Wl,-z,ibtplt",
        "-pg -mcmodel=large",
    ],
)
def test_function_with_a_hook_is_neither_patched_nor_listed(work, plan_of, flags):
    (work / "mixed.c").write_text(
        "__attribute__((no_instrument_function)) int bare(int n) { return n + 1; }\n"
        "int main(void) { return bare(-1); }\n"
    )
    program = work.compile("mixed.c", flags=flags, link=False)
    plan, addresses = plan_of(program), addresses_in(work, program)
    assert addresses["bare"] in plan.entries
    assert plan.outcome(addresses["main"]) is None


@pytest.mark.parametrize(
    ("code", "flags", "reason"),
    [
        ("", "-finstrument-functions", INSTRUMENTED),
        ("", "-Wl,--no-eh-frame-hdr", NO_TABLES),
        ('asm(".text; .quad f");', "-Wl,-z,notext", OWN_CODE),
        ("void BORINGSSL_integrity_test(void) {}", "", OWN_CODE),
        ("void caml_start_program(void) {}", "-Wl,--hash-style=sysv", OWN_CODE),
        (
            r'asm(".section .note.go.buildid, \"a\", @note; .p2align 2; .long 4, 4, 4;"'
            r'".asciz \"Go\\0\"; .long 0; .text");',
            "",
            OWN_CODE,
        ),
    ],
    ids=["instrumented", "no index", "text relocation", "FIPS", "OCaml", "Go"],
)
def test_module_is_left_alone(work, plan_of, code, flags, reason):
    (work / "module.c").write_text(f"int f(int n) {{ return n + 1; }}\n{code}\n")
    library = work.compile("module.c", flags=f"-shared -fPIC {flags}", link=False)
    assert plan_of(library) == Plan(reason)


LINE = re.compile(r"^ *([0-9a-f]+):\t(.*?)(?:([0-9a-f]+) <.*)?$", re.MULTILINE)
PADDING = re.compile(r"(data16 |cs )*(nop|int3|xchg +%ax,%ax)")
ENDS_FLOW = re.compile(r"(repz |bnd |notrack )*(ret|jmp|ud[12]|hlt)")


class Listing:
    """objdump's instructions, and the addresses that it shows in them."""

    def __init__(self, work, path):
        self.texts, self.sources = {}, {}
        listing = work.run("objdump", "-dw", "--no-show-raw-insn", path).stdout
        for address, text, target in LINE.findall(listing):
            self.texts[int(address, 16)] = text
            if target:
                self.sources.setdefault(int(target, 16), []).append(int(address, 16))
        self.starts = sorted(self.texts)

    def is_dead_padding(self, address):
        index = bisect.bisect_right(self.starts, address) - 1
        if not PADDING.match(self.texts[self.starts[index]]):
            return False
        while PADDING.match(self.texts[self.starts[index]]):
            if self.starts[index] in self.sources:
                return False
            index -= 1
        return bool(ENDS_FLOW.match(self.texts[self.starts[index]]))


@pytest.mark.parametrize(
    "binary",
    [
        "/usr/lib/x86_64-linux-gnu/libc.so.6",  # much of it is written by hand
        "/usr/bin/x86_64-linux-gnu-ld.bfd",  # its rare code is built for size, with no padding
    ],
)
def test_no_patch_covers_a_target_that_objdump_shows(work, plan_of, binary):
    need(binary)
    plan, listing = plan_of(binary), Listing(work, binary)
    functions = len(plan.entries) + sum(why != "part" for why in plan.left_alone.values())
    assert len(plan.entries) > 0.97 * functions > 400

    moved, written = set(), []
    for start, entry in plan.entries.items():
        first = start + entry.kept
        own = range(first, first + entry.moved)
        assert first in listing.texts and own.stop in listing.texts, hex(start)
        moved.update(own)
        for address in range(start + 1, own.stop):
            sources = listing.sources.get(address, []) if address != first else []
            assert all(source in own for source in sources), hex(start)
        assert not any(re.search("call|loop|jrcxz", listing.texts.get(at, "")) for at in own)
        if entry.way != "call":
            written += range(first, first + (5 if entry.way == "jump" else 2))
        for hop in filter(None, [entry.hop, *entry.detours.values()]):
            written += range(hop, hop + 5)
    assert len(written) == len(set(written))
    assert [hex(at) for at in written if at not in moved and not listing.is_dead_padding(at)] == []
