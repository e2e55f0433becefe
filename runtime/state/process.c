/* SPDX-License-Identifier: MIT */
/* What belongs to one process. */
#include "state/process.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "base/text.h"

struct process *process;

static bool any_began;
static void (*begin_child)(void);

/* Where the kernel wipes nothing: a page that holds the start of process.id. A vfork child shares
 * it, and a forked child lacks it. */
static uint32_t *witness;

/* Context: signal. */
static void map_witness(void)
{
    witness = system_map(system_page_size);
    if (witness == NULL)
        return;
    *witness = (uint32_t)process->id;
    SYSTEM(madvise, witness, system_page_size, MADV_DONTFORK);
}

bool process_create(void (*on_fork)(void))
{
    begin_child = on_fork;
    struct process *const created = system_map(sizeof *created);
    if (created == NULL)
        return false;
    system_wipes_on_fork = SYSTEM(madvise, created, sizeof *created, MADV_WIPEONFORK) == 0;
    STORE(created->pid, 0); /* a page that is read first faults twice */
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
        if (!system_wipes_on_fork)
            map_witness();
        process->parent_pid = (int32_t)SYSTEM(getppid);
        process->start_ns = system_clock_ns(CLOCK_REALTIME);
        if (process->forked)
            begin_child();
        else
            process->cpu_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        STORE(process->pid, (int32_t)SYSTEM(getpid));
    }
    lock_release(&process->begin_lock);
}

void process_wipe(void)
{
    SYSTEM(madvise, process, sizeof *process, MADV_DONTNEED);
}

/* Moving no waiters of a futex has the kernel compare its word, which may be unmapped. */
bool process_missed_wipe(void)
{
    return witness != NULL && process_is_borrowed() &&
           SYSTEM(futex, witness, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, witness + 1,
                  (uint32_t)process->id) < 0;
}

bool process_is_borrowed(void)
{
    const int32_t pid = process != NULL ? LOAD(process->pid) : 0;
    return pid != 0 && pid != SYSTEM(getpid);
}
