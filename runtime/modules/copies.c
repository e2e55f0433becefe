/* SPDX-License-Identifier: MIT */
/* Keeps copies of the user's own modules. Context: signal, for all. */
#include "modules/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "format_copies.h"
#include "modules/copies_folder.h"
#include "modules/original.h"
#include "record/file.h"
#include "state/linkage.h"
#include "state/settings.h"

/* This much is copied in about one period of sampling. A longer copy in the handler would make the
 * next sample heavy, and charge the time to the program's function. */
#define PIECE_SIZE (4 * MB)
/* A copy is given up after this long, and none is begun once a process has spent as much. */
#define TIME_BUDGET_NS NS_PER_SECOND
/* A draft that has not changed for this long was left by a process that died. */
#define ABANDONED_NS (10 * NS_PER_SECOND)
/* A copy is made only if the disk has room for this many. */
enum { ROOM_FACTOR = 10 };

enum outcome {
    COPIED,
    BUSY,      /* another thread or process is copying it */
    POSTPONED, /* until a better moment */
    TOO_SLOW,
    FAILED,
};

struct copy {
    int folder;
    char name[FORMAT_COPY_NAME_SIZE];
    char draft[FORMAT_COPY_NAME_SIZE + sizeof FORMAT_COPY_DRAFT_SUFFIX];
    char link[FORMAT_COPY_NAME_SIZE + sizeof FORMAT_COPY_LINK_SUFFIX];
    struct original original;
};

static bool enabled;
static uint64_t sandbox_at_start;
static uint64_t spent_ns;

#define NO_SANDBOX TEXT_HASH_START

/* A number that changes when the thread gets another seccomp filter; 0 if that is unknown. */
static uint64_t read_sandbox(void)
{
    char status[8 * KB];
    const size_t length = system_read_file("/proc/thread-self/status", status, sizeof status);
    if (length == 0 || length == sizeof status - 1)
        return 0;
    uint64_t hash = TEXT_HASH_START;
    for (const char *line = status; *line != '\0';) {
        const char *const end = text_find(line, '\n');
        if (text_after(line, "Seccomp") != NULL && memcmp(end - 2, "\t0", 2) != 0)
            hash = text_hash(hash, line, (size_t)(end - line));
        line = end + (*end != '\0');
    }
    return hash;
}

void copies_prepare(void)
{
    /* Reading /proc costs a short program several percent of its time. */
    if (settings.keep)
        sandbox_at_start = SYSTEM(prctl, PR_GET_SECCOMP) == 0 ? NO_SANDBOX : read_sandbox();
    enabled = sandbox_at_start != 0;
}

/* Files that a package manager installed are seldom rebuilt, and can be had again. */
static bool is_installed(const char *path)
{
    static const char *const places[] = {
        "/bin/",       "/sbin/",      "/lib/",       "/lib64/",     "/usr/bin/",
        "/usr/sbin/",  "/usr/lib/",   "/usr/lib64/", "/usr/share/", "/usr/libexec/",
        "/nix/store/", "/gnu/store/", "/snap/"};
    for (size_t i = 0; i < LENGTH_OF(places); i++)
        if (text_after(path, places[i]) != NULL)
            return true;
    return false;
}

