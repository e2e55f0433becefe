/* SPDX-License-Identifier: MIT */
/* Writes the machine code that all stubs are made of. Context: signal, for all. */
#include "emit.h"

#include <string.h>

#include "instructions.h"
#include "x86/decoder.h"

enum { SHORT_BRANCH_SIZE = 2, LONG_BRANCH_SIZE = 6, OPCODE_TRAP = 0xcc };

void emit(struct code *code, const void *bytes, size_t size)
{
    memcpy(code->bytes + code->size, bytes, size);
    code->size += size;
}

void emit_number(struct code *code, uint64_t number, size_t size)
{
    emit(code, &number, size);
}

/* Stores at `field` the distance from `end` to `target`. */
static void store_distance(struct code *code, size_t field, size_t end, uintptr_t target)
{
    const uintptr_t from = (uintptr_t)code->bytes + end;
    const uint32_t distance = (uint32_t)(target - from);
    code->failed |= !is_in_reach(from, target);
    memcpy(code->bytes + field, &distance, sizeof distance);
}

void emit_aim(struct code *code, size_t from, uintptr_t target)
{
    store_distance(code, from - sizeof(int32_t), from, target);
}

size_t emit_forward(struct code *code)
{
    code->size += sizeof(int32_t);
    return code->size;
}

void emit_distance(struct code *code, uintptr_t target)
{
    emit_aim(code, emit_forward(code), target);
}

void emit_jump(struct code *code, uintptr_t target)
{
    if (is_in_reach(code_here(code) + BRANCH_SIZE, target)) {
        EMIT(code, OPCODE_JUMP);
        emit_distance(code, target);
    } else {
        EMIT(code, 0xff, 0x25, 0, 0, 0, 0); /* jmp *0(%rip) */
        emit_number(code, target, sizeof target);
    }
}

void emit_branch(struct code *code, uint8_t condition, uintptr_t target)
{
    const intptr_t distance = (intptr_t)(target - (code_here(code) + SHORT_BRANCH_SIZE));
    if (distance == (int8_t)distance) {
        EMIT(code, 0x70 | condition, (uint8_t)distance);
    } else {
        EMIT(code, 0x0f, 0x80 | condition);
        emit_distance(code, target);
    }
}

uintptr_t emit_new_line(struct code *code)
{
    while (code_here(code) % CODE_LINE_SIZE != 0)
        code->bytes[code->size++] = OPCODE_TRAP;
    return code_here(code);
}

void emit_begin_counting(struct code *code, uintptr_t origin, const struct entry *entry)
{
    code->spans[code->span_count++] = (struct stub_span){
        .origin = origin, .entry = entry, .offset = (uint32_t)code->size, .counting = true};
}

void emit_begin_copy(struct code *code, uintptr_t origin)
{
    if (code->span_count > 0) {
        const struct stub_span *const last = &code->spans[code->span_count - 1];
        if (!last->counting && last->origin + (code->size - last->offset) == origin)
            return;
    }
    code->spans[code->span_count++] =
        (struct stub_span){.origin = origin, .offset = (uint32_t)code->size};
}

static bool decode_moved(const struct moved *moved, size_t offset, struct x86_instruction *fields)
{
    return x86_decode(X86_MODE_64, moved->bytes + offset, moved->size - offset, fields);
}

/* Every jump and branch takes its long form. */
static size_t size_when_moved(const struct x86_instruction *fields)
{
    return fields->flow == X86_FLOW_JUMP     ? BRANCH_SIZE
           : fields->flow == X86_FLOW_BRANCH ? LONG_BRANCH_SIZE
                                             : fields->length;
}

/* Where a branch should lead from a copy that starts at `copy`, or 0 if that cannot be told. */
static uintptr_t moved_target(const struct moved *moved, uintptr_t copy, uintptr_t target)
{
    if (target - (moved->address - moved->lead) >= moved->lead + moved->size)
        return target;
    struct x86_instruction fields;
    size_t offset = 0;
    for (; moved->address + offset < target && decode_moved(moved, offset, &fields);
         offset += fields.length)
        copy += size_when_moved(&fields);
    return target < moved->address || moved->address + offset == target ? copy : 0;
}

/* A call would leave a stub's address on the stack; loop and jrcxz have no long form. */
static bool can_move(const struct x86_instruction *fields)
{
    return fields->flow != X86_FLOW_CALL && fields->flow != X86_FLOW_CALL_INDIRECT &&
           !(fields->flow == X86_FLOW_BRANCH && (fields->opcode & 0xf0) == 0xe0);
}

bool emit_moved(struct code *code, const struct moved *moved)
{
    const uintptr_t copy = code_here(code);
    struct x86_instruction fields = {.flow = X86_FLOW_NEXT};
    for (size_t offset = 0; offset < moved->size; offset += fields.length) {
        if (!decode_moved(moved, offset, &fields) || !can_move(&fields)) {
            code->failed = true;
            return false;
        }
        const uintptr_t target = x86_target(&fields, moved->address + offset);
        emit_begin_copy(code, moved->address + offset);
        if (fields.flow == X86_FLOW_JUMP || fields.flow == X86_FLOW_BRANCH) {
            if (fields.flow == X86_FLOW_JUMP)
                EMIT(code, OPCODE_JUMP);
            else
                EMIT(code, 0x0f, 0x80 | (fields.opcode & 0xf));
            const uintptr_t new_target = moved_target(moved, copy, target);
            code->failed |= new_target == 0;
            emit_distance(code, new_target);
        } else {
            emit(code, moved->bytes + offset, fields.length);
            if (fields.base == X86_RIP)
                store_distance(code, code->size - fields.immediate_size - sizeof(int32_t),
                               code->size, target);
        }
    }
    return fields.flow != X86_FLOW_JUMP && fields.flow != X86_FLOW_JUMP_INDIRECT &&
           fields.flow != X86_FLOW_RETURN;
}
