/* SPDX-License-Identifier: MIT */
/* Gathers the changes that lead to new stubs. Context: signal, for all. */
#include "batch.h"

#include <string.h>

#include "base/system.h"
#include "patch/rewrite.h"

/* Where a branch at `address` is, or would go. */
static size_t place_of(const struct batch *batch, uintptr_t address)
{
    size_t place = 0;
    while (place < batch->count && batch->branches[place].address < address)
        place++;
    return place;
}

bool batch_has(const struct batch *batch, uintptr_t address)
{
    const size_t place = place_of(batch, address);
    return place < batch->count && batch->branches[place].address == address;
}

void batch_add(struct batch *batch, uintptr_t address, uint8_t opcode, uintptr_t target)
{
    const size_t place = place_of(batch, address);
    if (!batch_has(batch, address))
        for (size_t i = batch->count++; i > place; i--)
            batch->branches[i] = batch->branches[i - 1];
    batch->branches[place] = (struct branch){address, target, opcode};
}

static void store(const struct rewrite *rewrite, const struct branch *branch)
{
    uint8_t bytes[BRANCH_SIZE] = {branch->opcode};
    const uint32_t distance = (uint32_t)(branch->target - (branch->address + BRANCH_SIZE));
    memcpy(bytes + 1, &distance, sizeof distance);
    rewrite_store(rewrite, branch->address, bytes, sizeof bytes);
}

/* Pages that touch are changed together. Those between others are not ours to protect anew. */
void batch_apply(const struct batch *batch)
{
    const struct branch *const end = batch->branches + batch->count;
    for (const struct branch *first = batch->branches, *next; first < end; first = next) {
        struct rewrite rewrite = {0};
        next = first;
        do
            rewrite_include(&rewrite, next->address, BRANCH_SIZE);
        while (++next < end && next->address < rewrite.end + system_page_size);
        if (rewrite_is_writable(&rewrite) || !rewrite_begin(&rewrite, true))
            continue;
        for (const struct branch *branch = first; branch < next; branch++)
            store(&rewrite, branch);
        rewrite_finish(&rewrite);
    }
}
