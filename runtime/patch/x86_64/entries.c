/* SPDX-License-Identifier: MIT */
/* Carries out a plan on x86-64. All stubs are written before any of the module's code changes.
 * Context: signal, for all. */
#include "patch/entries.h"

#include <string.h>

#include "patch/rewrite.h"
#include "patch/state.h"
#include "stubs.h"
#include "x86/decoder.h"

enum {
    HOOK_ADDRESSES_SIZE = 64,
    SHORT_JUMP_SIZE = 2,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_TRAP = 0xcc,
    SEGMENT_LIMIT = 8
};

/* New bytes for one instruction. */
struct edit {
    uintptr_t address;
    uint8_t size;
    uint8_t bytes[X86_LENGTH_MAX];
};

/* Puts a 32-bit distance to `target` behind the edit's bytes so far. */
static void add_distance(struct edit *edit, uintptr_t target)
{
    const uint32_t distance = (uint32_t)(target - (edit->address + edit->size + sizeof distance));
    memcpy(edit->bytes + edit->size, &distance, sizeof distance);
    edit->size += sizeof distance;
}

static struct edit jump_edit(uintptr_t address, uintptr_t target)
{
    struct edit edit = {.address = address, .size = 1, .bytes = {OPCODE_JUMP}};
    add_distance(&edit, target);
    return edit;
}

/* The plan's maker has decoded it, so this cannot fail. */
static struct x86_instruction instruction_at(uintptr_t address)
{
    struct x86_instruction fields;
    x86_decode(X86_MODE_64, (const uint8_t *)address, X86_LENGTH_MAX, &fields);
    return fields;
}

/* The instruction at `address`, up to its last `dropped` bytes. */
static struct edit start_of_instruction(uintptr_t address, size_t dropped)
{
    struct edit edit = {.address = address,
                        .size = (uint8_t)(instruction_at(address).length - dropped)};
    memcpy(edit.bytes, (const void *)address, edit.size);
    return edit;
}

static struct edit retarget(uintptr_t address, uintptr_t target)
{
    struct edit edit = start_of_instruction(address, sizeof(int32_t));
    add_distance(&edit, target);
    return edit;
}

/* Each keeps the instruction's length. */
static struct edit slot_detour_edit(const struct plan_detour *detour, uintptr_t stub)
{
    struct edit edit = start_of_instruction(detour->address, sizeof(int32_t));
    uint8_t *const opcode = &edit.bytes[edit.size - 2];
    if (detour->kind == DETOUR_LOAD) {
        *opcode = 0x8d; /* lea */
    } else {
        /* A segment prefix means nothing to a direct call or jump. */
        memset(edit.bytes, 0x2e, edit.size);
        opcode[1] = detour->kind == DETOUR_CALL ? OPCODE_CALL : OPCODE_JUMP;
    }
    add_distance(&edit, stub);
    return edit;
}

/* The changes to a module, by executable segment. They are gone through twice: to find their
 * extent, and then to store them. */
struct changes {
    struct segment {
        uintptr_t start, end;
        struct rewrite rewrite; /* empty if nothing in the segment changes */
    } segments[SEGMENT_LIMIT];
    size_t segment_count;
    bool storing;
};

static void change(struct changes *changes, struct edit edit)
{
    for (size_t i = 0; i < changes->segment_count; i++) {
        struct segment *const segment = &changes->segments[i];
        if (edit.address < segment->start || edit.address >= segment->end)
            continue;
        if (changes->storing)
            rewrite_store(&segment->rewrite, edit.address, edit.bytes, edit.size);
        else
            rewrite_include(&segment->rewrite, edit.address, edit.size);
    }
}

static bool is_among_moved(const struct plan_entry *entry, uintptr_t address)
{
    return address - (entry->start + entry->kept) < entry->moved;
}

/* The function that has moved a detour's instruction to its stub, or NULL. */
static const struct entry *mover_of(const struct entry_list *list, const struct plan_detour *detour)
{
    const struct entry *const function = entry_list_function_at(list, detour->address);
    return function != NULL && is_among_moved(&function->plan, detour->address) ? function : NULL;
}

static void change_detour(struct changes *changes, const struct plan_detour *detour,
                          const struct entry *entry)
{
    if (detour->kind != DETOUR_LOOP) {
        change(changes, slot_detour_edit(detour, entry->stub));
    } else if (detour->hop == 0) {
        change(changes, retarget(detour->address, entry->past_count));
    } else {
        struct edit edit = start_of_instruction(detour->address, 1);
        edit.bytes[edit.size] = (uint8_t)(detour->hop - (edit.address + edit.size + 1));
        edit.size++;
        change(changes, edit);
        change(changes, jump_edit(detour->hop, entry->past_count));
    }
}

