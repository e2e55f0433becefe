/* SPDX-License-Identifier: MIT */
/* The layout of a recording: the one header that the runtime and the report share.
 *
 * A recording is a header followed by chunks, little-endian. Most chunks are arrays that fill from
 * the front and are never moved or reused, so a recording is whole at every instant. The writer
 * stores the field marked "published" last; an entry in which it is zero does not exist. */
#ifndef ARCPROF_FORMAT_H
#define ARCPROF_FORMAT_H

#include <stdint.h>

#define FORMAT_MAGIC "ARCPROF\n"
#define FORMAT_SUFFIX ".arcprof"
#define FORMAT_DIRECTORY "arcprof.data"
#define FORMAT_USER_DIRECTORY "user-" /* and an id: inside it, for a user that root became */

/* The 12 spare bytes of a gmon.out header: one of these, then the recording's 64-bit id. */
#define FORMAT_GMON_FAMILY "arcF" /* stands for every recording with this family_id */
#define FORMAT_GMON_SINGLE "arcP" /* stands for the one recording with this id */

enum { FORMAT_VERSION = 1, FORMAT_ALIGNMENT = 64, FORMAT_NO_RANK = -1 };

/* A code address that does not depend on where its module was loaded: the module's id in the top
 * 16 bits and the link-time address below. Module 0 is code outside every module. */
typedef uint64_t format_place;
#define FORMAT_PLACE(module, address) ((uint64_t)(module) << 48 | FORMAT_PLACE_ADDRESS(address))
#define FORMAT_PLACE_MODULE(place) ((uint32_t)((place) >> 48))
#define FORMAT_PLACE_ADDRESS(place) ((uint64_t)(place) & ((UINT64_C(1) << 48) - 1))
#define FORMAT_PLACE_UNKNOWN UINT64_C(0)
#define FORMAT_PLACE_PROFILER UINT64_C(1) /* the runtime's own code */

enum format_clock {
    FORMAT_CLOCK_CPU, /* weights are nanoseconds */
    FORMAT_CLOCK_WALL,
    FORMAT_CLOCK_PAGE_FAULTS, /* from here on, weights are events */
    FORMAT_CLOCK_CYCLES,
    FORMAT_CLOCK_INSTRUCTIONS,
    FORMAT_CLOCK_CACHE_MISSES,
    FORMAT_CLOCK_BRANCH_MISSES,
    FORMAT_CLOCK_COUNT
};
#define FORMAT_CLOCK_NAMES                                                                         \
    "cpu", "wall", "page-faults", "cycles", "instructions", "cache-misses", "branch-misses"

enum format_mode { FORMAT_MODE_COUNT, FORMAT_MODE_TIME, FORMAT_MODE_TRACE };
#define FORMAT_MODE_NAMES "count", "time", "trace"

/* An open recording is running while its writer holds flock(LOCK_EX), and ended abruptly
 * otherwise, unless a later image has the same host, pid and start_ticks. */
enum format_state { FORMAT_STATE_OPEN, FORMAT_STATE_EXIT, FORMAT_STATE_EXEC };

enum format_flag {
    FORMAT_FLAG_FORKED = 1 << 0,         /* the image came from fork, not exec */
    FORMAT_FLAG_INCOMPLETE = 1 << 1,     /* chunks stayed in memory: ids may lead nowhere */
    FORMAT_FLAG_PATCHED = 1 << 2,        /* hot calls were rewritten */
    FORMAT_FLAG_PATCH_REFUSED = 1 << 3,  /* the system forbids writable code */
    FORMAT_FLAG_PATCH_DEBUGGER = 1 << 4, /* a debugger was attached, so code was left alone */
    FORMAT_FLAG_CLOCK_FALLBACK = 1 << 5, /* the clock or rate asked for was refused */
    FORMAT_FLAG_HOOKS_BYPASSED = 1 << 6, /* glibc's hooks are ahead of ours */
    FORMAT_FLAG_WAS_PAUSED = 1 << 7,
    FORMAT_FLAG_NO_WRAPPERS = 1 << 8, /* linked with libarcprof.a */
    FORMAT_FLAG_IDLE = 1 << 9, /* it recorded nothing, and shares a file with others that did not */
    FORMAT_FLAG_SIGNAL_TAKEN = 1 << 12,  /* the program took the sample signal, so sampling ended */
    FORMAT_FLAG_VALGRIND = 1 << 13,      /* it ran under Valgrind, and was not sampled */
    FORMAT_FLAG_KERNEL_APART = 1 << 14,  /* time in the kernel is in FORMAT_KERNEL_SAMPLES */
    FORMAT_FLAG_KERNEL_MIXED = 1 << 15,  /* but not all of it, so the share is unknown */
    FORMAT_FLAG_ON_TICK = 1 << 16,       /* a busy thread's samples stayed on the kernel's tick */
    FORMAT_FLAG_BEGAN_ON_TICK = 1 << 17, /* every thread is sampled there at first */
    FORMAT_FLAG_LEFT_TICK = 1 << 18,     /* some thread ran for long enough to get another timer */
    FORMAT_FLAG_CROWDED = 1 << 20,       /* its main thread often had to wait for a core */
    /* OpenMP regions and tasks had too many distinct origins, so some are shortened or missing. */
    FORMAT_FLAG_ORIGINS_SPENT = 1 << 24,
};

