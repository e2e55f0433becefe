/* SPDX-License-Identifier: MIT */
/* Finds a rule for code that has no unwind tables: start-up stubs, PLTs, hand-written assembly.
 * Whatever a function has put on the stack, it takes off before it returns; so any path from the pc
 * to a return shows where the caller's registers are. Context: signal. */
#include "decode.h"
#include "unwind/rule.h"

enum { PATHS_MAX = 4, PATH_LENGTH_MAX = 400, NOWHERE = REGISTER_COUNT };

/* An address, in terms of sp or fp as they are at the start of the path. */
struct position {
    int64_t offset;
    unsigned base; /* a register, or NOWHERE */
};

struct path {
    struct position sp;
    struct position fp;
    uint64_t stored; /* registers saved on the path itself, and so still intact at its start */
    uint64_t loaded;
    struct position slots[REGISTER_COUNT]; /* for the registers in either mask */
};

static void follow_load(struct path *path, unsigned column, struct position from)
{
    const struct position *slot = &path->slots[column];
    bool undoes_store = path->stored & REGISTER_BIT(column) &&
                        (slot->base != from.base || slot->offset == from.offset);
    if (undoes_store) {
        path->loaded &= ~REGISTER_BIT(column);
        return;
    }
    path->stored &= ~REGISTER_BIT(column);
    path->loaded |= REGISTER_BIT(column);
    path->slots[column] = from;
}

static void follow_effect(struct path *path, const struct effect *effect)
{
    struct position at = effect->base == REGISTER_FP ? path->fp : path->sp;
    at.offset += effect->offset;
    switch (effect->kind) {
    case EFFECT_SET:
        *(effect->column == REGISTER_FP ? &path->fp : &path->sp) = at;
        break;
    case EFFECT_LOSE:
        path->sp.base = NOWHERE;
        break;
    case EFFECT_STORE:
        /* After a load, this is the prologue of a function that was reached by a tail call. */
        if (!((path->stored | path->loaded) & REGISTER_BIT(effect->column))) {
            path->stored |= REGISTER_BIT(effect->column);
            path->slots[effect->column] = at;
        }
        break;
    default:
        follow_load(path, effect->column, at);
    }
}

static bool is_near(int64_t offset)
{
    return offset > INT32_MIN / 2 && offset < INT32_MAX / 2;
}

static bool rule_from_path(const struct path *path, struct rule *rule)
{
    if (path->sp.base == NOWHERE || path->sp.offset < 0 || !is_near(path->sp.offset))
        return false;
    rule_start(rule, RULE_GUESS, path->sp.base, (int32_t)path->sp.offset);
    for (uint64_t rest = path->loaded; rest != 0; rest &= rest - 1) {
        unsigned column = (unsigned)__builtin_ctzll(rest);
        const struct position *slot = &path->slots[column];
        if (slot->base == path->sp.base && is_near(slot->offset))
            rule_save(rule, column, (int32_t)(slot->offset - path->sp.offset));
    }
    return true;
}

/* A call that never returns is followed by another function, whose return says nothing of ours.
 * There are two signs of that: a frame that starts after a call, and a call made with no frame. */
static bool starts_frame(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->effect_count; i++)
        if (instruction->effects[i].kind == EFFECT_SET &&
            instruction->effects[i].column == REGISTER_FP)
            return true;
    return false;
}

static bool is_frameless(const struct path *path)
{
    return path->sp.base == REGISTER_SP && path->sp.offset <= (int64_t)sizeof(uintptr_t);
}

/* `choices` has a bit for each forward branch, saying whether to take it. */
static bool follow_path(struct memory *code, uintptr_t pc, uint32_t choices, struct rule *rule)
{
    struct path path;
    path.sp = (struct position){0, REGISTER_SP};
    path.fp = (struct position){0, REGISTER_FP};
    path.stored = path.loaded = 0;
    bool just_called = decode_follows_call(code, pc);
    bool calls = just_called; /* with the stack as it is at the start */

    for (unsigned length = 0; length < PATH_LENGTH_MAX; length++) {
        struct instruction instruction;
        pc = decode_instruction(code, pc, &instruction);
        if (instruction.flow == FLOW_UNKNOWN || (just_called && starts_frame(&instruction)))
            return false;
        for (unsigned i = 0; i < instruction.effect_count; i++)
            follow_effect(&path, &instruction.effects[i]);
        if (instruction.flow == FLOW_RETURN)
            return !(calls && is_frameless(&path)) && rule_from_path(&path, rule);
        calls |=
            instruction.flow == FLOW_CALL && path.sp.base == REGISTER_SP && path.sp.offset == 0;
        if (instruction.flow != FLOW_NEXT)
            just_called = instruction.flow == FLOW_CALL;

        bool taken = instruction.flow == FLOW_JUMP;
        if (instruction.flow == FLOW_BRANCH && instruction.target > pc) {
            taken = choices & 1;
            choices = choices >> 1 | choices << 31;
        }
        if (taken)
            pc = instruction.target;
    }
    return false;
}

bool rule_from_code(struct memory *code, uintptr_t pc, struct rule *rule)
{
    /* One path may loop for ever or end in a trap, so try a few that differ. */
    static const uint32_t choices[PATHS_MAX] = {0, UINT32_MAX, 0x9e3779b9, 0x61c88646};
    for (unsigned i = 0; i < PATHS_MAX; i++)
        if (follow_path(code, pc, choices[i], rule))
            return true;
    return false;
}
