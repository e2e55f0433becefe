"""Keeps the options, --help, the man pages and the completion in step."""

import re
from pathlib import Path

import pytest

from harness import PREFIX, SOURCE, need

pytestmark = pytest.mark.runtime

BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
TABLES = {
    "arcprof": ("runtime/launcher/options.c", r'\{(?:NULL|"[^"]+"), "([a-z-]+)", (?:0|\'.\'),'),
    "gprof-report": ("gprof-report/cli/options_*.c", r'\{"([a-z0-9-]+)",\s+(?:0|\'.\'),'),
}
each_command = pytest.mark.parametrize("command", TABLES)


def options_in_help(work, command):
    text = work.run(PREFIX / "bin" / command, "--help").stdout
    return set(re.findall(r"^  (?:-., |    )(--[a-z0-9-]+)", text, re.M))


def page(name):
    return (PREFIX / f"share/man/man{name[-1]}/{name}").read_text().replace("\\-", "-")


def complete(work, *words):
    """What Tab offers after the last word. As in bash, = is a word of its own."""
    need(BASH_COMPLETION)
    script = f"""
        source {BASH_COMPLETION}; source "{PREFIX}/share/bash-completion/completions/$1"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
        COMP_LINE=${{COMP_LINE// = /=}}; COMP_POINT=${{#COMP_LINE}}
        PATH="{PREFIX}/bin:$PATH"; "_${{1//-/_}}" "$1"; echo "${{COMPREPLY[@]}}"
    """
    return set(work.run("bash", "-c", script, "bash", *words).stdout.split())


@each_command
def test_help_has_every_option_of_the_tables(work, command):
    files, entry = TABLES[command]
    names = [name for path in SOURCE.glob(files) for name in re.findall(entry, path.read_text())]
    assert names and {f"--{name}" for name in names} <= options_in_help(work, command)


@each_command
def test_man_page_and_completion_have_the_options_of_help(work, command):
    options = options_in_help(work, command)
    section = page(f"{command}.1").split(".SH OPTIONS")[1].split("\n.SH")[0]
    assert set(re.findall(r"^\.B (?:-., )?(--[a-z0-9-]+)", section, re.M)) == options
    assert {word.rstrip("=") for word in complete(work, command, "--")} == options


@each_command
def test_help_fits_a_terminal_and_its_examples_use_real_options(work, command):
    text = work.run(PREFIX / "bin" / command, "--help").stdout
    assert max(map(len, text.splitlines())) <= 80
    examples = re.findall(r"^  (arcprof|gprof-report) (.*--.*)", text.split("Examples:")[1], re.M)
    assert examples
    for program, words in examples:
        assert set(re.findall(r"--[a-z-]+", words)) <= options_in_help(work, program)


@each_command
def test_version(work, command):
    version = re.search(r"AC_INIT\(.*\[([\d.]+)\]", (SOURCE / "configure.ac").read_text())[1]
    assert work.run(PREFIX / "bin" / command, "--version").stdout.split("\n")[0].endswith(version)
    assert f'"arcprof {version}"' in page(f"{command}.1")


def test_the_librarys_page_has_every_variable_and_function():
    library = (PREFIX / "lib/libarcprof.so.1").read_bytes()
    variables = {name.decode() for name in re.findall(rb"\bARCPROF_[A-Z][A-Z_]+", library)}
    assert variables == set(re.findall(r"^\.B (ARCPROF_\w+)$", page("libarcprof.3"), re.M))
    functions = re.findall(r"\barcprof_[a-z]+(?=\()", (PREFIX / "include/arcprof.h").read_text())
    assert functions and all(f"void {name}(" in page("libarcprof.3") for name in functions)


def test_the_pages_are_well_formed(work):
    need("mandoc")
    pages = list(Path(PREFIX, "share/man").glob("man*/*"))
    done = work.run("mandoc", "-Tlint", "-Wwarning", *pages, status=None)
    assert (done.returncode, done.stderr) == (2 if done.stdout else 0, "")  # 2 is for warnings
    said = done.stdout.splitlines()
    assert len(pages) == 3 and [line for line in said if "missing date" not in line] == []


def test_completion_of_values_and_commands(work):
    work.write("profile.out", "")
    assert complete(work, "arcprof", "--mode", "=", "t") == {"time", "trace"}
    assert complete(work, "arcprof", "--clock", "c") == {"cpu", "cycles", "cache-misses"}
    assert "gprof-report" in complete(work, "arcprof", "--rate", "=", "99", "gprof-r")
    assert complete(work, "gprof-report", "--format", "=", "t") >= {"text", "tree"}
    assert complete(work, "gprof-report", "--by", "=", "c") == {"calls"}
    assert complete(work, "gprof-report", "-b", "prof") == {"profile.out"}
