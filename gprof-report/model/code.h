/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a profile knows of the program's code: modules, functions and lines. It is the larger half
 * of a profile, so the profiles of a thread, a rank or a filter share it with the whole. Shared
 * code never changes. Items refer to each other by index, or NONE. */
#ifndef MODEL_CODE_H
#define MODEL_CODE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/assembly.h"
#include "support/map.h"
#include "support/vector.h"

/* One module holds the generated code of all processes, so that it adds up and compares by name. */
#define MODULE_GENERATED "generated"

/* What patching counted in a module. Each load of it adds its flags, so a module with both flags
 * of a pair was counted in only some of the processes that ran it. */
enum module_flag {
    MODULE_COUNTS_FUNCTIONS = 1 << 0, /* --count patched it */
    MODULE_MISSES_FUNCTIONS = 1 << 1,
    MODULE_COUNTS_LIBRARY_CALLS = 1 << 2, /* its calls into other modules, by name */
    MODULE_MISSES_LIBRARY_CALLS = 1 << 3,
};

struct module {
    const char *path;
    const char *name;     /* the base name */
    const char *build_id; /* in hex, or NULL */
    const char *file;     /* where this report found the file that ran, or NULL; never saved */
    uint16_t machine;     /* ELF e_machine */
    uint8_t pointer_size;
    bool big_endian;
    bool executable;
    bool stripped;     /* no full symbol table was found */
    bool unavailable;  /* missing or rebuilt: the file at `path` is not the one that ran */
    bool mixed_builds; /* several builds were summed, so addresses mean nothing */
    int64_t mtime;
    uint32_t counting;          /* enum module_flag */
    uint32_t patched_functions; /* by --count, in one load */
};

struct source {
    const char *path;
    const char *text; /* NULL where it was not read */
    size_t text_size;
};

enum function_flag {
    FUNCTION_COUNTED = 1 << 0, /* all its calls were counted, so zero is an answer */
    FUNCTION_LOCAL = 1 << 1,
    FUNCTION_UNNAMED = 1 << 2,      /* named module+0xOFFSET */
    FUNCTION_SYNTHETIC = 1 << 3,    /* <profiler>, <unsampled>, <truncated>: no module, no code */
    FUNCTION_INLINE_ROW = 1 << 4,   /* seen only as an inlined body */
    FUNCTION_ALSO_INLINED = 1 << 5, /* has inlined copies, whose calls -pg cannot count */
    FUNCTION_FOCUSED = 1 << 6,      /* named by --focus */
    FUNCTION_PART = 1 << 7,    /* synthetic: the root of a thread, process or phase shown apart */
    FUNCTION_ENTERED = 1 << 8, /* -finstrument-functions counted it */
    /* Only the calls from modules with MODULE_COUNTS_LIBRARY_CALLS were counted, as for malloc. In
     * a sum this outweighs FUNCTION_COUNTED. */
    FUNCTION_PARTLY_COUNTED = 1 << 9,
    FUNCTION_PATCHED = 1 << 10,      /* --count counted it: it has no hook of its own */
    FUNCTION_FORTRAN = 1 << 12,      /* its names mean the same in upper and lower case */
    FUNCTION_FURTHER_LINE = 1 << 13, /* a row of -l, other than its function's first */
    /* Its source name lists the names by which it was called, as in memcpy/memmove. */
    FUNCTION_NAMED_AS_CALLED = 1 << 14,
    FUNCTION_MISSES_LIBRARY_CALLS = 1 << 15, /* some that it makes could not be counted */
};

/* Identified by module, unit and symbol. */
struct function {
    const char *name;   /* demangled, with no module or clone suffix */
    const char *symbol; /* as the linker knows it */
    /* What its author wrote, such as heat for MAIN__. NULL where that is `name`. */
    const char *source_name;
    const char *unit; /* the source file that tells a local function from its namesakes, or NULL */
    uint32_t module;
    uint32_t source;        /* where it is defined */
    uint32_t line;          /* 0 if unknown */
    uint32_t flags;         /* enum function_flag */
    uint32_t left_alone;    /* enum format_reason: why --count did not patch it, or 0 */
    uint64_t address, size; /* at link time */
};

/* A place in a function. For a caller it lies inside the call instruction. */
struct location {
    uint32_t function;
    uint32_t source;
    uint32_t line;    /* 0 if unknown */
    uint32_t inlined; /* the innermost inlined body here; source and line lie in that one */
    uint64_t address; /* at link time; 0 for the function as a whole */
    /* The innermost inlined body is the head of a split function, and the call here enters its
     * remainder. The two are one frame. */
    bool calls_remainder;
};

/* One level of inlining, and the call that it replaced. */
struct inlined_body {
    const char *name;
    uint32_t call_source, call_line;
    uint32_t outer;    /* the body that holds that call, or NONE for the function itself */
    uint32_t function; /* the row to show it in, or NONE for that of its holder */
};

struct code {
    VECTOR(struct module) modules;
    VECTOR(struct source) sources;
    VECTOR(struct function) functions;
    VECTOR(struct inlined_body) inlined_bodies;
    VECTOR(struct location) locations;
    struct assembly assembly;

    struct string_pool *strings; /* holds every string of the profiles that use this code */
    struct code_index *index;    /* finds the equal of an item that is being added */
    struct code *original;       /* for a copy: the code that owns the pool */
    uint32_t users;
};

struct code *code_create(void);
struct code *code_share(const struct code *code); /* adds a user */
struct code *code_copy(const struct code *code);  /* with the same indexes and string addresses */
void code_release(const struct code *code);       /* frees it after its last user */

/* Each returns the index of the equal item, which it adds if it is new. Strings are copied. */
uint32_t code_add_module(struct code *code, const struct module *module);
uint32_t code_add_source(struct code *code, const char *path);
uint32_t code_add_function(struct code *code, const struct function *function);
uint32_t code_add_inlined_body(struct code *code, const struct inlined_body *body);
uint32_t code_add_location(struct code *code, const struct location *location);
/* Adds to the names by which the function was called. */
void code_name_as_called(struct code *code, uint32_t function, const char *names);
/* For a pass that takes the locations and inlined bodies out, and adds others. */
void code_forget_locations(struct code *code);

static inline const char *function_source_name(const struct function *function)
{
    return function->source_name != NULL ? function->source_name : function->name;
}

bool function_was_called_as(const struct function *function, const char *name);

/* Whether some of its calls are known to have been missed, though others may have been counted. */
bool code_misses_callers(const struct code *code, uint32_t function);
/* Whether all calls from `caller`, which may be NONE, to such a function were counted. */
bool code_counts_library_call(const struct code *code, uint32_t caller, uint32_t callee);
/* Whether it has no count, though --count counted other functions of its module. */
bool code_left_alone(const struct code *code, uint32_t function);

static inline bool module_counts_functions(const struct module *module)
{
    return (module->counting & (MODULE_COUNTS_FUNCTIONS | MODULE_MISSES_FUNCTIONS)) ==
           MODULE_COUNTS_FUNCTIONS;
}

static inline bool module_counts_library_calls(const struct module *module)
{
    return (module->counting & (MODULE_COUNTS_LIBRARY_CALLS | MODULE_MISSES_LIBRARY_CALLS)) ==
           MODULE_COUNTS_LIBRARY_CALLS;
}

bool function_is_stub(const struct function *function); /* in a PLT */

#endif
