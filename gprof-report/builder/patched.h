/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files that settle the arcs of patched code share. */
#ifndef BUILDER_PATCHED_H
#define BUILDER_PATCHED_H

#include "builder/state.h"

/* A slot of the GOT that calls went through. */
struct slot {
    struct code_address at;
    const char *name;      /* the function that its relocation asks for, or NULL */
    struct symbol_id code; /* where it led; the build is NONE if that is unknown */
    uint32_t function;     /* NONE until it is needed */
    bool bound;            /* the recording has a binding for it */
    bool repeats;          /* the calls through it were counted again where they arrived */
};

/* The slots of one recording. All zeros is an empty set. */
struct slots {
    VECTOR(struct slot) all;
    struct map by_address, by_name;
    struct map self_counted; /* the symbols that have arcs of their own in this recording */
    bool in_step;            /* as in struct recorded_calls */
};

/* An arc, with its callee looked up. */
struct arrival {
    struct recorded_call arc;
    struct symbol_id code; /* the build is NONE if the callee is unknown */
    uint32_t slot;         /* NONE unless it is a library call */
};

/* The resolver of an IFUNC stays uncounted. The loader may have run it before it was patched, and
 * its calls would pass for those of the function whose name it has. */
static inline bool is_resolver(const struct symbol *symbol)
{
    return (symbol->flags & SYMBOL_IFUNC) != 0;
}

/* counting.c */
/* Whether --count patched the symbol's entry in the recording in hand. */
bool is_patched_now(struct builder *builder, struct symbol_id code);
/* Joins the nameless cold parts that a function jumps to with that function. */
void counting_adopt_parts(struct builder *builder, struct symbol_id function);

/* slots.c: give all self-counted symbols first, then all bindings. */
void slots_bind(struct builder *builder, struct slots *slots, const struct binding *binding);
uint32_t slots_find(struct builder *builder, struct slots *slots, struct code_address at);
/* Counts a call through the slot, made at a place that may be NONE. */
void slot_add_call(struct builder *builder, struct slot *slot, uint32_t place,
                   const struct call *call);
void slots_free(struct slots *slots);

/* sites.c: adds arcs that have one return address. Equal ones must have been summed. */
void site_add_calls(struct builder *builder, struct slots *slots, const struct arrival *arrivals,
                    uint32_t count);

#endif
