/* SPDX-License-Identifier: MIT */
/* Wraps the transfers and the waits between processes that a signal would fail or shorten, for the
 * wall clock's sake: see waits.h. Context: hook, since handlers call them. */
#include <aio.h>
#include <limits.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

#include "host/waits.h"

/* The major number of /dev/zero and /dev/urandom, and how much they give whatever comes. */
enum { MEMORY_DEVICES = 1, WHOLE_READ = 256 };

ssize_t __read_chk(int fd, void *data, size_t size, size_t capacity);
ssize_t __pread_chk(int fd, void *data, size_t size, off_t offset, size_t capacity);
ssize_t __pread64_chk(int fd, void *data, size_t size, off64_t offset, size_t capacity);
ssize_t __recv_chk(int fd, void *data, size_t size, size_t capacity, int flags);
ssize_t __recvfrom_chk(int fd, void *data, size_t size, size_t capacity, int flags,
                       __SOCKADDR_ARG from, socklen_t *from_size);

static bool has_timeout(int fd, int option)
{
    struct timeval timeout = {0};
    socklen_t size = sizeof timeout;
    SYSTEM(getsockopt, fd, SOL_SOCKET, option, &timeout, &size);
    return timeout.tv_sec != 0 || timeout.tv_usec != 0;
}

static bool receive_at_risk(int fd, int flags)
{
    return (flags & MSG_WAITALL) || has_timeout(fd, SO_RCVTIMEO);
}

/* A restarted read would begin its time-out again, and so never reach it. */
static bool terminal_has_timeout(int fd)
{
    struct termios terminal = {0};
    return SYSTEM(ioctl, fd, TCGETS, &terminal) == 0 && !(terminal.c_lflag & ICANON) &&
           (terminal.c_cc[VTIME] != 0 || terminal.c_cc[VMIN] > 1);
}

static bool read_at_risk(int fd, size_t size)
{
    struct stat file = {0};
    SYSTEM(fstat, fd, &file);
    if (S_ISSOCK(file.st_mode))
        return receive_at_risk(fd, 0);
    if (!S_ISCHR(file.st_mode))
        return false;
    return file.st_rdev >> CHAR_BIT == MEMORY_DEVICES ? size > WHOLE_READ
                                                      : terminal_has_timeout(fd);
}

/* Sockets, pipes and terminals have no positions, so only the memory devices are left. */
static bool positioned_at_risk(int fd, size_t size)
{
    return size > WHOLE_READ && read_at_risk(fd, size);
}

/* One that has waited for room returns what it has written so far. */
static bool write_at_risk(int fd, size_t size)
{
    return size > PIPE_BUF || has_timeout(fd, SO_SNDTIMEO);
}

HELD_BACK(ssize_t, read, (int fd, void *data, size_t size), (fd, data, size),
          read_at_risk(fd, size))
HELD_BACK(ssize_t, __read_chk, (int fd, void *data, size_t size, size_t capacity),
          (fd, data, size, capacity), read_at_risk(fd, size))
HELD_BACK(ssize_t, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count),
          read_at_risk(fd, SIZE_MAX))
HELD_BACK(ssize_t, pread, (int fd, void *data, size_t size, off_t offset), (fd, data, size, offset),
          positioned_at_risk(fd, size))
HELD_BACK(ssize_t, pread64, (int fd, void *data, size_t size, off64_t offset),
          (fd, data, size, offset), positioned_at_risk(fd, size))
HELD_BACK(ssize_t, __pread_chk, (int fd, void *data, size_t size, off_t offset, size_t capacity),
          (fd, data, size, offset, capacity), positioned_at_risk(fd, size))
HELD_BACK(ssize_t, __pread64_chk,
          (int fd, void *data, size_t size, off64_t offset, size_t capacity),
          (fd, data, size, offset, capacity), positioned_at_risk(fd, size))
HELD_BACK(ssize_t, getrandom, (void *data, size_t size, unsigned flags), (data, size, flags),
          size > WHOLE_READ)
HELD_BACK(ssize_t, recv, (int fd, void *data, size_t size, int flags), (fd, data, size, flags),
          receive_at_risk(fd, flags))
HELD_BACK(ssize_t, __recv_chk, (int fd, void *data, size_t size, size_t capacity, int flags),
          (fd, data, size, capacity, flags), receive_at_risk(fd, flags))
HELD_BACK(ssize_t, recvfrom,
          (int fd, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
          (fd, data, size, flags, from, from_size), receive_at_risk(fd, flags))
HELD_BACK(ssize_t, __recvfrom_chk,
          (int fd, void *data, size_t size, size_t capacity, int flags, __SOCKADDR_ARG from,
           socklen_t *from_size),
          (fd, data, size, capacity, flags, from, from_size), receive_at_risk(fd, flags))
HELD_BACK(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags),
          receive_at_risk(fd, flags))
HELD_BACK(int, recvmmsg,
          (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout),
          (fd, messages, count, flags, timeout), true)
HELD_BACK(int, accept, (int fd, __SOCKADDR_ARG from, socklen_t *from_size), (fd, from, from_size),
          receive_at_risk(fd, 0))
HELD_BACK(int, accept4, (int fd, __SOCKADDR_ARG from, socklen_t *from_size, int flags),
          (fd, from, from_size, flags), receive_at_risk(fd, 0))

HELD_BACK(int, connect, (int fd, __CONST_SOCKADDR_ARG to, socklen_t to_size), (fd, to, to_size),
          write_at_risk(fd, 0))
HELD_BACK(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size),
          write_at_risk(fd, size))
HELD_BACK(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t offset),
          (fd, data, size, offset), positioned_at_risk(fd, size))
HELD_BACK(ssize_t, pwrite64, (int fd, const void *data, size_t size, off64_t offset),
          (fd, data, size, offset), positioned_at_risk(fd, size))
HELD_BACK(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count), true)
HELD_BACK(ssize_t, send, (int fd, const void *data, size_t size, int flags),
          (fd, data, size, flags), true)
HELD_BACK(ssize_t, sendto,
          (int fd, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG to,
           socklen_t to_size),
          (fd, data, size, flags, to, to_size), true)
HELD_BACK(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags),
          true)
HELD_BACK(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags),
          (fd, messages, count, flags), true)
HELD_BACK(ssize_t, sendfile, (int to, int from, off_t *offset, size_t size),
          (to, from, offset, size), true)
HELD_BACK(ssize_t, sendfile64, (int to, int from, off64_t *offset, size_t size),
          (to, from, offset, size), true)
HELD_BACK(int, tcdrain, (int fd), (fd), true)

HELD_BACK(int, sem_timedwait, (sem_t * semaphore, const struct timespec *end), (semaphore, end),
          true)
HELD_BACK(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, const struct timespec *end),
          (semaphore, clock, end), true)
HELD_BACK(int, semop, (int id, struct sembuf *operations, size_t count), (id, operations, count),
          true)
HELD_BACK(int, semtimedop,
          (int id, struct sembuf *operations, size_t count, const struct timespec *timeout),
          (id, operations, count, timeout), true)
HELD_BACK(ssize_t, msgrcv, (int id, void *message, size_t size, long type, int flags),
          (id, message, size, type, flags), true)
HELD_BACK(int, msgsnd, (int id, const void *message, size_t size, int flags),
          (id, message, size, flags), true)
HELD_BACK(int, aio_suspend,
          (const struct aiocb *const requests[], int count, const struct timespec *timeout),
          (requests, count, timeout), true)
HELD_BACK(int, aio_suspend64,
          (const struct aiocb64 *const requests[], int count, const struct timespec *timeout),
          (requests, count, timeout), true)
