/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Encodes protocol-buffer fields. */
#include "support/protobuf.h"

#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

enum wire_type { WIRE_VARINT = 0, WIRE_LENGTH = 2 };
enum { VARINT_MAX_SIZE = 10 };

static void reserve(struct protobuf *message, size_t more)
{
    if (message->size + more <= message->capacity)
        return;
    message->capacity = 2 * (message->size + more);
    message->bytes = reallocate(message->bytes, message->capacity, 1);
}

void protobuf_varint(struct protobuf *message, uint64_t value)
{
    reserve(message, VARINT_MAX_SIZE);
    for (; value >= 0x80; value >>= 7)
        message->bytes[message->size++] = (uint8_t)(value | 0x80);
    message->bytes[message->size++] = (uint8_t)value;
}

void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value)
{
    if (value == 0)
        return;
    protobuf_varint(message, field << 3 | WIRE_VARINT);
    protobuf_varint(message, value);
}

void protobuf_bytes(struct protobuf *message, uint32_t field, const void *bytes, size_t size)
{
    protobuf_varint(message, field << 3 | WIRE_LENGTH);
    protobuf_varint(message, size);
    if (size == 0)
        return;
    reserve(message, size);
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

void protobuf_nest(struct protobuf *message, uint32_t field, struct protobuf *inner)
{
    protobuf_bytes(message, field, inner->bytes, inner->size);
    inner->size = 0;
}

void protobuf_free(struct protobuf *message)
{
    free(message->bytes);
    *message = (struct protobuf){0};
}
