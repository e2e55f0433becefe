/* SPDX-License-Identifier: MIT */
/* One thread's rules, by address. Context: signal. */
#ifndef ARCPROF_UNWIND_CACHE_H
#define ARCPROF_UNWIND_CACHE_H

#include <stdbool.h>
#include <stdint.h>

enum { RULE_CACHE_BUCKET_BITS = 11, RULE_CACHE_WORDS = 1 << 14 };

/* Rules differ in size and are packed from the front, so a thread that meets few of them touches
 * few pages. A full cache starts again. All zeros is an empty one. */
struct rule_cache {
    uint32_t used;                                 /* words */
    uint16_t buckets[1 << RULE_CACHE_BUCKET_BITS]; /* 0, or 1 + the first word of a record */
    uint64_t words[RULE_CACHE_WORDS];
};

struct memory;
struct rule;

void rule_cache_clear(struct rule_cache *cache);

/* Looks the rule up if need be. It is valid until the next call. */
const struct rule *rule_cache_get(struct rule_cache *cache, struct memory *tables, uintptr_t pc,
                                  bool interrupted);

#endif
