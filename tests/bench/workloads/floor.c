/* The least that a linked profiler can do. With FILES, it makes a recording that outlasts a kill,
 * and puts a gmon.out in place of the last one. Without, it is an empty library. */
#define _GNU_SOURCE 1
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef FILES
enum { RECORDING_SIZE = 16 * 1024 };

__attribute__((constructor)) static void record(void)
{
    char name[] = "floor.data/XXXXXX";
    mkdir("floor.data", 0777);
    const int fd = mkstemp(name);
    char *const memory = fallocate(fd, 0, 0, RECORDING_SIZE) == 0
                             ? mmap(NULL, RECORDING_SIZE, PROT_WRITE, MAP_SHARED, fd, 0)
                             : MAP_FAILED;
    if (memory == MAP_FAILED)
        err(1, "%s", name);
    close(fd);
    *memory = 1;
}

__attribute__((destructor)) static void write_gmon(void)
{
    static const char contents[2048];
    const int fd = open("floor.out.new", O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (write(fd, contents, sizeof contents) < 0 || close(fd) != 0)
        err(1, "floor.out.new");
    if (renameat2(AT_FDCWD, "floor.out.new", AT_FDCWD, "floor.out", RENAME_EXCHANGE) == 0)
        unlink("floor.out.new");
    else if (rename("floor.out.new", "floor.out") != 0)
        err(1, "floor.out");
}
#endif
