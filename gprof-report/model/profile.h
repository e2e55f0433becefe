/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one model between readers and views: what was measured, with names in place of addresses.
 * A profile is shared code (code.h) plus measurements of its own. Items refer to each other by
 * index, or NONE. Strings belong to the code's pool, and are the user's bytes: each view escapes
 * them. Totals are derived from a profile, in summary.h. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "format.h"
#include "model/code.h"
#include "model/counting.h"
#include "support/error.h"

/* The calling-context tree, shared by all owners. A parent comes before its children. */
struct node {
    uint32_t parent;
    uint32_t location;
};

enum ending { ENDED_EXIT, ENDED_EXEC, ENDED_RUNNING, ENDED_ABRUPTLY };

struct process {
    const char *command; /* the arguments, joined by spaces */
    const char *host;
    uint32_t executable; /* a module */
    int32_t pid;
    int32_t rank; /* or FORMAT_NO_RANK */
    int32_t exit_status;
    enum ending ended;
    uint64_t id, run_id, start_ns;
};

struct thread {
    const char *name;
    uint32_t process;
    int32_t tid; /* below 0 for a sum of finished threads */
    /* Where its trace begins, if earlier events are lost; else 0. An entry before this time stands
     * for a call that was running by then. */
    uint64_t trace_from_ns;
};
#define TRACE_ALL_LOST UINT64_MAX

/* Whose work a sample or a call was. */
struct owner {
    uint32_t process;  /* NONE for the work of all processes together */
    uint32_t thread;   /* NONE for the work of a whole process, such as <unsampled> */
    const char *phase; /* NULL outside every phase */
};

/* One for each (node, owner). <profiler> and <unsampled> are roots of their own. */
struct sample {
    uint32_t node;
    uint32_t owner;
    double amount;  /* in the profile's unit */
    double waiting; /* the part of `amount` spent off the CPU */
    double kernel;  /* the part of `amount` spent in the kernel, if profile_knows_kernel */
    uint64_t signals;
};

/* One for each (site, callee, owner). */
struct call {
    uint32_t site;   /* a location, or NONE for an unknown caller */
    uint32_t callee; /* a function */
    uint32_t owner;
    bool uncounted; /* a filter made the count unknowable */
    uint64_t count;
    uint64_t
        untraced; /* how many of them may be tail calls by some function that the site called */
    uint64_t process_start_ns; /* with `order`, sorts first calls; both 0 if unknown */
    uint32_t order;
};

/* A basic-block count from a gmon.out. */
struct block {
    uint32_t location;
    uint64_t count;
};

/* The addresses that a gmon.out's histogram covers, `high` exclusive. */
struct histogram_shape {
    uint64_t low, high;
    uint32_t bin_count;
};

/* A gmon.out that was read as it is. */
struct gmon_file {
    const char *path;
    uint32_t version;
    uint32_t histograms, arcs, blocks; /* numbers of records */
    struct histogram_shape shape;      /* that all its histograms have; else all zeros */
};

/* Bucket i holds calls of 2^(i / 8) up to 2^((i + 1) / 8) nanoseconds. */
enum { TIMING_BUCKETS_PER_OCTAVE = 8, TIMING_BUCKETS = 48 * TIMING_BUCKETS_PER_OCTAVE };

/* Elapsed seconds of the finished calls of one (caller, callee, owner), from time mode. */
struct timing {
    uint32_t caller, callee; /* functions; the caller may be NONE */
    uint32_t owner;
    uint64_t calls;
    double total;     /* a recursive call inside another on this arc adds nothing */
    double outermost; /* only calls made while the callee was not already running */
    double self, min, max;
    uint64_t buckets[TIMING_BUCKETS];
};

/* An entry or an exit, from trace mode. Those of one thread are in order of time. */
struct event {
    uint64_t time_ns; /* CLOCK_REALTIME */
    uint32_t function;
    uint32_t owner;
    uint32_t depth;
    bool entry;
};

/* Holds nothing but counts, which profile_add_losses sums. */
struct losses {
    uint64_t calls, samples, truncated_stacks, unsampled_threads;
};

/* Beside those of enum format_flag: the file of a recording ends early. */
enum { PROFILE_FLAG_CUT = 1 << 30 };

struct profile {
    const struct code *code;

    enum format_clock clock;
    enum format_mode mode;
    double period;     /* the usual amount of one sample */
    double window;     /* the seconds watched, for --window and --watch; else 0 */
    uint32_t bin_size; /* bytes for each bin of a gmon.out's histogram, else 0 */
    bool estimated;    /* some input had no stacks, or --estimate asked to ignore them */
    uint32_t flags;    /* enum format_flag and PROFILE_FLAG_CUT, of any recording */
    struct losses lost;
    VECTOR(const char *) notes; /* sentences for the header: how far to trust this profile */
    VECTOR(struct omission) omissions;
    VECTOR(struct count_request) count_requests;

