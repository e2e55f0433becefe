/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files of the builder share. */
#ifndef BUILDER_STATE_H
#define BUILDER_STATE_H

#include "builder/builder.h"
#include "builder/naming_options.h"
#include "support/index_map.h"
#include "symbols/origins.h"
#include "symbols/source_names.h"

/* What a symbol has become in the profile; NONE until it is needed. */
struct symbol_use {
    uint32_t function;
    uint32_t place; /* the one for all its addresses, where those are not wanted */
};

/* One build of a module. */
struct build {
    struct binary binary;
    struct origins origins;
    struct source_names source_names;
    VECTOR(struct symbol_use) uses; /* by symbol; grows on demand */
    uint32_t module;
    char *key; /* from identity_key; NULL for the build of a gmon.out */
    bool has_calls;
    bool has_enter_hook;
    bool patched;          /* by --count, in any recording */
    uint32_t counting_now; /* enum module_flag, in the recording in hand; 0 if it is not there */
    VECTOR(struct format_left_alone) left_alone; /* in any recording */
    VECTOR(uint64_t) loaded_slots;               /* the addresses with FORMAT_REASON_LOADED_SLOT */
    struct map left_alone_index;                 /* of both, by address */
    struct map entered; /* the functions whose calls -finstrument-functions counted */
    VECTOR(uint32_t) parallel_bodies;
    bool parallel_bodies_listed;
    struct profile
        *held_calls; /* those from -pg, where -finstrument-functions may count them too */
};

/* A symbol of a build. */
struct symbol_id {
    uint32_t build, symbol;
};

/* A distinct address, with all that it stands for. */
struct place {
    struct symbol_id code; /* the build is NONE for a synthetic frame */
    uint32_t function;
    uint32_t call; /* for a return address, the branch before it; or NONE */
    uint32_t location;
    bool profiler;
    bool parallel_body; /* it lies in the body of an OpenMP region */
    bool begins_body;   /* it stands for an OpenMP body as a whole, under its recorded origin */
};

/* The body of an OpenMP parallel region, in one calling context. */
struct region {
    uint32_t owner; /* the node of the function that holds it; a root in a worker's stack */
    uint32_t body;  /* a function */
    double amount;  /* sampled inside it since the process began */
};

struct worker_sample {
    struct sample sample;
    uint32_t region;
};

/* A stack as the readers know it. Its innermost frame gets a node only once that is needed, since
 * it vanishes if the next frame turns out to carry on with the same call. */
struct frame {
    uint32_t outer; /* the node that it sits on */
    uint32_t place;
    uint32_t node; /* NONE until it is needed */
};

/* The jumps that led from a call to the function entered. */
struct tail_chain {
    uint32_t first, count; /* places, in builder.chain_places, outermost first */
};

/* The only jump that led from a call's other callees to one function, as the arcs show. */
struct proven_jump {
    struct symbol_id piece;
    uint64_t address;
    uint32_t chain; /* the one that ends with it; NONE until a stack needs it */
};

/* A name by which the program called a library function. */
struct called_name {
    uint32_t function;
    const char *name;
    bool shown; /* the function has that name already */
};

struct builder {
    struct profile *profile;
    struct code *code; /* the profile's */
    const struct naming_options *options;
    struct read_options read;
    struct search search;
    VECTOR(struct build *) builds;
    VECTOR(struct place) places;
    VECTOR(struct frame) frames;
    VECTOR(struct tail_chain) chains;
    VECTOR(uint32_t) chain_places;
    VECTOR(struct region) regions;
    VECTOR(struct worker_sample) worker_samples; /* held until the end of their process */
    string_list names;
    struct map name_index, build_index, place_index, region_index;
    struct map body_starts;   /* from the place of a body's start to its copy with begins_body */
    struct map frame_regions; /* for a frame inside OpenMP regions, the outermost of them */
    struct index_map frame_index, chain_index;
    VECTOR(struct proven_jump) proven_jumps; /* of the recording in hand */
    struct map proven_index;                 /* by the call's place and the function entered */
    VECTOR(struct called_name) called_names;
    struct map called_name_index;
};

#define NAME_SIGNAL "<signal>"
#define NAME_UNKNOWN "<unknown>"

static inline struct build *build_of(const struct builder *builder, uint32_t build)
{
    return builder->builds.items[build];
}

static inline struct binary *binary_of(const struct builder *builder, uint32_t build)
{
    return &build_of(builder, build)->binary;
}

static inline const struct symbol *symbol_of(const struct builder *builder, struct symbol_id code)
{
    return binary_symbol(binary_of(builder, code.build), code.symbol);
}

static inline bool same_code(struct symbol_id left, struct symbol_id right)
{
    return left.build == right.build && left.symbol == right.symbol;
}

static inline struct origin code_origin(const struct builder *builder, struct symbol_id code)
{
    struct build *build = build_of(builder, code.build);
    return origin_of(&build->origins, &build->binary, code.symbol);
}

/* builds.c */
void build_free(struct build *build);
/* The build that a call from `user` to the import reaches, `likely` being tried first; or NONE. */
uint32_t build_exporting(const struct builder *builder, const char *name, uint32_t likely,
                         uint32_t user);

