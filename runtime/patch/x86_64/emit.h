/* SPDX-License-Identifier: MIT */
/* Writes the machine code that all stubs are made of, and notes what each part stands for.
 * Context: signal, for all. */
#ifndef ARCPROF_PATCH_X86_64_EMIT_H
#define ARCPROF_PATCH_X86_64_EMIT_H

#include "stub_memory.h"

enum { CODE_LINE_SIZE = 64 };

static inline uintptr_t code_here(const struct code *code)
{
    return (uintptr_t)code->bytes + code->size;
}

/* Whether a 32-bit distance leads from the instruction that ends at `end` to `target`. */
static inline bool is_in_reach(uintptr_t end, uintptr_t target)
{
    return (intptr_t)(target - end) == (int32_t)(target - end);
}

void emit(struct code *code, const void *bytes, size_t size);

#define EMIT(code, ...)                                                                            \
    emit(code, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

void emit_number(struct code *code, uint64_t number, size_t size);

/* The 32-bit distance that ends an instruction. Fails the code if the target is out of reach. */
void emit_distance(struct code *code, uintptr_t target);

/* The same for a target that emit_aim fills in. Returns where the distance ends. */
size_t emit_forward(struct code *code);
void emit_aim(struct code *code, size_t from, uintptr_t target);

/* Reaches any address. */
void emit_jump(struct code *code, uintptr_t target);

/* Takes the short form if it can. `condition` is the low four bits of the opcode. */
void emit_branch(struct code *code, uint8_t condition, uintptr_t target);

/* Moves on to the start of a cache line, and returns its address. Each line that a path enters
 * costs the processor a fetch, much as a jump does. */
uintptr_t emit_new_line(struct code *code);

/* What follows counts, and to an unwinder the program is at `origin`. */
void emit_begin_counting(struct code *code, uintptr_t origin, const struct entry *entry);

/* What follows does the work of the program's code at `origin`. */
void emit_begin_copy(struct code *code, uintptr_t origin);

/* Instructions of the program's, and where they belong. */
struct moved {
    const uint8_t *bytes;
    uintptr_t address;
    size_t size;
    size_t lead; /* a branch into this many bytes before them also leads to the first one */
};

/* Repeats the instructions, so that they do the same in their new place. A branch among them stays
 * in the copy. Returns whether control can run off their end. */
bool emit_moved(struct code *code, const struct moved *moved);

/* At most how many bytes, and how many spans, emit_moved makes of `size` bytes. */
#define MOVED_SIZE_LIMIT(size) (3 * (size))
#define MOVED_SPAN_LIMIT(size) ((size) / 2 + 1)

#endif