    VECTOR(struct node) nodes;
    VECTOR(struct process) processes;
    VECTOR(struct thread) threads;
    VECTOR(struct owner) owners;
    VECTOR(struct sample) samples;
    VECTOR(struct call) calls;
    VECTOR(struct block) blocks;
    VECTOR(struct gmon_file) gmon_files;
    VECTOR(struct timing) timings;
    VECTOR(struct event) events;

    struct profile_index *index; /* behind the functions below */
};

#define NAME_PROFILER "<profiler>"
#define NAME_UNSAMPLED "<unsampled>"
#define NAME_TRUNCATED "<truncated>"
#define NAME_ELIDED "<elided>"
#define NAME_SPONTANEOUS "<spontaneous>" /* an unknown caller */

/* NONE for NONE, which is the site of a call from an unknown caller. */
static inline uint32_t profile_location_function(const struct profile *profile, uint32_t location)
{
    return location == NONE ? NONE : profile->code->locations.items[location].function;
}

static inline uint32_t profile_node_function(const struct profile *profile, uint32_t node)
{
    return profile->code->locations.items[profile->nodes.items[node].location].function;
}

/* NULL for NONE. */
static inline const char *profile_module_name(const struct profile *profile, uint32_t module)
{
    return module == NONE ? NULL : profile->code->modules.items[module].name;
}

/* Where a function is defined, from debug information or else the symbol table; or NULL. */
static inline const char *profile_function_file(const struct profile *profile, uint32_t index)
{
    const struct function *function = &profile->code->functions.items[index];
    return function->source != NONE ? profile->code->sources.items[function->source].path
                                    : function->unit;
}

/* Whether its amounts are seconds, and not events. */
static inline bool profile_is_time(const struct profile *profile)
{
    return profile->clock <= FORMAT_CLOCK_WALL;
}

/* Whether every sample tells its time in the kernel apart. */
static inline bool profile_knows_kernel(const struct profile *profile)
{
    return (profile->flags & FORMAT_FLAG_KERNEL_APART) &&
           !(profile->flags & FORMAT_FLAG_KERNEL_MIXED) && profile->gmon_files.count == 0;
}

/* Whether some of what was recorded never reached us, so that an absence proves nothing. */
static inline bool profile_is_fragment(const struct profile *profile)
{
    return (profile->flags & (PROFILE_FLAG_CUT | FORMAT_FLAG_INCOMPLETE)) != 0;
}

/* Whether nothing was counted, and a build without hooks is the only cause in sight. */
bool profile_lacks_hooks(const struct profile *profile);

void profile_init(struct profile *profile);
/* Starts a profile with the code, header, processes, threads and owners of `from`, and no
 * measurements. Either of the two may be freed first. */
void profile_derive(struct profile *profile, const struct profile *from);
/* The same, with the measurements too. What is added to a copy joins its equal at the next
 * profile_restack. */
void profile_copy(struct profile *profile, const struct profile *from);
void profile_free(struct profile *profile);

/* The profile's code, for a reader to fill or a pass to add a frame or a mark to. Code that other
 * profiles share is copied first, so they never see a change. */
struct code *profile_edit_code(struct profile *profile);
const char *profile_string(struct profile *profile, const char *text); /* the pool's copy */

/* Each returns the index of the equal item, which it adds if it is new. */
uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t location);
uint32_t profile_owner(struct profile *profile, const struct owner *owner);
uint32_t profile_synthetic_root(struct profile *profile, const char *name); /* a node */

uint64_t count_sum(uint64_t left, uint64_t right); /* stops at the largest count */
/* A sum with no calls is empty, whatever else it holds. */
void timing_add(struct timing *sum, const struct timing *timing);
struct location profile_entry_location(const struct profile *profile, uint32_t function);

/* Takes in the period of one more input, and notes it if the rates differ. */
void profile_add_period(struct profile *profile, double period);
void profile_add_losses(struct profile *profile, const struct losses *losses);

/* Each adds to the item with the same key. */
void profile_add_sample(struct profile *profile, const struct sample *sample);
void profile_add_call(struct profile *profile, const struct call *call);
void profile_add_timing(struct profile *profile, const struct timing *timing);
void profile_add_note(struct profile *profile, const char *format, ...) PRINTF_LIKE(2);

/* For a pass that takes the nodes, samples and calls out, and adds them back changed. */
void profile_forget_indexes(struct profile *profile);

/* Tests indexes, order and amounts once, so that views can trust them. */
bool profile_check(const struct profile *profile, struct error *error);
/* For tables that came whole from a file. Also tests what the builder ensures by the way it works.
 */
bool profile_check_untrusted(const struct profile *profile, struct error *error);

const char *clock_name(enum format_clock clock);         /* "cpu", "wall", "cycles"... */
const char *profile_unit(const struct profile *profile); /* "seconds", or the event's name */

#endif
