/* SPDX-License-Identifier: MIT */
/* Which module lies at which address. Readers take no lock. Changes take loads_lock, or a thread
 * that was slow to forget a module would free the stubs of the next one at that address. */
#include "modules/modules.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#include "modules/copies.h"
#include "modules/identity.h"
#include "modules/notes.h"
#include "record/recording.h"
#include "record/state.h"
#include "state/linkage.h"
#include "state/process.h"

enum { SUBSCRIBER_LIMIT = 4 };

/* This layer's block of the process's state. */
struct modules_process {
    struct lock loads_lock;
    struct lock names_lock; /* taken before the recording's */
    const struct note *last_recorded_note;
    bool module_recorded[MODULE_LIMIT];
};

/* In the layout of a FORMAT_MODULE chunk. */
struct module {
    struct format_module identity;
    char path[];
};

static const struct module *modules[MODULE_LIMIT] LARGE;
static uint32_t module_count;
static struct load loads[LOAD_LIMIT] LARGE;
static uint32_t load_count;
static uint32_t executable;
static uint64_t generation;
static module_subscriber *subscribers[SUBSCRIBER_LIMIT];
static uint32_t subscriber_count;

/* Context: hook. */
static struct modules_process *modules_process(void)
{
    return BLOCK_AS(struct modules_process, process, modules);
}

void modules_subscribe(module_subscriber *subscriber)
{
    subscribers[subscriber_count++] = subscriber;
}

/* Context: signal. */
static void announce(enum module_event event, struct load *load)
{
    for (uint32_t i = 0; i < subscriber_count; i++)
        subscribers[i](event, load);
}

/* Context: signal. */
static bool same_file(const struct module *module, const struct identity *identity)
{
    const struct format_module *const a = &module->identity, *const b = &identity->module;
    return a->build_id_size == b->build_id_size &&
           memcmp(a->build_id, b->build_id, a->build_id_size) == 0 &&
           (a->build_id_size != 0 || (a->file_size == b->file_size && a->mtime_ns == b->mtime_ns &&
                                      a->checksum == b->checksum)) &&
           strcmp(module->path, identity->path) == 0;
}

/* The module's id, or 0 if there is no room. Context: signal. */
static uint32_t module_id(const struct identity *identity)
{
    for (uint32_t id = 1; id <= module_count; id++)
        if (same_file(modules[id], identity))
            return id;
    const uint32_t id = module_count + 1;
    const size_t path_size = strlen(identity->path) + 1;
    struct module *const module =
        id < MODULE_LIMIT ? system_keep(sizeof *module + path_size) : NULL;
    if (module == NULL)
        return 0;
    module->identity = identity->module;
    memcpy(module->path, identity->path, path_size);
    STORE(modules[id], module);
    STORE(module_count, id);
    return id;
}

/* Call it with no lock held, since a copy may take a while. Context: signal. */
static void keep_copy(uint32_t id, uintptr_t start, enum copy_moment moment)
{
    copies_keep(&modules[id]->identity, modules[id]->path, start, moment);
}

/* Adds a module to this process's recording, once. Context: signal, with names_lock. */
static bool record_module(uint32_t id)
{
    bool *const recorded = &modules_process()->module_recorded[id];
    if (!*recorded && recording_describe(FORMAT_MODULE, id, modules[id],
                                         sizeof(struct module) + strlen(modules[id]->path) + 1))
        STORE(*recorded, true);
    return *recorded;
}

/* Context: signal. */
static const struct note *unrecorded_note(void)
{
    return notes_after(LOAD(modules_process()->last_recorded_note));
}

bool modules_record(const struct load *load)
{
    struct modules_process *const own = modules_process();
    const uint32_t id = load->module;
    if (LOAD(own->module_recorded[id]) && unrecorded_note() == NULL)
        return true;
    lock_acquire(&own->names_lock);
    const bool entered = !own->module_recorded[id] && record_module(id);
    for (const struct note *note;
         (note = unrecorded_note()) != NULL && record_module(note->module) &&
         recording_describe(FORMAT_COUNTED, note->module, &note->counted, note->size);)
        STORE(own->last_recorded_note, note);
    lock_release(&own->names_lock);
    if (entered && id != executable)
        keep_copy(id, load->start, COPY_DURING_WORK);
    return own->module_recorded[id];
}

