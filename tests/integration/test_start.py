"""What the runtime finds out for itself as it starts, where libc or /proc would be slower."""

import pytest

from harness import LINK_FLAGS

pytestmark = pytest.mark.runtime

NAMING = """#define _GNU_SOURCE
#include <pthread.h>
int main(void) { return pthread_setname_np(pthread_self(), "name"); }"""
PLAIN = "int pthread_setname_np(void) { return 77; }"
INDIRECT = """static int chosen(void) { return 77; }
static void *choose(void) { return chosen; }
int pthread_setname_np(void) __attribute__((ifunc("choose")));"""
OUTDATED = """__attribute__((symver("pthread_setname_np@OLD"))) int old(void) { return 77; }"""


def library(work, code, flags=""):
    work.write("other.c", code)
    work.compile("other.c", flags=f"-shared -fPIC {flags}", link=False, output="libother.so")
    return f"-Wl,--no-as-needed {' '.join(LINK_FLAGS)} -L. -Wl,-rpath,{work.path} -lother"


@pytest.mark.parametrize(
    ("code", "flags", "status"),
    [
        (PLAIN, "-Wl,--hash-style=gnu", 77),
        (PLAIN, "-Wl,--hash-style=sysv", 77),
        (INDIRECT, "", 77),
        (OUTDATED, "-Wl,--version-script,versions", 0),
    ],
    ids=["gnu", "sysv", "ifunc", "outdated"],
)
def test_a_wrapper_goes_on_to_the_definition_that_the_loader_chooses(work, code, flags, status):
    work.write("versions", "OLD {};")
    work.write("naming.c", NAMING)
    program = work.compile("naming.c", link=False, libs=library(work, code, flags))
    work.run(program, status=status)


EARLY = {
    "as_given": "",
    "moved": 'setenv("ADDED", "1", 1);',
    "cut": "argv[1] = 0;",
    "reordered": "char *first = argv[1]; argv[1] = argv[3]; argv[3] = first;",
    "renamed": 'argv[0] = "other";',
    "unreadable": "argv[2] = (char *)1;",
}


@pytest.mark.parametrize("early", EARLY.values(), ids=EARLY)
@pytest.mark.parametrize("last", ["end", "x" * 5000], ids=["short", "long"])
def test_the_command_is_recorded_whatever_ran_before_us(work, early, last):
    code = f"""#include <stdlib.h>
__attribute__((constructor)) void early(int argc, char **argv) {{ {early} }}"""
    work.write("empty.c", "int main(void) { return 0; }")
    # The usual start files call __gmon_start__, which would start the runtime first.
    work.compile("empty.c", link=False, libs=library(work, code, "-nostartfiles"), output="empty")
    words = ["./empty", "one", "", "two words", last]
    work.run(*words)
    assert work.report().data["processes"][0]["command"] == " ".join(words)[:4095]
