"""The programs that the benchmarks measure, and some tests run.

Their objects are kept beside the installation, so that each is compiled only once."""

import hashlib
import os
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.driver import Bench, Cell
from harness import CXX_OF, LAUNCHER, LINK_FLAGS, PREFIX, TESTS, Word, Workspace

DIRECTORY = TESTS / "bench/workloads"
KEPT_OBJECTS = Path(os.environ.get("WORKLOAD_OBJECTS") or PREFIX.parent / "workload-objects")
DUKTAPE = Path("/usr/share/duktape")
LUA_SOURCE = Path("/usr/share/cargo/registry/lua52-sys-0.1.2/lua/src")
LUA_COMMANDS = ("lua.c", "luac.c")  # each has a main of its own
ROUTES = ("-pg", "--count")


@dataclass(frozen=True)
class Workload:
    source: str
    size: int  # the argument for which the plain build runs about a third of a second
    flags: str = "-O2"
    library: Path | None = None  # a header that must be there, or a folder of C files to compile
    # What the library seeds its hash tables with. It is made a constant, so that every run makes
    # the same calls.
    seed: str = ""

    def sources(self) -> list[Path]:
        bundled = sorted(self.library.glob("*.c")) if self.library else []
        return [DIRECTORY / self.source, *(c for c in bundled if c.name not in LUA_COMMANDS)]

    def driver(self, cc: str) -> str:
        return CXX_OF[cc] if self.source.endswith(".cc") else cc


@dataclass(frozen=True)
class Builds:
    """One workload's executables."""

    plain: Path
    glibc: Path  # instrumented, with glibc's hooks
    ours: Path

    def routes(self) -> dict[str, list[Word]]:
        """The command for each way to get counts."""
        return dict(zip(ROUTES, [[self.ours], [LAUNCHER, "--count", self.plain]], strict=True))


FIB = Workload("fib.c", 150)
PAIR = Workload("pair.c", 100)
TREE = Workload("tree.cc", 110, "-O0")
SCRIPT = Workload(
    "script.c", 14, f"-O2 -I{DUKTAPE}", DUKTAPE, "(duk_uint32_t) (duk_uintptr_t) res;"
)
LUA = Workload("lua.c", 45, f"-O2 -DLUA_USE_POSIX -I{LUA_SOURCE}", LUA_SOURCE, "makeseed(L);")
JSON = Workload("json.cc", 70, "-O2 -std=c++17", Path("/usr/include/nlohmann/json.hpp"))
TOML = Workload("toml.cc", 100, "-O2 -std=c++17", Path("/usr/include/toml++/toml.h"))
ALL = [FIB, PAIR, TREE, SCRIPT, LUA, JSON, TOML]
REAL = [TREE, SCRIPT, LUA, JSON, TOML]  # those whose time is spread over many functions


def _with_fixed_seed(work: Workspace, source: Path, seed: str) -> Path:
    text = source.read_bytes()
    if not seed or seed.encode() not in text:
        return source
    return work.write(source.name, text.replace(seed.encode(), b"1;"))


def _objects(workload: Workload, cc: str, hook_flag: str) -> list[Path]:
    """Compiles, unless the same compiler has had the same flags and the same text before."""
    KEPT_OBJECTS.mkdir(parents=True, exist_ok=True)
    store = Workspace(KEPT_OBJECTS)
    command = [workload.driver(cc), *workload.flags.split(), *hook_flag.split()]
    text = store.run(*command, "-E", "-P", *workload.sources()).stdout
    version = store.run(command[0], "--version").stdout
    digest = hashlib.sha256(f"{command}{version}{text}{workload.seed}".encode()).hexdigest()[:16]
    kept = store / f"{workload.source}-{cc}{hook_flag}-{digest}"
    if not kept.exists():
        unfinished = Workspace(Path(tempfile.mkdtemp(dir=KEPT_OBJECTS)))
        sources = [_with_fixed_seed(unfinished, each, workload.seed) for each in workload.sources()]
        unfinished.run(*command, "-c", *sources, timeout=900)
        unfinished.path.rename(kept)
    return sorted(kept.glob("*.o"))


def _link(
    work: Workspace, workload: Workload, cc: str, objects: list[Path], name: str, *flags: str
) -> Path:
    program = work / f"{Path(workload.source).stem}-{cc}{name}"
    work.run(workload.driver(cc), *objects, "-o", program, "-lm", *flags)
    return program


def build_plain(work: Workspace, workload: Workload, cc: str = "gcc") -> Path:
    return _link(work, workload, cc, _objects(workload, cc, ""), "-plain")


def _build(work: Workspace, workload: Workload, cc: str, hook_flag: str) -> Builds:
    objects = _objects(workload, cc, hook_flag)
    return Builds(
        build_plain(work, workload, cc),
        _link(work, workload, cc, objects, f"{hook_flag}-glibc", hook_flag),
        _link(work, workload, cc, objects, f"{hook_flag}-ours", hook_flag, *LINK_FLAGS),
    )


def build(
    bench: Bench, workloads: Iterable[Workload], cc: str = "gcc", hook_flag: str = "-pg"
) -> dict[Workload, Builds]:
    """Builds those whose library is installed."""
    present = [each for each in workloads if not each.library or bench.has(str(each.library))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        builds = pool.map(lambda each: _build(bench, each, cc, hook_flag), present)
        return dict(zip(present, builds, strict=True))


def with_summary(rows: Sequence[Sequence[Cell]]) -> list[Sequence[Cell]]:
    """Rows of a name and ratios, followed by each column's geometric mean and its worst."""
    columns = [[cell for cell in column if cell] for column in list(zip(*rows, strict=True))[1:]]
    means = [statistics.geometric_mean(column) if column else None for column in columns]
    worst = [max(column, default=None) for column in columns]
    return [*rows, ["geometric mean", *means], ["worst", *worst]]
