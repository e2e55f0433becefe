/* SPDX-License-Identifier: MIT */
/* Undoes the restart of a system call that a sample caused.
 *
 * The kernel decides between a restart and EINTR once, by the flags of the first handler that it
 * runs. Ours asks for a restart. A signal of the program's that comes before the call has been made
 * again would therefore never interrupt it, whatever its own flags say. */
#ifndef ARCPROF_SAMPLE_RESTART_H
#define ARCPROF_SAMPLE_RESTART_H

#include <ucontext.h>

/* Notes whether the context of a sample is about to restart a call. Context: signal. */
void restart_note(ucontext_t *context);

/* A tick that falls as a thread enters a wait raises its signal only when the wait ends, so the
 * signal of the program's that ended it is pending already. This makes the call fail if that signal
 * would have. It needs no relay. Context: signal. */
void restart_cancel_for_pending(ucontext_t *context);

/* If the context is still about to restart that call, makes the call fail with EINTR instead.
 * Context: hook, at the start of a handler that has no SA_RESTART. */
void restart_cancel(ucontext_t *context);

/* The kernel also restarts a wait, with no handler, if another thread takes the signal that woke
 * it. Notes that, for when the signal has been sent on to this thread. Context: the program's
 * handler. */
void restart_note_unhandled(ucontext_t *context);

#endif
