/* SPDX-License-Identifier: MIT */
/* The start and end of libarcprof.a. It wraps nothing: a static program has no RTLD_NEXT. */
#include <stdlib.h>

#include "start.h"
#include "state/linkage.h"

/* The static library's one object has all its code in this section. */
extern const char __start_arcprof_text[] __attribute__((visibility("hidden")));
extern const char __stop_arcprof_text[] __attribute__((visibility("hidden")));

static bool libc_is_up;
static int exit_status;

bool linkage_libc_is_ready(void)
{
    return libc_is_up;
}

void linkage_libc_is_up(void)
{
    libc_is_up = true;
}

bool linkage_has_wrappers(void)
{
    return false;
}

bool linkage_is_own_code(uintptr_t pc)
{
    return pc >= (uintptr_t)__start_arcprof_text && pc < (uintptr_t)__stop_arcprof_text;
}

void linkage_prepare(void)
{
}

/* Unwinding through a stub needs the wrappers, and the executable holds our own code. */
enum format_reason linkage_why_loads_are_missed(void)
{
    return FORMAT_REASON_ARCHIVE;
}

enum linkage_rank linkage_rank(void)
{
    return LINKAGE_FIRST;
}

uintptr_t linkage_wrapped_function(const char *name, uintptr_t user)
{
    (void)name, (void)user;
    return 0;
}

bool linkage_program_bypasses_libc(void)
{
    return false;
}

/* Context: normal. */
static void note_exit_status(int status, void *unused)
{
    (void)unused;
    exit_status = status;
}

void linkage_call_at_exit(void)
{
    on_exit(note_exit_status, NULL);
}

/* Context: normal. */
static void on_load(void)
{
    linkage_libc_is_up();
    start_completely();
}

/* Context: normal. */
static void on_unload(void)
{
    finish(exit_status);
}

/* Priorities below those open to programs: the first constructor and the last destructor. */
__attribute__((section(".init_array.00050"), used)) static void (*const first)(void) = on_load;
__attribute__((section(".fini_array.00050"), used)) static void (*const last)(void) = on_unload;
