/* SPDX-License-Identifier: MIT */
/* The kernel, reached without libc: nothing here sets errno, allocates or can be interposed.
 *
 * Functions in the runtime state where they may run:
 *   hook     on the program's stack, at any function entry; a signal handler may enter it again
 *   signal   on our own stack with all signals blocked: the signal handler and guarded_call()
 *   normal   where the program could call libc itself
 * Each may call those above it. */
#ifndef ARCPROF_BASE_SYSTEM_H
#define ARCPROF_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "syscall.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
/* For a large variable that starts as zeros. These are linked last, so that the small ones, which
 * every process touches, share a few pages. */
#define LARGE __attribute__((section(".bss.large")))
#define LIKELY(condition) __builtin_expect(condition, 1)
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KB ((size_t)1024)
#define MB (1024 * KB)
#define NS_PER_SECOND UINT64_C(1000000000)

#define LOAD(object) __atomic_load_n(&(object), __ATOMIC_ACQUIRE)
#define STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELEASE)
#define FETCH_ADD(object, amount) __atomic_fetch_add(&(object), amount, __ATOMIC_SEQ_CST)
#define EXCHANGE(object, value) __atomic_exchange_n(&(object), value, __ATOMIC_SEQ_CST)
#define REPLACE(object, expected, value) __sync_bool_compare_and_swap(&(object), expected, value)
#define FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* SYSTEM(close, fd) yields the result or -errno. Context: hook. */
#define SYSTEM(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(name, a, b, c, d, e, f, ...)                                                 \
    raw_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* The kernel's signal set. */
typedef uint64_t signal_bits;
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* Context: hook. */
static inline size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Context: hook. */
static inline bool system_failed(long result)
{
    return (unsigned long)result > (unsigned long)-4096;
}

/* Context: hook. */
static inline uint64_t ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* Context: hook. */
static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

extern size_t system_page_size;

/* The signal that timers send. It starts as SIGURG, which is ignored by default, so a sample cannot
 * end a program that has reset the handler unseen. It is SIGPROF if the program needs SIGURG. */
extern int sample_signal;

/* Zeroed private memory, or NULL. Context: hook. */
void *system_map(size_t size);
void system_unmap(void *memory, size_t size);

/* Maps in pages that are about to be written, if they are so many that this costs less than their
 * faults. Context: hook. */
void system_populate(void *memory, size_t size);

/* mmap, for memory of our own, which mlockall then leaves out. Context: hook. */
long system_mmap(uintptr_t place, size_t size, int protection, int flags, int fd, uint64_t offset);

/* The program is about to have all its future mappings locked. Context: hook. */
void system_avoid_locking(void);

struct system_range {
    uintptr_t start, end;
};

/* The lowest mapping of our own that ends above `address`; else both ends are UINTPTR_MAX.
 * Context: hook. */
struct system_range system_next_own_range(uintptr_t address);

/* Whether the kernel has MADV_WIPEONFORK, which gVisor lacks. */
extern bool system_wipes_on_fork;

/* Leaves a mapping out of forked children, provided that their pointers to it get wiped.
 * Context: hook. */
void system_keep_from_children(void *memory, size_t size);

/* Zeroed memory that is never given back, and that a forked child inherits. Context: hook. */
void *system_keep(size_t size);

/* Context: hook. */
uint64_t system_clock_ns(clockid_t clock);

/* Under Valgrind we neither sample nor rewrite: the time would be Valgrind's, memcheck would object
 * to the unwinder's reads, and changed code would not be translated again. Context: hook. */
bool system_is_valgrind(void);

/* Both return the mask as it was. Context: hook. */
signal_bits system_change_mask(int how, signal_bits signals);
signal_bits system_block_signals(void);

/* Writes everything, and takes back the SIGPIPE or SIGXFSZ of a failure, which would end the
 * program. Returns 0 or -errno. Context: signal. */
long system_write(int fd, const void *data, size_t size);

/* Reads the start of a file as a string, and returns its length, or 0. Context: signal. */
size_t system_read_file(const char *path, char *text, size_t capacity);

#endif
