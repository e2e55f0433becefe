/* SPDX-License-Identifier: MIT */
/* Which module lies at which address, so that addresses can be stored as places. A module keeps
 * its id however often and wherever it is loaded. A forked child inherits all of this. */
#ifndef ARCPROF_MODULES_MODULES_H
#define ARCPROF_MODULES_MODULES_H

#include "base/system.h"
#include "format.h"
#include "modules/identity.h"

enum { MODULE_LIMIT = 1 << 16, LOAD_LIMIT = 4096 };

enum load_state {
    LOAD_FREE,
    LOAD_CHANGING,
    LOAD_STABLE,   /* we will be told before it is unloaded, so its addresses may be cached */
    LOAD_UNSTABLE, /* it is being unloaded, or we would not be told: identify it at each use */
};

/* What patch/modules.c has done to a load. */
struct load_patching {
    bool settled; /* while the load is stable, a hook has nothing to do for it */
    bool done;
    bool counts_library_calls;
    uint32_t original; /* the bytes at `witness` before they were patched */
    uintptr_t witness; /* 0 if nothing was */
};

/* A module at an address. */
struct load {
    uintptr_t start, end, bias;
    uint32_t module;
    uint32_t state; /* enum load_state */
    const struct link_map *link_map;
    struct module_headers headers;
    struct load_patching patching;
    uint64_t fingerprint;
    struct file_stamp stamp;
    int32_t closing_tid; /* the thread that saw its destructors run */
    bool permanent;      /* the executable */
    bool watched;        /* only modules_unloaded ends it */
    bool counted;        /* some thread may have cached an arc with an end in it */
};

/* Context: hook. */
static inline bool load_contains(const struct load *load, uintptr_t address)
{
    return address - load->start < load->end - load->start;
}

/* The place of an address in `load`, or outside every module for NULL. Context: hook. */
static inline format_place load_place(const struct load *load, uintptr_t address)
{
    return load != NULL ? FORMAT_PLACE(load->module, address - load->bias)
                        : FORMAT_PLACE(0, address);
}

enum module_event {
    MODULE_LOADED,  /* it has been seen for the first time */
    MODULE_CLOSING, /* its addresses may no longer be cached; this can come more than once */
    MODULE_GONE,    /* another module may lie at its addresses */
};

/* Called with the lock on loads held, so it must not identify a module. Context: signal. */
typedef void module_subscriber(enum module_event event, struct load *load);

/* Tells `subscriber` of every later event. Context: signal, while the runtime starts. */
void modules_subscribe(module_subscriber *subscriber);

/* Notes the executable, and returns its path. Context: signal. */
const char *modules_prepare(void);

/* Keeps a copy of the executable, and from now on of each module that enters the recording. Call it
 * once the run's directory exists. Context: signal. */
void modules_start_keeping(void);

/* Tells `subscriber` of each module that the program began with, as MODULE_LOADED, and records the
 * notes that it makes. Context: signal. */
void modules_announce_initial(module_subscriber *subscriber);

/* The executable's module id. Context: hook. */
uint32_t modules_executable(void);

/* The load at `address`, if it is stable and already in the recording. Context: hook. */
struct load *modules_find(uintptr_t address);

/* The load at `address`, added to the recording if it is new. NULL outside every module.
 * Context: signal. */
struct load *modules_identify(uintptr_t address);

/* The load of a module in the loader's list, or NULL. It does not enter the recording. The caller
 * keeps the list from changing, and promises to call modules_unloaded.
 * Context: signal. */
struct load *modules_identify_listed(const struct link_map *map);

/* The loader has unmapped a watched module. Context: signal. */
void modules_unloaded(struct load *load);

/* Adds the load's module to the recording, with all notes that are not there yet. False if there
 * is no room. Context: signal. */
bool modules_record(const struct load *load);

/* Rises whenever cached facts about addresses become void. Context: hook. */
uint64_t modules_generation(void);

/* The destructors of the module at `address` have run: it may vanish at any time. Its last
 * destructors may still make calls. Context: signal. */
void modules_closing(uintptr_t address);

/* dlclose has returned: forgets the modules that are gone. Context: signal. */
void modules_closed(void);

#endif
