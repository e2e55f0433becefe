/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two kinds of protocol-buffer field that pprof needs: varints, and bytes with a length. */
#ifndef SUPPORT_PROTOBUF_H
#define SUPPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* A message, or the numbers of a packed field. All zeros is an empty one. */
struct protobuf {
    uint8_t *bytes;
    size_t size, capacity;
};

void protobuf_varint(struct protobuf *message, uint64_t value); /* with no field: for packing */
void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value); /* omits a zero */
void protobuf_bytes(struct protobuf *message, uint32_t field, const void *bytes, size_t size);
/* Moves `inner` into a field, and leaves it empty for the next use. */
void protobuf_nest(struct protobuf *message, uint32_t field, struct protobuf *inner);
void protobuf_free(struct protobuf *message);

#endif
