/* Runs subject() one instruction at a time on x86-64. The true stack is known from the calls and
 * returns seen so far, and the unwinder must find it at every step. */
#include <errno.h>
#include <signal.h>

#include "walk.h"

enum { TRAP_FLAG = 0x100, LONGEST_INSTRUCTION = 15 };

void subject(void);

static const uintptr_t *return_slots[WALK_CAPACITY];
static uint32_t depth;
static unsigned steps, cut, wrong;
static volatile bool finished;

static void track_calls(uintptr_t pc, const uintptr_t *sp)
{
    static uintptr_t last_pc;
    static const uintptr_t *last_sp;
    while (depth > 0 && return_slots[depth - 1] < sp)
        depth--;
    if (sp != NULL && sp + 1 == last_sp && *sp != pc && *sp - last_pc <= LONGEST_INSTRUCTION)
        return_slots[depth++] = sp;
    last_pc = pc;
    last_sp = sp;
}

static bool is_true_so_far(const struct walk *walk)
{
    for (uint32_t i = 1; i < walk->count && i <= depth; i++)
        if (walk->frames[i].pc != *return_slots[depth - i])
            return false;
    return walk->stop != UNWIND_COMPLETE || walk->count > depth;
}

static void check_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static struct walk walk;
    int saved_errno = errno;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_EFL] =
        finished ? registers[REG_EFL] & ~TRAP_FLAG : registers[REG_EFL] | TRAP_FLAG;
    track_calls((uintptr_t)registers[REG_RIP], (const uintptr_t *)registers[REG_RSP]);
    walk_stack(context, &walk);
    steps++;
    cut += walk.stop != UNWIND_COMPLETE;
    wrong += !is_true_so_far(&walk);
    if (walk.stop != UNWIND_COMPLETE || !is_true_so_far(&walk))
        walk_print(&walk);
    errno = saved_errno;
}

int main(void)
{
    unwind_prepare();
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = check_step, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGTRAP);
    subject();
    finished = true;
    printf("%u %u %u\n", steps, cut, wrong);
    return 0;
}
