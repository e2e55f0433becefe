/* SPDX-License-Identifier: MIT */
/* What belongs to one thread, and the pool that finished threads leave it in. */
#include "state/thread.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "arch.h"
#include "state/process.h"

/* One mapping holds, from the bottom: a guard, the signal stack, the work stack, the first
 * memory of the arena, and the struct. The sizes are multiples of every page size. The signal stack
 * is generous because a handler of the program's own runs on it too, if it asks for SA_ONSTACK and
 * has set no stack. */
#define GUARD_SIZE (64 * KB)
#define SIGNAL_STACK_SIZE (256 * KB)
#define WORK_STACK_SIZE (64 * KB)
#define STACKS_END (GUARD_SIZE + SIGNAL_STACK_SIZE + WORK_STACK_SIZE)
#define BELOW_THREAD (STACKS_END + ARENA_FIRST_SIZE)

/* pthread_setspecific allocates for any later key. */
enum { KEYS_WITHOUT_MALLOC = 32 };

enum { VALGRIND_REGISTER_STACK = 0x1501 };

enum { TID_BEING_CLAIMED = -1, TID_NEVER_USED = -2 };

extern void *__libc_stack_end;

static struct thread not_adopted LARGE;
THREAD_LOCAL struct thread *thread_current = &not_adopted;

static const struct thread_events *layers;
static pthread_key_t end_key;
static bool watching_ends;

void threads_prepare(const struct thread_events *events)
{
    layers = events;
}

/* Context: signal. */
static void end_thread(void *unused)
{
    (void)unused;
    struct thread *const thread = thread_current;
    layers->end(thread);
    if (REPLACE(thread->state, THREAD_LIVE, THREAD_ENDING))
        FETCH_ADD(process->ending_threads, 1);
}

/* Waits for the last round of key destructors, so that the program's are sampled. Calls made
 * later still count: the tables stay the thread's until it is gone. Context: normal. */
static void on_thread_end(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        pthread_setspecific(end_key, (char *)round + 1);
    else
        guarded_call(end_thread, NULL);
}

void threads_watch_ends(void)
{
    if (pthread_key_create(&end_key, on_thread_end) != 0)
        return;
    if (end_key < KEYS_WITHOUT_MALLOC)
        STORE(watching_ends, true);
    else
        pthread_key_delete(end_key);
}

/* Context: hook. */
static bool is_gone(int32_t tid)
{
    return tid == TID_NEVER_USED || (tid > 0 && SYSTEM(tgkill, process->pid, tid, 0) == -ESRCH);
}

/* The claim replaces the tid that was seen to be gone, so it fails if anyone came between.
 * Context: hook. */
static struct thread *claim_finished(void)
{
    for (struct thread *thread = LOAD(process->threads);
         thread != NULL && LOAD(process->ending_threads) != 0; thread = thread->next) {
        const int32_t tid = LOAD(thread->tid);
        if (LOAD(thread->state) != THREAD_ENDING || !is_gone(tid) ||
            !REPLACE(thread->tid, tid, TID_BEING_CLAIMED))
            continue;
        STORE(thread->state, THREAD_CLAIMED);
        FENCE();
        if (LOAD(thread->readers) == 0) {
            FETCH_ADD(process->ending_threads, -1);
            thread->stack_low = thread->stack_high = 0;
            return thread;
        }
        STORE(thread->state, THREAD_ENDING);
        STORE(thread->tid, tid);
    }
    return NULL;
}

struct thread *thread_claim(void)
{
    struct thread *const finished = claim_finished();
    if (finished != NULL)
        return finished;
    char *const memory = system_map(BELOW_THREAD + sizeof(struct thread));
    if (memory == NULL)
        return NULL;
    SYSTEM(mprotect, memory, GUARD_SIZE, PROT_NONE);
    /* Otherwise memcheck takes the switch to our stack for a huge frame of the program's. */
    arch_ask_valgrind(VALGRIND_REGISTER_STACK, (uintptr_t)memory, (uintptr_t)memory + STACKS_END);
    SYSTEM(madvise, memory + BELOW_THREAD, sizeof(struct thread), MADV_WIPEONFORK);
    struct thread *const thread = (struct thread *)(memory + BELOW_THREAD);
    thread->arena.first = memory + STACKS_END;
    return thread;
}

