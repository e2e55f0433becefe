/* SPDX-License-Identifier: MIT */
/* Pausing and phases. A forked child goes on in its parent's phase, paused or not. */
#include "record/phases.h"

#include <string.h>

#include "base/text.h"
#include "base/warning.h"
#include "record/state.h"

static const char *names[PHASE_LIMIT] LARGE;
static uint32_t name_count = PHASE_NONE + 1;
static uint32_t phase;
static bool paused;
static void (*on_change)(void);

void phases_prepare(void (*changed)(void))
{
    on_change = changed;
}

void phases_start_paused(void)
{
    paused = true;
    recording_set_flag(FORMAT_FLAG_WAS_PAUSED);
}

uint32_t phase_current(void)
{
    return LOAD(paused) ? PHASE_PAUSED : LOAD(phase);
}

void phase_record(uint32_t id)
{
    if (id == PHASE_NONE)
        return;
    lock_acquire(&record_process()->phases_lock);
    const size_t size = strlen(names[id]) + 1;
    struct format_chunk *const chunk =
        record_process()->phase_recorded[id] ? NULL : recording_add_chunk(size);
    if (chunk != NULL) {
        memcpy(chunk + 1, names[id], size);
        recording_publish(chunk, FORMAT_PHASE, id);
        record_process()->phase_recorded[id] = true;
    }
    lock_release(&record_process()->phases_lock);
}

uint64_t phases_paused_cpu_ns(uint64_t cpu_ns)
{
    /* A process that started paused has been so since its beginning. */
    const uint64_t since_ns = record_process()->paused_since_cpu_ns ?: process->cpu_start_ns;
    return record_process()->paused_cpu_ns +
           (LOAD(paused) && cpu_ns > since_ns ? cpu_ns - since_ns : 0);
}

void phases_leave_out(uint64_t cpu_ns)
{
    if (!paused)
        record_process()->paused_cpu_ns += cpu_ns;
}

void phases_set_paused(bool pause)
{
    lock_acquire(&record_process()->phases_lock);
    if (paused != pause) {
        const uint64_t cpu_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        record_process()->paused_cpu_ns = phases_paused_cpu_ns(cpu_ns);
        record_process()->paused_since_cpu_ns = cpu_ns;
        STORE(paused, pause);
        recording_set_flag(FORMAT_FLAG_WAS_PAUSED);
        on_change();
    }
    lock_release(&record_process()->phases_lock);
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

void phase_enter(const char *name)
{
    lock_acquire(&record_process()->phases_lock);
    const uint32_t next = phase_named(name);
    if (EXCHANGE(phase, next) != next)
        on_change();
    lock_release(&record_process()->phases_lock);
}
