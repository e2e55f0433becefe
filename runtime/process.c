/* SPDX-License-Identifier: MIT */
/* What belongs to one process. */
#include "process.h"

#include <sys/mman.h>
#include <sys/random.h>

#include "base/text.h"

struct process *process;

static bool any_began;

bool process_create(void)
{
    struct process *const created = system_map(sizeof *created);
    if (created == NULL)
        return false;
    SYSTEM(madvise, created, sizeof *created, MADV_WIPEONFORK);
    STORE(process, created);
    return true;
}

uint64_t process_random(void)
{
    uint64_t seeds[] = {0, system_clock_ns(CLOCK_REALTIME), (uint64_t)SYSTEM(gettid)};
    SYSTEM(getrandom, seeds, sizeof seeds[0], GRND_NONBLOCK);
    return text_hash(TEXT_HASH_START, seeds, sizeof seeds);
}

void process_begin(void)
{
    if (LOAD(process->pid) != 0)
        return;
    lock_acquire(&process->begin_lock);
    if (process->pid == 0) {
        process->forked = EXCHANGE(any_began, true);
        /* The top bit keeps ids non-zero, and the file names of one program equally long. */
        process->id = process_random() | UINT64_C(1) << 63;
        process->parent_pid = (int32_t)SYSTEM(getppid);
        process->start_ns = system_clock_ns(CLOCK_REALTIME);
        if (process->forked)
            storage_cover_parent();
        else
            process->cpu_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        process->paused_since_cpu_ns = process->cpu_start_ns;
        STORE(process->pid, (int32_t)SYSTEM(getpid));
    }
    lock_release(&process->begin_lock);
}

void process_wipe(void)
{
    SYSTEM(madvise, process, sizeof *process, MADV_DONTNEED);
}

bool process_is_borrowed(void)
{
    const int32_t pid = process != NULL ? LOAD(process->pid) : 0;
    return pid != 0 && pid != SYSTEM(getpid);
}
