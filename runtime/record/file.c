/* SPDX-License-Identifier: MIT */
/* A recording's file. Context: signal, for all. */
#include "record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include "base/text.h"
#include "base/warning.h"
#include "format.h"
#include "record/run.h"

#define DISK_LEFT_FREE (100 * MB)

long file_open_directory(void)
{
    char path[PATH_MAX];
    if (!text_format(path, sizeof path, "%s", run.data_directory))
        return -ENAMETOOLONG;
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';

    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    const long directory = SYSTEM(openat, AT_FDCWD, path, flags | O_NOFOLLOW);
    struct stat link = {0};
    if (directory != -ENOTDIR ||
        SYSTEM(newfstatat, AT_FDCWD, path, &link, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISLNK(link.st_mode))
        return directory;
    if (link.st_uid != 0 && link.st_uid != SYSTEM(geteuid))
        return -ERROR_FOREIGN_LINK;
    return SYSTEM(openat, AT_FDCWD, path, flags);
}

static long open_user_directory(uid_t user, bool make)
{
    char name[32];
    text_format(name, sizeof name, FORMAT_USER_DIRECTORY "%lu", (uint64_t)user);
    const long outer = file_open_directory();
    if (outer < 0)
        return outer;
    long result = make ? SYSTEM(mkdirat, outer, name, 0755) : 0;
    if (result == 0)
        result = SYSTEM(openat, outer, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    SYSTEM(close, outer);
    return result;
}

static long open_directory_of(const struct file *file)
{
    return file->user != 0 ? open_user_directory(file->user, false) : file_open_directory();
}

static void ignore_for_git(int directory)
{
    const long fd =
        SYSTEM(openat, directory, ".gitignore", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    system_write((int)fd, "*\n", 2);
    SYSTEM(close, fd);
}

static void make_outer_directories(void)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s", run.data_directory);
    for (char *slash = path + 1; *(slash = (char *)text_find(slash, '/')) != '\0'; *slash++ = '/') {
        *slash = '\0';
        SYSTEM(mkdirat, AT_FDCWD, path, 0777);
    }
}

static long make_directory(void)
{
    const long made = SYSTEM(mkdirat, AT_FDCWD, run.data_directory, 0777);
    if (made < 0 && made != -EEXIST)
        return made;
    const long directory = file_open_directory();
    if (directory >= 0)
        ignore_for_git((int)directory);
    return directory;
}

void file_restore_directory(void)
{
    long directory = file_open_directory();
    if (directory == -ENOENT && strcmp(text_base_name(run.data_directory), FORMAT_DIRECTORY) == 0)
        directory = make_directory();
    if (directory >= 0)
        SYSTEM(close, directory);
}

static long open_inside(long directory, const char *name, int flags, struct stat *status)
{
    if (directory < 0)
        return directory;
    const long fd = SYSTEM(openat, directory, name,
                           flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    SYSTEM(close, directory);
    if (fd >= 0)
        SYSTEM(fstat, fd, status);
    return fd;
}

long file_create(struct file *file)
{
    long directory = file_open_directory();
    if (directory == -ENOENT && run.makes_directory) {
        make_outer_directories();
        directory = make_directory();
    }
    if (directory >= 0)
        run.makes_directory = false;
    struct stat status = {0};
    long fd = open_inside(directory, file->name, O_CREAT | O_EXCL, &status);
    const uid_t user = fd == -EACCES ? (uid_t)SYSTEM(geteuid) : 0;
    if (user != 0 && (directory = open_user_directory(user, false)) >= 0) {
        fd = open_inside(directory, file->name, O_CREAT | O_EXCL, &status);
        file->user = user;
    }
    file->device = status.st_dev;
    file->inode = status.st_ino;
    struct statfs disk = {0};
    file->is_overlaid =
        fd >= 0 && SYSTEM(fstatfs, fd, &disk) == 0 && disk.f_type == OVERLAYFS_SUPER_MAGIC;
    return fd;
}

long file_reopen(const struct file *file)
{
    struct stat status = {0};
    const long fd = open_inside(open_directory_of(file), file->name, 0, &status);
    if (fd < 0 || (status.st_dev == file->device && status.st_ino == file->inode))
        return fd;
    SYSTEM(close, fd);
    return -ERROR_FILE_REPLACED;
}

static long check_room(const struct statfs *disk, uint64_t added, uint64_t end)
{
    /* Passing this limit raises SIGXFSZ. */
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    SYSTEM(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (end > limit.rlim_cur)
        return -EFBIG;
    if (disk->f_blocks != 0 && disk->f_bavail * (uint64_t)disk->f_bsize < DISK_LEFT_FREE + added)
        return -ERROR_DISK_NEARLY_FULL;
    return 0;
}

long file_check_room(int fd, uint64_t added, uint64_t end)
{
    struct statfs disk = {0};
    SYSTEM(fstatfs, fd, &disk);
    return check_room(&disk, added, end);
}

long file_append(const struct file *neighbour, const char *name, const void *bytes, size_t size)
{
    struct stat status = {0};
    const long fd = open_inside(open_directory_of(neighbour), name, O_CREAT | O_APPEND, &status);
    if (fd < 0)
        return fd;
    long result = -EACCES;
    if (S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_uid == SYSTEM(geteuid))
        result = file_check_room((int)fd, size, (uint64_t)status.st_size + size);
    if (result == 0)
        result = system_write((int)fd, bytes, size);
    const long closed = SYSTEM(close, fd);
    return result < 0 ? result : closed;
}

/* Whether the recordings' directory is safe to use by name: no other user can replace one of its
 * files with a link. */
static bool directory_is_private(void)
{
    struct stat status = {0};
    return SYSTEM(newfstatat, AT_FDCWD, run.data_directory, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == SYSTEM(geteuid) &&
           (!(status.st_mode & (S_IWGRP | S_IWOTH)) || (status.st_mode & S_ISVTX));
}

void file_make_user_directory(uid_t user)
{
    if (SYSTEM(geteuid) != 0 || !directory_is_private())
        return;
    const long directory = open_user_directory(user, true);
    if (directory < 0)
        return;
    SYSTEM(fchownat, directory, "", user, -1, AT_EMPTY_PATH);
    SYSTEM(close, directory);
}

long file_lengthen_by_name(const struct file *file, uint64_t added, uint64_t end)
{
    char path[PATH_MAX];
    struct stat status = {0};
    if (!text_format(path, sizeof path, "%s/%s", run.data_directory, file->name) ||
        !directory_is_private() ||
        SYSTEM(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        status.st_dev != file->device || status.st_ino != file->inode)
        return -EMFILE;
    struct statfs disk = {0};
    SYSTEM(statfs, path, &disk);
    const long room = check_room(&disk, added, end);
    return room < 0 || (uint64_t)status.st_size >= end ? room : SYSTEM(truncate, path, end);
}

static long write_zeros(int fd, uint64_t offset, uint64_t size)
{
    static char zeros[4 * KB] LARGE;
    long result = SYSTEM(lseek, fd, offset, SEEK_SET);
    for (uint64_t done = 0; result >= 0 && done < size; done += sizeof zeros)
        result = system_write(fd, zeros, sizeof zeros);
    return result;
}

long file_allocate(int fd, uint64_t offset, uint64_t size)
{
    long result = file_check_room(fd, size, offset + size);
    if (result == 0)
        result = SYSTEM(fallocate, fd, 0, offset, size);
    return result == -EOPNOTSUPP || result == -ENOSYS ? write_zeros(fd, offset, size) : result;
}

long file_map(int fd, void *place, uint64_t offset, uint64_t size)
{
    const long memory = system_mmap((uintptr_t)place, size, PROT_READ | PROT_WRITE,
                                    MAP_SHARED | (place != NULL ? MAP_FIXED : 0), fd, offset);
    if (!system_failed(memory))
        system_keep_from_children((void *)memory, size);
    return memory;
}

long file_rename(const struct file *file, const struct file *replaced)
{
    if (replaced->inode != 0 && replaced->user != file->user)
        return -EXDEV;
    const long directory = open_directory_of(file);
    if (directory < 0)
        return directory;
    const long result = SYSTEM(renameat, directory, file->name, directory, replaced->name);
    SYSTEM(close, directory);
    return result;
}

void file_remove(const struct file *file)
{
    const long directory = open_directory_of(file);
    if (directory < 0)
        return;
    SYSTEM(unlinkat, directory, file->name, 0);
    SYSTEM(close, directory);
}
