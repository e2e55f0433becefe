/* SPDX-License-Identifier: MIT */
/* The second tier of counting: a hot arc gets a stub that counts it and skips the hook. Each
 * processor's directory implements this, or declines to. */
#ifndef ARCPROF_PATCH_PATCH_H
#define ARCPROF_PATCH_PATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct thread;

enum { STUB_LIMIT = 1 << 16, STUB_UNTRIED, STUB_IMPOSSIBLE };
enum { PATCH_BATCH_LIMIT = 128 };

/* The index of the arc's stub, or one of the two values above. `callee` is what
 * the hook was told, and `site` the callee's return address. Context: hook. */
uint32_t patch_find(uintptr_t callee, uintptr_t site);

/* Has a stub count in `counter` when this thread runs it. NULL sends it to the hook.
 * Context: hook. */
void patch_connect(struct thread *thread, uint32_t stub, uint64_t *counter);

/* Sends all of a thread's stubs to the hook. The thread may be running. Context: signal. */
void patch_disconnect(struct thread *thread);

/* The same for the state of a thread that is gone. Context: signal. */
void patch_change_thread(struct thread *thread);

struct patch_arc {
    uintptr_t callee, site;
};

/* Tries to give stubs to at most PATCH_BATCH_LIMIT arcs, the hottest first. Context: signal. */
void patch_arcs(const struct patch_arc *arcs, size_t count);

/* Forgets the arcs with an end in a module that is closing. Their stubs go on working, through
 * the hook. Context: signal. */
void patch_forget_range(uintptr_t start, uintptr_t end);

/* Frees the stubs of a module that is gone. Context: signal. */
void patch_release(uintptr_t start, uintptr_t end);

/* Whether `pc` is in the counting part of a stub. Context: signal. */
bool patch_is_counting(uintptr_t pc);

/* If `pc` is in the stub of a library call, returns where that call leads; else `pc`. The stack is
 * the same at both. Context: signal. */
uintptr_t patch_skip_library_stub(uintptr_t pc);

/* If `pc` is in a stub, returns the address in the program that it stands for. Any other `pc` is
 * returned as it is. Context: signal. */
uintptr_t patch_redirect(uintptr_t pc);

/* An unwind table for the program's own unwinder, which lets it step from a stub to the code that
 * the stub stands for. */
struct patch_frame {
    uintptr_t start, end; /* what it covers */
    void *table;          /* in the form of .eh_frame_hdr */
};

/* False if `pc` is in no stub. Context: hook. */
bool patch_describe_frame(uintptr_t pc, struct patch_frame *frame);

#endif