/* Context: hook. */
static void add_to_list(struct thread *thread)
{
    if (thread->listed)
        return;
    thread->listed = true;
    do
        thread->next = LOAD(process->threads);
    while (!REPLACE(process->threads, thread->next, thread));
}

void thread_unclaim(struct thread *thread)
{
    thread->tid = TID_NEVER_USED;
    add_to_list(thread);
    STORE(thread->state, THREAD_ENDING);
    FETCH_ADD(process->ending_threads, 1);
}

/* Context: signal. */
static void find_first_stack(struct thread *thread)
{
    const uint64_t usual_limit = 8 * MB;
    struct rlimit limit = {0};
    SYSTEM(prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    thread->stack_high = (uintptr_t)__libc_stack_end;
    thread->stack_low =
        thread->stack_high - (limit.rlim_cur < usual_limit ? limit.rlim_cur : usual_limit);
}

/* `mask` is what the thread goes back to. Context: signal. */
static void adopt(struct thread *thread, signal_bits *mask)
{
    process_begin();
    thread->name = &thread_name;
    thread->tid = (int32_t)SYSTEM(gettid);
    layers->take_over(thread);
    if (thread->tid == process->pid && thread->stack_high == 0)
        find_first_stack(thread);
    add_to_list(thread);
    STORE(thread->state, THREAD_LIVE);

    if (process_is_borrowed())
        return;
    if (LOAD(watching_ends))
        pthread_setspecific(end_key, (void *)1);
    layers->begin(mask);
}

struct guarded_work {
    void (*work)(void *);
    void *argument;
    signal_bits mask;
};

/* Context: signal. */
static void run_guarded(void *pointer)
{
    struct guarded_work *const guarded = pointer;
    if (!thread_is_adopted(thread_current))
        adopt(thread_current, &guarded->mask);
    if (guarded->work != NULL)
        guarded->work(guarded->argument);
}

bool thread_call_on_work_stack(void (*work)(void *), void *argument)
{
    struct thread *const thread = thread_current;
    /* A child of clone(CLONE_VM) shares this struct, and may be running beside us. */
    if (EXCHANGE(thread->guarded, true))
        return false;
    arch_call_on_stack(work, argument, (char *)thread - ARENA_FIRST_SIZE);
    STORE(thread->guarded, false);
    return true;
}

bool guarded_call(void (*work)(void *), void *argument)
{
    if (LOAD(process) == NULL || thread_current->guarded)
        return false;
    struct guarded_work guarded = {work, argument, system_block_signals()};
    if (process_missed_wipe()) {
        process_wipe();
        thread_wipe();
    }
    struct thread *const thread = thread_current != &not_adopted ? thread_current : thread_claim();
    if (thread != NULL)
        thread_current = thread;
    const bool ran = thread != NULL && thread_call_on_work_stack(run_guarded, &guarded);
    system_change_mask(SIG_SETMASK, guarded.mask);
    return ran;
}

stack_t thread_signal_stack(void)
{
    if (thread_current == &not_adopted)
        return (stack_t){.ss_flags = SS_DISABLE};
    return (stack_t){.ss_sp = (char *)thread_current - BELOW_THREAD + GUARD_SIZE,
                     .ss_size = SIGNAL_STACK_SIZE};
}

void threads_visit(void (*visit)(struct thread *, void *), void *argument)
{
    for (struct thread *thread = LOAD(process->threads); thread != NULL; thread = thread->next) {
        FETCH_ADD(thread->readers, 1);
        /* A claim that saw no reader made the state CLAIMED first; one that saw us backs off. */
        if (__atomic_load_n(&thread->state, __ATOMIC_SEQ_CST) != THREAD_CLAIMED)
            visit(thread, argument);
        FETCH_ADD(thread->readers, -1);
    }
}

void thread_wipe(void)
{
    if (thread_current != &not_adopted)
        SYSTEM(madvise, thread_current, sizeof *thread_current, MADV_DONTNEED);
}
