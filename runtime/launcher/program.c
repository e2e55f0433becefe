/* SPDX-License-Identifier: MIT */
/* Tells the user when a program is one into which nothing can be preloaded.
 * It runs all the same, since it may start others that can be profiled. */
#include "launcher/launcher.h"

#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* the launcher's own header, from the linker */

enum { SCRIPT_LINE_MAX = 256, NOTES_MAX = 1024 };

static bool is_runnable(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

/* The file that execvp will choose, or NULL. */
static char *program_find(const char *name, struct stat *status)
{
    if (strchr(name, '/') != NULL)
        return is_runnable(name, status) ? text_format("%s", name) : NULL;
    const char *entry = getenv("PATH");
    if (entry == NULL)
        entry = "/bin:/usr/bin";
    for (;; entry++) {
        int length = (int)strcspn(entry, ":");
        char *path = text_format("%.*s%s%s", length, entry, length > 0 ? "/" : "", name);
        if (is_runnable(path, status))
            return path;
        free(path);
        entry += length;
        if (*entry == '\0')
            return NULL;
    }
}

static const char *privilege_of(const char *path, const struct stat *status)
{
    const char *privilege = NULL;
    if ((status->st_mode & S_ISUID) && status->st_uid != getuid())
        privilege = "is set-uid";
    else if ((status->st_mode & S_ISGID) && status->st_gid != getgid())
        privilege = "is set-gid";
    else if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        privilege = "has file capabilities";

    struct statvfs mount;
    if (privilege != NULL && statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID))
        return NULL;
    return privilege;
}

/* The dynamic loader, run as a command, has no interpreter either; but it has a soname. */
static bool has_soname(int fd, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) entry;
    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry) {
        if (pread(fd, &entry, sizeof entry, (off_t)(dynamic->p_offset + at)) != sizeof entry)
            break;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

static bool is_static(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        off_t offset = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
            return false;
    }
    return header->e_phnum > 0;
}

/* By a string that libarcprof.a brings, since symbols may have been stripped. */
static bool holds_runtime(int fd, size_t size)
{
    static const char mark[] = "ARCPROF_RUN";
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    bool found = memmem(bytes, size, mark, sizeof mark - 1) != NULL;
    munmap(bytes, size);
    return found;
}

/* Go's linker gives each program a note of this name. */
static bool is_go(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        char notes[NOTES_MAX];
        off_t offset = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type != PT_NOTE)
            continue;
        ssize_t size =
            pread(fd, notes, MIN(segment.p_filesz, sizeof notes), (off_t)segment.p_offset);
        static const char type_and_name[] = "\4\0\0\0Go\0";
        if (size > 0 && memmem(notes, (size_t)size, type_and_name, sizeof type_and_name) != NULL)
            return true;
    }
    return false;
}

static bool wants_counts(void)
{
    const char *list = getenv("ARCPROF_COUNT");
    return list != NULL && *list != '\0' && strcmp(list, "0") != 0;
}

/* For a program of our own processor, under --count. */
static void check_countable(const char *path, int fd, const ElfW(Ehdr) * header, size_t size)
{
    const bool alone = is_static(fd, header);
    if (alone && !holds_runtime(fd, size))
        warnx("%s is statically linked, so it will be neither counted nor sampled; --count needs "
              "a dynamically linked program",
              path);
    else if (alone)
        warnx("%s is statically linked, so --count adds nothing to its hooks' counts", path);
    else if (header->e_machine != EM_X86_64)
        warnx("--count only samples on this processor; for counts, compile with -pg");
    else if (is_go(fd, header))
        warnx("%s is a Go program, so --count will leave its own code alone", path);
}

static void check_image(const char *path, const struct stat *status)
{
    const char *privilege = privilege_of(path, status);
    if (privilege != NULL) {
        warnx("%s %s, so it will not be profiled; use a plain copy of it", path, privilege);
        return;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ElfW(Ehdr) header;
    if (read(fd, &header, sizeof header) == sizeof header &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        if (header.e_machine != __ehdr_start.e_machine ||
            header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
            warnx("%s is for another processor or word size, so it will not be profiled", path);
        else if (wants_counts())
            check_countable(path, fd, &header, (size_t)status->st_size);
        else if (is_static(fd, &header) && !holds_runtime(fd, (size_t)status->st_size))
            warnx("%s is statically linked, so it will not be profiled; relink it with "
                  "-larcprof, or without -static",
                  path);
    }
    close(fd);
}

/* The program that a script's first line names, or NULL if it is no script. */
static char *interpreter_of(const char *path)
{
    char line[SCRIPT_LINE_MAX + 1] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    bool script = read(fd, line, SCRIPT_LINE_MAX) > 2 && strncmp(line, "#!", 2) == 0;
    close(fd);
    if (!script)
        return NULL;
    const char *name = line + 2 + strspn(line + 2, " \t");
    return text_format("%.*s", (int)strcspn(name, " \t\n"), name);
}

void program_check(const char *name)
{
    struct stat status;
    char *path = program_find(name, &status);
    if (path == NULL)
        return;
    char *interpreter = interpreter_of(path);
    if (interpreter == NULL)
        check_image(path, &status);
    else if (is_runnable(interpreter, &status))
        check_image(interpreter, &status);
    free(interpreter);
    free(path);
}