/* Context: signal. */
static struct load *claim_load(void)
{
    for (uint32_t i = 0; i < LOAD_LIMIT; i++) {
        if (i < load_count && loads[i].state != LOAD_FREE)
            continue;
        (void)EXCHANGE(loads[i].state, LOAD_CHANGING);
        if (load_count <= i)
            STORE(load_count, i + 1);
        return &loads[i];
    }
    return NULL;
}

/* Context: signal. */
static struct load *add_load(struct identity *identity, bool watched)
{
    identity_locate_file(identity);
    const uint32_t id = module_id(identity);
    struct load *const load = id != 0 ? claim_load() : NULL;
    if (load == NULL)
        return NULL;
    load->start = identity->start;
    load->end = identity->end;
    load->bias = identity->module.load_bias;
    load->module = id;
    load->link_map = identity->link_map;
    load->headers = identity->headers;
    load->patching = (struct load_patching){0};
    load->fingerprint = identity->fingerprint;
    load->stamp = identity->stamp;
    load->closing_tid = 0;
    load->permanent = identity->module.flags != 0;
    load->watched = watched;
    load->counted = false;
    const bool stable = linkage_has_wrappers() || identity_is_initial(identity);
    STORE(load->state, stable ? LOAD_STABLE : LOAD_UNSTABLE);
    announce(MODULE_LOADED, load);
    return load;
}

/* Context: signal. */
static void void_caches(struct load *load)
{
    FETCH_ADD(generation, 1);
    announce(MODULE_CLOSING, load);
}

/* Forgets a load whose module is no longer there. Context: signal. */
static void remove_load(struct load *load)
{
    (void)EXCHANGE(load->state, LOAD_CHANGING);
    void_caches(load);
    announce(MODULE_GONE, load);
    STORE(load->state, LOAD_FREE);
}

/* A load's state, if it holds `address` and is not changing; else LOAD_FREE. Context: hook. */
static uint32_t state_at(const struct load *load, uintptr_t address)
{
    if (!load_contains(load, address))
        return LOAD_FREE;
    const uint32_t state = LOAD(load->state);
    return state >= LOAD_STABLE && load_contains(load, address) ? state : LOAD_FREE;
}

/* Context: hook. */
static struct load *find_stable(uintptr_t address)
{
    for (uint32_t i = 0, count = LOAD(load_count); i < count; i++)
        if (state_at(&loads[i], address) == LOAD_STABLE)
            return &loads[i];
    return NULL;
}

struct load *modules_find(uintptr_t address)
{
    struct load *const load = find_stable(address);
    return load != NULL && LOAD(modules_process()->module_recorded[load->module]) ? load : NULL;
}

/* A second opinion that costs no system call, for an unload that we missed. Context: signal. */
static bool loader_agrees(const struct load *load, uintptr_t address)
{
    struct dl_find_object found;
    return load->permanent || load->watched ||
           (_dl_find_object((void *)address, &found) == 0 &&
            (uintptr_t)found.dlfo_map_start == load->start &&
            (uintptr_t)found.dlfo_map_end == load->end);
}

/* Context: signal, with loads_lock or before there are threads. */
static struct load *find_or_add_load(struct identity *identity, bool watched)
{
    struct load *same = NULL;
    for (uint32_t i = 0; i < LOAD(load_count); i++) {
        struct load *const load = &loads[i];
        if (LOAD(load->state) < LOAD_STABLE || load->start >= identity->end ||
            load->end <= identity->start)
            continue;
        if (load->watched || (load->fingerprint == identity->fingerprint &&
                              identity_has_file(identity, &load->stamp)))
            same = load;
        else
            remove_load(load);
    }
    if (same == NULL)
        return add_load(identity, watched);
    same->watched |= watched;
    return same;
}

/* Context: signal, with loads_lock or before there are threads. */
static struct load *identify_afresh(uintptr_t address)
{
    struct identity identity;
    return identity_read(address, &identity) ? find_or_add_load(&identity, false) : NULL;
}