/* Stripping keeps the build id, so a larger file with the same id replaces the copy. */
static bool is_kept(const struct copy *copy, uint64_t size)
{
    struct stat status = {0};
    return SYSTEM(newfstatat, copy->folder, copy->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (status.st_size == 0 || (uint64_t)status.st_size >= size);
}

/* The draft's name is also the lock, so that the ranks of a job do not all copy the same file. */
static long create_draft(const struct copy *copy)
{
    struct stat status = {0};
    if (SYSTEM(newfstatat, copy->folder, copy->draft, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        ns_of(status.st_ctim) + ABANDONED_NS < system_clock_ns(CLOCK_REALTIME))
        SYSTEM(unlinkat, copy->folder, copy->draft, 0);
    return SYSTEM(openat, copy->folder, copy->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  S_IRUSR | S_IWUSR);
}

static enum outcome fill_draft(const struct original *original, int draft, enum copy_moment moment)
{
    if (file_check_room(draft, 0, original->size) < 0)
        return FAILED;
    if (original->fd >= 0 && SYSTEM(ioctl, draft, FICLONE, original->fd) == 0)
        return COPIED;
    if (original->size > ORIGINAL_COPY_LIMIT)
        return TOO_SLOW;
    if (file_check_room(draft, ROOM_FACTOR * original->size, original->size) < 0)
        return FAILED;
    if (LOAD(spent_ns) > TIME_BUDGET_NS ||
        (moment == COPY_DURING_WORK && original->size > PIECE_SIZE))
        return POSTPONED;

    const uint64_t deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + TIME_BUDGET_NS;
    for (uint64_t done = 0; done < original->size;) {
        if (done > 0 && system_clock_ns(CLOCK_MONOTONIC) > deadline_ns)
            return TOO_SLOW;
        const long sent =
            original_send(original, draft, done, MIN(PIECE_SIZE, original->size - done));
        if (sent <= 0)
            return FAILED;
        done += (uint64_t)sent;
    }
    return COPIED;
}

static enum outcome make_copy(const struct copy *copy, enum copy_moment moment)
{
    const long draft = create_draft(copy);
    if (draft < 0)
        return draft == -EEXIST ? BUSY : FAILED;
    enum outcome outcome = fill_draft(&copy->original, (int)draft, moment);
    /* The time is part of the identity of a module that has no build id. */
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, copy->original.mtime};
    SYSTEM(utimensat, draft, NULL, times, 0);
    const bool closed = SYSTEM(close, draft) == 0;
    if (outcome == COPIED &&
        (!closed || SYSTEM(renameat, copy->folder, copy->draft, copy->folder, copy->name) < 0))
        outcome = FAILED;
    SYSTEM(unlinkat, copy->folder, outcome == COPIED ? copy->link : copy->draft, 0);
    return outcome;
}

static bool make_link(const struct copy *copy, const char *name)
{
    SYSTEM(unlinkat, copy->folder, name, 0);
    return !copy->original.file.deleted &&
           SYSTEM(linkat, AT_FDCWD, copy->original.file.path, copy->folder, name, 0) == 0;
}

/* Links a file that takes too long to copy. Failing that, an empty file spares later runs the
 * attempt. */
static void settle_for_link(const struct copy *copy)
{
    if (make_link(copy, copy->name)) {
        SYSTEM(unlinkat, copy->folder, copy->link, 0);
        return;
    }
    const long marker = SYSTEM(openat, copy->folder, copy->name,
                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (marker >= 0)
        SYSTEM(close, marker);
}

static void keep_original(const struct copy *copy, enum copy_moment moment)
{
    if (is_kept(copy, copy->original.size) ||
        !copies_folder_make_room(copy->folder, copy->original.size))
        return;
    const enum outcome outcome = make_copy(copy, moment);
    if (outcome == TOO_SLOW)
        settle_for_link(copy);
    else if (outcome == POSTPONED && !copy->original.file.deleted)
        make_link(copy, copy->link);
}

void copies_keep(const struct format_module *module, const char *path, uintptr_t start,
                 enum copy_moment moment)
{
    struct copy copy;
    if (!enabled || (module->flags & FORMAT_MODULE_VDSO) || is_installed(path) ||
        linkage_is_own_code(start) || !format_copy_name(module, copy.name))
        return;
    /* A filter that the program has installed since may kill it for the calls that follow. */
    if ((moment != COPY_AT_START && read_sandbox() != sandbox_at_start) ||
        (copy.folder = (int)copies_folder_open()) < 0)
        return;
    text_format(copy.draft, sizeof copy.draft, "%s" FORMAT_COPY_DRAFT_SUFFIX, copy.name);
    text_format(copy.link, sizeof copy.link, "%s" FORMAT_COPY_LINK_SUFFIX, copy.name);
    if (!is_kept(&copy, module->file_size) && original_open(&copy.original, start)) {
        const uint64_t began_ns = system_clock_ns(CLOCK_MONOTONIC);
        keep_original(&copy, moment);
        FETCH_ADD(spent_ns, system_clock_ns(CLOCK_MONOTONIC) - began_ns);
        original_close(&copy.original);
    }
    SYSTEM(close, copy.folder);
}
