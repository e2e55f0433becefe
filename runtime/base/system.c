/* SPDX-License-Identifier: MIT */
/* The kernel, reached without libc. */
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "arch.h"

enum { FEW_PAGES = 4 };

size_t system_page_size;
int sample_signal = SIGURG;

bool system_wipes_on_fork;

static bool avoiding_locks;

/* The ranges that the runtime has mapped, which the wrapper of mlockall leaves unlocked. If there
 * are more ranges than fit here, the rest get locked. */
static struct own_range {
    uintptr_t start, end; /* `start` is 0 in a free entry */
    int32_t only_in_pid;  /* if forked children do not have it */
} own_ranges[8192] LARGE;
static uint32_t own_ranges_used;

static size_t page_size(void)
{
    return system_page_size != 0 ? system_page_size : 4 * KB;
}

static struct own_range *find_own_range(uintptr_t start)
{
    for (uint32_t i = LOAD(own_ranges_used); i-- > 0;)
        if (LOAD(own_ranges[i].start) == start)
            return &own_ranges[i];
    return NULL;
}

static void note_own_range(uintptr_t start, size_t size)
{
    struct own_range *range = find_own_range(start);
    while (range == NULL) {
        const uint32_t used = LOAD(own_ranges_used);
        struct own_range *unused = find_own_range(0);
        if (unused == NULL && used == LENGTH_OF(own_ranges))
            return;
        if (unused == NULL && REPLACE(own_ranges_used, used, used + 1))
            unused = &own_ranges[used];
        if (unused != NULL && REPLACE(unused->start, 0, start))
            range = unused;
    }
    range->only_in_pid = 0;
    STORE(range->end, start + round_up(size, page_size()));
}

struct system_range system_next_own_range(uintptr_t address)
{
    const long pid = SYSTEM(getpid);
    struct system_range next = {UINTPTR_MAX, UINTPTR_MAX};
    for (uint32_t i = LOAD(own_ranges_used); i-- > 0;) {
        const struct own_range range = own_ranges[i];
        if (range.start != 0 && range.end > address && range.start < next.start &&
            (range.only_in_pid == 0 || range.only_in_pid == pid))
            next = (struct system_range){range.start, range.end};
    }
    return next;
}

void system_avoid_locking(void)
{
    STORE(avoiding_locks, true);
}

/* After mlockall(MCL_FUTURE) every new mapping is locked, but an unlocked mapping stays unlocked
 * when it grows. So this maps one page, unlocks it, and then grows it. */
static long map_unlocked(uintptr_t place, size_t size, int protection, int flags, int fd,
                         uint64_t offset)
{
    const long page = SYSTEM(mmap, place, system_page_size, protection, flags, fd, offset);
    if (system_failed(page))
        return page;
    SYSTEM(munlock, page, system_page_size);
    const long memory = SYSTEM(mremap, page, system_page_size, size, MREMAP_MAYMOVE);
    if (system_failed(memory))
        SYSTEM(munmap, page, system_page_size);
    return memory;
}

long system_mmap(uintptr_t place, size_t size, int protection, int flags, int fd, uint64_t offset)
{
    const bool in_steps = LOAD(avoiding_locks) && !(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE));
    const long memory = in_steps ? map_unlocked(place, size, protection, flags, fd, offset)
                                 : SYSTEM(mmap, place, size, protection, flags, fd, offset);
    if (!system_failed(memory))
        note_own_range((uintptr_t)memory, size);
    return memory;
}

void *system_map(size_t size)
{
    const long memory = system_mmap(0, size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return system_failed(memory) ? NULL : (void *)memory;
}

void system_unmap(void *memory, size_t size)
{
    struct own_range *const range = find_own_range((uintptr_t)memory);
    if (range != NULL) {
        range->end = 0;
        STORE(range->start, 0);
    }
    SYSTEM(munmap, memory, size);
}

void system_populate(void *memory, size_t size)
{
    if (size <= FEW_PAGES * page_size())
        return;
    const size_t slack = (uintptr_t)memory % page_size();
    SYSTEM(madvise, (char *)memory - slack, slack + size, MADV_POPULATE_WRITE);
}

void system_keep_from_children(void *memory, size_t size)
{
    if (!system_wipes_on_fork)
        return;
    SYSTEM(madvise, memory, size, MADV_DONTFORK);
    struct own_range *const range = find_own_range((uintptr_t)memory);
    if (range != NULL)
        range->only_in_pid = (int32_t)SYSTEM(getpid);
}

void *system_keep(size_t size)
{
    static _Alignas(16) char store[256 * KB] LARGE;
    static size_t used;
    size = round_up(size, 16);
    const size_t offset = FETCH_ADD(used, size);
    return offset + size <= sizeof store ? store + offset : system_map(size);
}

uint64_t system_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    SYSTEM(clock_gettime, clock, &now);
    return ns_of(now);
}

bool system_is_valgrind(void)
{
    enum { VALGRIND_IS_RUNNING = 0x1001 };
    return arch_ask_valgrind(VALGRIND_IS_RUNNING, 0, 0) != 0;
}

signal_bits system_change_mask(int how, signal_bits signals)
{
    signal_bits before = 0;
    SYSTEM(rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

signal_bits system_block_signals(void)
{
    return system_change_mask(SIG_SETMASK, ~(signal_bits)0);
}

long system_write(int fd, const void *data, size_t size)
{
    signal_bits pending = 0;
    SYSTEM(rt_sigpending, &pending, sizeof pending);
    for (size_t done = 0; done < size;) {
        const long written = SYSTEM(write, fd, (const char *)data + done, size - done);
        if (written <= 0) {
            const signal_bits caused = (SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ)) & ~pending;
            const struct timespec no_wait = {0};
            if (written == -EPIPE || written == -EFBIG)
                SYSTEM(rt_sigtimedwait, &caused, NULL, &no_wait, sizeof caused);
            return written == 0 ? -EIO : written;
        }
        done += (size_t)written;
    }
    return 0;
}

size_t system_read_file(const char *path, char *text, size_t capacity)
{
    const long fd = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    /* A list in /proc gives about a page at a time. */
    size_t length = 0;
    long count = 0;
    while (fd >= 0 && length < capacity - 1 &&
           (count = SYSTEM(read, fd, text + length, capacity - 1 - length)) > 0)
        length += (size_t)count;
    if (fd >= 0)
        SYSTEM(close, fd);
    text[length] = '\0';
    return length;
}
