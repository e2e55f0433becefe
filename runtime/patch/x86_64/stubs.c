/* SPDX-License-Identifier: MIT */
/* Generates each kind of stub. Context: signal, for all. */
#include "stubs.h"

#include "patch/state.h"
#include "state/started.h"
#include "state/thread.h"
#include "x86/decoder.h"

enum {
    SAVE_R11_SIZE = 5,
    R11 = 11,
    NO_REGISTER = -1,
    IF_ZERO = 4,
    LINK_MOVED_LIMIT = 16, /* a chain repeats this many moved bytes for each of its links */
    LINK_SIZE = CODE_LINE_SIZE + 80 + MOVED_SIZE_LIMIT(LINK_MOVED_LIMIT),
    LINK_SPANS = 2 + MOVED_SPAN_LIMIT(LINK_MOVED_LIMIT),
    EXCERPT_SIZE = PROLOGUE_LIMIT + EXCERPT_BODY + EXCERPT_PIECES * 14,
};

_Static_assert(CHAIN_LINKS *LINK_SIZE + MOVED_SIZE_LIMIT(ENTRY_MOVED_LIMIT) + EXCERPT_SIZE +
                       CODE_LINE_SIZE + 80 <=
                   STUB_SIZE_LIMIT,
               "the longest chain must fit");
_Static_assert(CHAIN_LINKS *LINK_SPANS + MOVED_SPAN_LIMIT(ENTRY_MOVED_LIMIT) + 2 * EXCERPT_PIECES +
                       4 <=
                   STUB_SPAN_LIMIT,
               "and so must its spans");

/* The order of the addresses at the start of an area of entry stubs. */
enum entry_hook { HOOK_FOR_FUNCTION, HOOK_FOR_FIRST_CALL, HOOK_FOR_SLOT };

/* Saves r11 16 bytes below the stack pointer, where the return address of a call from the stub does
 * not overwrite it. */
static void emit_save_r11(struct code *code)
{
    EMIT(code, 0x4c, 0x89, 0x5c, 0x24, 0xf0); /* mov %r11, -16(%rsp) */
}

static void emit_restore_r11(struct code *code)
{
    EMIT(code, 0x4c, 0x8b, 0x5c, 0x24, 0xf0); /* mov -16(%rsp), %r11 */
}

/* A 64-bit instruction on the register `reg` and the memory at `offset` from `base`. */
static void emit_on_memory(struct code *code, uint8_t opcode, unsigned reg, unsigned base,
                           int32_t offset)
{
    const size_t size = offset == 0 && (base & 7) != X86_RBP ? 0 : offset == (int8_t)offset ? 1 : 4;
    const unsigned mode = size == 4 ? 2 : (unsigned)size;
    EMIT(code, 0x48 | reg >> 3 << 2 | base >> 3, opcode, mode << 6 | (reg & 7) << 3 | (base & 7));
    if ((base & 7) == X86_RSP)
        EMIT(code, 0x24);
    emit_number(code, (uint64_t)offset, size);
}

/* Counts in the register `reg`, or goes to `no_counter` if the thread has none. Each stub has that
 * rare path just before its start, where it takes no room in the stub's own line. */
static void emit_count(struct code *code, unsigned reg, uint32_t counter, uintptr_t no_counter)
{
    const uint8_t high = (uint8_t)(reg >> 3), low = reg & 7;
    EMIT(code, 0x64, 0x48 | high << 2, 0x8b, low << 3 | 4, 0x25); /* mov %fs:thread_current, reg */
    emit_number(code, (uint64_t)hook_tls_offset, 4);
    emit_on_memory(code, 0x8b, reg, reg, /* mov counter(reg), reg */
                   (int32_t)(STUB_COUNTERS_OFFSET + counter * sizeof(uint64_t *)));
    EMIT(code, 0x48 | high << 2 | high, 0x85, 0xc0 | low << 3 | low); /* test reg, reg */
    emit_branch(code, IF_ZERO, no_counter);
    emit_on_memory(code, 0xff, 0, reg, 0); /* incq (reg) */
}

