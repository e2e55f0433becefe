"""The runtime for aarch64, cross-compiled to be run under qemu-user."""

import fcntl
import os
from pathlib import Path

import pytest

from harness import SOURCE, Workspace, need

HOST = "aarch64-linux-gnu"
SYSROOT = f"/usr/{HOST}"
GCC = f"{HOST}-gcc"
CLANG = f"clang --target={HOST}"
PROTECTED = "-mbranch-protection=standard"
# This processor does sign return addresses, with a cipher that is quick to emulate.
QEMU = ["qemu-aarch64", "-L", SYSROOT, "-cpu", "max,pauth-impdef=on"]
# Makes each instruction a block of its own, to be logged or interrupted. It has had two names.
ONE_AT_A_TIME = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}


def build_runtime(folder: str = "aarch64", cflags: str = "") -> Path:
    """Returns the libraries' directory. The build is kept, since tests/run needs it twice."""
    need(GCC, QEMU[0], f"{SYSROOT}/include/stdio.h")
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place")
    build = Workspace(Path(os.environ.get("BUILD_DIR", SOURCE / "_build"), folder))
    build.path.mkdir(parents=True, exist_ok=True)
    options = [f"--host={HOST}", "--disable-report", "--enable-werror", f"CFLAGS={cflags}"]
    with (build / "lock").open("w") as lock:  # two test files may ask at once
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (build / "Makefile").exists():
            build.run(SOURCE / "configure", *options, f"--prefix={build / 'prefix'}")
        build.run("make", "-j2", "install", timeout=900)
    return build / "prefix/lib"


def link_flags(libdir: Path) -> list[str]:
    return [f"-L{libdir}", f"-Wl,-rpath,{libdir}", "-larcprof"]
