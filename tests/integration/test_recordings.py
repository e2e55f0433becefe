"""What the report makes of one recording: totals, accounting, the header, and bad files."""

import gzip
import os
import random
import re
import shutil
import struct

import pytest
from pytest import approx

import recording_writer as writer
from harness import TESTS
from made_up import FUNCTIONS, build_program, simple, start
from recording_writer import CUT, PROFILER, SECOND, UNKNOWN


@pytest.fixture(scope="module")
def program(module_work):
    return build_program(module_work)


def report_on(work, recording, *options):
    return work.report(*options, recording.save(work / "arcprof.data"))


def header_of(work, recording):
    return " ".join(report_on(work, recording).data["header"])


def test_json_has_the_promised_fields(work, program):
    recording, at = start(program, pid=7, exit_status=3, lost=[1, 2, 3, 4])
    recording.call(UNKNOWN, at["main"], 1)
    recording.call(at["main"], at["alpha"], 10)
    recording.sample([at["main"]], 0.1, signals=25)
    recording.sample([at["main"], at["alpha"], at["beta"]], 0.4, signals=100)
    report = report_on(work, recording)
    wanted = {"version": 1, "clock": "cpu", "unit": "seconds", "attribution": "measured"}
    assert report.data.items() >= (wanted | {"seconds": 0.5, "samples": 125}).items()
    assert list(report.data["lost"].values()) == [1, 2, 3, 4]
    assert report.data["processes"][0].items() >= {"pid": 7, "ended": "exit", "status": 3}.items()
    main = {"module": "prog", "self": 0.1, "total": 0.5, "calls": 1}
    assert report.function("main").items() >= main.items()
    assert report.function("beta")["calls"] is None
    assert report.arc(None, "main") == 1
    assert (report.arc("main", "alpha"), report.arc("main", "alpha", "seconds")) == (10, 0.4)
    assert [arc["calls"] for arc in report.data["arcs"]].count(None) == 1


def test_json_gives_lines(work):
    work.write("two.c", "\nvoid leaf(void) {}\n\nint main(void) { return 0; }\n")
    recording, at = start(work.compile("two.c", flags="-g", link=False))
    recording.sample([at["main"]], 1)
    recording.sample([at["main"], at["leaf"]], 3)
    report = report_on(work, recording, "-l")
    rows = {
        (report.names[row["function"]], row["line"], row["self"]) for row in report.data["lines"]
    }
    assert rows == {("leaf", 2, 3), ("main", 4, 1)}
    assert report.function("leaf").items() >= {"file": str(work / "two.c"), "line": 2}.items()


def test_estimate_shares_time_by_count(work, program):
    recording, at = start(program)
    for caller, calls, seconds in ("alpha", 1, 0.9), ("beta", 99, 0.1):
        recording.call(at[caller], at["delta"], calls)
        recording.sample([at[caller], at["delta"]], seconds)
    assert report_on(work, recording).function("alpha")["total"] == approx(0.9)
    estimated = report_on(work, recording, "--estimate")
    assert estimated.function("alpha")["total"] == approx(0.01)
    assert estimated.data["attribution"] == "estimated"


def test_a_deep_recursion_counts_once(work, program):
    recording, at = start(program)
    recording.sample([at["main"], *[at["alpha"], at["beta"]] * 50_000], 1)
    report = report_on(work, recording)
    assert [report.function(name)["total"] for name in ("main", "alpha", "beta")] == [1, 1, 1]
    assert report.arc("beta", "alpha", "seconds") == 1


def random_recording(program, dice):
    """Returns it with its stacks and calls, by name."""
    recording, at = start(program)
    ledgers = [1, recording.ledger("worker", 5), recording.ledger("worker", 5, phase="late")]
    stacks = [
        (["main", *dice.choices(FUNCTIONS, k=dice.randrange(8))], dice.randrange(1, 500) / 250)
        for _ in range(40)
    ]
    calls = [(*dice.choices(FUNCTIONS, k=2), dice.randrange(1, 2**50)) for _ in range(30)]
    for stack, seconds in stacks:
        recording.sample([at[name] for name in stack], seconds, ledger=dice.choice(ledgers))
    for caller, callee, count in calls:
        recording.call(at[caller], at[callee], count, ledger=dice.choice(ledgers))
    return recording, stacks, calls


