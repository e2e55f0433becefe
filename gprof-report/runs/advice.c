/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names the classic mistake that left a program without a recording. */
#include "runs/advice.h"

#include <elf.h>
#include <string.h>

#include "support/file.h"
#include "symbols/elf_file.h"

/* Looks at strings rather than symbols, which a stripped program lacks. */
static bool mentions(const struct elf_file *elf, const char *text)
{
    return memmem(elf->data, elf->size, text, strlen(text)) != NULL;
}

static bool is_library(const struct elf_file *elf)
{
    return elf->type == ET_DYN && strstr(path_base_name(elf->path), ".so") != NULL &&
           elf_section_named(elf, ".interp") == NULL;
}

static const char *advice_on_executable(const struct elf_file *elf)
{
    if (is_library(elf))
        return "It is a library: run a program that uses it as 'arcprof PROGRAM', and then report "
               "with --module=LIBRARY";
    if (mentions(elf, "libarcprof.so") || mentions(elf, "ARCPROF_RUN"))
        return "Run it first; it records into the directory where it starts, or into ARCPROF_DIR";
    if (mentions(elf, "mcount") || mentions(elf, "__fentry__") ||
        mentions(elf, "__cyg_profile_func_enter"))
        return "It is not linked with -larcprof: add that, or run it as 'arcprof PROGRAM'";
    return "It was not compiled with -pg: run 'arcprof --count PROGRAM', or build with 'cc -pg ... "
           "-larcprof'";
}

const char *advice_on_recording(const char *program)
{
    if (program == NULL)
        return "To record a run, run 'arcprof --count PROGRAM', or build with 'cc -pg ... "
               "-larcprof' and run the program";
    struct error ignored;
    struct elf_file *elf = elf_open(program, &ignored);
    if (elf == NULL)
        return "To record all that a script starts, run 'arcprof SCRIPT'";
    const char *advice = advice_on_executable(elf);
    elf_close(elf);
    return advice;
}