/* The moved bytes behind the jump stay as they were. Nothing leads to them. */
static void change_entry(struct changes *changes, const struct entry *entry)
{
    const struct plan_entry *const plan = &entry->plan;
    const uintptr_t first = plan->start + plan->kept;
    if (plan->way == ENTRY_BY_JUMP) {
        change(changes, jump_edit(first, entry->stub));
    } else if (plan->way == ENTRY_BY_HOP) {
        const uint8_t distance = (uint8_t)(plan->hop - first - SHORT_JUMP_SIZE);
        change(changes, (struct edit){first, SHORT_JUMP_SIZE, {OPCODE_SHORT_JUMP, distance}});
        change(changes, jump_edit(plan->hop, entry->stub));
    } else if (plan->way == ENTRY_BY_CALL) {
        change(changes, retarget(first, entry->stub));
    }
}

/* A detour that has moved is made in the stub alone, as a jump or a hop may have taken its place.
 */
static void change_all(struct changes *changes, const struct plan *plan,
                       const struct entry_list *list)
{
    for (const struct plan_detour *detour = plan->detours;
         detour < plan->detours + plan->detour_count; detour++)
        if (mover_of(list, detour) == NULL)
            change_detour(changes, detour, &list->entries[detour->entry]);
    for (size_t i = 0; i < plan->entry_count; i++)
        change_entry(changes, &list->entries[i]);
}

/* Saves the functions' moved bytes at `store`, with the detours to slots that lie among them. */
static void save_moved(const struct plan *plan, const struct entry_list *list, uint8_t *store)
{
    for (struct entry *entry = list->functions; entry < list->functions + list->function_count;
         entry++) {
        entry->moved =
            memcpy(store, (const void *)(entry->plan.start + entry->plan.kept), entry->plan.moved);
        store += entry->plan.moved;
    }
    for (const struct plan_detour *detour = plan->detours;
         detour < plan->detours + plan->detour_count; detour++) {
        const struct entry *const mover = mover_of(list, detour);
        if (mover == NULL || detour->kind == DETOUR_LOOP)
            continue;
        const struct edit edit = slot_detour_edit(detour, list->entries[detour->entry].stub);
        memcpy(mover->moved + (detour->address - (mover->plan.start + mover->plan.kept)),
               edit.bytes, edit.size);
    }
}

static void list_entries(struct entry_list *list, const struct plan *plan)
{
    for (size_t i = 0; i < plan->entry_count; i++) {
        struct entry *const entry = &list->entries[i];
        entry->plan = plan->entries[i];
        if (entry->plan.slot == 0 && list->function_count++ == 0)
            list->functions = entry;
        if (entry->plan.slot != 0 && list->slot_count++ == 0)
            list->slots = entry;
        if (entry->plan.slot != 0 && (list->lowest_slot ?: UINTPTR_MAX) > entry->plan.slot)
            list->lowest_slot = entry->plan.slot;
    }
}

/* Gives a hop one byte of the area, which never runs, to say what it stands for. */
static void describe_hop(struct code *code, struct entry_list *list, uintptr_t hop,
                         const struct plan_entry *entry)
{
    if (hop == 0)
        return;
    table_insert(list->hops, &(struct table_key){hop, 0, 0}, code_here(code));
    emit_begin_counting(code, entry->start + entry->kept, NULL);
    EMIT(code, OPCODE_TRAP);
}

static uintptr_t hop_of(const struct plan_entry *entry)
{
    return entry->way == ENTRY_BY_HOP ? entry->hop : 0;
}

/* What the area of a plan's stubs needs, at most. */
struct room {
    size_t code, spans, moved, hop_capacity;
};

static struct room room_for(const struct plan *plan)
{
    struct room room = {.code = HOOK_ADDRESSES_SIZE};
    size_t hops = 0;
    for (const struct plan_entry *entry = plan->entries; entry < plan->entries + plan->entry_count;
         entry++) {
        const size_t moved = entry->slot == 0 ? entry->moved : 0;
        room.code += ENTRY_STUB_SIZE + MOVED_SIZE_LIMIT(moved);
        room.spans += ENTRY_STUB_SPANS + MOVED_SPAN_LIMIT(moved);
        room.moved += moved;
        hops += hop_of(entry) != 0;
    }
    for (size_t i = 0; i < plan->detour_count; i++)
        hops += plan->detours[i].hop != 0;
    room.code += hops;
    room.spans += hops;
    room.hop_capacity = hops != 0 ? table_capacity_for(hops) : 0;
    return room;
}

/* The notes hold the list, the table of hops and then the moved bytes. */
static size_t hops_offset(const struct plan *plan)
{
    return round_up(sizeof(struct entry_list) + plan->entry_count * sizeof(struct entry),
                    _Alignof(struct table));
}

static size_t moved_offset(const struct plan *plan, const struct room *room)
{
    return hops_offset(plan) + table_size(room->hop_capacity);
}

