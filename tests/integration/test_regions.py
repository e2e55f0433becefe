"""arcprof.h, moncontrol and ARCPROF_PAUSED."""

import pytest

from harness import LAUNCHER

TURN = 40000
ROUNDS = 5


def check_regions(work, first_turns=1):
    report = work.report()
    assert report.calls("step") == (first_turns + 3 * ROUNDS + 1) * TURN
    assert work.report("--phase=load").calls("step") == ROUNDS * TURN
    solve = work.report("--phase=solve")
    assert solve.calls("step") == 2 * ROUNDS * TURN
    assert solve.sum("total", "seen") == pytest.approx(0.15, abs=0.03)
    assert report.functions("unseen") == []
    assert report.data["seconds"] < 0.15 + 0.1


@pytest.mark.parametrize("flags", ["-pg", "-pg -x c++", "-finstrument-functions", "-pg -static"])
@pytest.mark.alone
def test_linked(work, flags):
    work.run(work.compile("runtime/regions.c", flags=f"-O2 -Wall -Werror {flags}", libs="-x none"))
    check_regions(work)


@pytest.mark.parametrize("flags", ["", "-fno-pie -no-pie"])
@pytest.mark.alone
def test_without_the_library_and_under_the_launcher(work, cc, flags):
    program = work.compile("runtime/regions.c", cc=cc, flags=f"-O2 -pg {flags}", link=False)
    assert work.run(program).stdout == "ok\n"
    assert work.recordings() == []
    work.run(LAUNCHER, "--paused", program)
    check_regions(work, first_turns=0)


@pytest.mark.parametrize("standard", ["-std=c89", "-x c++ -std=c++98", "-x c++ -std=c++20"])
@pytest.mark.parametrize("flags", ["-fPIC", "-fno-pie"])
def test_header_is_clean(work, cc, standard, flags):
    work.write("use.c", "#include <arcprof.h>\nint main(void) { arcprof_pause(); return 0; }\n")
    strict = f"-c {standard} {flags} -Wall -Wextra -pedantic -Werror"
    work.compile("use.c", cc=cc, flags=strict, link=False)
