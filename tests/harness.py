"""Builds programs against an installed arcprof, runs them and reads their reports."""

import contextlib
import json
import os
import pty
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

TESTS = Path(__file__).resolve().parent
SOURCE = TESTS.parent
PROGRAMS = TESTS / "programs"
PREFIX = Path(os.environ.get("ARCPROF_PREFIX", SOURCE / "_build/prefix")).resolve()
LAUNCHER = PREFIX / "bin/arcprof"
REPORT = Path(os.environ.get("ARCPROF_TEST_REPORT", PREFIX / "bin/gprof-report"))
INCLUDE_FLAGS = [f"-I{PREFIX}/include", f"-I{PROGRAMS}"]
LINK_FLAGS = [f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-larcprof"]
COMPILERS = ["gcc", "clang"]
LINKERS = ["bfd", "gold", "lld", "mold"]
CXX_OF = {"gcc": "g++", "clang": "clang++", "aarch64-linux-gnu-gcc": "aarch64-linux-gnu-g++"}

Word = str | Path | int


def need(*tools: str) -> None:
    """Skips the test, visibly, unless each tool is on PATH or, if absolute, exists."""
    for tool in tools:
        if not (os.path.exists(tool) if os.path.isabs(tool) else shutil.which(tool)):
            pytest.skip(f"{tool} is not installed")


def clean_environment() -> dict[str, str]:
    """The caller's environment, less whatever would steer the profiler or a nested make."""
    steering = ("ARCPROF_", "DEBUGINFOD_", "GMON_", "GPROF_", "MAKE", "MFLAGS")
    return {name: value for name, value in os.environ.items() if not name.startswith(steering)}


class Report:
    """gprof-report's JSON, looked up by function name."""

    def __init__(self, text: str, warnings: str = "") -> None:
        self.data: dict[str, Any] = json.loads(text)
        self.warnings = warnings
        self.names = {function["id"]: function["name"] for function in self.data["functions"]}

    def functions(self, name: str) -> list[dict[str, Any]]:
        return [function for function in self.data["functions"] if function["name"] == name]

    def function(self, name: str) -> dict[str, Any]:
        found = self.functions(name)
        assert len(found) == 1, f"{len(found)} of {name} among {sorted(self.names.values())}"
        return found[0]

    def sum(self, key: str, name: str) -> float:
        return sum(function[key] or 0 for function in self.functions(name))

    def calls(self, name: str) -> int:
        return int(self.sum("calls", name))

    def share(self, key: str, name: str) -> float:
        """The part of the run in a function's "self" or "total"."""
        return self.sum(key, name) / (self.data["seconds"] or float("inf"))

    def arc(self, caller: str | None, callee: str, key: str = "calls") -> float:
        return sum(
            arc[key] or 0
            for arc in self.data["arcs"]
            if (self.names.get(arc["caller"]), self.names[arc["callee"]]) == (caller, callee)
        )


def read_screen(screen: int, child: subprocess.Popen) -> str:
    """All that a child writes to a terminal, up to its successful end. Closes `screen`."""
    output = b""
    with contextlib.suppress(OSError):  # how a terminal says that its last writer has gone
        while chunk := os.read(screen, 4096):
            output += chunk
    os.close(screen)
    assert child.wait() == 0, output
    return output.decode()


class Workspace:
    """A directory in which a test writes, compiles and runs things."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __truediv__(self, name: str | Path) -> Path:
        return self.path / name

    def write(self, name: str, content: str | bytes) -> Path:
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(
        self,
        *command: Word,
        status: int | None = 0,
        env: dict[str, str] | None = None,
        **options: Any,
    ) -> subprocess.CompletedProcess:
        """Runs to the end and checks the status (-N for signal N, None for any).

        `env` adds to the environment; other options are subprocess.run's."""
        defaults = {"capture_output": True, "timeout": 300}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        words = [str(word) for word in command]
        done = subprocess.run(words, **self._options(env, defaults | options))
        assert status in (None, done.returncode), (
            f"{shlex.join(words)} ended with {done.returncode}, not {status}\n"
            f"{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
        )
        return done

    def start(
        self, *command: Word, env: dict[str, str] | None = None, **options: Any
    ) -> subprocess.Popen:
        """Starts a command with pipes on its input and output."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        words = [str(word) for word in command]
        return subprocess.Popen(words, **self._options(env, pipes | options))

    def compile(
        self,
        *sources: str | Path,
        flags: str = "-O2 -g -pg",
        cc: str = "gcc",
        link: bool = True,
        libs: str = "",
        output: str | None = None,
    ) -> Path:
        """Compiles sources found here or in tests/programs; C++ ones switch the driver.

        `link=False` leaves out -larcprof, for the launcher or for glibc's runtime."""
        paths = [self / name if (self / name).exists() else PROGRAMS / name for name in sources]
        driver, *driver_flags = shlex.split(cc)
        if any(path.suffix in (".cc", ".cpp") for path in paths):
            driver = CXX_OF.get(driver, driver)
        need(driver)
        program = self / (output or paths[0].stem)
        command = [driver, *driver_flags, *INCLUDE_FLAGS, *shlex.split(flags), *paths]
        self.run(*command, "-o", program, *shlex.split(libs), *(LINK_FLAGS if link else []))
        return program

    def launch(self, *arguments: Word, **options: Any) -> subprocess.CompletedProcess:
        return self.run(LAUNCHER, *arguments, **options)

    def gprof_report(self, *arguments: Word, **options: Any) -> subprocess.CompletedProcess:
        return self.run(REPORT, *arguments, **options)

    def on_terminal(self, *arguments: Word, env: dict[str, str] | None = None) -> str:
        """What gprof-report prints when its output is a terminal."""
        screen, terminal = pty.openpty()
        env = {"TERM": "xterm"} | (env or {})
        child = self.start(REPORT, *arguments, env=env, stdin=subprocess.DEVNULL, stdout=terminal)
        os.close(terminal)
        return read_screen(screen, child)

    def report(self, *arguments: Word, **options: Any) -> Report:
        done = self.gprof_report("--format=json", *arguments, **options)
        return Report(done.stdout, done.stderr)

    def recordings(self) -> list[Path]:
        return sorted(self.path.glob("arcprof.data/*.arcprof"))

    def _options(self, env: dict[str, str] | None, options: dict[str, Any]) -> dict[str, Any]:
        decoding = {"text": True, "errors": "replace"} if options.get("text", True) else {}
        return {"cwd": self.path, "env": clean_environment() | (env or {})} | decoding | options
