/* SPDX-License-Identifier: MIT */
/* A chained hash table of rules in a fixed block of memory. Context: signal. */
#include "unwind/cache.h"

#include "unwind/lookup.h"

/* Its rule follows it. */
struct __attribute__((may_alias)) record {
    uintptr_t pc;
    uint16_t next; /* as in a bucket */
    bool interrupted;
};

enum { RECORD_WORDS_MAX = (sizeof(struct record) + RULE_SIZE_MAX) / sizeof(uint64_t) };

static struct rule *rule_of(struct record *record)
{
    return (struct rule *)(record + 1);
}

void rule_cache_clear(struct rule_cache *cache)
{
    if (cache->used == 0)
        return;
    cache->used = 0;
    volatile uint16_t *buckets = cache->buckets; /* keeps the compiler from calling memset */
    for (size_t i = 0; i < 1 << RULE_CACHE_BUCKET_BITS; i++)
        buckets[i] = 0;
}

static const struct rule *add_rule(struct rule_cache *cache, uint16_t *bucket,
                                   struct memory *tables, uintptr_t pc, bool interrupted)
{
    if (cache->used > RULE_CACHE_WORDS - RECORD_WORDS_MAX)
        rule_cache_clear(cache);
    struct record *record = (struct record *)&cache->words[cache->used];
    struct rule *rule = rule_of(record);
    if (lookup_rule(tables, pc, interrupted, rule)) {
        record->pc = pc;
        record->interrupted = interrupted;
        record->next = *bucket;
        *bucket = (uint16_t)(cache->used + 1);
        cache->used += (sizeof *record + rule_size(rule)) / sizeof(uint64_t);
    }
    return rule;
}

const struct rule *rule_cache_get(struct rule_cache *cache, struct memory *tables, uintptr_t pc,
                                  bool interrupted)
{
    uint16_t *bucket =
        &cache->buckets[pc * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RULE_CACHE_BUCKET_BITS)];
    for (unsigned link = *bucket; link != 0;) {
        struct record *record = (struct record *)&cache->words[link - 1];
        if (record->pc == pc && record->interrupted == interrupted)
            return rule_of(record);
        link = record->next;
    }
    return add_rule(cache, bucket, tables, pc, interrupted);
}
