"""Made-up profiles written as lines of text, for the tests of trees, pictures and filters."""

from harness import Workspace
from recording_writer import Recording

PROGRAM = ["main", "often", "seldom", "work", "sort", "compare", "worker", "even", "odd"]
NUMBERED = [f"f{number}" for number in range(64)]
LIBRARY = ["lib_start", "lib_sort", "lib_copy"]
AWKWARD_NAMES = [
    "operator<",
    'say "hi" & \\N',
    "semi;colon",
    "new\nline",
    "</script><b>",
    "bad\udcffbyte",
    "\x1b[31mred",
    "(7) größe\uffff",
]


def build_modules(work: Workspace) -> None:
    """Makes prog and libsort.so.1, whose functions do nothing. Their debug information is real."""
    for name, functions in (("prog.c", PROGRAM + NUMBERED), ("sort.c", LIBRARY)):
        work.write(name, "".join(f"int {name}(void) {{ return 0; }}\n" for name in functions))
    work.compile("prog.c", flags="-O0 -g", link=False)
    work.compile("sort.c", flags="-O0 -g -shared -fPIC", link=False, output="libsort.so.1")


class MadeUp:
    """A recording over those modules. A stack is its functions' names, outermost first."""

    def __init__(self, modules: Workspace, program: str = "prog", **fields: object) -> None:
        self.recording = Recording(**fields)
        self.program = self.recording.module(modules / program)
        self.library = self.recording.module(modules / "libsort.so.1")

    def place(self, name: str) -> int:
        if name == "?":
            return 0
        return (self.library if name in LIBRARY else self.program)[name]

    def calls(self, counts: dict[str, int], ledger: int = 1) -> "MadeUp":
        """Keys are "caller callee"; a caller of ? is unknown."""
        for arc, count in counts.items():
            self.recording.call(*map(self.place, arc.split()), count, ledger)
        return self

    def samples(self, amounts: dict[str, float], ledger: int = 1) -> "MadeUp":
        for stack, amount in amounts.items():
            self.recording.sample([*map(self.place, stack.split())], amount, ledger=ledger)
        return self

    def save(self, work: Workspace) -> "MadeUp":
        self.recording.save(work / "arcprof.data")
        return self


def two_callers(modules: Workspace, **fields: object) -> MadeUp:
    """Two seconds, or 2000 events. Of work's time, the caller with 1% of the calls causes 90%."""
    made = MadeUp(modules, **fields)
    scale = 1 if made.recording.clock in ("cpu", "wall") else 1000
    made.calls({"lib_start main": 1, "main often": 1, "main seldom": 1, "main sort": 2})
    made.calls({"often work": 99, "seldom work": 1, "lib_sort compare": 5000})
    amounts = {
        "lib_start main seldom work": 0.9,
        "lib_start main often work": 0.1,
        "lib_start main sort lib_sort": 0.4,
        "lib_start main sort lib_sort compare": 0.3,
        "lib_start main sort lib_sort lib_copy": 0.096,
        "lib_start main": 0.2,
        "lib_start main lib_copy": 0.004,
    }
    return made.samples({stack: amount * scale for stack, amount in amounts.items()})


def two_threads(modules: Workspace, **fields: object) -> MadeUp:
    """One second in the main thread, and three in thread 77, "pool;1"."""
    made = MadeUp(modules, **fields)
    pool = made.recording.ledger("pool;1", 77)
    made.calls({"lib_start main": 1, "main work": 10}).samples({"lib_start main work": 1})
    made.calls({"lib_start worker": 1, "worker work": 30}, pool)
    return made.samples({"lib_start worker work": 3}, pool)


def awkward_names(modules: Workspace) -> MadeUp:
    """main calls a function by each awkward name, for a quarter of a second each."""
    renames = [f"--redefine-sym=f{i}={name}" for i, name in enumerate(AWKWARD_NAMES)]
    program = 'pro"g<&\n'
    modules.run("objcopy", "--strip-debug", *renames, "prog", program)
    made = MadeUp(modules, program, arguments=["./prog", "</text>\n\udcfe"])
    made.program.addresses = MadeUp(modules).program.addresses
    thread = made.recording.ledger('t"<\n\udcff', 78)
    for name in NUMBERED[: len(AWKWARD_NAMES)]:
        made.calls({f"main {name}": 3}, thread).samples({f"main {name}": 0.25}, thread)
    return made


def plain_gmon(work: Workspace) -> list[str]:
    """Runs a program under glibc's runtime, and returns the operands that report on it."""
    work.write(
        "plain.c",
        "#include <time.h>\n"
        "volatile long sink;\n"
        "void work(void) { for (long i = 0; i < 100000; i++) sink++; }\n"
        "void often(void) { for (int i = 0; i < 3; i++) work(); }\n"
        "void seldom(void) { work(); }\n"
        "int main(void) { do { often(); seldom(); } while (clock() < CLOCKS_PER_SEC / 5); }\n",
    )
    program = work.compile("plain.c", flags="-O0 -g -pg", link=False)
    work.run(program)
    return [str(program), str(work / "gmon.out")]