static void emit_pieces(struct code *code, const struct excerpt *excerpt, uint32_t first,
                        uint32_t end)
{
    for (const struct piece *piece = excerpt->pieces + first; piece < excerpt->pieces + end;
         piece++) {
        const uintptr_t address = excerpt->address + piece->offset;
        emit_moved(code, &(struct moved){.bytes = excerpt->window + piece->offset,
                                         .address = address,
                                         .size = piece->size});
        if (piece->end != PIECE_GOES_ON)
            emit_begin_copy(code, address + piece->size);
        if (piece->end == PIECE_BRANCHES) {
            EMIT(code, 0x0f, 0x80 | piece->condition);
            emit_distance(code, piece->target);
        } else if (piece->end == PIECE_JUMPS) {
            emit_jump(code, piece->target);
        } else if (piece->end == PIECE_RETURNS) {
            EMIT(code, OPCODE_RETURN);
        }
    }
}

/* The program's pc while an entry is counted. Where no code of the program's fits, any function's
 * first instruction will do: the stack holds just a return address. */
static uintptr_t origin_of(const struct entry *entry)
{
    return entry->plan.way == ENTRY_BY_JUMP || entry->plan.way == ENTRY_BY_HOP
               ? entry->plan.start + entry->plan.kept
               : patch_hooks.fentry;
}

static void emit_load_site(struct code *code, const struct callee *callee, unsigned reg)
{
    const struct entry *const entry = callee->entry;
    if (entry != NULL && entry->plan.way == ENTRY_BY_CALL)
        emit_on_memory(code, 0x8b, reg, X86_RSP, entry->plan.depth + (int32_t)sizeof(uintptr_t));
    else if (entry != NULL || callee->hook.fentry)
        emit_on_memory(code, 0x8b, reg, X86_RSP, 0);
    else
        emit_on_memory(code, 0x8b, reg, X86_RBP, sizeof(uintptr_t));
}

/* Does what the entry's moved bytes did, but for the first `done`. Returns whether control goes on
 * behind them. */
static bool emit_entry_work(struct code *code, const struct entry *entry, size_t done)
{
    const struct plan_entry *const plan = &entry->plan;
    if (plan->slot != 0) {
        EMIT(code, 0xff, 0x25); /* jmp *slot(%rip) */
        emit_distance(code, plan->slot);
        return false;
    }
    return done >= plan->moved ||
           emit_moved(code, &(struct moved){.bytes = entry->moved + done,
                                            .address = plan->start + plan->kept + done,
                                            .size = plan->moved - done,
                                            .lead = plan->kept});
}

static void emit_entry_work_and_return(struct code *code, const struct entry *entry)
{
    const uintptr_t rest = entry->plan.start + entry->plan.kept + entry->plan.moved;
    if (!emit_entry_work(code, entry, 0))
        return;
    emit_begin_copy(code, rest);
    EMIT(code, OPCODE_JUMP);
    emit_distance(code, rest);
}

void stub_write_hook_addresses(struct code *code)
{
    const uintptr_t hooks[] = {[HOOK_FOR_FUNCTION] = patch_hooks.function_from_stub,
                               [HOOK_FOR_FIRST_CALL] = patch_hooks.first_call_from_stub,
                               [HOOK_FOR_SLOT] = patch_hooks.slot_from_stub};
    emit(code, hooks, sizeof hooks);
}

void stub_write_entry(struct code *code, struct entry *entry, uintptr_t called)
{
    const struct plan_entry *const plan = &entry->plan;
    enum entry_hook hook = plan->slot != 0 ? HOOK_FOR_SLOT : HOOK_FOR_FUNCTION;
    entry->stub = code_here(code);
    emit_begin_counting(code, origin_of(entry), entry);
    emit_save_r11(code);
    if (plan->way == ENTRY_BY_CALL) {
        hook = HOOK_FOR_FIRST_CALL;
        emit_load_site(code, &(struct callee){.entry = entry}, R11);
        EMIT(code, 0x4c, 0x89, 0x5c, 0x24, 0xc8); /* mov %r11, -56(%rsp) */
    }
    EMIT(code, 0x4c, 0x8d, 0x1d); /* lea callee(%rip), %r11 */
    emit_distance(code, plan->slot != 0 ? plan->slot : plan->start + 1);
    EMIT(code, 0xff, 0x15); /* call *hook(%rip) */
    emit_distance(code, (uintptr_t)code->bytes + hook * sizeof(uintptr_t));

    entry->past_count = code_here(code);
    if (plan->way == ENTRY_BY_CALL) {
        EMIT(code, OPCODE_JUMP);
        emit_distance(code, called);
    } else {
        emit_entry_work_and_return(code, entry);
    }
}

