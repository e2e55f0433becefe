/* SPDX-License-Identifier: MIT */
/* Where samples reach threads inside system calls, each handler of the program's that has no
 * SA_RESTART is entered through a relay, so that it interrupts a call which a sample has just
 * restarted: see sample/restart.h. Under the wall clock, the relay also sends on a signal that a
 * sample has kept from the first thread.
 * Context: hook, for all. */
#ifndef ARCPROF_HOST_RELAY_H
#define ARCPROF_HOST_RELAY_H

#include <signal.h>
#include <stdbool.h>

/* Both give the program's handler in place of the relay, in what libc has returned. */
sighandler_t relay_hide_handler(int number, sighandler_t handler);
void relay_hide(int number, struct sigaction *action);

/* Puts the relay in or takes it out, after the program has changed the signal's action. */
void relay_update(int number);

/* Puts the relay in for the handlers that were set before samples could interrupt calls. False if
 * one that needs it is left without. */
bool relay_catch_up(void);

/* The current thread has changed its signal mask, or is about to load `mask` if that is not NULL.
 */
void relay_note_mask(const sigset_t *mask);

/* For the result of signal and its kin: hides the relay in it, and then updates. */
sighandler_t relay_after(int number, sighandler_t before);

#endif
