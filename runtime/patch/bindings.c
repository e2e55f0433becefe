/* SPDX-License-Identifier: MIT */
/* Records where slots led. */
#include "patch/bindings.h"

#include <string.h>

#include "base/checked_copy.h"
#include "patch/modules.h"
#include "patch/state.h"
#include "plan/dynamic.h"
#include "state/linkage.h"
#include "unwind/unwind.h"

/* Under LD_BIND_NOT or an auditor, a slot is never bound. */
enum { TRY_LIMIT = 256, SETTLED_COUNT = 2048 };

/* Hashes of the slots that need no more work, so that most misses stay in the hook. It may forget.
 */
static uint64_t settled[SETTLED_COUNT] LARGE;

/* Context: hook. */
static uint64_t *settled_word(uintptr_t slot)
{
    return &settled[slot / sizeof slot % SETTLED_COUNT];
}

/* Changes when the slot does, at each unload, and in a forked child. Context: hook. */
static uint64_t settled_hash(uintptr_t slot, uintptr_t value)
{
    return (slot * TABLE_MIX_SECOND + value + process->id) * TABLE_MIX_ALL + modules_generation();
}

/* Context: signal. */
static const Elf64_Rela *find_relocation(struct dynamic_relocations relocations, uintptr_t offset)
{
    if (relocations.count == 0)
        return NULL;
    /* The PLT's relocations are nearly always in the order of their slots. */
    const size_t guess = (offset - relocations.items[0].r_offset) / sizeof offset;
    if (guess < relocations.count && relocations.items[guess].r_offset == offset)
        return &relocations.items[guess];
    for (size_t i = 0; i < relocations.count; i++)
        if (relocations.items[i].r_offset == offset)
            return &relocations.items[i];
    return NULL;
}

/* Where there are gaps between an executable's segments, as is usual on aarch64, each segment is a
 * load of its own. So a slot's load need not hold the PLT. Context: signal. */
static bool is_in_module(const struct load *load, uintptr_t address)
{
    const struct plan_module module = patch_module_of(load);
    return load->permanent ? segment_at(&module, address) != NULL : load_contains(load, address);
}

/* Context: signal, in a thread that is calling through the slot. */
static struct called_slot describe(const struct load *load, uintptr_t address, uintptr_t value)
{
    struct called_slot slot = {.address = address, .place = load_place(load, address)};
    const bool wrapped = linkage_is_own_code(value);
    if (!wrapped && !is_in_module(load, value))
        return slot;
    const struct plan_module module = patch_module_of(load);
    struct dynamic dynamic;
    dynamic_open(&module, &dynamic);
    const Elf64_Rela *relocation = find_relocation(dynamic.plt, address - load->bias);
    const bool of_plt = relocation != NULL;
    if (!of_plt && wrapped)
        relocation = find_relocation(dynamic.other, address - load->bias);
    const Elf64_Sym *const symbol =
        relocation != NULL ? dynamic_symbol(&dynamic, relocation) : NULL;
    if (symbol == NULL)
        return slot;
    slot.is_lazy = of_plt;
    if (symbol->st_shndx != SHN_UNDEF) {
        slot.own_definition = load->bias + symbol->st_value;
        slot.is_own_ifunc = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    }
    const char *const name = dynamic_name(&dynamic, symbol);
    if (strlen(name) < sizeof slot.name)
        memcpy(slot.name, name, strlen(name));
    return slot;
}

/* Context: signal. */
static bool is_unbound(const struct called_slot *slot, const struct load *load, uintptr_t value)
{
    if (!slot->is_lazy || !is_in_module(load, value) || value == slot->own_definition)
        return false;
    uintptr_t start = 0, end = 0;
    return !slot->is_own_ifunc || !unwind_function_bounds(value, &start, &end) || start != value;
}

/* A program that is not position-independent gives a library function whose address it takes the
 * address of its own PLT entry, and other slots for that function are bound there. Context: signal.
 */
