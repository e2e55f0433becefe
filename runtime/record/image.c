/* SPDX-License-Identifier: MIT */
/* What every recording of this program says about it. Context: signal, for all. */
#include "record/image.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/system.h"
#include "base/text.h"
#include "record/run.h"

enum { COMMAND_LIMIT = 4096, START_TIME_FIELD = 22, START_STACK_FIELD = 28 };

struct image image;

static void append(char *description, const char *text)
{
    const size_t size = strlen(text) + 1;
    memcpy(description + image.description_size, text, size);
    image.description_size += size;
}

/* The arguments are read from /proc, because a hook may start the runtime, and a hook has no argv.
 */
static void append_arguments(char *description)
{
    const long fd = SYSTEM(openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char *const arguments = description + image.description_size;
    const long size = SYSTEM(read, fd, arguments, COMMAND_LIMIT);
    SYSTEM(close, fd);
    if (size <= 0)
        return;
    arguments[size - 1] = '\0';
    image.first_argument = arguments;
    for (long i = 0; i < size; i++)
        image.argument_count += arguments[i] == '\0';
    image.description_size += (size_t)size;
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

    char *const description = system_keep(sizeof image.host + strlen(executable) + 1 +
                                          strlen(run.start_directory) + 1 + COMMAND_LIMIT);
    if (description == NULL)
        return;
    append(description, image.host);
    append(description, executable);
    append(description, run.start_directory);
    append_arguments(description);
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
    struct stat status = {0};
    SYSTEM(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0);
    return (uint32_t)status.st_ino;
}