static void write_stubs(struct code *code, const struct plan *plan, const struct room *room)
{
    struct entry_list *const list = code->notes;
    list_entries(list, plan);
    stub_write_hook_addresses(code);
    for (size_t i = 0; i < list->slot_count; i++)
        stub_write_entry(code, &list->slots[i], 0);
    save_moved(plan, list, (uint8_t *)list + moved_offset(plan, room));
    for (size_t i = 0; i < list->function_count; i++) {
        struct entry *const entry = &list->functions[i];
        uintptr_t called = 0;
        if (entry->plan.way == ENTRY_BY_CALL) {
            const uintptr_t call = entry->plan.start + entry->plan.kept;
            const struct x86_instruction fields = instruction_at(call);
            called = x86_target(&fields, call);
        }
        stub_write_entry(code, entry, called);
    }

    if (room->hop_capacity == 0)
        return;
    list->hops = table_create((char *)list + hops_offset(plan), room->hop_capacity);
    for (size_t i = 0; i < plan->entry_count; i++)
        describe_hop(code, list, hop_of(&plan->entries[i]), &plan->entries[i]);
    for (size_t i = 0; i < plan->detour_count; i++)
        describe_hop(code, list, plan->detours[i].hop, &plan->entries[plan->detours[i].entry]);
}

/* An executable with gaps between its segments is several loads. */
static struct system_range extent_of(const struct plan_module *module)
{
    struct system_range extent = {UINTPTR_MAX, 0};
    for (const Elf64_Phdr *header = module->headers;
         header < module->headers + module->header_count; header++) {
        const uintptr_t start = module->bias + header->p_vaddr;
        if (header->p_type == PT_LOAD && start < extent.start)
            extent.start = start;
        if (header->p_type == PT_LOAD && start + header->p_memsz > extent.end)
            extent.end = start + header->p_memsz;
    }
    return extent;
}

static bool find_segments(struct changes *changes, const struct plan_module *module)
{
    for (const Elf64_Phdr *header = module->headers;
         header < module->headers + module->header_count; header++) {
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_X))
            continue;
        if (changes->segment_count == SEGMENT_LIMIT)
            return false;
        const uintptr_t start = module->bias + header->p_vaddr;
        changes->segments[changes->segment_count++] =
            (struct segment){.start = start, .end = start + header->p_memsz};
    }
    return true;
}

/* The stubs are given up unless something may lead to them. */
static enum format_reason change_module(struct changes *changes, const struct plan *plan,
                                        const struct code *code, bool running)
{
    const struct entry_list *const list = code->notes;
    change_all(changes, plan, list);
    struct segment *const first = changes->segments, *const end = first + changes->segment_count;
    struct segment *begun = first;
    while (begun < end && !rewrite_is_writable(&begun->rewrite) &&
           rewrite_begin(&begun->rewrite, running))
        begun++;
    enum format_reason reason = FORMAT_REASON_NONE;
    if (begun == end) {
        /* Nearly every page holds the start of a function. */
        for (struct segment *segment = first; segment < end && !running; segment++)
            system_populate((void *)segment->rewrite.start,
                            segment->rewrite.end - segment->rewrite.start);
        changes->storing = true;
        change_all(changes, plan, list);
    } else {
        reason = rewrite_is_possible() ? FORMAT_REASON_OWN_CODE : FORMAT_REASON_REFUSED;
        stub_memory_drop(code);
    }
    for (struct segment *segment = first; segment < begun; segment++)
        if (!rewrite_finish(&segment->rewrite))
            reason = FORMAT_REASON_REFUSED;
    return reason;
}

static enum format_reason install(const struct load *load, const struct plan_module *module,
                                  const struct plan *plan, bool running)
{
    struct changes changes = {0};
    if (!rewrite_is_possible())
        return FORMAT_REASON_REFUSED;
    if (rewrite_debugger_is_attached())
        return FORMAT_REASON_DEBUGGER;
    if (!find_segments(&changes, module))
        return FORMAT_REASON_NOT_DECODED;
    const struct room room = room_for(plan);
    struct code code;
    if (!stub_memory_begin_area(load, extent_of(module), room.code, room.spans,
                                moved_offset(plan, &room) + room.moved, &code))
        return FORMAT_REASON_NO_MEMORY;
    system_populate(code.notes, hops_offset(plan));
    write_stubs(&code, plan, &room);
    if (!stub_memory_finish(&code) || !stub_memory_protect()) {
        stub_memory_drop(&code);
        return code.failed ? FORMAT_REASON_UNMOVABLE : FORMAT_REASON_REFUSED;
    }
    return change_module(&changes, plan, &code, running);
}

enum format_reason entries_install(const struct load *load, const struct plan_module *module,
                                   const struct plan *plan, bool running)
{
    if (plan->entry_count == 0)
        return FORMAT_REASON_NONE;
    lock_acquire(&patch_process()->patch_lock);
    const enum format_reason reason = install(load, module, plan, running);
    lock_release(&patch_process()->patch_lock);
    return reason;
}
