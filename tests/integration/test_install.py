"""Configuring, installing and packaging, from a clone and from the tarball."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import PREFIX, SOURCE, TESTS, Workspace, need

pytestmark = pytest.mark.runtime

QUICK = "CFLAGS=-O0"
ORDINARY_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture(scope="module")
def public():
    """A directory that an ordinary user can reach, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="arcprof-install-") as name:
        os.chmod(name, 0o755)
        yield Workspace(Path(name))


@pytest.fixture(scope="module")
def clone(public):
    """The last commit, installed under `from-clone`. All but its tarball is then deleted."""
    need("git", str(SOURCE / ".git"))
    trusting = {"GIT_CONFIG_GLOBAL": str(public.write("gitconfig", "[safe]\ndirectory = *\n"))}
    public.run("git", "clone", "--depth=1", f"file://{SOURCE}", "checkout", env=trusting)
    checkout = Workspace(public / "checkout")
    checkout.run("autoreconf", "-i")
    checkout.run("./configure", f"--prefix={public / 'from-clone'}", QUICK)
    advice = checkout.run("make", "-s", "-j2", "install", timeout=900).stdout
    checkout.run("make", "dist")
    untracked = checkout.run("git", "status", "--porcelain").stdout
    tarball = shutil.move(next(checkout.path.glob("arcprof-*.tar.gz")), public.path)
    shutil.rmtree(checkout.path)
    return {"advice": advice, "untracked": untracked, "tarball": tarball}


def unpack(work, clone):
    (work / "source").mkdir()
    work.run("tar", "-xzf", clone["tarball"], "-C", "source", "--strip-components=1")
    return Workspace(work / "source")


def configure(work, *arguments, **options):
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place")
    return work.run(SOURCE / "configure", *arguments, **options)


def main_job(public, bindir, compile_line):
    """Linked and launched, as an ordinary user."""
    home = Workspace(Path(tempfile.mkdtemp(dir=public.path)))
    home.path.chmod(0o777)
    shutil.copy(TESTS / "recipes/shapes.h", home.path)
    sources = [(TESTS / "recipes" / name).read_text() for name in ("shapes.c", "main.c")]
    home.write("prog.c", "".join(sources))
    script = f"""
        {compile_line}; ./prog; {bindir}/gprof-report -b -p ./prog
        cc -O2 -pg prog.c -o unlinked; {bindir}/arcprof --report ./unlinked
    """
    done = home.run("sh", "-ec", script, env={"TMPDIR": str(home.path)}, **ORDINARY_USER)
    assert len(re.findall(r" 5000 .* area$", done.stdout, re.M)) == 2
    assert len(home.recordings()) == 2


def compile_line_in(advice):
    last_lines = "\n".join(advice.strip().splitlines()[-3:])
    return re.search(r"cc .*-larcprof", last_lines)[0]


def files_under(path):
    return {str(file.relative_to(path)) for file in path.rglob("*") if not file.is_dir()}


def test_the_library_has_a_soname_and_needs_libc_alone(work):
    dynamic = work.run("readelf", "-d", PREFIX / "lib/libarcprof.so.1").stdout
    assert re.findall(r"SONAME.*\[(.*)\]", dynamic) == ["libarcprof.so.1"]
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_the_library_exports_what_it_promises_and_no_more(work):
    lines = (TESTS / "exports.txt").read_text().splitlines()
    promised = {name for line in lines for name in line.partition("#")[0].split()}
    if os.uname().machine != "x86_64":
        promised -= {"mcount", "__fentry__"}
    symbols = work.run("readelf", "-W", "--dyn-syms", PREFIX / "lib/libarcprof.so.1").stdout
    exported = re.findall(r"(?:GLOBAL|WEAK) +(?:DEFAULT|PROTECTED) +\d+ (.*)", symbols)
    assert set(exported) == promised


@pytest.mark.full
def test_from_a_clone(public, clone):
    assert clone["untracked"] == ""
    main_job(public, public / "from-clone/bin", compile_line_in(clone["advice"]))


@pytest.mark.full
def test_from_the_tarball_with_destdir_uninstall_and_distcheck(work, public, clone):
    source, prefix = unpack(work, clone), public / "from-tarball"
    source.run("./configure", f"--prefix={prefix}", QUICK)
    advice = source.run("make", "-s", "-j2", "install", timeout=900).stdout

    source.run("make", "install", f"DESTDIR={work / 'stage'}")
    assert files_under(work / "stage" / prefix.relative_to("/")) == files_under(prefix)
    source.run("make", "uninstall", f"DESTDIR={work / 'stage'}")
    assert files_under(work / "stage") == set()

    source.run("make", "-j2", "distcheck", f"DISTCHECK_CONFIGURE_FLAGS={QUICK}", timeout=1500)
    shutil.rmtree(source.path)
    main_job(public, prefix / "bin", compile_line_in(advice))


@pytest.mark.full
def test_the_debian_package(work, public, clone):
    need("dpkg-shlibdeps")
    source = unpack(work, clone)
    source.run("./configure")
    source.run("make", "deb", env={"CFLAGS": "-O0"}, timeout=1500)
    [package] = source.path.glob("arcprof_*.deb")
    depends = work.run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libc6" in depends and "binutils" not in depends

    root = public / "package"
    work.run("dpkg-deb", "--extract", package, root)
    [libdir] = (root / "usr/lib").iterdir()
    assert "rpath" not in (libdir / "pkgconfig/arcprof.pc").read_text()
    link = f"-L{libdir} -Wl,-rpath,{libdir} -larcprof"
    main_job(public, root / "usr/bin", f"cc -O2 -pg prog.c -o prog {link}")


@pytest.mark.full
def test_the_users_flags_do_not_reach_the_runtime(work):
    """With no libbfd either, and from both configure and make."""
    work.write("include/bfd.h", "#error no libbfd here\n")
    flags = [f"CPPFLAGS=-I{work / 'include'}", "CFLAGS=-O0 -pg", "LDFLAGS=-pg"]
    configure(work, "--disable-report", f"--prefix={work / 'prefix'}", *flags)
    unfit = "-O0 -pg -finstrument-functions -fsanitize=undefined -flto --coverage"
    assert "-O0" not in work.run("make", "-n", "V=1", "runtime/launcher/arcprof").stdout
    work.run("make", "-j2", "install", f"CFLAGS={unfit} -frecord-gcc-switches", timeout=900)

    assert files_under(work / "prefix/bin") == {"arcprof"}
    for name in ("lib/libarcprof.so.1", "lib/libarcprof.a", "bin/arcprof"):
        switches = work.run("readelf", "-p", ".GCC.command.line", work / "prefix" / name).stdout
        assert " -O2" in switches
        assert not re.search(r" -(O0|p\b|pg|finstrument|fsanitize|flto|fprofile)", switches)


@pytest.mark.full
def test_configure_names_the_packages_of_what_is_missing(work):
    work.write("include/bfd.h", "#error no libbfd here\n")
    said = configure(work, f"CPPFLAGS=-I{work / 'include'}", status=1).stderr
    assert all(word in said for word in ("binutils-dev\n", "binutils-devel", "--disable-report"))


@pytest.mark.full
@pytest.mark.parametrize(
    "argument, reason",
    [("ac_cv_func__dl_find_object=no", "glibc 2.35"), ("CPPFLAGS=-U__LP64__", "processor")],
)
def test_an_unfit_system_still_gets_the_report(work, argument, reason):
    assert reason in configure(work, argument).stderr
    plan = work.run("make", "-n", "V=1", "install").stdout
    assert "gprof-report/main.c" in plan and "launcher/main.c" not in plan