@pytest.mark.parametrize("seed", range(5))
def test_what_is_written_is_read_in_any_order_of_chunks(work, program, seed):
    dice = random.Random(seed)
    recording, stacks, calls = random_recording(program, dice)
    chunks = [*recording.all_chunks(), bytes(128), writer.chunk(0, b"x"), writer.chunk(99, b"x")]
    dice.shuffle(chunks)
    report = work.report(work.write("a.arcprof", recording.to_bytes(chunks) + bytes(4096)))
    for name in FUNCTIONS:
        assert report.sum("self", name) == approx(sum(s for at, s in stacks if at[-1] == name))
        assert report.sum("total", name) == approx(sum(s for at, s in stacks if name in at))
        assert report.calls(name) == sum(n for _, callee, n in calls if callee == name)
        for caller in FUNCTIONS:
            pair = (caller, name)
            through = [(at, s) for at, s in stacks if pair in zip(at, at[1:], strict=False)]
            assert report.arc(*pair, "seconds") == approx(sum(s for _, s in through))
            assert report.arc(*pair, "self") == approx(
                sum(s for at, s in through if at[-1] == name)
            )
            assert report.arc(*pair) == sum(call[2] for call in calls if call[:2] == pair)


@pytest.mark.parametrize("seed", range(3))
def test_a_sum_does_not_depend_on_order(work, program, seed):
    dice = random.Random(seed)
    made = [random_recording(program, dice) for _ in range(5)]
    paths = [recording.save(work / str(i)) for i, (recording, _, _) in enumerate(made)]
    report = work.report(*paths)
    assert report.data == work.report(*dice.sample(paths, len(paths))).data
    every_call = [call for _, _, calls in made for call in calls]
    assert report.calls("beta") == sum(n for _, callee, n in every_call if callee == "beta")


def test_large_counts_and_long_runs(work, program):
    for _ in range(3):
        simple(program, calls=2**53 + 1, seconds=1000 * 3600).save(work / "arcprof.data")
    report = work.report("--all")
    assert report.calls("alpha") == 3 * (2**53 + 1)
    assert (report.data["seconds"], report.data["samples"]) == (3000 * 3600, 3000 * 3600 * 250)
    assert str(3 * (2**53 + 1)) in work.gprof_report("--all", "-b").stdout


