"""Reads what time mode and trace mode report."""

import json
from dataclasses import dataclass, field

from harness import Report, Word, Workspace


def function_times(report: Report) -> dict[str, dict]:
    rows = report.data.get("timings", {}).get("functions", [])
    return {report.names[row["function"]]: row for row in rows}


def arc_times(report: Report) -> dict[tuple[str | None, str], dict]:
    rows = report.data["timings"]["arcs"]
    return {(report.names.get(row["caller"]), report.names[row["callee"]]): row for row in rows}


@dataclass
class Call:
    name: str
    start_ns: int = 0
    end_ns: int = 0
    partial: str = ""
    inside: list["Call"] = field(default_factory=list)

    def find(self, name: str) -> list["Call"]:
        """The outermost calls of that name under this one."""
        found = ([call] if call.name == name else call.find(name) for call in self.inside)
        return [call for calls in found for call in calls]

    def outline(self) -> str:
        inside = " ".join(call.outline() for call in self.inside)
        return f"{self.name}({inside})" if inside else self.name


def chrome_trace(work: Workspace, *arguments: Word) -> dict[tuple[int, int], Call]:
    """A root for each (pid, tid). Checks that the events are in order and pair up."""
    events = json.loads(work.gprof_report("--format=trace", *arguments).stdout)["traceEvents"]
    stacks: dict[tuple[int, int], list[Call]] = {}
    for event in events:
        if event["ph"] == "M":
            continue
        stack = stacks.setdefault((event["pid"], event["tid"]), [Call("")])
        now_ns = round(event["ts"] * 1000)
        assert now_ns >= stack[0].end_ns
        stack[0].end_ns = now_ns
        if event["ph"] == "B":
            call = Call(event["name"], now_ns, partial=event.get("args", {}).get("partial", ""))
            stack[-1].inside.append(call)
            stack.append(call)
        else:
            assert (event["ph"], event["name"]) == ("E", stack[-1].name)
            stack.pop().end_ns = now_ns
    assert all(len(stack) == 1 for stack in stacks.values())
    return {thread: stack[0] for thread, stack in stacks.items()}


def sequence(work: Workspace, *arguments: Word) -> list[str]:
    """The lines of --call-sequence after its first heading, less the two columns of numbers."""
    text = work.gprof_report("--call-sequence", *arguments).stdout
    calls, _, still_open = text.split("elapsed  function\n")[1].partition("\n\n")
    return [line[22:] for line in calls.splitlines()] + still_open.splitlines()
