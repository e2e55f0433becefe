/* SPDX-License-Identifier: MIT */
/* Recognises the few x86-64 instruction sequences that rewriting depends on.
 * Context: signal, for all. */
#include "instructions.h"

#include <string.h>

#include "hooks.h"
#include "unwind/memory.h"
#include "unwind/unwind.h"

enum { ADDRESS_SIZE_PREFIX = 0x67, BND_PREFIX = 0xf2, LONGEST_INSTRUCTION = 16 };

static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};

/* The target of the 32-bit displacement that ends an instruction at `end`. */
static uintptr_t relative_target(const uint8_t *displacement, uintptr_t end)
{
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* The page of `running`, an address that a live call returns to, needs no check by the kernel. */
static bool copy_code(void *to, uintptr_t from, size_t size, uintptr_t running)
{
    const uintptr_t page = running / MEMORY_SMALLEST_PAGE;
    if (from / MEMORY_SMALLEST_PAGE != page || (from + size - 1) / MEMORY_SMALLEST_PAGE != page)
        return memory_copy_checked(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word = 0;
    return memory_copy_checked(&word, address, sizeof word) ? word : 0;
}

uintptr_t decode_through_plt(uintptr_t address)
{
    uint8_t code[sizeof endbr64 + 7];
    if (!memory_copy_checked(code, address, sizeof code))
        return address;
    size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    at += code[at] == BND_PREFIX;
    if (code[at] != 0xff || code[at + 1] != 0x25) /* jmp *slot(%rip) */
        return address;
    return word_at(relative_target(code + at + 2, address + at + 6));
}

static bool is_hook(uintptr_t target, struct hook_call *call)
{
    /* A library's slot may hold the executable's PLT entry. */
    for (int hops = 0; target != (uintptr_t)own_fentry && target != (uintptr_t)own_mcount; hops++) {
        if (hops == 2)
            return false;
        target = decode_through_plt(target);
    }
    call->fentry = target == (uintptr_t)own_fentry;
    return true;
}

bool decode_hook_call(uintptr_t end, struct hook_call *call)
{
    uint8_t code[6];
    if (!copy_code(code, end - sizeof code, sizeof code, end))
        return false;
    const uintptr_t target = relative_target(code + 2, end);
    call->end = end;
    if (code[0] == 0xff && code[1] == 0x15) { /* call *slot(%rip) */
        call->start = end - sizeof code;
        return is_hook(word_at(target), call);
    }
    call->start = end - BRANCH_SIZE;
    return code[1] == OPCODE_CALL && is_hook(target, call);
}

uintptr_t decode_direct_call(uintptr_t site)
{
    uint8_t code[7];
    if (!copy_code(code, site - sizeof code, sizeof code, site - 1) || code[2] != OPCODE_CALL)
        return 0;
    /* call *table(%rax,%rbp,8) ends in the same five bytes, with any displacement. */
    const bool indexed_call = code[0] == 0xff && code[1] == 0x94;
    return indexed_call ? 0 : relative_target(code + 3, site);
}

/* The length of a ModRM byte and what follows from it; 0 for an operand relative to rip. */
static size_t operand_length(const uint8_t *modrm)
{
    const unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;
    if (mode == 3)
        return 1;
    if (mode == 0 && base == 5)
        return 0;
    const bool has_index = base == 4;
    const bool absolute = mode == 0 && has_index && (modrm[1] & 7) == 5;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
}

/* After 0f, or a VEX or EVEX prefix for that map: moves, spills and zeroing. */
static bool is_two_byte_move(uint8_t opcode)
{
    static const uint8_t moves[] = {0x10, 0x11, 0x1f, 0x28, 0x29, 0x57, 0x6e, 0x6f,
                                    0x7e, 0x7f, 0xb6, 0xb7, 0xbe, 0xbf, 0xd6, 0xef};
    for (size_t i = 0; i < sizeof moves; i++)
        if (opcode == moves[i])
            return true;
    return false;
}

enum { UNKNOWN_OPCODE = -1 };

/* The size of the immediate of a one-byte opcode that has a ModRM byte. */
static int immediate_size(uint8_t opcode, bool sixteen_bit)
{
    switch (opcode) {
    case 0x01: /* add, sub and xor of registers */
    case 0x29:
    case 0x31:
    case 0x63:          /* movslq */
    case 0x88 ... 0x8b: /* mov */
    case 0x8d:          /* lea */
    case 0xd9:          /* x87 loads and stores */
    case 0xdb:
    case 0xdd:
        return 0;
    case 0x80: /* arithmetic with a constant */
    case 0x83:
        return 1;
    case 0x81:
        return sixteen_bit ? 2 : 4;
    default:
        return UNKNOWN_OPCODE;
    }
}

/* The length of a prefix or escape that selects the 0f map, or 0. */
static size_t two_byte_escape_length(const uint8_t *code)
{
    if (code[0] == 0x0f)
        return 1;
    if (code[0] == 0xc5)
        return 2;
    if (code[0] == 0xc4 && (code[1] & 0x1f) == 1)
        return 3;
    return code[0] == 0x62 && (code[1] & 0x0f) == 1 ? 4 : 0;
}

size_t decode_movable_length(const uint8_t *code)
{
    if (memcmp(code, endbr64, sizeof endbr64) == 0)
        return sizeof endbr64;
    const bool sixteen_bit = code[0] == 0x66;
    size_t length = sixteen_bit || code[0] == 0xf2 || code[0] == 0xf3;
    const bool wide = (code[length] & 0xf8) == 0x48;
    length += (code[length] & 0xf0) == 0x40;
    const uint8_t opcode = code[length];
    if ((opcode >= 0x50 && opcode <= 0x57) || opcode == 0x90) /* push, nop */
        return length + 1;

    const size_t escape = two_byte_escape_length(code + length);
    length += escape;
    int immediate = immediate_size(opcode, sixteen_bit && !wide);
    if (escape != 0)
        immediate = is_two_byte_move(code[length]) ? 0 : UNKNOWN_OPCODE;
    if (opcode == 0xff && (code[length + 1] >> 3 & 7) == 6) /* push from memory */
        immediate = 0;
    const size_t operand = operand_length(code + length + 1);
    return immediate == UNKNOWN_OPCODE || operand == 0 ? 0
                                                       : length + 1 + operand + (size_t)immediate;
}

bool decode_prologue(uintptr_t entry, const struct hook_call *call, uint8_t code[PROLOGUE_LIMIT],
                     size_t *size)
{
    const size_t distance = call->start - entry;
    if (distance > PROLOGUE_LIMIT - LONGEST_INSTRUCTION)
        return false;
    memset(code, 0, PROLOGUE_LIMIT);
    if (distance != 0 && !copy_code(code, entry, distance, call->end))
        return false;
    for (*size = 0; *size < distance;) {
        if (*size == distance - 1 && code[*size] == ADDRESS_SIZE_PREFIX)
            return true;
        const size_t length = decode_movable_length(code + *size);
        if (length == 0)
            return false;
        *size += length;
    }
    return *size == distance;
}
