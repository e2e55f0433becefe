/* SPDX-License-Identifier: MIT */
/* One-line warnings on the program's standard error. */
#include "base/warning.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

static struct stat standard_error;
static bool warned_alone;
static bool *warned_about_storage = &warned_alone;

void warning_prepare(void)
{
    SYSTEM(fstat, STDERR_FILENO, &standard_error);
}

void warning(const char *format, ...)
{
    struct stat now = {0};
    if (SYSTEM(fstat, STDERR_FILENO, &now) < 0 || now.st_dev != standard_error.st_dev ||
        now.st_ino != standard_error.st_ino)
        return;

    char line[PATH_MAX + 512] = "arcprof: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length] != '\0'; length++)
        if ((uint8_t)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    system_write(STDERR_FILENO, line, length);
}

void warning_about_storage(const char *path, long error, const char *consequence)
{
    if (!EXCHANGE(*LOAD(warned_about_storage), true))
        warning("%s: %s; %s", path, warning_cause(error), consequence);
}

void warning_before_fork(void)
{
    if (LOAD(warned_about_storage) != &warned_alone || warned_alone)
        return;
    const long shared =
        SYSTEM(mmap, NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!system_failed(shared))
        STORE(warned_about_storage, (bool *)shared);
}

const char *warning_cause(long error)
{
    switch (-error) {
    case ERROR_DISK_NEARLY_FULL:
        return "Less than 100 MB is free on this disk";
    case ERROR_FOREIGN_LINK:
        return "This symbolic link belongs to another user";
    case ERROR_FILE_REPLACED:
        return "The recording was replaced";
    default: {
        /* Unlike strerror, this is a look-up in a constant table. */
        const char *const description = strerrordesc_np((int)-error);
        return description != NULL ? description : "Unknown error";
    }
    }
}
