/* SPDX-License-Identifier: MIT */
/* Finds syscall and int $0x80. Their two bytes also turn up inside other instructions, so the
 * function around each match is decoded. Context: signal, for all. */
#include "host/call_instructions.h"

#include "unwind/unwind.h"
#include "x86/decoder.h"

enum { SYSCALL = 0x050f, INT_0X80 = 0x80cd };

static bool is_call_at(uintptr_t address)
{
    const uint8_t *const bytes = (const uint8_t *)address;
    const unsigned pair = bytes[0] | (unsigned)bytes[1] << 8;
    return pair == SYSCALL || pair == INT_0X80;
}

/* Whether the range decodes to its very end, with neither instruction in it. */
static bool is_free_of_calls(uintptr_t start, uintptr_t end)
{
    struct x86_instruction instruction;
    for (uintptr_t at = start; at < end; at += instruction.length) {
        if (!x86_decode(X86_MODE_64, (const uint8_t *)at, end - at, &instruction))
            return false;
        if (!instruction.is_vector &&
            ((instruction.map == X86_MAP_0F && instruction.opcode == SYSCALL >> 8) ||
             (instruction.map == X86_MAP_ONE_BYTE && instruction.opcode == (INT_0X80 & 0xff))))
            return false;
    }
    return true;
}

/* Nonzero if one of the four 16-bit parts of `word` is `pair`. */
static uint64_t has_pair(uint64_t word, uint64_t pair)
{
    const uint64_t ones = UINT64_C(0x0001000100010001), difference = word ^ (pair * ones);
    return (difference - ones) & ~difference & (ones << 15);
}

/* Whether either pair begins in the eight bytes at `address`. It reads nine. */
static bool has_call_in_word(uintptr_t address)
{
    uint64_t even, odd;
    __builtin_memcpy(&even, (const void *)address, sizeof even);
    __builtin_memcpy(&odd, (const void *)(address + 1), sizeof odd);
    return (has_pair(even, SYSCALL) | has_pair(odd, SYSCALL) | has_pair(even, INT_0X80) |
            has_pair(odd, INT_0X80)) != 0;
}

bool code_may_call_kernel(uintptr_t start, size_t size)
{
    const uintptr_t end = start + size;
    for (uintptr_t at = start; at + 1 < end;) {
        uintptr_t from = 0, to = 0;
        if (at + sizeof(uint64_t) < end && !has_call_in_word(at))
            at += sizeof(uint64_t);
        else if (!is_call_at(at))
            at++;
        else if (unwind_function_bounds(at, &from, &to) && start <= from && to <= end &&
                 is_free_of_calls(from, to))
            at = to;
        else
            return true;
    }
    return false;
}
