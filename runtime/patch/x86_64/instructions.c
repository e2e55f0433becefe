/* SPDX-License-Identifier: MIT */
/* Recognises the few x86-64 instruction sequences that rewriting depends on.
 * Context: signal, for all. */
#include "instructions.h"

#include <string.h>

#include "base/checked_copy.h"

enum { BND_PREFIX = 0xf2, PLT_ENTRY_SIZE = 16 };

struct patch_hooks patch_hooks;

static const uint8_t endbr64[] = {X86_ENDBR64};

/* The target of the 32-bit displacement that ends an instruction at `end`. */
static uintptr_t relative_target(const uint8_t *displacement, uintptr_t end)
{
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

bool decode_copy_code(void *to, uintptr_t from, size_t size, uintptr_t running)
{
    const uintptr_t page = running / MEMORY_SMALLEST_PAGE;
    if (from / MEMORY_SMALLEST_PAGE != page || (from + size - 1) / MEMORY_SMALLEST_PAGE != page)
        return checked_copy(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word = 0;
    return checked_copy(&word, address, sizeof word) ? word : 0;
}

/* Reads the PLT entry at `address`, and returns the offset of its jump; or 0 with no code. */
static size_t read_plt_entry(uint8_t code[PLT_ENTRY_SIZE + 1], uintptr_t address)
{
    /* mold loads the symbol's index into r11d first, for the lazy resolver. */
    static const uint8_t load_r11d[] = {0x41, 0xbb};
    enum { LOAD_SIZE = 6 };
    if (!checked_copy(code, address, PLT_ENTRY_SIZE))
        return 0;
    size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    if (memcmp(code + at, load_r11d, sizeof load_r11d) == 0)
        at += LOAD_SIZE;
    return at + (code[at] == BND_PREFIX);
}

uintptr_t decode_through_plt(uintptr_t address)
{
    uint8_t code[PLT_ENTRY_SIZE + 1] = {0};
    const size_t at = read_plt_entry(code, address);
    if (code[at] != 0xff || code[at + 1] != 0x25) /* jmp *slot(%rip) */
        return address;
    return word_at(relative_target(code + at + 2, address + at + 6));
}

uintptr_t decode_patched_plt(uintptr_t address)
{
    uint8_t code[PLT_ENTRY_SIZE + 1] = {0};
    const size_t at = read_plt_entry(code, address);
    return code[at] == OPCODE_JUMP ? relative_target(code + at + 1, address + at + BRANCH_SIZE) : 0;
}

bool decode_does_nothing(uintptr_t address, size_t size)
{
    return size == 0 ||
           (size == sizeof endbr64 && memcmp((const void *)address, endbr64, size) == 0);
}

static bool is_hook(uintptr_t target, struct hook_call *call)
{
    /* A library's slot may hold the executable's PLT entry. */
    for (int hops = 0; target != patch_hooks.fentry && target != patch_hooks.mcount; hops++) {
        if (hops == 2)
            return false;
        target = decode_through_plt(target);
    }
    call->fentry = target == patch_hooks.fentry;
    return true;
}

bool decode_hook_call(uintptr_t end, struct hook_call *call)
{
    uint8_t code[6];
    if (!decode_copy_code(code, end - sizeof code, sizeof code, end))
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
    if (!decode_copy_code(code, site - sizeof code, sizeof code, site - 1) ||
        code[2] != OPCODE_CALL)
        return 0;
    /* The last five bytes of "call *table(%rax,%rbp,8)" look exactly like a direct call, so the two
     * bytes before them are checked too. */
    const bool indexed_call = code[0] == 0xff && code[1] == 0x94;
    return indexed_call ? 0 : relative_target(code + 3, site);
}