@pytest.mark.parametrize(
    ("fields", "alpha", "unsampled"),
    [
        ({"cpu_end_ns": 3 * SECOND}, 1, 2),
        ({"cpu_end_ns": 3 * SECOND, "cpu_start_ns": SECOND // 2}, 1, 2),
        ({"cpu_end_ns": 3 * SECOND, "cpu_paused_ns": SECOND}, 1, 1),
        ({"cpu_end_ns": SECOND // 2}, 0.5, 0),
        ({"state": "open"}, 1, 0),
        ({"cpu_end_ns": 3 * SECOND, "clock": "wall"}, 1, 0),
    ],
)
def test_all_cpu_time_is_accounted_for(work, program, fields, alpha, unsampled):
    report = report_on(work, simple(program, **fields))
    assert (report.sum("self", "alpha"), report.sum("self", "<unsampled>")) == (alpha, unsampled)
    assert report.data["seconds"] == alpha + unsampled


@pytest.mark.parametrize(("state", "end_ns", "second"), [("exec", 2 * SECOND, 3), ("open", 0, 2)])
def test_images_of_one_process_share_its_cpu_time(work, program, state, end_ns, second):
    process = {"pid": 9, "start_ticks": 555, "run_id": 1}
    simple(program, state=state, cpu_end_ns=end_ns, **process).save(work / "arcprof.data")
    later = simple(program, cpu_start_ns=3 * SECOND, cpu_end_ns=5 * SECOND, **process)
    assert report_on(work, later).data["seconds"] == second
    assert [process["ended"] for process in work.report().data["processes"]] == ["exec", "exit"]


def test_a_reused_pid_is_no_exec(work, program):
    simple(program, state="open", pid=9, start_ticks=555).save(work / "d")
    simple(program, pid=9, start_ticks=556).save(work / "d")
    assert [p["ended"] for p in work.report("d").data["processes"]] == ["abruptly", "exit"]


def test_profiler_time_is_in_no_total(work, program):
    recording, at = start(program)
    recording.sample([at["main"]], 0.5)
    recording.sample([at["main"], PROFILER], 0.25)
    recording.sample([CUT, at["beta"]], 0.25)
    report = report_on(work, recording)
    assert (report.sum("total", "main"), report.sum("self", "<profiler>")) == (0.5, 0.25)
    assert report.arc("<truncated>", "beta", "seconds") == 0.25
    assert "overhead: 25.0%" in " ".join(report.data["header"])
    assert "overhead" not in " ".join(report_on(work, recording, "--focus=main").data["header"])


def test_waiting_is_shown_apart(work, program):
    recording, at = start(program, clock="wall")
    recording.sample([at["main"], at["alpha"]], 1)
    recording.sample([at["main"], at["alpha"]], 3, waiting=True)
    report = report_on(work, recording)
    assert (report.data["seconds"], report.data["waiting"]) == (4, 3)
    assert report.sum("self_waiting", "alpha") == report.sum("total_waiting", "main") == 3
    assert "On the CPU: 1.00 seconds. Off the CPU, waiting: 3.00" in " ".join(report.data["header"])


def test_events_have_their_unit(work, program):
    report = report_on(work, simple(program, seconds=5000, clock="page-faults", period=10))
    assert (report.data["unit"], report.data["seconds"]) == ("page-faults", 5000)
    assert "5000 page-faults in 500 samples" in " ".join(report.data["header"])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"seconds": 1.6}, "400 samples; error margin of a share: 4.9 points"),
        ({"seconds": 0.1}, "too short to trust"),
        ({"exit_status": 3}, "exited with status 3"),
        ({"state": "open"}, "ended abruptly"),
        ({"cpu_end_ns": 4 * SECOND}, "No sample saw 75.0%"),
        ({"lost": [5]}, "5 calls"),
        ({"lost": [0, 5]}, "5 samples"),
        ({"lost": [0, 0, 5]}, "5 stacks"),
        ({"lost": [0, 0, 0, 5]}, "5 threads"),
        ({"flags": writer.INCOMPLETE}, "incomplete"),
        ({"flags": writer.HOOKS_BYPASSED}, "glibc's mcount"),
        ({"flags": writer.CLOCK_FALLBACK}, "fell back to CPU time"),
        ({"flags": writer.PATCH_REFUSED}, "forbids writable code"),
    ],
)
def test_header_says_how_far_to_trust(work, program, fields, words):
    assert words in header_of(work, simple(program, **fields))
    assert words not in header_of(work, simple(program))


def test_header_names_the_cause_of_no_counts_and_no_samples(work, program):
    header = header_of(work, start(program)[0])
    assert "compile with -pg" in header
    assert "too short for a single sample" in header


def test_header_asks_for_a_debug_package(work, program):
    work.run("strip", "-o", "bare", program)
    recording, at = start(work / "bare")
    recording.sample([at.place(start(program)[1].addresses["alpha"])], 1)
    assert re.search("100% lies in bare, .* debug package", header_of(work, recording))


