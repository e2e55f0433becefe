"""Time and peak memory of summing many recordings, which should grow no faster than they do."""

from bench.driver import Bench
from harness import REPORT
from made_up import FUNCTIONS, build_program, start


def run(bench: Bench) -> None:
    program = build_program(bench)
    counts = [bench.scaled(1000), 10 * bench.scaled(1000)]
    for count in counts:
        for _ in range(count):
            recording, at = start(program)
            for caller in FUNCTIONS:
                for callee in FUNCTIONS:
                    recording.call(at[caller], at[callee], 1000)
                    recording.sample([at["main"], at[caller], at[callee]], 0.02)
            recording.save(bench / str(count))
    few, many = (
        min((bench.cost([REPORT, "-b", str(count)]) for _ in range(5)), key=lambda c: c.seconds)
        for count in counts
    )
    rows = [
        [str(counts[0]), f"{few.seconds:.3f}", str(few.peak_kb)],
        [str(counts[1]), f"{many.seconds:.3f}", str(many.peak_kb)],
        ["ratio", f"{many.seconds / few.seconds:.1f}", f"{many.peak_kb / few.peak_kb:.1f}"],
    ]
    bench.table("Summing recordings", ["recordings", "seconds", "peak KB"], rows)
