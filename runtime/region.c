/* SPDX-License-Identifier: MIT */
/* Pausing and phases. A forked child goes on in its parent's phase, paused or not. */
#include "region.h"

#include <string.h>

#include "base/text.h"
#include "base/warning.h"
#include "count/ledger.h"
#include "process.h"
#include "start.h"

static const char *names[PHASE_LIMIT];
static uint32_t name_count = PHASE_NONE + 1;
static uint32_t phase;
static bool paused;

void region_start_paused(void)
{
    paused = true;
    recording_set_flag(FORMAT_FLAG_WAS_PAUSED);
}

uint32_t region_phase(void)
{
    return LOAD(paused) ? PHASE_PAUSED : LOAD(phase);
}

void region_record_phase(uint32_t id)
{
    if (id == PHASE_NONE)
        return;
    lock_acquire(&process->names_lock);
    const size_t size = strlen(names[id]) + 1;
    struct format_chunk *const chunk =
        process->phase_recorded[id] ? NULL : recording_add_chunk(size);
    if (chunk != NULL) {
        memcpy(chunk + 1, names[id], size);
        recording_publish(chunk, FORMAT_PHASE, id);
        process->phase_recorded[id] = true;
    }
    lock_release(&process->names_lock);
}

uint64_t region_paused_cpu_ns(uint64_t cpu_ns)
{
    const uint64_t since_ns = process->paused_since_cpu_ns;
    return process->paused_cpu_ns + (LOAD(paused) && cpu_ns > since_ns ? cpu_ns - since_ns : 0);
}

/* Context: signal. */
static void set_paused(void *pause)
{
    lock_acquire(&process->names_lock);
    if (paused != (pause != NULL)) {
        const uint64_t cpu_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        process->paused_cpu_ns = region_paused_cpu_ns(cpu_ns);
        process->paused_since_cpu_ns = cpu_ns;
        STORE(paused, pause != NULL);
        recording_set_flag(FORMAT_FLAG_WAS_PAUSED);
        ledgers_leave();
    }
    lock_release(&process->names_lock);
}

/* Context: signal. */
static uint32_t phase_named(const char *name)
{
    static bool warned;
    if (name == NULL || name[0] == '\0')
        return PHASE_NONE;
    for (uint32_t id = PHASE_NONE + 1; id < name_count; id++)
        if (strcmp(names[id], name) == 0)
            return id;
    if (name_count < PHASE_LIMIT && (names[name_count] = text_keep(name)) != NULL)
        return FETCH_ADD(name_count, 1);
    if (!EXCHANGE(warned, true))
        warning("more than %d phases; '%s' and later ones belong to no phase", PHASE_LIMIT - 1,
                name);
    return PHASE_NONE;
}

/* Context: signal. */
static void set_phase(void *name)
{
    lock_acquire(&process->names_lock);
    const uint32_t next = phase_named(name);
    if (EXCHANGE(phase, next) != next)
        ledgers_leave();
    lock_release(&process->names_lock);
}

EXPORT void arcprof_pause(void)
{
    if (start_now())
        guarded_call(set_paused, &paused);
}

EXPORT void arcprof_resume(void)
{
    if (start_now())
        guarded_call(set_paused, NULL);
}

EXPORT void arcprof_phase(const char *name)
{
    if (start_now())
        guarded_call(set_phase, (void *)name);
}
