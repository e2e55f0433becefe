"""Configuring, installing and packaging, from a clone and from the tarball."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

import cases
from harness import LINKERS, PREFIX, SOURCE, TESTS, Workspace, need

pytestmark = pytest.mark.runtime

QUICK = "CFLAGS=-O0"
BUILT_ONCE = "--disable-dependency-tracking"  # which is half of configure's time
# What the same compiler has seen with the same flags is not compiled again. The package is built
# as the clone was, and distcheck's build as tests/run's was: see with_ccache in setup.sh.
CCACHE = {
    "PATH": f"/usr/lib/ccache:{os.environ['PATH']}",
    "CCACHE_DIR": str(Path(os.environ.get("BUILD_DIR", SOURCE / "_build"), "ccache")),
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_DEPEND": "1",
}
# What Debian, Ubuntu, Fedora and Arch give to every package, less Fedora's own specs files.
DISTRIBUTIONS = {
    "CPPFLAGS": "-Wdate-time -D_FORTIFY_SOURCE=2 -D_LARGEFILE_SOURCE -D_FILE_OFFSET_BITS=64"
    " -D_TIME_BITS=64",
    "CFLAGS": "-O2 -g -flto=auto -ffat-lto-objects -fexceptions -fno-plt -fstack-protector-strong"
    " -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -fstack-clash-protection -fno-omit-frame-pointer"
    " -Wformat -Werror=format-security"
    + (" -fcf-protection -mtls-dialect=gnu2" if os.uname().machine == "x86_64" else ""),
    "LDFLAGS": "-flto=auto -Wl,-z,relro -Wl,-z,now -Wl,--as-needed -Wl,-Bsymbolic-functions",
}
ORDINARY_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture(scope="module")
def public():
    """A directory that an ordinary user can reach, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="arcprof-install-") as name:
        os.chmod(name, 0o755)
        yield Workspace(Path(name))


@pytest.fixture(scope="module")
def clone(public):
    """The last commit, installed under `from-clone`. All but its tarball is then deleted.

    `staged` has what an install with DESTDIR made, and `stage` what uninstalling left of that."""
    need("git", str(SOURCE / ".git"))
    trusting = {"GIT_CONFIG_GLOBAL": str(public.write("gitconfig", "[safe]\ndirectory = *\n"))}
    public.run("git", "clone", "--depth=1", f"file://{SOURCE}", "checkout", env=trusting)
    checkout = Workspace(public / "checkout")
    checkout.run("autoreconf", "-i")
    checkout.run(
        "./configure",
        f"--prefix={public / 'from-clone'}",
        QUICK,
        BUILT_ONCE,
        env={"CONFIG_SHELL": ""},
    )
    advice = checkout.run("make", "-s", "-j2", "install", env=CCACHE, timeout=900).stdout
    checkout.run("make", "install", f"DESTDIR={public / 'stage'}")
    shutil.copytree(public / "stage", public / "staged", symlinks=True)
    checkout.run("make", "uninstall", f"DESTDIR={public / 'stage'}")
    checkout.run("make", "dist")
    checkout.write("runtime/.deps/start.Po", "")  # as a build that tracks dependencies leaves
    untracked = checkout.run("git", "status", "--porcelain").stdout
    tarball = shutil.move(next(checkout.path.glob("arcprof-*.tar.gz")), public.path)
    shutil.rmtree(checkout.path)
    return {"advice": advice, "untracked": untracked, "tarball": tarball}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory, clone):
    """The tarball, configured."""
    source = Workspace(tmp_path_factory.mktemp("unpacked"))
    source.run("tar", "-xzf", clone["tarball"], "--strip-components=1")
    source.run("./configure", BUILT_ONCE)
    return source


def configure(work, *arguments, **options):
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place")
    return work.run(SOURCE / "configure", BUILT_ONCE, *arguments, **options)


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


def check_soname_and_needs(work, prefix):
    dynamic = work.run("readelf", "-d", prefix / "lib/libarcprof.so.1").stdout
    assert re.findall(r"SONAME.*\[(.*)\]", dynamic) == ["libarcprof.so.1"]
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def check_exports(work, prefix):
    lines = (TESTS / "exports.txt").read_text().splitlines()
    promised = {name for line in lines for name in line.partition("#")[0].split()}
    if os.uname().machine != "x86_64":
        promised -= {"mcount", "__fentry__"}
    if int(os.confstr("CS_GNU_LIBC_VERSION").split(".")[1]) < 39:
        promised -= {"pidfd_spawn", "pidfd_spawnp"}
    symbols = work.run("readelf", "-W", "--dyn-syms", prefix / "lib/libarcprof.so.1").stdout
    exported = re.findall(r"(?:GLOBAL|WEAK) +(?:DEFAULT|PROTECTED) +\d+ (.*)", symbols)
    versions = {name for name in exported if re.fullmatch(r"GOMP_\d\.\d|arcprof_unused", name)}
    assert set(exported) - versions == promised  # GNU ld lists each version as a symbol


def test_the_library_has_a_soname_and_needs_libc_alone(work):
    check_soname_and_needs(work, PREFIX)


