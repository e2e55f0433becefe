/* Calls the unwinder from a test program's signal handler. */
#include <stdio.h>

#include "unwind/unwind.h"

enum { WALK_CAPACITY = 512 };

struct walk {
    struct unwind_frame frames[WALK_CAPACITY];
    uint32_t count;
    enum unwind_stop stop;
};

static inline void walk_stack(const ucontext_t *context, struct walk *walk)
{
    static struct unwinder unwinder;
    const struct unwind_request request = {
        .context = context, .frames = walk->frames, .capacity = WALK_CAPACITY};
    walk->stop = unwind_stack(&unwinder, &request, &walk->count);
}

static inline void walk_print(const struct walk *walk)
{
    fprintf(stderr, "stop %d:", walk->stop);
    for (uint32_t i = 0; i < walk->count; i++)
        fprintf(stderr, " %#lx", walk->frames[i].pc);
    fprintf(stderr, "\n");
}
