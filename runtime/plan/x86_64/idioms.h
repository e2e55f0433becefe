/* SPDX-License-Identifier: MIT */
/* What a decoded instruction means to the planning of functions. Context: signal, for all. */
#ifndef ARCPROF_PLAN_X86_64_IDIOMS_H
#define ARCPROF_PLAN_X86_64_IDIOMS_H

#include "x86/decoder.h"

static inline bool idiom_has_opcode(const struct x86_instruction *instruction, uint8_t opcode)
{
    return instruction->opcode == opcode && instruction->map == X86_MAP_ONE_BYTE;
}

static inline bool idiom_is_nop(const struct x86_instruction *instruction)
{
    if (instruction->map == X86_MAP_0F)
        return instruction->opcode == 0x1f && !instruction->is_vector;
    return idiom_has_opcode(instruction, 0x90) && !(instruction->rex & 1);
}

static inline bool idiom_is_lea(const struct x86_instruction *instruction)
{
    return idiom_has_opcode(instruction, 0x8d);
}

/* A direct jump, with or without a condition. */
static inline bool idiom_is_jump(const struct x86_instruction *instruction)
{
    return instruction->flow == X86_FLOW_JUMP || instruction->flow == X86_FLOW_BRANCH;
}

static inline bool idiom_is_call(const struct x86_instruction *instruction)
{
    return instruction->flow == X86_FLOW_CALL || instruction->flow == X86_FLOW_CALL_INDIRECT;
}

static inline bool idiom_is_xbegin(const struct x86_instruction *instruction)
{
    return idiom_has_opcode(instruction, 0xc7) && (instruction->reg & 7) == 7;
}

/* 4 if the code from `address` to `end` starts with endbr64, and else 0. */
uint8_t idiom_endbr_size(uintptr_t address, uintptr_t end);

/* The slot that the code from `address` jumps through at once, or 0. `next` is behind that jump. */
uintptr_t idiom_slot_jumped_through(uintptr_t address, uintptr_t end, uintptr_t *next);

/* Whether the code starts with a call into itself, as a thunk for indirect jumps does. */
bool idiom_is_retpoline(uintptr_t address, uintptr_t end);

/* Whether the next instruction is never reached from this one. */
bool idiom_ends_flow(const struct x86_instruction *instruction);

/* Whether a stub can repeat it. */
bool idiom_is_movable(const struct x86_instruction *instruction);

/* Whether it only writes to its memory operand, or takes its address. */
bool idiom_is_store(const struct x86_instruction *instruction);

/* By how much a push or a subtraction lowers the stack pointer; 0 for any other instruction. */
int64_t idiom_stack_growth(const struct x86_instruction *instruction);

/* Whether it is a push, a subtraction from the stack pointer, or the setting of a frame pointer. */
bool idiom_builds_frame(const struct x86_instruction *instruction);

/* Whether it is a mov, lea, xor or nop that surely leaves the stack pointer as it is. */
bool idiom_keeps_stack(const struct x86_instruction *instruction);

enum flags_use { FLAGS_UNTOUCHED, FLAGS_READ, FLAGS_OTHER };
enum flags_use idiom_flags_use(const struct x86_instruction *instruction);

#endif