def test_users_text_stays_text(work, program):
    recording = simple(program, arguments=['./é "q"\\', "\x1b[2J\n\x9b", "\udcff</script>"])
    path = recording.save(work / 'déjà "vu" it\'s')
    command = work.report(path).data["processes"][0]["command"]
    assert command == './é "q"\\ \x1b[2J\n\x9b \ufffd</script>'
    for options in ["-b"], ["--list"]:
        shown = work.gprof_report(*options, path.parent).stdout
        assert r'./é "q"\ \x1b[2J\x0a\xc2\x9b \xff</script>' in shown


def test_gzip_and_standard_input(work, program):
    contents = simple(program, calls=5).to_bytes()
    assert work.report(work.write("packed", gzip.compress(contents))).calls("alpha") == 5
    done = work.gprof_report("--format=json", "-", input=contents, text=False)
    assert b'"calls": 5' in done.stdout


def test_a_cut_recording_yields_what_is_whole(work, program):
    recording = simple(program, calls=5)
    contents = recording.to_bytes()
    arc_end = contents.index(recording.entries[writer.ARCS][0]) + 32
    for size in [*range(256, len(contents), 53), arc_end - 1, arc_end, len(contents) - 1]:
        report = work.report(work.write("cut.arcprof", contents[:size]))
        assert f"cut.arcprof: cut at offset {size}" in report.warnings
        assert (report.calls("alpha"), report.data["seconds"]) == (5 * (size >= arc_end), 0)


@pytest.mark.parametrize("mode", [0, writer.TIME_MODE])
def test_what_a_cut_took_is_not_blamed_on_the_build_or_the_run(work, program, mode):
    recording = simple(program, mode=mode, cpu_end_ns=SECOND)
    contents = recording.to_bytes()
    work.write("cut.arcprof", contents[: contents.index(recording.entries[writer.ARCS][0])])
    work.gprof_report("--save=saved", "cut.arcprof")
    for operand in "cut.arcprof", "saved":
        text = work.gprof_report("-b", operand).stdout
        assert "was cut short" in text
        text += work.gprof_report("--order", operand, status=1).stderr
        assert re.findall("-pg|-finstrument|too short|escape the timer", text) == []


def test_a_tree_advises_hooks_only_where_they_may_be_missing(work, program):
    def advises(recording, *options):
        path = work.write("one.arcprof", recording.to_bytes())
        return "-pg" in work.gprof_report("--format=tree", "--by=calls", *options, path).stdout

    def uncounted(**fields):
        recording, at = start(program, **fields)
        recording.sample([at["main"]], 1)
        return recording

    assert advises(uncounted())
    assert not advises(uncounted(flags=writer.INCOMPLETE))
    counted = uncounted()
    counted.call(UNKNOWN, start(program)[1]["alpha"], 1)
    assert not advises(counted, "--exclude=alpha")
    assert not advises(counted, "--hide=prog")


def test_a_sum_of_different_rates_says_so(work, program):
    simple(program).save(work / "runs")
    simple(program).save(work / "runs")
    assert "different rates" not in work.gprof_report("-b", "runs").stdout
    simple(program, period=1_000_000).save(work / "runs")
    assert "different rates" in work.gprof_report("-b", "runs").stdout


def test_a_frame_s_id_may_be_of_any_size(work, program):
    recording, at = start(program)
    frame = struct.pack("<QII", at["main"], 0, writer.FRAME_PRESENT)
    recording.chunks.append(writer.chunk(writer.FRAMES, frame, 2**31))
    sample = struct.pack("<3Q2I", SECOND, 250, at["alpha"], 2**31, 1)
    recording.entries[writer.SAMPLES].append(sample)
    assert report_on(work, recording).arc("main", "alpha", "seconds") == 1


def test_an_incomplete_recording_may_lack_frames(work, program):
    recording = simple(program, flags=writer.INCOMPLETE)
    recording.entries[writer.FRAMES].clear()
    assert report_on(work, recording).arc("<truncated>", "alpha", "seconds") == 1


