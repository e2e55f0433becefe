/* SPDX-License-Identifier: MIT */
/* Small helpers that end the launcher when they fail. */
#include "launcher/launcher.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        errx(STATUS_FAILED, "out of memory");
    return text;
}

void variable_set(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        err(STATUS_FAILED, "cannot set %s", name);
}

char *path_beside_self(const char *relative)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (self == NULL) /* a chroot may have no /proc */
        self = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (self == NULL)
        err(STATUS_FAILED, "cannot tell where this command is installed");
    char *path = text_format("%.*s/%s", (int)(strrchr(self, '/') - self), self, relative);
    free(self);
    return path;
}
