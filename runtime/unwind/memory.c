/* SPDX-License-Identifier: MIT */
/* Has the kernel copy doubtful memory, so that a bad address is an error and not a fault. */
#include "unwind/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>

#include "syscall.h"
#include "unwind/landmarks.h"
#include "unwind/unwind.h"

static bool process_vm_readv_refused;

/* Names the calling thread: the process id stops working once the main thread has exited. */
static long copy_from_own_process(void *to, uintptr_t from, size_t size)
{
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)from, size};
    long thread = raw_syscall(SYS_gettid, 0, 0, 0, 0, 0, 0);
    return raw_syscall(SYS_process_vm_readv, thread, (long)&local, 1, (long)&remote, 1, 0);
}

/* The pipe lasts for one copy, because a program may close or reuse any descriptor that we keep. */
static bool copy_through_pipe(uint8_t *to, uintptr_t from, size_t size)
{
    int ends[2] = {-1, -1};
    if (raw_syscall(SYS_pipe2, (long)ends, O_CLOEXEC | O_NONBLOCK, 0, 0, 0, 0) != 0)
        return false;
    size_t done = 0;
    while (done < size) {
        long part = (long)(size - done < PIPE_BUF ? size - done : PIPE_BUF);
        if (raw_syscall(SYS_write, ends[1], (long)(from + done), part, 0, 0, 0) != part ||
            raw_syscall(SYS_read, ends[0], (long)(to + done), part, 0, 0, 0) != part)
            break;
        done += (size_t)part;
    }
    raw_syscall(SYS_close, ends[1], 0, 0, 0, 0, 0);
    raw_syscall(SYS_close, ends[0], 0, 0, 0, 0, 0);
    return done == size;
}

bool memory_copy_checked(void *to, uintptr_t from, size_t size)
{
    if (!__atomic_load_n(&process_vm_readv_refused, __ATOMIC_RELAXED)) {
        long copied = copy_from_own_process(to, from, size);
        if (copied >= 0 || copied == -EFAULT || copied == -ENOMEM)
            return copied == (long)size;
        __atomic_store_n(&process_vm_readv_refused, true, __ATOMIC_RELAXED);
    }
    return copy_through_pipe(to, from, size);
}

static bool read_in_place(struct memory *memory, struct address_range range, uintptr_t address)
{
    if (!address_range_has(range, address))
        return false;
    memory->window = range;
    memory->bytes = (const uint8_t *)range.start;
    return true;
}

bool memory_move_window(struct memory *memory, uintptr_t address)
{
    if (read_in_place(memory, memory->safe, address))
        return true;
    for (size_t i = 0; i < unwind_landmarks.lasting_count; i++)
        if (read_in_place(memory, unwind_landmarks.lasting[i], address))
            return true;

    memory->window.start = address & -memory->buffer_size;
    memory->bytes = memory->buffer;
    bool copied = memory_copy_checked(memory->buffer, memory->window.start, memory->buffer_size);
    memory->window.size = copied ? memory->buffer_size : 0;
    memory->failed |= !copied;
    return copied;
}
