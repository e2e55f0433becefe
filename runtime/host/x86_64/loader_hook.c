/* SPDX-License-Identifier: MIT */
/* Has the dynamic loader tell us of each module before its constructors run, for --count.
 *
 * After each change to its lists the loader calls an empty function, r_brk, for the sake of
 * debuggers. This puts a jump there. It does so from an IFUNC resolver, while the loader is still
 * relocating, so that the first report is of the modules that the program starts with.
 * Context: normal, but libc's constructor has not run before that first report, and the resolver
 * must call nothing outside the runtime. */
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/checked_copy.h"
#include "base/text.h"
#include "modules/choice.h"
#include "record/image.h"
#include "start.h"
#include "state/linkage.h"

enum { JUMP_SIZE = 5, JUMP = 0xe9, RETURN = 0xc3, BREAKPOINT = 0xcc, NOP = 0x90 };

extern void *__libc_stack_end;

static enum format_reason missed = FORMAT_REASON_RUNNING;
static const struct r_debug *loader;
static char **first_environment;
static uint8_t *place;
static uint8_t replaced[JUMP_SIZE];

enum format_reason linkage_why_loads_are_missed(void)
{
    return missed;
}

/* There is one thread, so a plain store is safe. */
static bool store_code(const uint8_t bytes[JUMP_SIZE])
{
    const uintptr_t page = (uintptr_t)place - (uintptr_t)place % MEMORY_SMALLEST_PAGE;
    const size_t size = (uintptr_t)place + JUMP_SIZE - page;
    if (SYSTEM(mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    memcpy(place, bytes, JUMP_SIZE);
    SYSTEM(mprotect, page, size, PROT_READ | PROT_EXEC);
    return true;
}

static void on_first_report(void)
{
    /* libc's constructor will set this to the same. Until then it is to stay as libc has it. */
    char **const before = EXCHANGE(__environ, first_environment);
    const bool started = linkage_rank() == LINKAGE_FIRST && start_before_constructors(loader);
    __environ = before;
    if (!started)
        missed = FORMAT_REASON_RUNNING;
    if (!started || !choice_has_names())
        store_code(replaced);
}

/* The loader's compiler may have known that r_brk is empty, so this keeps every register, and
 * assumes nothing of the stack. */
__attribute__((no_caller_saved_registers, force_align_arg_pointer)) static void on_report(void)
{
    static bool reported;
    const int saved_errno = errno;
    if (EXCHANGE(reported, true))
        start_loaded(loader);
    else
        on_first_report();
    errno = saved_errno;
}

/* Whether at least four bytes of padding start here. */
static bool is_padding(const uint8_t *code)
{
    static const uint8_t nops[] = {NOP, NOP, NOP, NOP};
    static const uint8_t traps[] = {BREAKPOINT, BREAKPOINT, BREAKPOINT, BREAKPOINT};
    const uint8_t *opcode = code;
    while (*opcode == 0x66 || *opcode == 0x2e)
        opcode++;
    const bool long_nop = opcode[0] == 0x0f && opcode[1] == 0x1f && opcode[2] >= 0x40;
    return long_nop || memcmp(code, nops, sizeof nops) == 0 ||
           memcmp(code, traps, sizeof traps) == 0;
}

static enum format_reason put_jump(void)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    place = (uint8_t *)loader->r_brk;
    if (memcmp(place, endbr64, sizeof endbr64) == 0)
        place += sizeof endbr64;
    if (*place == BREAKPOINT)
        return FORMAT_REASON_DEBUGGER;
    const intptr_t far = (intptr_t)on_report - (intptr_t)(place + JUMP_SIZE);
    const int32_t distance = (int32_t)far;
    if (*place != RETURN || !is_padding(place + 1) || distance != far)
        return FORMAT_REASON_RUNNING;
    uint8_t jump[JUMP_SIZE] = {JUMP};
    memcpy(jump + 1, &distance, sizeof distance);
    memcpy(replaced, place, sizeof replaced);
    return store_code(jump) ? FORMAT_REASON_NONE : FORMAT_REASON_REFUSED;
}

/* The kernel put the count of arguments on the stack, then the arguments, then the environment. An
 * executable that uses __libc_stack_end has its own copy of that, which is still zero. */
static char **find_environment(void)
{
    const uintptr_t *const count = __libc_stack_end ?: (void *)image_stack_start();
    return count != NULL ? (char **)(count + 1 + *count + 1) : NULL;
}

static const char *variable(const char *name_and_sign)
{
    for (char **slot = first_environment; *slot != NULL; slot++) {
        const char *const value = text_after(*slot, name_and_sign);
        if (value != NULL)
            return value;
    }
    return "";
}

/* The auxiliary vector follows the environment. In a set-uid program the loader removes variables,
 * and the vector may then seem empty. */
static uintptr_t auxiliary_value(uint64_t type, uintptr_t fallback)
{
    char **slot = first_environment;
    while (*slot++ != NULL)
        continue;
    for (const Elf64_auxv_t *entry = (const void *)slot; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry->a_un.a_val;
    return fallback;
}

/* An executable that uses _r_debug has a copy of it, which the loader does not keep up to date. */
static const struct r_debug *find_loader(void)
{
    const Elf64_Phdr *const headers = (const void *)auxiliary_value(AT_PHDR, 0);
    const size_t count = auxiliary_value(AT_PHNUM, 0);
    uintptr_t bias = 0;
    for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
        if (header->p_type == PT_PHDR)
            bias = (uintptr_t)headers - header->p_vaddr;
        if (header->p_type != PT_DYNAMIC || headers->p_type != PT_PHDR)
            continue;
        for (const Elf64_Dyn *tag = (const void *)(bias + header->p_vaddr); tag->d_tag != DT_NULL;
             tag++)
            if (tag->d_tag == DT_DEBUG && tag->d_un.d_ptr != 0)
                return (const void *)tag->d_un.d_ptr;
    }
    return &_r_debug;
}

/* dlopen appends to the list, so a module that is ahead of the loader came with the program. */
static bool came_with_program(void)
{
    for (const struct link_map *map = loader->r_map; map != NULL && map->l_addr != loader->r_ldbase;
         map = map->l_next)
        if (map->l_ld == _DYNAMIC)
            return true;
    return false;
}

static void nothing(void)
{
}

__attribute__((used)) static void (*on_relocation(void))(void)
{
    if ((first_environment = find_environment()) == NULL)
        return nothing;
    const char *const count = variable("ARCPROF_COUNT=");
    if (*count == '\0' || strcmp(count, "0") == 0 || strcmp(variable("ARCPROF_PATCH="), "0") == 0 ||
        auxiliary_value(AT_SECURE, true) || system_is_valgrind())
        return nothing;
    loader = find_loader();
    if (came_with_program())
        missed = put_jump();
    return nothing;
}

/* This pointer's relocation makes the loader call the resolver. */
__attribute__((visibility("hidden"))) void loader_hook(void)
    __attribute__((ifunc("on_relocation")));
__attribute__((used, retain)) static void (*const resolved)(void) = loader_hook;
