/* SPDX-License-Identifier: MIT */
/* The sample signal stays ours and unblocked. This keeps what the program believes about it, and
 * passes on the signals that we did not send. */
#ifndef ARCPROF_SAMPLE_SAMPLE_SIGNAL_H
#define ARCPROF_SAMPLE_SAMPLE_SIGNAL_H

#include <signal.h>

#include "base/system.h"

#define SAMPLE_SIGNAL_BIT SIGNAL_BIT(sample_signal)

/* What rt_sigaction takes. */
struct kernel_action {
    sighandler_t handler;
    unsigned long flags;
    void (*restorer)(void);
    signal_bits mask;
};

/* For each thread. */
struct sample_signal_view {
    bool known;   /* the mask has been taken over */
    bool blocked; /* as far as the program knows */
    bool holding; /* a signal of the program's is pending, so it is really blocked, and we wait */
    bool woken_by_sample; /* a wait that set its own mask ended, but not for the program */
    bool ever_held;
    uint32_t samples, programs_signals; /* how many of each the handler has had */
    int32_t vfork_child;                /* its mask is the real one */
    stack_t hidden_stack; /* the program's signal stack, where it is too small to be used */
};

extern THREAD_LOCAL struct sample_signal_view sample_signal_view;

/* The first word of a sigset_t is the kernel's set. Context: hook. */
static inline signal_bits *bits_of(sigset_t *set)
{
    return &set->__val[0];
}

/* Context: hook. */
static inline bool has_sample_signal(const sigset_t *set)
{
    return (set->__val[0] & SAMPLE_SIGNAL_BIT) != 0;
}

/* Context: normal. */
void sample_signal_install(void);

/* The program is about to handle this signal. If it is SIGURG, and ours, sampling moves to SIGPROF
 * where it can. Context: hook. */
void sample_signal_make_way(int number);

/* Keeps the signal that is in use now, which has been added to the program's masks. Context: hook.
 */
void sample_signal_pin(void);

/* Takes no more samples in this image, and notes the reason, an enum format_flag. Context: hook. */
void sample_signal_stand_aside(uint32_t reason);

/* Notes in the recording if a raw system call has replaced our handler. Context: signal. */
void sample_signal_check_handler(void);

/* Context: hook. */
bool sample_signal_is_installed(void);

/* Starts sampling a new thread, which is to go on with `mask`. Context: signal. */
void sample_signal_adopt_thread(signal_bits *mask);

/* Starts the current thread's timer, or counts that it cannot. Context: signal. */
void sample_signal_start_timer(void);

/* Goes back to sampling once the program has taken its pending signal. Context: hook. */
void sample_signal_stop_holding(void);

/* Drops a pending sample. True if a signal of the program's is pending. Context: hook. */
bool sample_signal_discard_ours(void);

/* Makes a signal that was taken from the queue pending for this thread again. Context: hook. */
void sample_signal_put_back(const siginfo_t *info);

/* sigaction for the sample signal. Context: hook. */
void sample_signal_exchange_action(const struct sigaction *action, struct sigaction *before);

/* A switch of context loads a mask inside libc. For a program with a sample signal handler, which
 * may be preempting threads of its own, this makes a block real so that the switch saves and
 * replaces it. If it did, the second takes that back once the saved context runs again. Context:
 * hook. */
bool sample_signal_before_switch(void);
void sample_signal_after_switch(void);

/* If the program believes the sample signal blocked or ignored, the first makes that real, for a
 * new image to inherit. The second takes it back. Context: hook. */
unsigned sample_signal_expose(void);
void sample_signal_conceal(unsigned exposed);

/* Whether the kernel's signal frame and the start of our handler fit. Context: hook. */
bool sample_signal_fits_on(const stack_t *stack);

#endif