/* What follows the count in an entry's hot stub. */
static void emit_rest_of_entry(struct code *code, const struct entry *entry,
                               const struct excerpt *excerpt, size_t done)
{
    if (entry->plan.slot == 0 && excerpt->count == 0)
        emit_jump(code, entry->past_count);
    else if (emit_entry_work(code, entry, done))
        emit_pieces(code, excerpt, 0, excerpt->count);
}

/* A function built with -pg has rbp to spare just after it has pushed that. */
static uintptr_t write_direct_to_hook(struct code *code, uint32_t counter,
                                      const struct excerpt *excerpt)
{
    const bool in_rbp = excerpt->rbp_free_at != 0;
    const uintptr_t origin = excerpt->address + excerpt->rbp_free_at;
    const uintptr_t no_counter = code_here(code);
    emit_begin_counting(code, origin, NULL);
    if (!in_rbp)
        emit_restore_r11(code);
    emit_jump(code, origin);

    const uintptr_t start = emit_new_line(code);
    emit_pieces(code, excerpt, 0, 1);
    emit_begin_counting(code, origin, NULL);
    if (!in_rbp)
        emit_save_r11(code);
    emit_count(code, in_rbp ? X86_RBP : R11, counter, no_counter);
    if (!in_rbp)
        emit_restore_r11(code);
    emit_pieces(code, excerpt, 1, excerpt->count);
    return start;
}

/* Without a counter, it takes the frame down again and starts over at the entry. */
static uintptr_t write_direct_with_scratch(struct code *code, uint32_t counter,
                                           const struct entry *entry,
                                           const struct shortcut *shortcut)
{
    const struct scratch *const scratch = &shortcut->scratch;
    const uintptr_t first = entry->plan.start + entry->plan.kept;
    const uintptr_t no_counter = code_here(code);
    emit_begin_counting(code, first + scratch->offset, NULL);
    if (scratch->pushed_at != SCRATCH_NOT_PUSHED)
        emit_on_memory(code, 0x8b, scratch->number, X86_RSP, scratch->pushed_at); /* mov */
    if (scratch->depth != 0)
        emit_on_memory(code, 0x8d, X86_RSP, X86_RSP, scratch->depth); /* lea */
    emit_begin_counting(code, first, NULL);
    emit_jump(code, entry->stub);

    const uintptr_t start = emit_new_line(code);
    emit_moved(code, &(struct moved){.bytes = shortcut->before_count,
                                     .address = first,
                                     .size = scratch->offset});
    emit_begin_counting(code, first + scratch->offset, NULL);
    emit_count(code, scratch->number, counter, no_counter);
    emit_rest_of_entry(code, entry, &shortcut->excerpt, scratch->offset);
    return start;
}

/* The ABI lets a PLT change r11, so the stub of a library call need not save it. */
static uintptr_t write_direct_in_r11(struct code *code, uint32_t counter, const struct entry *entry,
                                     const struct excerpt *excerpt)
{
    const bool saves = entry->plan.slot == 0;
    const uintptr_t no_counter = code_here(code);
    emit_begin_counting(code, origin_of(entry), NULL);
    if (saves)
        emit_restore_r11(code);
    emit_jump(code, entry->plan.start ?: entry->stub);

    const uintptr_t start = emit_new_line(code);
    emit_begin_counting(code, origin_of(entry), entry);
    if (saves)
        emit_save_r11(code);
    emit_count(code, R11, counter, no_counter);
    if (saves)
        emit_restore_r11(code);
    /* mold's PLT tells the lazy resolver the symbol in r11. */
    if (!decode_does_nothing(entry->plan.start, entry->plan.kept))
        emit(code, (const void *)entry->plan.start, entry->plan.kept);
    emit_rest_of_entry(code, entry, excerpt, 0);
    return start;
}

uintptr_t stub_write_direct(struct code *code, uint32_t counter, const struct callee *callee,
                            const struct shortcut *shortcut)
{
    if (callee->entry == NULL)
        return write_direct_to_hook(code, counter, &shortcut->excerpt);
    if (shortcut->has_scratch)
        return write_direct_with_scratch(code, counter, callee->entry, shortcut);
    return write_direct_in_r11(code, counter, callee->entry, &shortcut->excerpt);
}

