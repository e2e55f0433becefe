/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Starts objdump with an argument vector, never a shell, and parses its lines. */
#include "symbols/objdump.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/memory.h"

/* objdump spells out only the instructions that end before its stop address. */
enum { LONGEST_INSTRUCTION = 15 };

static const char *objdump_name(void)
{
    const char *name = getenv("OBJDUMP");
    return name != NULL && name[0] != '\0' ? name : "objdump";
}

/* Returns an errno value. */
static int start(pid_t *child, int output, const char *path, uint64_t low, uint64_t high,
                 bool demangled)
{
    char *first = string_format("--start-address=0x%" PRIx64, low);
    char *stop = string_format("--stop-address=0x%" PRIx64, high + LONGEST_INSTRUCTION);
    char *file = string_format("%s%s", path[0] == '/' ? "" : "./", path); /* never an option */
    const char *const arguments[] = {
        objdump_name(), demangled ? "-dzC" : "-dz", "--no-show-raw-insn", first, stop, file, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    const int failure =
        posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(first);
    free(stop);
    free(file);
    return failure;
}

/* An instruction's line is "  1139:<TAB>push   %rbp". */
static void read_lines(assembly_lines *lines, struct string_pool *strings, FILE *stream,
                       uint64_t high)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stream) > 0) {
        char *text;
        const uint64_t address = strtoull(line, &text, 16);
        if (text == line || text[0] != ':' || (text[1] != '\t' && text[1] != ' ') ||
            address >= high)
            continue;
        text += 1 + strspn(text + 1, " \t");
        text[strcspn(text, "\n")] = '\0';
        for (char *tab = text; (tab = strchr(tab, '\t')) != NULL;)
            *tab = ' ';
        VECTOR_PUSH(*lines, {address, string_pool_add(strings, text)});
    }
    free(line);
}

bool objdump_disassemble(assembly_lines *lines, struct string_pool *strings, const char *path,
                         uint64_t low, uint64_t high, bool demangled, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot make a pipe for %s: %s", objdump_name(), strerror(errno));
    pid_t child;
    const int failure = start(&child, ends[1], path, low, high, demangled);
    close(ends[1]);
    FILE *stream = failure == 0 ? fdopen(ends[0], "r") : NULL;
    const uint32_t count_before = lines->count;
    if (stream != NULL) {
        read_lines(lines, strings, stream, high);
        fclose(stream);
    } else {
        close(ends[0]);
    }
    if (failure != 0)
        return fail(error, "cannot run %s: %s; install binutils, or set OBJDUMP", objdump_name(),
                    strerror(failure));
    int status = 0;
    waitpid(child, &status, 0);
    return (status == 0 && lines->count > count_before) ||
           fail(error, "%s: %s could not disassemble it; for another processor's code, set OBJDUMP",
                path, objdump_name());
}
