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
    int64_t highest_call; /* sp's greatest offset at a call */
    uint64_t stored;      /* registers saved on the path itself, and so still intact at its start */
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

static void note_call(struct path *path)
{
    if (path->sp.base == REGISTER_SP && path->sp.offset > path->highest_call)
        path->highest_call = path->sp.offset;
}

static bool calls_without_frame(const struct path *path)
{
    return path->sp.base == REGISTER_SP &&
           path->sp.offset <= path->highest_call + (int64_t)sizeof(uintptr_t);
}

struct route {
    uintptr_t pc;
    uint32_t choices; /* a bit for each forward branch, saying whether to take it */
    bool after_call;  /* no jump has come since a call that may never return */
    bool is_bold;     /* goes on past computed jumps */
};

static void advance(struct route *route, const struct instruction *instruction)
{
    bool taken = instruction->flow == FLOW_JUMP;
    if (instruction->flow == FLOW_BRANCH && instruction->target > route->pc) {
        taken = route->choices & 1;
        route->choices = route->choices >> 1 | route->choices << 31;
    }
    if (taken)
        route->pc = instruction->target;
    if (instruction->flow != FLOW_NEXT)
        route->after_call = instruction->flow == FLOW_CALL;
}

static bool follow_route(struct memory *code, struct route route, struct rule *rule)
{
    struct path path;
    path.sp = (struct position){0, REGISTER_SP};
    path.fp = (struct position){0, REGISTER_FP};
    path.stored = path.loaded = 0;
    path.highest_call = route.after_call ? 0 : INT32_MIN;

    for (unsigned length = 0; length < PATH_LENGTH_MAX; length++) {
        struct instruction instruction;
        route.pc = decode_instruction(code, route.pc, &instruction);
        if (instruction.flow == FLOW_UNKNOWN ||
            (instruction.flow == FLOW_COMPUTED && !route.is_bold) ||
            (route.after_call && starts_frame(&instruction)))
            return false;
        /* Once the frame is gone, a computed jump is a tail call. Before, a case follows it. */
        if (instruction.flow == FLOW_COMPUTED && path.sp.base == REGISTER_SP && path.sp.offset <= 0)
            continue;
        for (unsigned i = 0; i < instruction.effect_count; i++)
            follow_effect(&path, &instruction.effects[i]);
        if (instruction.flow == FLOW_RETURN || instruction.flow == FLOW_COMPUTED)
            return !calls_without_frame(&path) && rule_from_path(&path, rule);
        if (instruction.flow == FLOW_CALL)
            note_call(&path);
        advance(&route, &instruction);
    }
    return false;
}

bool rule_from_code(struct memory *code, uintptr_t pc, bool interrupted, struct rule *rule)
{
    /* One path may loop for ever or end in a trap, so try a few that differ. */
    static const uint32_t choices[PATHS_MAX] = {0, UINT32_MAX, 0x9e3779b9, 0x61c88646};
    for (unsigned i = 0; i < 2 * PATHS_MAX; i++) {
        const struct route route = {pc, choices[i % PATHS_MAX], !interrupted, i >= PATHS_MAX};
        if (follow_route(code, route, rule))
            return true;
    }
    return false;
}
