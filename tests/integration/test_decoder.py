"""The x86 decoder and skimmer against objdump, on whole libraries: lengths, flow and targets."""

import platform

import pytest

from harness import SOURCE, need

pytestmark = [
    pytest.mark.runtime,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86 libraries"),
]


@pytest.mark.parametrize(
    ("compiler", "library", "bits"),
    [
        ("gcc", "libc.so.6", 64),
        ("gcc", "libmvec.so.1", 64),
        pytest.param("i686-linux-gnu-gcc", "libm.so.6", 32, marks=pytest.mark.full),
    ],
)
def test_agrees_with_objdump(work, compiler, library, bits):
    need(compiler)
    check = work.compile(
        "x86/check_decoder.c",
        SOURCE / "runtime/x86/decoder.c",
        SOURCE / "runtime/x86/skim.c",
        flags=f"-O1 -I{SOURCE}/runtime",
        link=False,
    )
    path = work.run(compiler, f"-print-file-name={library}").stdout.strip()
    listing = work.run("objdump", "-dw", path).stdout
    *disagreements, instructions = work.run(check, bits, input=listing).stdout.splitlines()
    assert disagreements == []
    assert int(instructions) > 10_000
