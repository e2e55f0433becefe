/* SPDX-License-Identifier: MIT */
/* A sequence of entries that one thread at a time appends to, in chunks of the recording. A thread
 * that takes over a finished one's log goes on in the same chunk, so no room is wasted. */
#ifndef ARCPROF_RECORD_LOG_H
#define ARCPROF_RECORD_LOG_H

#include "base/system.h"
#include "format.h"

/* All zeros is an empty log. */
struct log {
    uint64_t cursor; /* the next entry's address, and above it the number left: one atomic word */
    uint32_t chunk_size;
    uint32_t end_id; /* one more than the id of the chunk's last entry */
};

/* A zeroed entry, or NULL if the chunk is full. Context: hook. */
void *log_take(struct log *log, size_t entry_size);

/* The same, with a new chunk if need be; NULL if there is no memory. For a kind whose entries have
 * ids, `id` receives the entry's; else it is NULL. Context: signal. */
void *log_append(struct log *log, enum format_kind kind, size_t entry_size, uint32_t *id);

#endif