enum format_loss {
    FORMAT_LOST_CALLS,
    FORMAT_LOST_SAMPLES,
    FORMAT_LOST_STACKS,  /* samples whose stack does not reach the thread's first frame */
    FORMAT_LOST_TIMERS,  /* threads that could not be sampled */
    FORMAT_LOST_MIDDLES, /* samples under a FORMAT_FRAME_ELIDED */
    FORMAT_LOSS_SLOTS = 8
};

struct format_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size; /* the first chunk's offset */
    uint64_t size;        /* chunks end here: a shorter file was cut, a longer one has a reserve */
    uint64_t id;
    uint64_t run_id;
    uint64_t family_id;    /* id of the image that owns gmon.out, shared by its descendants; or 0 */
    uint64_t run_start_ns; /* CLOCK_REALTIME; the ranks of one MPI run differ in it */
    uint64_t start_ns;     /* CLOCK_REALTIME */
    uint64_t end_ns;       /* CLOCK_REALTIME; 0 while the state is open */
    uint64_t start_ticks;  /* the kernel's start time of the process, which exec keeps; or 0 */
    uint64_t cpu_start_ns; /* the process's CPU clock, which exec keeps and fork resets */
    uint64_t cpu_end_ns;   /* 0 while the state is open */
    uint64_t cpu_paused_ns;
    uint64_t period;           /* the usual weight of one sample */
    uint64_t ticks_per_second; /* of the counter behind timings and traces; else 0 */
    uint64_t lost[FORMAT_LOSS_SLOTS];
    int32_t pid;
    int32_t parent_pid;
    int32_t rank;
    int32_t exit_status;
    uint32_t state;         /* enum format_state */
    uint32_t flags;         /* enum format_flag */
    uint32_t clock;         /* enum format_clock */
    uint32_t mode;          /* enum format_mode */
    uint32_t machine;       /* ELF e_machine */
    uint32_t pid_namespace; /* on overlayfs, the inode of /proc/self/ns/pid; or 0 */
    uint32_t reserved[8];
};

enum format_kind {
    FORMAT_UNPUBLISHED, /* skipped by its size */
    FORMAT_PROCESS,     /* NUL-ended: host, executable, directory, then id_or_count arguments */
    FORMAT_MODULE,      /* one struct format_module and its NUL-ended absolute path */
    FORMAT_PHASE,       /* a NUL-ended name; phase 0 has no name and no chunk */
    FORMAT_LEDGERS,     /* struct format_ledger[] */
    FORMAT_ARCS,        /* struct format_arc[] */
    FORMAT_FRAMES,      /* struct format_frame[] */
    FORMAT_SAMPLES,     /* struct format_sample[] */
    FORMAT_WAITS,       /* struct format_sample[]: wall time spent off the CPU */
    FORMAT_TIMINGS,     /* see format_timed.h */
    FORMAT_TRACE,       /* see format_timed.h */
    /* struct format_sample[]: `place` is the start of a function, and `weight` the part of the
     * ledger's samples under the FORMAT_FRAME_ELIDED `parent` whose stacks had that function. */
    FORMAT_ELIDED_SAMPLES,
    FORMAT_ELIDED_WAITS,   /* the same for FORMAT_WAITS */
    FORMAT_KERNEL_SAMPLES, /* struct format_sample[]: CPU time in the kernel, by its user stack */
    FORMAT_ELIDED_KERNEL_SAMPLES, /* as FORMAT_ELIDED_SAMPLES, for those */
    FORMAT_COUNTED,               /* these three: see format_counted.h */
    FORMAT_BINDINGS,
    FORMAT_COUNT_REQUEST,
};

enum { FORMAT_CHUNK_REQUIRED = 1 }; /* a reader that does not know the kind must refuse the file */

/* Chunks start at multiples of FORMAT_ALIGNMENT, and come in no particular order. Where a chunk
 * would start and `size` is zero, the next FORMAT_ALIGNMENT bytes are unused. */
struct format_chunk {
    uint32_t size;  /* with this header; a multiple of FORMAT_ALIGNMENT; stored first */
    uint32_t check; /* FORMAT_CHUNK_CHECK(size); one 64-bit store writes both */
    uint32_t kind;  /* enum format_kind; published */
    uint32_t flags;
    uint32_t id_or_count; /* a module's or phase's id; the id of the first ledger or frame */
    uint32_t reserved[3];
};
#define FORMAT_CHUNK_CHECK(size) ((uint32_t)(size) ^ UINT32_C(0xa2c9f0f5))