static bool is_canonical_entry(const struct load *load, uintptr_t address)
{
    const struct plan_module module = patch_module_of(load);
    struct dynamic dynamic;
    if (!load->permanent || !dynamic_open(&module, &dynamic))
        return false;
    for (size_t i = 0; i < dynamic.plt.count; i++) {
        const Elf64_Sym *const symbol = dynamic_symbol(&dynamic, &dynamic.plt.items[i]);
        if (symbol != NULL && symbol->st_shndx == SHN_UNDEF &&
            symbol->st_value == address - load->bias)
            return true;
    }
    return false;
}

/* Context: signal. */
static void record(format_place slot, format_place target)
{
    struct bindings *const bindings = &patch_process()->bindings;
    const struct table_key key = {slot, target, 0};
    lock_acquire(&bindings->lock);
    struct table *const roomy = arena_table_with_room(&bindings->arena, bindings->recorded);
    if (roomy != NULL && table_find(bindings->recorded = roomy, &key) == 0) {
        struct format_binding *const entry =
            log_append(&bindings->log, FORMAT_BINDINGS, sizeof *entry, NULL);
        if (entry != NULL) {
            entry->slot = slot;
            STORE(entry->target, target);
            table_insert(roomy, &key, true);
        }
    }
    lock_release(&bindings->lock);
}

/* False if it is too early to say where the slot leads. Context: signal. */
static bool try_to_record(const struct called_slot *slot, const struct load *load, uintptr_t value)
{
    if (is_unbound(slot, load, value))
        return false;
    const uintptr_t target =
        linkage_is_own_code(value) ? linkage_wrapped_function(slot->name, slot->address) : value;
    if (target == 0)
        return false;
    const struct load *const target_load = modules_identify(target);
    if (target_load != NULL && !is_canonical_entry(target_load, target))
        record(slot->place, load_place(target_load, target));
    else if (target_load != NULL && target_load->patching.counts_library_calls)
        record(slot->place, FORMAT_PLACE_PROFILER);
    STORE(*settled_word(slot->address), settled_hash(slot->address, value));
    return true;
}

/* If there is no room, the report names the function by the slot's symbol. Context: signal. */
static void keep_waiting(const struct called_slot *slot)
{
    struct bindings *const bindings = &patch_process()->bindings;
    lock_acquire(&bindings->lock);
    uint32_t i = 0;
    while (i < bindings->waiting_count && bindings->waiting[i].place != slot->place)
        i++;
    if (i < WAITING_SLOT_LIMIT) {
        bindings->waiting[i] = *slot;
        if (i == bindings->waiting_count)
            STORE(bindings->waiting_count, i + 1);
    }
    lock_release(&bindings->lock);
}

/* False if the slot should wait on. Another thread may be unloading its module. Context: signal. */
static bool try_again(struct called_slot *slot)
{
    const struct load *const load = modules_identify(slot->address);
    if (load == NULL || load_place(load, slot->address) != slot->place)
        return true;
    uintptr_t value = 0;
    if (load->permanent)
        value = LOAD(*(const uintptr_t *)slot->address);
    else if (!checked_copy(&value, slot->address, sizeof value))
        return true;
    return try_to_record(slot, load, value) || ++slot->tries == TRY_LIMIT;
}

void bindings_settle(void)
{
    struct bindings *const bindings = &patch_process()->bindings;
    if (LOAD(bindings->waiting_count) == 0)
        return;
    struct called_slot taken[WAITING_SLOT_LIMIT];
    lock_acquire(&bindings->lock);
    const uint32_t count = EXCHANGE(bindings->waiting_count, 0);
    memcpy(taken, bindings->waiting, count * sizeof *taken);
    lock_release(&bindings->lock);
    for (uint32_t i = 0; i < count; i++)
        if (!try_again(&taken[i]))
            keep_waiting(&taken[i]);
}

/* Context: signal. */
static void note_guarded(void *pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    bindings_settle();
    const struct load *const load = modules_identify(address);
    if (load == NULL)
        return;
    const uintptr_t value = LOAD(*(const uintptr_t *)address);
    const struct called_slot slot = describe(load, address, value);
    if (!try_to_record(&slot, load, value))
        keep_waiting(&slot);
}

void bindings_note(uintptr_t slot)
{
    if (LOAD(*settled_word(slot)) != settled_hash(slot, LOAD(*(const uintptr_t *)slot)))
        guarded_call(note_guarded, (void *)slot);
}
