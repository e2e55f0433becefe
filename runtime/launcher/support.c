/* SPDX-License-Identifier: MIT */
/* Small helpers that end the launcher when they fail. */
#include "launcher/launcher.h"

#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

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
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0 && /* a chroot may have no /proc */
        realpath((const char *)getauxval(AT_EXECFN), self) == NULL)
        err(STATUS_FAILED, "cannot tell where this command is installed");
    return text_format("%.*s/%s", (int)(strrchr(self, '/') - self), self, relative);
}