enum format_module_flag {
    FORMAT_MODULE_EXECUTABLE = 1 << 0,
    FORMAT_MODULE_VDSO = 1 << 1, /* has no file */
};
enum { FORMAT_BUILD_ID_MAX = 40 };

struct format_module {
    uint64_t
        file_size; /* with mtime_ns and checksum, the identity of a module that has no build id */
    uint64_t mtime_ns;
    uint64_t load_bias; /* of its first load; for information */
    uint32_t flags;     /* enum format_module_flag */
    uint32_t build_id_size;
    union {
        uint8_t build_id[FORMAT_BUILD_ID_MAX];
        uint64_t checksum; /* where there is no build id; 0 if unknown */
    };
};

/* A checksum covers this much of a file's start, and then as much of its end. */
enum { FORMAT_CHECKED_SIZE = 32 * 1024 };
#define FORMAT_CHECKSUM_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. */
static inline uint64_t format_checksum(uint64_t checksum, const uint8_t *bytes, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++)
        checksum = (checksum ^ bytes[i]) * UINT64_C(0x100000001b3);
    return checksum;
}

enum { FORMAT_NAME_SIZE = 16, FORMAT_THREADS_KEPT_APART = 256 };

/* What one thread did in one phase. Ids start at 1. Past FORMAT_THREADS_KEPT_APART finished
 * threads, a thread's amounts are moved to the ledgers of a sum, and its own get a new `tid`. */
struct format_ledger {
    uint32_t thread; /* id of the thread's first ledger, which has its latest name; published */
    uint32_t phase;
    int32_t tid;     /* 0 in a sum, unless that is of one thread and has its very name */
    uint32_t summed; /* not 0 in a sum, whose first ledger has its number of threads here */
    char name[FORMAT_NAME_SIZE]; /* NUL-padded */
};

enum format_arc_kind {
    FORMAT_ARC_MCOUNT,  /* -pg or --count: a return address, and an address inside the callee */
    FORMAT_ARC_ENTER,   /* -finstrument-functions: a return address, and the callee's address */
    FORMAT_ARC_INLINED, /* the same with either end inlined: the addresses of both functions */
    FORMAT_ARC_LIBRARY, /* a return address, and the slot of the GOT that the call went through */
};
#define FORMAT_ARC_TAG(order, kind) ((uint32_t)(order) << 2 | (kind))
#define FORMAT_ARC_KIND(tag) ((tag)&3U)
#define FORMAT_ARC_ORDER(tag) ((tag) >> 2)

/* Entries may repeat, and add up. */
struct format_arc {
    uint64_t count;
    format_place caller;
    format_place callee;
    uint32_t tag;    /* the kind, and a number that rises with each first call in the process */
    uint32_t ledger; /* published */
};

enum format_frame_flag {
    FORMAT_FRAME_PRESENT = 1 << 0,
    FORMAT_FRAME_INTERRUPTED = 1 << 1, /* under a signal frame: a pc, not a return address */
    FORMAT_FRAME_SIGNAL = 1 << 2,      /* the trampoline that a signal handler returns to */
    FORMAT_FRAME_CUT = 1 << 3,         /* no place: a root that stands for missing outer frames */
    FORMAT_FRAME_ELIDED = 1 << 4, /* stands for elided frames, then for its place if it has one */
    /* The start of an OpenMP body. The frames outside it are those that started its region or made
     * its task, in any thread, and end with the start of the OpenMP function that they called. */
    FORMAT_FRAME_OPENMP_BODY = 1 << 8,
};

/* A caller in the calling-context tree. Ids start at 1, and a parent's is below its child's. */
struct format_frame {
    format_place place; /* a return address */
    uint32_t parent;    /* 0 for the outermost */
    uint32_t flags;     /* enum format_frame_flag; published */
};

/* A leaf of that tree. Entries may repeat, and add up. */
struct format_sample {
    uint64_t weight;
    uint64_t signals;
    format_place place; /* the interrupted pc */
    uint32_t parent;    /* a frame's id, or 0 */
    uint32_t ledger;    /* published */
};

_Static_assert(sizeof(struct format_header) == 256, "the layout is a promise");
_Static_assert(sizeof(struct format_chunk) == 32, "the layout is a promise");
_Static_assert(sizeof(struct format_module) == 72, "the layout is a promise");
_Static_assert(sizeof(struct format_ledger) == 32, "the layout is a promise");
_Static_assert(sizeof(struct format_arc) == 32, "the layout is a promise");
_Static_assert(sizeof(struct format_frame) == 16, "the layout is a promise");
_Static_assert(sizeof(struct format_sample) == 32, "the layout is a promise");

#endif
