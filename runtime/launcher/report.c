/* SPDX-License-Identifier: MIT */
/* For --report: finds the run that the program started, and has gprof-report print it. */
#include "format.h"
#include "launcher/launcher.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool header_read(DIR *directory, const char *name, struct format_header *header)
{
    int fd = openat(dirfd(directory), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool whole = read(fd, header, sizeof *header) == sizeof *header;
    close(fd);
    return whole && memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) == 0;
}

/* "The last run" would not do: another may have started in this directory since. */
static bool run_find(pid_t pid, const struct timespec *started, uint64_t *run_id)
{
    const char *path = getenv("ARCPROF_DIR");
    DIR *directory = opendir(path != NULL && *path != '\0' ? path : FORMAT_DIRECTORY);
    if (directory == NULL)
        return false;
    uint64_t started_ns = (uint64_t)started->tv_sec * 1000000000 + (uint64_t)started->tv_nsec;
    uint64_t earliest_ns = UINT64_MAX;
    char *pid_field = text_format(".%d.", (int)pid);
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        struct format_header header;
        if (strstr(entry->d_name, pid_field) != NULL &&
            header_read(directory, entry->d_name, &header) && header.pid == pid &&
            header.start_ns >= started_ns && header.start_ns < earliest_ns) {
            earliest_ns = header.start_ns;
            *run_id = header.run_id;
        }
    }
    free(pid_field);
    closedir(directory);
    return earliest_ns != UINT64_MAX;
}

bool report_print(pid_t pid, const struct timespec *started)
{
    uint64_t run_id = 0;
    if (!run_find(pid, started, &run_id))
        return false;

    char *run = text_format("--run=%016" PRIx64, run_id);
    char *command[] = {"gprof-report", run, "--brief", "--flat-profile", "--top=20", NULL};
    char *sibling = path_beside_self(command[0]);
    const char *path = access(sibling, X_OK) == 0 ? sibling : command[0];
    pid_t reporter;
    int cause = posix_spawnp(&reporter, path, NULL, NULL, command, environ);
    if (cause == 0)
        waitpid(reporter, NULL, 0);
    else
        warnx("the recording is kept, but gprof-report cannot be run: %s", strerror(cause));
    free(sibling);
    free(run);
    return true;
}
