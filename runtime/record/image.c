/* SPDX-License-Identifier: MIT */
/* What every recording of this program says about it. Context: signal, for all. */
#include "record/image.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "record/run.h"

enum { COMMAND_LIMIT = 4096, START_TIME_FIELD = 22, START_STACK_FIELD = 28 };

extern void *__libc_stack_end;

struct image image;

static void append(char *description, const char *text)
{
    const size_t size = strlen(text) + 1;
    memcpy(description + image.description_size, text, size);
    image.description_size += size;
}

/* A hook may start the runtime, and a hook has no argv. But the kernel put the number of arguments
 * on the stack, then the arguments, then the environment. Returns 0 if they are not found there, as
 * the kernel left them: code that ran before us may have changed argv. */
static size_t copy_arguments_from_stack(char *to)
{
    /* Without an interpreter, either libc or a loader that is run as a command has moved things. */
    const uintptr_t *const count = getauxval(AT_BASE) != 0 ? __libc_stack_end : NULL;
    if (count == NULL || (uintptr_t)__environ != (uintptr_t)count + (*count + 2) * sizeof *count)
        return 0;
    char *const *const words = (char *const *)(count + 1);
    if ((uintptr_t)words[0] < (uintptr_t)count || (uintptr_t)words[0] >= getauxval(AT_EXECFN))
        return 0;
    size_t size = 0;
    for (size_t i = 0; i < *count && size < COMMAND_LIMIT; i++) {
        if (words[i] != words[0] + size)
            return 0;
        size += strlen(words[i]) + 1;
    }
    size = MIN(size, COMMAND_LIMIT);
    memcpy(to, words[0], size);
    return size;
}

static void append_arguments(char *description, const char *arguments, size_t size)
{
    if (size == 0)
        return;
    char *const copy = memcpy(description + image.description_size, arguments, size);
    copy[size - 1] = '\0';
    image.first_argument = copy;
    for (size_t i = 0; i < size; i++)
        image.argument_count += copy[i] == '\0';
    image.description_size += size;
}

/* This name begins the recording's file name. A leading dot is replaced, since it would hide the
 * file. A long name is not cut inside a UTF-8 sequence, which some file systems refuse. */
static void set_short_name(const char *name)
{
    size_t length = strlen(name);
    if (length >= sizeof image.short_name)
        for (length = sizeof image.short_name - 1; length > 0 && (name[length] & 0xc0) == 0x80;)
            length--;
    memcpy(image.short_name, name, length);
    if (image.short_name[0] == '.' || length == 0)
        image.short_name[0] = '_';
}

void image_describe(const char *executable)
{
    struct utsname system = {0};
    SYSTEM(uname, &system);
    text_format(image.host, sizeof image.host, "%s", system.nodename);
    for (char *letter = image.host; *letter != '\0'; letter++)
        if (*letter == '/')
            *letter = '_';
    image.executable = executable;
    set_short_name(text_base_name(executable));

    char arguments[COMMAND_LIMIT + 1];
    const size_t size = copy_arguments_from_stack(arguments)
                            ?: system_read_file("/proc/self/cmdline", arguments, sizeof arguments);
    char *const description = system_keep(sizeof image.host + strlen(executable) + 1 +
                                          strlen(run.start_directory) + 1 + size);
    if (description == NULL)
        return;
    append(description, image.host);
    append(description, executable);
    append(description, run.start_directory);
    append_arguments(description, arguments, size);
    image.description = description;
}

/* 0 if the kernel does not say. */
static uint64_t read_status_field(int wanted)
{
    char status[1024];
    if (!system_read_file("/proc/self/stat", status, sizeof status))
        return 0;
    /* The second field is the name in parentheses, which may hold anything. */
    const char *field = status + strlen(status);
    while (field > status && *field != ')')
        field--;
    for (int number = 2; number < wanted && *(field = text_find(field, ' ')) != '\0'; number++)
        field++;
    uint64_t value = 0;
    return text_read_number(&field, 10, &value) ? value : 0;
}

uint64_t image_start_ticks(void)
{
    return read_status_field(START_TIME_FIELD);
}

uintptr_t image_stack_start(void)
{
    return read_status_field(START_STACK_FIELD);
}

uint32_t image_pid_namespace(void)
{
    /* The link reads "pid:[INODE]". To follow it, the kernel would have to make that inode. */
    char link[32] = "";
    SYSTEM(readlinkat, AT_FDCWD, "/proc/self/ns/pid", link, sizeof link - 1);
    const char *number = text_after(link, "pid:[");
    uint64_t inode = 0;
    return number != NULL && text_read_number(&number, 10, &inode) ? (uint32_t)inode : 0;
}