/* functions.c */
struct symbol_use *symbol_use(const struct builder *builder, struct symbol_id code);
uint32_t function_of(struct builder *builder, struct symbol_id code);
/* The function that `name` means inside `user`, which may have no symbol of its own. */
uint32_t function_named(struct builder *builder, struct symbol_id user, const char *name,
                        const char *unit);
/* The row for a function that is inlined in `host`. `name` is the one to look its symbol up by. */
uint32_t function_inlined(struct builder *builder, struct symbol_id host,
                          const struct source_frame *frame, const char *name);
/* Demangled once, for names that come up at many addresses. */
const char *remembered_name(struct builder *builder, const char *symbol);
uint32_t source_of_path(struct builder *builder, const char *path); /* NONE for NULL */
bool calls_hook(struct binary *binary, uint32_t symbol);            /* mcount or its kin */
void functions_add_unused(struct builder *builder, uint32_t build);
void functions_mark_inlined(struct builder *builder, uint32_t build);

/* places.c: the first four return a place. */
uint32_t place_in(struct builder *builder, struct symbol_id code, uint64_t address);
uint32_t place_at(struct builder *builder, struct code_address at);
uint32_t place_before(struct builder *builder, struct code_address return_address);
uint32_t place_synthetic(struct builder *builder, const char *name);
bool is_hook_call(const struct binary *binary, const struct branch *branch); /* mcount or its kin */
/* The location of a function as a whole. */
uint32_t function_location(struct builder *builder, uint32_t function);
void places_give_bodies_rows(struct builder *builder);

/* tail_calls.c: `caller` is a place. The chain is empty unless exactly one exists. */
struct tail_chain tail_chain_find(struct builder *builder, uint32_t caller,
                                  struct symbol_id entered);

/* clones.c */
bool calls_directly(const struct builder *builder, const struct place *caller,
                    struct symbol_id callee);
/* Whether `callee` only carries on with the call that `caller` is in. */
bool continues_call(const struct builder *builder, const struct place *caller,
                    struct symbol_id callee);
/* Whether entering this piece only resumes or destroys a coroutine that was called before. */
bool is_resumption(const struct builder *builder, struct symbol_id piece);
/* Whether this is the remainder of a split function, and the head jumps to it. */
bool is_jumped_to_by_head(const struct builder *builder, struct symbol_id remainder);
/* Sets calls_remainder in the caller's location, where it applies. */
void mark_call_of_remainder(struct builder *builder, const struct place *caller,
                            struct symbol_id callee);

/* openmp.c */
bool is_parallel_body(const struct symbol *symbol);
bool is_openmp_runtime(const struct builder *builder, uint32_t function);
bool is_system_code(const struct builder *builder, uint32_t function); /* libc and below */
const uint32_t *parallel_bodies(struct builder *builder, uint32_t build, uint32_t *count);
/* Where the OpenMP runtime calls the body of a region, the function that holds it; else NONE. */
uint32_t parallel_owner(struct builder *builder, const struct place *caller, struct symbol_id body);
/* The node for a body that was found under the runtime's frames at `node`. */
uint32_t parallel_parent(struct builder *builder, uint32_t node, uint32_t owner);
/* The place for a FRAME_OPENMP_BODY. */
uint32_t parallel_body_start(struct builder *builder, struct code_address at);
/* The node for a body whose recorded origin ends at `node`. */
uint32_t parallel_recorded_parent(struct builder *builder, uint32_t node, struct symbol_id body);
/* Notes it if this is the OpenMP runtime's call of a body, which then has no recorded origin. */
void parallel_note_missing_origin(struct builder *builder, const struct place *caller,
                                  const struct place *callee);
uint32_t parallel_region(struct builder *builder, uint32_t owner_node, uint32_t body);
void parallel_add_sample(struct builder *builder, uint32_t region, const struct sample *sample);

/* openmp_waits.c */
/* The place that stands for a function of the OpenMP runtime that has jumped on. */
uint32_t openmp_place_of_jump(struct builder *builder, struct symbol_id function);
/* Where the stack that ends in `leaf` is a wait, one that says so; else `leaf`. */
uint32_t openmp_wait_node(struct builder *builder, uint32_t leaf);

/* counting.c */
void counting_mark_functions(struct builder *builder, uint32_t build);

/* called_names.c */
void called_names_add(struct builder *builder, uint32_t function, const char *symbol);
void called_names_apply(struct builder *builder);

/* calls.c */
struct symbol_id entered_code(struct builder *builder, struct code_address at);
/* The place of the call before a return address; NONE if no known code made it. */
uint32_t calls_site(struct builder *builder, struct code_address return_address);
/* The place of the last jump by which the call at `site` led to the callee; else `site`. */
uint32_t calls_follow_jumps(struct builder *builder, uint32_t site, struct symbol_id callee,
                            bool *jumped);
/* Counts calls that were made at a place, which may be NONE, by a jump or a call. */
void calls_add_from(struct builder *builder, uint32_t place, bool jumped, struct symbol_id callee,
                    enum call_kind kind, const struct call *call);
void calls_release_held(struct builder *builder, uint32_t build);
void calls_add_static(struct builder *builder, uint32_t build);

#endif