/* Returns the displacement that is to lead to the site's address. */
static size_t emit_compare_site(struct code *code, unsigned reg)
{
    EMIT(code, 0x48 | reg >> 3 << 2, 0x3b, (reg & 7) << 3 | 5); /* cmp site(%rip), reg */
    return emit_forward(code);
}

/* The register in which a chain needs to save nothing, or NO_REGISTER. The ABI lets a PLT change
 * r11, but mold's uses it. */
static int free_register(const struct callee *callee, const struct excerpt *excerpt)
{
    const struct entry *const entry = callee->entry;
    if (entry != NULL && entry->plan.slot != 0)
        return decode_does_nothing(entry->plan.start, entry->plan.kept) ? R11 : NO_REGISTER;
    struct scratch scratch;
    const bool found = entry != NULL ? scratch_find(entry->moved, entry->plan.moved, &scratch)
                                     : scratch_find(excerpt->window, excerpt->size, &scratch);
    /* The hook finds the site through rbp. */
    return found && scratch.offset == 0 && scratch.number != X86_RBP ? scratch.number : NO_REGISTER;
}

/* Expects r11 to be saved. */
static void emit_way_to_hook(struct code *code, const struct callee *callee)
{
    if (callee->entry != NULL) {
        emit_jump(code, callee->entry->stub + SAVE_R11_SIZE);
        return;
    }
    EMIT(code, 0x49, 0xbb); /* movabs $callee, %r11 */
    emit_number(code, callee->hook.end, 8);
    EMIT(code, 0xff, 0x15); /* call *hook(%rip) */
    const size_t hook_address = emit_forward(code);
    emit_jump(code, callee->hook.end);
    emit_aim(code, hook_address, code_here(code));
    emit_number(
        code, callee->hook.fentry ? patch_hooks.fentry_from_stub : patch_hooks.mcount_from_stub, 8);
}

/* The first site falls through to its count; the others are one taken branch further away. */
uintptr_t stub_write_chain(struct code *code, const struct chain *chain,
                           const struct excerpt *excerpt)
{
    const struct callee *const callee = &chain->callee;
    const struct entry *const entry = callee->entry;
    const uintptr_t origin = entry != NULL ? origin_of(entry) : callee->hook.end;
    const int spare = free_register(callee, excerpt);
    const bool saves = spare == NO_REGISTER;
    const unsigned reg = saves ? R11 : (unsigned)spare;
    size_t site[CHAIN_LINKS], found[CHAIN_LINKS];
    const uintptr_t way_to_hook = code_here(code);
    emit_begin_counting(code, origin, NULL);
    if (!saves)
        emit_save_r11(code);
    emit_way_to_hook(code, callee);

    const uintptr_t start = emit_new_line(code);
    emit_begin_counting(code, origin, entry);
    if (saves)
        emit_save_r11(code);
    emit_load_site(code, callee, reg);
    site[0] = emit_compare_site(code, reg);
    EMIT(code, 0x0f, 0x85); /* jne */
    const size_t others = emit_forward(code);
    emit_count(code, reg, chain->counters[0], way_to_hook);
    if (saves)
        emit_restore_r11(code);
    if (entry != NULL)
        emit_rest_of_entry(code, entry, excerpt, 0);
    else
        emit_pieces(code, excerpt, 0, excerpt->count);

    emit_aim(code, others, emit_new_line(code));
    emit_begin_counting(code, origin, entry);
    for (uint32_t i = 1; i < chain->length; i++) {
        site[i] = emit_compare_site(code, reg);
        EMIT(code, 0x0f, 0x84); /* je */
        found[i] = emit_forward(code);
    }
    emit_jump(code, way_to_hook);

    for (uint32_t i = 1; i < chain->length; i++) {
        emit_aim(code, found[i], emit_new_line(code));
        emit_begin_counting(code, origin, entry);
        emit_count(code, reg, chain->counters[i], way_to_hook);
        if (saves)
            emit_restore_r11(code);
        if (entry != NULL && entry->plan.way != ENTRY_BY_CALL &&
            entry->plan.moved <= LINK_MOVED_LIMIT)
            emit_entry_work_and_return(code, entry);
        else
            emit_jump(code, entry != NULL ? entry->past_count : callee->hook.end);
    }
    for (uint32_t i = 0; i < chain->length; i++) {
        emit_aim(code, site[i], code_here(code));
        emit_number(code, chain->sites[i], 8);
    }
    return start;
}
