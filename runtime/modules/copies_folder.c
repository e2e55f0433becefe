/* SPDX-License-Identifier: MIT */
/* The folder that holds this user's copies of modules. Context: signal, for all. */
#include "modules/copies_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "base/text.h"
#include "format_copies.h"
#include "record/file.h"

/* The folder may hold this much, or LARGE_BUILDS times its largest file if that is more. */
#define DISK_BUDGET (2048 * MB)
enum { LARGE_BUILDS = 3 };

/* Each deletion takes a pass over the folder, so their number bounds the time. */
enum { DELETIONS_AT_ONCE = 16, FILE_LIMIT = 2000 };

long copies_folder_open(void)
{
    const uid_t user = (uid_t)SYSTEM(geteuid);
    char name[32];
    text_format(name, sizeof name, FORMAT_COPIES_DIRECTORY "%lu", (uint64_t)user);
    const long outer = file_open_directory();
    if (outer < 0)
        return outer;
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    long folder = SYSTEM(openat, outer, name, flags);
    if (folder == -ENOENT) {
        SYSTEM(mkdirat, outer, name, S_IRWXU);
        folder = SYSTEM(openat, outer, name, flags);
    }
    SYSTEM(close, outer);
    struct stat status = {0};
    if (folder < 0 || (SYSTEM(fstat, folder, &status) == 0 && status.st_uid == user &&
                       (status.st_mode & (S_IRWXG | S_IRWXO)) == 0))
        return folder;
    SYSTEM(close, folder);
    return -EACCES;
}

struct survey {
    uint64_t files, total, largest;
    uint64_t oldest_ns;
    char oldest[NAME_MAX + 1];
};

static void survey_file(struct survey *survey, int folder, const char *name)
{
    struct stat status = {0};
    if (SYSTEM(newfstatat, folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISREG(status.st_mode))
        return;
    survey->total += (uint64_t)status.st_size;
    survey->largest = MAX(survey->largest, (uint64_t)status.st_size);
    /* A copy has its original's mtime, so only the ctime says when it was made. */
    if (survey->files++ == 0 || ns_of(status.st_ctim) < survey->oldest_ns) {
        survey->oldest_ns = ns_of(status.st_ctim);
        text_format(survey->oldest, sizeof survey->oldest, "%s", name);
    }
}

static void survey_folder(struct survey *survey, int folder)
{
    _Alignas(struct dirent64) char entries[2 * KB] = "";
    SYSTEM(lseek, folder, 0, SEEK_SET);
    for (long size; (size = SYSTEM(getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long offset = 0; offset < size;) {
            const struct dirent64 *const entry = (const void *)(entries + offset);
            survey_file(survey, folder, entry->d_name);
            offset += entry->d_reclen;
        }
    }
}

bool copies_folder_make_room(int folder, uint64_t size)
{
    for (int deleted = 0; deleted < DELETIONS_AT_ONCE; deleted++) {
        struct survey survey = {.total = size, .largest = size};
        survey_folder(&survey, folder);
        if (survey.files < FILE_LIMIT &&
            survey.total <= MAX(DISK_BUDGET, LARGE_BUILDS * survey.largest))
            return true;
        SYSTEM(unlinkat, folder, survey.oldest, 0);
    }
    return false;
}
