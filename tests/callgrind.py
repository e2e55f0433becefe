"""Compares the calls that --count finds in a plain executable with those that callgrind sees."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import Word, Workspace, need

# The linker adds these to every program. The calls to them are the loader's, or each other's.
START_FILES = {
    *("_start", "_init", "_fini", "frame_dummy", "__do_global_dtors_aux"),
    *("register_tm_clones", "deregister_tm_clones"),
}

Counts = dict[str, list[int]]  # a list, since static functions can share a name


@dataclass
class Agreement:
    ran: int  # functions
    counted: int
    wrong: dict[str, tuple[list[int], list[int]]]  # our counts and callgrind's
    uncounted: list[str]


def calls_by_address(work: Workspace, program: Path, *arguments: Word) -> Counter[int]:
    """To callgrind, a jump from one function into another is a call too."""
    need("valgrind")
    flags = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
    work.run(
        "valgrind", "--tool=callgrind", "--callgrind-out-file=out", *flags, program, *arguments
    )
    calls: Counter[int] = Counter()
    module = called_module = None
    for key, value in re.findall(r"^(ob|cob|calls)=(.*)", (work / "out").read_text(), re.M):
        if key == "ob":
            module = value
        elif key == "cob":
            called_module = value
        else:
            count, address = value.split()
            if (called_module or module) == str(program):
                calls[int(address, 16)] += int(count)
            called_module = None
    return calls


def compare_with_callgrind(work: Workspace, program: Path, *arguments: Word) -> Agreement:
    symbols = re.findall(r"^(\w+) [tTwW] (.*)", work.run("nm", program).stdout, re.M)
    # Tools choose differently among aliases, such as a constructor's two names.
    name_at = {int(address, 16): name for address, name in symbols}
    chosen_name = {name: name_at[int(address, 16)] for address, name in symbols}

    theirs: Counts = defaultdict(list)
    for address, calls in calls_by_address(work, program, *arguments).items():
        name = name_at.get(address)
        if name and name not in START_FILES and ".cold" not in name:
            theirs[name].append(calls)

    work.launch("--count", program, *arguments)
    ours: Counts = defaultdict(list)
    for row in work.report("--no-fold-clones").data["functions"]:
        if row["module"] == program.name and row["calls"] and row["symbol"] not in START_FILES:
            ours[chosen_name[row["symbol"]]].append(row["calls"])

    return Agreement(
        ran=sum(map(len, theirs.values())),
        counted=sum(map(len, ours.values())),
        uncounted=sorted(name for name in theirs if len(ours[name]) < len(theirs[name])),
        wrong={
            name: (counts, theirs[name])
            for name, counts in ours.items()
            if Counter(counts) - Counter(theirs[name])
        },
    )
