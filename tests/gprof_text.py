"""Parses the flat profile and the call graph of GNU gprof, or of gprof-report, by their columns."""

import re
from dataclasses import dataclass, field

FLAT_ROW = re.compile(r" *([\d.]+) +([\d.]+) +([\d.]+)(?: +(\d+) +([\d.]+) +([\d.]+))? +(.*)")
NAME = r"(?P<name>\S.*?)(?: <cycle (?P<cycle>\d+)>)? (?P<index>[\[(]\d+[\])])"
TIMES = r"(?P<self>\d+\.\d\d) +(?P<children>\d+\.\d\d) +"
CALLS = r"(?:(?P<calls>\d+(?:[+/]\d+)?) +)?"
PRIMARY = re.compile(rf"\[\d+\] *(?P<percent>[\d.]+) +{TIMES}{CALLS}{NAME}")
RELATIVE = re.compile(rf" +(?:{TIMES})?{CALLS}{NAME}")
PER_CALL_SCALES = {"T": 1e12, "K": 1e3, " ": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}


@dataclass
class Row:
    percent: float
    cumulative: float
    self: float
    calls: int | None
    self_each: float | None  # seconds
    total_each: float | None


@dataclass
class Line:
    """Of the call graph. `calls` is as printed: "3", "3+2", "3/7" or None."""

    self: float | None
    children: float | None
    calls: str | None
    percent: float | None = None
    cycle: str | None = None
    suppressed: bool = False


@dataclass
class Entry:
    line: Line
    parents: dict[str, Line] = field(default_factory=dict)
    children: dict[str, Line] = field(default_factory=dict)
    spontaneous: bool = False


def _number(text: str | None, scale: float = 1) -> float | None:
    return None if text is None else float(text) * scale


def flat(text: str) -> dict[str, Row]:
    """By name, in the order printed; empty if there is no flat profile."""
    heading = re.search(r"calls +?(.)s?/call.*name *\n", text)
    rows = {}
    for line in text[heading.end() :].split("\n") if heading else []:
        if not (match := FLAT_ROW.fullmatch(line)):
            break
        percent, cumulative, self, calls, self_each, total_each, name = match.groups()
        scale = PER_CALL_SCALES[heading[1]]
        each = _number(self_each, scale), _number(total_each, scale)
        rows[name] = Row(
            float(percent), float(cumulative), float(self), calls and int(calls), *each
        )
    return rows


def _line(match: re.Match[str]) -> Line:
    times = _number(match["self"]), _number(match["children"])
    percent = _number(match.groupdict().get("percent"))
    return Line(*times, match["calls"], percent, match["cycle"], match["index"][0] == "(")


def graph(text: str) -> dict[str, Entry]:
    """By name, in the order printed; empty if there is no call graph."""
    heading = re.search(r"^index % time.*\n|called/total +children\n", text, re.M)
    entries = {}
    for block in re.split("-{47}\n", text[heading.end() :])[:-1] if heading else []:
        lines = [line for line in block.split("\n") if line]
        (at,) = (number for number, line in enumerate(lines) if line[0] == "[")
        primary = PRIMARY.fullmatch(lines[at])
        entry = entries[primary["name"]] = Entry(_line(primary))
        for side, relatives in (entry.parents, lines[:at]), (entry.children, lines[at + 1 :]):
            for line in relatives:
                if line.strip() == "<spontaneous>":
                    entry.spontaneous = True
                else:
                    match = RELATIVE.fullmatch(line)
                    side[match["name"]] = _line(match)
    return entries


def index(text: str) -> list[str]:
    """The names in the index, sorted."""
    _, _, cells = text.partition("Index by function name\n")
    cells = " ".join(cells.partition("\f")[0].split())
    return sorted(name.strip() for name in re.split(r"[\[(]\d+[\])] ", cells)[1:])
