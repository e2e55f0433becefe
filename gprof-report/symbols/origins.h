/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which function of the source each symbol came from: clones go together, namesakes stay apart. */
#ifndef SYMBOLS_ORIGINS_H
#define SYMBOLS_ORIGINS_H

#include "symbols/binary.h"

struct origin {
    uint32_t leader;  /* the symbol that stands for the function: its original, where that exists */
    uint32_t hot;     /* the symbol that a cold piece was split from; for any other, itself */
    uint32_t cold;    /* the next in the list of the hot symbol's cold pieces, or NONE */
    bool remainder;   /* the remainder of a split function, or a cold piece of that */
    bool resumed;     /* a piece in which a coroutine carries on: entering it is no new call */
    const char *unit; /* differs between functions of one name; may be NULL */
};

/* All zeros, to begin with. */
struct origins {
    struct origin *items; /* parallel to the named symbols; the leader is NONE until it is asked */
    uint32_t *next;       /* the next symbol in the same list of `families` */
    struct map families;  /* lists of symbols, by a hash of their stem */
    VECTOR(struct origin) unnamed; /* parallel to the other symbols; grows on demand */
};

struct origin origin_of(struct origins *origins, struct binary *binary, uint32_t symbol);

/* Makes a symbol that has no name a cold piece of `hot`, unless it belongs to another. */
void origin_adopt(struct origins *origins, struct binary *binary, uint32_t piece, uint32_t hot);

/* A symbol of the function that `name` means in the code of the symbol `user`; or NONE. */
uint32_t origin_named(struct origins *origins, struct binary *binary, const char *name,
                      uint32_t user);

/* The same for a function that is inlined in `user`: its own code, if it has any besides. */
uint32_t origin_of_inlined(struct origins *origins, struct binary *binary,
                           const struct source_function *function, const char *name, uint32_t user);

void origins_free(struct origins *origins);

#endif
