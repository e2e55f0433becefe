/* SPDX-License-Identifier: MIT */
/* The chunks that say which calls were counted by patching code, and which could not be. All are
 * optional to a reader. */
#ifndef ARCPROF_FORMAT_COUNTED_H
#define ARCPROF_FORMAT_COUNTED_H

#include "format.h"

/* Why a module, or one function, was left alone. */
enum format_reason {
    FORMAT_REASON_NONE,

    /* For a module. */
    FORMAT_REASON_NO_PATCH, /* ARCPROF_PATCH=0 */
    FORMAT_REASON_DEBUGGER,
    FORMAT_REASON_VALGRIND,
    FORMAT_REASON_REFUSED, /* the system forbids changing code */
    FORMAT_REASON_NO_MEMORY,
    FORMAT_REASON_PROCESSOR,    /* --count is for x86-64 */
    FORMAT_REASON_RUNNING,      /* its code had begun to run */
    FORMAT_REASON_SYSTEM,       /* the loader, or a library that the runtime itself needs */
    FORMAT_REASON_NO_TABLES,    /* it has no index of unwind entries */
    FORMAT_REASON_OWN_CODE,     /* it changes or inspects its code, or its return addresses */
    FORMAT_REASON_STRANGE_PLT,  /* a retpoline PLT, or one that we do not know */
    FORMAT_REASON_INSTRUMENTED, /* -finstrument-functions counts it already */
    FORMAT_REASON_NAMESPACE,    /* dlmopen loaded it */
    FORMAT_REASON_ARCHIVE,      /* --count needs libarcprof.so, and the program has libarcprof.a */

    /* For a function. */
    FORMAT_REASON_NO_ROOM = 64, /* too short for a jump, or a branch leads into its first bytes */
    FORMAT_REASON_UNMOVABLE,    /* its first instructions would not work at another address */
    FORMAT_REASON_LOOP,         /* a loop back to its entry could not be led past the count */
    FORMAT_REASON_NOT_DECODED,  /* it holds data, or jumps that could lead anywhere */
    FORMAT_REASON_NOT_CALLED,   /* it is entered in some other way than by a call */
    FORMAT_REASON_PART,         /* a part of another function, such as a .cold one */
    FORMAT_REASON_PERHAPS_PART, /* either that, or a function that is only ever tail-called */

    /* For one instruction. It loads a slot of the GOT, and calls through that value are missed. */
    FORMAT_REASON_LOADED_SLOT = 96,
};

enum format_counted_flag {
    FORMAT_COUNTED_FUNCTIONS = 1 << 0, /* --count chose it */
    FORMAT_COUNTED_LIBRARY_CALLS = 1 << 1,
    FORMAT_COUNTED_HAS_HOOKS = 1 << 2, /* some of it was built with -pg */
};

/* A FORMAT_COUNTED chunk is one of these, for a load of the module `id_or_count`, and then
 * `left_alone` times struct format_left_alone. A module that was loaded again may have several.
 * Code with no unwind entry is in no list, and is not counted. */
struct format_counted {
    uint32_t flags; /* enum format_counted_flag: what was to be counted */
    /* enum format_reason: why none of it was, or FORMAT_REASON_NONE */
    uint32_t functions_reason, library_calls_reason;
    uint32_t functions; /* how many were patched */
    uint32_t left_alone;
    uint32_t slots_left_alone; /* library functions of which some calls by name are missed */
    uint64_t items;            /* bit N is set if item N of the request chose the module */
};

struct format_left_alone {
    uint64_t address; /* at link time */
    uint32_t size;
    uint32_t reason; /* enum format_reason */
};

/* FORMAT_BINDINGS is an array of these: where a FORMAT_ARC_LIBRARY arc's slot led. A slot has none
 * if the process ended before the runtime saw it bound. */
struct format_binding {
    format_place slot;
    format_place target; /* published */
};

/* A FORMAT_COUNT_REQUEST chunk is the NUL-ended value of ARCPROF_COUNT: items with commas between
 * them, none empty and with no blanks around it. An item chose nothing if its bit is set in no
 * FORMAT_COUNTED chunk of the run. Items past the last bit work, but leave no mark. */
enum { FORMAT_MARKED_ITEMS = 64 };

_Static_assert(sizeof(struct format_counted) == 32, "the layout is a promise");
_Static_assert(sizeof(struct format_left_alone) == 16, "the layout is a promise");
_Static_assert(sizeof(struct format_binding) == 16, "the layout is a promise");

#endif