@pytest.mark.parametrize(
    ("kind", "offset", "value", "cause"),
    [
        (None, 8, 2, "version"),
        (None, 12, 100, "header_size"),
        (None, 16, 64, "size cannot be 64"),
        (None, 20, 2**30, "limit"),
        (None, 200, 9, "state"),
        (None, 208, 99, "clock"),
        (writer.ARCS, 0, 2**31, "no valid chunk"),
        (writer.ARCS, 32 + 20, 77 << 16, "no module 77"),
        (writer.ARCS, 32 + 28, 77, "no ledger 77"),
        (writer.SAMPLES, 32 + 24, 77, "no frame 77"),
        (writer.FRAMES, 32 + 8, 1, "after its caller"),
        (writer.LEDGERS, 32 + 4, 77, "no phase 77"),
        (writer.MODULE, 32 + 28, 77, "build id"),
        (writer.PROCESS, 16, 2**31, "does not fit"),
    ],
)
def test_damage_is_named_with_its_offset(work, program, kind, offset, value, cause):
    recording = simple(program)
    contents = bytearray(recording.to_bytes())
    for chunk in recording.all_chunks():
        if writer.CHUNK.unpack_from(chunk)[2] == kind:
            offset += contents.index(chunk)
    struct.pack_into("<I", contents, offset, value)
    work.write("bad.arcprof", bytes(contents))
    done = work.gprof_report("bad.arcprof", status=1)
    named = re.fullmatch(r"gprof-report: bad.arcprof: .*?offset (\d+).*\n", done.stderr)
    assert 0 <= offset - int(named[1]) < 64
    assert cause in done.stderr
    assert done.stdout == ""


def test_counts_that_overflow_are_damage(work, program):
    recording, at = start(program)
    for _ in range(2):
        recording.call(at["main"], at["alpha"], 2**63)
    assert "64 bits" in work.gprof_report(recording.save(work.path), status=1).stderr


def test_an_unknown_required_chunk_is_refused(work, program):
    recording = simple(program, chunks=[writer.chunk(99, b"", required=True)])
    assert "newer gprof-report" in work.gprof_report(recording.save(work.path), status=1).stderr


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"Dear reader,\n" * 30, "not a profile"),
        (b"ARCPROF\n\1\0\0\0", "inside its header"),
        (gzip.compress(b"ARCPROF\n" + bytes(99), mtime=0)[:15], "cut short"),
    ],
)
def test_a_bad_file_gets_one_line(work, contents, cause):
    if contents is not None:
        work.write("odd\x1b", contents)
    line, *more = work.gprof_report("odd\x1b", status=1).stderr.splitlines()
    assert line.startswith(r"gprof-report: odd\x1b: ")
    assert (cause in line, more) == (True, [])


def test_version_1_stays_readable(work):
    """Its program, tests/programs/version_1.c, is gone, so functions are known by their counts."""
    kept = shutil.copy(TESTS / "data/version-1.arcprof", work.path)

    def counts(*options):
        arcs = work.report(*options, kept).data["arcs"]
        return sorted(arc["calls"] for arc in arcs if arc["calls"])

    assert counts() == [1, 1, 1, 300, 70000]
    assert counts("--phase=late") == [1, 300]
    report = work.report("--threads", kept)
    assert (report.data["seconds"], report.data["samples"]) == (approx(0.2, abs=0.001), 50)
    assert report.data["processes"][0].items() >= {"ended": "exit", "status": 3}.items()
    assert sum("tid" in part for part in report.data["parts"]) == 2


def test_self_times_add_up_to_the_cpu_time_of_a_real_process(work):
    with work.start(work.compile("version_1.c", flags="-O1 -pg -pthread")) as process:
        usage = os.wait4(process.pid, 0)[2]
    report = work.report()
    assert sum(row["self"] for row in report.data["functions"]) == approx(report.data["seconds"])
    # The program spins until it has used 0.2 s. The kernel also counts the ending of the process.
    assert 0.2 <= report.data["seconds"] <= usage.ru_utime + usage.ru_stime + 0.001