def test_the_library_exports_what_it_promises_and_no_more(work):
    check_exports(work, PREFIX)


@pytest.mark.full
def test_from_a_clone(public, clone):
    assert clone["untracked"] == ""
    main_job(public, public / "from-clone/bin", compile_line_in(clone["advice"]))


@pytest.mark.full
def test_destdir_and_uninstall(public, clone):
    prefix = public / "from-clone"
    assert files_under(public / "staged" / prefix.relative_to("/")) == files_under(prefix)
    assert files_under(public / "stage") == set()


@pytest.mark.full
def test_the_tarball_passes_distcheck(unpacked):
    flags = "DISTCHECK_CONFIGURE_FLAGS=" + ("--enable-werror" if os.environ.get("WERROR") else "")
    unpacked.run("make", "-j2", "distcheck", flags, env=CCACHE, timeout=1500)


@pytest.mark.full
def test_the_debian_package_from_the_tarball(work, public, unpacked):
    need("dpkg-shlibdeps")
    unpacked.run("make", "deb", env=CCACHE | {"CFLAGS": "-O0"}, timeout=1500)
    [package] = unpacked.path.glob("arcprof_*.deb")
    depends = work.run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libc6" in depends and "binutils" not in depends

    root = public / "package"
    work.run("dpkg-deb", "--extract", package, root)
    [libdir] = (root / "usr/lib").iterdir()
    assert "rpath" not in (libdir / "pkgconfig/arcprof.pc").read_text()
    link = f"-L{libdir} -Wl,-rpath,{libdir} -larcprof"
    main_job(public, root / "usr/bin", f"cc -O2 -pg prog.c -o prog {link}")


@pytest.fixture(scope="module")
def flagged(module_work):
    """The runtime, built with the distributions' flags and with some that would break it.

    There is no libbfd either, and the flags come from both configure and make."""
    work = module_work
    work.write("include/bfd.h", "#error no libbfd here\n")
    flags = [
        f"CPPFLAGS=-I{work / 'include'} {DISTRIBUTIONS['CPPFLAGS']}",
        "CFLAGS=-O0 -pg",
        "LDFLAGS=-pg",
    ]
    configure(work, "--disable-report", "--enable-werror", f"--prefix={work / 'prefix'}", *flags)
    assert "-O0" not in work.run("make", "-n", "V=1", "runtime/launcher/arcprof").stdout
    unfit = "-O0 -pg -finstrument-functions -fsanitize=undefined --coverage"
    vectors = "-mavx2" if os.uname().machine == "x86_64" else ""
    cflags = f"CFLAGS={DISTRIBUTIONS['CFLAGS']} {unfit} {vectors} -frecord-gcc-switches"
    work.run("make", "-j2", "install", cflags, timeout=900)
    return work, cflags


@pytest.mark.full
def test_the_users_flags_do_not_reach_the_runtime(flagged):
    work, _ = flagged
    assert files_under(work / "prefix/bin") == {"arcprof"}
    for name in ("lib/libarcprof.so.1", "lib/libarcprof.a", "bin/arcprof"):
        switches = work.run("readelf", "-p", ".GCC.command.line", work / "prefix" / name).stdout
        assert " -O2" in switches
        assert not re.search(r" -(O0|p\b|pg|finstrument|fsanitize|flto|fprofile)", switches)


@pytest.mark.full
@pytest.mark.parametrize("linker", LINKERS)
def test_the_runtime_works_with_distributions_flags_and_any_linker(work, flagged, linker):
    need(f"ld.{linker}")
    build, cflags = flagged
    (build / "runtime/libarcprof.la").unlink(missing_ok=True)
    build.run("make", "install", cflags, f"LDFLAGS={DISTRIBUTIONS['LDFLAGS']} -fuse-ld={linker}")
    libdir = build / "prefix/lib"
    sections = work.run("readelf", "-SW", "-p.comment", libdir / "libarcprof.so.1").stdout
    # GNU ld leaves no mark, and takes gold's place for this library: see runtime/local.mk.
    assert set(re.findall(r"\b(?:gold|lld|mold)\b", sections.lower())) == {linker} - {"bfd", "gold"}
    check_soname_and_needs(work, build / "prefix")
    check_exports(work, build / "prefix")

    for name in ("arg_registers", "hot_calls"):
        case = cases.DIRECTORY / f"{name}.c"
        cases.build(work, case, "gcc", [f"-L{libdir}", f"-Wl,-rpath,{libdir}", "-larcprof"])
        cases.run(work, case)
        cases.check_answers(case, work.report())
    # With no rewriting, most of the time goes to the hook, which must be known as our own code.
    source = "void leaf(void) {} int main(void) { for (int i = 0; i < 20000000; i++) leaf(); }"
    program = work.compile(work.write("calls.c", source), flags="-O0 -pg", link=False)
    work.run(build / "prefix/bin/arcprof", "--no-patch", program)
    report = work.report()
    assert (report.calls("leaf"), report.functions("mcount")) == (20000000, [])
    assert report.sum("self", "<profiler>") > 0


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
