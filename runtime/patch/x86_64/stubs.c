/* SPDX-License-Identifier: MIT */
/* Generates each kind of stub. Context: signal, for all. */
#include "stubs.h"

#include "patch/state.h"
#include "state/started.h"
#include "state/thread.h"

enum { SAVE_R11_SIZE = 5, EXCERPT_SIZE = PROLOGUE_LIMIT + EXCERPT_BODY + EXCERPT_PIECES * 14 };

/* A link takes at most 80 bytes, and the rest of a chain 80. */
_Static_assert(CHAIN_LINKS * 80 + MOVED_SIZE_LIMIT(ENTRY_MOVED_LIMIT) + EXCERPT_SIZE + 80 <=
                   STUB_SIZE_LIMIT,
               "the longest chain must fit");
_Static_assert(MOVED_SPAN_LIMIT(ENTRY_MOVED_LIMIT) + 2 * EXCERPT_PIECES + 4 <= STUB_SPAN_LIMIT,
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

static void emit_counter_offset(struct code *code, uint32_t counter)
{
    emit_number(code, STUB_COUNTERS_OFFSET + counter * sizeof(uint64_t *), 4);
}

/* Returns the branch that is taken, with nothing counted, if the thread has no counter. */
static size_t emit_count_in_r11(struct code *code, uint32_t counter)
{
    EMIT(code, 0x64, 0x4c, 0x8b, 0x1c, 0x25); /* mov %fs:thread_current, %r11 */
    emit_number(code, (uint64_t)hook_tls_offset, 4);
    EMIT(code, 0x4d, 0x8b, 0x9b); /* mov counter(%r11), %r11 */
    emit_counter_offset(code, counter);
    EMIT(code, 0x4d, 0x85, 0xdb, 0x0f, 0x84); /* test %r11, %r11; jz */
    const size_t no_counter = emit_forward(code);
    EMIT(code, 0x49, 0xff, 0x03); /* incq (%r11) */
    return no_counter;
}

static size_t emit_count_in_rbp(struct code *code, uint32_t counter)
{
    EMIT(code, 0x64, 0x48, 0x8b, 0x2c, 0x25); /* mov %fs:thread_current, %rbp */
    emit_number(code, (uint64_t)hook_tls_offset, 4);
    EMIT(code, 0x48, 0x8b, 0xad); /* mov counter(%rbp), %rbp */
    emit_counter_offset(code, counter);
    EMIT(code, 0x48, 0x85, 0xed, 0x0f, 0x84); /* test %rbp, %rbp; jz */
    const size_t no_counter = emit_forward(code);
    EMIT(code, 0x48, 0xff, 0x45, 0x00); /* incq (%rbp) */
    return no_counter;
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

static void emit_load_site(struct code *code, const struct callee *callee)
{
    if (callee->entry != NULL && callee->entry->plan.way == ENTRY_BY_CALL) {
        EMIT(code, 0x4c, 0x8b, 0x9c, 0x24); /* mov depth+8(%rsp), %r11 */
        emit_number(code, callee->entry->plan.depth + sizeof(uintptr_t), 4);
    } else if (callee->entry != NULL || callee->hook.fentry) {
        EMIT(code, 0x4c, 0x8b, 0x1c, 0x24); /* mov (%rsp), %r11 */
    } else {
        EMIT(code, 0x4c, 0x8b, 0x5d, 0x08); /* mov 8(%rbp), %r11 */
    }
}

/* Does what the entry's moved instructions did. Returns whether control goes on behind them. */
static bool emit_entry_work(struct code *code, const struct entry *entry)
{
    const struct plan_entry *const plan = &entry->plan;
    if (plan->slot != 0) {
        EMIT(code, 0xff, 0x25); /* jmp *slot(%rip) */
        emit_distance(code, plan->slot);
        return false;
    }
    return emit_moved(code, &(struct moved){.bytes = entry->moved,
                                            .address = plan->start + plan->kept,
                                            .size = plan->moved,
                                            .lead = plan->kept});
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
        emit_load_site(code, &(struct callee){.entry = entry});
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
    } else if (emit_entry_work(code, entry)) {
        const uintptr_t rest = plan->start + plan->kept + plan->moved;
        emit_begin_copy(code, rest);
        EMIT(code, OPCODE_JUMP);
        emit_distance(code, rest);
    }
}

/* What follows the count in a hot stub. An empty excerpt for an entry says that its code is out of
 * reach, or cannot be repeated. */
static void emit_after_count(struct code *code, const struct callee *callee,
                             const struct excerpt *excerpt, uint32_t first_piece)
{
    const struct entry *const entry = callee->entry;
    if (entry != NULL && entry->plan.slot == 0 && excerpt->count == 0)
        emit_jump(code, entry->past_count);
    else if (entry == NULL || emit_entry_work(code, entry))
        emit_pieces(code, excerpt, first_piece, excerpt->count);
}

void stub_write_direct(struct code *code, const struct callee *callee,
                       const struct excerpt *excerpt)
{
    const struct entry *const entry = callee->entry;
    const bool in_rbp = excerpt->rbp_free_at != 0;
    /* The ABI lets a PLT change r11. */
    const bool saves_r11 = !in_rbp && (entry == NULL || entry->plan.slot == 0);
    const uintptr_t origin =
        entry != NULL ? origin_of(entry) : excerpt->address + excerpt->rbp_free_at;
    const uint32_t pieces_before = entry == NULL;
    emit_pieces(code, excerpt, 0, pieces_before);
    emit_begin_counting(code, origin, entry);
    if (saves_r11)
        emit_save_r11(code);
    const size_t no_counter = (in_rbp ? emit_count_in_rbp : emit_count_in_r11)(code, code->counter);
    if (saves_r11)
        emit_restore_r11(code);
    /* mold's PLT tells the lazy resolver the symbol in r11. */
    if (entry != NULL && !decode_does_nothing(entry->plan.start, entry->plan.kept))
        emit(code, (const void *)entry->plan.start, entry->plan.kept);
    emit_after_count(code, callee, excerpt, pieces_before);

    emit_begin_counting(code, origin, entry);
    emit_aim(code, no_counter, code_here(code));
    if (saves_r11)
        emit_restore_r11(code);
    emit_jump(code, entry == NULL ? origin : entry->plan.start ?: entry->stub);
}

/* Returns the displacement that is to lead to the site's address. */
static size_t emit_compare_site(struct code *code)
{
    EMIT(code, 0x4c, 0x3b, 0x1d); /* cmp site(%rip), %r11 */
    return emit_forward(code);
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
void stub_write_chain(struct code *code, const struct chain *chain, const struct excerpt *excerpt)
{
    const struct callee *const callee = &chain->callee;
    const struct entry *const entry = callee->entry;
    const uintptr_t origin = entry != NULL ? origin_of(entry) : callee->hook.end;
    size_t site[CHAIN_LINKS], found[CHAIN_LINKS], no_counter[CHAIN_LINKS];
    emit_begin_counting(code, origin, entry);
    emit_save_r11(code);
    emit_load_site(code, callee);
    site[0] = emit_compare_site(code);
    EMIT(code, 0x0f, 0x85); /* jne */
    const size_t others = emit_forward(code);
    no_counter[0] = emit_count_in_r11(code, chain->counters[0]);
    emit_restore_r11(code);
    emit_after_count(code, callee, excerpt, 0);

    emit_begin_counting(code, origin, entry);
    emit_aim(code, others, code_here(code));
    for (uint32_t i = 1; i < chain->length; i++) {
        site[i] = emit_compare_site(code);
        EMIT(code, 0x0f, 0x84); /* je */
        found[i] = emit_forward(code);
    }
    const uintptr_t way_to_hook = code_here(code);
    emit_way_to_hook(code, callee);

    for (uint32_t i = 1; i < chain->length; i++) {
        emit_aim(code, found[i], code_here(code));
        no_counter[i] = emit_count_in_r11(code, chain->counters[i]);
        emit_restore_r11(code);
        emit_jump(code, entry != NULL ? entry->past_count : callee->hook.end);
    }
    for (uint32_t i = 0; i < chain->length; i++) {
        emit_aim(code, no_counter[i], way_to_hook);
        emit_aim(code, site[i], code_here(code));
        emit_number(code, chain->sites[i], 8);
    }
}

uintptr_t stub_chain_origin(const struct callee *callee)
{
    const struct entry *const entry = callee->entry;
    if (entry == NULL)
        return callee->hook.start;
    /* Where no jump leads to the stub, its first instruction makes way. The chain repeats that. */
    return entry->plan.way == ENTRY_BY_JUMP  ? entry->plan.start + entry->plan.kept
           : entry->plan.way == ENTRY_BY_HOP ? entry->plan.hop
                                             : entry->stub;
}
