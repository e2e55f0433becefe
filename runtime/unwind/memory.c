/* SPDX-License-Identifier: MIT */
/* Has the kernel copy doubtful memory, so that a bad address is an error and not a fault. */
#include "unwind/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>

#include "base/system.h"
#include "unwind/landmarks.h"

static bool process_vm_readv_refused;

/* Names the calling thread: the process id stops working once the main thread has exited. */
static long copy_from_own_process(void *to, uintptr_t from, size_t size)
{
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)from, size};
    return SYSTEM(process_vm_readv, SYSTEM(gettid), &local, 1, &remote, 1, 0);
}

/* The pipe lasts for one copy, because a program may close or reuse any descriptor that we keep. */
static bool copy_through_pipe(uint8_t *to, uintptr_t from, size_t size)
{
    int ends[2] = {-1, -1};
    if (SYSTEM(pipe2, ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    size_t done = 0;
    while (done < size) {
        long part = (long)(size - done < PIPE_BUF ? size - done : PIPE_BUF);
        if (SYSTEM(write, ends[1], from + done, part) != part ||
            SYSTEM(read, ends[0], to + done, part) != part)
            break;
        done += (size_t)part;
    }
    SYSTEM(close, ends[1]);
    SYSTEM(close, ends[0]);
    return done == size;
}

bool memory_copy_checked(void *to, uintptr_t from, size_t size)
{
    if (!LOAD(process_vm_readv_refused)) {
        long copied = copy_from_own_process(to, from, size);
        if (copied >= 0 || copied == -EFAULT || copied == -ENOMEM)
            return copied == (long)size;
        STORE(process_vm_readv_refused, true);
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
