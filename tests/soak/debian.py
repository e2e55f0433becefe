"""Debian's own programs give the same output and status under --count as alone.

usage: python3 -m soak.debian ROUNDS [NAME...]"""

import glob
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness import LAUNCHER, Report, Workspace, need

INPUTS = Path(__file__).with_name("inputs")
CC1 = max(glob.glob("/usr/lib/gcc/*/*/cc1"), default="cc1")
SYSTEM_PATH = "/usr/bin:/bin"
ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_SYSTEM": "/dev/null",
}


@dataclass(frozen=True)
class Program:
    command: str
    libraries: tuple[str, ...] = ()  # to be counted too, since the work is done there
    status: int = 0


PROGRAMS = {
    "python3": Program("python3 mixed.py"),
    "perl": Program("perl mixed.pl numbers"),
    "git": Program("git log --stat --patch --format=%s"),
    "git-threads": Program("git grep --threads=4 -c -e 12 -e return"),
    "sqlite3": Program("sqlite3 :memory: '.read mixed.sql'", ("libsqlite3.so*",)),
    "xz": Program("xz -T3 -0 --block-size=200000 -c numbers", ("liblzma.so*",)),
    "cc1": Program(f"{CC1} -quiet -O2 -nostdinc sorting.c -o -"),
    "zstd": Program("zstd -T3 -B512K -c numbers"),
    "sort": Program("sort --parallel=2 -n numbers"),
    "bash": Program("bash mixed.bash", status=-15),
    "gzip": Program("gzip -1 -n -c numbers"),
    "sed": Program(r"sed -E 's/([0-9])\1+/<&>/g; 20000q5' numbers", status=5),
    "grep": Program("grep -E '^(12|34)+[5-9]*$' numbers"),
    "tar": Program("tar -czf - sorting.c mixed.py"),
    "make": Program("make -j2 -f /dev/null -E 'all: a b; @false' -E 'a b:; @true'", status=2),
    "objdump": Program("objdump -d /bin/true", ("libbfd-*", "libopcodes-*")),
    "cmake": Program("cmake -P mixed.cmake", ("libstdc++.so*",)),
    # Each error is a C++ exception, and symbols are read by a pool of threads.
    "gdb": Program("gdb -nx -batch -ex 'p 1/0' -ex 'p 6*7' -ex 'p absent' /bin/true", status=1),
}


def prepare(work: Workspace) -> None:
    shutil.copytree(INPUTS, work.path, dirs_exist_ok=True)
    # sort starts a thread only for 128 Ki lines or more.
    work.write("numbers", "".join(f"{n * 7919 % 1000003}\n" for n in range(140000)))
    need("git")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    work.run(*git, "init", env=ENVIRONMENT)
    for path in sorted(INPUTS.iterdir()):
        work.run(*git, "add", path.name, env=ENVIRONMENT)
        work.run(*git, "commit", "-m", f"Add {path.name}", env=ENVIRONMENT)


def check_that_it_counted(report: Report, patterns: list[str]) -> None:
    """Calls within a module are seen only if its own functions were patched."""
    modules = {row["id"]: row["module"] for row in report.data["functions"]}
    inner_arcs = Counter(
        modules[arc["callee"]]
        for arc in report.data["arcs"]
        if arc["calls"] and modules.get(arc["caller"]) == modules[arc["callee"]]
    )
    for pattern in patterns:
        found = sum(arcs for module, arcs in inner_arcs.items() if fnmatch(str(module), pattern))
        assert found >= 10, f"{pattern} was not counted; these were: {dict(inner_arcs)}"


def compare(work: Workspace, program: Program, rounds: int) -> None:
    words = shlex.split(program.command)
    executable = shutil.which(words[0], path=SYSTEM_PATH) or f"/usr/bin/{words[0]}"
    need(executable)
    option = "--count=" + ",".join(["1", *program.libraries]) if program.libraries else "--count"
    options = {"status": program.status, "env": ENVIRONMENT, "text": False}
    alone = work.run(*words, **options)
    assert alone.stdout or alone.stderr
    for _ in range(rounds):
        shutil.rmtree(work / "arcprof.data", ignore_errors=True)
        counted = work.run(LAUNCHER, option, *words, **options)
        assert counted.stderr == alone.stderr, counted.stderr
        assert counted.stdout == alone.stdout, f"{program.command} printed something else"
        check_that_it_counted(work.report(), [Path(executable).resolve().name, *program.libraries])


def main(rounds: int, names: list[str]) -> None:
    failed = []
    with tempfile.TemporaryDirectory() as directory:
        work = Workspace(Path(directory))
        prepare(work)
        for name in names:
            try:
                compare(work, PROGRAMS[name], rounds)
                print(f"{name}: counted, and the same {rounds} times", flush=True)
            except AssertionError as error:
                failed.append(name)
                print(f"{name}: FAILED: {error}", flush=True)
    print(f"{len(names) - len(failed)} passed, {len(failed)} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:] or list(PROGRAMS))