struct load *modules_identify_listed(const struct link_map *map)
{
    struct identity identity;
    if (!identity_read_listed(map, &identity))
        return NULL;
    lock_acquire(&modules_process()->loads_lock);
    struct load *const load = find_or_add_load(&identity, true);
    lock_release(&modules_process()->loads_lock);
    return load;
}

void modules_unloaded(struct load *load)
{
    lock_acquire(&modules_process()->loads_lock);
    remove_load(load);
    lock_release(&modules_process()->loads_lock);
}

struct load *modules_identify(uintptr_t address)
{
    struct load *load = find_stable(address);
    struct dl_find_object found;
    if (load == NULL || !loader_agrees(load, address)) {
        /* Generated code is in no module, and its threads need not queue up to learn that. */
        if (_dl_find_object((void *)address, &found) != 0)
            return NULL;
        lock_acquire(&modules_process()->loads_lock);
        load = identify_afresh(address);
        lock_release(&modules_process()->loads_lock);
    }
    return load != NULL && modules_record(load) ? load : NULL;
}

const char *modules_prepare(void)
{
    identity_prepare();
    const struct load *const load = identify_afresh(getauxval(AT_ENTRY));
    if (load == NULL)
        return "";
    executable = load->module;
    return modules[executable]->path;
}

void modules_start_keeping(void)
{
    copies_prepare();
    const struct load *const load = find_stable(getauxval(AT_ENTRY));
    if (load != NULL)
        keep_copy(load->module, load->start, COPY_AT_START);
}

void modules_announce_initial(module_subscriber *subscriber)
{
    for (size_t i = 0; i < identity_initial_count(); i++) {
        struct load *const load = identify_afresh(identity_initial_address(i));
        if (load != NULL)
            subscriber(MODULE_LOADED, load);
        if (load != NULL && unrecorded_note() != NULL)
            modules_record(load);
    }
}

uint32_t modules_executable(void)
{
    return executable;
}

uint64_t modules_generation(void)
{
    return LOAD(generation);
}

void modules_closing(uintptr_t address)
{
    lock_acquire(&modules_process()->loads_lock);
    /* Noted even if unseen so far, or its last destructor would enter it as stable. */
    if (find_stable(address) == NULL)
        identify_afresh(address);
    const int32_t tid = (int32_t)SYSTEM(gettid);
    struct load closing = {0};
    for (uint32_t i = 0; i < LOAD(load_count); i++) {
        struct load *const load = &loads[i];
        if (state_at(load, address) == LOAD_FREE || load->permanent)
            continue;
        load->closing_tid = tid;
        closing = *load;
        if (REPLACE(load->state, LOAD_STABLE, LOAD_UNSTABLE))
            void_caches(load);
    }
    lock_release(&modules_process()->loads_lock);
    /* A subscriber may have made a note on it just now. An idle child is to stay unrecorded. */
    if (closing.module != 0 && unrecorded_note() != NULL &&
        LOAD(record_process()->recording.header) != NULL)
        modules_record(&closing);
    /* The last chance for a file that was too large to copy when it was first seen. */
    if (LOAD(modules_process()->module_recorded[closing.module]))
        keep_copy(closing.module, closing.start, COPY_BETWEEN_WORK);
}

void modules_closed(void)
{
    const int32_t tid = (int32_t)SYSTEM(gettid);
    lock_acquire(&modules_process()->loads_lock);
    FETCH_ADD(generation, 1);
    for (uint32_t i = 0; i < LOAD(load_count); i++) {
        struct load *const load = &loads[i];
        const uint32_t state = LOAD(load->state);
        if (state < LOAD_STABLE)
            continue;
        if (!loader_agrees(load, load->start)) {
            remove_load(load);
        } else if (state == LOAD_UNSTABLE && load->closing_tid == tid) {
            /* Another thread has already loaded something here, perhaps the same module again. */
            if (identify_afresh(load->start) == load) {
                load->closing_tid = 0;
                STORE(load->patching.settled, false);
                STORE(load->state, LOAD_STABLE);
            }
        }
    }
    lock_release(&modules_process()->loads_lock);
}
