/* Closes every descriptor above 2, opens its own file, moves to / and works, as a daemon does. The
 * profiler must hold no low descriptor, never write to the program's file, and leave the profile in
 * the starting directory.
 * build: cc -O2 -g -pg daemon_fds.c -o daemon_fds
 * calls: serve 200
 */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECORDS = 200, SIZE = 16, LAST_FD = 40 };

__attribute__((noinline)) int serve(int n)
{
    for (long i = 0; i < 2000000; i++)
        __asm__ volatile("" ::: "memory");
    return dprintf(3, "record %08d\n", n) == SIZE;
}

int main(void)
{
    char got[SIZE], want[32];
    struct stat st;

    /* Inherited descriptors are not the profiler's fault, so numbers are checked only after
     * closing. */
    closefrom(3);
    int fd = open("daemon_fds.log", O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (fd != 3)
        return printf("FAIL: first free descriptor is %d\n", fd), 1;
    if (chdir("/") != 0)
        return puts("FAIL: chdir"), 1;
    /* Any low number the profiler still remembers now names the program's file. */
    for (int want_fd = 4; want_fd <= LAST_FD; want_fd++)
        if (dup(fd) != want_fd)
            return printf("FAIL: descriptor %d is taken\n", want_fd), 1;

    for (int i = 0; i < RECORDS; i++)
        if (!serve(i))
            return puts("FAIL: write"), 1;

    if (fstat(fd, &st) != 0 || st.st_size != RECORDS * SIZE)
        return puts("FAIL: file size"), 1;
    for (int i = 0; i < RECORDS; i++) {
        snprintf(want, sizeof want, "record %08d\n", i);
        if (pread(fd, got, SIZE, i * SIZE) != SIZE || memcmp(got, want, SIZE) != 0)
            return puts("FAIL: file content"), 1;
    }
    for (int i = 4; i <= LAST_FD; i++)
        if (fcntl(i, F_GETFD) < 0)
            return printf("FAIL: descriptor %d was closed\n", i), 1;
    if (dup(fd) != LAST_FD + 1)
        return puts("FAIL: a descriptor appeared while working"), 1;
    puts("ok");
    return 0;
}
